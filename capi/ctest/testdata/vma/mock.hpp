// A device that exists only as functions in a VmaVulkanFunctions, so that it can have any memory types, and can refuse.
#include "check.hpp"

struct Mock {
	VkPhysicalDeviceMemoryProperties memory{};
	VkPhysicalDeviceType kind = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
	VkDeviceSize refuses_above = VK_WHOLE_SIZE, budget = 0;
	bool prints = false, prefers_dedicated = false, requires_dedicated = false, fails_to_bind = false, fails_to_map = false;
	int objects = 0, blocks = 0, maps = 0;
};

static Mock mock;

struct MockMemory {
	char *bytes;
	VkDeviceSize size;
	bool mapped;
};

// VRAM, RAM that is coherent, RAM that is only cached, and a BAR.
inline void reset_mock(std::initializer_list<VkMemoryType> types = {{LOCAL, 0}, {VISIBLE | COHERENT, 1}, {VISIBLE | CACHED, 1}, {LOCAL | VISIBLE | COHERENT, 2}}) {
	CHECK(mock.objects == 0 && mock.blocks == 0 && mock.maps == 0);
	mock = Mock();
	for (const VkMemoryType &type : types) mock.memory.memoryTypes[mock.memory.memoryTypeCount++] = type;
	for (const VkMemoryHeap &heap : {VkMemoryHeap{8 * GiB, 1}, {16 * GiB, 0}, {256 * MiB, 3}}) mock.memory.memoryHeaps[mock.memory.memoryHeapCount++] = heap;
}

inline void print_chain(const void *chain) {
	const void *found[5] = {};
	const VkStructureType known[] = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
		VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR};
	for (auto next = (const VkBaseInStructure *)chain; next; next = next->pNext) {
		for (int i = 0; i < 5; i++) found[i] = next->sType == known[i] ? next : found[i];
	}
	if (auto s = (const VkMemoryDedicatedAllocateInfo *)found[0]) printf(", for %s", s->buffer ? "a buffer" : "an image");
	if (auto s = (const VkMemoryAllocateFlagsInfo *)found[1]) printf(", flags %u", s->flags);
	if (auto s = (const VkMemoryPriorityAllocateInfoEXT *)found[2]) printf(", priority %g", s->priority);
	if (auto s = (const VkExportMemoryAllocateInfo *)found[3]) printf(", exported as %u", s->handleTypes);
	puts(found[4] ? ", the pool's chain" : "");
}

// The handle of a buffer or an image is its size.
inline void tell_needs(uint64_t object, VkMemoryRequirements2 *answer) {
	answer->memoryRequirements = {object, 16, ~0u};
	if (auto dedicated = (VkMemoryDedicatedRequirements *)answer->pNext) {
		dedicated->prefersDedicatedAllocation = mock.prefers_dedicated;
		dedicated->requiresDedicatedAllocation = mock.requires_dedicated;
	}
}

inline VkResult mock_bind(const char *how, VkDeviceSize offset) {
	if (mock.prints) printf("  %s at %lu\n", how, offset);
	return mock.fails_to_bind ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

inline VkResult mock_sync(const char *how, uint32_t count, const VkMappedMemoryRange *ranges) {
	for (uint32_t i = 0; i < count; i++) {
		CHECK(((MockMemory *)ranges[i].memory)->mapped);
		if (mock.prints) printf("  %s %lu at %lu, of %u\n", how, ranges[i].size, ranges[i].offset, count);
	}
	return VK_SUCCESS;
}

inline void count(int &n, int change) { __atomic_add_fetch(&n, change, __ATOMIC_RELAXED); }

inline VmaVulkanFunctions mock_functions() {
	using Host = const VkAllocationCallbacks *;
	VmaVulkanFunctions f{};
	f.vkGetInstanceProcAddr = [](VkInstance, const char *) { return PFN_vkVoidFunction(); };
	f.vkGetDeviceProcAddr = [](VkDevice, const char *) { return PFN_vkVoidFunction(); };
	f.vkGetPhysicalDeviceProperties = [](VkPhysicalDevice, VkPhysicalDeviceProperties *p) {
		*p = {};
		p->apiVersion = VK_MAKE_VERSION(1, 2, 3);
		p->deviceType = mock.kind;
		p->limits.bufferImageGranularity = 1024;
		p->limits.nonCoherentAtomSize = 64;
		p->limits.maxMemoryAllocationCount = 4096;
		strcpy(p->deviceName, "A \"mock\"");
	};
	f.vkGetPhysicalDeviceMemoryProperties = [](VkPhysicalDevice, VkPhysicalDeviceMemoryProperties *p) { *p = mock.memory; };
	f.vkGetPhysicalDeviceMemoryProperties2KHR = [](VkPhysicalDevice, VkPhysicalDeviceMemoryProperties2 *p) {
		auto told = (VkPhysicalDeviceMemoryBudgetPropertiesEXT *)p->pNext;
		told->heapBudget[0] = told->heapBudget[2] = mock.budget;
		told->heapUsage[0] = 10 * MiB;
	};
	f.vkAllocateMemory = [](VkDevice, const VkMemoryAllocateInfo *info, Host, VkDeviceMemory *memory) {
		if (info->allocationSize > mock.refuses_above) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
		if (mock.prints) printf("  allocate %lu of type %u", info->allocationSize, info->memoryTypeIndex), print_chain(info->pNext);
		*memory = VkDeviceMemory(new MockMemory{nullptr, info->allocationSize, false});
		count(mock.blocks, 1);
		return VK_SUCCESS;
	};
	f.vkFreeMemory = [](VkDevice, VkDeviceMemory memory, Host) {
		count(mock.blocks, -1);
		count(mock.maps, -((MockMemory *)memory)->mapped);
		free(((MockMemory *)memory)->bytes);
		delete (MockMemory *)memory;
	};
	f.vkMapMemory = [](VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags, void **data) {
		if (mock.fails_to_map) return VK_ERROR_MEMORY_MAP_FAILED;
		MockMemory &m = *(MockMemory *)memory;
		CHECK(!m.mapped);
		m.mapped = true;
		if (!m.bytes) m.bytes = (char *)calloc(m.size, 1);
		*data = m.bytes + offset;
		count(mock.maps, 1);
		return VK_SUCCESS;
	};
	f.vkUnmapMemory = [](VkDevice, VkDeviceMemory memory) {
		CHECK(((MockMemory *)memory)->mapped);
		((MockMemory *)memory)->mapped = false;
		count(mock.maps, -1);
	};
	f.vkFlushMappedMemoryRanges = [](VkDevice, uint32_t n, const VkMappedMemoryRange *ranges) { return mock_sync("flush", n, ranges); };
	f.vkInvalidateMappedMemoryRanges = [](VkDevice, uint32_t n, const VkMappedMemoryRange *ranges) { return mock_sync("invalidate", n, ranges); };
	f.vkCreateBuffer = [](VkDevice, const VkBufferCreateInfo *info, Host, VkBuffer *buffer) { return count(mock.objects, 1), *buffer = VkBuffer(info->size), VK_SUCCESS; };
	f.vkCreateImage = [](VkDevice, const VkImageCreateInfo *info, Host, VkImage *image) {
		return count(mock.objects, 1), *image = VkImage(4ull * info->extent.width * info->extent.height), VK_SUCCESS;
	};
	f.vkDestroyBuffer = [](VkDevice, VkBuffer, Host) { count(mock.objects, -1); };
	f.vkDestroyImage = [](VkDevice, VkImage, Host) { count(mock.objects, -1); };
	f.vkGetBufferMemoryRequirements = [](VkDevice, VkBuffer buffer, VkMemoryRequirements *needs) { *needs = {uint64_t(buffer), 16, ~0u}; };
	f.vkGetImageMemoryRequirements = [](VkDevice, VkImage image, VkMemoryRequirements *needs) { *needs = {uint64_t(image), 16, ~0u}; };
	f.vkGetBufferMemoryRequirements2KHR = [](VkDevice, const VkBufferMemoryRequirementsInfo2 *info, VkMemoryRequirements2 *answer) { tell_needs(uint64_t(info->buffer), answer); };
	f.vkGetImageMemoryRequirements2KHR = [](VkDevice, const VkImageMemoryRequirementsInfo2 *info, VkMemoryRequirements2 *answer) { tell_needs(uint64_t(info->image), answer); };
	f.vkBindBufferMemory = [](VkDevice, VkBuffer, VkDeviceMemory, VkDeviceSize offset) { return mock_bind("bind", offset); };
	f.vkBindImageMemory = [](VkDevice, VkImage, VkDeviceMemory, VkDeviceSize offset) { return mock_bind("bind", offset); };
	f.vkBindBufferMemory2KHR = [](VkDevice, uint32_t, const VkBindBufferMemoryInfo *info) { return mock_bind(info->pNext ? "bind with a chain" : "bind", info->memoryOffset); };
	f.vkBindImageMemory2KHR = [](VkDevice, uint32_t, const VkBindImageMemoryInfo *info) { return mock_bind(info->pNext ? "bind with a chain" : "bind", info->memoryOffset); };
	return f;
}

inline VmaAllocatorCreateInfo on_mock(VmaAllocatorCreateFlags flags = 0, uint32_t version = VK_API_VERSION_1_1) {
	static const VmaVulkanFunctions functions = mock_functions();
	VmaAllocatorCreateInfo info{};
	info.flags = flags;
	info.instance = VkInstance(&mock);
	info.physicalDevice = VkPhysicalDevice(&mock);
	info.device = VkDevice(&mock);
	info.vulkanApiVersion = version;
	info.pVulkanFunctions = &functions;
	return info;
}

inline VmaAllocator open_allocator(const VmaAllocatorCreateInfo &info = on_mock()) {
	VmaAllocator vma;
	OK(vmaCreateAllocator(&info, &vma));
	return vma;
}
