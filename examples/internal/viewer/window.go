//go:build cgo

package viewer

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
)

// ErrNoDisplay means that GLFW found no window system.
var ErrNoDisplay = errors.New("no display to open a window on: without one, run under `xvfb-run -a`")

// Options say how to open a Window.
type Options struct {
	Title         string
	Width, Height int
	Manager       resmgr.Options
	// OnMessage, if set, turns on validation or debug output. It is called on any goroutine.
	OnMessage func(string)
}

// Window is a GLFW window with a Renderer and a Manager. It owns GLFW, so only
// one is open at a time, and all calls are made on one locked thread.
type Window struct {
	GLFW    *glfw.Window
	Device  *device.Device
	Manager *resmgr.Manager

	renderer      Renderer
	width, height int // the framebuffer's, which the targets follow at the next Draw
	targets       targets
	builder       passBuilder
	undo          []func() error // what Close runs, last first
}

// Open opens a window, and starts the renderer in it.
func Open(r Renderer, o Options) (*Window, error) {
	w := &Window{renderer: r}
	if err := w.open(o); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Window) open(o Options) (err error) {
	if err := initGLFW(); err != nil {
		return err
	}
	w.atClose(func() error { glfw.Terminate(); return nil })
	w.renderer.Hint(o.OnMessage != nil)
	if w.GLFW, err = glfw.CreateWindow(o.Width, o.Height, o.Title, nil, nil); err != nil {
		return fmt.Errorf("opening a window: %w", err)
	}
	if w.GLFW == nil {
		return errors.New("opening a window: the window system refused")
	}
	w.atClose(func() error { w.GLFW.Destroy(); return nil })
	w.width, w.height = w.GLFW.GetFramebufferSize()
	w.GLFW.SetFramebufferSizeCallback(func(_ *glfw.Window, width, height int) { w.width, w.height = width, height })

	w.atClose(w.renderer.Close)
	if w.Device, err = w.renderer.Open(w.GLFW, o.OnMessage); err != nil {
		return err
	}
	w.atClose(w.Device.Close)
	o.Manager.FramesInFlight = FramesInFlight
	if w.Manager, err = resmgr.New(w.Device, o.Manager); err != nil {
		return err
	}
	w.atClose(w.Manager.Close)
	w.atClose(func() error { return errors.Join(w.targets.release(w.Manager), w.builder.stop()) })
	if err := w.builder.start(w.Manager); err != nil {
		return err
	}
	w.atClose(w.renderer.Stop)
	return w.renderer.Start(w.Manager)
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

func (w *Window) atClose(f func() error) { w.undo = append(w.undo, f) }

// Size returns the size in pixels of the next frame. A minimised window's may be zero.
func (w *Window) Size() (width, height int) { return w.width, w.height }

// fit gives the window's images and the targets the window's size, unless that is zero.
func (w *Window) fit() error {
	if w.width == 0 || w.height == 0 || w.width == w.targets.width && w.height == w.targets.height {
		return nil
	}
	if err := w.renderer.Resize(w.width, w.height); err != nil {
		return err
	}
	return w.targets.remake(w.Manager, w.width, w.height)
}

// Draw draws and shows one of the Manager's frames, unless the window's size is zero.
func (w *Window) Draw(f *Frame) error {
	if w.width == 0 || w.height == 0 {
		return nil
	}
	if err := w.fit(); err != nil {
		return err
	}
	if err := w.Manager.BeginFrame(); err != nil {
		return err
	}
	pass, err := w.builder.build(f, &w.targets)
	if err == nil {
		err = w.renderer.Draw(pass)
	}
	return errors.Join(err, w.Manager.EndFrame())
}

// Target returns the texture that holds the last frame, for reads that do not
// wait. It is the Window's, and goes at the next change of size.
func (w *Window) Target() resmgr.Texture { return w.targets.resolved }

// Pixels waits for the last frame that was drawn, and returns it.
func (w *Window) Pixels() (*image.NRGBA, error) {
	t := &w.targets
	if t.width == 0 {
		return nil, errors.New("no frame has been drawn")
	}
	pixels, err := w.Manager.ReadTexture(t.resolved, 0)
	if err != nil {
		return nil, err
	}
	return &image.NRGBA{Pix: pixels, Stride: 4 * t.width, Rect: image.Rect(0, 0, t.width, t.height)}, nil
}

// Close closes everything, the Manager included, and so can give resmgr.ErrLeaked.
func (w *Window) Close() (err error) {
	for _, f := range slices.Backward(w.undo) {
		err = errors.Join(err, f())
	}
	w.undo = nil
	return err
}
