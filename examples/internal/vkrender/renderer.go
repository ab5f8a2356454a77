package vkrender

// #include <vulkan/vulkan.h>
import "C"

import (
	"errors"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

// Renderer is a viewer.Renderer, which documents its methods.
type Renderer struct {
	gpu
	m         *resmgr.Manager
	program   program
	swapchain swapchain
	frames    [viewer.FramesInFlight]frame

	scratch *scratch
	closers []indices // for this frame's line loops, in order
}

var _ viewer.Renderer = (*Renderer)(nil)

// New returns a Renderer that is ready for Open.
func New() *Renderer { return new(Renderer) }

// Hint asks for a window without an OpenGL context.
func (*Renderer) Hint(bool) { glfw.WindowHint(glfw.ClientAPI, glfw.NoAPI) }

// Start makes the shaders and the command buffers.
func (r *Renderer) Start(m *resmgr.Manager) error {
	r.m, r.scratch, r.swapchain = m, new(scratch), swapchain{gpu: &r.gpu, m: m}
	// Every part is begun even if one fails, so that Stop can end them all.
	err := r.program.create(&r.gpu)
	for i := range r.frames {
		err = errors.Join(err, r.frames[i].create(&r.gpu))
	}
	return err
}

func extent(width, height int) C.VkExtent2D {
	return C.VkExtent2D{width: C.uint32_t(width), height: C.uint32_t(height)}
}

// Resize makes the swapchain anew.
func (r *Renderer) Resize(width, height int) error { return r.swapchain.remake(extent(width, height)) }

// Draw submits the pass, and shows its picture if the window has an image to give.
func (r *Renderer) Draw(p *viewer.Pass) error {
	number, _ := r.m.Frame()
	f := &r.frames[number%viewer.FramesInFlight]
	if err := f.begin(len(p.Commands)); err != nil {
		return err
	}
	if err := r.record(f, p); err != nil {
		return err
	}
	size := extent(p.Width, p.Height)
	image, err := r.swapchain.acquire(f.acquired, size)
	if err != nil {
		return err
	}
	if image == nil {
		return f.submit(0)
	}
	r.swapchain.blit(f.commands, p.Resolved, size)
	if err := f.submit(image.drawn); err != nil {
		return err
	}
	return r.swapchain.present()
}

// Stop waits for the GPU, and ends what Start and Resize made.
func (r *Renderer) Stop() error {
	err := errors.Join(r.waitIdle(), r.swapchain.destroy())
	for i := range r.frames {
		r.frames[i].destroy()
	}
	r.program.destroy()
	return err
}
