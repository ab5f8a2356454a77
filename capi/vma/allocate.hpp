// Making, freeing and describing allocations.

// Needs is what an object requires of its memory.
struct Needs {
	VkMemoryRequirements memory{};
	bool requires_dedicated = false, prefers_dedicated = false;
	VkBuffer buffer = VK_NULL_HANDLE;
	VkImage image = VK_NULL_HANDLE;
	Purpose purpose;
};

inline void drop_record(Allocator &a, Allocation &al, uint64_t handle) {
	Shard &shard = a.shard_of(handle);
	const Holding held(shard.lock);
	shard.slots.put_back(&al, handle);
}

inline Pool *pool_of(const Allocation &al) { return al.block().group->custom ? static_cast<Pool *>(al.block().group) : nullptr; }

// Makes a record that has its place into an allocation. If that fails, the record and the place are still the caller's.
inline VkResult publish(Allocator &a, Allocation &al, uint64_t handle) {
	VkResult result = write_canary(a, al);
	if (result == VK_SUCCESS && al.persistent) result = map_block(a, al.block());
	if (result != VK_SUCCESS) return result;
	al.block().live++;
	if (Pool *pool = pool_of(al)) {
		pool->allocations++;
		pool->bytes += al.size;
	}
	Shard &shard = a.shard_of(handle);
	const Holding held(shard.lock);
	shard.heaps[a.heap_of(al.type)].count++;
	shard.heaps[a.heap_of(al.type)].bytes += al.size;
	al.handle.store(handle, std::memory_order_release);
	return VK_SUCCESS;
}

// Ends a handle, and returns its record, which is then the caller's alone. Of two calls at once, one gets null.
inline Allocation *withdraw(Call &call, VmaAllocation allocation) {
	Allocation *al = call.allocation(allocation);
	if (!al) return nullptr;
	Shard &shard = call.a->shard_of(bits_of(allocation));
	shard.lock.lock();
	const bool ours = al->handle.load(std::memory_order_relaxed) == bits_of(allocation);
	if (ours) {
		al->handle.store(0, std::memory_order_relaxed);
		shard.heaps[call.a->heap_of(al->type)].count--;
		shard.heaps[call.a->heap_of(al->type)].bytes -= al->size;
	}
	shard.lock.unlock();
	if (!call.require(ours, "another thread has just freed the VmaAllocation")) return nullptr;
	if (Pool *pool = pool_of(*al)) {
		pool->allocations--;
		pool->bytes -= al->size;
	}
	return al;
}

// Does what the end of a withdrawn allocation takes, but for the counts and its place.
inline void vacate(const Call &call, const Allocation &al) {
	check_canary(call, al);
	fill(*call.a, al, freed_pattern);
	if (al.mapped()) unmap_block(*call.a, al.block());
	call.a->host.release(al.name);
}

inline void free_withdrawn(const Call &call, Allocation &al, uint64_t handle) {
	vacate(call, al);
	Pool *pool = pool_of(al);
	if (!pool) return free_soon(call, al, handle);
	// A pool keeps an empty block for its next allocation, but only until its next free.
	const bool empties = --al.block().live == 0, trims = !al.block().dedicated && pool->keeps_empty_block.exchange(empties) && !empties;
	free_place(call, al.place.id);
	drop_record(*call.a, al, handle);
	if (trims) resmgr_vma_trim_pool(pool->id);
}

inline void free_allocation(Call call, VmaAllocation allocation) {
	if (Allocation *al = allocation ? withdraw(call, allocation) : nullptr) free_withdrawn(call, *al, bits_of(allocation));
}

inline VmaAllocationInfo describe(const Allocation &al) {
	return {al.type, al.block().memory, al.offset(), al.size, al.mapped() ? bytes_of(al) : nullptr, al.user_data, al.name};
}

// Order makes the allocations of one call, by the steps that VMA's manual lists.
class Order {
public:
	Order(Call &by, const void *caller, const Needs &of_object, const VmaAllocationCreateInfo &create_info, size_t how_many, VmaAllocation *results)
		: call(by), a(*by.a), needs(of_object), info(create_info), count(how_many), made(results) {
		resmgr_vma_capture_stack(&request.at, caller);
	}

	// Makes all or none.
	VkResult fulfil() {
		if (info.pool && !(terms.pool = call.pool(info.pool))) return misused;
		if (needs.memory.size == 0) return VK_ERROR_INITIALIZATION_FAILED;
		const bool lazy = !terms.pool && info.usage == VMA_MEMORY_USAGE_GPU_LAZILY_ALLOCATED, always = VMA_DEBUG_ALWAYS_DEDICATED_MEMORY;
		may_dedicate = !has(VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT) && !(terms.pool && terms.pool->info.blockSize);
		must_dedicate = has(VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT) || needs.requires_dedicated || lazy || (always && may_dedicate);
		if (must_dedicate && !may_dedicate) return VK_ERROR_FEATURE_NOT_PRESENT;
		prepare();

		const UnderTerms under(terms);
		if (terms.pool) return in_group(*terms.pool);
		Wishes wishes(a, needs.memory.memoryTypeBits, info, needs.purpose);
		VkResult result = VK_ERROR_FEATURE_NOT_PRESENT;
		// To spill into another heap would hide that a profile's budget is spent.
		for (uint32_t type = 0; !over_budget && wishes.next(&type); result = VK_ERROR_OUT_OF_DEVICE_MEMORY) {
			if (in_group(a.defaults[type]) == VK_SUCCESS) return VK_SUCCESS;
		}
		return result;
	}

private:
	bool has(VmaAllocationCreateFlags flag) const { return (info.flags & flag) != 0; }

	// To keep bufferImageGranularity, all but one kind get whole pages. In a custom pool, which may be sized to fit exactly, it is the first to ask.
	bool shares_pages() const {
		const Kind kind = needs.purpose.kind == Kind::linear_image ? Kind::buffer : needs.purpose.kind;
		Pool *pool = terms.pool;
		if (!pool) return kind == Kind::buffer;
		if ((pool->info.flags & VMA_POOL_CREATE_IGNORE_BUFFER_IMAGE_GRANULARITY_BIT) || needs.memory.size == pool->info.blockSize) return true;
		if (kind != Kind::buffer && (kind != Kind::optimal_image || needs.memory.size % a.page == 0)) return false;
		Kind packed = Kind::unknown;
		return pool->packed.compare_exchange_strong(packed, kind) || packed == kind;
	}

	void prepare() {
		const Pool *pool = terms.pool;
		if (!has(VMA_ALLOCATION_CREATE_CAN_ALIAS_BIT)) {
			terms.buffer = needs.buffer;
			terms.image = needs.image;
			terms.addressed = !needs.image && (!needs.purpose.described || (needs.purpose.usage & addressed_usage));
		}
		terms.priority = info.priority;
		request.allocator = a.id;
		request.size = needs.memory.size;
		request.align = (std::max)({needs.memory.alignment, VkDeviceSize(VMA_MIN_ALIGNMENT), pool ? pool->info.minAllocationAlignment : 0, VkDeviceSize(1)});
		request.name = has(VMA_ALLOCATION_CREATE_USER_DATA_COPY_STRING_BIT) ? static_cast<const char *>(info.pUserData) : nullptr;
		if (shares_pages()) shared_flags |= RESMGR_VMA_LINEAR;
		if (has(VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT)) shared_flags |= RESMGR_VMA_NO_NEW_BLOCK;
		if (has(VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT)) shared_flags |= RESMGR_VMA_UPPER;
		if (has(VMA_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT)) shared_flags |= RESMGR_VMA_LOWEST;
		if (has(VMA_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT)) shared_flags |= RESMGR_VMA_SMALLEST;
	}

	VkResult in_group(const Group &group) {
		request.type = group.type;
		if (must_dedicate) return make_all(true);
		// A mere preference gives way when the device's count of allocations runs low.
		const bool rather = may_dedicate && (needs.prefers_dedicated || needs.memory.size > group.block_size / 2) &&
			a.block_count.load(std::memory_order_relaxed) <= a.properties.limits.maxMemoryAllocationCount / 4 * 3;
		VkResult result = make_all(rather);
		if (result != VK_SUCCESS && may_dedicate && (rather || !over_budget)) result = make_all(!rather);
		return result;
	}

	VkResult make_all(bool dedicated) {
		const Pool *pool = terms.pool;
		const bool double_stack = pool && (pool->info.flags & VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT) && pool->info.maxBlockCount == 1;
		if (!dedicated && (shared_flags & RESMGR_VMA_UPPER) && !double_stack) return VK_ERROR_FEATURE_NOT_PRESENT;
		terms.dedicated = dedicated;
		terms.least = dedicated || !may_dedicate ? 0 : request.size + margin + a.page;
		request.pool = pool && !dedicated ? pool->id : 0;
		request.flags = dedicated ? uint32_t(RESMGR_VMA_DEDICATED | RESMGR_VMA_LINEAR) : shared_flags;
		for (size_t i = 0; i < count; i++) {
			const VkResult result = make_one(&made[i]);
			if (result == VK_SUCCESS) continue;
			while (i-- > 0) {
				free_allocation(call, made[i]);
				made[i] = VK_NULL_HANDLE;
			}
			return result;
		}
		return VK_SUCCESS;
	}

	VkResult make_one(VmaAllocation *allocation) {
		if (has(VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT)) {
			VmaBudget budgets[VK_MAX_MEMORY_HEAPS];
			get_budgets(a, budgets);
			terms.room = less(budgets[a.heap_of(request.type)].budget, budgets[a.heap_of(request.type)].usage);
			// The library would count a refusal against the profile, though the program is ready for one.
			if (terms.room < request.size && terms.dedicated) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
			if (terms.room < request.size) request.flags |= RESMGR_VMA_NO_NEW_BLOCK;
		}
		bool has_place = false;
		Allocation *al = take_record(&has_place);
		if (!al) return VK_ERROR_OUT_OF_HOST_MEMORY;
		const resmgr_result placed = has_place ? resmgr_result(RESMGR_OK) : place(*al);
		const VkResult result = placed == RESMGR_OK ? set_up(*al) : refusal(placed);
		if (result != VK_SUCCESS) {
			drop_record(a, *al, request.tag);
			return result;
		}
		*allocation = VmaAllocation(request.tag);
		return VK_SUCCESS;
	}

	// Returns a record that no call can find yet, or null. Its handle to be is the request's tag.
	Allocation *take_record(bool *has_place) {
		const bool plain = a.defers_frees && request.size <= largest_kept && !terms.pool && !request.name && !(request.flags & ~uint32_t(RESMGR_VMA_LINEAR));
		const uint64_t likeness = plain ? likeness_of(request) : 0;
		const uint32_t number = own_shard();
		Shard &shard = a.shards[number];
		const Holding held(shard.lock);
		uint32_t index = 0;
		Shard::Shelf &shelf = shelf_for(shard, likeness);
		if (Allocation *al = plain && shelf.likeness == likeness ? take_kept(shard, shelf, &index) : nullptr) {
			request.tag = shard.slots.new_handle(number, index);
			*has_place = true;
			return al;
		}
		Allocation *al = shard.slots.take(a.host, number, &request.tag);
		if (!al) return nullptr;
		al->likeness = likeness;
		request.freed.count = 0;
		if (shard.freed.count >= batch) take_freed(shard, &request.freed);
		// A custom pool has no use for the default pools' places, unless it is refused a block.
		if (!request.pool && (shard.freed.count > 0 || shard.kept > 0)) request.flags |= RESMGR_VMA_FREES_WAIT;
		return al;
	}

	resmgr_result place(Allocation &al) {
		if (request.flags & (RESMGR_VMA_LOWEST | RESMGR_VMA_SMALLEST)) tell_of_frees(call);
		resmgr_result placed = resmgr_vma_alloc(&request);
		request.flags &= ~uint32_t(RESMGR_VMA_FREES_WAIT);
		request.freed.count = 0;
		if (placed != RESMGR_OK && (tell_of_frees(call) || placed == RESMGR_ERROR_PENDING)) placed = resmgr_vma_alloc(&request);
		if (placed == RESMGR_OK) al.place = request.place;
		return placed;
	}

	VkResult refusal(resmgr_result placed) {
		if (placed == RESMGR_ERROR_OVER_BUDGET) {
			over_budget = true;
			// VMA's error code would leave the program's user to guess that the profile or the lease is the cause.
			if (!has(VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT) && !a.has_explained.exchange(true)) call.say(resmgr_last_error());
		}
		if (placed == RESMGR_ERROR_OVER_BUDGET || placed == RESMGR_ERROR_OUT_OF_MEMORY || placed == RESMGR_ERROR_UNSUPPORTED) return terms.refusal;
		call.succeeded(placed);
		return misused;
	}

	VkResult set_up(Allocation &al) {
		const bool visible = (a.flags_of(request.type) & host_visible) != 0;
		al.size = request.size;
		al.user_data = has(VMA_ALLOCATION_CREATE_USER_DATA_COPY_STRING_BIT) ? nullptr : info.pUserData;
		al.name = a.host.copy(request.name);
		al.usage = needs.purpose.usage;
		al.maps = 0;
		al.type = uint8_t(request.type);
		al.kind = needs.purpose.kind;
		al.persistent = visible && has(VMA_ALLOCATION_CREATE_MAPPED_BIT);
		al.mappable = visible && (terms.pool || !is_automatic(info.usage) || has(writes_in_order | reads_at_random));
		const VkResult result = publish(a, al, request.tag);
		if (result != VK_SUCCESS) {
			a.host.release(al.name);
			free_place(call, al.place.id);
			return result;
		}
		fill(a, al, new_pattern);
		return VK_SUCCESS;
	}

	Call &call;
	Allocator &a;
	const Needs &needs;
	const VmaAllocationCreateInfo &info;
	const size_t count;
	VmaAllocation *const made;

	resmgr_vma_request request;
	Terms terms;
	uint32_t shared_flags = 0; // of a request that is not for dedicated memory
	bool may_dedicate = false, must_dedicate = false, over_budget = false;
};

inline VkResult allocate(Call &call, const void *caller, const Needs &needs, const VmaAllocationCreateInfo &info, size_t count, VmaAllocation *allocations, VmaAllocationInfo *infos) {
	const VkResult result = Order(call, caller, needs, info, count, allocations).fulfil();
	for (size_t i = 0; infos && result == VK_SUCCESS && i < count; i++) infos[i] = describe(*call.a->find(bits_of(allocations[i])));
	return result;
}

inline VkResult allocate_pages(Call &&call, const void *caller, const VkMemoryRequirements *memory, const VmaAllocationCreateInfo *info, size_t count, VmaAllocation *allocations, VmaAllocationInfo *infos) {
	if (allocations) std::fill_n(allocations, count, VmaAllocation(VK_NULL_HANDLE));
	if (count == 0 && call.ok()) return VK_SUCCESS;
	if (!call.given(memory, info, allocations)) return misused;
	Needs needs;
	needs.memory = *memory;
	return allocate(call, caller, needs, *info, count, allocations, infos);
}

RESMGR_VMA(VkResult) vmaAllocateMemory(VmaAllocator allocator, const VkMemoryRequirements *memory, const VmaAllocationCreateInfo *info, VmaAllocation *allocation, VmaAllocationInfo *made) {
	return allocate_pages(Call(__func__, allocator), RESMGR_CALLER, memory, info, 1, allocation, made);
}

RESMGR_VMA(VkResult) vmaAllocateMemoryPages(VmaAllocator allocator, const VkMemoryRequirements *memory, const VmaAllocationCreateInfo *info, size_t count, VmaAllocation *allocations, VmaAllocationInfo *made) {
	return allocate_pages(Call(__func__, allocator), RESMGR_CALLER, memory, info, count, allocations, made);
}

RESMGR_VMA(void) vmaFreeMemory(VmaAllocator allocator, VmaAllocation allocation) {
	if (allocation) free_allocation(Call(__func__, allocator), allocation);
}

RESMGR_VMA(void) vmaFreeMemoryPages(VmaAllocator allocator, size_t count, const VmaAllocation *allocations) {
	Call call(__func__, allocator);
	if (count == 0 || !call.given(allocations)) return;
	// The last goes first, which suits a stack.
	while (count-- > 0) free_allocation(call, allocations[count]);
}

RESMGR_VMA(void) vmaGetAllocationInfo(VmaAllocator allocator, VmaAllocation allocation, VmaAllocationInfo *info) {
	clear(info);
	Call call(__func__, allocator);
	const Allocation *al = call.allocation(allocation);
	if (call.given(info)) *info = describe(*al);
}

RESMGR_VMA(void) vmaGetAllocationInfo2(VmaAllocator allocator, VmaAllocation allocation, VmaAllocationInfo2 *info) {
	clear(info);
	Call call(__func__, allocator);
	const Allocation *al = call.allocation(allocation);
	if (call.given(info)) *info = {describe(*al), al->block().size, al->block().dedicated};
}

RESMGR_VMA(void) vmaGetAllocationMemoryProperties(VmaAllocator allocator, VmaAllocation allocation, VkMemoryPropertyFlags *flags) {
	clear(flags);
	Call call(__func__, allocator);
	const Allocation *al = call.allocation(allocation);
	if (call.given(flags)) *flags = call.a->flags_of(al->type);
}

RESMGR_VMA(void) vmaSetAllocationUserData(VmaAllocator allocator, VmaAllocation allocation, void *user_data) {
	Call call(__func__, allocator);
	Allocation *al = call.allocation(allocation);
	if (!al) return;
	const Holding held(call.a->shard_of(bits_of(allocation)).lock);
	al->user_data = user_data;
}

RESMGR_VMA(void) vmaSetAllocationName(VmaAllocator allocator, VmaAllocation allocation, const char *name) {
	Call call(__func__, allocator);
	Allocation *al = call.allocation(allocation);
	if (!al) return;
	char *other = call.a->host.copy(name);
	Lock &lock = call.a->shard_of(bits_of(allocation)).lock;
	lock.lock();
	std::swap(al->name, other);
	if (!call.a->defers_names) al->likeness = 0;
	lock.unlock();
	call.a->host.release(other);
	if (!call.a->defers_names) call.succeeded(resmgr_vma_rename(call.a->id, &al->place, al->name));
}
