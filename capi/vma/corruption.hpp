// Fill patterns, and the canaries in margins.

constexpr VkDeviceSize margin = VMA_DEBUG_MARGIN;
constexpr bool has_canaries = margin != 0 && VMA_DEBUG_DETECT_CORRUPTION != 0, has_patterns = VMA_DEBUG_INITIALIZE_ALLOCATIONS != 0;
constexpr int new_pattern = 0xDC, freed_pattern = 0xEF;

// No two neighbours are alike, so that filling with any one value shows.
inline char canary(VkDeviceSize i) { return "\x9b\x52\xc7\x3e"[i % 4]; }

inline bool is_guarded(const Allocator &a, uint32_t type) {
	return has_canaries && (a.flags_of(type) & (host_visible | host_coherent)) == (host_visible | host_coherent);
}

// An allocation that fills its block has no margin.
inline bool has_canary(const Allocator &a, const Allocation &al) { return is_guarded(a, al.type) && al.block().size - al.offset() - al.size >= margin; }

// Its block must be mapped.
inline bool canary_lives(const Allocation &al) {
	for (VkDeviceSize i = 0; i != margin; i++) {
		if (bytes_of(al)[al.size + i] != canary(i)) return false;
	}
	return true;
}

inline void report_corruption(const Call &call, const Allocation &al) {
	char text[256];
	std::snprintf(text, sizeof text, "something has written past the end of the allocation \"%.100s\" of %llu bytes", al.name ? al.name : "", static_cast<unsigned long long>(al.size));
	call.complain(text);
}

inline void fill(const Allocator &a, const Allocation &al, int pattern) {
	if (!has_patterns || !al.mappable) return;
	const Mapping mapping(a, al.block());
	if (mapping.result != VK_SUCCESS) return;
	std::memset(bytes_of(al), pattern, al.size);
	sync_mapped(a, Toward::device, al, 0, al.size);
}

inline VkResult write_canary(const Allocator &a, const Allocation &al) {
	if (!has_canary(a, al)) return VK_SUCCESS;
	const Mapping mapping(a, al.block());
	for (VkDeviceSize i = 0; i != margin && mapping.result == VK_SUCCESS; i++) bytes_of(al)[al.size + i] = canary(i);
	return mapping.result;
}

inline void check_canary(const Call &call, const Allocation &al) {
	if (!has_canary(*call.a, al)) return;
	const Mapping mapping(*call.a, al.block());
	if (mapping.result == VK_SUCCESS && !canary_lives(al)) report_corruption(call, al);
}

// Checks the guarded groups that chosen(group) accepts.
template <class Chosen> VkResult check_corruption(const Call &call, Chosen chosen) {
	Allocator &a = *call.a;
	VkResult result = VK_ERROR_FEATURE_NOT_PRESENT;
	if (!has_canaries) return result;
	const Census census(a);
	census.each_group([&](const Group &group) {
		if (!is_guarded(a, group.type) || !chosen(group)) return;
		if (result == VK_ERROR_FEATURE_NOT_PRESENT) result = VK_SUCCESS;
		census.each_block(group, [&](Block &b, const Layout<Allocation> &layout) {
			if (result != VK_SUCCESS || b.dedicated) return;
			const Mapping mapping(a, b);
			result = mapping.result;
			for (auto at = layout.first; at != layout.last && result == VK_SUCCESS; at++) {
				if (!has_canary(a, **at) || canary_lives(**at)) continue;
				report_corruption(call, **at);
				result = unknown_error;
			}
		});
	});
	return result;
}

RESMGR_VMA(VkResult) vmaCheckCorruption(VmaAllocator allocator, uint32_t types) {
	const Call call(__func__, allocator);
	if (!call.ok()) return misused;
	return check_corruption(call, [&](const Group &group) { return ((types & call.a->usable_types) >> group.type & 1) != 0; });
}

RESMGR_VMA(VkResult) vmaCheckPoolCorruption(VmaAllocator allocator, VmaPool handle) {
	Call call(__func__, allocator);
	const Pool *pool = call.pool(handle);
	return pool ? check_corruption(call, [pool](const Group &group) { return &group == pool; }) : misused;
}
