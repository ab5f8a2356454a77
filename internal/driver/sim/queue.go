package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

// queueID names one of the device's queues. The main one runs Latency submits behind.
// The others run only when something waits for them, so a missing wait shows.
type queueID uint8

const (
	mainQueue queueID = iota
	transferQueue
	otherQueue // the application's own
	queueCount
)

// serials has one for each queue.
type serials [queueCount]uint64

// queue is the work that is submitted and not complete: steps[next:].
type queue struct {
	steps                []step
	next                 int
	submitted, completed uint64
}

// A step is a checked operation or, if it has no dst, a wait for other queues. It points
// at memory, as a GPU's commands do, and at objects only until its Submit returns.
type step struct {
	driver.Op
	serial   uint64
	src, dst place
	pieces   []piece // of a sparse texture, whose own place has no block
	waits    serials
	owner    owner // of dst, before the step
}

// A place is where a resource starts.
type place struct {
	object *object
	block  *block
	offset uint64
}

// Submit implements driver.Driver.
func (d *Driver) Submit(ops []driver.Op) (serial uint64, err error) {
	err = d.onRenderThread("Submit", func() error {
		if serial, err = d.submit("Submit", mainQueue, ops); err == nil {
			d.complete(mainQueue, serial-min(serial, d.latency))
		}
		return err
	})
	return serial, err
}

func (d *Driver) submit(call string, id queueID, ops []driver.Op) (uint64, error) {
	q := &d.queues[id]
	first := len(q.steps)
	for i := range ops {
		s, err := d.check(&ops[i])
		if err == nil && (s.Dst.Sparse || s.src.object != nil && s.Src.Sparse) {
			err = s.checkSparse(id)
		}
		if err == nil {
			err = d.claim(id, &s)
		}
		if err != nil {
			q.withdraw(first)
			return 0, d.refuse(call, fmt.Errorf("operation %d: %w", i, err))
		}
		if s.Kind == driver.OpInit {
			s.dst.object.started = true
		}
		q.steps = append(q.steps, s)
	}
	q.submitted++
	if id == mainQueue && d.awaited > d.queues[otherQueue].completed {
		q.steps = append(q.steps, step{waits: serials{otherQueue: d.awaited}})
	}
	for i := first; i < len(q.steps); i++ {
		s := &q.steps[i]
		s.serial = q.submitted
		if id == mainQueue && s.Spec.Usage&driver.Concurrent != 0 {
			d.signalled = s.serial
		}
		s.src.use(id, s.serial)
		s.dst.use(id, s.serial)
		for i := range s.pieces {
			s.pieces[i].use(id, s.serial)
		}
	}
	return q.submitted, nil
}

// withdraw takes back the steps of a submit that failed.
func (q *queue) withdraw(first int) {
	for _, s := range slices.Backward(q.steps[first:]) {
		s.dst.object.owner = s.owner
		if s.Kind == driver.OpInit {
			s.dst.object.started = false
		}
	}
	q.steps = q.steps[:first]
}

func (p *place) use(id queueID, serial uint64) {
	if p.object != nil {
		p.object.lastUse[id], p.object = serial, nil
	}
	if p.block != nil {
		p.block.lastUse[id] = serial
	}
}

// unfinished names a submit among the last uses that is not complete, or returns "".
func (d *Driver) unfinished(lastUse *serials) string {
	for id, of := range [...]string{"", " of the transfer queue", " of the other queue"} {
		if lastUse[id] > d.queues[id].completed {
			return fmt.Sprintf("submit %d%s", lastUse[id], of)
		}
	}
	return ""
}

// complete runs a queue's submits up to serial, and whatever they wait for.
func (d *Driver) complete(id queueID, serial uint64) {
	q := &d.queues[id]
	for q.next < len(q.steps) && q.steps[q.next].serial <= serial {
		s := q.steps[q.next]
		q.next++
		for other, until := range s.waits {
			if until != 0 {
				d.complete(queueID(other), until)
			}
		}
		if s.dst.block != nil || s.pieces != nil {
			d.execute(&s)
		}
	}
	if q.next > len(q.steps)/2 {
		q.steps, q.next = slices.Delete(q.steps, 0, q.next), 0
	}
	q.completed = max(q.completed, serial)
}

// Completed implements driver.Driver.
func (d *Driver) Completed() (serial uint64, err error) {
	err = d.onRenderThread("Completed", func() error {
		serial = d.queues[mainQueue].completed
		return nil
	})
	return serial, err
}

// Wait implements driver.Driver. It runs the work itself, and so never times out.
func (d *Driver) Wait(serial uint64, _ time.Duration) error {
	return d.onRenderThread("Wait", func() error { return d.wait("Wait", mainQueue, serial) })
}

func (d *Driver) wait(call string, id queueID, serial uint64) error {
	if last := d.queues[id].submitted; serial > last {
		return d.refuse(call, fmt.Errorf("serial %d was never submitted; the last is %d", serial, last))
	}
	d.complete(id, serial)
	return nil
}
