// Defragmentation. The library plans the moves.

struct Defragmentation {
	explicit Defragmentation(const Host &host) : moves(host) {}

	uint64_t id = 0, allocator = 0; // the library's
	VmaDefragmentationInfo info{};
	Array<VmaDefragmentationMove> moves; // of the open pass
	VmaDefragmentationStats stats{};
	// The library never plans a declined move again, so those that a break callback has cut off wait for the next pass.
	uint64_t planned = 0, fetched = 0;
};

inline Defragmentation *find_context(Call &call, VmaDefragmentationContext context) {
	Defragmentation *d = call.find<Defragmentation>(context, "the VmaDefragmentationContext is null or has ended");
	return call.require(d && d->allocator == call.a->id, "the VmaDefragmentationContext is another allocator's") ? d : nullptr;
}

// Makes the allocation that stands for a move's new place. Other threads may be freeing the source, and then the move has neither.
inline VmaDefragmentationMove make_move(Allocator &a, const resmgr_vma_move &move) {
	// The tag is the first handle that the source's record had with this place.
	Shard &shard = a.shard_of(move.tag);
	uint64_t handle = 0;
	shard.lock.lock();
	Allocation *target = shard.slots.take(a.host, table_in(move.tag), &handle);
	const Allocation *source = shard.slots.at(index_in(move.tag));
	const uint64_t source_handle = source->handle.load(std::memory_order_relaxed);
	if (!target || !source_handle || source->place.id != move.from) source = nullptr;
	if (source) {
		target->size = source->size;
		target->usage = source->usage;
		target->type = source->type;
		target->kind = source->kind;
		target->persistent = source->mapped(); // so that the end of the pass need not map, which can fail
		target->mappable = source->mappable;
	}
	shard.lock.unlock();
	if (!target) return {};
	target->likeness = 0;
	target->place = move.to;
	target->user_data = nullptr;
	target->name = nullptr;
	target->maps = 0;
	if (!source || publish(a, *target, handle) != VK_SUCCESS) {
		drop_record(a, *target, handle);
		return {};
	}
	return {VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY, VmaAllocation(source_handle), VmaAllocation(handle)};
}

// Adds the next planned move to the pass or, if it is unwanted or cannot be made, declines it.
inline void fetch_move(Call call, Defragmentation &d, bool wanted) {
	resmgr_vma_move move{};
	if (!call.succeeded(resmgr_vma_planned(d.id, d.fetched++, &move))) return;
	const VmaDefragmentationMove made = wanted ? make_move(*call.a, move) : VmaDefragmentationMove{};
	if (made.srcAllocation) {
		d.moves.push(made);
	} else {
		free_place(call, move.to.id);
	}
}

// Gives the source the target's place, and ends the target in the source's old one.
inline void commit(Call call, Defragmentation &d, const VmaDefragmentationMove &move) {
	Allocator &a = *call.a;
	Allocation *source = call.allocation(move.srcAllocation);
	if (!source) return free_allocation(Call("vmaEndDefragmentationPass", VmaAllocator(a.handle)), move.dstTmpAllocation);
	Allocation *withdrawn = withdraw(call, move.dstTmpAllocation);
	if (!withdrawn) return;
	Allocation &target = *withdrawn;
	const bool was_mapped = source->mapped(), is_mapped = was_mapped && map_block(a, target.block()) == VK_SUCCESS;
	if (target.mapped()) unmap_block(a, target.block());
	target.persistent = was_mapped;
	target.maps = 0;
	resmgr_vma_place to = target.place;
	Lock &lock = a.shard_of(bits_of(move.srcAllocation)).lock;
	lock.lock();
	std::swap(source->place.block, target.place.block);
	std::swap(source->place.offset, target.place.offset);
	if (!is_mapped) {
		source->persistent = false;
		source->maps = 0;
	}
	lock.unlock();
	vacate(call, target);
	target.block().live--;
	call.succeeded(resmgr_vma_finish(a.id, &source->place, &to));
	d.stats.allocationsMoved++;
	d.stats.bytesMoved += target.size;
	drop_record(a, target, bits_of(move.dstTmpAllocation));
}

// FreedBlocks adds to a defragmentation's statistics the blocks that go, where that works, while it lives.
class FreedBlocks {
public:
	FreedBlocks(Allocator &allocator, Defragmentation &context) : a(allocator), d(context), before(so_far()) {}
	FreedBlocks(const FreedBlocks &) = delete;

	~FreedBlocks() {
		const VmaStatistics after = so_far();
		d.stats.deviceMemoryBlocksFreed += after.blockCount - before.blockCount;
		d.stats.bytesFreed += after.blockBytes - before.blockBytes;
	}

private:
	VmaStatistics so_far() const {
		const Holding held(a.lock);
		if (const Pool *pool = Directory<Pool>::find(bits_of(d.info.pool))) return pool->freed;
		VmaStatistics sum{};
		for (const Group &group : a.defaults) {
			sum.blockCount += group.freed.blockCount;
			sum.blockBytes += group.freed.blockBytes;
		}
		return sum;
	}

	Allocator &a;
	Defragmentation &d;
	const VmaStatistics before;
};

// Returns whether the pass had any move.
inline bool end_pass(Call &call, Defragmentation &d) {
	if (d.moves.size() == 0) return false;
	const FreedBlocks counted(*call.a, d);
	for (const VmaDefragmentationMove &move : d.moves) {
		if (move.operation == VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY) {
			commit(call, d, move);
			continue;
		}
		free_allocation(call, move.dstTmpAllocation);
		if (move.operation == VMA_DEFRAGMENTATION_MOVE_OPERATION_DESTROY) free_allocation(call, move.srcAllocation);
	}
	d.moves.clear();
	tell_of_frees(call);
	return true;
}

RESMGR_VMA(VkResult) vmaBeginDefragmentation(VmaAllocator allocator, const VmaDefragmentationInfo *info, VmaDefragmentationContext *context) {
	clear(context);
	Call call(__func__, allocator);
	if (!call.given(info, context)) return misused;
	const Pool *pool = info->pool ? call.pool(info->pool) : nullptr;
	if (!call.ok()) return misused;
	if (pool && (pool->info.flags & VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT)) return VK_ERROR_FEATURE_NOT_PRESENT;
	const Host &host = call.a->host;
	Defragmentation *d = host.make<Defragmentation>(host);
	if (!d) return VK_ERROR_OUT_OF_HOST_MEMORY;
	d->allocator = call.a->id;
	d->info = *info;
	const uint64_t handle = Directory<Defragmentation>::enter(d);
	const int fast = (info->flags & VMA_DEFRAGMENTATION_FLAG_ALGORITHM_MASK) == VMA_DEFRAGMENTATION_FLAG_ALGORITHM_FAST_BIT;
	if (!handle || !call.succeeded(resmgr_vma_open_compaction(d->allocator, pool ? pool->id : 0, fast, info->maxBytesPerPass, info->maxAllocationsPerPass, &d->id))) {
		Directory<Defragmentation>::remove(handle);
		host.destroy(d);
		return handle ? misused : VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	*context = VmaDefragmentationContext(handle);
	return VK_SUCCESS;
}

RESMGR_VMA(void) vmaEndDefragmentation(VmaAllocator allocator, VmaDefragmentationContext context, VmaDefragmentationStats *stats) {
	clear(stats);
	Call call(__func__, allocator);
	Defragmentation *d = find_context(call, context);
	if (!d) return;
	for (VmaDefragmentationMove &move : d->moves) move.operation = VMA_DEFRAGMENTATION_MOVE_OPERATION_IGNORE; // of a pass that was left open
	end_pass(call, *d);
	while (d->fetched < d->planned) fetch_move(call, *d, false);
	if (stats) *stats = d->stats;
	call.succeeded(resmgr_vma_close_compaction(d->id));
	Directory<Defragmentation>::remove(bits_of(context));
	call.a->host.destroy(d);
}

RESMGR_VMA(VkResult) vmaBeginDefragmentationPass(VmaAllocator allocator, VmaDefragmentationContext context, VmaDefragmentationPassMoveInfo *pass) {
	clear(pass);
	Call call(__func__, allocator);
	Defragmentation *d = find_context(call, context);
	if (!call.given(pass) || !call.require(d->moves.size() == 0, "the last pass has not ended")) return misused;
	const FreedBlocks counted(*call.a, *d);
	if (d->fetched == d->planned) {
		d->fetched = d->planned = 0;
		tell_of_frees(call);
		if (!call.succeeded(resmgr_vma_plan(d->id, &d->planned))) return misused;
	}
	if (!d->moves.reserve(d->planned - d->fetched)) return VK_ERROR_OUT_OF_HOST_MEMORY;
	while (d->fetched < d->planned && !(d->info.pfnBreakCallback && d->info.pfnBreakCallback(d->info.pBreakCallbackUserData))) fetch_move(call, *d, true);
	if (d->moves.size() == 0) return VK_SUCCESS;
	*pass = {uint32_t(d->moves.size()), d->moves.begin()};
	return VK_INCOMPLETE;
}

// The places that a pass has left may allow more moves, so only an empty pass is known to be the last.
RESMGR_VMA(VkResult) vmaEndDefragmentationPass(VmaAllocator allocator, VmaDefragmentationContext context, VmaDefragmentationPassMoveInfo *pass) {
	Call call(__func__, allocator);
	Defragmentation *d = find_context(call, context);
	if (!call.given(pass) || !call.require(pass->moveCount == d->moves.size(), "that is not the pass that is open")) return misused;
	if (pass->moveCount > 0 && !call.given(pass->pMoves)) return misused;
	for (uint32_t i = 0; i < pass->moveCount; i++) d->moves.begin()[i].operation = pass->pMoves[i].operation; // the program may have copied the array
	return end_pass(call, *d) ? VK_INCOMPLETE : VK_SUCCESS;
}
