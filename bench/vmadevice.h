//go:build vma

#include "vma.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_device bench_device;

// It makes a buffer of that size or, if that is 0, an image.
typedef struct {
	uint32_t slot, size, format, width, height, levels;
} bench_device_op;

// What an op replaces: a resource at once, a resource by way of a deletion queue, or memory alone.
enum { BENCH_AT_ONCE, BENCH_QUEUED, BENCH_MEMORY };

// Returns NULL on failure. A thread's frame is frame_ops ops long.
bench_device *bench_device_new(void *get_instance_proc, uintptr_t instance, uintptr_t gpu, uintptr_t device,
	uintptr_t queue, uint32_t family, int mode, size_t slots, size_t frame_ops);
void bench_device_delete(bench_device *d);

// Is bench_block_play for thread 0 or 1. The two may play at once, on different slots.
int64_t bench_device_play(bench_device *d, int thread, const bench_device_op *ops, size_t n, int64_t *each);

#ifdef __cplusplus
}
#endif
