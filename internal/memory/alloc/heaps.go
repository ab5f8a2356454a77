package alloc

import (
	"math"

	"github.com/resmgr/resmgr/internal/driver"
)

const maxHeaps = 16 // as in Vulkan

// largestHeap returns the size of the largest heap that is device-local, or of the largest that is not.
func largestHeap(info *driver.Info, deviceLocal bool) (size uint64) {
	for _, h := range info.Heaps {
		if h.DeviceLocal == deviceLocal {
			size = max(size, h.Size)
		}
	}
	return size
}

// hasCarveOut reports whether the device is an integrated GPU whose device-local
// heap is only a small piece of RAM that the firmware has set aside. Its other
// heap is the same RAM, so both are vram, and the second takes what the first cannot.
func hasCarveOut(info *driver.Info) bool {
	return info.Integrated && largestHeap(info, false) > largestHeap(info, true)
}

// IsVRAM reports whether a heap is charged to vram, and not to ram.
func IsVRAM(info *driver.Info, heap int) bool {
	return info.Heaps[heap].DeviceLocal || hasCarveOut(info)
}

// DeviceSize returns how much vram a device has. That is its largest device-local
// heap, since a small heap beside it is a window onto the same memory.
func DeviceSize(info *driver.Info) uint64 {
	if hasCarveOut(info) {
		return largestHeap(info, true) + largestHeap(info, false)
	}
	return largestHeap(info, true)
}

// AskBudgets takes the driver's present estimates. It may unlock.
func (a *Allocator) AskBudgets() {
	a.mu.Unlock()
	budgets := a.askDriver()
	a.mu.Lock()
	a.budgets = budgets
}

// askDriver runs without the lock. No estimate may exceed its heap.
func (a *Allocator) askDriver() (budgets [maxHeaps]driver.HeapBudget) {
	a.asking.Lock()
	defer a.asking.Unlock()
	answer := a.answer[:len(a.info.Heaps)]
	if a.drv.Budgets(answer) {
		for i, b := range answer {
			budgets[i] = driver.HeapBudget{Budget: min(b.Budget, a.info.Heaps[i].Size), Usage: b.Usage}
		}
	}
	return budgets
}

// DriverRoom returns how much of DeviceSize the driver's budgets leave for this allocator, if the driver tells.
func (a *Allocator) DriverRoom() (room uint64, known bool) {
	room, known = a.driverRoomOfLargest(true)
	if a.carveOut {
		more, alsoKnown := a.driverRoomOfLargest(false)
		return room + more, known && alsoKnown
	}
	return room, known
}

func (a *Allocator) driverRoomOfLargest(deviceLocal bool) (room uint64, known bool) {
	for i, h := range a.heaps {
		if b := a.budgets[i]; h.DeviceLocal == deviceLocal && a.info.Heaps[i].Size == largestHeap(a.info, deviceLocal) && b.Budget != 0 {
			others := b.Usage - min(b.Usage, h.held)
			return b.Budget - min(b.Budget, others), true
		}
	}
	return 0, false
}

// driverRoomIn returns how much the driver's own budget, as last asked for, leaves in a list's heap.
func (a *Allocator) driverRoomIn(l *list) uint64 {
	if b := a.budgets[l.heapIndex]; b.Budget != 0 {
		return b.Budget - min(b.Usage, b.Budget)
	}
	return math.MaxUint64
}
