//go:build cgo

package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// Submit queues the operations and a fence.
func (d *Driver) Submit(ops []driver.Op) (uint64, error) {
	signal := false
	d.waits, d.acquired = d.waits[:0], d.acquired[:0]
	if d.semaphore != 0 {
		signal = d.findWaits(ops)
	}
	if d.sparse.pending != 0 {
		d.waits = append(d.waits, vk.Point{Semaphore: d.sparse.pending})
	}
	serial, err := d.submit(len(ops) > 0, d.waits, signal, func(rec vk.Recorder) {
		if len(d.acquired) > 0 {
			rec.Barrier(true, true, d.acquired)
		}
		d.record(rec, ops)
	})
	if err != nil {
		return 0, err
	}
	d.sparse.pending = 0
	if d.semaphore != 0 {
		d.others.submitted(serial, signal)
	}
	return serial, nil
}

// findWaits lists what the operations need from other queues, and reports whether those may need the operations in turn.
func (d *Driver) findWaits(ops []driver.Op) (signal bool) {
	var uploaded uint64
	contended := false
	for i := range ops {
		op := &ops[i]
		if op.Kind == driver.OpAcquire {
			uploaded = max(uploaded, op.After)
			if t := d.handOver(op); op.Dst.Texture && t.FromFamily != t.ToFamily {
				d.acquired = append(d.acquired, t)
			}
		}
		if op.Spec.Usage&driver.Concurrent != 0 {
			signal = true
			contended = contended || op.Kind != driver.OpInit && op.Kind != driver.OpAcquire
		}
	}
	if uploaded != 0 {
		d.waits = append(d.waits, vk.Point{Semaphore: d.transfers.semaphore, Value: uploaded})
	}
	if contended {
		d.waits = d.others.appendUnreached(d.waits)
	}
	return signal
}

func (d *Driver) record(rec vk.Recorder, ops []driver.Op) {
	p := &d.plan
	p.build(ops)
	d.passExternal(rec, ops, driver.OpTakeOver)
	steps := p.steps
	for phase := range p.phases + 1 {
		rec.Barrier(phase == 0, phase == p.phases, p.barrier(phase))
		for ; len(steps) > 0 && steps[0].phase == phase; steps = steps[1:] {
			s := &steps[0]
			switch op := &ops[s.op]; op.Kind {
			case driver.OpCopy:
				rec.Copy(op.Src.Handle, op.Src.Offset+op.SrcOffset, op.Dst.Handle, op.Dst.Offset+op.DstOffset, op.Size)
			case driver.OpUpload:
				rec.CopyImage(true, op.Src.Handle, op.Src.Offset+op.SrcOffset, op.Dst.Handle, aspectOf(op.Spec.Format, op.Region.Plane), op.Region)
			case driver.OpDownload:
				rec.CopyImage(false, op.Dst.Handle, op.Dst.Offset+op.DstOffset, op.Src.Handle, aspectOf(op.Spec.Format, op.Region.Plane), op.Region)
			case driver.OpCopyTexture:
				copyLevel(rec, op, int(s.level))
			case driver.OpMips:
				rec.Blit(op.Dst.Handle, op.Spec.Level(int(s.level-1)), op.Spec.Level(int(s.level)))
			}
		}
	}
	d.passExternal(rec, ops, driver.OpHandOver)
}

// copyLevel copies one level of an OpCopyTexture, plane by plane.
func copyLevel(rec vk.Recorder, op *driver.Op, level int) {
	for plane := 0; op.Spec.Format.Plane(plane) != 0; plane++ {
		from := op.Spec.Plane(level, plane)
		to := from
		from.Level -= uint32(op.SrcTop)
		to.Level -= uint32(op.DstTop)
		rec.CopyLevel(op.Src.Handle, op.Dst.Handle, aspectOf(op.Spec.Format, from.Plane), from, to)
	}
}

// Close waits for submitted work and ends what the driver made.
func (d *Driver) Close() error {
	deadline := time.Now().Add(driver.CloseTimeout)
	if d.sparse.pending != 0 { // Only a later fence shows that binds are done.
		if _, err := d.Submit(nil); err != nil && !d.lost.Load() {
			return fmt.Errorf("%w: %w", driver.ErrTimeout, err)
		}
	}
	var failed error
	for _, q := range [...]*queue{&d.transfers.queue, &d.queue} {
		err := q.drain(deadline)
		if errors.Is(err, driver.ErrTimeout) {
			return d.fail("waiting for the last submits", err)
		}
		failed = cmp.Or(failed, err)
	}
	d.closeQueues()
	if d.config.OnClose != nil {
		d.config.OnClose()
	}
	return d.fail("waiting for the last submits", failed)
}
