//go:build cgo

package viewer

import (
	"errors"
	"image"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
)

// Options say how to open a Window.
type Options struct {
	Title         string
	Width, Height int
	Manager       resmgr.Options
	// OnMessage, if set, turns on validation or debug output. It is called on any goroutine.
	OnMessage func(string)
}

// Window is a Screen with a Renderer and a Manager. Its targets follow the Screen's size at each Draw.
type Window struct {
	*Screen
	Device  *device.Device
	Manager *resmgr.Manager

	renderer Renderer
	targets  targets
	builder  passBuilder
	undo     []func() error // what Close runs, last first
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
	if w.Screen, err = OpenScreen(o, w.renderer.Hint); err != nil {
		return err
	}
	w.atClose(w.Screen.Close)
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

func (w *Window) atClose(f func() error) { w.undo = append(w.undo, f) }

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
	return ReadPicture(w.Manager, w.targets.resolved, w.targets.width, w.targets.height)
}

// ReadPicture waits for a target in ColorFormat, and returns what it holds. A width of zero stands for no target.
func ReadPicture(m *resmgr.Manager, target resmgr.Texture, width, height int) (*image.NRGBA, error) {
	if width == 0 {
		return nil, errors.New("no frame has been drawn")
	}
	pixels, err := m.ReadTexture(target, 0)
	if err != nil {
		return nil, err
	}
	return &image.NRGBA{Pix: pixels, Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}, nil
}

// Close closes everything, the Manager included, and so can give resmgr.ErrLeaked.
func (w *Window) Close() (err error) {
	for _, f := range slices.Backward(w.undo) {
		err = errors.Join(err, f())
	}
	w.undo = nil
	return err
}
