// Giving places back to the library.
//
// A call into the library costs as much as the rest of a create and a destroy. So unless a trace or a daemon is
// listening, the library hears late of frees in the default pools. A small place is kept on a shelf with its record, for
// the next request of the same size from the same stack, of which the library then need not hear at all. Other places
// wait, and a batch of them goes with an allocation. Whatever could tell the difference calls tell_of_frees first.

constexpr VkDeviceSize largest_kept = 32 << 10, largest_waiting = 1 << 20;
constexpr uint32_t most_on_a_shelf = 6, batch = 12, most_waiting = sizeof(resmgr_vma_freed::ids) / sizeof(uint64_t);

// Returns a hash of all that the library remembers of a request, which is never 0.
inline uint64_t likeness_of(const resmgr_vma_request &request) {
	// No term waits for the one before, and each has a salt for its position.
	uint64_t hash = 0, salt = 0;
	const auto mix = [&](uint64_t n) {
		salt += 0xd6e8feb86659fd93;
		n = (n ^ salt) * 0x9e3779b97f4a7c15;
		hash += n ^ n >> 32;
	};
	for (const uintptr_t address : request.at.returns) {
		if (!address) break;
		mix(address);
	}
	mix(request.align);
	mix(request.size << 16 | request.type << 1 | (request.flags & RESMGR_VMA_LINEAR));
	return hash | 1;
}

inline Shard::Shelf &shelf_for(Shard &shard, uint64_t likeness) { return shard.shelves[likeness >> 55]; }

// Returns a record that has its place already, or null. It needs the shard's lock.
inline Allocation *take_kept(Shard &shard, Shard::Shelf &shelf, uint32_t *index) {
	if (shelf.count == 0) return nullptr;
	*index = shelf.first;
	Allocation *al = shard.slots.at(shelf.first);
	shelf.first = al->next_free;
	shelf.count--;
	shard.kept--;
	return al;
}

// Has a record's place wait, and frees the record. It needs the shard's lock.
inline void let_wait(Shard &shard, Allocation &al, uint32_t index) {
	shard.freed.ids[shard.freed.count++] = al.place.id;
	shard.slots.put_back(&al, index);
}

// Reports whether there was room. It wears down a shelf of another likeness, which may never be asked for again. It needs the shard's lock.
inline bool keep(Shard &shard, Allocation &al, uint32_t index) {
	if (!al.likeness) return false;
	Shard::Shelf &shelf = shelf_for(shard, al.likeness);
	uint32_t other_index = 0;
	if (Allocation *other = shelf.likeness != al.likeness ? take_kept(shard, shelf, &other_index) : nullptr) let_wait(shard, *other, other_index);
	if (shelf.count == most_on_a_shelf || (shelf.count > 0 && shelf.likeness != al.likeness)) return false;
	al.next_free = shelf.first;
	shelf = {al.likeness, index, shelf.count + 1};
	shard.kept++;
	return true;
}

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

// Takes the places that wait, and as many of those that are kept as there is room for.
inline void take_some(Shard &shard, resmgr_vma_freed *freed) {
	const Holding held(shard.lock);
	take_freed(shard, freed);
	for (Shard::Shelf *shelf = shard.shelves; shard.kept > 0 && freed->count < most_waiting;) {
		uint32_t index = 0;
		if (Allocation *al = take_kept(shard, *shelf, &index)) {
			freed->ids[freed->count++] = al->place.id;
			shard.slots.put_back(al, index);
		} else {
			shelf++;
		}
	}
}

// Returns whether there were any.
inline bool tell_of_frees(Call call) {
	bool any = false;
	for (Shard &shard : call.a->shards) {
		resmgr_vma_freed freed;
		do {
			take_some(shard, &freed);
			if (freed.count > 0) call.succeeded(resmgr_vma_free(call.a->id, freed.ids, freed.count));
			any = any || freed.count > 0;
		} while (freed.count == most_waiting);
	}
	return any;
}

inline void free_place(Call call, uint64_t id) { call.succeeded(resmgr_vma_free(call.a->id, &id, 1)); }

// Gives up the record and the place of a withdrawn allocation that is in no custom pool. A block that this empties goes at once.
inline void free_soon(const Call &call, Allocation &al, uint64_t handle) {
	Shard &shard = call.a->shard_of(handle);
	const bool dedicated = al.block().dedicated;
	shard.lock.lock();
	// Under the lock, so that whoever empties the block finds this place.
	const bool empties = --al.block().live == 0;
	bool waits = call.a->defers_frees && !empties && al.size <= largest_waiting;
	if (!waits || !keep(shard, al, index_in(handle))) let_wait(shard, al, index_in(handle));
	waits = waits && shard.freed.count + 2 <= most_waiting; // the next free may add two
	resmgr_vma_freed freed;
	if (!waits) take_freed(shard, &freed);
	shard.lock.unlock();
	if (waits) return;
	Call(call).succeeded(resmgr_vma_free(call.a->id, freed.ids, freed.count));
	if (empties && !dedicated) tell_of_frees(call);
}
