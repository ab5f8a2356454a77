package engine

import (
	"errors"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

// sourceGrace is the most that Close waits for the Sources that streaming is reading.
const sourceGrace = 2 * time.Second

// Close waits for the GPU, reports its findings, and frees everything.
func (e *Engine) Close() error {
	if err := e.enterRender("Close"); err != nil {
		return err
	}
	e.mu.Unlock()
	err := e.core.Close(e.opts.Timeout/2, e.quiesce, e.freeAll)
	e.mu.Lock()
	e.leaveRender()
	return err
}

// quiesce waits for Sources and uploads, and for all that has been submitted. It may unlock.
func (e *Engine) quiesce(lost error) error {
	e.natives.cache.ForgetAll()
	deadline := time.Now().Add(min(e.opts.Timeout/4, sourceGrace))
	e.tiling.awaitReads(deadline)
	e.streaming.awaitLoads(time.Until(deadline))
	if err := e.transfers.StopUploads(); err != nil {
		return err
	}
	if lost != nil {
		return lost
	}
	e.mu.Unlock()
	arrived, err := e.drain()
	e.mu.Lock()
	e.finishReads(arrived)
	return err
}

// drain waits for the GPU, and counts the reads that have arrived. It runs without the lock.
func (e *Engine) drain() (arrived int, err error) {
	serial, err := e.drv.Submit(nil) // queued writes no longer matter
	if err != nil && !errors.Is(err, driver.ErrDeviceLost) {
		// A fence takes next to nothing, so a failure is likely to pass.
		serial, err = e.drv.Submit(nil)
	}
	if err == nil {
		err = e.drv.Wait(serial, e.opts.Timeout)
	}
	if err == nil {
		arrived, _ = e.reads.copyOut(serial, e.alloc) // a Read that does not arrive gives ErrClosed
	}
	return arrived, err
}

// freeAll ends everything, but for what the device may still need if it is not idle. It can be called again.
func (e *Engine) freeAll(idle bool) {
	e.retirePlain()
	e.showChanges()
	for _, holder := range e.registry.All() {
		if !e.registry.Resource(holder.Resource).Raw() {
			e.release(holder)
		}
	}
	e.transfers.DropCommitted()
	e.closeHostMemory()
	for b := range e.reads.abandon {
		e.retire(b)
	}
	if !idle {
		return
	}
	e.destroy(&e.staging.uploads)
	e.destroy(&e.staging.reads)
	e.destroy(&e.frameRing.backing)
	e.freeFeedbackBuffer(e.destroy)
	e.retirement.finish(e.timeline.Open())
}

// closeHostMemory unmaps the memory of payloads and copies, once no Source or upload can still use it.
func (e *Engine) closeHostMemory() {
	if e.core.Closed() && e.core.Quiet() && len(e.streaming.loads)+e.tiling.reading == 0 && !e.transfers.Uploading() {
		e.transfers.Close()
		e.spill.Close()
	}
}
