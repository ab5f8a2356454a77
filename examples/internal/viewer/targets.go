//go:build cgo

package viewer

import (
	"errors"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

// targets are the textures that a frame is drawn into. Their size is zero unless all exist.
type targets struct {
	width, height          int
	color, depth, resolved resmgr.Texture
}

// remake releases the old targets first, so that the new ones can have their
// memory. Frames in flight keep it until they are done.
func (t *targets) remake(m *resmgr.Manager, width, height int) error {
	err := t.release(m)
	create := func(name string, format pixel.Format, samples int) (texture resmgr.Texture) {
		if err == nil {
			texture, err = m.NewTexture(resmgr.TextureDesc{
				Name: name, Category: TargetCategory, Format: format,
				Width: width, Height: height, Samples: samples, Usage: resmgr.RenderTarget,
			}, nil)
		}
		return texture
	}
	t.color = create("viewer/color", ColorFormat, Samples)
	t.depth = create("viewer/depth", DepthFormat, Samples)
	t.resolved = create("viewer/resolved", ColorFormat, 1)
	if err == nil {
		t.width, t.height = width, height
	}
	return err
}

func (t *targets) use(m *resmgr.Manager, p *Pass) error {
	var errs [3]error
	p.Width, p.Height = t.width, t.height
	p.Color, errs[0] = m.UseTexture(t.color)
	p.Depth, errs[1] = m.UseTexture(t.depth)
	p.Resolved, errs[2] = m.UseTexture(t.resolved)
	return errors.Join(errs[:]...)
}

func (t *targets) release(m *resmgr.Manager) error {
	t.width, t.height = 0, 0
	return errors.Join(release(m, &t.color), release(m, &t.depth), release(m, &t.resolved))
}

// release releases a handle, if it was ever made, and zeroes it.
func release[H interface {
	comparable
	resmgr.Resource
}](m *resmgr.Manager, handle *H) error {
	var zero H
	old := *handle
	if old == zero {
		return nil
	}
	*handle = zero
	return m.Release(old)
}
