package engine

import (
	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// readback is the reads that have been started and have yet to arrive. It is the render thread's.
type readback struct {
	started fifo.Queue[startedRead] // oldest first
	arrived uint64                  // the serial of the last that has arrived
}

// startedRead is a mapped buffer that a submit fills, and where its bytes go from there.
type startedRead struct {
	backing
	dst    []byte
	serial uint64
}

func (r *readback) add(read startedRead) { r.started.Push(read) }

func (r *readback) hasArrived(serial uint64) bool { return serial <= r.arrived }

// copyOut gives the reads up to a serial that has been reached their bytes, and counts them. It runs without the lock.
func (r *readback) copyOut(serial uint64, memory *alloc.Allocator) (count int, err error) {
	for ; count < r.started.Len() && r.started.At(count).serial <= serial; count++ {
		read := r.started.At(count)
		if err := memory.Invalidate(&read.place, 0, uint64(len(read.dst))); err != nil {
			return count, err
		}
		copy(read.dst, read.place.Mapped())
	}
	return count, nil
}

// finish removes the oldest read, which copyOut has counted.
func (r *readback) finish() startedRead {
	read := r.started.Pop()
	r.arrived = read.serial
	return read
}

// abandon yields and removes the buffers of all reads that have not arrived.
func (r *readback) abandon(yield func(backing) bool) {
	for r.started.Len() > 0 && yield(r.started.Pop().backing) {
		continue
	}
}
