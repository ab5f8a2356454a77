package resmgr

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/report"
)

// State says whether a resource is on the device.
type State uint8

const (
	// Pending means that the resource has its content, but no
	// native object yet: the GPU still uses that place, evictions have yet to make
	// room or, on OpenGL, the render thread has not run since. Or its
	// first content is still on its way through a transfer queue or a shared context.
	// Writes are queued, and Use waits if it must.
	Pending State = iota + 1
	// Ready means that Use gives the resource without waiting for memory.
	Ready
	// Partial means that an Evictable texture lacks its largest levels.
	Partial
	// Evicted means that an Evictable texture has only its tail, or that another
	// Evictable resource is not on the device at all.
	Evicted
	// Failed means that a Pending resource could not be made, or that an evicted
	// one's content could not be read again. WaitResident gives the cause, as does
	// Use unless it has levels to show. The handle is still to be released.
	Failed
)

// String returns the state's name in lower case.
func (s State) String() string {
	if names := [...]string{Pending: "pending", Ready: "ready", Partial: "partial", Evicted: "evicted", Failed: "failed"}; s != 0 && int(s) < len(names) {
		return names[s]
	}
	return fmt.Sprintf("State(%d)", uint8(s))
}

// State says whether a resource is on the device.
func (m *Manager) State(r Resource) (State, error) {
	status, err := m.engine.Status(handleOf(r))
	return State(status), err
}

// Source gives a resource's content, laid out as NewTexture or NewBuffer takes
// it. It is an io.ReaderAt, so a file, a section of one or a bytes.Reader will do.
//
// Creating the resource reads all of the content, in one call, on the creating
// goroutine. An Evictable resource keeps its Source, and reads levels from it again
// on other goroutines, so keep it readable and unchanged for the resource's life.
// One that hangs there holds up no other resource, and a finding names it.
type Source interface {
	ReadAt(p []byte, offset int64) (n int, err error)
}

var errNilSource = invalid("Source", "it is nil")

// Pressure says that vram, or a category, was short in the frame that is beginning.
type Pressure struct {
	VRAM report.Budget
	// Evicted is the bytes that were evicted since the frame before.
	Evicted uint64
	// Degraded is how many resources that frame used at less than the level they want.
	Degraded int
	// Excess is how far vram stays above its limit with all evicted that can be.
	// Only releasing resources brings it down.
	Excess uint64
}

// Prefetch asks for an Evictable resource to be brought back before it is used,
// from memory that is free or unused. It also has a Source that failed tried again.
// Like Hint and Pin, it does nothing to any other resource.
func (m *Manager) Prefetch(r Resource) error {
	return m.engine.Prefetch(handleOf(r))
}

// Hint gives the finest level of an Evictable texture that the program needs; it
// is 0 at first. Finer ones are not brought back, and are the first to go.
func (m *Manager) Hint(t Texture, level int) error {
	if level < 0 {
		return invalid("level", "%d is negative", level)
	}
	return m.engine.Hint(t.texture, level)
}

// UseFeedback returns the storage buffer in which shaders record what they wanted, with the
// functions of shaders/resmgr.glsl. The first call makes it, and it never changes. EndFrame has
// it read back and cleared, and a later BeginFrame takes it as Requests. Render thread or,
// inside a frame, any goroutine; on OpenGL the first call is the render thread's.
func (m *Manager) UseFeedback() (native NativeBuffer, err error) {
	var n engine.Native
	err = m.engine.UseFeedback(&n)
	native.set(&n)
	return native, err
}

// FeedbackID returns the number, never 0, that a shader passes to resmgrFeedback for a texture.
// It stays through Move and Replace, and handles from Retain share it. From now on the texture
// wants only the levels that are asked for: see Request. If Options.FeedbackSize has no
// room for another, the error matches errors.ErrUnsupported.
func (m *Manager) FeedbackID(t Texture) (uint32, error) {
	return m.engine.FeedbackID(t.texture)
}

// Request asks for r.Level of a texture, and for the coarser ones, as a shader's feedback does. Of a
// virtual texture it asks for the box r alone. It counts as a use, so repeat it in each frame that needs the level.
// From then on the texture wants the finest level that was lately asked for, but none finer than
// its Hint, and its tail if there was none. A level past its last stands for the last, as in Hint,
// except that a virtual texture gives ErrInvalid.
func (m *Manager) Request(t Texture, r Region) error {
	return m.engine.Request(t.texture, engine.Region(r))
}

// Pin has all of an Evictable resource brought back and kept, until Unpin or the
// release of this handle. It gives ErrOverBudget if pins, mip tails and resources
// that are not Evictable would alone exceed a budget.
func (m *Manager) Pin(r Resource) error {
	return m.engine.Pin(handleOf(r))
}

// Unpin undoes Pin.
func (m *Manager) Unpin(r Resource) error {
	return m.engine.Unpin(handleOf(r))
}

// WaitResident returns once all of a resource is on the device, evicting others
// if need be. It counts as a use, and it gives the error of a Source that has
// vanished or changed. Render thread.
func (m *Manager) WaitResident(r Resource) error {
	return m.engine.WaitResident(handleOf(r))
}

// Streaming reports whether levels are still on their way, or may yet be. Once it
// is false, drawing the same frame again gives the same picture.
//
// After UseFeedback, only a frame's feedback can tell. So between frames, if all else
// has settled, it waits for the frames in flight; on OpenGL only the render thread can.
// Inside a frame it never waits, and goes by the feedback that has arrived.
func (m *Manager) Streaming() bool {
	return m.engine.Streaming()
}
