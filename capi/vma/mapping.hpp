// Mapping, flushing and copying.

// Mapping is slow, so a block that has been mapped this often stays mapped.
constexpr uint32_t maps_until_kept = 8;

inline VkResult map_block(const Allocator &a, Block &b) {
	const Holding held(b.lock);
	if (!b.mapped) {
		void *data = nullptr;
		const VkResult result = a.vk.vkMapMemory(a.vulkan.device, b.memory, 0, VK_WHOLE_SIZE, 0, &data);
		if (result != VK_SUCCESS) return result;
		b.mapped = static_cast<char *>(data);
		b.times_mapped++;
	}
	b.mappers++;
	return VK_SUCCESS;
}

inline void unmap_block(const Allocator &a, Block &b) {
	const Holding held(b.lock);
	const bool kept = VMA_MAPPING_HYSTERESIS_ENABLED && !b.dedicated && b.times_mapped >= maps_until_kept;
	if (--b.mappers > 0 || kept) return;
	a.vk.vkUnmapMemory(a.vulkan.device, b.memory);
	b.mapped = nullptr;
}

// Mapping keeps a block mapped for as long as it lives, if its result is VK_SUCCESS.
class Mapping {
public:
	Mapping(const Allocator &allocator, Block &block) : result(map_block(allocator, block)), a(allocator), b(block) {}
	Mapping(const Mapping &) = delete;
	~Mapping() {
		if (result == VK_SUCCESS) unmap_block(a, b);
	}

	const VkResult result;

private:
	const Allocator &a;
	Block &b;
};

// Its block must be mapped.
inline char *bytes_of(const Allocation &al) { return al.block().mapped + al.offset(); }

inline bool is_visible(const Allocator &a, const Allocation &al) { return (a.flags_of(al.type) & host_visible) != 0; }
inline bool needs_flushing(const Allocator &a, const Allocation &al) { return (a.flags_of(al.type) & (host_visible | host_coherent)) == host_visible; }

// Returns the whole atoms that hold a part of an allocation.
inline VkMappedMemoryRange atoms_of(const Allocator &a, const Allocation &al, VkDeviceSize offset, VkDeviceSize size) {
	const VkDeviceSize atom = a.properties.limits.nonCoherentAtomSize ? a.properties.limits.nonCoherentAtomSize : 1;
	const VkDeviceSize start = al.offset() + offset, end = start + (std::min)(size, al.size - offset);
	auto range = structure<VkMappedMemoryRange>(VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE);
	range.memory = al.block().memory;
	range.offset = start / atom * atom;
	range.size = (std::min)((end + atom - 1) / atom * atom, al.block().size) - range.offset;
	return range;
}

enum class Toward { device, host };

inline VkResult sync_ranges(const Allocator &a, Toward toward, size_t count, const VkMappedMemoryRange *ranges) {
	return (toward == Toward::device ? a.vk.vkFlushMappedMemoryRanges : a.vk.vkInvalidateMappedMemoryRanges)(a.vulkan.device, uint32_t(count), ranges);
}

// Its block must be mapped.
inline VkResult sync_mapped(const Allocator &a, Toward toward, const Allocation &al, VkDeviceSize offset, VkDeviceSize size) {
	if (!needs_flushing(a, al)) return VK_SUCCESS;
	const VkMappedMemoryRange range = atoms_of(a, al, offset, size);
	return sync_ranges(a, toward, 1, &range);
}

// Vulkan flushes only what is mapped, while VMA's manual also flushes after an unmap. So each block is mapped for the call.
inline VkResult sync(Call call, Toward toward, uint32_t count, const VmaAllocation *allocations, const VkDeviceSize *offsets, const VkDeviceSize *sizes) {
	if (!call.ok() || (count > 0 && !call.given(allocations))) return misused;
	const Allocator &a = *call.a;
	Array<VkMappedMemoryRange> ranges(a.host);
	Array<Block *> blocks(a.host);
	VkResult result = VK_SUCCESS;
	for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
		const Allocation *al = call.allocation(allocations[i]);
		const VkDeviceSize offset = offsets ? offsets[i] : 0, size = sizes ? sizes[i] : VK_WHOLE_SIZE;
		if (al && (size == 0 || offset == al->size || !needs_flushing(a, *al))) continue;
		if (!call.require(al && offset < al->size, "the offset lies beyond the allocation, from whose start it counts")) {
			result = misused;
		} else if (!ranges.reserve(count) || !blocks.reserve(count)) {
			result = VK_ERROR_OUT_OF_HOST_MEMORY;
		} else if ((result = map_block(a, al->block())) == VK_SUCCESS) {
			blocks.push(&al->block());
			ranges.push(atoms_of(a, *al, offset, size));
		}
	}
	if (result == VK_SUCCESS && ranges.size() > 0) result = sync_ranges(a, toward, ranges.size(), ranges.begin());
	for (Block *b : blocks) unmap_block(a, *b);
	return result;
}

RESMGR_VMA(VkResult) vmaFlushAllocation(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize offset, VkDeviceSize size) {
	return sync(Call(__func__, allocator), Toward::device, 1, &allocation, &offset, &size);
}

RESMGR_VMA(VkResult) vmaInvalidateAllocation(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize offset, VkDeviceSize size) {
	return sync(Call(__func__, allocator), Toward::host, 1, &allocation, &offset, &size);
}

RESMGR_VMA(VkResult) vmaFlushAllocations(VmaAllocator allocator, uint32_t count, const VmaAllocation *allocations, const VkDeviceSize *offsets, const VkDeviceSize *sizes) {
	return sync(Call(__func__, allocator), Toward::device, count, allocations, offsets, sizes);
}

RESMGR_VMA(VkResult) vmaInvalidateAllocations(VmaAllocator allocator, uint32_t count, const VmaAllocation *allocations, const VkDeviceSize *offsets, const VkDeviceSize *sizes) {
	return sync(Call(__func__, allocator), Toward::host, count, allocations, offsets, sizes);
}

RESMGR_VMA(VkResult) vmaMapMemory(VmaAllocator allocator, VmaAllocation allocation, void **data) {
	clear(data);
	Call call(__func__, allocator);
	Allocation *al = call.allocation(allocation);
	if (!call.given(data)) return misused;
	if (!is_visible(*call.a, *al)) return VK_ERROR_MEMORY_MAP_FAILED;
	const VkResult result = al->mapped() ? VK_SUCCESS : map_block(*call.a, al->block());
	if (result != VK_SUCCESS) return result;
	const Holding held(call.a->shard_of(bits_of(allocation)).lock); // a census reads the count
	al->maps++;
	*data = bytes_of(*al);
	return VK_SUCCESS;
}

RESMGR_VMA(void) vmaUnmapMemory(VmaAllocator allocator, VmaAllocation allocation) {
	Call call(__func__, allocator);
	Allocation *al = call.allocation(allocation);
	if (!call.require(al && al->maps > 0, "the allocation has been unmapped as often as it was mapped")) return;
	Lock &lock = call.a->shard_of(bits_of(allocation)).lock;
	lock.lock();
	al->maps--;
	lock.unlock();
	if (!al->mapped()) unmap_block(*call.a, al->block());
}

// Calls move(bytes) with a mapped part of an allocation.
template <class Move> VkResult copy(Call call, Toward toward, VmaAllocation allocation, VkDeviceSize offset, VkDeviceSize size, const void *host, Move move) {
	const Allocation *al = call.allocation(allocation);
	if (al && size == 0) return VK_SUCCESS;
	if (!call.given(host) || !call.require(offset <= al->size && size <= al->size - offset, "the bytes reach beyond the allocation")) return misused;
	const Allocator &a = *call.a;
	if (!is_visible(a, *al)) return VK_ERROR_MEMORY_MAP_FAILED;
	const Mapping mapping(a, al->block());
	VkResult result = mapping.result;
	if (result == VK_SUCCESS && toward == Toward::host) result = sync_mapped(a, toward, *al, offset, size);
	if (result != VK_SUCCESS) return result;
	move(bytes_of(*al) + offset);
	return toward == Toward::device ? sync_mapped(a, toward, *al, offset, size) : VK_SUCCESS;
}

RESMGR_VMA(VkResult) vmaCopyMemoryToAllocation(VmaAllocator allocator, const void *from, VmaAllocation allocation, VkDeviceSize offset, VkDeviceSize size) {
	return copy(Call(__func__, allocator), Toward::device, allocation, offset, size, from, [=](char *to) { std::memcpy(to, from, size); });
}

RESMGR_VMA(VkResult) vmaCopyAllocationToMemory(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize offset, void *to, VkDeviceSize size) {
	return copy(Call(__func__, allocator), Toward::host, allocation, offset, size, to, [=](const char *from) { std::memcpy(to, from, size); });
}
