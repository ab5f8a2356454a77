package engine

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// writePlan checks a write against its resource. It returns the write, less its payload, and the layout of the caller's bytes.
type writePlan func(*driver.Spec) (transfer.Write, rows, error)

// WriteTexture queues new content for a region.
func (e *Engine) WriteTexture(h registry.Handle, region Region, pixels []byte, rowPitch int) error {
	return e.write(h, pixels, func(spec *driver.Spec) (w transfer.Write, src rows, err error) {
		if !spec.Copyable() {
			return w, src, errNotCopyable
		}
		w.Kind = driver.OpUpload
		if w.Region, err = region.resolve(spec); err != nil {
			return w, src, err
		}
		rowBytes, perSlice, slices := w.Region.Rows(spec.Format)
		src = rows{count: perSlice * slices, size: rowBytes, pitch: uint64(rowPitch)}
		return w, src, src.check(len(pixels), rowPitch)
	})
}

// WriteBuffer queues new content for a range.
func (e *Engine) WriteBuffer(h registry.Handle, offset uint64, data []byte) error {
	return e.write(h, data, func(spec *driver.Spec) (transfer.Write, rows, error) {
		return transfer.Write{Kind: driver.OpCopy, Offset: offset}, rows{count: 1, size: uint64(len(data))}, checkRange(spec, offset, len(data))
	})
}

// GenerateMips queues the filtering of level 0 into all other levels.
func (e *Engine) GenerateMips(h registry.Handle) error {
	return e.write(h, nil, func(spec *driver.Spec) (w transfer.Write, _ rows, err error) {
		if !spec.Mips {
			err = invalid("GenerateMips", "the texture was not made with TextureDesc.GenerateMips")
		}
		return transfer.Write{Kind: driver.OpMips}, rows{}, err
	})
}

// write takes the lock, and queues a write. If RAM that only stands by is in its way, it frees that and tries again.
func (e *Engine) write(h registry.Handle, data []byte, plan writePlan) error {
	e.mu.Lock()
	defer e.unlock()
	e.core.Leave() // for the whole call, so that Alone can tell it from others
	defer e.core.ComeBack()
	err := e.tryWrite(h, data, plan)
	refusal, refused := errors.AsType[*ledger.Refusal](err)
	if refused && !errors.Is(err, transfer.ErrBacklog) && e.relieveRAM(refusal.Need, e.ledger.RAM.Room) {
		return e.tryWrite(h, data, plan)
	}
	return err
}

// tryWrite copies the caller's bytes to a payload, and queues that. It may unlock.
func (e *Engine) tryWrite(h registry.Handle, data []byte, plan writePlan) error {
	holder, err := e.writable(h)
	if err != nil {
		return err
	}
	spec := &e.registry.Resource(holder.Resource).Spec
	w, src, err := plan(spec)
	size := src.count * src.size
	switch {
	case err != nil:
		return e.about(holder, err)
	case w.Kind == driver.OpCopy && size == 0, w.Kind == driver.OpMips && spec.Levels == 1:
		return nil
	}
	var content dedup.Content
	if size > 0 {
		if w.Payload, err = e.writePayload(holder.Resource, size); err != nil {
			return e.about(holder, e.core.Note(e.unlessStuck(err)))
		}
		planned := *spec
		e.mu.Unlock()
		src.pack(w.Payload.Bytes, data)
		if src.tight() {
			content = dedup.Of(data[:size])
		}
		e.mu.Lock()
		// The handle may have been released, or its resource replaced, meanwhile.
		holder, err = e.writable(h)
		if err == nil && e.registry.Resource(holder.Resource).Spec != planned {
			err = e.about(holder, invalid("write", "it was replaced by another shape during the call"))
		}
		if err != nil {
			e.transfers.Discard(w.Payload)
			return err
		}
	}
	if err := e.transfers.Admit(size, e.ledger.VRAM.Most()); err != nil {
		e.transfers.Discard(w.Payload)
		return e.about(holder, err)
	}
	e.addWrite(holder.Resource, w, content)
	return nil
}

func (e *Engine) writable(h registry.Handle) (*registry.Holder, error) {
	holder, err := e.working(h)
	if err != nil {
		return nil, err
	}
	switch res := &e.resources[holder.Resource]; {
	case res.virtual != nil:
		return nil, e.notVirtual(holder, fromItsSource)
	case res.traits.Immutable:
		return nil, e.about(holder, invalid("write", "it was made Immutable, and may be shared"))
	case res.aliases != nil:
		return nil, e.about(holder, invalid("write", "it is aliased, so only the program's own passes can write it"))
	case res.away:
		return nil, e.about(holder, errAway)
	case res.failure != nil:
		return nil, e.about(holder, res.failure)
	}
	return holder, nil
}

// writePayload reserves the memory that a write waits in.
func (e *Engine) writePayload(id registry.ID, size uint64) (transfer.Payload, error) {
	// A write that waits for levels to come back would hold up the ring.
	if s := e.resources[id].stream; s != nil && s.top > 0 {
		return e.streaming.deferredPayload(s, size)
	}
	if payload, ok := e.transfers.InRing(size, &e.registry.Resource(id).Spec); ok {
		return payload, nil
	}
	return e.transfers.InRAM(size)
}

// addWrite takes a write of the program's.
func (e *Engine) addWrite(id registry.ID, w transfer.Write, content dedup.Content) {
	res := &e.resources[id]
	// What the GPU may write in between is not known to be the same.
	if !res.traits.gpuWrites(&e.registry.Resource(id).Spec) {
		w.Redundant = e.registry.NoteWrite(id, content, writePlace(&w))
	}
	switch s := res.stream; {
	case s == nil:
		e.queueWrite(id, w)
	case s.top == 0:
		e.streaming.forgetContent(s)
		e.queueWrite(id, w)
	default:
		e.streaming.deferWrite(s, w)
	}
	e.registry.ForgetContent(id)
	for h := range e.registry.Handles(id) {
		e.natives.forget(h)
	}
	e.ledger.MarkPeak()
}

// writePlace numbers where a write goes, well enough to tell it from the one before.
func writePlace(w *transfer.Write) uint64 {
	place, r := w.Offset, &w.Region
	for _, n := range [...]uint32{r.Level, r.Layer, r.X, r.Y, r.Z, r.Width, r.Height, r.Depth, uint32(r.Plane)} {
		place = place*0x9e3779b97f4a7c15 + uint64(n)
	}
	return place
}

// queueWrite adds a write to a resource's present object.
func (e *Engine) queueWrite(id registry.ID, w transfer.Write) {
	if size := len(w.Payload.Bytes); size > 0 {
		e.registry.Activity(id).Uploaded += uint64(size)
	}
	res := &e.resources[id]
	e.transfers.Append(&res.writes, w)
	e.backlog.put(id, res.queue())
}
