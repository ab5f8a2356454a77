package resmgr

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// ReadTexture returns one level, tightly packed, as it is after all queued
// writes and all that the program has submitted. It waits for the GPU. Render thread.
func (m *Manager) ReadTexture(t Texture, level int) ([]byte, error) {
	return m.readNow(t.texture, func(op *driver.Op) error { return planDownload(op, Region{Level: level}) })
}

// ReadBuffer is ReadTexture for all of a buffer. Render thread.
func (m *Manager) ReadBuffer(b Buffer) ([]byte, error) {
	return m.readNow(b.buffer, func(op *driver.Op) error {
		op.Kind, op.Size = driver.OpCopy, op.Spec.Size
		return nil
	})
}

// StartReadTexture is ReadTexture for a region, without the wait. dst has the
// region's tightly packed size, and is the Manager's until the Read is done.
// Render thread.
func (m *Manager) StartReadTexture(t Texture, region Region, dst []byte) (Read, error) {
	return m.startRead(t.texture, dst, func(op *driver.Op) error {
		err := planDownload(op, region)
		if err == nil && op.Size != uint64(len(dst)) {
			err = invalid("dst", "it is %d bytes long, but the region is %d", len(dst), op.Size)
		}
		return err
	})
}

// StartReadBuffer is StartReadTexture for the len(dst) bytes of a buffer at offset. Render thread.
func (m *Manager) StartReadBuffer(b Buffer, offset uint64, dst []byte) (Read, error) {
	return m.startRead(b.buffer, dst, func(op *driver.Op) error {
		if len(dst) == 0 {
			return invalid("dst", "it is empty")
		}
		op.Kind, op.SrcOffset, op.Size = driver.OpCopy, offset, uint64(len(dst))
		return checkRange(&op.Spec, offset, len(dst))
	})
}

func planDownload(op *driver.Op, region Region) (err error) {
	op.Kind = driver.OpDownload
	if op.Region, err = region.resolve(&op.Spec); err == nil {
		op.Size = op.Region.Size(op.Spec.Format)
	}
	return err
}

// planRead sets m.readOp to the operation that reads a resource, but for its
// Dst. The resource's object then lives until the open epoch retires.
func (m *Manager) planRead(h registry.Handle, plan func(*driver.Op) error) error {
	holder, res, err := m.onDevice(h, true)
	if err != nil {
		return err
	}
	if res.aliases != nil && res.object.Texture && !res.handedOut {
		return m.aboutHolder(holder, invalid("read", "it is aliased and has never been used, so no pass has given it content or a layout"))
	}
	m.readOp = driver.Op{Src: res.object, Spec: m.registry.Resource(holder.Resource).Spec}
	if err := plan(&m.readOp); err != nil {
		return m.aboutHolder(holder, err)
	}
	res.touched = m.timeline.Open()
	return nil
}

func (m *Manager) countRead(h registry.Handle) {
	holder, _ := m.registry.Get(h)
	m.registry.Used(holder.Resource)
	m.registry.Activity(holder.Resource).ReadBack += m.readOp.Size
}

func (m *Manager) readNow(h registry.Handle, plan func(*driver.Op) error) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.planRead(h, plan); err != nil {
		return nil, err
	}
	m.countRead(h)
	m.mu.Unlock()
	dst := make([]byte, m.readOp.Size)
	m.mu.Lock()
	if err := m.transfers.Read(m.readOp, func(piece []byte, offset uint64) { copy(dst[offset:], piece) }); err != nil {
		return nil, m.core.Note(err)
	}
	return dst, m.poll()
}

// Read is a read that has been started. It needs no release.
type Read struct {
	m      *Manager
	serial uint64
}

// read is a Read's mapped buffer, and where its bytes go once they arrive.
type read struct {
	backing
	dst    []byte
	serial uint64
}

func (m *Manager) startRead(h registry.Handle, dst []byte, plan func(*driver.Op) error) (Read, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.planRead(h, plan); err != nil {
		return Read{}, err
	}
	b, err := m.hostBuffer(driver.Spec{Size: m.readOp.Size}, alloc.Readback, true)
	if err != nil {
		return Read{}, memory.About(report.Buffer, "readback", m.core.Note(err))
	}
	var serial uint64
	// Again, as the resource may have gone while the buffer was being made.
	if err = m.planRead(h, plan); err == nil {
		m.readOp.Dst = b.object
		m.countRead(h)
		serial, err = m.submit(!m.timeline.InFrame, m.readOp)
	}
	if err != nil {
		m.alloc.Destroy(b.object)
		m.alloc.Cancel(&b.place)
		return Read{}, err
	}
	m.reads.Push(read{b, dst, serial})
	return Read{m, serial}, nil
}

// deliverReads finishes the reads up to a serial that has been reached.
func (m *Manager) deliverReads(serial uint64) error {
	for m.reads.Len() > 0 && m.reads.At(0).serial <= serial {
		r := m.reads.At(0)
		m.mu.Unlock()
		err := m.alloc.Invalidate(&r.place, 0, uint64(len(r.dst)))
		if err == nil {
			copy(r.dst, r.place.Mapped())
		}
		m.mu.Lock()
		if err != nil {
			return err
		}
		m.transfers.Totals.ReadBack += uint64(len(r.dst))
		m.readsDone = r.serial
		m.destroy(&r.backing)
		m.reads.Pop()
	}
	return nil
}

// Poll reports whether the bytes have arrived in dst, without waiting. Render thread.
func (r Read) Poll() (bool, error) {
	return r.progress(func() error { return r.m.poll() })
}

// Wait returns once the bytes have arrived in dst. Render thread.
func (r Read) Wait() error {
	_, err := r.progress(func() error { return r.m.await(r.serial) })
	return err
}

func (r Read) progress(step func() error) (done bool, err error) {
	m := r.m
	if m == nil {
		return false, invalid("Read", "it was never started")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.readsDone < r.serial {
		if err = m.core.Broken; err == nil {
			err = step()
		}
	}
	return m.readsDone >= r.serial, err
}
