package alloc

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// Intent says who reads and writes memory, which decides its type.
type Intent uint8

// The intents.
const (
	// GPUOnly memory is for the GPU alone.
	GPUOnly Intent = iota
	// Direct memory is for the GPU, and mapped if all of VRAM can be, as with
	// unified memory or a resizable BAR. A small BAR heap is left alone.
	Direct
	// Staging memory is mapped and coherent, and outside VRAM if possible.
	Staging
	// Readback memory is mapped, and cached if possible.
	Readback
	// Upload memory is mapped, written once by the host and read once by the GPU.
	Upload
	// Dynamic memory is mapped, and in VRAM if any of that can be, a small BAR heap included.
	Dynamic
	// Lazy memory is for transient attachments, and lazily allocated if possible.
	Lazy
	// Exact memory is of the allowed type with the lowest index, whatever its flags.
	Exact
	intents
)

// cost says how badly a type suits an intent, or that it cannot serve.
func cost(info *driver.Info, t driver.MemoryType, intent Intent) (total int, ok bool) {
	has := func(f driver.MemoryFlags) bool { return t.Flags&f != 0 }
	add := func(n int, when bool) {
		if when {
			total += n
		}
	}
	if intent == Exact {
		return 0, true
	}
	if has(driver.Protected|driver.DeviceCoherent|driver.DeviceUncached) || has(driver.LazilyAllocated) && intent != Lazy {
		return 0, false
	}
	small := has(driver.DeviceLocal) && info.Heaps[t.Heap].Size < largestHeap(info, true)
	switch intent {
	case Dynamic:
		add(16, !has(driver.DeviceLocal))
		add(2, !has(driver.HostCoherent))
		add(1, has(driver.HostCached))
		return total, has(driver.HostVisible)
	case GPUOnly, Direct, Lazy:
		add(32, intent == Lazy && !has(driver.LazilyAllocated))
		add(16, !has(driver.DeviceLocal))
		add(8, small)
		add(4, has(driver.HostVisible) != (intent == Direct))
		add(2, has(driver.HostVisible) && !has(driver.HostCoherent))
		add(1, has(driver.HostCached))
		return total, true
	default:
		add(16, small)
		add(8, intent == Readback && !has(driver.HostCached))
		add(4, has(driver.DeviceLocal))
		add(2, has(driver.HostCached) == (intent == Upload))
		add(3, !has(driver.HostCoherent))
		return total, has(driver.HostVisible) && (intent != Staging || has(driver.HostCoherent))
	}
}

// rankTypes lists the types that can serve an intent, best first.
func rankTypes(info *driver.Info, intent Intent) []int {
	var order []int
	costs := make([]int, len(info.Types))
	for i, t := range info.Types {
		var ok bool
		if costs[i], ok = cost(info, t, intent); ok {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(costs[x], costs[y]) })
	return order
}

// BestType returns the first choice among the given types, or -1 if none suits the intent.
func (a *Allocator) BestType(intent Intent, types uint32) int {
	for _, t := range a.order[intent] {
		if types>>t&1 != 0 {
			return t
		}
	}
	return -1
}

// Cached reports whether the host caches the best type for an intent.
func (a *Allocator) Cached(intent Intent) bool {
	t := a.BestType(intent, ^uint32(0))
	return t >= 0 && a.info.Types[t].Flags&driver.HostCached != 0
}

// Account returns the budget that a request is first charged to, or nil if no memory suits it.
func (a *Allocator) Account(req *Request) *ledger.Account {
	if req.Pool != nil {
		return req.Pool.list.heap.account
	}
	if t := a.BestType(req.Intent, req.Types); t >= 0 {
		return a.heaps[a.info.Types[t].Heap].account
	}
	return nil
}
