//go:build cgo

package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/pixel"
)

type config struct {
	viewer.Options
	headless, tints bool
	api, path       string
	across, texels  int // plots to a side of the land, and texels to a side of a plot
	anisotropy      int
	// watch, if set, gives the device that the Manager is to use. Tests count its calls.
	watch func(*device.Device) *device.Device
}

func open(c config) (*flight, error) {
	f := &flight{config: c, renderer: new(vulkanRenderer), sparse: map[resmgr.Texture]bool{}}
	if c.api == "opengl" {
		f.renderer = new(openglRenderer)
	}
	if err := f.start(); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *flight) start() (err error) {
	var window *glfw.Window
	if !f.headless {
		if f.screen, err = viewer.OpenScreen(f.Options, f.renderer.Hint); err != nil {
			return err
		}
		f.atClose(f.screen.Close)
		window = f.screen.GLFW
	}
	f.atClose(f.renderer.Close)
	dev, err := f.renderer.Open(window, f.OnMessage)
	if err != nil {
		return err
	}
	f.atClose(dev.Close)
	f.name = dev.Info().API + ": " + dev.Info().Name
	if f.watch != nil {
		dev = f.watch(dev)
	}

	o := f.Manager
	o.FramesInFlight = viewer.FramesInFlight
	// A plot's tiles take under 4 KiB of feedback. The buffer has copies in RAM, so it is worth keeping small.
	o.FeedbackSize = uint64(max(f.across*f.across, 16)) * 4 << 10
	if f.m, err = resmgr.New(dev, o); err != nil {
		return err
	}
	f.atClose(f.m.Close)
	f.atClose(f.releaseTargets)
	create := func(d resmgr.TextureDesc, content []byte) (t resmgr.Texture) {
		if err == nil {
			t, err = f.own(f.m.NewTexture(d, content))
		}
		return t
	}
	f.heights = create(resmgr.TextureDesc{Name: "land/heights", Format: pixel.R32F, Width: cells, Height: cells}, resmgr.Bytes(heights()))
	f.noTexels = create(resmgr.TextureDesc{Name: "no texels", Format: pixel.RGBA8, Width: 1, Height: 1, Array: true}, []byte{0, 0, 0, 255})
	f.noTable = create(resmgr.TextureDesc{Name: "no table", Format: pixel.R32UI, Width: 1, Height: 1}, make([]byte, 4))
	if err != nil {
		return err
	}
	f.atClose(f.renderer.Stop)
	if err := f.renderer.Start(f.m); err != nil {
		return err
	}
	return f.fit()
}

// makeLand makes a texture of each plot. A virtual one reads only its smallest levels now.
func (f *flight) makeLand(paint func(plot, []byte, resmgr.Region) error) error {
	for i := range f.across * f.across {
		p := plot{x: i % f.across, z: i / f.across, across: f.across, texels: f.texels}
		t, err := f.newTexture(resmgr.VirtualDesc{
			Name: fmt.Sprintf("land/%d,%d", p.x, p.z), Category: "land", Format: pixel.RGBA8SRGB,
			Width: f.texels, Height: f.texels, Layers: 1, Levels: pixel.MaxLevels(f.texels, f.texels, 1),
			Read: func(dst []byte, r resmgr.Region) error { return paint(p, dst, r) },
		}, f.path)
		if err != nil {
			return err
		}
		f.plots = append(f.plots, t)
	}
	return nil
}

// newTexture makes a texture that lasts until close. On the path "whole" it is an ordinary one, for comparison.
func (f *flight) newTexture(d resmgr.VirtualDesc, path string) (t resmgr.Texture, err error) {
	if path != "whole" {
		d.Atlas = path == "atlas"
		return f.own(f.m.NewVirtualTexture(d))
	}
	whole := resmgr.TextureDesc{Name: d.Name, Category: d.Category, Format: d.Format, Width: d.Width, Height: d.Height, Layers: d.Layers, Levels: d.Levels, Array: true}
	if t, err = f.own(f.m.NewTexture(whole, nil)); err != nil {
		return t, err
	}
	for i := range d.Levels * d.Layers {
		r := resmgr.Region{Level: i / d.Layers, Layer: i % d.Layers, Layers: 1}
		r.Width, r.Height = pixel.LevelExtent(d.Width, r.Level), pixel.LevelExtent(d.Height, r.Level)
		size, _ := d.Format.LevelSize(r.Width, r.Height, 1) // NewTexture has checked it
		texels := make([]byte, size)
		if err := errors.Join(d.Read(texels, r), f.m.WriteTexture(t, r, texels, 0)); err != nil {
			return t, err
		}
	}
	return t, nil
}

// own has close release a texture, if its create succeeded.
func (f *flight) own(t resmgr.Texture, err error) (resmgr.Texture, error) {
	if err == nil {
		f.atClose(func() error { return f.m.Release(t) })
	}
	return t, err
}

func (f *flight) atClose(undo func() error) { f.undo = append(f.undo, undo) }

// close closes everything, the Manager included, and so can give resmgr.ErrLeaked.
func (f *flight) close() (err error) {
	for _, undo := range slices.Backward(f.undo) {
		err = errors.Join(err, undo())
	}
	return err
}
