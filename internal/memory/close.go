package memory

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
)

// Closed reports whether Close has begun.
func (c *Core) Closed() bool { return c.Broken == ErrClosed } //nolint:errorlint // it is stored bare

// Close takes the lock, ends everything and writes the findings, once. quiesce
// is told of a lost device and waits for the GPU; free ends the caller's own
// things, and is told whether the GPU is done with them. If it is not, the device's
// Close calls both again.
func (c *Core) Close(quiesce func(lost error) error, free func(idle bool)) error {
	c.Mu.Lock()
	if c.Closed() {
		c.Mu.Unlock()
		return nil
	}
	lost := c.Broken
	c.Broken = ErrClosed
	for c.away > 0 {
		c.back.Wait()
	}
	err := quiesce(lost)
	c.final = c.finish()
	if c.freeIfIdle(err, free) != nil {
		c.dev.Bequeath(func() error {
			c.Mu.Lock()
			defer c.Mu.Unlock()
			return c.freeIfIdle(quiesce(nil), free)
		})
	}
	c.Lease.End()
	c.dev.Release()
	c.Mu.Unlock()
	if c.final.CutOff {
		return err
	}
	return errors.Join(leaked(c.final), err, c.publish(c.final))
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
