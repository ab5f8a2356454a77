package main

import (
	"fmt"
	"sync"

	"github.com/resmgr/resmgr/host"
)

func linear() {
	a := must(host.NewLinear(4096, host.Options{Name: "level"}))
	must(a.Alloc(1000, 16)) // a size and an alignment
	marker := a.Mark()
	must(a.Alloc(3000, 16))
	fmt.Printf("After 1000 bytes, a marker and 3000 more, %d of %d are used.\n", a.Stats().Used, a.Stats().Size)
	_, err := a.Alloc(500, 16)
	mistake("Asking for another 500", err)

	check(a.Rewind(marker))
	fmt.Printf("Rewinding to the marker leaves %d.\n", a.Stats().Used)
	check(a.Reset())
	fmt.Printf("Reset leaves %d; the peak was %d.\n", a.Stats().Used, a.Stats().Peak)
	check(a.Close())
}

func stack() {
	a := must(host.NewStack(4096, host.Options{Name: "jobs"}))
	marker := a.Mark()
	outer := must(a.Alloc(100, 8))
	check(a.OnFree(func() { fmt.Println("  cleaning up the outer job") }))
	must(a.Alloc(200, 8))
	check(a.OnFree(func() { fmt.Println("  cleaning up the inner job") }))
	mistake("Freeing the outer job first", a.Free(outer))

	fmt.Println("Rewinding frees both, newest first:")
	check(a.Rewind(marker))
	check(a.Close())
}

func frames() {
	single := must(host.NewFrame(4096, host.Options{Name: "draw list"}))
	double := must(host.NewDoubleFrame(4096, host.Options{Name: "history"}))
	var previous []byte
	for frame := 1; frame <= 3; frame++ {
		must(single.Alloc(100, 8))
		note := fmt.Appendf(must(double.Alloc(32, 1))[:0], "written in frame %d", frame)
		if previous != nil {
			fmt.Printf("Frame %d has %d bytes of its own, and the double frame still has %q.\n", frame, single.Stats().Used, previous)
		}
		previous = note
		check(single.Turn())
		check(double.Turn())
	}
	check(single.Close())
	check(double.Close())
}

func ring() {
	a := must(host.NewRing(24, host.Options{Name: "labels"}))
	first := must(a.Alloc(8, 1))
	copy(first, "label #1")
	for n := 2; n <= 4; n++ {
		copy(must(a.Alloc(8, 1)), fmt.Sprintf("label #%d", n))
		fmt.Printf("After %d labels in a ring for 3, the first one's bytes read %q.\n", n, first)
	}
	check(a.Close())
}

func slotPool() {
	a := must(host.NewSlotPool(64, 100, host.Options{Name: "bullets"}))
	first, second := must(a.Alloc(64, 8)), must(a.Alloc(64, 8))
	check(a.Free(first))
	mistake("Freeing twice", a.Free(first))
	third := must(a.Alloc(64, 8))
	fmt.Println("The next allocation reuses the slot:", &third[0] == &first[0])
	check(a.Free(second))
	mistake("Closing with one still live", a.Close())
}

func freeList() {
	a := must(host.NewFreeList(8192, host.TLSF, host.Options{Name: "blobs"})) // or FirstFit, BestFit, NextFit
	var blobs [8][]byte
	for i := range blobs {
		blobs[i] = must(a.Alloc(1024, 16))
	}
	for first, which := range []string{"every other blob of 8", "the rest"} {
		for i := first; i < len(blobs); i += 2 {
			check(a.Free(blobs[i]))
		}
		s := a.Stats()
		fmt.Printf("After freeing %s: free ranges %d, largest %d bytes, fragmentation %.0f%%.\n",
			which, s.FreeRanges, s.LargestFree, 100*s.Fragmentation)
	}
	check(a.Close())
}

func heap() {
	a := must(host.NewHeap(1<<20, host.Options{Name: "scripts"}))
	zeros, word := must(a.Calloc(4, 2)), must(a.Malloc(5))
	copy(word, "hello")
	word = must(a.Realloc(word, 1000))
	fmt.Printf("Calloc gave %v. Realloc grew 5 bytes to %d, and kept %q.\n", zeros, len(word), word[:5])
	mistake("Freeing memory from elsewhere", a.Free(make([]byte, 8)))
	check(a.Free(zeros))
	check(a.Free(word))
	check(a.Close())
}

func sources() {
	buffer := make([]byte, 64<<10)
	level := must(host.NewLinear(len(buffer), host.Options{Name: "level", Buffer: buffer}))
	enemies := must(host.NewSlotPool(128, 100, host.Options{Name: "enemies", From: level}))
	fmt.Printf("A pool took %d bytes from a linear allocator over a Go slice.\n", level.Stats().Used)
	check(level.Reset())
	_, err := enemies.Alloc(128, 8)
	mistake("Using the pool after its source was reset", err)
	check(level.Close())

	log := must(host.NewLinear(4096, host.Options{Name: "log", MaxSize: 1 << 20}))
	for range 10 {
		must(log.Alloc(1000, 1))
	}
	fmt.Printf("With MaxSize, an allocator of 4096 bytes grew to %d, and nothing moved.\n", log.Stats().Size)
	check(log.Close())
}

func locked() {
	pool := must(host.NewSlotPool(64, 4, host.Options{Name: "messages"}))
	shared := host.NewLocked(pool)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 1000 {
				check(shared.Free(must(shared.Alloc(64, 8))))
			}
		})
	}
	workers.Wait()
	fmt.Printf("4 goroutines made %d allocations, and left %d.\n", pool.Stats().Allocs, pool.Stats().Live)
	check(pool.Close())
}
