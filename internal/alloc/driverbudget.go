package alloc

import "math"

// AskBudgets takes the driver's present estimates, of which none may exceed its heap.
func (a *Allocator) AskBudgets() {
	if !a.drv.Budgets(a.budgets) {
		clear(a.budgets)
	}
	for i := range a.budgets {
		a.budgets[i].Budget = min(a.budgets[i].Budget, a.heaps[i].Size)
	}
}

// DriverRoom returns how much of the largest device-local heap the driver's
// budget leaves for this allocator, if the driver tells.
func (a *Allocator) DriverRoom() (room uint64, known bool) {
	for i, h := range a.heaps {
		if b := a.budgets[i]; h.DeviceLocal && h.Size == DeviceSize(a.info) && b.Budget != 0 {
			others := b.Usage - min(b.Usage, h.held)
			return b.Budget - min(b.Budget, others), true
		}
	}
	return 0, false
}

// driverRoomIn asks how much the driver's own budget leaves in a list's heap.
func (a *Allocator) driverRoomIn(l *list) uint64 {
	a.AskBudgets()
	if b := a.budgets[l.heapIndex]; b.Budget != 0 {
		return b.Budget - min(b.Usage, b.Budget)
	}
	return math.MaxUint64
}
