//go:build cgo

package vulkan

import (
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// A software driver runs all its queues in the order of submission, so it would never miss the wait or the barrier.
func TestAnAcquireWaitsForTheTransferQueueAndTakesOwnership(t *testing.T) {
	const mainFamily, transferFamily, semaphore = 0, 2, 77
	var d Driver
	d.config.Handles.QueueFamily, d.config.Handles.TransferFamily = mainFamily, transferFamily
	d.transfers.semaphore = semaphore
	concurrent := texture(8, 1)
	concurrent.Usage |= driver.Concurrent

	d.findWaits([]driver.Op{
		{Kind: driver.OpAcquire, After: 3, Dst: driver.Object{Handle: 1, Texture: true}, Spec: texture(8, 1)},
		{Kind: driver.OpAcquire, After: 9, Dst: driver.Object{Handle: 2}, Spec: buffer(64)},
		{Kind: driver.OpAcquire, After: 5, Dst: driver.Object{Handle: 3, Texture: true}, Spec: concurrent},
	})
	if want := []vk.Point{{Semaphore: semaphore, Value: 9}}; !slices.Equal(d.waits, want) {
		t.Errorf("the submit waits for %+v, want %+v", d.waits, want)
	}
	if a := d.acquired; len(a) != 1 || a[0].Image != 1 || a[0].FromFamily != transferFamily || a[0].ToFamily != mainFamily {
		t.Errorf("the submit acquires %+v, want the exclusive texture alone, from the transfer queue's family", a)
	}
}
