// Package transfer moves content between the host and the device, through one
// staging buffer of a fixed size.
//
// Any goroutine reserves a Payload, fills it, and appends a Write to a
// resource's List. A payload lies in the ring, the staging buffer's first half;
// when that is full it is a copy in RAM, so that a producer never waits. The
// render thread commits lists and submits them. Copies in RAM, and reads, pass
// in pieces through the bounce ring, the second half. That one is the render
// thread's alone, so it can always be emptied by waiting for the device.
//
// On a device with driver.Uploaders, a goroutine gives new objects their first
// content instead. With a transfer queue it has half of the bounce ring.
package transfer

import (
	"time"

	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer/ring"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/report"
)

// Queue is the transfers of one device. Every method needs the lock held.
type Queue struct {
	mu      *lock.Lock
	drv     driver.Queue
	grain   *driver.Grain // nil if drv takes any region
	timeout time.Duration
	staging driver.Object
	mapped  []byte
	// Readback, if it has bytes, takes what is read in place of staging, which the host then cannot cache.
	Readback Readback

	ring      ring.Ring
	arena     hostmem.Arena
	ram       *ledger.Account
	inRAM     uint64
	nodes     []node // lists link them by index; 0 is unused
	freeNode  uint32
	listed    int // the nodes that are in lists
	committed []job
	admitted  struct{ writes, bytes uint64 } // since CaughtUp
	uploader  *uploader                      // nil unless the device has Uploaders

	// Totals counts what has been submitted.
	Totals     report.Transfers
	frameStart uint64

	// The render thread's own, which it uses with the lock released.
	bounce  ring.Ring
	outbox  []job // kept after a failed submit, to be tried again
	ops     []driver.Op
	bounced uint64 // the bytes of the bounce ring that ops use
	serial  uint64 // of the last submit

	frameJobs int // sent in this frame
	quiet     int // frames in a row that have sent few
}

// New returns a queue over a mapped, coherent buffer, that charges its copies in RAM to ram.
func New(mu *lock.Lock, drv driver.Driver, staging driver.Object, mapped []byte, ram *ledger.Account, timeout time.Duration) *Queue {
	size := uint64(len(mapped))
	return &Queue{
		mu: mu, drv: drv, timeout: timeout, staging: staging, mapped: mapped, ram: ram,
		ring: ring.New(0, size/2), bounce: ring.New(size/2, size), nodes: make([]node, 1),
	}
}

// Readback is a mapped buffer that need not be coherent.
type Readback struct {
	Object driver.Object
	Mapped []byte
	// Invalidate shows the host the first size bytes that the device wrote.
	Invalidate func(size uint64) error
}

// Write is one change to a resource. An OpUpload whose payload is longer than
// its Region goes on through the following planes and levels.
type Write struct {
	Kind      driver.OpKind
	Payload   Payload       // for OpCopy and OpUpload
	Offset    uint64        // in a buffer
	Region    driver.Region // of a texture
	Redundant bool          // the device holds the same content already
	upload    *upload       // for OpAcquire
}

// List is the writes that one resource waits for, in order. The zero List is empty.
type List struct{ first, last uint32 }

// Empty reports whether there is no write.
func (l *List) Empty() bool { return l.first == 0 }

type node struct {
	Write
	next uint32
}

// job is an operation whose objects exist, but for the staging that its payload is to pass through.
type job struct {
	op        driver.Op
	payload   Payload
	redundant bool
	upload    *upload
}

// Append adds a write, and takes over its payload.
func (q *Queue) Append(l *List, w Write) {
	i := q.freeNode
	if i == 0 {
		i = uint32(len(q.nodes))
		q.nodes = append(q.nodes, node{})
	}
	q.freeNode, q.nodes[i] = q.nodes[i].next, node{Write: w}
	if l.Empty() {
		l.first = i
	} else {
		q.nodes[l.last].next = i
	}
	l.last = i
	q.listed++
}

func (q *Queue) pop(l *List) Write {
	i := l.first
	w := q.nodes[i].Write
	l.first = q.nodes[i].next
	q.nodes[i], q.freeNode = node{next: q.freeNode}, i
	q.listed--
	return w
}

// Splice moves all writes of one list to the end of another.
func (q *Queue) Splice(to, from *List) {
	for !from.Empty() {
		q.Append(to, q.pop(from))
	}
}

// Take empties a list. The caller takes over the payloads of its writes.
func (q *Queue) Take(l *List) (writes []Write) {
	for !l.Empty() {
		writes = append(writes, q.pop(l))
	}
	return writes
}

// Cancel drops a list's writes.
func (q *Queue) Cancel(l *List) {
	for !l.Empty() {
		q.Discard(q.pop(l).Payload)
	}
}

// Commit moves a list's writes to the next submit. The target must live until that completes.
func (q *Queue) Commit(l *List, target driver.Object, spec *driver.Spec) {
	for !l.Empty() {
		w := q.pop(l)
		op := driver.Op{Kind: w.Kind, Dst: target, Spec: *spec, DstOffset: w.Offset, Region: w.Region}
		if w.upload != nil {
			q.uploader.hurry(w.upload)
		}
		q.committed = append(q.committed, job{op, w.Payload, w.Redundant, w.upload})
	}
}

// CommitOp adds an operation that stays on the device to the next submit.
func (q *Queue) CommitOp(op driver.Op) { q.committed = append(q.committed, job{op: op}) }

// Behind reports whether committed writes await a submit. It is for the render thread.
func (q *Queue) Behind() bool { return len(q.committed)+len(q.outbox) > 0 }

// Reached frees the staging that submits up to serial have read. It is for the render thread.
func (q *Queue) Reached(serial uint64) {
	q.ring.Reclaim(serial)
	q.bounce.Reclaim(serial)
}

// DropCommitted drops all that was committed and never submitted.
func (q *Queue) DropCommitted() {
	for _, j := range append(q.outbox, q.committed...) {
		q.Discard(j.payload)
	}
	q.outbox, q.committed = nil, nil
}

// Close unmaps the memory of copies in RAM, once nobody has one.
func (q *Queue) Close() { q.arena.Close() }
