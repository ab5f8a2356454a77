//go:build cgo

package gl

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
)

func (d *Driver) submitted() uint64 { return d.completed + uint64(d.fences.Len()) }

// Submit implements driver.Driver. OpenGL cannot take commands back, so some
// operations of a submit that fails may have run; running them again is harmless.
// With no operations it leaves the context's errors unread.
func (d *Driver) Submit(ops []driver.Op) (uint64, error) {
	var err error
	if len(ops) > 0 {
		err = d.execute(ops)
	} else {
		err = d.usable()
	}
	if err != nil {
		return 0, err
	}
	fence := gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
	if fence == 0 {
		return 0, d.failed("placing a fence")
	}
	// A fence that is not flushed may never be reached.
	gl.Flush()
	d.fences.Push(fence)
	return d.submitted(), nil
}

// failed explains a call that has shown its failure by its result.
func (d *Driver) failed(doing string) error {
	return cmp.Or(d.end(doing), d.usable(), errors.New("OpenGL failed while "+doing))
}

// Completed implements driver.Driver.
func (d *Driver) Completed() (uint64, error) {
	err := d.usable()
	for reached := true; err == nil && reached && d.fences.Len() > 0; {
		reached, err = d.await(d.completed+1, 0)
	}
	return d.completed, err
}

// Wait implements driver.Driver.
func (d *Driver) Wait(serial uint64, timeout time.Duration) error {
	if err := d.usable(); err != nil || serial <= d.completed {
		return err
	}
	reached, err := d.await(serial, timeout)
	if err == nil && !reached {
		err = fmt.Errorf("%w: it had %v", driver.ErrTimeout, timeout)
	}
	return err
}

func (d *Driver) await(serial uint64, timeout time.Duration) (reached bool, err error) {
	switch gl.ClientWaitSync(*d.fences.At(int(serial - d.completed - 1)), 0, uint64(max(timeout, 0))) {
	case gl.TIMEOUT_EXPIRED:
		return false, nil
	case gl.ALREADY_SIGNALED, gl.CONDITION_SATISFIED:
		// A reset signals every fence.
		if err := d.usable(); err != nil {
			return false, err
		}
		d.retire(serial)
		return true, nil
	}
	return false, d.failed("waiting for a fence")
}

func (d *Driver) retire(serial uint64) {
	for ; d.completed < serial; d.completed++ {
		gl.DeleteSync(d.fences.Pop())
	}
}
