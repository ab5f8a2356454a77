package engine

import "github.com/resmgr/resmgr/report"

// Pressure is a resmgr.Pressure, and whether there is any.
type Pressure struct {
	VRAM            report.Budget
	Evicted, Excess uint64
	Degraded        int
	Short           bool // a wish was refused, something was evicted, or there is an excess
}

// BeginFrame opens a frame, and returns the pressure since the last.
func (e *Engine) BeginFrame() (Pressure, error) {
	if err := e.enterRender(beginFrameCall); err != nil {
		return Pressure{}, err
	}
	defer e.leaveRender()
	e.core.Lease.SetInFrame(true) // already, as a lease could fall after the frame's evictions
	err := e.beginFrame()
	if err != nil { // no EndFrame will follow
		e.streaming.startGoroutines()
	}
	e.core.Lease.SetInFrame(e.timeline.InFrame)
	return e.streaming.takePressure(), err
}

// beginFrame does the work of BeginFrame. It may unlock.
func (e *Engine) beginFrame() error {
	switch {
	case e.core.Broken != nil:
		return e.core.Broken
	case e.timeline.InFrame:
		return invalid("BeginFrame", "a frame is open already; call EndFrame first")
	}
	if e.timeline.OwesFence() {
		if _, err := e.submit(true); err != nil {
			return err
		}
	}
	if serial := e.timeline.Throttle(e.opts.FramesInFlight); serial != 0 {
		if err := e.awaitSerial(serial); err != nil {
			return err
		}
	}
	if e.alloc.Tick() {
		e.alloc.AskBudgets()
		e.core.FollowDriver()
		e.natives.cache.DropPages(e.core.Lanes.HasPage)
	}
	if err := e.poll(); err != nil {
		return err
	}
	e.showChanges()
	if err := e.growFrameRingAsAsked(); err != nil {
		return err
	}
	if err := e.roundWithFeedback(); err != nil {
		return err
	}
	if err := e.sync(); err != nil {
		return err
	}
	// These two happen under one hold of the lock, so that an object which is
	// replaced is either listed now, or lives until this frame has finished.
	e.natives.listChanges(e.registry)
	e.timeline.InFrame = true
	e.openFeedback()
	return nil
}

// Frame returns the number of the open or the next frame, and how many the GPU has finished.
func (e *Engine) Frame() (current, finished uint64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.timeline.Ended, e.timeline.Finished()
}

// InFrame reports whether a frame is open. It is for the render thread, which alone changes that.
func (e *Engine) InFrame() bool { return e.timeline.InFrame }

// EndFrame closes the frame, even if its fence cannot be placed.
func (e *Engine) EndFrame() error {
	if err := e.enterRender(endFrameCall); err != nil {
		return err
	}
	defer e.leaveRender()
	switch {
	case e.core.Broken != nil:
		return e.core.Broken
	case !e.timeline.InFrame:
		return invalid("EndFrame", "no frame is open; call BeginFrame first")
	}
	e.retirePlainUpTo(e.timeline.Retired()) // what this frame's creates have left
	serial, err := e.submitFrameEnd()
	e.timeline.EndFrame(serial, err == nil)
	e.transfers.EndFrame()
	e.core.EndFrame(e.timeline.Ended, &e.transfers.Totals)
	e.core.Lease.SetInFrame(false)
	e.core.Lease.Update()
	e.streaming.endSpell()
	e.streaming.startGoroutines()
	return err
}

// Flush submits queued transfers and, outside a frame, waits for the memory of pending resources.
func (e *Engine) Flush() error {
	if err := e.enterRender("Flush"); err != nil {
		return err
	}
	defer e.leaveRender()
	if e.core.Broken != nil {
		return e.core.Broken
	}
	e.registry.FlushTrace()
	if !e.timeline.InFrame || e.transfers.Refused() {
		if err := e.awaitUploads(); err != nil {
			return err
		}
	}
	if e.timeline.InFrame {
		return e.sync()
	}
	e.retirePlain()
	if err := e.evictBetweenFrames(); err != nil {
		return err
	}
	last := e.timeline.Open() // what other goroutines release from now on is not waited for
	for {
		if err := e.sync(); err != nil {
			return err
		}
		if e.timeline.Retired() >= last || e.backlog.count(forFence) == 0 {
			if err := e.poll(); err != nil {
				return err
			}
			break
		}
		if more, err := e.reclaim(); err != nil {
			return err
		} else if !more {
			break
		}
	}
	if !e.transfers.Uploading() {
		return nil
	}
	if err := e.awaitUploads(); err != nil { // those of the resources that were pending
		return err
	}
	return e.sync()
}

// evictBetweenFrames ends the spell of what Use gave, and evicts for what needs room. It may unlock.
// In a program that has no frames, it does a whole round.
func (e *Engine) evictBetweenFrames() error {
	if err := e.poll(); err != nil {
		return err
	}
	if e.timeline.Ended > 0 || e.frozen() {
		e.streaming.endSpell()
	} else {
		// Like BeginFrame it waits for the round before, so that the memory of its evictions is back.
		memoryWanted := e.streaming.wishing() || e.tiling.leaving.Len() > 0 || e.core.Starved.Size != 0
		if serial := e.timeline.NextFence(); serial != 0 && memoryWanted {
			if err := e.await(serial); err != nil {
				return err
			}
		}
		e.endObservation()
		err := e.roundWithFeedback()
		e.streaming.takePressure()
		if err != nil {
			return err
		}
	}
	if err := e.placeAwaiting(); !outOfRoom(err) { // else the next round tries again
		return err
	}
	return nil
}

// WaitIdle submits queued transfers, waits for the GPU, and frees all that it can.
func (e *Engine) WaitIdle() error {
	if err := e.enterRender("WaitIdle"); err != nil {
		return err
	}
	defer e.leaveRender()
	e.alloc.TakeStock()
	// The first pass frees the memory of pending resources, and the second uploads them.
	for range 2 {
		if e.core.Broken != nil {
			return e.core.Broken
		}
		if !e.timeline.InFrame && e.backlog.count(forRoom) > 0 {
			if err := e.evictBetweenFrames(); err != nil {
				return err
			}
		}
		if err := e.awaitUploads(); err != nil {
			return err
		}
		serial, err := e.submit(!e.timeline.InFrame)
		if err != nil {
			return err
		}
		if err := e.await(serial); err != nil {
			return err
		}
		if e.backlog.count(forFence)+e.backlog.count(forObject)+e.backlog.count(forSubmit) == 0 {
			break
		}
	}
	e.alloc.Trim()
	return e.poll()
}
