package vulkan

import (
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
)

// Submitted returns a timeline VkSemaphore of resmgr's, and the value that it has once all that resmgr
// has submitted for resources with the usage resmgr.Concurrent is done. Call it after their Use, and have
// the work on another queue wait for that value. It needs Features.TimelineSemaphore, and is safe from any goroutine.
func Submitted(dev *device.Device) (semaphore, value uint64, err error) {
	d, err := acquire(dev)
	if err != nil {
		return 0, 0, err
	}
	defer (*driver.Device)(dev).Release()
	return d.Signalled()
}

// Await names work on another queue, by a timeline VkSemaphore and the value that the work signals.
// The open frame, or else the next fence, is finished only once that work is, so what is released until
// then outlives it. resmgr's later writes, reads and moves of Concurrent resources come after it too.
//
// Submit the work, and all that it waits for, before the call. Keep the semaphore until that frame has
// finished. Await does not wait itself. It needs Features.TimelineSemaphore, and is safe from any goroutine.
func Await(dev *device.Device, semaphore, value uint64) error {
	d, err := acquire(dev)
	if err != nil {
		return err
	}
	defer (*driver.Device)(dev).Release()
	return d.Await(semaphore, value)
}
