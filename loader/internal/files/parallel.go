package files

import (
	"io"
	"runtime"
	"sync"
)

const (
	// leastPart is what a goroutine must read to be worth waking.
	leastPart = 1 << 20
	// mostParts is about as many cores as it takes to use up the bandwidth of memory.
	mostParts = 4
)

// parallel divides a large read among goroutines. From the page cache a read is
// bound by one core's speed at copying, and at clearing the pages that it fills.
type parallel struct{ file io.ReaderAt }

func (r parallel) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) < 2*leastPart {
		return r.file.ReadAt(p, offset)
	}
	return r.inParts(p, offset, min(len(p)/leastPart, mostParts, runtime.GOMAXPROCS(0)))
}

// inParts answers as one read would: with the bytes before the first part that fell short, and that part's error.
func (r parallel) inParts(p []byte, offset int64, parts int) (int, error) {
	if parts == 1 {
		return r.file.ReadAt(p, offset)
	}
	cut := len(p) / parts
	var rest int
	var restErr error
	var wg sync.WaitGroup
	wg.Go(func() { rest, restErr = r.inParts(p[cut:], offset+int64(cut), parts-1) })
	n, err := r.file.ReadAt(p[:cut], offset)
	wg.Wait()
	if n < cut {
		return n, err
	}
	return n + rest, restErr
}
