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

// queue is a VkQueue, and the batches that have been submitted to it.
type queue struct {
	d         *Driver
	handle    uintptr
	pool      uint64
	semaphore uint64       // takes the serials of submits that other queues wait for; 0 without timelines
	awaited   *otherQueues // work elsewhere that its serials stand for too; may be nil
	idle      []vk.Batch
	flying    []vk.Batch // from head on, the submits after completed
	head      int
	completed uint64
}

func (d *Driver) openQueues() error {
	h := &d.config.Handles
	d.awaited = &d.others
	if err := d.open(d, h.Queue, h.QueueFamily); err != nil || h.TransferQueue == 0 {
		return err
	}
	return d.transfers.open(d, h.TransferQueue, h.TransferFamily)
}

func (d *Driver) closeQueues() {
	d.close()
	d.transfers.close()
	d.sparse.close(d.device)
}

func (q *queue) open(d *Driver, handle uintptr, family uint32) error {
	pool, err := d.device.CreatePool(family)
	if err != nil {
		return d.fail("making a command pool", err)
	}
	q.d, q.handle, q.pool = d, handle, pool
	if d.config.Handles.Features.TimelineSemaphore {
		q.semaphore, err = d.device.CreateTimeline()
	}
	return d.fail("making a timeline semaphore", err)
}

// close ends what open and the submits have made, if anything.
func (q *queue) close() {
	if q.handle == 0 {
		return
	}
	device := q.d.device
	for _, b := range append(q.idle, q.flying[q.head:]...) {
		device.DestroyBatch(q.pool, b)
	}
	q.idle, q.flying, q.head = nil, nil, 0
	device.DestroyPool(q.pool)
	if q.semaphore != 0 {
		device.DestroySemaphore(q.semaphore)
	}
}

func (q *queue) submitted() uint64 { return q.completed + uint64(len(q.flying)-q.head) }

// submit queues a fence and, if there are commands, what record writes. With signal, the semaphore then takes the serial.
func (q *queue) submit(commands bool, waits []vk.Point, signal bool, record func(vk.Recorder)) (uint64, error) {
	d := q.d
	if d.lost.Load() {
		return 0, driver.ErrDeviceLost
	}
	b, err := q.takeBatch()
	if err != nil {
		return 0, d.fail("making a command buffer", err)
	}
	if commands {
		var rec vk.Recorder
		if rec, err = d.device.Begin(b); err == nil {
			record(rec)
			err = rec.End()
		}
	}
	var done vk.Point
	if signal {
		done = vk.Point{Semaphore: q.semaphore, Value: q.submitted() + 1}
	}
	if err == nil {
		d.config.Handles.QueueLock.Lock()
		err = d.device.Submit(q.handle, b, commands, waits, done)
		d.config.Handles.QueueLock.Unlock()
	}
	if err != nil {
		d.device.DestroyBatch(q.pool, b)
		return 0, d.fail("submitting transfers", err)
	}
	if q.head > len(q.flying)/2 {
		q.flying, q.head = q.flying[:copy(q.flying, q.flying[q.head:])], 0
	}
	q.flying = append(q.flying, b)
	return q.submitted(), nil
}

func (q *queue) takeBatch() (vk.Batch, error) {
	if len(q.idle) == 0 {
		if _, err := q.Completed(); err != nil {
			return vk.Batch{}, err
		}
	}
	if last := len(q.idle) - 1; last >= 0 {
		b := q.idle[last]
		q.idle = q.idle[:last]
		return b, nil
	}
	return q.d.device.CreateBatch(q.pool)
}

// retire waits so long for the oldest submit, and reports whether it is complete.
func (q *queue) retire(timeout time.Duration) (bool, error) {
	d, b := q.d, q.flying[q.head]
	done, err := d.device.Wait(b, uint64(max(timeout, 0)))
	if done && q.awaited != nil && q.semaphore != 0 {
		done, err = q.awaited.reach(d.device, q.completed+1, timeout)
	}
	if !done {
		return false, d.fail("waiting for a fence", err)
	}
	q.head++
	q.completed++
	if len(q.idle) < maxIdle {
		q.idle = append(q.idle, b)
	} else {
		d.device.DestroyBatch(q.pool, b)
	}
	return true, nil
}

// Completed returns the highest serial reached.
func (q *queue) Completed() (uint64, error) {
	if q.d.lost.Load() {
		return q.completed, driver.ErrDeviceLost
	}
	for q.head < len(q.flying) {
		if done, err := q.retire(0); !done {
			return q.completed, err
		}
	}
	return q.completed, nil
}

// Wait returns once the serial is reached.
func (q *queue) Wait(serial uint64, timeout time.Duration) error {
	if q.d.lost.Load() {
		return driver.ErrDeviceLost
	}
	if serial > q.submitted() {
		return fmt.Errorf("vulkan: submit %d was never made: %w", serial, driver.ErrTimeout)
	}
	for start := time.Now(); q.completed < serial; {
		if done, err := q.retire(max(timeout, 0) - time.Since(start)); err != nil {
			return err
		} else if !done {
			return driver.ErrTimeout
		}
	}
	return nil
}

// drain waits for every fence, even on a lost device, where the wait is short and makes it safe to destroy.
func (q *queue) drain(deadline time.Time) (failed error) {
	for _, b := range q.flying[q.head:] {
		switch done, err := q.d.device.Wait(b, uint64(max(time.Until(deadline), 0))); {
		case err == nil && !done && !q.d.lost.Load():
			return driver.ErrTimeout
		case err != nil && !errors.Is(err, driver.ErrDeviceLost):
			failed = err
		}
	}
	return failed
}
