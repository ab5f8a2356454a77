// Going through all blocks and allocations, and the statistics that come of it.

// Layout is a block's pieces, by offset.
template <class T> struct Layout {
	VkDeviceSize size;
	const T *const *first, *const *last;

	// Calls used(piece) and unused(offset, size), by offset.
	template <class Used, class Unused> void walk(Used used, Unused unused) const {
		VkDeviceSize end = 0;
		for (const T *const *at = first; at != last; at++) {
			const T &piece = **at;
			if (piece.offset() > end) unused(end, piece.offset() - end);
			used(piece);
			end = piece.offset() + piece.size;
		}
		if (size > end) unused(end, size - end);
	}
};

inline VmaDetailedStatistics no_statistics() { return {{}, 0, VK_WHOLE_SIZE, 0, VK_WHOLE_SIZE, 0}; }

inline void add(VmaDetailedStatistics &sum, const VmaDetailedStatistics &s) {
	sum.statistics.blockCount += s.statistics.blockCount;
	sum.statistics.blockBytes += s.statistics.blockBytes;
	sum.statistics.allocationCount += s.statistics.allocationCount;
	sum.statistics.allocationBytes += s.statistics.allocationBytes;
	sum.unusedRangeCount += s.unusedRangeCount;
	sum.allocationSizeMin = (std::min)(sum.allocationSizeMin, s.allocationSizeMin);
	sum.allocationSizeMax = (std::max)(sum.allocationSizeMax, s.allocationSizeMax);
	sum.unusedRangeSizeMin = (std::min)(sum.unusedRangeSizeMin, s.unusedRangeSizeMin);
	sum.unusedRangeSizeMax = (std::max)(sum.unusedRangeSizeMax, s.unusedRangeSizeMax);
}

template <class T> VmaDetailedStatistics statistics_of(const Layout<T> &layout) {
	VmaDetailedStatistics sum = no_statistics();
	add_block(sum.statistics, layout.size);
	layout.walk([&](const T &piece) { add(sum, {{0, 1, 0, piece.size}, 0, piece.size, piece.size, VK_WHOLE_SIZE, 0}); },
		[&](VkDeviceSize, VkDeviceSize size) { add(sum, {{}, 1, VK_WHOLE_SIZE, 0, size, size}); });
	return sum;
}

// Census stops an allocator for as long as it lives, and sorts its allocations. Keeping them sorted would slow every create.
class Census {
public:
	// With a pool, it knows the allocations of that one alone.
	explicit Census(Allocator &allocator, const Pool *only = nullptr) : a(allocator), sorted(allocator.host) {
		for (Shard &shard : a.shards) {
			shard.lock.lock();
			shard.slots.each([&](const Allocation &al) {
				if (!only || al.block().group == only) sorted.push(&al);
			});
		}
		a.lock.lock();
		std::sort(sorted.begin(), sorted.end(), [](const Allocation *x, const Allocation *y) {
			return x->place.block == y->place.block ? x->offset() < y->offset() : x->place.block < y->place.block;
		});
	}
	Census(const Census &) = delete;

	~Census() {
		a.lock.unlock();
		for (Shard &shard : a.shards) shard.lock.unlock();
	}

	// Calls visit(block, layout), oldest first.
	template <class Visit> void each_block(const Group &group, Visit visit) const {
		for (Block *b = group.oldest; b; b = b->newer) {
			const auto first = std::partition_point(sorted.begin(), sorted.end(), [b](const Allocation *al) { return al->place.block < bits_of(b); });
			const auto last = std::partition_point(first, sorted.end(), [b](const Allocation *al) { return al->place.block == bits_of(b); });
			visit(*b, Layout<Allocation>{b->size, first, last});
		}
	}

	template <class Visit> void each_group(Visit visit) const {
		for (uint32_t type = 0; type < a.memory.memoryTypeCount; type++) visit(a.defaults[type]);
		for (const Pool *pool = a.pools; pool; pool = pool->next) visit(*pool);
	}

	VmaDetailedStatistics statistics(const Group &group) const {
		VmaDetailedStatistics sum = no_statistics();
		each_block(group, [&](const Block &, const Layout<Allocation> &layout) { add(sum, statistics_of(layout)); });
		return sum;
	}

	void total(VmaTotalStatistics &s) const {
		s.total = no_statistics();
		std::fill_n(s.memoryType, VK_MAX_MEMORY_TYPES, s.total);
		std::fill_n(s.memoryHeap, VK_MAX_MEMORY_HEAPS, s.total);
		each_group([&](const Group &group) {
			const VmaDetailedStatistics part = statistics(group);
			add(s.memoryType[group.type], part);
			add(s.memoryHeap[a.heap_of(group.type)], part);
			add(s.total, part);
		});
	}

private:
	Allocator &a;
	Array<const Allocation *> sorted;
};

RESMGR_VMA(void) vmaCalculateStatistics(VmaAllocator allocator, VmaTotalStatistics *statistics) {
	clear(statistics);
	Call call(__func__, allocator);
	if (call.given(statistics)) Census(*call.a).total(*statistics);
}
