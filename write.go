package resmgr

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/registry"
	"github.com/resmgr/resmgr/internal/transfer"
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
	if size > 0 {
		var ok bool
		if w.Payload, ok = m.transfers.InRing(size, spec); !ok {
			if w.Payload, err = m.transfers.InRAM(size); err != nil {
				return m.aboutHolder(holder, m.core.Note(err))
			}
		}
		planned := *spec
		m.core.Leave()
		m.mu.Unlock()
		src.pack(w.Payload.Bytes, data)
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
	id := holder.Resource
	m.transfers.Append(&m.resources[id].writes, w)
	m.wait(id)
	m.registry.ForgetContent(id)
	m.forgetNatives(id)
	m.ledger.MarkPeak()
	return nil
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
	case res.state == Failed:
		return nil, m.aboutHolder(holder, res.failure)
	}
	return holder, nil
}
