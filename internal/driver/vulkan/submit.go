//go:build cgo

package vulkan

import (
	"errors"
	"fmt"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// maxIdle bounds the batches kept for reuse, so that a burst of submits does not hold memory for good.
const maxIdle = 64

func (d *Driver) submitted() uint64 { return d.completed + uint64(len(d.flying)-d.head) }

// Submit queues the operations and a fence.
func (d *Driver) Submit(ops []driver.Op) (uint64, error) {
	if d.lost.Load() {
		return 0, driver.ErrDeviceLost
	}
	b, err := d.takeBatch()
	if err != nil {
		return 0, d.fail("making a command buffer", err)
	}
	if len(ops) > 0 {
		err = d.record(b, ops)
	}
	if err == nil {
		d.config.Handles.QueueLock.Lock()
		err = d.device.Submit(d.config.Handles.Queue, b, len(ops) > 0)
		d.config.Handles.QueueLock.Unlock()
	}
	if err != nil {
		d.device.DestroyBatch(d.pool, b)
		return 0, d.fail("submitting transfers", err)
	}
	if d.head > len(d.flying)/2 {
		d.flying, d.head = d.flying[:copy(d.flying, d.flying[d.head:])], 0
	}
	d.flying = append(d.flying, b)
	return d.submitted(), nil
}

func (d *Driver) takeBatch() (vk.Batch, error) {
	if len(d.idle) == 0 {
		if _, err := d.Completed(); err != nil {
			return vk.Batch{}, err
		}
	}
	if last := len(d.idle) - 1; last >= 0 {
		b := d.idle[last]
		d.idle = d.idle[:last]
		return b, nil
	}
	return d.device.CreateBatch(d.pool)
}

func (d *Driver) record(b vk.Batch, ops []driver.Op) error {
	p := &d.plan
	p.build(ops)
	rec, err := d.device.Begin(b)
	if err != nil {
		return err
	}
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
	return rec.End()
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

// retire waits so long for the oldest submit, and reports whether it is complete.
func (d *Driver) retire(timeout time.Duration) (bool, error) {
	b := d.flying[d.head]
	done, err := d.device.Wait(b, uint64(max(timeout, 0)))
	if !done {
		return false, d.fail("waiting for a fence", err)
	}
	d.head++
	d.completed++
	if len(d.idle) < maxIdle {
		d.idle = append(d.idle, b)
	} else {
		d.device.DestroyBatch(d.pool, b)
	}
	return true, nil
}

// Completed returns the highest serial reached.
func (d *Driver) Completed() (uint64, error) {
	if d.lost.Load() {
		return d.completed, driver.ErrDeviceLost
	}
	for d.head < len(d.flying) {
		if done, err := d.retire(0); !done {
			return d.completed, err
		}
	}
	return d.completed, nil
}

// Wait returns once the serial is reached.
func (d *Driver) Wait(serial uint64, timeout time.Duration) error {
	if d.lost.Load() {
		return driver.ErrDeviceLost
	}
	if serial > d.submitted() {
		return fmt.Errorf("vulkan: submit %d was never made: %w", serial, driver.ErrTimeout)
	}
	for start := time.Now(); d.completed < serial; {
		if done, err := d.retire(max(timeout, 0) - time.Since(start)); err != nil {
			return err
		} else if !done {
			return driver.ErrTimeout
		}
	}
	return nil
}

// Close waits for submitted work and ends what the driver made. Every fence is
// waited for even on a lost device, where the wait is short and makes it safe to destroy.
func (d *Driver) Close() error {
	var failed error
	deadline := time.Now().Add(driver.CloseTimeout)
	for _, b := range d.flying[d.head:] {
		switch done, err := d.device.Wait(b, uint64(max(time.Until(deadline), 0))); {
		case err == nil && !done && !d.lost.Load():
			return d.fail("waiting for the last submits", driver.ErrTimeout)
		case err != nil && !errors.Is(err, driver.ErrDeviceLost):
			failed = err
		}
	}
	for _, b := range append(d.idle, d.flying[d.head:]...) {
		d.device.DestroyBatch(d.pool, b)
	}
	d.idle, d.flying, d.head = nil, nil, 0
	d.device.DestroyPool(d.pool)
	if d.config.OnClose != nil {
		d.config.OnClose()
	}
	return d.fail("waiting for the last submits", failed)
}
