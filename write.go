package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// WriteTexture queues new content for a region. rowPitch is the distance in
// bytes from one row (of blocks) to the next, or 0 if they are tightly packed;
// slices and layers follow each other at the same pitch.
//
// Writes take effect in order, at the next submit: after all work that the
// program has submitted by then, and before all that it submits later.
func (m *Manager) WriteTexture(t Texture, region Region, pixels []byte, rowPitch int) error {
	return m.write(t.texture, func(spec *driver.Spec) (w transfer.Write, src rows, err error) {
		w.Kind = driver.OpUpload
		if w.Region, err = region.resolve(spec); err != nil {
			return w, src, err
		}
		rowBytes, perSlice, slices := w.Region.Rows(spec.Format)
		src = rows{count: perSlice * slices, size: rowBytes, pitch: uint64(rowPitch)}
		return w, src, src.check(len(pixels), rowPitch)
	}, pixels)
}

// WriteBuffer queues new content for a range, which takes effect as with WriteTexture.
func (m *Manager) WriteBuffer(b Buffer, offset uint64, data []byte) error {
	return m.write(b.buffer, func(spec *driver.Spec) (transfer.Write, rows, error) {
		return transfer.Write{Kind: driver.OpCopy, Offset: offset}, rows{count: 1, size: uint64(len(data))}, checkRange(spec, offset, len(data))
	}, data)
}

// GenerateMips queues the filtering of level 0 into all other levels, in order
// with writes. The texture must have been made with TextureDesc.GenerateMips.
func (m *Manager) GenerateMips(t Texture) error {
	return m.write(t.texture, func(spec *driver.Spec) (w transfer.Write, _ rows, err error) {
		if !spec.Mips {
			err = invalid("GenerateMips", "the texture was not made with TextureDesc.GenerateMips")
		}
		return transfer.Write{Kind: driver.OpMips}, rows{}, err
	}, nil)
}

// rows is the layout of a caller's bytes. A pitch of 0 is tight.
type rows struct{ count, size, pitch uint64 }

func (r rows) check(length, pitch int) error {
	have := uint64(length)
	switch {
	case pitch == 0 && have != r.count*r.size:
		return invalid("pixels", "they are %d bytes long, but the region is %d rows of %d bytes", have, r.count, r.size)
	case pitch == 0:
		return nil
	case pitch < 0 || r.pitch < r.size:
		return invalid("rowPitch", "%d is less than a row's %d bytes", pitch, r.size)
	case have < r.size || (have-r.size)/r.pitch < r.count-1:
		return invalid("pixels", "%d bytes are too few for %d rows of %d at a pitch of %d", have, r.count, r.size, pitch)
	}
	return nil
}

func (r rows) pack(dst, src []byte) {
	if r.pitch == 0 || r.pitch == r.size {
		copy(dst, src)
		return
	}
	for i := range r.count {
		copy(dst[i*r.size:][:r.size], src[i*r.pitch:])
	}
}

// write queues the Write that plan gives for the resource, with data as its payload.
func (m *Manager) write(h registry.Handle, plan func(*driver.Spec) (transfer.Write, rows, error), data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.queueWrite(h, plan, data)
	if refusal, ok := errors.AsType[*ledger.Refusal](err); ok && !errors.Is(err, ErrBacklog) && m.relieveRAM(refusal.Need) {
		err = m.queueWrite(h, plan, data)
	}
	return err
}

func (m *Manager) queueWrite(h registry.Handle, plan func(*driver.Spec) (transfer.Write, rows, error), data []byte) error {
	holder, err := m.writable(h)
	if err != nil {
		return err
	}
	spec := &m.registry.Resource(holder.Resource).Spec
	w, src, err := plan(spec)
	size := src.count * src.size
	switch {
	case err != nil:
		return m.aboutHolder(holder, err)
	case w.Kind == driver.OpCopy && size == 0, w.Kind == driver.OpMips && spec.Levels == 1:
		return nil
	}
	var content dedup.Content
	if size > 0 {
		// A write that waits for levels to come back would hold up the ring.
		var staged bool
		if s := m.resources[holder.Resource].stream; s == nil || s.top == 0 {
			w.Payload, staged = m.transfers.InRing(size, spec)
		}
		if !staged {
			if w.Payload, err = m.transfers.InRAM(size); err != nil {
				return m.aboutHolder(holder, m.core.Note(err))
			}
		}
		planned := *spec
		m.core.Leave()
		m.mu.Unlock()
		src.pack(w.Payload.Bytes, data)
		if src.pitch == 0 || src.pitch == src.size {
			content = dedup.Of(data[:size])
		}
		m.mu.Lock()
		m.core.ComeBack()
		// The handle may have been released, or its resource replaced, meanwhile.
		if holder, err = m.writable(h); err == nil && m.registry.Resource(holder.Resource).Spec != planned {
			err = m.aboutHolder(holder, invalid("write", "it was replaced by another shape during the call"))
		}
		if err != nil {
			m.transfers.Discard(w.Payload)
			return err
		}
	}
	if err := m.transfers.Admit(size, m.ledger.VRAM.Most()); err != nil {
		m.transfers.Discard(w.Payload)
		return m.aboutHolder(holder, err)
	}
	id := holder.Resource
	// What the GPU may write in between is not known to be the same.
	if !m.resources[id].traits.gpuWrites(m.registry.Resource(id).Spec.Usage) {
		w.Redundant = m.registry.NoteWrite(id, content, writePlace(&w))
	}
	if s := m.resources[id].stream; s == nil {
		m.queue(id, w)
	} else if s.top == 0 {
		m.void(s)
		m.queue(id, w)
	} else {
		m.registry.Activity(id).Uploaded += size
		m.transfers.Append(&s.held, w)
		m.wish(s, 1)
	}
	m.registry.ForgetContent(id)
	m.forgetNatives(id)
	m.ledger.MarkPeak()
	return nil
}

// writePlace numbers where a write goes, well enough to tell it from the one before.
func writePlace(w *transfer.Write) uint64 {
	place, r := w.Offset, &w.Region
	for _, n := range [...]uint32{r.Level, r.Layer, r.X, r.Y, r.Z, r.Width, r.Height, r.Depth} {
		place = place*0x9e3779b97f4a7c15 + uint64(n)
	}
	return place
}

// queue adds a write to a resource's present object.
func (m *Manager) queue(id registry.ID, w transfer.Write) {
	if size := len(w.Payload.Bytes); size > 0 {
		m.registry.Activity(id).Uploaded += uint64(size)
	}
	m.transfers.Append(&m.resources[id].writes, w)
	m.wait(id)
}

func (m *Manager) writable(h registry.Handle) (*registry.Holder, error) {
	holder, err := m.working(h)
	if err != nil {
		return nil, err
	}
	switch res := &m.resources[holder.Resource]; {
	case res.traits.immutable:
		return nil, m.aboutHolder(holder, invalid("write", "it was made Immutable, and may be shared"))
	case res.aliases != nil:
		return nil, m.aboutHolder(holder, invalid("write", "it is aliased, so only the program's own passes can write it"))
	case res.stream != nil && res.stream.lost != nil:
		return nil, m.aboutHolder(holder, res.stream.lost)
	case res.state == Failed:
		return nil, m.aboutHolder(holder, res.failure)
	}
	return holder, nil
}
