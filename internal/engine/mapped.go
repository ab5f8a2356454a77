package engine

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file has the buffers that are mapped for life.

func (t Traits) mapped() bool { return t.Access != alloc.GPUOnly }

// notMadeYet is an ErrPending for a call that cannot wait.
type notMadeYet struct{}

func (notMadeYet) Error() string {
	return "it is Pending, so has no memory to map until the render thread makes it, in BeginFrame, Flush or Use"
}

func (notMadeYet) Is(target error) bool { return target == ErrPending }

// checkMapped returns why a creation cannot be mapped, if it is to be.
func (e *Engine) checkMapped(c *Creation) error {
	switch pool := c.request.Pool; {
	case !c.Traits.mapped():
	case e.info.NoLastingMaps:
		return fmt.Errorf("a mapped buffer takes OpenGL 4.4 or ARB_buffer_storage; use WriteBuffer or FrameData: %w", errors.ErrUnsupported)
	case pool != nil && !pool.Mapped():
		return invalid("Pool", "its memory is not host-visible, so the buffer cannot be mapped")
	}
	return nil
}

// mapping returns the holder of a mapped buffer that has its memory, and its place.
func (e *Engine) mapping(h registry.Handle) (*registry.Holder, *alloc.Allocation, error) {
	holder, err := e.working(h)
	if err != nil {
		return nil, nil, err
	}
	switch res := &e.resources[holder.Resource]; {
	case !res.traits.mapped():
		err = invalid("buffer", "it is not mapped; make it with an Access")
	case res.state == failed:
		err = res.failure
	case res.state.pending():
		err = notMadeYet{}
	default:
		return holder, &res.place, nil
	}
	return nil, nil, e.about(holder, err)
}

// Mapped returns a mapped buffer's bytes.
func (e *Engine) Mapped(h registry.Handle) ([]byte, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	holder, place, err := e.mapping(h)
	if err != nil {
		return nil, err
	}
	size := e.registry.Resource(holder.Resource).Spec.Size
	return place.Mapped()[:size:size], nil
}

// SyncMapped flushes a range of a mapped buffer, or else invalidates it.
func (e *Engine) SyncMapped(h registry.Handle, offset, size uint64, flush bool) error {
	e.mu.Lock()
	defer e.unlock()
	holder, place, err := e.mapping(h)
	if err != nil {
		return err
	}
	if length := e.registry.Resource(holder.Resource).Spec.Size; offset > length || size > length-offset {
		return e.about(holder, invalid("range", "%d bytes at offset %d reach outside the buffer's %d", size, offset, length))
	}
	if place.Coherent() {
		return nil
	}
	// Another goroutine may release the buffer while the driver is called, and its block must outlast that.
	held := *place
	held.KeepBlock()
	return e.core.Unlocked(func() error {
		defer held.LetBlockGo()
		if flush {
			return e.alloc.Flush(&held, offset, size)
		}
		return e.alloc.Invalidate(&held, offset, size)
	})
}

// writeInPlace copies the queued writes of a mapped buffer to the backing that was just made for it. It may unlock.
// Left to the GPU, they could land after what the program writes through the mapping. Its results are as makeFor's.
func (e *Engine) writeInPlace(r ref, b *backing) error {
	writes := e.transfers.Take(&e.resources[r.id].writes)
	var err error
	e.mu.Unlock()
	for _, w := range writes {
		size := copy(b.place.Mapped()[w.Offset:], w.Payload.Bytes)
		err = errors.Join(err, e.alloc.Flush(&b.place, w.Offset, uint64(size)))
	}
	e.mu.Lock()
	if e.core.Note(err) != nil || !e.alive(r) {
		e.destroy(b)
	}
	if err != nil && e.alive(r) { // it may get another backing, which needs them all again
		queued := &e.resources[r.id].writes
		for _, w := range append(writes, e.transfers.Take(queued)...) {
			e.transfers.Append(queued, w)
		}
		return err
	}
	for _, w := range writes {
		e.transfers.CountUpload(uint64(len(w.Payload.Bytes)), w.Redundant)
		e.transfers.Discard(w.Payload)
	}
	return nil
}
