package sim

import (
	"errors"
	"fmt"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

// This file has the queues beside the main one, and the rules by which an object passes between queues.

// transferGrain is that of the simulated transfer queue.
var transferGrain = driver.Grain{Width: 4, Height: 4, Depth: 2}

// owner says which queue may use an object.
type owner uint8

const (
	nobody owner = iota
	ownedByMain
	ownedByTransfer
	inTransit // it has been released, and not yet acquired
)

// Uploaders implements driver.Driver.
func (d *Driver) Uploaders() driver.Uploaders {
	if !d.hasTransferQueue {
		return driver.Uploaders{}
	}
	return driver.Uploaders{Queue: transfers{d}, Grain: transferGrain}
}

type transfers struct{ d *Driver }

func (t transfers) Submit(ops []driver.Op) (serial uint64, err error) {
	const call = "Submit to the transfer queue"
	err = t.d.locked(call, func() error {
		serial, err = t.d.submit(call, transferQueue, ops)
		return err
	})
	return serial, err
}

func (t transfers) Wait(serial uint64, _ time.Duration) error {
	const call = "Wait for the transfer queue"
	return t.d.locked(call, func() error { return t.d.wait(call, transferQueue, serial) })
}

// SubmitOther plays an application with a queue of its own, and returns that queue's serial. The
// operations come after all that the main queue has been given for Concurrent resources.
func (d *Driver) SubmitOther(ops []driver.Op) (serial uint64, err error) {
	err = d.locked("SubmitOther", func() error {
		serial, err = d.submit("SubmitOther", otherQueue, ops)
		return err
	})
	return serial, err
}

// WaitOther runs the submits from SubmitOther up to a serial.
func (d *Driver) WaitOther(serial uint64) error {
	return d.locked("WaitOther", func() error { return d.wait("WaitOther", otherQueue, serial) })
}

// Await has the main queue's next serial stand for one from SubmitOther too.
func (d *Driver) Await(serial uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.awaited = max(d.awaited, min(serial, d.queues[otherQueue].submitted))
}

// claim checks that a queue may take a step, fills in what that waits for, and gives its Dst the owner that follows.
func (d *Driver) claim(id queueID, s *step) (err error) {
	dst := s.dst.object
	s.owner = dst.owner
	next := ownedByMain
	switch {
	case id == transferQueue:
		next, err = checkTransfer(s)
	case s.Kind == driver.OpRelease:
		err = errors.New("only the transfer queue releases")
	case s.Kind == driver.OpAcquire && id == mainQueue:
		s.waits[transferQueue], err = s.After, d.checkAcquire(s)
	default:
		if err = d.checkUse(id, s, dst); err == nil && s.src.object != nil {
			err = d.checkUse(id, s, s.src.object)
		}
	}
	if err == nil {
		dst.owner = next
	}
	return err
}

// checkUse is claim for one object of an ordinary step, on the main queue or the application's.
func (d *Driver) checkUse(id queueID, s *step, o *object) error {
	concurrent := o.spec.Usage&driver.Concurrent != 0
	switch {
	case o.owner == ownedByTransfer || o.owner == inTransit:
		return fmt.Errorf("%s has not been acquired from the transfer queue", o)
	case id == otherQueue && !concurrent:
		return fmt.Errorf("%s is not Concurrent, so it is the main queue's alone", o)
	case id == otherQueue:
		s.waits[mainQueue] = d.signalled
	case o.lastUse[otherQueue] > d.awaited:
		return fmt.Errorf("%s is in use by submit %d of the other queue, which is not awaited", o, o.lastUse[otherQueue])
	case concurrent && s.Spec.Usage&driver.Concurrent != 0: // a driver knows only the operation's Spec
		s.waits[otherQueue] = d.awaited
	}
	return nil
}

func (d *Driver) checkAcquire(s *step) error {
	switch o := s.dst.object; {
	case o.owner != inTransit:
		return fmt.Errorf("%s has not been released by the transfer queue", o)
	case s.After < o.lastUse[transferQueue] || s.After > d.queues[transferQueue].submitted:
		return fmt.Errorf("%s is released by submit %d of the transfer queue, and acquired after %d", o, o.lastUse[transferQueue], s.After)
	}
	return nil
}

// checkTransfer returns the owner that a step on the transfer queue leaves.
func checkTransfer(s *step) (owner, error) {
	switch o := s.dst.object; {
	case o.owner != nobody && o.owner != ownedByTransfer:
		return 0, fmt.Errorf("%s is not the transfer queue's", o)
	case s.Kind == driver.OpRelease:
		return inTransit, nil
	case s.Kind != driver.OpInit && s.Kind != driver.OpCopy && s.Kind != driver.OpUpload:
		return 0, errors.New("the transfer queue takes nothing but uploads")
	case s.Kind == driver.OpUpload && s.Spec.DepthOrStencil():
		return 0, fmt.Errorf("the transfer queue cannot upload the depth of %s", o)
	case s.Kind == driver.OpUpload && !withinGrain(&s.Spec, s.Region):
		return 0, fmt.Errorf("region %+v of %s is not a multiple of the granularity, %+v blocks", s.Region, o, transferGrain)
	}
	return ownedByTransfer, nil
}

func withinGrain(s *driver.Spec, g driver.Region) bool {
	whole := s.Level(int(g.Level))
	w, h, _ := s.Format.Block()
	fits := func(start, length, edge, unit uint32) bool {
		return start%unit == 0 && (length%unit == 0 || start+length == edge)
	}
	return fits(g.X, g.Width, whole.Width, transferGrain.Width*uint32(w)) &&
		fits(g.Y, g.Height, whole.Height, transferGrain.Height*uint32(h)) &&
		fits(g.Z, g.Depth, whole.Depth, transferGrain.Depth)
}
