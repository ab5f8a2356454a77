// Choosing a memory type.

// Purpose is what is known of the object that memory is for.
struct Purpose {
	Kind kind = Kind::unknown;
	bool described = false; // by a create info, which the AUTO usages need
	uint64_t usage = 0;
};

inline Purpose purpose_of(const Allocator &a, const VkBufferCreateInfo &info) {
	Purpose purpose{Kind::buffer, true, info.usage};
#if VMA_KHR_MAINTENANCE5
	if (!(a.flags & VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE5_BIT)) return purpose;
	for (auto next = static_cast<const VkBaseInStructure *>(info.pNext); next; next = next->pNext) {
		if (next->sType == VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR) purpose.usage = reinterpret_cast<const VkBufferUsageFlags2CreateInfoKHR *>(next)->usage;
	}
#else
	(void)a;
#endif
	return purpose;
}

inline Purpose purpose_of(const Allocator &, const VkImageCreateInfo &info) {
	const Kind kind = info.tiling == VK_IMAGE_TILING_OPTIMAL ? Kind::optimal_image : info.tiling == VK_IMAGE_TILING_LINEAR ? Kind::linear_image : Kind::image;
	return {kind, true, info.usage};
}

constexpr VmaAllocationCreateFlags writes_in_order = VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT, reads_at_random = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT;

inline bool is_automatic(VmaMemoryUsage usage) {
	return usage == VMA_MEMORY_USAGE_AUTO || usage == VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE || usage == VMA_MEMORY_USAGE_AUTO_PREFER_HOST;
}

// Wishes ranks the memory types for one request.
class Wishes {
public:
	Wishes(const Allocator &allocator, uint32_t type_bits, const VmaAllocationCreateInfo &info, const Purpose &purpose)
		: a(allocator), types(type_bits & a.usable_types & (info.memoryTypeBits ? info.memoryTypeBits : ~0u)), required(info.requiredFlags), preferred(info.preferredFlags) {
		if (!((required | preferred) & (amd_coherent | amd_uncached))) avoided = amd_uncached;
		if (!is_automatic(info.usage)) {
			follow_named(info.usage);
		} else if (purpose.described) {
			follow_automatic(info, purpose);
		} else {
			types = 0;
		}
	}

	// Gives the best type that it has not given yet: the first with the fewest wishes unmet.
	bool next(uint32_t *best) {
		unsigned fewest = ~0u;
		for (uint32_t type = 0; type < a.memory.memoryTypeCount && fewest > 0; type++) {
			const VkMemoryPropertyFlags flags = a.flags_of(type);
			if (!(types >> type & 1) || (required & ~flags)) continue;
			const unsigned unmet = count_bits(preferred & ~flags) + count_bits(avoided & flags);
			if (unmet < fewest) {
				fewest = unmet;
				*best = type;
			}
		}
		if (fewest != ~0u) types &= ~(1u << *best);
		return fewest != ~0u;
	}

private:
	bool integrated() const { return a.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU; }

	void follow_named(VmaMemoryUsage usage) {
		// All memory of an integrated GPU is as near, so a wish to map it counts for more.
		const VkMemoryPropertyFlags near_gpu = integrated() && (preferred & host_visible) ? 0 : device_local;
		if (usage == VMA_MEMORY_USAGE_CPU_ONLY || usage == VMA_MEMORY_USAGE_CPU_TO_GPU || usage == VMA_MEMORY_USAGE_GPU_TO_CPU) required |= host_visible;
		if (usage == VMA_MEMORY_USAGE_GPU_ONLY || usage == VMA_MEMORY_USAGE_CPU_TO_GPU) preferred |= near_gpu;
		if (usage == VMA_MEMORY_USAGE_CPU_ONLY) required |= host_coherent;
		if (usage == VMA_MEMORY_USAGE_GPU_TO_CPU) preferred |= host_cached;
		if (usage == VMA_MEMORY_USAGE_CPU_COPY) avoided |= device_local;
		if (usage == VMA_MEMORY_USAGE_GPU_LAZILY_ALLOCATED) required |= VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;
	}

	void follow_automatic(const VmaAllocationCreateInfo &info, const Purpose &purpose) {
		constexpr uint64_t transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT; // an image's have the same bits
		const bool gpu_uses = (purpose.usage & ~transfers) != 0, wants_host = info.usage == VMA_MEMORY_USAGE_AUTO_PREFER_HOST;
		const bool random = (info.flags & reads_at_random) != 0, in_order = !random && (info.flags & writes_in_order);
		if (!random && !in_order) {
			(wants_host ? avoided : preferred) |= device_local;
			return;
		}
		(random ? preferred : avoided) |= host_cached;
		if ((info.flags & VMA_ALLOCATION_CREATE_HOST_ACCESS_ALLOW_TRANSFER_INSTEAD_BIT) && gpu_uses && !wants_host && !integrated()) {
			preferred |= in_order ? device_local | host_visible : device_local;
			return;
		}
		required |= host_visible;
		const bool in_vram = gpu_uses ? !wants_host : info.usage == VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE;
		if (in_order) (in_vram ? preferred : avoided) |= device_local;
	}

	const Allocator &a;
	uint32_t types;
	VkMemoryPropertyFlags required, preferred, avoided = 0;
};

inline VkResult find_type(const Allocator &a, uint32_t type_bits, const VmaAllocationCreateInfo &info, const Purpose &purpose, uint32_t *type) {
	*type = UINT32_MAX;
	return Wishes(a, type_bits, info, purpose).next(type) ? VK_SUCCESS : VK_ERROR_FEATURE_NOT_PRESENT;
}

RESMGR_VMA(VkResult) vmaFindMemoryTypeIndex(VmaAllocator allocator, uint32_t type_bits, const VmaAllocationCreateInfo *info, uint32_t *type) {
	Call call(__func__, allocator);
	return call.given(info, type) ? find_type(*call.a, type_bits, *info, Purpose(), type) : misused;
}
