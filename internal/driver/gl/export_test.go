//go:build cgo

package gl

import "github.com/resmgr/resmgr/internal/driver"

// Reset makes the context seem to report a reset, which no software driver does.
func Reset(d driver.Driver, status uint32) {
	d.(*Driver).resetStatus = func() uint32 { return status }
}

// WatchesResets tells whether the driver asks its context for resets.
func WatchesResets(d driver.Driver) bool { return d.(*Driver).resetStatus != nil }

// PixelTransfer is glPixelTransferf.
var PixelTransfer = pixelTransfer
