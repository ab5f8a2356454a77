//go:build cgo

package main

import (
	"errors"
	"fmt"
	"image"
	"time"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/hall"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
)

const framesInFlight = viewer.FramesInFlight

// renderer is the whole program's state. Its methods are called on the render thread.
type renderer struct {
	screen           *viewer.Screen // nil when headless
	width, height    int            // what the targets are to have
	base             vkrender.Base
	gpu              *gpu
	name             string
	hasTransferQueue bool
	m                *resmgr.Manager
	undo             []func() error // what close runs, last first

	passes  passes
	targets targets
	table   table
	frames  [framesInFlight]frame

	hall *hall.Hall
	view hall.View
}

// uniforms is the shaders' block Frame.
type uniforms struct {
	viewProjection [16]float32
	eye            [3]float32
	far            float32
	lights         [hall.Lights]hall.Light
}

// draw draws and shows the hall after a walk of so many metres.
func (r *renderer) draw(walked float64) error {
	if err := r.fit(); err != nil {
		return err
	}
	r.hall.Look(&r.view, walked, r.width, r.height)
	// New targets, or more frame data, may have to wait for room. Such a frame submits nothing.
	return r.withRoom(func() error { return r.inFrame(r.record) })
}

// inFrame brackets one of the Manager's frames. The table must hear of the changes of each, even one that draws nothing.
func (r *renderer) inFrame(work func() error) error {
	if err := r.m.BeginFrame(); err != nil {
		return err
	}
	changed, _ := r.m.Changed()
	r.table.invalidate(changed)
	return errors.Join(work(), r.m.EndFrame())
}

func (r *renderer) record() error {
	// BeginFrame has waited for the frame that last had this turn, so its commands and descriptors are free.
	number, _ := r.m.Frame()
	turn := int(number % framesInFlight)
	if err := r.table.update(r.gpu, turn); err != nil {
		return err
	}
	if err := r.targets.bind(r.gpu, &r.passes); err != nil {
		return err
	}
	camera := &r.view.Camera
	block, err := r.m.FrameData(resmgr.Bytes([]uniforms{{camera.ViewProjection(r.width, r.height), camera.Eye, camera.Far, r.view.Lights}}))
	if err != nil {
		return err
	}
	r.gpu.writeBuffer(r.passes.frameSets[turn], 0, uniformBuffer, block)

	if err := r.recordObjects(turn); err != nil {
		return err
	}
	if err := r.recordPasses(turn); err != nil {
		return err
	}
	return r.base.Submit(unsafe.Pointer(r.frames[turn].primary.buffer), r.targets.natives[picture], r.width, r.height)
}

// fit gives the swapchain and the targets the window's size.
func (r *renderer) fit() error {
	if r.screen != nil {
		if width, height := r.screen.Size(); width != 0 && height != 0 {
			r.width, r.height = width, height
		}
	}
	if r.width == r.targets.width && r.height == r.targets.height {
		return nil
	}
	// The framebuffers go at once, so the GPU must have done with them. Releasing
	// between frames lets the new targets have the memory of the old.
	if err := errors.Join(r.base.WaitIdle(), r.targets.release(r.gpu)); err != nil {
		return err
	}
	if err := r.base.Resize(r.width, r.height); err != nil {
		return err
	}
	return r.withRoom(func() error { return r.targets.create(r.m, r.width, r.height) })
}

// withRoom repeats a call that needs materials to be evicted. With Options.Bindless
// only BeginFrame evicts, so empty frames pass between the tries.
func (r *renderer) withRoom(try func() error) error {
	const patience = 16 // frames
	err := try()
	for range patience {
		if !errors.Is(err, resmgr.ErrOverBudget) && !errors.Is(err, resmgr.ErrPending) {
			break
		}
		if err = r.inFrame(func() error { return nil }); err == nil {
			err = try()
		}
	}
	return err
}

// settle draws one view until all that it needs has streamed in, and returns the picture.
func (r *renderer) settle(walked float64) (*image.NRGBA, error) {
	const patience = 2 * time.Minute
	for start := time.Now(); time.Since(start) < patience; {
		if err := r.draw(walked); err != nil {
			return nil, err
		}
		if !r.m.Streaming() {
			return r.pixels()
		}
	}
	return nil, fmt.Errorf("streaming has not settled after %v", patience)
}

// pixels waits for the last frame that was drawn, and returns it.
func (r *renderer) pixels() (*image.NRGBA, error) {
	return viewer.ReadPicture(r.m, r.targets.textures[picture], r.targets.width, r.targets.height)
}
