//go:build vma

#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
	uint64_t size;
	uint32_t align, slot;
} bench_op;

typedef struct bench_block bench_block;

// Returns NULL on failure.
bench_block *bench_block_new(uint64_t size, size_t slots, int min_time);
void bench_block_delete(bench_block *b);

// Returns the nanoseconds taken, or -1 if an allocation did not fit. If each is
// not NULL, it receives the nanoseconds of every op.
int64_t bench_block_play(bench_block *b, const bench_op *ops, size_t n, int64_t *each);

#ifdef __cplusplus
}
#endif
