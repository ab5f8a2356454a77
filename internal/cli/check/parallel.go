package check

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// window bounds the bytes that workers hold at once. Work that needs more runs alone.
const window = 96 << 20

// parallel is inParallel as a stage of the run's progress.
func (c *checker) parallel(stage string, n int, footprint func(int) uint64, work func(int)) {
	inParallel(n, footprint, work, func(done int) { c.opt.Progress(stage, done, n) })
}

// inParallel calls work for 0 to n-1 on all cores, and returns when all is done.
func inParallel(n int, footprint func(int) uint64, work func(int), progress func(done int)) {
	var done atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	room := semaphore.NewWeighted(window)
	for i := range n {
		need := int64(min(footprint(i), window))
		_ = room.Acquire(context.Background(), need) // only a context that ends can fail it
		progress(int(done.Load()))
		workers.Go(func() error {
			defer room.Release(need)
			work(i)
			if need > window/4 {
				// Left to itself, the collector would let the heap grow to twice what is held.
				runtime.GC()
			}
			done.Add(1)
			return nil
		})
	}
	_ = workers.Wait() // no work fails
}
