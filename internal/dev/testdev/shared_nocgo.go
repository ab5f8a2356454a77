//go:build !cgo

package testdev

import (
	"testing"

	"github.com/resmgr/resmgr/device"
)

// sharedOpenGL ends the test as OpenGL does without cgo.
func sharedOpenGL(tb testing.TB) *device.Device { return OpenGL(tb) }
