// Buffers and images. Buffers and Images say how Vulkan's calls for the two differ, and the rest serves both.

struct Buffers {
	using Handle = VkBuffer;
	using Info = VkBufferCreateInfo;
	static constexpr Kind kind = Kind::buffer;

	static bool can_make(const Allocator &a, const Info &info) {
		return info.size > 0 && (!(purpose_of(a, info).usage & addressed_usage) || (a.flags & VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT));
	}
	static VkResult create(const Allocator &a, const Info &info, Handle *buffer) { return a.vk.vkCreateBuffer(a.vulkan.device, &info, a.host.callbacks(), buffer); }
	static void destroy(const Allocator &a, Handle buffer) { a.vk.vkDestroyBuffer(a.vulkan.device, buffer, a.host.callbacks()); }
	static Handle &in(Needs &needs) { return needs.buffer; }
	static void ask(const Allocator &a, Handle buffer, VkMemoryRequirements *answer) { a.vk.vkGetBufferMemoryRequirements(a.vulkan.device, buffer, answer); }
	static VkResult bind(const Allocator &a, Handle buffer, VkDeviceMemory memory, VkDeviceSize offset) { return a.vk.vkBindBufferMemory(a.vulkan.device, buffer, memory, offset); }

#if RESMGR_VMA_HAS_DEDICATED
	static bool ask2(const Allocator &a, Handle buffer, VkMemoryRequirements2KHR *answer) {
		if (!a.vk.vkGetBufferMemoryRequirements2KHR) return false;
		const VkBufferMemoryRequirementsInfo2KHR question = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2_KHR, nullptr, buffer};
		a.vk.vkGetBufferMemoryRequirements2KHR(a.vulkan.device, &question, answer);
		return true;
	}
#endif
#if RESMGR_VMA_HAS_MAINTENANCE4
	static bool ask_unmade(const Allocator &a, const Info &info, VkMemoryRequirements2KHR *answer) {
		if (!a.vk.vkGetDeviceBufferMemoryRequirements) return false;
		const VkDeviceBufferMemoryRequirementsKHR question = {VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS_KHR, nullptr, &info};
		a.vk.vkGetDeviceBufferMemoryRequirements(a.vulkan.device, &question, answer);
		return true;
	}
#endif
#if RESMGR_VMA_HAS_BIND2
	static VkResult bind2(const Allocator &a, Handle buffer, VkDeviceMemory memory, VkDeviceSize offset, const void *next) {
		const VkBindBufferMemoryInfoKHR info = {VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO_KHR, next, buffer, memory, offset};
		return a.vk.vkBindBufferMemory2KHR ? a.vk.vkBindBufferMemory2KHR(a.vulkan.device, 1, &info) : VK_ERROR_EXTENSION_NOT_PRESENT;
	}
#endif
};

struct Images {
	using Handle = VkImage;
	using Info = VkImageCreateInfo;
	static constexpr Kind kind = Kind::image;

	static bool can_make(const Allocator &, const Info &info) { return info.extent.width && info.extent.height && info.extent.depth && info.mipLevels && info.arrayLayers; }
	static VkResult create(const Allocator &a, const Info &info, Handle *image) { return a.vk.vkCreateImage(a.vulkan.device, &info, a.host.callbacks(), image); }
	static void destroy(const Allocator &a, Handle image) { a.vk.vkDestroyImage(a.vulkan.device, image, a.host.callbacks()); }
	static Handle &in(Needs &needs) { return needs.image; }
	static void ask(const Allocator &a, Handle image, VkMemoryRequirements *answer) { a.vk.vkGetImageMemoryRequirements(a.vulkan.device, image, answer); }
	static VkResult bind(const Allocator &a, Handle image, VkDeviceMemory memory, VkDeviceSize offset) { return a.vk.vkBindImageMemory(a.vulkan.device, image, memory, offset); }

#if RESMGR_VMA_HAS_DEDICATED
	static bool ask2(const Allocator &a, Handle image, VkMemoryRequirements2KHR *answer) {
		if (!a.vk.vkGetImageMemoryRequirements2KHR) return false;
		const VkImageMemoryRequirementsInfo2KHR question = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2_KHR, nullptr, image};
		a.vk.vkGetImageMemoryRequirements2KHR(a.vulkan.device, &question, answer);
		return true;
	}
#endif
#if RESMGR_VMA_HAS_MAINTENANCE4
	static bool ask_unmade(const Allocator &a, const Info &info, VkMemoryRequirements2KHR *answer) {
		if (!a.vk.vkGetDeviceImageMemoryRequirements) return false;
		auto question = structure<VkDeviceImageMemoryRequirementsKHR>(VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS_KHR);
		question.pCreateInfo = &info;
		a.vk.vkGetDeviceImageMemoryRequirements(a.vulkan.device, &question, answer);
		return true;
	}
#endif
#if RESMGR_VMA_HAS_BIND2
	static VkResult bind2(const Allocator &a, Handle image, VkDeviceMemory memory, VkDeviceSize offset, const void *next) {
		const VkBindImageMemoryInfoKHR info = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO_KHR, next, image, memory, offset};
		return a.vk.vkBindImageMemory2KHR ? a.vk.vkBindImageMemory2KHR(a.vulkan.device, 1, &info) : VK_ERROR_EXTENSION_NOT_PRESENT;
	}
#endif
};

template <class R> Needs needs_of(const Allocator &a, typename R::Handle object) {
	Needs needs;
	R::in(needs) = object;
	needs.purpose.kind = R::kind;
#if RESMGR_VMA_HAS_DEDICATED
	auto dedicated = structure<VkMemoryDedicatedRequirementsKHR>(VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS_KHR);
	auto answer = structure<VkMemoryRequirements2KHR>(VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2_KHR, &dedicated);
	if (R::ask2(a, object, &answer)) {
		needs.memory = answer.memoryRequirements;
		needs.requires_dedicated = dedicated.requiresDedicatedAllocation != VK_FALSE;
		needs.prefers_dedicated = dedicated.prefersDedicatedAllocation != VK_FALSE;
		return needs;
	}
#endif
	R::ask(a, object, &needs.memory);
	return needs;
}

template <class R> VkResult bind(const Allocator &a, const Allocation &al, VkDeviceSize offset, typename R::Handle object, const void *next) {
	Block &b = al.block();
	const Holding held(b.lock);
	if (!next) return R::bind(a, object, b.memory, al.offset() + offset);
#if RESMGR_VMA_HAS_BIND2
	return R::bind2(a, object, b.memory, al.offset() + offset, next);
#else
	return VK_ERROR_EXTENSION_NOT_PRESENT;
#endif
}

template <class R> VkResult bind_given(Call call, VmaAllocation allocation, VkDeviceSize offset, typename R::Handle object, const void *next) {
	const Allocation *al = call.allocation(allocation);
	if (!call.given(object) || !call.require(offset < al->size, "the offset lies beyond the allocation")) return misused;
	return bind<R>(*call.a, *al, offset, object, next);
}

template <class R> VkResult find_type_for(Call call, const typename R::Info *info, const VmaAllocationCreateInfo *where, uint32_t *type) {
	if (!call.given(info, where, type)) return misused;
	const Allocator &a = *call.a;
#if RESMGR_VMA_HAS_MAINTENANCE4
	auto answer = structure<VkMemoryRequirements2KHR>(VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2_KHR);
	if (R::ask_unmade(a, *info, &answer)) return find_type(a, answer.memoryRequirements.memoryTypeBits, *where, purpose_of(a, *info), type);
#endif
	typename R::Handle sample = VK_NULL_HANDLE;
	const VkResult result = R::create(a, *info, &sample);
	if (result != VK_SUCCESS) return result;
	VkMemoryRequirements needs{};
	R::ask(a, sample, &needs);
	R::destroy(a, sample);
	return find_type(a, needs.memoryTypeBits, *where, purpose_of(a, *info), type);
}

template <class R> VkResult allocate_for(Call call, const void *caller, typename R::Handle object, const VmaAllocationCreateInfo *where, VmaAllocation *allocation, VmaAllocationInfo *made) {
	clear(allocation);
	return call.given(object, where, allocation) ? allocate(call, caller, needs_of<R>(*call.a, object), *where, 1, allocation, made) : misused;
}

// Creates an object, and destroys it again unless give_memory(object) succeeds.
template <class R, class GiveMemory> VkResult create_with(const Allocator &a, const typename R::Info &info, typename R::Handle *result_object, GiveMemory give_memory) {
	typename R::Handle object = VK_NULL_HANDLE;
	VkResult result = R::can_make(a, info) ? R::create(a, info, &object) : VK_ERROR_INITIALIZATION_FAILED;
	if (result != VK_SUCCESS) return result;
	result = give_memory(object);
	if (result == VK_SUCCESS) {
		*result_object = object;
	} else {
		R::destroy(a, object);
	}
	return result;
}

template <class R>
VkResult create(Call &&call, const void *caller, const typename R::Info *info, const VmaAllocationCreateInfo *where, VkDeviceSize alignment,
	typename R::Handle *object, VmaAllocation *allocation, VmaAllocationInfo *made) {
	clear(object);
	clear(allocation);
	if (!call.given(info, where, object, allocation) || !call.require((alignment & (alignment - 1)) == 0, "the alignment is not a power of two")) return misused;
	Allocator &a = *call.a;
	return create_with<R>(a, *info, object, [&](typename R::Handle fresh) {
		Needs needs = needs_of<R>(a, fresh);
		needs.purpose = purpose_of(a, *info);
		needs.memory.alignment = (std::max)(needs.memory.alignment, alignment);
		VkResult result = allocate(call, caller, needs, *where, 1, allocation, made);
		if (result != VK_SUCCESS || (where->flags & VMA_ALLOCATION_CREATE_DONT_BIND_BIT)) return result;
		result = bind<R>(a, *a.find(bits_of(*allocation)), 0, fresh, nullptr);
		if (result != VK_SUCCESS) {
			free_allocation(call, *allocation);
			clear(allocation);
		}
		return result;
	});
}

template <class R> VkResult create_alias(Call call, VmaAllocation allocation, VkDeviceSize offset, const typename R::Info *info, typename R::Handle *object) {
	clear(object);
	const Allocation *al = call.allocation(allocation);
	if (!call.given(info, object) || !call.require(offset < al->size, "the offset lies beyond the allocation")) return misused;
	return create_with<R>(*call.a, *info, object, [&](typename R::Handle fresh) { return bind<R>(*call.a, *al, offset, fresh, nullptr); });
}

// A stale allocation means that the object is probably gone too, and to destroy that again could crash the driver.
template <class R> void destroy(const char *function, VmaAllocator allocator, typename R::Handle object, VmaAllocation allocation) {
	if (!object && !allocation) return;
	prefetch(bits_of(object)); // most drivers' handles are the addresses of what they will soon read
	Call call(function, allocator);
	Allocation *al = allocation ? withdraw(call, allocation) : nullptr;
	if (!call.ok()) return;
	if (object) R::destroy(*call.a, object);
	if (al) free_withdrawn(call, *al, bits_of(allocation));
}

RESMGR_VMA(VkResult) vmaFindMemoryTypeIndexForBufferInfo(VmaAllocator allocator, const VkBufferCreateInfo *info, const VmaAllocationCreateInfo *where, uint32_t *type) {
	return find_type_for<Buffers>(Call(__func__, allocator), info, where, type);
}

RESMGR_VMA(VkResult) vmaFindMemoryTypeIndexForImageInfo(VmaAllocator allocator, const VkImageCreateInfo *info, const VmaAllocationCreateInfo *where, uint32_t *type) {
	return find_type_for<Images>(Call(__func__, allocator), info, where, type);
}

RESMGR_VMA(VkResult) vmaAllocateMemoryForBuffer(VmaAllocator allocator, VkBuffer buffer, const VmaAllocationCreateInfo *where, VmaAllocation *allocation, VmaAllocationInfo *made) {
	return allocate_for<Buffers>(Call(__func__, allocator), RESMGR_CALLER, buffer, where, allocation, made);
}

RESMGR_VMA(VkResult) vmaAllocateMemoryForImage(VmaAllocator allocator, VkImage image, const VmaAllocationCreateInfo *where, VmaAllocation *allocation, VmaAllocationInfo *made) {
	return allocate_for<Images>(Call(__func__, allocator), RESMGR_CALLER, image, where, allocation, made);
}

RESMGR_VMA(VkResult) vmaBindBufferMemory(VmaAllocator allocator, VmaAllocation allocation, VkBuffer buffer) {
	return bind_given<Buffers>(Call(__func__, allocator), allocation, 0, buffer, nullptr);
}

RESMGR_VMA(VkResult) vmaBindBufferMemory2(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize offset, VkBuffer buffer, const void *next) {
	return bind_given<Buffers>(Call(__func__, allocator), allocation, offset, buffer, next);
}

RESMGR_VMA(VkResult) vmaBindImageMemory(VmaAllocator allocator, VmaAllocation allocation, VkImage image) {
	return bind_given<Images>(Call(__func__, allocator), allocation, 0, image, nullptr);
}

RESMGR_VMA(VkResult) vmaBindImageMemory2(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize offset, VkImage image, const void *next) {
	return bind_given<Images>(Call(__func__, allocator), allocation, offset, image, next);
}

RESMGR_VMA(VkResult) vmaCreateBuffer(VmaAllocator allocator, const VkBufferCreateInfo *info, const VmaAllocationCreateInfo *where,
	VkBuffer *buffer, VmaAllocation *allocation, VmaAllocationInfo *made) {
	return create<Buffers>(Call(__func__, allocator), RESMGR_CALLER, info, where, 1, buffer, allocation, made);
}

RESMGR_VMA(VkResult) vmaCreateBufferWithAlignment(VmaAllocator allocator, const VkBufferCreateInfo *info, const VmaAllocationCreateInfo *where, VkDeviceSize alignment,
	VkBuffer *buffer, VmaAllocation *allocation, VmaAllocationInfo *made) {
	return create<Buffers>(Call(__func__, allocator), RESMGR_CALLER, info, where, alignment, buffer, allocation, made);
}

RESMGR_VMA(VkResult) vmaCreateImage(VmaAllocator allocator, const VkImageCreateInfo *info, const VmaAllocationCreateInfo *where,
	VkImage *image, VmaAllocation *allocation, VmaAllocationInfo *made) {
	return create<Images>(Call(__func__, allocator), RESMGR_CALLER, info, where, 1, image, allocation, made);
}

RESMGR_VMA(VkResult) vmaCreateAliasingBuffer(VmaAllocator allocator, VmaAllocation allocation, const VkBufferCreateInfo *info, VkBuffer *buffer) {
	return create_alias<Buffers>(Call(__func__, allocator), allocation, 0, info, buffer);
}

RESMGR_VMA(VkResult) vmaCreateAliasingBuffer2(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize offset, const VkBufferCreateInfo *info, VkBuffer *buffer) {
	return create_alias<Buffers>(Call(__func__, allocator), allocation, offset, info, buffer);
}

RESMGR_VMA(VkResult) vmaCreateAliasingImage(VmaAllocator allocator, VmaAllocation allocation, const VkImageCreateInfo *info, VkImage *image) {
	return create_alias<Images>(Call(__func__, allocator), allocation, 0, info, image);
}

RESMGR_VMA(VkResult) vmaCreateAliasingImage2(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize offset, const VkImageCreateInfo *info, VkImage *image) {
	return create_alias<Images>(Call(__func__, allocator), allocation, offset, info, image);
}

RESMGR_VMA(void) vmaDestroyBuffer(VmaAllocator allocator, VkBuffer buffer, VmaAllocation allocation) { destroy<Buffers>(__func__, allocator, buffer, allocation); }

RESMGR_VMA(void) vmaDestroyImage(VmaAllocator allocator, VkImage image, VmaAllocation allocation) { destroy<Images>(__func__, allocator, image, allocation); }
