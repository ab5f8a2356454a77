package engine

import (
	"cmp"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file is the render thread's traffic with the GPU: submitting, and acting on what has finished.

// commitWrites hands the writes of a resource to the next submit.
func (e *Engine) commitWrites(id registry.ID) {
	if res := &e.resources[id]; !res.writes.Empty() {
		if e.transfers.Unacquired(&res.writes) {
			e.answerPeek(id)
		}
		spec := e.residentSpec(id)
		e.transfers.Commit(&res.writes, res.object, &spec)
		res.transferred = e.timeline.Open()
		e.backlog.put(id, res.queue())
	}
}

// commitAllWrites leaves out the resources that are still arriving. A caller that needs one commits it by itself.
func (e *Engine) commitAllWrites() {
	e.commitPlain()
	for id := range e.backlog.each(forSubmit) {
		if !e.arriving(&e.resources[id]) {
			e.commitWrites(id)
		}
	}
}

// submit sends all queued writes, the extra operations and a fence. It may unlock.
// With seal, that fence also retires what was released so far.
func (e *Engine) submit(seal bool, extra ...driver.Op) (uint64, error) {
	e.commitAllWrites()
	var epoch timeline.Epoch
	if seal {
		epoch = e.timeline.Seal()
		e.core.Lanes.SetEpochs(&e.timeline)
	}
	serial, err := e.transfers.Submit(extra...)
	if err == nil {
		e.core.Lanes.Sent()
	}
	if err == nil && seal {
		e.timeline.Fence(epoch, serial)
	}
	return serial, e.core.Note(err)
}

// sync polls, and submits if there is a reason to. It may unlock.
// The reasons are queued writes and, outside a frame, released memory or a last frame that has no fence yet.
func (e *Engine) sync() error {
	if err := e.poll(); err != nil {
		return err
	}
	e.commitAllWrites()
	outside := !e.timeline.InFrame
	needsFence := outside && (e.timeline.OwesFence() || !e.timeline.Fenced(max(e.retirement.newest(), e.core.Lanes.Newest())))
	if !e.transfers.Behind() && !needsFence {
		e.transfers.CaughtUp() // the writes that it counted may have gone with their resources
		return nil
	}
	_, err := e.submit(outside)
	return err
}

// poll acts on the GPU's progress, without waiting for it. It may unlock.
func (e *Engine) poll() error {
	e.mu.Unlock()
	serial, err := e.drv.Completed()
	arrived := 0
	if err == nil {
		arrived, err = e.reads.copyOut(serial, e.alloc)
	}
	e.mu.Lock()
	e.finishReads(arrived)
	if err == nil {
		err = e.transfers.RetryUploads()
	}
	if err != nil {
		return e.core.Note(err)
	}
	e.transfers.Reached(serial)
	e.timeline.Held = e.transfers.Held()
	if held := e.tiling.progress(serial); held != 0 {
		e.timeline.Held = min(held, cmp.Or(e.timeline.Held, held))
	}
	e.timeline.Reached(serial)
	e.core.Lanes.SetEpochs(&e.timeline)
	if e.retirement.finish(e.timeline.Retired()) {
		e.passFences()
	}
	for id := range e.backlog.each(forObject) {
		if e.core.Broken != nil {
			break
		}
		e.makeObject(id)
	}
	return e.core.Broken
}

// await waits for a serial and for the memory that it gives back, and then polls. It may unlock.
func (e *Engine) await(serial uint64) error {
	if closing := e.tiling.closing; len(closing) > 0 && closing[0].epoch <= e.timeline.DueAt(serial) {
		if err := e.tiling.drain(); err != nil {
			return err
		}
	}
	return e.awaitSerial(serial)
}

// awaitSerial is await, but leaves the unbinding of tiles to later rounds. It may unlock.
func (e *Engine) awaitSerial(serial uint64) error {
	e.mu.Unlock()
	err := e.drv.Wait(serial, e.opts.Timeout)
	e.mu.Lock()
	if err == nil {
		err = e.transfers.AwaitEpoch(e.timeline.DueAt(serial))
	}
	if err != nil {
		return e.core.Note(err)
	}
	return e.poll()
}

// reclaim waits for the next released memory to come back. It may unlock.
// It reports false if none can before the open frame ends.
func (e *Engine) reclaim() (bool, error) {
	e.retirePlain()
	if e.timeline.NextFence() == 0 {
		if e.timeline.InFrame || e.retirement.count() == 0 {
			return false, nil
		}
		if _, err := e.submit(true); err != nil {
			return false, err
		}
	}
	return true, e.await(e.timeline.NextFence())
}
