// What lies behind the handles, and the checks with which every call starts.
//
// Locks are taken in this order: the shards', the allocator's, a block's. None is held during a call into the library.

struct Group;

// Block is one VkDeviceMemory.
struct Block {
	VkDeviceMemory memory = VK_NULL_HANDLE;
	VkDeviceSize size = 0;
	Group *group = nullptr;
	uint32_t number = 0; // in its group
	bool dedicated = false;
	std::atomic<uint32_t> live{0}; // allocations
	Block *older = nullptr, *newer = nullptr;

	// lock guards the rest, and keeps apart the Vulkan calls that bind or map the memory.
	Lock lock;
	char *mapped = nullptr;
	uint32_t mappers = 0, times_mapped = 0;
#if VMA_EXTERNAL_MEMORY_WIN32
	HANDLE exported = nullptr;
#endif
};

// Group is the blocks of a custom pool, or those of a memory type's default pool. The allocator's lock guards them.
struct Group {
	uint32_t type = 0;
	VkDeviceSize block_size = 0; // the preferred one
	Block *oldest = nullptr, *newest = nullptr;
	uint32_t next_number = 0;
	VmaStatistics blocks{}, freed{}; // only the figures for blocks; freed counts those that were not dedicated
	bool custom = false;
};

enum class Kind : uint8_t { unknown, buffer, image, linear_image, optimal_image };

struct Pool : Group {
	uint64_t handle = 0, id = 0;
	const void *owner = nullptr;
	VmaPoolCreateInfo info{};
	char *name = nullptr;
	Pool *next = nullptr;
	std::atomic<uint32_t> allocations{0};
	std::atomic<uint64_t> bytes{0};
	std::atomic<bool> keeps_empty_block{false};
	std::atomic<Kind> packed{Kind::unknown}; // buffer or optimal_image, once one has asked to share pages
};

// Piece is what an allocation and a virtual allocation have in common.
struct Piece : Slot {
	VkDeviceSize size = 0;
	void *user_data = nullptr;
};

// Its shard's lock guards an allocation's place and name against a census. The rest is the program's to guard.
struct Allocation : Piece {
	resmgr_vma_place place{};
	char *name = nullptr;
	uint64_t likeness = 0; // of the requests that may have its place once it is freed, or 0
	uint64_t usage = 0; // of its buffer or image
	uint32_t maps = 0;  // by vmaMapMemory
	uint8_t type = 0;
	Kind kind = Kind::unknown;
	bool persistent = false, mappable = false;

	Block &block() const { return *reinterpret_cast<Block *>(place.block); }
	VkDeviceSize offset() const { return place.offset; }
	bool mapped() const { return persistent || maps > 0; } // it is then one of its block's mappers
};

// Shard has the allocations that some of the threads have made, so that threads seldom meet.
struct Shard {
	Lock lock;
	resmgr_vma_freed freed{};
	uint32_t kept = 0;
	struct Shelf {
		uint64_t likeness;
		uint32_t first, count; // a list through next_free
	} shelves[512] = {};
	Slots<Allocation> slots;
	struct {
		uint64_t count, bytes;
	} heaps[VK_MAX_MEMORY_HEAPS] = {};
	char apart[64]; // keeps the next shard out of this one's cache lines
};

struct Heap {
	VmaStatistics blocks{};       // only the figures for blocks, those being made included
	bool limited = false;         // by pHeapSizeLimit
	VkDeviceSize driver_budget = 0, driver_usage = 0, bytes_when_asked = 0;
};

struct Allocator {
	explicit Allocator(const VmaAllocatorCreateInfo &info) : host(info.pAllocationCallbacks) {}

	VkMemoryPropertyFlags flags_of(uint32_t type) const { return memory.memoryTypes[type].propertyFlags; }
	uint32_t heap_of(uint32_t type) const { return memory.memoryTypes[type].heapIndex; }
	Shard &shard_of(uint64_t allocation) { return shards[table_in(allocation)]; }
	Allocation *find(uint64_t allocation) { return shard_of(allocation).slots.find(allocation); }

	// These never change.
	const Host host;
	uint64_t handle = 0, id = 0;
	VmaAllocatorInfo vulkan{};
	VmaAllocatorCreateFlags flags = 0;
	VmaVulkanFunctions vk{}; // those that may not be called are null
	VmaDeviceMemoryCallbacks callbacks{};
	VkPhysicalDeviceProperties properties{};
	VkPhysicalDeviceMemoryProperties memory{};
	VkDeviceSize page = 1; // the most that the library rounds a size up to
	bool defers_frees = false;
	bool defers_names = false; // until vmaDestroyAllocator, which tells the library those of the leaks
	uint32_t usable_types = 0;
	uint32_t export_types[VK_MAX_MEMORY_TYPES] = {};

	std::atomic<uint32_t> frame{0}, block_count{0};
	std::atomic<bool> has_explained{false}; // a budget's refusal
	Shard shards[1 << table_bits];

	// lock guards the rest.
	Lock lock;
	Group defaults[VK_MAX_MEMORY_TYPES];
	Pool *pools = nullptr; // oldest first
	Heap heaps[VK_MAX_MEMORY_HEAPS];
	uint32_t changes_since_asked = 0;
};

// Call checks the arguments of a vma function. It prints the first thing that is wrong, and every check fails from then on.
class Call {
public:
	explicit Call(const char *function) : name(function) {}
	Call(const char *function, VmaAllocator allocator) : name(function) {
		a = find<Allocator>(allocator, "the VmaAllocator is null or destroyed");
	}

	bool ok() const { return fine; }

	bool require(bool holds, const char *complaint) {
		if (fine && !holds) {
			fine = false;
			complain(complaint);
		}
		return fine;
	}

	template <class... Pointer> bool given(Pointer... pointers) {
		bool all = true;
		for (const bool one : {(pointers != nullptr)...}) all = all && one;
		return require(all, "a pointer or a Vulkan handle that it needs is null");
	}

	template <class T, class Handle> T *find(Handle handle, const char *complaint) {
		T *object = Directory<T>::find(bits_of(handle));
		return require(object != nullptr, complaint) ? object : nullptr;
	}

	Allocation *allocation(VmaAllocation handle) {
		Allocation *al = fine ? a->find(bits_of(handle)) : nullptr;
		require(al != nullptr, "the VmaAllocation is null, already freed, or another allocator's");
		return al;
	}

	Pool *pool(VmaPool handle) {
		Pool *p = find<Pool>(handle, "the VmaPool is null or destroyed");
		return require(p && p->owner == a, "the VmaPool is another allocator's") ? p : nullptr;
	}

	// Takes the result of a call into the library that should not fail.
	bool succeeded(resmgr_result result) { return result == RESMGR_OK || require(false, resmgr_last_error()); }

	void say(const char *text) const { std::fprintf(stderr, "resmgr: %s: %s\n", name, text); }

	void complain(const char *complaint) const {
		say(complaint);
		VMA_ASSERT(0 && "a vma function has printed what is wrong");
	}

	Allocator *a = nullptr;

private:
	const char *name;
	bool fine = true;
};

// Gives a result that the program has asked for a value, even if the call then fails.
template <class T> void clear(T *result) {
	if (result) *result = T{};
}

// Returns a Vulkan structure of zeros.
template <class T> T structure(VkStructureType type, const void *next = nullptr) {
	T s{};
	s.sType = type;
	s.pNext = const_cast<void *>(next);
	return s;
}
