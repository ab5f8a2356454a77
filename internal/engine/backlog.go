package engine

import (
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// queue names what a resource waits for.
type queue uint8

const (
	noQueue queue = iota
	forRoom
	forFence
	forObject
	forSubmit
	queues
)

// backlog is the resources that wait for the render thread. Each is in at most one queue.
type backlog struct {
	queues    [queues][]registry.ID // in no order
	positions []position            // by registry.ID
	claims    map[registry.ID]roomClaim

	// The last search for room was in vain for so many resources, when vram had this capacity.
	stalled   int
	stalledAt uint64
}

type position struct {
	queue queue
	index uint32
}

// roomClaim is what a resource holds while it waits for room.
type roomClaim struct {
	bytes   uint64      // its part of what the accounts count as awaited
	content *spill.Copy // if it is parked
}

// put moves a resource to a queue. The last one of its old queue takes its position there.
func (b *backlog) put(id registry.ID, q queue) {
	if b.queueOf(id) != q {
		b.move(id, q)
	}
}

func (b *backlog) queueOf(id registry.ID) queue {
	if int(id) >= len(b.positions) {
		return noQueue
	}
	return b.positions[id].queue
}

func (b *backlog) move(id registry.ID, q queue) {
	for int(id) >= len(b.positions) {
		b.positions = append(b.positions, position{})
	}
	if old := b.positions[id]; old.queue != noQueue {
		list := b.queues[old.queue]
		last := list[len(list)-1]
		list[old.index], b.positions[last] = last, old
		b.queues[old.queue] = list[:len(list)-1]
	}
	b.positions[id] = position{q, uint32(len(b.queues[q]))}
	if q != noQueue {
		b.queues[q] = append(b.queues[q], id)
	}
}

func (b *backlog) count(q queue) int { return len(b.queues[q]) }

// each yields a queue's resources, last first. The loop may unlock, and change
// the queue. It ends though other goroutines keep adding to it.
func (b *backlog) each(q queue) func(yield func(registry.ID) bool) {
	return func(yield func(registry.ID) bool) {
		for i := b.count(q) - 1; i >= 0; i = min(i, b.count(q)) - 1 {
			if !yield(b.queues[q][i]) {
				return
			}
		}
	}
}

func (b *backlog) addClaim(id registry.ID, claim roomClaim) {
	if b.claims == nil {
		b.claims = map[registry.ID]roomClaim{}
	}
	b.claims[id] = claim
	b.unstall() // a count cannot tell the newcomer from one that stalled and has gone
}

func (b *backlog) takeClaim(id registry.ID) roomClaim {
	claim := b.claims[id]
	delete(b.claims, id)
	if len(b.claims) == 0 {
		b.claims = nil // a map never shrinks
	}
	return claim
}

// stall records that no room was found for count resources.
func (b *backlog) stall(count int, capacity uint64) { b.stalled, b.stalledAt = count, capacity }

func (b *backlog) unstall() { b.stalled = 0 }

// hopeful reports whether some resource waits for room that has not been sought in vain.
func (b *backlog) hopeful() bool { return b.count(forRoom) > b.stalled }

// worthSearching reports whether a search for room could end better than the last.
func (b *backlog) worthSearching(capacity uint64) bool {
	return b.count(forRoom) != b.stalled || capacity > b.stalledAt
}
