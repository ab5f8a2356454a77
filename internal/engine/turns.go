package engine

import "sync"

// turns lets one call at a time do the render thread's work. Two calls that are for the render thread alone
// must not meet, and the second gets an error. Inside a frame any goroutine may make a recording call, and those wait for their turn.
type turns struct {
	rendering string // the call whose turn it is, if any
	recording bool   // that is a call which others wait for: a recording call inside a frame, or Streaming
	turnEnded sync.Cond
}

const (
	beginFrameCall = "BeginFrame"
	endFrameCall   = "EndFrame"
)

// enterRender takes the lock for a render-thread call. If it returns nil, leaveRender must follow.
func (e *Engine) enterRender(call string) error {
	e.mu.Lock()
	for e.recording {
		e.turnEnded.Wait()
	}
	if err := e.takeTurn(call); err != nil {
		e.mu.Unlock()
		return err
	}
	return nil
}

// enterRecording is enterRender for a recording call.
func (e *Engine) enterRecording(call string) error {
	e.mu.Lock()
	if err := e.awaitTurn(call); err != nil {
		e.mu.Unlock()
		return err
	}
	return nil
}

// awaitTurn starts the turn of a recording call. It may unlock.
func (e *Engine) awaitTurn(call string) error {
	for e.recording || e.rendering != "" && e.rendering != endFrameCall && e.timeline.InFrame {
		e.turnEnded.Wait()
	}
	if err := e.takeTurn(call); err != nil {
		return err
	}
	e.recording = e.timeline.InFrame
	return nil
}

func (e *Engine) takeTurn(call string) error {
	if e.rendering != "" {
		return invalid(call, "another goroutine is in %s; make render-thread calls from one goroutine at a time", e.rendering)
	}
	e.rendering = call
	return nil
}

func (e *Engine) endTurn() {
	e.rendering, e.recording = "", false
	e.turnEnded.Broadcast()
}

func (e *Engine) leaveRender() {
	e.endTurn()
	e.unlock()
}
