package engine

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer/ring"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/report"
)

// frameRing is the mapped buffer that FrameData hands out. A span of it comes
// back when the epoch in which it was taken retires.
type frameRing struct {
	backing
	spans ring.Ring
	asked uint64 // the size of a span for which it could not grow; the next BeginFrame does that
}

const (
	firstFrameRing = 256 << 10
	leastFrameRing = 4 << 10
	frameDataUsage = driver.Vertex | driver.Index | driver.Uniform | driver.Indirect | driver.Storage
)

// FrameData copies data to mapped memory that is good until the frame ends. It is a recording call.
func (e *Engine) FrameData(data []byte, out *Native) error {
	var place alloc.Allocation
	offset, err := e.frameSpan(len(data), &place, out)
	if err != nil {
		return err
	}
	copy(place.Mapped()[offset:], data)
	if err := e.alloc.Flush(&place, offset, uint64(len(data))); err != nil {
		*out = Native{}
		e.mu.Lock()
		defer e.mu.Unlock()
		return e.core.Note(err)
	}
	return nil
}

// MapFrameData returns mapped memory that is good until the frame ends. It is a recording call.
func (e *Engine) MapFrameData(size int, out *Native) ([]byte, error) {
	var place alloc.Allocation
	offset, err := e.frameSpan(size, &place, out)
	if err != nil {
		return nil, err
	}
	if _, typ := place.Memory(); e.info.Types[typ].Flags&driver.HostCoherent == 0 {
		*out = Native{}
		return nil, fmt.Errorf("frame data cannot be written in place without OpenGL 4.4 or ARB_buffer_storage; use FrameData: %w", errors.ErrUnsupported)
	}
	return place.Mapped()[offset:][:size:size], nil
}

// frameSpan takes the lock and a span of the ring. It gives the ring's place, and returns the span's offset there.
func (e *Engine) frameSpan(length int, place *alloc.Allocation, out *Native) (uint64, error) {
	e.mu.Lock()
	defer e.unlock()
	switch {
	case e.core.Broken != nil:
		return 0, e.core.Broken
	case !e.timeline.InFrame:
		return 0, invalid("FrameData", "no frame is open; call BeginFrame first")
	case length <= 0:
		return 0, invalid("data", "it is empty")
	}
	size := uint64(length)
	offset, ok := e.takeFrameSpan(size)
	if !ok {
		err := e.awaitTurn("FrameData")
		if err != nil {
			return 0, err
		}
		offset, err = e.reserveFrameData(size)
		e.endTurn()
		if err != nil {
			return 0, err
		}
	}
	*out = e.nativeOf(&e.frameRing.backing)
	out.Offset, out.Size = out.Offset+offset, size
	if out.View != 0 {
		out.View += offset
	}
	*place = e.frameRing.place
	return offset, nil
}

func (e *Engine) takeFrameSpan(size uint64) (offset uint64, ok bool) {
	limits, spans := &e.info.Limits, &e.frameRing.spans
	spans.Reclaim(uint64(e.timeline.Retired()))
	// Spans are whole atoms, so that a flush never touches what an earlier frame is reading.
	return spans.ReserveUntil(size, max(limits.UniformAlign, limits.StorageAlign, limits.Atom, 16), uint64(e.timeline.Open()))
}

// reserveFrameData takes a span of the ring, by waiting or growing if need be. It may unlock.
func (e *Engine) reserveFrameData(size uint64) (uint64, error) {
	for e.core.Broken == nil {
		if offset, ok := e.takeFrameSpan(size); ok {
			return offset, nil
		}
		// Growing spares this frame and later ones a stall, if the budget allows it.
		var opts bufferOptions
		if e.timeline.NextFence() == 0 { // no waiting would free a span
			opts = insist
		}
		err := e.growFrameRing(size, opts)
		if outOfRoom(err) && e.timeline.NextFence() != 0 {
			err = e.await(e.timeline.NextFence())
		}
		if err != nil {
			if e.frozen() || !outOfRoom(err) { // such as on OpenGL, where only the render thread can grow it
				e.frameRing.asked = max(e.frameRing.asked, size)
			}
			return 0, memory.About(report.Buffer, "frame data", e.unlessFrozen(e.core.Note(err)))
		}
	}
	return 0, e.core.Broken
}

// growFrameRingAsAsked makes up for a growth that failed in the last frame. It may unlock.
func (e *Engine) growFrameRingAsAsked() error {
	if size := e.frameRing.asked; size != 0 {
		e.frameRing.asked = 0
		_ = e.core.Note(e.growFrameRing(size, insist)) // the next FrameData gives the error
	}
	return e.core.Broken
}

// growFrameRing replaces the ring with one that has room for size bytes. It may unlock.
func (e *Engine) growFrameRing(size uint64, opts bufferOptions) error {
	r := &e.frameRing
	opts |= alone
	if e.info.API != driver.OpenGL { // which has coherent buffers if it can, and no choice
		opts |= coherent
	}
	least := max(uint64(1)<<bits.Len64(size-1), leastFrameRing)
	first := min(firstFrameRing, e.staging.uploads.place.Size()/2)
	spec := driver.Spec{Size: max(first, 2*r.place.Size(), least), Usage: frameDataUsage}
	if e.info.Addresses {
		spec.Usage |= driver.Addressed
	}
	b, err := e.mappedBuffer(spec, alloc.Upload, opts)
	// What this frame uses cannot be evicted, so a smaller ring may be all that there is room for.
	for opts&insist != 0 && outOfRoom(err) && spec.Size > least {
		spec.Size = max(spec.Size/2, least)
		b, err = e.mappedBuffer(spec, alloc.Upload, opts)
	}
	if err != nil {
		return err
	}
	if r.place.Placed() {
		e.retire(r.backing)
	}
	*r = frameRing{backing: b, spans: ring.New(0, spec.Size)}
	return nil
}
