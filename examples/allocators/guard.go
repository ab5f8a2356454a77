package main

import (
	"unsafe"

	"github.com/resmgr/resmgr/host"
)

func guard() {
	heap := must(host.NewHeap(1<<20, host.Options{Name: "audio"}))
	g := host.NewGuard(heap, 64<<10) // freed memory is watched until 64 KiB more is freed

	samples := must(g.Alloc(100, 1))
	// Go's bounds checks would stop this write. C code that is given the pointer has none.
	unsafe.Slice(&samples[0], 101)[100] = 1
	mistake("Writing 101 bytes into 100", g.Free(samples))

	samples[7] = 1
	mistake("Writing after the free", g.Check())
	check(g.Close())
	check(heap.Close())
}
