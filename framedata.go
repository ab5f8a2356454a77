package resmgr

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
)

// FrameData copies uniforms, dynamic vertices or any other data of one frame to
// mapped memory, and returns where it is. The range suits Vertex, Index, Uniform,
// Storage and Indirect use, is good until EndFrame, and needs no release.
//
// The ranges come from one buffer, as from a ring. When the frames in flight
// fill that, a larger one replaces it, so look at the buffer returned each time.
// Render thread, inside a frame.
func (m *Manager) FrameData(data []byte) (NativeBuffer, error) {
	size := uint64(len(data))
	offset, err := m.reserveFrameData(size)
	if err != nil {
		return NativeBuffer{}, err
	}
	r := &m.frameRing
	copy(r.place.Mapped()[offset:], data)
	if err := m.alloc.Flush(&r.place, offset, size); err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		return NativeBuffer{}, m.core.Note(err)
	}
	out := NativeBuffer{Offset: r.object.Offset + offset, Size: size, Serial: r.serial}
	if m.info.API == driver.OpenGL {
		out.Name = uint32(r.object.Handle)
	} else {
		out.Buffer = r.object.Handle
	}
	return out, nil
}

func (m *Manager) reserveFrameData(size uint64) (offset uint64, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.core.Broken != nil:
		return 0, m.core.Broken
	case !m.timeline.InFrame:
		return 0, invalid("FrameData", "no frame is open; call BeginFrame first")
	case size == 0:
		return 0, invalid("data", "it is empty")
	}
	// Whole atoms, so that a flush never touches what an earlier frame is reading.
	limits := &m.info.Limits
	align := max(limits.UniformAlign, limits.StorageAlign, limits.Atom, 16)
	for r := &m.frameRing; ; {
		r.spans.Reclaim(uint64(m.timeline.Retired()))
		if offset, ok := r.spans.ReserveUntil(size, align, uint64(m.timeline.Open())); ok {
			return offset, nil
		}
		// Growing spares this frame and later ones a stall, if the budget allows it.
		err := m.growFrameRing(size, m.timeline.NextFence() == 0)
		if outOfRoom(err) && m.timeline.NextFence() != 0 {
			err = m.await(m.timeline.NextFence())
		}
		if err != nil {
			return 0, memory.About(report.Buffer, "frame data", m.core.Note(err))
		}
	}
}

func (m *Manager) growFrameRing(size uint64, insist bool) error {
	r := &m.frameRing
	least := max(uint64(1)<<bits.Len64(size-1), leastFrameRing)
	spec := driver.Spec{Size: max(min(firstFrameRing, m.staging.place.Size()/2), 2*r.place.Size(), least), Usage: driver.Usage(bufferUsages &^ (Addressed | Texel))}
	b, err := m.hostBuffer(spec, alloc.Upload, insist)
	// What this frame uses cannot be evicted, so a smaller ring may be all that there is room for.
	for insist && outOfRoom(err) && spec.Size > least {
		spec.Size = max(spec.Size/2, least)
		b, err = m.hostBuffer(spec, alloc.Upload, insist)
	}
	if err != nil {
		return err
	}
	if r.place.Placed() {
		m.doom(r.backing)
	}
	m.serialOf(&b)
	*r = frameRing{b, ring.New(0, spec.Size)}
	return nil
}
