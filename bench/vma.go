//go:build vma

package main

/*
#cgo CXXFLAGS: -std=c++17 -O2 -DNDEBUG
#include "vma.h"
*/
import "C"

import (
	"fmt"
	"time"
	"unsafe"
)

// vmaPlayer drives a virtual block. Its loops and their clocks are in C++, so
// that no cgo call is timed.
type vmaPlayer struct{ block *C.bench_block }

func vmaContender(minTime bool) contender {
	var strategy C.int
	if minTime {
		strategy = 1
	}
	return func(size uint64, slots int) (player, error) {
		block := C.bench_block_new(C.uint64_t(size), C.size_t(slots), strategy)
		if block == nil {
			return nil, fmt.Errorf("VMA refused a virtual block of %d bytes", size)
		}
		return vmaPlayer{block}, nil
	}
}

func (p vmaPlayer) play(ops []op) (time.Duration, error) { return p.run(ops, nil) }

func (p vmaPlayer) playEach(ops []op, each []time.Duration) error {
	_, err := p.run(ops, (*C.int64_t)(&each[:len(ops)][0]))
	return err
}

func (p vmaPlayer) run(ops []op, each *C.int64_t) (time.Duration, error) {
	ns := C.bench_block_play(p.block, (*C.bench_op)(unsafe.Pointer(&ops[0])), C.size_t(len(ops)), each)
	if ns < 0 {
		return 0, errFull
	}
	return time.Duration(ns), nil
}

func (p vmaPlayer) close() { C.bench_block_delete(p.block) }
