//go:build cgo

package vkrender

import (
	"errors"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

// Renderer is a viewer.Renderer, which documents its methods.
type Renderer struct {
	Base
	program program
	frames  [viewer.FramesInFlight]frame

	scratch *scratch
	closers []indices // for this frame's line loops, in order
}

var _ viewer.Renderer = (*Renderer)(nil)

// New returns a Renderer that is ready for Open.
func New() *Renderer { return new(Renderer) }

// Start makes the shaders and the command buffers.
func (r *Renderer) Start(m *resmgr.Manager) error {
	r.scratch = new(scratch)
	// Every part is begun even if one fails, so that Stop can end them all.
	err := errors.Join(r.Base.Start(m), r.program.create(&r.gpu))
	for i := range r.frames {
		err = errors.Join(err, r.frames[i].create(&r.gpu))
	}
	return err
}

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
	return r.Submit(unsafe.Pointer(f.commands), p.Resolved, p.Width, p.Height)
}

// Stop waits for the GPU, and ends what Start and Resize made.
func (r *Renderer) Stop() error {
	err := r.Base.Stop()
	for i := range r.frames {
		r.frames[i].destroy()
	}
	r.program.destroy()
	return err
}
