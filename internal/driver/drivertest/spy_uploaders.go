package drivertest

import (
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

// Uploaders implements driver.Driver. Their calls are named SubmitTransfer, WaitTransfer and Fill.
func (s *Spy) Uploaders() driver.Uploaders {
	u := s.inner.Uploaders()
	if u.Queue != nil {
		u.Queue = spiedQueue{s, u.Queue}
	}
	if u.Filler != nil {
		u.Filler = spiedFiller{s, u.Filler}
	}
	return u
}

type spiedQueue struct {
	spy   *Spy
	inner driver.Queue
}

func (q spiedQueue) Submit(ops []driver.Op) (uint64, error) {
	if err := q.spy.enter("SubmitTransfer"); err != nil {
		return 0, err
	}
	serial, err := q.inner.Submit(ops)
	for i := range ops {
		if err == nil && ops[i].Kind == driver.OpRelease {
			q.spy.count(func(c *Counts) { c.Uploads++ })
		}
	}
	return serial, err
}

func (q spiedQueue) Wait(serial uint64, timeout time.Duration) error {
	if err := q.spy.enter("WaitTransfer"); err != nil {
		return err
	}
	return q.inner.Wait(serial, timeout)
}

type spiedFiller struct {
	spy   *Spy
	inner driver.Filler
}

func (f spiedFiller) Fills(spec driver.Spec) bool { return f.inner.Fills(spec) }

func (f spiedFiller) Fill(texture driver.Object, spec driver.Spec, content []byte) error {
	if err := f.spy.enter("Fill"); err != nil {
		return err
	}
	err := f.inner.Fill(texture, spec, content)
	if err == nil {
		f.spy.count(func(c *Counts) { c.Uploads++ })
	}
	return err
}
