package perfetto_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
)

func TestTimesAreThoseOfTheMonotonicClock(t *testing.T) {
	now := func() uint64 {
		var ts unix.Timespec
		must(0, unix.ClockGettime(unix.CLOCK_MONOTONIC, &ts))
		return uint64(ts.Nano() / 1000)
	}
	before := now()
	all := convert(t, record(t, budget.Profile{}, 3, func(*resmgr.Manager, int) {}))
	after := now()
	for _, e := range all {
		if *e.TS < before || *e.TS > after {
			t.Errorf("%s is at %d, and the run was from %d to %d", e.Name, *e.TS, before, after)
		}
	}
}
