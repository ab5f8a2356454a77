package engine

import (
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
}

const (
	firstFrameRing = 256 << 10
	leastFrameRing = 4 << 10
	frameDataUsage = driver.Vertex | driver.Index | driver.Uniform | driver.Indirect | driver.Storage
)

// FrameData copies data to mapped memory that is good until the frame ends.
func (e *Engine) FrameData(data []byte) (Native, error) {
	size := uint64(len(data))
	if err := e.enterRender("FrameData"); err != nil {
		return Native{}, err
	}
	offset, err := e.reserveFrameData(size)
	if err != nil {
		e.leaveRender()
		return Native{}, err
	}
	n, place := e.nativeOf(&e.frameRing.backing), e.frameRing.place
	n.Offset, n.Size = n.Offset+offset, size
	e.leaveRender()

	copy(place.Mapped()[offset:], data)
	if err := e.alloc.Flush(&place, offset, size); err != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		return Native{}, e.core.Note(err)
	}
	return n, nil
}

// reserveFrameData takes a span of the ring. It may unlock.
func (e *Engine) reserveFrameData(size uint64) (offset uint64, err error) {
	switch {
	case e.core.Broken != nil:
		return 0, e.core.Broken
	case !e.timeline.InFrame:
		return 0, invalid("FrameData", "no frame is open; call BeginFrame first")
	case size == 0:
		return 0, invalid("data", "it is empty")
	}
	// Spans are whole atoms, so that a flush never touches what an earlier frame is reading.
	limits := &e.info.Limits
	align := max(limits.UniformAlign, limits.StorageAlign, limits.Atom, 16)
	for {
		spans := &e.frameRing.spans
		spans.Reclaim(uint64(e.timeline.Retired()))
		if offset, ok := spans.ReserveUntil(size, align, uint64(e.timeline.Open())); ok {
			return offset, nil
		}
		// Growing spares this frame and later ones a stall, if the budget allows it.
		err := e.growFrameRing(size)
		if outOfRoom(err) && e.timeline.NextFence() != 0 {
			err = e.await(e.timeline.NextFence())
		}
		if err != nil {
			return 0, memory.About(report.Buffer, "frame data", e.core.Note(err))
		}
	}
}

// growFrameRing replaces the ring with one that has room for size bytes. It may unlock.
func (e *Engine) growFrameRing(size uint64) error {
	r, opts := &e.frameRing, alone
	if e.timeline.NextFence() == 0 { // no waiting would free a span
		opts |= insist
	}
	least := max(uint64(1)<<bits.Len64(size-1), leastFrameRing)
	first := min(firstFrameRing, e.staging.uploads.place.Size()/2)
	spec := driver.Spec{Size: max(first, 2*r.place.Size(), least), Usage: frameDataUsage}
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
	*r = frameRing{b, ring.New(0, spec.Size)}
	return nil
}
