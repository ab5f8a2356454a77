//go:build cgo && unix

package main

/*
#cgo CFLAGS: -O2 -fno-builtin-malloc -fno-builtin-free
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

typedef struct { uint32_t slot, size; } host_op;

static int64_t now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (int64_t)t.tv_sec * 1000000000 + t.tv_nsec;
}

static inline char *touched(size_t size) {
	char *p = malloc(size);
	if (!p) abort();
	*p = 1;
	return p;
}

static int64_t malloc_churn(char **live, const host_op *ops, size_t n) {
	int64_t start = now();
	for (size_t i = 0; i < n; i++) {
		free(live[ops[i].slot]);
		live[ops[i].slot] = touched(ops[i].size);
	}
	return now() - start;
}

static int64_t malloc_waves(char **live, const host_op *ops, const uint32_t *waves, size_t n) {
	int64_t start = now();
	for (size_t w = 0; w < n; ops += waves[w++]) {
		size_t count = waves[w];
		for (size_t i = 0; i < count; i++) free(live[ops[i].slot]);
		for (size_t i = 0; i < count; i++) live[ops[i].slot] = touched(ops[i].size);
	}
	return now() - start;
}
*/
import "C"

import (
	"time"
	"unsafe"
)

// mallocPlayer has its loop and its clock in C, so no cgo call is timed.
func mallocPlayer(t *hostTrace) (hostPlayer, error) {
	live := (**C.char)(C.calloc(C.size_t(len(t.fill)), C.size_t(unsafe.Sizeof(uintptr(0)))))
	ops := func(ops []hostOp) *C.host_op { return (*C.host_op)(unsafe.Pointer(&ops[0])) }
	C.malloc_churn(live, ops(t.fill), C.size_t(len(t.fill)))
	return hostPlayer{
		play: func() (time.Duration, error) {
			if t.waves == nil {
				return time.Duration(C.malloc_churn(live, ops(t.ops), C.size_t(len(t.ops)))), nil
			}
			return time.Duration(C.malloc_waves(live, ops(t.ops), (*C.uint32_t)(&t.waves[0]), C.size_t(len(t.waves)))), nil
		},
		close: func() error {
			for _, p := range unsafe.Slice(live, len(t.fill)) {
				C.free(unsafe.Pointer(p))
			}
			C.free(unsafe.Pointer(live))
			return nil
		},
	}, nil
}
