package memory

import (
	"time"

	"golang.org/x/sys/unix"
)

// monotonic reads the clock that `perf record -k mono` uses, and that Go measures durations by.
func monotonic() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Linux always has it
	return time.Duration(now.Nano())
}
