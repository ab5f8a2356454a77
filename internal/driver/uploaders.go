package driver

import "time"

// Uploaders are the ways in which a device can give a new object its first content, apart from
// the main queue. Either may be nil. Both are safe from any goroutine, even under Info.RenderThreadOnly.
type Uploaders struct {
	// Queue is a transfer queue. It runs in no order with the main queue, and has serials of its own.
	// It takes objects that have had no operation: for each an OpInit if it is a texture, then OpCopy
	// or OpUpload within Grain, and then OpRelease. It cannot upload depth, stencil or planes.
	Queue Queue
	Grain Grain

	Filler Filler
}

// Queue has the calls of a Driver that queue work and wait for it.
type Queue interface {
	Submit(ops []Op) (uint64, error)
	Wait(serial uint64, timeout time.Duration) error
}

// Filler copies from the host's memory to a texture, with no staging.
type Filler interface {
	// Fills reports whether Fill takes a texture whose Needs have been asked for. It does not call the graphics API.
	Fills(Spec) bool
	// Fill stands for the OpInit of a texture, and the upload of as many whole levels as content has.
	// It returns when the main queue can use the texture. If it fails, it can be called again.
	Fill(texture Object, spec Spec, content []byte) error
}

// Grain is the box of blocks that a transfer queue's uploads must be multiples of, but at a
// level's edge. The zero Grain allows whole levels only.
type Grain struct{ Width, Height, Depth uint32 }

// LevelsIn yields the levels that the first size bytes of a texture's content hold, each with its offset there.
func (s *Spec) LevelsIn(size uint64) func(yield func(offset uint64, level Region) bool) {
	return func(yield func(uint64, Region) bool) {
		for level, offset := 0, uint64(0); offset < size && yield(offset, s.Level(level)); level++ {
			offset += s.Level(level).Size(s.Format)
		}
	}
}
