package account

import (
	"image"

	"github.com/resmgr/resmgr/internal/interpose/thumbnail"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
)

// Frames returns how many have ended.
func (b *Books) Frames() uint64 { return b.frames }

// UsedAs adds to what an object is for.
func (p *Process) UsedAs(o *Object, usage trace.Usage) {
	life := p.registry.Life(o.holder.Resource)
	life.Usage |= usage
	p.registry.SetLife(o.holder.Resource, life)
}

// Use says that the GPU is given an object in this frame. The usage may be 0.
func (p *Process) Use(o *Object, usage trace.Usage) {
	life := p.registry.Life(o.holder.Resource)
	life.Usage, life.LastUsed = life.Usage|usage, p.frames+1
	p.registry.SetLife(o.holder.Resource, life)
}

// Paint takes samples of an upload to a box of a texture's largest level and first layer. The format is that of the samples.
func (p *Process) Paint(o *Object, box image.Rectangle, format pixel.Format, samples thumbnail.Strip) {
	spec := &p.resource(o).Spec
	p.thumbnails.Paint(o.holder.Resource, image.Pt(int(spec.Width), int(spec.Height)), box, format, samples)
}

// keepThumbnail comes at an object's end, so that a texture which changes in each frame is encoded once.
func (p *Process) keepThumbnail(o *Object) {
	id := o.holder.Resource
	if canvas := p.thumbnails.Take(id); canvas != nil && p.registry.Cited(id) {
		p.registry.SetThumbnail(id, p.thumbnails.Encode(canvas))
	}
}
