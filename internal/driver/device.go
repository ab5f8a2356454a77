package driver

import (
	"errors"
	"fmt"
	"sync"
)

// Errors of a Device's life cycle.
var (
	ErrClosed = errors.New("the device is closed")
	ErrInUse  = errors.New("the device is still in use: close its Manager or Allocator first")
	// ErrWrongThread means that a call did nothing, and can be made again on the render thread.
	ErrWrongThread = errors.New("not on the render thread")
)

// Device is a driver and a count of its users. The public device.Device is
// defined as this type, so packages of this module convert between the two,
// while programs see no field of it.
type Device struct {
	_ [0]func() // not comparable, so that it can gain any field

	driver Driver
	// Both are set before the device is used.
	ownProfile, alone bool

	mu     sync.Mutex
	users  int
	closed bool
	left   []func() error // see Bequeath
}

// NewDevice wraps an open driver.
func NewDevice(d Driver) *Device { return &Device{driver: d} }

// Driver returns the driver, without counting a user.
func (d *Device) Driver() Driver { return d.driver }

// SetOwnProfile keeps RESMGR_PROFILE from replacing the profiles of the device's users.
func (d *Device) SetOwnProfile() { d.ownProfile = true }

// OwnProfile reports whether SetOwnProfile was called.
func (d *Device) OwnProfile() bool { return d.ownProfile }

// SetAlone keeps RESMGR_SOCKET from joining to a daemon those users who do not ask to share.
func (d *Device) SetAlone() { d.alone = true }

// Alone reports whether SetAlone was called.
func (d *Device) Alone() bool { return d.alone }

// Acquire returns the driver, and keeps it open until the matching Release.
func (d *Device) Acquire() (Driver, error) {
	if d == nil || d.driver == nil {
		return nil, errors.New("no device: open one with package vulkan, opengl or sim")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, ErrClosed
	}
	d.users++
	return d.driver, nil
}

// Release undoes one Acquire.
func (d *Device) Release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.users--
}

// Bequeath leaves to Close what a user could not free, since the GPU had not
// finished with it. The user calls it before Release. If free fails, it is called again.
func (d *Device) Bequeath(free func() error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.left = append(d.left, free)
}

// Close closes the driver, once, unless it has users or the GPU has not finished.
func (d *Device) Close() error {
	if d == nil || d.driver == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed:
		return nil
	case d.users > 0:
		return ErrInUse
	}
	for ; len(d.left) > 0; d.left = d.left[1:] {
		if err := d.left[0](); err != nil {
			return fmt.Errorf("the device stays open, as the GPU may still use its memory: %w", err)
		}
	}
	err := d.driver.Close()
	d.closed = !errors.Is(err, ErrWrongThread) && !errors.Is(err, ErrTimeout)
	return err
}
