//go:build cgo

package main

import (
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/pixel"
)

// renderer is a viewer.Renderer, which documents the methods, with a pass of this program's own.
type renderer interface {
	Hint(validate bool)
	Open(window *glfw.Window, onMessage func(string)) (*device.Device, error)
	Start(m *resmgr.Manager) error
	Resize(width, height int) error
	draw(p *pass) error
	Stop() error
	Close() error
}

// pass is a frame as native objects.
type pass struct {
	width, height         int
	color, depth, heights resmgr.NativeTexture
	feedback              resmgr.NativeBuffer
	draws                 []draw
}

type draw struct {
	resmgr.NativeVirtual
	uniforms resmgr.NativeBuffer
	vertices int
	repeat   bool
}

// flight is the whole program's state. Its methods are called on the render thread.
type flight struct {
	config
	screen   *viewer.Screen // nil when headless
	renderer renderer
	name     string
	m        *resmgr.Manager
	undo     []func() error // what close runs, last first

	targets           []resmgr.Texture // colour and depth, of the size in pass
	heights           resmgr.Texture
	noTexels, noTable resmgr.Texture // for bindings that a draw does not read
	plots             []resmgr.Texture
	sparse            map[resmgr.Texture]bool // those that have been drawn with sparse binding
	pass              pass
}

// fly draws and shows the land after a flight of some distance. It gives the Manager no hint: the shader says what it needs.
func (f *flight) fly(flown float64) error {
	if err := f.fit(); err != nil {
		return err
	}
	return f.draw(f.view(flown))
}

func (f *flight) draw(patches []patch) error {
	if err := f.m.BeginFrame(); err != nil {
		return err
	}
	err := f.use(patches)
	if err == nil {
		err = f.renderer.draw(&f.pass)
	}
	return errors.Join(err, f.m.EndFrame())
}

// use fills in the pass.
func (f *flight) use(patches []patch) error {
	p := &f.pass
	var errs [4]error
	p.color, errs[0] = f.m.UseTexture(f.targets[0])
	p.depth, errs[1] = f.m.UseTexture(f.targets[1])
	p.heights, errs[2] = f.m.UseTexture(f.heights)
	p.feedback, errs[3] = f.m.UseFeedback()
	p.draws = p.draws[:0]
	for _, patch := range patches {
		d := draw{vertices: patch.vertices, repeat: patch.repeat}
		var err error
		if patch.kind == virtualLand {
			d.NativeVirtual, err = f.m.UseVirtual(patch.texture)
		} else {
			d.NativeVirtual, err = f.useOrdinary(patch.texture)
		}
		if err != nil {
			return err
		}
		if d.Sparse {
			f.sparse[patch.texture] = true
		}
		if d.uniforms, err = f.m.FrameData(resmgr.Bytes([]uniforms{patch.uniforms})); err != nil {
			return err
		}
		p.draws = append(p.draws, d)
	}
	return errors.Join(errs[:]...)
}

// useOrdinary is for the sky and for land that is whole. Their shader reads no table, but one must be bound.
func (f *flight) useOrdinary(t resmgr.Texture) (resmgr.NativeVirtual, error) {
	texels, err := f.m.UseTexture(t)
	table, tableErr := f.m.UseTexture(f.noTable)
	return resmgr.NativeVirtual{Texels: texels, Table: table}, errors.Join(err, tableErr)
}

// fit gives the window's images and the targets the window's size.
func (f *flight) fit() error {
	if f.screen != nil {
		if width, height := f.screen.Size(); width != 0 && height != 0 {
			f.Width, f.Height = width, height
		}
	}
	if f.Width == f.pass.width && f.Height == f.pass.height {
		return nil
	}
	if err := errors.Join(f.releaseTargets(), f.renderer.Resize(f.Width, f.Height)); err != nil {
		return err
	}
	for _, format := range []pixel.Format{viewer.ColorFormat, viewer.DepthFormat} {
		t, err := f.m.NewTexture(resmgr.TextureDesc{
			Name: "target/" + format.String(), Category: viewer.TargetCategory, Format: format, Width: f.Width, Height: f.Height, Usage: resmgr.RenderTarget,
		}, nil)
		if err != nil {
			return err
		}
		f.targets = append(f.targets, t)
	}
	f.pass.width, f.pass.height = f.Width, f.Height
	return nil
}

func (f *flight) releaseTargets() (err error) {
	for _, t := range f.targets {
		err = errors.Join(err, f.m.Release(t))
	}
	f.targets, f.pass.width, f.pass.height = nil, 0, 0
	return err
}

// settle draws one frame over and over until all that it samples has streamed in, and returns the picture.
func (f *flight) settle(patches []patch) (*image.NRGBA, error) {
	const patience = 2 * time.Minute
	for start := time.Now(); time.Since(start) < patience; {
		if err := f.draw(patches); err != nil {
			return nil, err
		}
		if !f.m.Streaming() {
			return f.pixels()
		}
	}
	return nil, fmt.Errorf("streaming has not settled after %v", patience)
}

// pixels waits for the last frame that was drawn, and returns it.
func (f *flight) pixels() (*image.NRGBA, error) {
	return viewer.ReadPicture(f.m, f.targets[0], f.pass.width, f.pass.height)
}
