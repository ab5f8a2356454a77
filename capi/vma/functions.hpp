// Finding Vulkan's functions.

#define RESMGR_VMA_CORE_FUNCTIONS(INSTANCE, DEVICE) \
	INSTANCE(vkGetPhysicalDeviceProperties) INSTANCE(vkGetPhysicalDeviceMemoryProperties) \
	DEVICE(vkAllocateMemory) DEVICE(vkFreeMemory) DEVICE(vkMapMemory) DEVICE(vkUnmapMemory) \
	DEVICE(vkFlushMappedMemoryRanges) DEVICE(vkInvalidateMappedMemoryRanges) \
	DEVICE(vkBindBufferMemory) DEVICE(vkBindImageMemory) DEVICE(vkGetBufferMemoryRequirements) DEVICE(vkGetImageMemoryRequirements) \
	DEVICE(vkCreateBuffer) DEVICE(vkDestroyBuffer) DEVICE(vkCreateImage) DEVICE(vkDestroyImage)

// RESMGR_VMA_LINKED(name) is the function that the program is linked with, or null.
#if !VMA_STATIC_VULKAN_FUNCTIONS
#define RESMGR_VMA_LINKED(name) nullptr
#define RESMGR_VMA_DECLARE(name)
#elif defined(RESMGR_VMA_MAYBE_STATIC) && defined(__ELF__)
#define RESMGR_VMA_LINKED(name) &weak_##name
#define RESMGR_VMA_DECLARE(name) static decltype(::name) weak_##name __attribute__((weakref(#name)));
#else
#define RESMGR_VMA_LINKED(name) ::name
#define RESMGR_VMA_DECLARE(name)
#endif

RESMGR_VMA_CORE_FUNCTIONS(RESMGR_VMA_DECLARE, RESMGR_VMA_DECLARE)
RESMGR_VMA_DECLARE(vkGetInstanceProcAddr)
RESMGR_VMA_DECLARE(vkGetDeviceProcAddr)

#if VMA_VULKAN_VERSION >= 1001000
#define RESMGR_VMA_LINKED_1_1(name) RESMGR_VMA_LINKED(name)
RESMGR_VMA_DECLARE(vkGetBufferMemoryRequirements2)
RESMGR_VMA_DECLARE(vkGetImageMemoryRequirements2)
RESMGR_VMA_DECLARE(vkBindBufferMemory2)
RESMGR_VMA_DECLARE(vkBindImageMemory2)
#if VMA_MEMORY_BUDGET
RESMGR_VMA_DECLARE(vkGetPhysicalDeviceMemoryProperties2)
#endif
#else
#define RESMGR_VMA_LINKED_1_1(name) nullptr
#endif

#if VMA_VULKAN_VERSION >= 1003000
#define RESMGR_VMA_LINKED_1_3(name) RESMGR_VMA_LINKED(name)
RESMGR_VMA_DECLARE(vkGetDeviceBufferMemoryRequirements)
RESMGR_VMA_DECLARE(vkGetDeviceImageMemoryRequirements)
#else
#define RESMGR_VMA_LINKED_1_3(name) nullptr
#endif

// Finder fills in the members of a VmaVulkanFunctions that are null, and clears those that the program's version and flags rule out.
class Finder {
public:
	// With may_ask it uses the two functions that find others: the table's, or else those that are linked.
	Finder(const VmaAllocatorCreateInfo &create_info, VmaVulkanFunctions &table, bool may_ask) : info(create_info), vk(table), asks(may_ask) {}

	// Returns the name of a function that Vulkan 1.0 has and that could not be found, or null.
	const char *find_all() {
		const char *missing = nullptr;
#define RESMGR_VMA_FIND(name, of_instance) \
	if (!find(vk.name, #name, of_instance, RESMGR_VMA_LINKED(name))) missing = #name;
#define RESMGR_VMA_OF_INSTANCE(name) RESMGR_VMA_FIND(name, true)
#define RESMGR_VMA_OF_DEVICE(name) RESMGR_VMA_FIND(name, false)
		RESMGR_VMA_CORE_FUNCTIONS(RESMGR_VMA_OF_INSTANCE, RESMGR_VMA_OF_DEVICE)

#define RESMGR_VMA_PROMOTED(member, name, minor, flag, of_instance) \
	promoted(vk.member, #name, #name "KHR", minor, VMA_ALLOCATOR_CREATE_##flag##_BIT, of_instance, RESMGR_VMA_LINKED_1_##minor(name))
#if RESMGR_VMA_HAS_DEDICATED
		RESMGR_VMA_PROMOTED(vkGetBufferMemoryRequirements2KHR, vkGetBufferMemoryRequirements2, 1, KHR_DEDICATED_ALLOCATION, false);
		RESMGR_VMA_PROMOTED(vkGetImageMemoryRequirements2KHR, vkGetImageMemoryRequirements2, 1, KHR_DEDICATED_ALLOCATION, false);
#endif
#if RESMGR_VMA_HAS_BIND2
		RESMGR_VMA_PROMOTED(vkBindBufferMemory2KHR, vkBindBufferMemory2, 1, KHR_BIND_MEMORY2, false);
		RESMGR_VMA_PROMOTED(vkBindImageMemory2KHR, vkBindImageMemory2, 1, KHR_BIND_MEMORY2, false);
#endif
#if VMA_MEMORY_BUDGET
		RESMGR_VMA_PROMOTED(vkGetPhysicalDeviceMemoryProperties2KHR, vkGetPhysicalDeviceMemoryProperties2, 1, EXT_MEMORY_BUDGET, true);
#endif
#if RESMGR_VMA_HAS_MAINTENANCE4
		RESMGR_VMA_PROMOTED(vkGetDeviceBufferMemoryRequirements, vkGetDeviceBufferMemoryRequirements, 3, KHR_MAINTENANCE4, false);
		RESMGR_VMA_PROMOTED(vkGetDeviceImageMemoryRequirements, vkGetDeviceImageMemoryRequirements, 3, KHR_MAINTENANCE4, false);
#endif
#if VMA_EXTERNAL_MEMORY_WIN32
		if (info.flags & VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT) find(vk.vkGetMemoryWin32HandleKHR, "vkGetMemoryWin32HandleKHR", false, nullptr);
#endif
		return missing;
	}

	// What is linked comes after the table, since with volk those names are variables. An extension's functions are never linked.
	template <class F, class Linked> bool find(F &member, const char *name, bool of_instance, Linked linked) {
		if (!member) member = reinterpret_cast<F>(ask(name, of_instance, vk.vkGetInstanceProcAddr, vk.vkGetDeviceProcAddr));
		if (!member) member = linked;
		if (!member && !vk.vkGetInstanceProcAddr && !vk.vkGetDeviceProcAddr) {
			member = reinterpret_cast<F>(ask(name, of_instance, RESMGR_VMA_LINKED(vkGetInstanceProcAddr), RESMGR_VMA_LINKED(vkGetDeviceProcAddr)));
		}
		return member != nullptr;
	}

private:
	PFN_vkVoidFunction ask(const char *name, bool of_instance, PFN_vkGetInstanceProcAddr for_instance, PFN_vkGetDeviceProcAddr for_device) const {
		if (of_instance) return asks && for_instance ? for_instance(info.instance, name) : nullptr;
		return asks && for_device ? for_device(info.device, name) : nullptr;
	}

	template <class F, class Linked>
	void promoted(F &member, const char *name, const char *extension_name, uint32_t minor, uint32_t flag, bool of_instance, Linked linked) {
		const bool in_core = (info.vulkanApiVersion >> 12 & 0x3ff) >= minor;
		if (in_core && find(member, name, of_instance, linked)) return;
		if (info.flags & flag) {
			find(member, extension_name, of_instance, nullptr);
		} else {
			member = nullptr;
		}
	}

	const VmaAllocatorCreateInfo &info;
	VmaVulkanFunctions &vk;
	const bool asks;
};

#ifdef VOLK_HEADER_VERSION
RESMGR_VMA(VkResult) vmaImportVulkanFunctionsFromVolk(const VmaAllocatorCreateInfo *info, VmaVulkanFunctions *functions) {
	clear(functions);
	Call call(__func__);
	if (!call.given(info, functions) || !call.given(info->instance, info->device)) return misused;
	functions->vkGetInstanceProcAddr = ::vkGetInstanceProcAddr;
	functions->vkGetDeviceProcAddr = ::vkGetDeviceProcAddr;
	Finder finder(*info, *functions, true);
	finder.find(functions->vkCmdCopyBuffer, "vkCmdCopyBuffer", false, nullptr);
	return finder.find_all() ? VK_ERROR_INITIALIZATION_FAILED : VK_SUCCESS;
}
#endif
