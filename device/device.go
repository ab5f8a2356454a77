// Package device is a GPU as resmgr sees it, which its subpackages open, and the
// Allocator, which gives memory to Vulkan objects that a program creates itself.
//
// An Allocator's errors match those of package resmgr, such as ErrOverBudget,
// ErrStaleHandle and ErrLeaked, as well as the ones here.
package device

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
)

// Errors that come from a device, to be tested with errors.Is.
var (
	// ErrOutOfMemory means that the driver, or a full custom pool, refused memory that the budget allowed.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrLost means that the device has stopped for good. Close still reports and frees.
	ErrLost = driver.ErrDeviceLost
	// ErrTimeout means that a wait for the device gave up. Nothing was lost, and the call can be repeated.
	ErrTimeout = driver.ErrTimeout
	// ErrCorrupted means that something has written to the margin after an allocation.
	ErrCorrupted = memory.ErrCorrupted
)

// Device is an open GPU, real or simulated.
type Device driver.Device

// Info describes a device.
type Info struct {
	Name    string
	API     string // "vulkan", "opengl" or "sim"
	Version string // of the API and the driver, for people
	Heaps   []Heap
}

// Heap is one of a device's pools of memory.
type Heap struct {
	Size        uint64
	DeviceLocal bool
}

// Info describes the device. It is safe from any goroutine.
func (d *Device) Info() Info {
	if d == nil || (*driver.Device)(d).Driver() == nil {
		return Info{}
	}
	in := (*driver.Device)(d).Driver().Info()
	out := Info{Name: in.Name, API: in.API, Version: in.Version}
	for _, h := range in.Heaps {
		out.Heaps = append(out.Heaps, Heap(h))
	}
	return out
}

// Close ends what opening the device made. It fails, and does nothing, while a
// Manager or Allocator uses the device. It gives ErrTimeout, and leaves the device open
// for another try, if the GPU does not finish its work. Once closed, it does nothing.
func (d *Device) Close() error { return (*driver.Device)(d).Close() }
