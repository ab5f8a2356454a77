// Heaps' budgets: Vulkan's, and those of the profile and the daemon's lease.

// The driver is asked again after so many blocks have come or gone.
constexpr uint32_t changes_between_asks = 30;

// Fetches the figures of VK_EXT_memory_budget, if that is on.
inline bool ask_driver(Allocator &a) {
#if VMA_MEMORY_BUDGET
	if (!(a.flags & VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT) || !a.vk.vkGetPhysicalDeviceMemoryProperties2KHR) return false;
	auto answer = structure<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
	auto all = structure<VkPhysicalDeviceMemoryProperties2KHR>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2_KHR, &answer);
	a.vk.vkGetPhysicalDeviceMemoryProperties2KHR(a.vulkan.physicalDevice, &all);
	const Holding held(a.lock);
	for (uint32_t i = 0; i < a.memory.memoryHeapCount; i++) {
		Heap &heap = a.heaps[i];
		heap.driver_budget = (std::min)(answer.heapBudget[i], a.memory.memoryHeaps[i].size);
		heap.bytes_when_asked = heap.blocks.blockBytes;
		heap.driver_usage = answer.heapUsage[i] ? answer.heapUsage[i] : heap.bytes_when_asked;
	}
	a.changes_since_asked = 0;
	return true;
#else
	(void)a;
	return false;
#endif
}

inline VkDeviceSize less(VkDeviceSize n, VkDeviceSize by) { return n > by ? n - by : 0; }

// Returns a heap's blocks, usage and budget as Vulkan has them. A driver that does not tell leaves four fifths. It needs the allocator's lock.
inline VmaBudget vulkan_budget(const Allocator &a, uint32_t index) {
	const Heap &heap = a.heaps[index];
	const VkDeviceSize size = a.memory.memoryHeaps[index].size;
	return {heap.blocks, less(heap.driver_usage + heap.blocks.blockBytes, heap.bytes_when_asked), heap.driver_budget ? heap.driver_budget : size * 8 / 10};
}

inline int tell_budgets(void *owner, uint64_t *budgets, uint64_t *usages) {
	Allocator &a = *static_cast<Allocator *>(owner);
	if (!ask_driver(a)) return 0;
	const Holding held(a.lock);
	for (uint32_t i = 0; i < a.memory.memoryHeapCount; i++) {
		budgets[i] = a.heaps[i].driver_budget;
		usages[i] = a.heaps[i].driver_usage;
	}
	return 1;
}

inline void get_budgets(Allocator &a, VmaBudget *budgets) {
	int64_t room[VK_MAX_MEMORY_HEAPS];
	std::fill_n(room, VK_MAX_MEMORY_HEAPS, INT64_MAX);
	resmgr_vma_room(a.id, room); // it fails only in a callback of vmaDestroyAllocator
	a.lock.lock();
	const bool stale = a.changes_since_asked >= changes_between_asks;
	a.lock.unlock();
	if (stale) ask_driver(a);

	// With all the locks, no allocation is counted without its block.
	for (Shard &shard : a.shards) shard.lock.lock();
	a.lock.lock();
	for (uint32_t i = 0; i < a.memory.memoryHeapCount; i++) {
		VmaBudget &b = budgets[i];
		b = vulkan_budget(a, i);
		b.budget = (std::min)(b.budget, room[i] < 0 ? less(b.usage, VkDeviceSize(-room[i])) : b.usage + VkDeviceSize(room[i]));
		for (const Shard &shard : a.shards) {
			b.statistics.allocationCount += uint32_t(shard.heaps[i].count);
			b.statistics.allocationBytes += shard.heaps[i].bytes;
		}
	}
	a.lock.unlock();
	for (Shard &shard : a.shards) shard.lock.unlock();
}

RESMGR_VMA(void) vmaGetHeapBudgets(VmaAllocator allocator, VmaBudget *budgets) {
	Call call(__func__, allocator);
	if (call.given(budgets)) get_budgets(*call.a, budgets);
}

RESMGR_VMA(void) vmaSetCurrentFrameIndex(VmaAllocator allocator, uint32_t frame) {
	Call call(__func__, allocator);
	if (!call.ok()) return;
	ask_driver(*call.a);
	tell_of_frees(call);
	if (call.a->frame.exchange(frame) != frame) call.succeeded(resmgr_vma_end_frame(call.a->id));
}
