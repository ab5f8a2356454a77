//go:build opengl

package opendevice

import (
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	_ "github.com/resmgr/resmgr/internal/driver/gl/nolibgl" // to start where there is no libGL
)

// HasOpenGL tells whether the build has the OpenGL device.
const HasOpenGL = true

func openGL(debug bool, onMessage func(string)) (*device.Device, error) {
	return opengl.Open(opengl.Options{Debug: debug, OnMessage: onMessage})
}
