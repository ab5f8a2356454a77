package memory

import (
	"errors"
	"fmt"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

// Closed reports whether Close has begun.
func (c *Core) Closed() bool { return c.Broken == ErrClosed } //nolint:errorlint // it is stored bare

var errStuck = fmt.Errorf("a call on another goroutine, such as a create that reads its Source, has not returned: %w", driver.ErrTimeout)

// Close takes the lock, ends everything and writes the findings, once. It waits so
// long for calls on other goroutines. quiesce is told of a lost device and waits for
// the GPU; free ends the caller's own things, and is told whether the GPU and those calls
// are done with them. If they are not, the device's Close calls both again.
func (c *Core) Close(patience time.Duration, quiesce func(lost error) error, free func(idle bool)) error {
	c.Mu.Lock()
	if c.Closed() {
		c.Mu.Unlock()
		return nil
	}
	lost := c.Broken
	c.Broken = ErrClosed
	c.Lanes.Shut()
	settle := func(lost error) error {
		if !c.awaitQuiet(patience) {
			return errStuck
		}
		return quiesce(lost)
	}
	err := settle(lost)
	c.final = c.finish()
	if c.freeIfIdle(err, free) != nil {
		c.dev.Bequeath(func() error {
			defer c.Alloc.EmptyTrash()
			c.Mu.Lock()
			defer c.Mu.Unlock()
			return c.freeIfIdle(settle(nil), free)
		})
	}
	c.Mu.Unlock()

	// The lease and the device are given up only once the driver has the memory back.
	c.Alloc.EmptyTrash()
	c.closeTrace()
	c.Mu.Lock()
	c.Lease.End()
	c.Mu.Unlock()
	c.dev.Release()
	if c.final.CutOff {
		return err
	}
	return errors.Join(leaked(c.final), err, c.publish(c.final))
}

// awaitQuiet waits so long for the Core to be Quiet, and reports whether it is. It may unlock.
func (c *Core) awaitQuiet(most time.Duration) bool {
	late := false
	timer := time.AfterFunc(most, func() {
		c.Mu.Lock()
		defer c.Mu.Unlock()
		late = true
		c.back.Broadcast()
	})
	defer timer.Stop()
	for !c.Quiet() || c.Lanes.Busy() {
		if late {
			return false
		}
		c.back.Wait()
	}
	return true
}

// freeIfIdle takes the result of waiting for the GPU, and returns it if the GPU
// may still use the memory. Work on a lost device counts as finished.
func (c *Core) freeIfIdle(waited error, free func(idle bool)) error {
	if waited != nil && !errors.Is(waited, driver.ErrDeviceLost) {
		free(false)
		return waited
	}
	free(true)
	for _, holder := range c.Registry.All() {
		c.freeRaw(holder)
	}
	c.Alloc.Close()
	return nil
}
