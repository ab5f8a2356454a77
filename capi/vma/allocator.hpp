// The start and the end of an allocator, and what it knows of its device.

inline void learn_device(Allocator &a, const VmaAllocatorCreateInfo &info, VkDeviceSize large_block_size) {
	a.vk.vkGetPhysicalDeviceProperties(info.physicalDevice, &a.properties);
	a.vk.vkGetPhysicalDeviceMemoryProperties(info.physicalDevice, &a.memory);
	for (uint32_t i = 0; info.pHeapSizeLimit && i < a.memory.memoryHeapCount; i++) {
		a.heaps[i].limited = info.pHeapSizeLimit[i] != VK_WHOLE_SIZE;
		a.memory.memoryHeaps[i].size = (std::min)(a.memory.memoryHeaps[i].size, info.pHeapSizeLimit[i]);
	}
	for (uint32_t type = 0; type < a.memory.memoryTypeCount; type++) {
		if (!(a.flags_of(type) & amd_coherent) || (info.flags & VMA_ALLOCATOR_CREATE_AMD_DEVICE_COHERENT_MEMORY_BIT)) a.usable_types |= 1u << type;
		const VkDeviceSize heap_size = a.memory.memoryHeaps[a.heap_of(type)].size;
		a.defaults[type].type = type;
		a.defaults[type].block_size = ((heap_size <= VMA_SMALL_HEAP_MAX_SIZE ? heap_size / 8 : large_block_size) + 31) / 32 * 32;
#if VMA_EXTERNAL_MEMORY
		if (info.pTypeExternalMemoryHandleTypes) a.export_types[type] = info.pTypeExternalMemoryHandleTypes[type];
#endif
	}
	ask_driver(a);
}

inline resmgr_result open_library(Allocator &a, VkDeviceSize large_block_size) {
	resmgr_vma_device device{};
	device.owner = &a;
	device.make_block = make_block;
	device.free_block = free_block;
	device.ask_driver = tell_budgets;
	device.name = a.properties.deviceName;
	device.granularity = (std::max)(a.properties.limits.bufferImageGranularity, VkDeviceSize(VMA_DEBUG_MIN_BUFFER_IMAGE_GRANULARITY));
	device.atom = a.properties.limits.nonCoherentAtomSize;
	a.page = (std::max)(device.granularity, device.atom);
	device.margin = margin;
	device.max_block_size = large_block_size;
	device.integrated = a.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
	device.heap_count = a.memory.memoryHeapCount;
	for (uint32_t i = 0; i < device.heap_count; i++) {
		device.heap_sizes[i] = a.memory.memoryHeaps[i].size;
		device.heap_flags[i] = a.memory.memoryHeaps[i].flags;
	}
	device.type_count = a.memory.memoryTypeCount;
	for (uint32_t i = 0; i < device.type_count; i++) {
		device.type_flags[i] = a.flags_of(i);
		device.type_heaps[i] = a.heap_of(i);
	}
	const resmgr_result result = resmgr_vma_open(&device, &a.id);
	a.defers_frees = device.frees_can_wait != 0;
	a.defers_names = device.names_can_wait != 0;
	return result;
}

inline VkResult start(Call &call, Allocator &a, const VmaAllocatorCreateInfo &info) {
	a.handle = Directory<Allocator>::enter(&a);
	if (!a.handle) return VK_ERROR_OUT_OF_HOST_MEMORY;
	a.vulkan = {info.instance, info.physicalDevice, info.device};
	a.flags = info.flags;
	if (info.pDeviceMemoryCallbacks) a.callbacks = *info.pDeviceMemoryCallbacks;
	if (info.pVulkanFunctions) a.vk = *info.pVulkanFunctions;
	if (const char *missing = Finder(info, a.vk, VMA_DYNAMIC_VULKAN_FUNCTIONS != 0).find_all()) {
		char text[200];
		std::snprintf(text, sizeof text, "%s is not linked or in pVulkanFunctions, nor could vkGetInstanceProcAddr or vkGetDeviceProcAddr give it", missing);
		call.complain(text);
		return VK_ERROR_INITIALIZATION_FAILED;
	}
	const VkDeviceSize large_block_size = info.preferredLargeHeapBlockSize ? info.preferredLargeHeapBlockSize : VkDeviceSize(VMA_DEFAULT_LARGE_HEAP_BLOCK_SIZE);
	learn_device(a, info, large_block_size);
	return call.succeeded(open_library(a, large_block_size)) ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED;
}

RESMGR_VMA(VkResult) vmaCreateAllocator(const VmaAllocatorCreateInfo *info, VmaAllocator *allocator) {
	clear(allocator);
	Call call(__func__);
	if (!call.given(info, allocator) || !call.given(info->physicalDevice, info->device)) return misused;
	if (!call.succeeded(resmgr_vma_agree(RESMGR_VMA_REVISION))) return VK_ERROR_INITIALIZATION_FAILED;
	Allocator *a = Host(info->pAllocationCallbacks).make<Allocator>(*info);
	if (!a) return VK_ERROR_OUT_OF_HOST_MEMORY;
	const VkResult result = start(call, *a, *info);
	if (result == VK_SUCCESS) {
		*allocator = VmaAllocator(a->handle);
	} else {
		Directory<Allocator>::remove(a->handle);
		a->host.destroy(a);
	}
	return result;
}

// Ends the records of what was never freed, and reports whether there were any. The library has its own.
inline bool forget_leaks(Call &call) {
	Allocator &a = *call.a;
	bool leaked = false;
	for (Shard &shard : a.shards) {
		shard.slots.each([&](Allocation &al) {
			if (a.defers_names) call.succeeded(resmgr_vma_rename(a.id, &al.place, al.name));
#ifdef VMA_LEAK_LOG_FORMAT
			VMA_LEAK_LOG_FORMAT("an allocation has leaked: \"%s\", %llu bytes at offset %llu, with user data %p", al.name ? al.name : "",
				static_cast<unsigned long long>(al.size), static_cast<unsigned long long>(al.offset()), al.user_data);
#endif
			a.host.release(al.name);
			leaked = true;
		});
		shard.slots.release(a.host);
	}
	return leaked;
}

RESMGR_VMA(void) vmaDestroyAllocator(VmaAllocator allocator) {
	if (!allocator) return;
	Call call(__func__, allocator);
	if (!call.ok()) return;
	Allocator &a = *call.a;
	tell_of_frees(call);
	const bool leaked = forget_leaks(call);
	const resmgr_result closed = resmgr_vma_close(a.id); // writes the report, and frees every block
	if (closed != RESMGR_ERROR_LEAKED) call.succeeded(closed);
	while (a.pools) {
		resmgr_vma_close_pool(a.pools->id);
		forget_pool(a, *a.pools);
	}
	Directory<Allocator>::remove(a.handle);
	a.host.destroy(&a);
	if (leaked) {
		VMA_ASSERT_LEAK(0 && "an allocator was destroyed with allocations in it");
	}
}

RESMGR_VMA(void) vmaGetAllocatorInfo(VmaAllocator allocator, VmaAllocatorInfo *info) {
	clear(info);
	Call call(__func__, allocator);
	if (call.given(info)) *info = call.a->vulkan;
}

RESMGR_VMA(void) vmaGetPhysicalDeviceProperties(VmaAllocator allocator, const VkPhysicalDeviceProperties **properties) {
	clear(properties);
	Call call(__func__, allocator);
	if (call.given(properties)) *properties = &call.a->properties;
}

RESMGR_VMA(void) vmaGetMemoryProperties(VmaAllocator allocator, const VkPhysicalDeviceMemoryProperties **properties) {
	clear(properties);
	Call call(__func__, allocator);
	if (call.given(properties)) *properties = &call.a->memory;
}

RESMGR_VMA(void) vmaGetMemoryTypeProperties(VmaAllocator allocator, uint32_t type, VkMemoryPropertyFlags *flags) {
	clear(flags);
	Call call(__func__, allocator);
	if (call.given(flags) && call.require(type < call.a->memory.memoryTypeCount, "the device has no such memory type")) *flags = call.a->flags_of(type);
}
