//go:build !linux

package memory

import "time"

func monotonic() time.Duration { return 0 }
