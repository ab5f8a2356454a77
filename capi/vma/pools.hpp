// Custom pools.

// Its blocks must be gone.
inline void forget_pool(Allocator &a, Pool &pool) {
	Directory<Pool>::remove(pool.handle);
	a.lock.lock();
	Pool **link = &a.pools;
	while (*link && *link != &pool) link = &(*link)->next;
	if (*link) *link = pool.next;
	a.lock.unlock();
	a.host.release(pool.name);
	a.host.destroy(&pool);
}

inline VkResult open_pool(Allocator &a, Pool &pool) {
	const VmaPoolCreateInfo &info = pool.info;
	pool.handle = Directory<Pool>::enter(&pool);
	if (!pool.handle) return VK_ERROR_OUT_OF_HOST_MEMORY;
	Terms terms;
	terms.pool = &pool;
	const UnderTerms under(terms);
	const int linear = (info.flags & VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT) != 0;
	if (resmgr_vma_open_pool(a.id, pool.type, linear, info.blockSize, info.minBlockCount, info.maxBlockCount, &pool.id) != RESMGR_OK) return terms.refusal;
	const Holding held(a.lock);
	Pool **link = &a.pools;
	while (*link) link = &(*link)->next;
	*link = &pool;
	return VK_SUCCESS;
}

RESMGR_VMA(VkResult) vmaCreatePool(VmaAllocator allocator, const VmaPoolCreateInfo *info, VmaPool *handle) {
	clear(handle);
	Call call(__func__, allocator);
	if (!call.given(info, handle)) return misused;
	if (!call.require((info->minAllocationAlignment & (info->minAllocationAlignment - 1)) == 0, "minAllocationAlignment is not a power of two")) return misused;
	Allocator &a = *call.a;
	if (info->maxBlockCount != 0 && info->minBlockCount > info->maxBlockCount) return VK_ERROR_INITIALIZATION_FAILED;
	if (info->memoryTypeIndex >= a.memory.memoryTypeCount || !(a.usable_types >> info->memoryTypeIndex & 1)) return VK_ERROR_FEATURE_NOT_PRESENT;
	Pool *pool = a.host.make<Pool>();
	if (!pool) return VK_ERROR_OUT_OF_HOST_MEMORY;
	pool->custom = true;
	pool->owner = &a;
	pool->info = *info;
	pool->type = info->memoryTypeIndex;
	pool->block_size = info->blockSize ? info->blockSize : a.defaults[pool->type].block_size;
	const VkResult result = open_pool(a, *pool);
	if (result == VK_SUCCESS) {
		*handle = VmaPool(pool->handle);
	} else {
		forget_pool(a, *pool);
	}
	return result;
}

RESMGR_VMA(void) vmaDestroyPool(VmaAllocator allocator, VmaPool handle) {
	if (!handle) return;
	Call call(__func__, allocator);
	Pool *pool = call.pool(handle);
	if (!call.require(pool && pool->allocations == 0, "the pool still has allocations, so it stays, and they will be reported as leaks")) return;
	if (call.succeeded(resmgr_vma_close_pool(pool->id))) forget_pool(*call.a, *pool);
}

RESMGR_VMA(void) vmaGetPoolStatistics(VmaAllocator allocator, VmaPool handle, VmaStatistics *statistics) {
	clear(statistics);
	Call call(__func__, allocator);
	const Pool *pool = call.pool(handle);
	if (!call.given(statistics)) return;
	const Holding held(call.a->lock);
	*statistics = {pool->blocks.blockCount, pool->allocations, pool->blocks.blockBytes, pool->bytes};
}

RESMGR_VMA(void) vmaCalculatePoolStatistics(VmaAllocator allocator, VmaPool handle, VmaDetailedStatistics *statistics) {
	clear(statistics);
	Call call(__func__, allocator);
	const Pool *pool = call.pool(handle);
	if (call.given(statistics)) *statistics = Census(*call.a, pool).statistics(*pool);
}

RESMGR_VMA(void) vmaGetPoolName(VmaAllocator allocator, VmaPool handle, const char **name) {
	clear(name);
	Call call(__func__, allocator);
	const Pool *pool = call.pool(handle);
	if (call.given(name)) *name = pool->name;
}

RESMGR_VMA(void) vmaSetPoolName(VmaAllocator allocator, VmaPool handle, const char *name) {
	Call call(__func__, allocator);
	Pool *pool = call.pool(handle);
	if (!pool) return;
	char *other = call.a->host.copy(name);
	call.a->lock.lock();
	std::swap(pool->name, other);
	call.a->lock.unlock();
	call.a->host.release(other);
	call.succeeded(resmgr_vma_rename_pool(pool->id, pool->name));
}
