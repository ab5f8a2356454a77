//go:build cgo

package testdev

import (
	"testing"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver/gl/glcontext"
)

// sharedOpenGL is OpenGL with a second context for uploads. An error in either fails the call that meets it.
func sharedOpenGL(tb testing.TB) *device.Device {
	tb.Helper()
	release, err := glcontext.Open(glcontext.Options{})
	if err != nil {
		testenv.Missing(tb, "an OpenGL driver with EGL", err)
	}
	tb.Cleanup(release)
	first, _ := glcontext.Current()
	dev, err := opengl.Attach(opengl.Options{
		SharedContext: glcontext.Second(glcontext.Options{Share: first}),
		OnMessage:     func(message string) { tb.Errorf("OpenGL: %s", message) },
	})
	if err != nil {
		tb.Fatal(err)
	}
	closeAtEnd(tb, dev)
	return dev
}
