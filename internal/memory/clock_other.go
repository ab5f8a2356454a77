//go:build !windows

package memory

import "time"

func frameClock() time.Time { return time.Now() }
