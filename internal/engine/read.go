package engine

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// readPlan is the part of a resource that a read is for.
type readPlan struct {
	region Region // of a texture
	offset uint64 // in a buffer
	dst    []byte // of a read that is only started; the others read all that there is
	exact  bool   // dst is given
}

// fill completes an operation whose Src and Spec are set.
func (p *readPlan) fill(op *driver.Op) (err error) {
	if op.Spec.Shape == driver.Buffer {
		op.Kind, op.Size = driver.OpCopy, op.Spec.Size
		if !p.exact {
			return nil
		}
		if len(p.dst) == 0 {
			return invalid("dst", "it is empty")
		}
		op.SrcOffset, op.Size = p.offset, uint64(len(p.dst))
		return checkRange(&op.Spec, p.offset, len(p.dst))
	}
	if op.Region, err = p.region.resolve(&op.Spec); err != nil {
		return err
	}
	op.Kind, op.Size = driver.OpDownload, op.Region.Size(op.Spec.Format)
	if p.exact && op.Size != uint64(len(p.dst)) {
		return invalid("dst", "it is %d bytes long, but the region is %d", len(p.dst), op.Size)
	}
	return nil
}

// planRead returns the operation that reads a resource, but for its Dst. It may unlock.
// The resource's object then lives until the open epoch retires.
func (e *Engine) planRead(h registry.Handle, plan *readPlan) (driver.Op, registry.ID, error) {
	holder, res, err := e.onDevice(h, true)
	if err != nil {
		return driver.Op{}, 0, err
	}
	op := driver.Op{Src: res.object, Spec: e.registry.Resource(holder.Resource).Spec}
	switch {
	case res.aliases != nil && res.object.Texture && !res.handedOut:
		err = invalid("read", "it is aliased and has never been used, so no pass has given it content or a layout")
	case res.away:
		err = errAway
	default:
		err = plan.fill(&op)
	}
	if err != nil {
		return op, 0, e.about(holder, err)
	}
	res.transferred = e.timeline.Open()
	return op, holder.Resource, nil
}

func (e *Engine) countRead(id registry.ID, size uint64) {
	e.registry.Used(id)
	e.registry.Activity(id).ReadBack += size
}

// Read returns all of a buffer, or one level of a texture. It waits for the GPU.
func (e *Engine) Read(h registry.Handle, level int) ([]byte, error) {
	if err := e.enterRender("Read"); err != nil {
		return nil, err
	}
	defer e.leaveRender()
	op, id, err := e.planRead(h, &readPlan{region: Region{Level: level}})
	if err != nil {
		return nil, err
	}
	size := op.Size
	if formats.Planar(op.Spec.Format) {
		size = op.Spec.Size
	}
	e.countRead(id, size)
	var dst []byte
	collect := func(piece []byte, _ uint64) {
		if dst == nil {
			dst = make([]byte, 0, size) // here, where the lock is not held
		}
		dst = append(dst, piece...)
	}
	if err = e.transfers.Read(op, collect); err == nil && op.Size < size {
		op.Region, op.Size = op.Spec.After(op.Region), size-op.Size
		err = e.transfers.Read(op, collect)
	}
	if err != nil {
		return nil, e.core.Note(err)
	}
	return dst, e.poll()
}

// StartRead starts to read a region of a texture, or a range of a buffer, into dst. It returns the read's serial.
func (e *Engine) StartRead(h registry.Handle, region Region, offset uint64, dst []byte) (serial uint64, err error) {
	if err := e.enterRender("StartRead"); err != nil {
		return 0, err
	}
	defer e.leaveRender()
	plan := readPlan{region: region, offset: offset, dst: dst, exact: true}
	op, _, err := e.planRead(h, &plan)
	if err != nil {
		return 0, err
	}
	b, err := e.mappedBuffer(driver.Spec{Size: op.Size}, alloc.Readback, insist)
	if err != nil {
		return 0, memory.About(report.Buffer, "readback", e.unlessFrozen(e.core.Note(err)))
	}
	// The resource may have gone while the buffer was being made, so the read is planned again.
	op, id, err := e.planRead(h, &plan)
	if err == nil {
		op.Dst = b.object
		e.countRead(id, op.Size)
		serial, err = e.submit(!e.timeline.InFrame, op)
	}
	if err != nil {
		e.undo(&b)
		return 0, err
	}
	e.reads.add(startedRead{b, dst, serial})
	return serial, nil
}

// FinishRead reports whether a started read has arrived, perhaps after waiting for it.
func (e *Engine) FinishRead(serial uint64, wait bool) (arrived bool, err error) {
	if err := e.enterRender("a Read's Poll or Wait"); err != nil {
		return false, err
	}
	defer e.leaveRender()
	switch {
	case e.reads.hasArrived(serial):
	case e.core.Broken != nil:
		err = e.core.Broken
	case wait:
		err = e.await(serial)
	default:
		err = e.poll()
	}
	return e.reads.hasArrived(serial), err
}

// finishReads frees the buffers of the oldest reads, whose bytes have been copied out.
func (e *Engine) finishReads(count int) {
	for range count {
		read := e.reads.finish()
		e.transfers.Totals.ReadBack += uint64(len(read.dst))
		e.destroy(&read.backing)
	}
}
