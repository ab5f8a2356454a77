package resmgr

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/timeline"
)

// State says whether a resource is on the device.
type State uint8

const (
	// Pending means that the resource has its content, but no
	// native object yet: the GPU still uses that place, evictions have yet to make
	// room or, on OpenGL, the render thread has not run since.
	// Writes are queued, and Use waits if it must.
	Pending State = iota + 1
	// Ready means that Use gives the resource without waiting for memory.
	Ready
	// Partial means that an Evictable texture lacks its largest levels.
	Partial
	// Evicted means that an Evictable texture has only its tail, or that another
	// Evictable resource is not on the device at all.
	Evicted
	// Failed means that a Pending resource could not be made, or that an evicted
	// one's content could not be read again. WaitResident gives the cause, as does
	// Use unless it has levels to show. The handle is still to be released.
	Failed
)

// String returns the state's name in lower case.
func (s State) String() string {
	if names := [...]string{Pending: "pending", Ready: "ready", Partial: "partial", Evicted: "evicted", Failed: "failed"}; s != 0 && int(s) < len(names) {
		return names[s]
	}
	return fmt.Sprintf("State(%d)", uint8(s))
}

// backing is a native object and its memory. Either may be missing: a Pending
// resource has no object, and one whose place was freed ahead of time no place.
type backing struct {
	place  alloc.Allocation
	object driver.Object
	serial uint64 // 0 until the object is handed out
}

// traits are what a descriptor says of how to keep a resource.
type traits struct {
	immutable, movable, evictable bool
	priority                      int8
}

// gpuWrites reports whether the program's own passes may change such a resource, unseen by the Manager.
func (t traits) gpuWrites(usage driver.Usage) bool {
	return usage&driver.RenderTarget != 0 || usage&driver.Storage != 0 && !t.immutable
}

// resource is the device's side of a registry.Resource.
type resource struct {
	backing
	writes  transfer.List
	touched timeline.Epoch // of the last transfer to or from it
	failure error
	stream  *stream     // nil unless it can be evicted
	wanted  uint64      // its part of the accounts' Wanted, while it has no place
	aliases *aliasGroup // the memory of an aliased resource, which has no place of its own
	waiting uint32      // 1 + its index in one of the Manager's lists, or 0

	state     State
	traits    traits
	blocked   bool // its list is Manager.blocked
	parent    bool // it has an entry in Manager.families
	handedOut bool // the program has had the native object, and may use it at any time
	making    bool // the render thread is making an object for it, with the lock released
}

// State says whether a resource is on the device.
func (m *Manager) State(r Resource) (State, error) {
	h := handleOf(r)
	m.mu.Lock()
	defer m.mu.Unlock()
	holder, err := m.working(h)
	if err != nil {
		return 0, err
	}
	switch res := &m.resources[holder.Resource]; {
	case res.state != Ready || res.stream == nil || res.stream.top == 0:
		return res.state, nil
	case res.stream.lost != nil:
		return Failed, nil
	case res.stream.evicted():
		return Evicted, nil
	}
	return Partial, nil
}
