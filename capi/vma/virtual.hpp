// Virtual blocks, which package suballoc divides.

struct VirtualAllocation : Piece {
	resmgr_vma_range range{};

	VkDeviceSize offset() const { return range.offset; }
};

struct VirtualBlock {
	explicit VirtualBlock(const VmaVirtualBlockCreateInfo &info)
		: host(info.pAllocationCallbacks), linear((info.flags & VMA_VIRTUAL_BLOCK_CREATE_LINEAR_ALGORITHM_BIT) != 0), totals{1, 0, info.size, 0} {}

	const Host host;
	const int linear;
	uint64_t id = 0;
	VmaStatistics totals;
	Slots<VirtualAllocation> slots;
};

inline VirtualBlock *find_virtual(Call &call, VmaVirtualBlock block) { return call.find<VirtualBlock>(block, "the VmaVirtualBlock is null or destroyed"); }

inline VirtualAllocation *find_in(Call &call, const VirtualBlock *b, VmaVirtualAllocation allocation) {
	VirtualAllocation *al = b ? b->slots.find(bits_of(allocation)) : nullptr;
	call.require(al != nullptr, "the VmaVirtualAllocation is null, already freed, or another block's");
	return al;
}

// Calls visit(layout).
template <class Visit> void survey(const VirtualBlock &b, Visit visit) {
	Array<const VirtualAllocation *> sorted(b.host);
	b.slots.each([&](const VirtualAllocation &al) { sorted.push(&al); });
	std::sort(sorted.begin(), sorted.end(), [](const VirtualAllocation *x, const VirtualAllocation *y) { return x->offset() < y->offset(); });
	visit(Layout<VirtualAllocation>{b.totals.blockBytes, sorted.begin(), sorted.end()});
}

RESMGR_VMA(VkResult) vmaCreateVirtualBlock(const VmaVirtualBlockCreateInfo *info, VmaVirtualBlock *block) {
	clear(block);
	Call call(__func__);
	if (!call.given(info, block) || !call.require(info->size > 0, "a virtual block cannot have a size of 0")) return misused;
	if (!call.succeeded(resmgr_vma_agree(RESMGR_VMA_REVISION))) return VK_ERROR_INITIALIZATION_FAILED;
	VirtualBlock *b = Host(info->pAllocationCallbacks).make<VirtualBlock>(*info);
	if (!b) return VK_ERROR_OUT_OF_HOST_MEMORY;
	const uint64_t handle = Directory<VirtualBlock>::enter(b);
	if (!handle || !call.succeeded(resmgr_vma_open_virtual(info->size, b->linear, &b->id))) {
		Directory<VirtualBlock>::remove(handle);
		b->host.destroy(b);
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	*block = VmaVirtualBlock(handle);
	return VK_SUCCESS;
}

RESMGR_VMA(void) vmaDestroyVirtualBlock(VmaVirtualBlock block) {
	Call call(__func__);
	VirtualBlock *b = block ? find_virtual(call, block) : nullptr;
	if (!b) return;
	if (b->totals.allocationCount > 0) {
		std::fprintf(stderr, "resmgr: %s: the block still has %u allocations; free them, or call vmaClearVirtualBlock\n", __func__, b->totals.allocationCount);
#ifdef VMA_LEAK_LOG_FORMAT
		b->slots.each([](const VirtualAllocation &al) {
			VMA_LEAK_LOG_FORMAT("a virtual allocation has leaked: %llu at offset %llu, with user data %p", static_cast<unsigned long long>(al.size), static_cast<unsigned long long>(al.offset()), al.user_data);
			(void)al;
		});
#endif
		VMA_ASSERT_LEAK(0 && "a virtual block was destroyed with allocations in it");
	}
	call.succeeded(resmgr_vma_close_virtual(b->id));
	Directory<VirtualBlock>::remove(bits_of(block));
	b->slots.release(b->host);
	b->host.destroy(b);
}

RESMGR_VMA(VkResult) vmaVirtualAllocate(VmaVirtualBlock block, const VmaVirtualAllocationCreateInfo *info, VmaVirtualAllocation *allocation, VkDeviceSize *offset) {
	clear(allocation);
	if (offset) *offset = UINT64_MAX;
	Call call(__func__);
	VirtualBlock *b = find_virtual(call, block);
	if (!call.given(info, allocation) || !call.require(info->size > 0, "a virtual allocation cannot have a size of 0")) return misused;
	uint32_t flags = 0;
	if (info->flags & VMA_VIRTUAL_ALLOCATION_CREATE_UPPER_ADDRESS_BIT) flags |= RESMGR_VMA_UPPER;
	if (info->flags & VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT) flags |= RESMGR_VMA_LOWEST;
	if (info->flags & VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT) flags |= RESMGR_VMA_SMALLEST;
	uint64_t handle = 0;
	VirtualAllocation *al = b->slots.take(b->host, 0, &handle);
	if (!al) return VK_ERROR_OUT_OF_HOST_MEMORY;
	al->size = info->size;
	al->user_data = info->pUserData;
	if (!call.succeeded(resmgr_vma_virtual_alloc(b->id, info->size, info->alignment, flags, &al->range)) || al->offset() == UINT64_MAX) {
		b->slots.put_back(al, handle);
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	}
	al->handle.store(handle, std::memory_order_relaxed);
	b->totals.allocationCount++;
	b->totals.allocationBytes += al->size;
	*allocation = VmaVirtualAllocation(handle);
	if (offset) *offset = al->offset();
	return VK_SUCCESS;
}

RESMGR_VMA(void) vmaVirtualFree(VmaVirtualBlock block, VmaVirtualAllocation allocation) {
	if (!allocation) return;
	Call call(__func__);
	VirtualBlock *b = find_virtual(call, block);
	VirtualAllocation *al = find_in(call, b, allocation);
	if (!al || !call.succeeded(resmgr_vma_virtual_free(b->id, &al->range))) return;
	b->totals.allocationCount--;
	b->totals.allocationBytes -= al->size;
	b->slots.put_back(al, bits_of(allocation));
}

RESMGR_VMA(void) vmaClearVirtualBlock(VmaVirtualBlock block) {
	Call call(__func__);
	VirtualBlock *b = find_virtual(call, block);
	if (!b || !call.succeeded(resmgr_vma_open_virtual(b->totals.blockBytes, b->linear, &b->id))) return;
	b->slots.release(b->host);
	b->totals = {1, 0, b->totals.blockBytes, 0};
}

RESMGR_VMA(VkBool32) vmaIsVirtualBlockEmpty(VmaVirtualBlock block) {
	Call call(__func__);
	const VirtualBlock *b = find_virtual(call, block);
	return !b || b->totals.allocationCount == 0;
}

RESMGR_VMA(void) vmaGetVirtualAllocationInfo(VmaVirtualBlock block, VmaVirtualAllocation allocation, VmaVirtualAllocationInfo *info) {
	clear(info);
	Call call(__func__);
	const VirtualAllocation *al = find_in(call, find_virtual(call, block), allocation);
	if (call.given(info)) *info = {al->offset(), al->size, al->user_data};
}

RESMGR_VMA(void) vmaSetVirtualAllocationUserData(VmaVirtualBlock block, VmaVirtualAllocation allocation, void *user_data) {
	Call call(__func__);
	if (VirtualAllocation *al = find_in(call, find_virtual(call, block), allocation)) al->user_data = user_data;
}

RESMGR_VMA(void) vmaGetVirtualBlockStatistics(VmaVirtualBlock block, VmaStatistics *statistics) {
	clear(statistics);
	Call call(__func__);
	const VirtualBlock *b = find_virtual(call, block);
	if (call.given(statistics)) *statistics = b->totals;
}

RESMGR_VMA(void) vmaCalculateVirtualBlockStatistics(VmaVirtualBlock block, VmaDetailedStatistics *statistics) {
	clear(statistics);
	Call call(__func__);
	const VirtualBlock *b = find_virtual(call, block);
	if (call.given(statistics)) survey(*b, [&](const Layout<VirtualAllocation> &layout) { *statistics = statistics_of(layout); });
}
