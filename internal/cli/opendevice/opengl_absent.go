//go:build !opengl

package opendevice

import (
	"errors"

	"github.com/resmgr/resmgr/device"
)

// HasOpenGL tells whether the build has the OpenGL device.
const HasOpenGL = false

func openGL(bool, func(string)) (*device.Device, error) {
	return nil, errors.New("this build of resmgr has no OpenGL device: build it with `make build`, or `go install -tags opengl ./cmd/resmgr`")
}
