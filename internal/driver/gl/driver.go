//go:build cgo

package gl

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/gl/glcontext"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Driver is a driver.Driver on one context.
type Driver struct {
	// Constant once attached.
	context     glcontext.Context
	release     func() // ends a context of the driver's own; nil if it is the application's
	onMessage   func(string)
	resetStatus func() uint32 // nil unless the context tells of resets
	info        driver.Info
	can         abilities
	most        limits
	freeQuery   uint32 // see freeMemoryQuery
	formats     map[pixel.Format]*formats.GL

	shared *sharedContext // nil unless there is one

	abandoned atomic.Bool // something was to be deleted while the context was elsewhere

	// The render thread's.
	state       state
	blocks      map[uint64][]byte // every block by its handle, with its memory in RAM if it has any
	lastUnnamed uint64
	fences      fifo.Queue[uintptr] // those after completed
	completed   uint64
	lost        error
}

// Info implements driver.Driver.
func (d *Driver) Info() *driver.Info { return &d.info }

var errElsewhere = fmt.Errorf("%w: make render-thread calls on the goroutine that attached or opened the device, under runtime.LockOSThread, and with no other context made current since", ErrNoContext)

// usable says why no call can be made to OpenGL now, if so.
func (d *Driver) usable() error {
	if !d.context.IsCurrent() {
		return errElsewhere
	}
	if d.lost == nil && d.resetStatus != nil {
		if status := d.resetStatus(); status != gl.NO_ERROR {
			d.lost = fmt.Errorf("%w: the GPU was reset (%s)", driver.ErrDeviceLost, codeName(status))
		}
	}
	return d.lost
}

// begin starts calls whose errors end will collect. Any that are pending now
// are the application's, and reading them clears them, so they are passed on.
func (d *Driver) begin() error {
	if err := d.usable(); err != nil {
		return err
	}
	for code := d.nextError(); code != gl.NO_ERROR; code = d.nextError() {
		d.onMessage("the application left " + codeName(code) + " pending; resmgr had to clear it to see its own errors")
	}
	return d.lost
}

// end restores the application's state, and returns what has failed since begin.
func (d *Driver) end(doing string) (err error) {
	d.state.restore()
	for code := d.nextError(); code != gl.NO_ERROR; code = d.nextError() {
		if code == gl.OUT_OF_MEMORY {
			err = fmt.Errorf("%w: GL_OUT_OF_MEMORY while %s", driver.ErrOutOfMemory, doing)
		} else if err == nil {
			err = fmt.Errorf("OpenGL gave %s while %s", codeName(code), doing)
		}
	}
	if d.lost != nil {
		return d.lost
	}
	return err
}

// nextError is glGetError, but ends at a lost context, which may repeat its error for ever.
func (d *Driver) nextError() uint32 {
	code := gl.GetError()
	if code == gl.CONTEXT_LOST {
		d.lost = fmt.Errorf("%w: GL_CONTEXT_LOST", driver.ErrDeviceLost)
		return gl.NO_ERROR
	}
	return code
}

var codeNames = map[uint32]string{
	gl.INVALID_ENUM:                  "GL_INVALID_ENUM",
	gl.INVALID_VALUE:                 "GL_INVALID_VALUE",
	gl.INVALID_OPERATION:             "GL_INVALID_OPERATION",
	gl.STACK_OVERFLOW:                "GL_STACK_OVERFLOW",
	gl.STACK_UNDERFLOW:               "GL_STACK_UNDERFLOW",
	gl.OUT_OF_MEMORY:                 "GL_OUT_OF_MEMORY",
	gl.INVALID_FRAMEBUFFER_OPERATION: "GL_INVALID_FRAMEBUFFER_OPERATION",
	gl.GUILTY_CONTEXT_RESET:          "GL_GUILTY_CONTEXT_RESET",
	gl.INNOCENT_CONTEXT_RESET:        "GL_INNOCENT_CONTEXT_RESET",
	gl.UNKNOWN_CONTEXT_RESET:         "GL_UNKNOWN_CONTEXT_RESET",
}

func codeName(code uint32) string {
	if name, ok := codeNames[code]; ok {
		return name
	}
	return fmt.Sprintf("error %#x", code)
}

// Close implements driver.Driver.
func (d *Driver) Close() error {
	if !d.context.IsCurrent() {
		return fmt.Errorf("closing the device: %w: %w", driver.ErrWrongThread, errElsewhere)
	}
	err := d.Wait(d.submitted(), driver.CloseTimeout)
	if errors.Is(err, driver.ErrTimeout) {
		return fmt.Errorf("closing the device: %w", err)
	}
	if errors.Is(err, driver.ErrDeviceLost) {
		err = nil
	}
	d.retire(d.submitted())
	if d.abandoned.Load() {
		err = errors.Join(err, fmt.Errorf("%d blocks could not be freed: %w", len(d.blocks), errElsewhere))
	} else if n := len(d.blocks); n > 0 {
		d.onMessage(fmt.Sprintf("%d blocks were never freed", n))
	}
	if d.shared != nil {
		err = errors.Join(err, d.shared.close())
	}
	if d.release != nil {
		d.release()
	}
	return err
}
