//go:build cgo

package viewer

import (
	"errors"
	"fmt"

	"github.com/go-gl/glfw/v3.3/glfw"
)

// ErrNoDisplay means that GLFW found no window system.
var ErrNoDisplay = errors.New("no display to open a window on: without one, run under `xvfb-run -a`")

// Screen is a bare GLFW window. It owns GLFW, so only one is open at a time, and
// all calls are made on one locked thread.
type Screen struct {
	GLFW          *glfw.Window
	width, height int // the framebuffer's
}

// OpenScreen opens a window, with the hints that a Renderer's Hint sets.
func OpenScreen(o Options, hint func(validate bool)) (*Screen, error) {
	if err := initGLFW(); err != nil {
		return nil, err
	}
	hint(o.OnMessage != nil)
	window, err := glfw.CreateWindow(o.Width, o.Height, o.Title, nil, nil)
	if err == nil && window == nil {
		err = errors.New("the window system refused")
	}
	if err != nil {
		glfw.Terminate()
		return nil, fmt.Errorf("opening a window: %w", err)
	}
	s := &Screen{GLFW: window}
	s.width, s.height = window.GetFramebufferSize()
	window.SetFramebufferSizeCallback(func(_ *glfw.Window, width, height int) { s.width, s.height = width, height })
	return s, nil
}

// initGLFW turns a missing display into an error. The binding only logs that, and
// panics at the next call.
func initGLFW() (err error) {
	if err := glfw.Init(); err != nil {
		return fmt.Errorf("%w (%w)", ErrNoDisplay, err)
	}
	defer func() {
		if recover() != nil {
			err = ErrNoDisplay
		}
	}()
	glfw.DefaultWindowHints()
	return nil
}

// Size returns the size in pixels of the next frame. A minimised window's may be zero.
func (s *Screen) Size() (width, height int) { return s.width, s.height }

// Poll handles events, sleeps while the window is minimised, and reports whether to go on.
func (s *Screen) Poll() bool {
	glfw.PollEvents()
	for (s.width == 0 || s.height == 0) && !s.GLFW.ShouldClose() {
		glfw.WaitEvents()
	}
	return !s.GLFW.ShouldClose() && s.GLFW.GetKey(glfw.KeyEscape) != glfw.Press
}

// Close closes the window, and ends GLFW.
func (s *Screen) Close() error {
	s.GLFW.Destroy()
	glfw.Terminate()
	return nil
}
