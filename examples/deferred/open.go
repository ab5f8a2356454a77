//go:build cgo

package main

import (
	"errors"
	"slices"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/examples/internal/hall"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

type config struct {
	viewer.Options
	headless, transferQueue, indexing bool
	texels                            int
	// watch, if set, gives the device that the Manager is to use. Tests count its calls.
	watch func(*device.Device) *device.Device
}

func open(c config) (*renderer, error) {
	r := &renderer{width: c.Width, height: c.Height}
	if err := r.start(c); err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

func (r *renderer) start(c config) (err error) {
	var window *glfw.Window
	if !c.headless {
		if r.screen, err = viewer.OpenScreen(c.Options, r.base.Hint); err != nil {
			return err
		}
		r.atClose(r.screen.Close)
		window = r.screen.GLFW
	}
	r.atClose(r.base.Close)
	r.base.TransferQueue = c.transferQueue
	dev, err := r.base.Open(window, c.OnMessage)
	if err != nil {
		return err
	}
	r.atClose(dev.Close)
	handles, err := vulkan.HandlesOf(dev)
	if err != nil {
		return err
	}
	r.name, r.hasTransferQueue = dev.Info().Name, handles.TransferQueue != 0
	if c.watch != nil {
		dev = c.watch(dev)
	}

	c.Manager.Bindless, c.Manager.FramesInFlight = true, framesInFlight
	c.Manager.FeedbackSize = 4 << 10 // room for a thousand textures
	if r.m, err = resmgr.New(dev, c.Manager); err != nil {
		return err
	}
	r.atClose(r.m.Close)
	r.gpu = newGPU(handles)
	r.atClose(r.gpu.destroy)
	r.atClose(func() error { return r.targets.release(r.gpu) })
	r.atClose(r.base.Stop) // it waits for the GPU, so it must run before those above
	if err := r.base.Start(r.m); err != nil {
		return err
	}

	r.table.pageSlots = slotsPerMaterial
	if c.indexing && r.gpu.canIndex(tableSlots) {
		r.table.pageSlots = tableSlots
	}
	feedback, err := r.m.UseFeedback()
	if err != nil {
		return err
	}
	r.passes.create(r.gpu, r.table.pageSlots, feedback)
	for i := range r.frames {
		r.frames[i].create(r.gpu)
	}
	if r.gpu.err != nil {
		return r.gpu.err
	}
	// The targets come before the world, whose textures take whatever is free. No texture's native object is asked
	// for until the world is made: till then Flush can evict, and so leaves no texture Pending.
	if err := r.fit(); err != nil {
		return err
	}
	if r.hall, err = hall.New(r.m, c.texels); err != nil {
		return err
	}
	r.atClose(r.hall.Release)
	return r.table.create(r.gpu, &r.passes, r.m, r.hall.Materials[:])
}

func (r *renderer) atClose(f func() error) { r.undo = append(r.undo, f) }

// close closes everything, the Manager included, and so can give resmgr.ErrLeaked.
func (r *renderer) close() (err error) {
	for _, f := range slices.Backward(r.undo) {
		err = errors.Join(err, f())
	}
	return err
}
