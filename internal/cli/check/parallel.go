package check

import (
	"runtime"
	"sync"
)

// window bounds the bytes that workers hold at once. Work that needs more runs alone.
const window = 96 << 20

// parallel calls work for 0 to n-1 on all cores, and returns when all is done.
func (c *checker) parallel(stage string, n int, footprint func(int) uint64, work func(int)) {
	var (
		mu         sync.Mutex // guards these, and Progress
		room       = sync.NewCond(&mu)
		next, done int
		held       uint64
		workers    sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for next < n {
				i, need := next, footprint(next)
				if held > 0 && held+need > window {
					room.Wait()
					continue
				}
				next, held = next+1, held+need
				c.opt.Progress(stage, done, n)
				mu.Unlock()
				work(i)
				if need > window/4 {
					// Left to itself, the collector would let the heap grow to twice what is held.
					runtime.GC()
				}
				mu.Lock()
				done, held = done+1, held-need
				room.Broadcast()
			}
		})
	}
	workers.Wait()
}
