package engine

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/record/registry"
)

// state says where a resource is on its way to the device, or back.
type state uint8

const (
	released    state = iota // the slot is free; the memory may still be in retirement
	parked                   // as needsRoom, and its content waits in the spill file
	needsRoom                // it has no place until evictions make one
	needsFence               // the GPU still uses its place
	needsObject              // its place is free, and the render thread has yet to make the object
	making                   // the render thread is making the object
	whole                    // all of it is on the device
	unsaved                  // as whole, and it cannot be evicted, as no copy could be kept
	partial                  // its largest levels are evicted
	evicted                  // only its tail is on the device, or nothing
	upgrading                // levels that it lacks are being read
	lost                     // levels that it lacks could not be read
	failed                   // its object could not be made
)

// states is the one table of states. Beside the transitions in it, every state can become released.
var states = [...]struct {
	name   string
	status Status
	queue  queue // in which it waits for the render thread
	next   stateSet
}{
	released:    {"released", 0, noQueue, setOf(parked, needsRoom, needsFence, needsObject, whole, evicted)},
	parked:      {"parked", Pending, forRoom, setOf(needsRoom, failed)},
	needsRoom:   {"needsRoom", Pending, forRoom, setOf(needsFence, needsObject, whole)},
	needsFence:  {"needsFence", Pending, forFence, setOf(needsObject)},
	needsObject: {"needsObject", Pending, forObject, setOf(making)},
	making:      {"making", Pending, noQueue, setOf(whole, evicted, needsRoom, failed)},
	whole:       {"whole", Ready, noQueue, setOf(partial, evicted, unsaved)},
	unsaved:     {"unsaved", Ready, noQueue, setOf(whole)},
	partial:     {"partial", Partial, noQueue, setOf(evicted, upgrading)},
	evicted:     {"evicted", Evicted, noQueue, setOf(upgrading)},
	upgrading:   {"upgrading", Partial, noQueue, setOf(whole, partial, evicted, lost)},
	lost:        {"lost", Failed, noQueue, setOf(partial, evicted)},
	failed:      {"failed", Failed, noQueue, 0},
}

type stateSet uint16

const _ stateSet = 1 << (len(states) - 1) // this does not compile once a set has too few bits

func setOf(members ...state) (set stateSet) {
	for _, s := range members {
		set |= 1 << s
	}
	return set
}

func (s state) String() string { return states[s].name }

func (s state) canBecome(next state) bool {
	return next == s || next == released || states[s].next&(1<<next) != 0
}

// pending reports whether the resource has yet to get its first object.
func (s state) pending() bool { return states[s].status == Pending }

// made reports whether the resource has got its first object, or needs none.
func (s state) made() bool { return s != released && s != failed && !s.pending() }

// setState is the only function that changes a resource's state.
func (e *Engine) setState(id registry.ID, next state) {
	res := &e.resources[id]
	if checkInvariants && !res.state.canBecome(next) {
		panic(fmt.Sprintf("resource %d cannot go from %v to %v", id, res.state, next))
	}
	res.state = next
	e.backlog.put(id, res.queue())
}

// queue returns where a resource waits for the render thread. Writes can be
// queued in any state, and are submitted once there is an object.
func (res *resource) queue() queue {
	if !res.writes.Empty() && res.state.made() {
		return forSubmit
	}
	return states[res.state].queue
}

// Status is a state as programs see it. It has the values of resmgr.State.
type Status uint8

// The statuses.
const (
	Pending Status = iota + 1
	Ready
	Partial
	Evicted
	Failed
)

// Status says whether a resource is on the device.
func (e *Engine) Status(h registry.Handle) (Status, error) {
	e.mu.Lock()
	defer e.unlock()
	holder, err := e.working(h)
	if err != nil {
		return 0, err
	}
	res := &e.resources[holder.Resource]
	if res.virtual != nil {
		return res.virtual.status(), nil
	}
	if res.state == upgrading && res.stream.evicted() {
		return Evicted, nil
	}
	if states[res.state].status == Ready && e.arriving(res) {
		return Pending, nil
	}
	return states[res.state].status, nil
}
