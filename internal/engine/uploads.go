package engine

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file ties the Engine to the uploads that bypass the main queue: see package transfer.

// startUpload has the content of a resource whose object has just been made go by the device's Uploaders, if they take it.
func (e *Engine) startUpload(id registry.ID) {
	if res := &e.resources[id]; !res.writes.Empty() && res.object.Handle != 0 && e.uploaders != (driver.Uploaders{}) {
		spec := e.residentSpec(id)
		if spec.Shared == 0 { // shared memory has one owner here, the main queue
			e.transfers.Divert(&res.writes, res.object, &spec, e.fills(&spec))
			e.transfers.StartUploads()
		}
	}
}

// fills reports whether the device's Filler takes a resource.
func (e *Engine) fills(spec *driver.Spec) bool {
	return e.uploaders.Filler != nil && spec.Shape != driver.Buffer && spec.Shared == 0 && e.uploaders.Filler.Fills(*spec)
}

// arriving reports whether a resource's first content is on its way, and the main queue need not wait for it.
func (e *Engine) arriving(res *resource) bool {
	return !res.handedOut && e.transfers.Underway(&res.writes)
}

// awaitUploads waits for all uploads that have been started. It may unlock.
func (e *Engine) awaitUploads() error { return e.core.Note(e.transfers.AwaitUploads()) }

// fillTexture has the creating goroutine copy the content straight into a new texture. It may unlock.
func (e *Engine) fillTexture(c *Creation, data []byte) error {
	e.mu.Unlock()
	err := e.uploaders.Filler.Fill(c.object, *c.residentSpec(), data)
	e.mu.Lock()
	e.transfers.Discard(c.payload)
	c.payload, c.filledSize = transfer.Payload{}, uint64(len(data))
	return err
}

// startSoon starts the goroutines of streaming. Where its loads and its upload together could take every
// core, those of a frame's round wait for EndFrame, or the render thread would queue behind them in mid-frame.
func (st *streaming) startSoon() {
	if !st.fewCores || !st.inRound || st.e.rendering != beginFrameCall {
		st.startGoroutines()
	}
}

func (st *streaming) startGoroutines() {
	st.e.transfers.StartUploads()
	for _, start := range st.unstarted {
		start()
	}
	st.unstarted = slices.Delete(st.unstarted, 0, len(st.unstarted))
}
