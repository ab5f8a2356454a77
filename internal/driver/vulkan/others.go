//go:build cgo

package vulkan

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// otherQueues is the work that the application has named on queues of its own. A serial of the main
// queue is reached only when all that was named before its submit has finished too. The host
// checks that, so the main queue itself waits only in a submit that touches a Concurrent resource.
type otherQueues struct {
	mu        sync.Mutex
	named     []namedWork // oldest first
	signalled uint64      // the last serial that the main queue's semaphore takes
}

type namedWork struct {
	vk.Point
	serial uint64 // of the first submit after it; 0 until there is one
}

var errNoTimelines = unsupported("other queues need the feature timelineSemaphore, which is off")

// Await has the next fence stand for a point of the application's too. It is safe from any goroutine.
func (d *Driver) Await(semaphore, value uint64) error {
	switch {
	case d.semaphore == 0:
		return errNoTimelines
	case semaphore == 0:
		return errors.New("vulkan: the semaphore is zero; give the timeline VkSemaphore that the work signals")
	case semaphore == d.semaphore:
		return errors.New("vulkan: the semaphore is the one from Submitted; give the one that the work signals")
	}
	d.others.mu.Lock()
	defer d.others.mu.Unlock()
	d.others.named = append(d.others.named, namedWork{Point: vk.Point{Semaphore: semaphore, Value: value}})
	return nil
}

// Signalled returns the point that follows every submitted operation on a Concurrent resource. It is safe from any goroutine.
func (d *Driver) Signalled() (semaphore, value uint64, err error) {
	if d.semaphore == 0 {
		return 0, 0, errNoTimelines
	}
	d.others.mu.Lock()
	defer d.others.mu.Unlock()
	return d.semaphore, d.others.signalled, nil
}

// appendUnreached adds the highest point of each semaphore that is not known to be reached.
func (o *otherQueues) appendUnreached(points []vk.Point) []vk.Point {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, work := range o.named {
		if i := slices.IndexFunc(points, func(p vk.Point) bool { return p.Semaphore == work.Semaphore }); i >= 0 {
			points[i].Value = max(points[i].Value, work.Value)
		} else {
			points = append(points, work.Point)
		}
	}
	return points
}

// submitted ties what has been named since the submit before to a new one.
func (o *otherQueues) submitted(serial uint64, signalled bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := len(o.named) - 1; i >= 0 && o.named[i].serial == 0; i-- {
		o.named[i].serial = serial
	}
	if signalled {
		o.signalled = serial
	}
}

// reach waits so long for the work that is tied to a serial, and reports whether it has finished. It is for the render thread.
func (o *otherQueues) reach(device vk.Device, serial uint64, timeout time.Duration) (bool, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for start := time.Now(); len(o.named) > 0 && o.named[0].serial == serial; o.named = slices.Delete(o.named, 0, 1) {
		point := o.named[0].Point
		o.mu.Unlock()
		done, err := device.WaitFor(point, uint64(max(timeout-time.Since(start), 0)))
		o.mu.Lock()
		if !done {
			return false, err
		}
	}
	return true, nil
}
