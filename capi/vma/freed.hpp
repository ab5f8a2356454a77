// Giving places back to the library.
//
// A call into the library costs as much as the rest of a free. So a small place in a default pool waits in its thread's
// shard, and goes with that thread's next allocation. Whatever could tell the difference calls tell_of_frees first.

constexpr VkDeviceSize largest_deferred = 1 << 20;

inline uint32_t own_shard() {
	static std::atomic<uint32_t> threads{0};
	static thread_local uint32_t number = 0; // plus 1
	if (!number) number = 1 + threads++ % (1u << table_bits);
	return number - 1;
}

// It needs the shard's lock.
inline void take_freed(Shard &shard, resmgr_vma_freed *freed) {
	freed->count = shard.freed.count;
	for (uint64_t i = 0; i < freed->count; i++) freed->ids[i] = shard.freed.ids[i];
	shard.freed.count = 0;
}

// Returns whether there were any.
inline bool tell_of_frees(Call call) {
	bool any = false;
	for (Shard &shard : call.a->shards) {
		resmgr_vma_freed freed;
		shard.lock.lock();
		take_freed(shard, &freed);
		shard.lock.unlock();
		if (freed.count > 0) call.succeeded(resmgr_vma_free(call.a->id, freed.ids, freed.count));
		any = any || freed.count > 0;
	}
	return any;
}

inline void free_place(Call call, uint64_t id) { call.succeeded(resmgr_vma_free(call.a->id, &id, 1)); }

// Gives up the place of an allocation that is in no custom pool. A block that this empties goes at once.
inline void free_soon(const Call &call, const Allocation &al) {
	Block &b = al.block();
	Shard &shard = call.a->shards[own_shard()];
	const bool dedicated = b.dedicated;
	shard.lock.lock();
	// Under the lock, so that whoever empties the block finds this place.
	const bool empties = --b.live == 0;
	shard.freed.ids[shard.freed.count++] = al.place.id;
	const bool waits = call.a->defers_frees && !empties && al.size <= largest_deferred && shard.freed.count < sizeof shard.freed.ids / sizeof(uint64_t);
	resmgr_vma_freed freed;
	if (!waits) take_freed(shard, &freed);
	shard.lock.unlock();
	if (waits) return;
	Call(call).succeeded(resmgr_vma_free(call.a->id, freed.ids, freed.count));
	if (empties && !dedicated) tell_of_frees(call);
}
