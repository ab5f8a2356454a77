// What the drop-in and the library say to each other. It is no promise to programs: the two must be of one revision.
#ifndef RESMGR_VMA_BRIDGE_H
#define RESMGR_VMA_BRIDGE_H

// Raise it with every change to this file, since a program has the drop-in compiled in and may load a later library.
enum { RESMGR_VMA_REVISION = 1 };

typedef struct resmgr_stack {
	uintptr_t returns[16]; // innermost first, and then zeros
} resmgr_stack;

typedef struct resmgr_vma_device {
	// The library calls these with no lock held, on the thread that caused the call or, when a lease shrinks, on one of its own.
	void *owner;
	uint64_t (*make_block)(void *owner, uint32_t type, uint64_t size); // 0 if it is refused
	void (*free_block)(void *owner, uint64_t block);
	int (*ask_driver)(void *owner, uint64_t budgets[16], uint64_t usages[16]); // 0 if the driver does not tell

	const char *name;
	uint64_t granularity, atom, margin, max_block_size;
	uint64_t heap_sizes[16];
	uint32_t heap_flags[16], type_flags[32], type_heaps[32];
	uint32_t heap_count, type_count, integrated;

	// The answer. A trace or a daemon needs both at once, and a profile the names, for its refusals.
	uint32_t frees_can_wait, names_can_wait;
} resmgr_vma_device;

// A place is where the library has put an allocation.
typedef struct resmgr_vma_place {
	uint64_t id;
	uint64_t block, offset;
} resmgr_vma_place;

// These places have been given up, and the library has yet to be told.
typedef struct resmgr_vma_freed {
	uint64_t count, ids[16];
} resmgr_vma_freed;

enum {
	RESMGR_VMA_LINEAR = 1, // its neighbours need not keep the granularity's distance
	RESMGR_VMA_DEDICATED = 2,
	RESMGR_VMA_NO_NEW_BLOCK = 4,
	RESMGR_VMA_UPPER = 8,
	RESMGR_VMA_LOWEST = 16,
	RESMGR_VMA_SMALLEST = 32,
	RESMGR_VMA_FREES_WAIT = 64 // so it gives RESMGR_ERROR_PENDING, unless a lane has room
};

typedef struct resmgr_vma_request {
	resmgr_stack at;
	resmgr_vma_freed freed; // first
	uint64_t allocator, pool, size, align;
	uint64_t tag; // comes back in a move
	const char *name;
	uint32_t type, flags;
	resmgr_vma_place place; // the answer
} resmgr_vma_request;

typedef struct resmgr_vma_move {
	uint64_t tag, from; // from is the id of its place
	resmgr_vma_place to;
} resmgr_vma_move;

// A range is a piece of a virtual block.
typedef struct resmgr_vma_range {
	uint64_t offset;
	uint64_t held[3]; // for the library
} resmgr_vma_range;

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _MSC_VER
void *_ReturnAddress(void);
#pragma intrinsic(_ReturnAddress)
#define RESMGR_CALLER _ReturnAddress()
#else
#define RESMGR_CALLER __builtin_return_address(0)
#endif

// Takes this thread's stack from a RESMGR_CALLER outward or, with NULL, from this call. It needs no frame pointers.
void resmgr_vma_capture_stack(resmgr_stack *stack, const void *caller);

#ifdef __cplusplus
// Fails unless the library has this revision. This one function must never change.
resmgr_result resmgr_vma_agree(uint32_t revision);

resmgr_result resmgr_vma_open(resmgr_vma_device *device, uint64_t *allocator);
resmgr_result resmgr_vma_close(uint64_t allocator);
resmgr_result resmgr_vma_end_frame(uint64_t allocator);
// Gives, for each heap, what its budget has left: negative if it is overspent, and INT64_MAX with no profile or lease.
resmgr_result resmgr_vma_room(uint64_t allocator, int64_t *room);

resmgr_result resmgr_vma_alloc(resmgr_vma_request *request);
resmgr_result resmgr_vma_free(uint64_t allocator, uint64_t *ids, uint64_t count);
resmgr_result resmgr_vma_rename(uint64_t allocator, resmgr_vma_place *place, char *name);

resmgr_result resmgr_vma_open_pool(uint64_t allocator, uint32_t type, int linear, uint64_t block_size, uint64_t min_blocks, uint64_t max_blocks, uint64_t *pool);
resmgr_result resmgr_vma_close_pool(uint64_t pool);
resmgr_result resmgr_vma_rename_pool(uint64_t pool, char *name);
resmgr_result resmgr_vma_trim_pool(uint64_t pool);

resmgr_result resmgr_vma_open_compaction(uint64_t allocator, uint64_t pool, int fast, uint64_t max_bytes, uint32_t max_moves, uint64_t *compaction);
resmgr_result resmgr_vma_close_compaction(uint64_t compaction);
resmgr_result resmgr_vma_plan(uint64_t compaction, uint64_t *moves);
resmgr_result resmgr_vma_planned(uint64_t compaction, uint64_t index, resmgr_vma_move *move);
resmgr_result resmgr_vma_finish(uint64_t allocator, resmgr_vma_place *from, resmgr_vma_place *to);

// Opening a virtual block that is not 0 empties it.
resmgr_result resmgr_vma_open_virtual(uint64_t size, int linear, uint64_t *block);
resmgr_result resmgr_vma_close_virtual(uint64_t block);
// If there is no room, the offset is UINT64_MAX.
resmgr_result resmgr_vma_virtual_alloc(uint64_t block, uint64_t size, uint64_t align, uint32_t flags, resmgr_vma_range *range);
resmgr_result resmgr_vma_virtual_free(uint64_t block, resmgr_vma_range *range);
}
#endif

#endif
