//go:build vma

#include "vma.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_device bench_device;

// What an op replaces: a buffer at once, a buffer by way of a deletion queue, or memory alone.
enum { BENCH_BUFFER, BENCH_QUEUED, BENCH_MEMORY };

// Returns NULL on failure. A thread's frame is frame_ops ops long.
bench_device *bench_device_new(void *get_instance_proc, uintptr_t instance, uintptr_t gpu, uintptr_t device,
	int mode, size_t slots, size_t frame_ops);
void bench_device_delete(bench_device *d);

// Is bench_block_play for thread 0 or 1. The two may play at once, on different slots.
int64_t bench_device_play(bench_device *d, int thread, const bench_op *ops, size_t n, int64_t *each);

#ifdef __cplusplus
}
#endif
