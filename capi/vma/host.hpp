// Host memory, locks and handles.

// Host gives memory from the program's VkAllocationCallbacks, if it has any.
class Host {
public:
	constexpr Host() = default;
	explicit Host(const VkAllocationCallbacks *given) : own(given ? *given : VkAllocationCallbacks{}), has_own(given != nullptr) {}

	const VkAllocationCallbacks *callbacks() const { return has_own ? &own : nullptr; }

	void *allocate(size_t size) const {
		constexpr size_t alignment = 16;
		size = (size + alignment - 1) / alignment * alignment;
		if (own.pfnAllocation) return own.pfnAllocation(own.pUserData, size, alignment, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
		return VMA_SYSTEM_ALIGNED_MALLOC(size, alignment);
	}

	void release(void *memory) const {
		if (!memory) return;
		if (own.pfnFree) return own.pfnFree(own.pUserData, memory);
		VMA_SYSTEM_ALIGNED_FREE(memory);
	}

	template <class T, class... Args> T *make(const Args &...args) const {
		void *memory = allocate(sizeof(T));
		return memory ? new (memory) T(args...) : nullptr;
	}

	template <class T> void destroy(T *object) const {
		const Host copy = *this; // this one may be a part of the object
		object->~T();
		copy.release(object);
	}

	char *copy(const char *text) const {
		if (!text) return nullptr;
		const size_t size = std::strlen(text) + 1;
		void *memory = allocate(size);
		return memory ? static_cast<char *>(std::memcpy(memory, text, size)) : nullptr;
	}

private:
	VkAllocationCallbacks own{};
	bool has_own = false;
};

// Array is a growing array of plain values. It drops what it has no memory for, and then says that it has failed.
template <class T> class Array {
public:
	explicit Array(const Host &from) : host(from) {}
	Array(const Array &) = delete;
	~Array() { host.release(items); }

	T *begin() const { return items; }
	T *end() const { return items + length; }
	size_t size() const { return length; }
	bool failed() const { return dropped; }
	void clear() { length = 0; }

	bool reserve(size_t wanted) {
		if (wanted <= capacity) return true;
		T *grown = static_cast<T *>(host.allocate(wanted * sizeof(T)));
		if (!grown) {
			dropped = true;
			return false;
		}
		std::copy(begin(), end(), grown);
		host.release(items);
		items = grown;
		capacity = wanted;
		return true;
	}

	void push(const T &item) {
		if (length < capacity || reserve(2 * length + 16)) items[length++] = item;
	}

private:
	const Host &host;
	T *items = nullptr;
	size_t length = 0, capacity = 0;
	bool dropped = false;
};

// Lock costs one atomic operation where a mutex costs two, and is seldom held for long.
class Lock {
public:
	void lock() {
		if (held.exchange(true, std::memory_order_acquire)) wait();
	}
	void unlock() { held.store(false, std::memory_order_release); }

private:
	void wait() {
		for (unsigned tries = 0; held.load(std::memory_order_relaxed) || held.exchange(true, std::memory_order_acquire); tries++) {
			if (tries > 1000) {
				std::this_thread::sleep_for(std::chrono::microseconds(50));
			} else if (tries > 100) {
				std::this_thread::yield();
			}
		}
	}

	std::atomic<bool> held{false};
};

class Holding {
public:
	explicit Holding(Lock &to_hold) : held(to_hold) { held.lock(); }
	Holding(const Holding &) = delete;
	~Holding() { held.unlock(); }

private:
	Lock &held;
};

inline unsigned top_bit(uint32_t n) {
#ifdef __GNUC__
	return 31 - unsigned(__builtin_clz(n));
#else
	unsigned bit = 0;
	while (n >>= 1) bit++;
	return bit;
#endif
}

// Any address will do, mapped or not.
inline void prefetch(uint64_t address) {
#ifdef __GNUC__
	__builtin_prefetch(reinterpret_cast<const void *>(address));
	__builtin_prefetch(reinterpret_cast<const void *>(address + 64));
#else
	(void)address;
#endif
}

inline unsigned count_bits(uint32_t n) {
	unsigned count = 0;
	for (; n; n &= n - 1) count++;
	return count;
}

// A handle is no address, so a stale or foreign one can be told from a live one. From the bottom
// it has a slot's index, the number of the table, and a serial number that is never 0.
constexpr unsigned index_bits = 27, table_bits = 3;
constexpr uint32_t no_slot = ~0u;

inline uint32_t index_in(uint64_t handle) { return uint32_t(handle) & ((1u << index_bits) - 1); }
inline uint32_t table_in(uint64_t handle) { return uint32_t(handle) >> index_bits & ((1u << table_bits) - 1); }
template <class Handle> uint64_t bits_of(Handle handle) { return uint64_t(handle); }

struct Slot {
	std::atomic<uint64_t> handle{0}; // 0 until it is published, and once it is withdrawn
	uint32_t next_free = no_slot;
};

// Slots is a table of T, a kind of Slot. They never move, so find needs no lock. All else needs the owner's.
template <class T> class Slots {
public:
	T *find(uint64_t handle) const {
		T *slot = handle ? at(index_in(handle)) : nullptr;
		prefetch(bits_of(slot));
		return slot && slot->handle.load(std::memory_order_acquire) == handle ? slot : nullptr;
	}

	// Returns an unused slot and its handle to be, or null.
	T *take(const Host &host, uint32_t table, uint64_t *handle) {
		uint32_t index = first_free;
		if (index == no_slot && !grow(host)) return nullptr;
		if (index == no_slot) index = made++;
		T *slot = at(index);
		first_free = slot->next_free;
		*handle = new_handle(table, index);
		return slot;
	}

	uint64_t new_handle(uint32_t table, uint32_t index) {
		serial += 2;
		return (serial << table_bits | table) << index_bits | index;
	}

	T *at(uint32_t index) const {
		const uint32_t n = index + (1u << first_bits), bit = top_bit(n);
		T *page = pages[bit - first_bits].load(std::memory_order_acquire);
		return page ? page + (n - (1u << bit)) : nullptr;
	}

	void put_back(T *slot, uint64_t handle) {
		slot->handle.store(0, std::memory_order_relaxed);
		slot->next_free = first_free;
		first_free = index_in(handle);
	}

	template <class Visit> void each(Visit visit) const {
		for (uint32_t i = 0; i < made; i++) {
			if (at(i)->handle.load(std::memory_order_relaxed)) visit(*at(i));
		}
	}

	void release(const Host &host) {
		for (std::atomic<T *> &page : pages) host.release(page.exchange(nullptr));
		made = 0;
		first_free = no_slot;
	}

private:
	// Each page is twice as long as the one before.
	static constexpr unsigned first_bits = 5;

	bool grow(const Host &host) {
		if (made == 1u << index_bits) return false;
		if (at(made)) return true;
		const uint32_t length = made + (1u << first_bits);
		T *page = static_cast<T *>(host.allocate(length * sizeof(T)));
		if (!page) return false;
		for (uint32_t i = 0; i < length; i++) new (page + i) T();
		pages[top_bit(length) - first_bits].store(page, std::memory_order_release);
		if (made == 0) serial = first_serial();
		return true;
	}

	// Tables start far apart, so that none takes another's handle for its own.
	static uint64_t first_serial() {
		static std::atomic<uint64_t> tables{0};
		return ++tables * 0x9e3779b97f4a7c15 >> (index_bits + table_bits) | 1;
	}

	std::atomic<T *> pages[index_bits - first_bits + 1] = {};
	uint64_t serial = 0; // odd
	uint32_t made = 0, first_free = no_slot;
};

// Directory has the handles of one kind of long-lived object, for the whole process.
template <class T> class Directory {
public:
	// Returns 0 if there is no memory.
	static uint64_t enter(T *object) {
		const Holding held(table.lock);
		uint64_t handle = 0;
		if (Entry *entry = table.slots.take(Host(), 0, &handle)) {
			entry->object = object;
			entry->handle.store(handle, std::memory_order_release);
		}
		return handle;
	}

	static T *find(uint64_t handle) {
		const Entry *entry = table.slots.find(handle);
		return entry ? entry->object : nullptr;
	}

	static void remove(uint64_t handle) {
		const Holding held(table.lock);
		if (Entry *entry = table.slots.find(handle)) table.slots.put_back(entry, handle);
	}

private:
	struct Entry : Slot {
		T *object = nullptr;
	};
	struct Table {
		Lock lock;
		Slots<Entry> slots;
	};
	static Table table;
};

template <class T> typename Directory<T>::Table Directory<T>::table;
