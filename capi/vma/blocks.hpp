// Making and freeing blocks, when the library asks.

// Terms say what kind of block a call may be asked for. The library asks on the thread of that call.
struct Terms {
	Pool *pool = nullptr;
	bool dedicated = false;
	// Where dedicated memory can be tried next, a shared block must be at least so large, and within Vulkan's budget.
	VkDeviceSize least = 0;
	VkDeviceSize room = VK_WHOLE_SIZE;                // the most that may be allocated, with WITHIN_BUDGET
	VkResult refusal = VK_ERROR_OUT_OF_DEVICE_MEMORY; // of the last block

	// These are for a dedicated block.
	VkBuffer buffer = VK_NULL_HANDLE;
	VkImage image = VK_NULL_HANDLE;
	float priority = 0.5f;
	bool addressed = true; // it may get a buffer with a device address
};

static thread_local Terms *current_terms = nullptr;

class UnderTerms {
public:
	explicit UnderTerms(Terms &terms) : before(current_terms) { current_terms = &terms; }
	UnderTerms(const UnderTerms &) = delete;
	~UnderTerms() { current_terms = before; }

private:
	Terms *const before;
};

inline void add_block(VmaStatistics &s, VkDeviceSize size) {
	s.blockCount++;
	s.blockBytes += size;
}

inline void remove_block(VmaStatistics &s, VkDeviceSize size) {
	s.blockCount--;
	s.blockBytes -= size;
}

// Counts a block before it is made, so that two threads cannot pass a limit together.
inline VkResult reserve_block(Allocator &a, uint32_t index, VkDeviceSize size, const Terms &terms) {
	const Holding held(a.lock);
	Heap &heap = a.heaps[index];
	const VkDeviceSize heap_size = a.memory.memoryHeaps[index].size;
	const VmaBudget now = vulkan_budget(a, index);
	const bool counts_blocks = VMA_DEBUG_DONT_EXCEED_MAX_MEMORY_ALLOCATION_COUNT, within_heap = VMA_DEBUG_DONT_EXCEED_HEAP_SIZE_WITH_ALLOCATION_SIZE;
	if (counts_blocks && a.block_count >= a.properties.limits.maxMemoryAllocationCount) return VK_ERROR_TOO_MANY_OBJECTS;
	if (size > terms.room || (within_heap && size > heap_size) || (heap.limited && size > less(heap_size, heap.blocks.blockBytes)) ||
		(terms.least && (size < terms.least || size > less(now.budget, now.usage)))) {
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	}
	add_block(heap.blocks, size);
	a.block_count++;
	return VK_SUCCESS;
}

inline void release_block(Allocator &a, uint32_t heap, VkDeviceSize size) {
	const Holding held(a.lock);
	remove_block(a.heaps[heap].blocks, size);
	a.block_count--;
	a.changes_since_asked++;
}

inline VkResult allocate_memory(const Allocator &a, uint32_t type, VkDeviceSize size, const Terms &terms, VkDeviceMemory *memory) {
	auto info = structure<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, terms.pool ? terms.pool->info.pMemoryAllocateNext : nullptr);
	info.allocationSize = size;
	info.memoryTypeIndex = type;
#if RESMGR_VMA_HAS_DEDICATED
	auto dedicated = structure<VkMemoryDedicatedAllocateInfoKHR>(VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO_KHR, info.pNext);
	dedicated.buffer = terms.buffer;
	dedicated.image = terms.image;
	if (terms.dedicated && (terms.buffer || terms.image) && a.vk.vkGetBufferMemoryRequirements2KHR) info.pNext = &dedicated;
#endif
#if VMA_BUFFER_DEVICE_ADDRESS
	auto flags = structure<VkMemoryAllocateFlagsInfoKHR>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO_KHR, info.pNext);
	flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT_KHR;
	if ((a.flags & VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT) && (terms.addressed || !terms.dedicated)) info.pNext = &flags;
#endif
#if VMA_MEMORY_PRIORITY
	auto priority = structure<VkMemoryPriorityAllocateInfoEXT>(VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT, info.pNext);
	priority.priority = terms.pool ? terms.pool->info.priority : terms.dedicated ? terms.priority : 0.5f;
	if (a.flags & VMA_ALLOCATOR_CREATE_EXT_MEMORY_PRIORITY_BIT) info.pNext = &priority;
#endif
#if VMA_EXTERNAL_MEMORY
	auto exported = structure<VkExportMemoryAllocateInfoKHR>(VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO_KHR, info.pNext);
	exported.handleTypes = a.export_types[type];
	if (exported.handleTypes) info.pNext = &exported;
#endif
	return a.vk.vkAllocateMemory(a.vulkan.device, &info, a.host.callbacks(), memory);
}

inline void enter_block(Allocator &a, Block &b) {
	const Holding held(a.lock);
	Group &group = *b.group;
	if (!b.dedicated) b.number = group.next_number++;
	b.older = group.newest;
	(b.older ? b.older->newer : group.oldest) = &b;
	group.newest = &b;
	add_block(group.blocks, b.size);
	a.changes_since_asked++;
}

inline uint64_t make_block(void *owner, uint32_t type, uint64_t size) {
	Allocator &a = *static_cast<Allocator *>(owner);
	Terms &terms = *current_terms;
	terms.refusal = reserve_block(a, a.heap_of(type), size, terms);
	if (terms.refusal != VK_SUCCESS) return 0;
	Block *b = a.host.make<Block>();
	terms.refusal = b ? allocate_memory(a, type, size, terms, &b->memory) : VK_ERROR_OUT_OF_HOST_MEMORY;
	if (terms.refusal != VK_SUCCESS) {
		if (b) a.host.destroy(b);
		release_block(a, a.heap_of(type), size);
		return 0;
	}
	terms.refusal = VK_ERROR_OUT_OF_DEVICE_MEMORY;
	b->size = size;
	b->dedicated = terms.dedicated;
	b->group = terms.pool ? terms.pool : &a.defaults[type];
	enter_block(a, *b);
	if (a.callbacks.pfnAllocate) a.callbacks.pfnAllocate(VmaAllocator(a.handle), type, b->memory, size, a.callbacks.pUserData);
	return bits_of(b);
}

inline void free_block(void *owner, uint64_t block) {
	Allocator &a = *static_cast<Allocator *>(owner);
	Block &b = *reinterpret_cast<Block *>(block);
	Group &group = *b.group;
	const uint32_t type = group.type;
	a.lock.lock();
	(b.older ? b.older->newer : group.oldest) = b.newer;
	(b.newer ? b.newer->older : group.newest) = b.older;
	remove_block(group.blocks, b.size);
	if (!b.dedicated) add_block(group.freed, b.size);
	a.lock.unlock();

	if (b.mapped) a.vk.vkUnmapMemory(a.vulkan.device, b.memory);
#if VMA_EXTERNAL_MEMORY_WIN32
	if (b.exported) CloseHandle(b.exported);
#endif
	if (a.callbacks.pfnFree) a.callbacks.pfnFree(VmaAllocator(a.handle), type, b.memory, b.size, a.callbacks.pUserData);
	a.vk.vkFreeMemory(a.vulkan.device, b.memory, a.host.callbacks());
	release_block(a, a.heap_of(type), b.size);
	a.host.destroy(&b);
}

#if VMA_EXTERNAL_MEMORY_WIN32
// Vulkan gives a block's NT handle only once, so the block keeps that one and the program gets duplicates.
RESMGR_VMA(VkResult) vmaGetMemoryWin32Handle(VmaAllocator allocator, VmaAllocation allocation, HANDLE process, HANDLE *handle) {
	clear(handle);
	Call call(__func__, allocator);
	const Allocation *al = call.allocation(allocation);
	if (!call.given(handle)) return misused;
	if (!call.a->vk.vkGetMemoryWin32HandleKHR) return VK_ERROR_FEATURE_NOT_PRESENT;
	Block &b = al->block();
	const Holding held(b.lock);
	if (!b.exported) {
		auto info = structure<VkMemoryGetWin32HandleInfoKHR>(VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR);
		info.memory = b.memory;
		info.handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT_KHR;
		HANDLE exported = nullptr;
		const VkResult result = call.a->vk.vkGetMemoryWin32HandleKHR(call.a->vulkan.device, &info, &exported);
		if (result != VK_SUCCESS) return result;
		b.exported = exported;
	}
	const HANDLE self = GetCurrentProcess();
	return DuplicateHandle(self, b.exported, process ? process : self, handle, 0, FALSE, DUPLICATE_SAME_ACCESS) ? VK_SUCCESS : unknown_error;
}
#endif
