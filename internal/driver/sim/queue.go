package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

// queue is the work that is submitted and not complete: steps[next:].
type queue struct {
	steps                []step
	next                 int
	submitted, completed uint64
}

// A step is a checked operation. It points at memory, as a GPU's commands do,
// and at objects only until its Submit returns.
type step struct {
	driver.Op
	serial   uint64
	src, dst place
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
		q := &d.queue
		first := len(q.steps)
		for i := range ops {
			s, err := d.check(&ops[i])
			if err != nil {
				q.withdraw(first)
				return d.refuse("Submit", fmt.Errorf("operation %d: %w", i, err))
			}
			if s.Kind == driver.OpInit {
				s.dst.object.started = true
			}
			q.steps = append(q.steps, s)
		}
		q.submitted++
		serial = q.submitted
		for i := first; i < len(q.steps); i++ {
			s := &q.steps[i]
			s.serial = serial
			s.src.use(serial)
			s.dst.use(serial)
		}
		d.complete(serial - min(serial, d.latency))
		return nil
	})
	return serial, err
}

// withdraw takes back the steps of a submit that failed.
func (q *queue) withdraw(first int) {
	for _, s := range q.steps[first:] {
		if s.Kind == driver.OpInit {
			s.dst.object.started = false
		}
	}
	q.steps = q.steps[:first]
}

func (p *place) use(serial uint64) {
	if p.object != nil {
		p.object.lastUse, p.block.lastUse, p.object = serial, serial, nil
	}
}

// complete runs the submits up to serial.
func (d *Driver) complete(serial uint64) {
	q := &d.queue
	for ; q.next < len(q.steps) && q.steps[q.next].serial <= serial; q.next++ {
		d.execute(&q.steps[q.next])
	}
	if q.next > len(q.steps)/2 {
		q.steps, q.next = slices.Delete(q.steps, 0, q.next), 0
	}
	q.completed = max(q.completed, serial)
}

// Completed implements driver.Driver.
func (d *Driver) Completed() (serial uint64, err error) {
	err = d.onRenderThread("Completed", func() error {
		serial = d.queue.completed
		return nil
	})
	return serial, err
}

// Wait implements driver.Driver. It runs the work itself, and so never times out.
func (d *Driver) Wait(serial uint64, _ time.Duration) error {
	return d.onRenderThread("Wait", func() error {
		if serial > d.queue.submitted {
			return d.refuse("Wait", fmt.Errorf("serial %d was never submitted; the last is %d", serial, d.queue.submitted))
		}
		d.complete(serial)
		return nil
	})
}
