// Package timeline knows when the GPU is done with things.
//
// Time is cut into epochs. What is released belongs to the open epoch. An epoch
// is sealed at a point after which the application submits nothing that uses
// what was released in it: the end of a frame, or any submit outside a frame.
// It retires when the fence placed at that point is reached.
package timeline

import (
	"math"

	"github.com/resmgr/resmgr/internal/base/fifo"
)

// never is the serial of a frame that no fence follows yet.
const never = math.MaxUint64

// Epoch numbers a stretch of time, from 1.
type Epoch uint64

type fence struct {
	serial uint64
	epoch  Epoch
}

// Timeline tracks epochs and frames. The zero Timeline is ready. The render
// thread changes it, under its owner's lock.
type Timeline struct {
	sealed  Epoch
	retired Epoch
	fences  fifo.Queue[fence]
	frames  fifo.Queue[uint64] // the serials of ended frames still in flight

	// Held, unless it is 0, is the first epoch that may not retire, since another queue still uses something of it.
	Held Epoch

	InFrame bool
	Ended   uint64 // frames so far
}

// Open returns the epoch to which a release now belongs.
func (t *Timeline) Open() Epoch { return t.sealed + 1 }

// Retired returns the last epoch that the GPU is done with.
func (t *Timeline) Retired() Epoch { return t.retired }

// Seal ends the open epoch. Should its fence never be placed, because the
// submit fails, the fence of a later epoch stands in.
func (t *Timeline) Seal() Epoch {
	t.sealed++
	return t.sealed
}

// Fence says that reaching serial retires the epoch and all before it.
func (t *Timeline) Fence(e Epoch, serial uint64) {
	if t.fences.Push(fence{serial, e}); t.OwesFence() {
		*t.frames.At(t.frames.Len() - 1) = serial
	}
}

// OwesFence reports whether the last frame has ended with no fence. One must be placed before the next begins.
func (t *Timeline) OwesFence() bool {
	return t.frames.Len() > 0 && *t.frames.At(t.frames.Len() - 1) == never
}

// Fenced reports whether a fence that retires the epoch has been placed.
func (t *Timeline) Fenced(e Epoch) bool {
	return e <= t.retired || t.fences.Len() > 0 && e <= t.fences.At(t.fences.Len()-1).epoch
}

// EndFrame closes the open frame, which is in flight until serial is reached
// or, if its own could not be placed, the next fence.
func (t *Timeline) EndFrame(serial uint64, fenced bool) {
	if !fenced {
		serial = never
	}
	t.InFrame = false
	t.Ended++
	t.frames.Push(serial)
}

// Finished returns how many frames the GPU is done with.
func (t *Timeline) Finished() uint64 { return t.Ended - uint64(t.frames.Len()) }

// Reached retires what the GPU's progress to serial allows.
func (t *Timeline) Reached(serial uint64) {
	for t.fences.Len() > 0 && t.fences.At(0).serial <= serial && (t.Held == 0 || t.fences.At(0).epoch < t.Held) {
		t.retired = t.fences.Pop().epoch
	}
	for t.frames.Len() > 0 && *t.frames.At(0) <= serial {
		t.frames.Pop()
	}
}

// DueAt returns the last epoch that reaching serial retires, unless it is Held.
func (t *Timeline) DueAt(serial uint64) Epoch {
	due := t.retired
	for i := 0; i < t.fences.Len() && t.fences.At(i).serial <= serial; i++ {
		due = t.fences.At(i).epoch
	}
	return due
}

// NextFence returns the serial that retires the next epoch, or 0 if none is fenced.
func (t *Timeline) NextFence() uint64 {
	if t.fences.Len() == 0 {
		return 0
	}
	return t.fences.At(0).serial
}

// Throttle returns the serial to wait for so that a new frame makes at most
// limit in flight, or 0 if there is no need.
func (t *Timeline) Throttle(limit int) uint64 {
	if t.frames.Len() < limit {
		return 0
	}
	return *t.frames.At(t.frames.Len() - limit)
}
