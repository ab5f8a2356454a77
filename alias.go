package resmgr

import (
	"errors"
	"math"

	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// AliasedTexture is a texture that a frame needs only from one pass to another,
// both included. Passes are numbered in the order in which they run.
type AliasedTexture struct {
	TextureDesc
	FirstPass, LastPass int
}

// AliasedBuffer is AliasedTexture for a buffer.
type AliasedBuffer struct {
	BufferDesc
	FirstPass, LastPass int
}

// NewAliased makes resources in one piece of memory, laid out so that those
// whose passes never overlap may share bytes. Each handle is released on its
// own, and the memory goes with the last. Reports divide it among them.
//
// Content and layout are undefined when a resource's first pass starts: put a
// barrier there, from VK_IMAGE_LAYOUT_UNDEFINED for a texture. They cannot be
// written by the host, and a texture can be read only while your passes have left it
// in the layout that Use gives. On OpenGL it gives errors.ErrUnsupported. Render thread.
func (m *Manager) NewAliased(textures []AliasedTexture, buffers []AliasedBuffer) ([]Texture, []Buffer, error) {
	if len(textures)+len(buffers) == 0 {
		return nil, nil, nil
	}
	var at stack.Trace
	stack.Capture(&at)
	members := make([]engine.Aliased, 0, len(textures)+len(buffers))
	add := func(prepare func(*engine.Creation) error, first, last int, external bool) error {
		member := engine.Aliased{Creation: engine.Creation{At: at}, FirstPass: first, LastPass: last}
		err := prepare(&member.Creation)
		members = append(members, member)
		return errors.Join(err, checkAliased(&member, external))
	}
	for _, t := range textures {
		if err := add(t.prepare, t.FirstPass, t.LastPass, t.Export != 0 || t.AllocateNext != 0); err != nil {
			return nil, nil, memory.About(report.Texture, t.Name, err)
		}
	}
	for _, b := range buffers {
		if err := add(b.prepare, b.FirstPass, b.LastPass, b.Export != 0 || b.AllocateNext != 0); err != nil {
			return nil, nil, memory.About(report.Buffer, b.Name, err)
		}
	}
	made, err := m.engine.CreateAliased(members)
	if err != nil {
		return nil, nil, err
	}
	outTextures, outBuffers := make([]Texture, len(textures)), make([]Buffer, len(buffers))
	for i := range textures {
		outTextures[i] = Texture{made[i]}
	}
	for i := range buffers {
		outBuffers[i] = Buffer{made[len(textures)+i]}
	}
	return outTextures, outBuffers, nil
}

func checkAliased(a *engine.Aliased, external bool) error {
	switch {
	case a.FirstPass > a.LastPass || a.LastPass == math.MaxInt:
		return invalid("LastPass", "%d does not follow FirstPass, %d", a.LastPass, a.FirstPass)
	case a.Traits != engine.Traits{} || a.Pool != nil || a.Spec.Mips || external:
		return invalid("descriptor", "an aliased resource takes only a name, a category, a shape and a usage")
	}
	return nil
}
