//go:build cgo

package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// passBuilder turns Frames into Passes. It keeps its slices from frame to frame.
type passBuilder struct {
	m *resmgr.Manager
	// These stand in for a missing texture, and for missing attributes.
	white     resmgr.Texture
	constants resmgr.Buffer

	pass     Pass
	blank    Command // with every stand-in, as they are in this frame
	blended  []blendedDraw
	uniforms [1]shaders.Uniforms
	corners  []corner
}

type blendedDraw struct {
	index    int
	distance float64
}

type corner struct {
	position, uv [2]float32
	color        [4]float32
}

var (
	identity    = [16]float32{0: 1, 5: 1, 10: 1, 15: 1}
	identityUV  = [2][4]float32{{1, 0, 0, 0}, {0, 1, 0, 0}}
	unfiltered  = loader.Sampler{MagFilter: loader.Nearest, MinFilter: loader.Nearest, WrapS: loader.ClampToEdge, WrapT: loader.ClampToEdge}
	uvSetNames  = [...]string{"TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_3", "TEXCOORD_4", "TEXCOORD_5", "TEXCOORD_6", "TEXCOORD_7"}
	constantsOf = [shaders.NumAttributes][4]float32{shaders.Color: {1, 1, 1, 1}}
)

func (b *passBuilder) start(m *resmgr.Manager) (err error) {
	b.m = m
	b.pass.Background = Background
	b.white, err = m.NewTexture(resmgr.TextureDesc{Name: "viewer/white", Category: Category, Format: pixel.RGBA8, Width: 1, Height: 1, Immutable: true}, []byte{255, 255, 255, 255})
	if err != nil {
		return err
	}
	data := resmgr.Bytes(constantsOf[:])
	b.constants, err = m.NewBuffer(resmgr.BufferDesc{Name: "viewer/constants", Category: Category, Size: uint64(len(data)), Usage: resmgr.Vertex, Immutable: true}, data)
	return err
}

func (b *passBuilder) stop() error {
	return errors.Join(release(b.m, &b.white), release(b.m, &b.constants))
}

// build orders a frame: opaque draws, blended ones from far to near, and then quads.
func (b *passBuilder) build(f *Frame, t *targets) (*Pass, error) {
	if err := errors.Join(t.use(b.m, &b.pass), b.useStandIns()); err != nil {
		return nil, err
	}
	b.pass.Commands, b.blended = b.pass.Commands[:0], b.blended[:0]
	viewProjection := f.Camera.ViewProjection(t.width, t.height)
	for i := range f.Draws {
		if d := &f.Draws[i]; f.Materials[d.Material].AlphaMode == loader.Blend {
			b.blended = append(b.blended, blendedDraw{i, length(sub(centre(d.Bounds), f.Camera.Eye))})
		} else if err := b.addDraw(f, i, &viewProjection); err != nil {
			return nil, fmt.Errorf("drawing %q: %w", d.Name, err)
		}
	}
	slices.SortStableFunc(b.blended, func(x, y blendedDraw) int { return cmp.Compare(y.distance, x.distance) })
	for _, d := range b.blended {
		if err := b.addDraw(f, d.index, &viewProjection); err != nil {
			return nil, fmt.Errorf("drawing %q: %w", f.Draws[d.index].Name, err)
		}
	}
	for quads := f.Quads; len(quads) > 0; {
		n := 1
		for n < len(quads) && quads[n].Texture == quads[0].Texture {
			n++
		}
		if err := b.addQuads(quads[:n]); err != nil {
			return nil, fmt.Errorf("drawing quads: %w", err)
		}
		quads = quads[n:]
	}
	return &b.pass, nil
}

func (b *passBuilder) useStandIns() error {
	white, err := b.m.UseTexture(b.white)
	if err != nil {
		return err
	}
	constants, err := b.m.UseBuffer(b.constants)
	for slot := range shaders.NumSlots {
		b.blank.Textures[slot], b.blank.Samplers[slot] = white, unfiltered
	}
	for a := range shaders.NumAttributes {
		b.blank.Attributes[a] = from(constants, uint64(a)*16)
		b.blank.State.Formats[a] = VertexFormat{Type: loader.Float32, Components: 4}
	}
	return err
}

func (b *passBuilder) addDraw(f *Frame, index int, viewProjection *[16]float32) error {
	d := &f.Draws[index]
	material := &f.Materials[d.Material]
	c := b.blank
	c.State.Mode, c.State.DepthTest = d.Mode, true
	c.State.Blend, c.State.CullBack = material.AlphaMode == loader.Blend, !material.DoubleSided
	c.State.Clockwise = dot([3]float32(d.World[0:3]), cross([3]float32(d.World[4:7]), [3]float32(d.World[8:11]))) < 0

	u := &b.uniforms[0]
	*u = shaders.Uniforms{
		ViewProjection: *viewProjection, World: d.World, Eye: f.Camera.Eye,
		BaseColor: material.BaseColor, Emissive: material.Emissive, Metallic: material.Metallic, Roughness: material.Roughness,
	}
	switch material.AlphaMode {
	case loader.Mask:
		u.AlphaCutoff = material.AlphaCutoff
	case loader.Blend:
		u.AlphaCutoff = -1
	}
	// Points and lines have no face to take a normal from.
	if _, hasNormal := d.Attributes["NORMAL"]; material.Unlit || d.Mode < loader.Triangles && !hasNormal {
		u.Unlit = 1
	}
	if len(f.Tints) > 0 {
		u.Tint = f.Tints[index]
	}

	names := [shaders.NumAttributes]string{shaders.Position: "POSITION", shaders.Normal: "NORMAL", shaders.Tangent: "TANGENT", shaders.Color: "COLOR_0"}
	if err := b.useSlots(&c, material, names[shaders.UV0:shaders.UV1+1]); err != nil {
		return err
	}
	if err := b.useStreams(&c, d, &names); err != nil {
		return err
	}
	return b.add(&c)
}

// useSlots binds a material's textures, and names in uvSets the first two sets of
// coordinates that they use. A slot that wants a third set gets the first.
func (b *passBuilder) useSlots(c *Command, material *loader.Material, uvSets []string) (err error) {
	u := &b.uniforms[0]
	for i, name := range shaders.SlotNames() {
		slot, ok := material.Slots[name]
		if !ok {
			continue
		}
		if c.Textures[i], err = b.m.UseTexture(slot.Texture); err != nil {
			return err
		}
		c.Samplers[i] = slot.Sampler

		wanted := uvSetNames[min(slot.UVSet, len(uvSetNames)-1)]
		set := slices.IndexFunc(uvSets, func(s string) bool { return s == wanted || s == "" })
		if set >= 0 {
			uvSets[set] = wanted
		}
		t := slot.Transform
		u.UVRows[i] = [2][4]float32{{t[0], t[2], t[4], float32(max(set, 0))}, {t[1], t[3], t[5]}}
		switch i {
		case shaders.NormalSlot:
			u.NormalScale = slot.Scale
		case shaders.OcclusionSlot:
			u.OcclusionStrength = slot.Scale
		}
	}
	return nil
}

func (b *passBuilder) useStreams(c *Command, d *loader.Draw, names *[shaders.NumAttributes]string) error {
	for a, name := range names {
		s, ok := d.Attributes[name]
		if !ok || name == "" {
			continue
		}
		buffer, err := b.m.UseBuffer(s.Buffer)
		if err != nil {
			return err
		}
		c.Attributes[a] = from(buffer, s.Offset)
		c.State.Formats[a] = VertexFormat{s.Type, s.Components, s.Normalized, s.Stride}
	}
	if d.Indices == nil {
		c.Count = d.VertexCount
		return nil
	}
	buffer, err := b.m.UseBuffer(d.Indices.Buffer)
	c.Indices, c.IndexType, c.Count = from(buffer, d.Indices.Offset), d.Indices.Type, d.IndexCount
	return err
}

// addQuads draws quads of one texture, from vertices that last for this frame only.
func (b *passBuilder) addQuads(quads []Quad) error {
	b.corners = b.corners[:0]
	for _, q := range quads {
		r, uv := q.Rect, q.UV
		topRight := corner{[2]float32{r.Right, r.Top}, [2]float32{uv.Right, uv.Top}, q.Color}
		bottomLeft := corner{[2]float32{r.Left, r.Bottom}, [2]float32{uv.Left, uv.Bottom}, q.Color}
		b.corners = append(b.corners,
			corner{[2]float32{r.Left, r.Top}, [2]float32{uv.Left, uv.Top}, q.Color}, bottomLeft, topRight,
			topRight, bottomLeft, corner{[2]float32{r.Right, r.Bottom}, [2]float32{uv.Right, uv.Bottom}, q.Color})
	}
	vertices, err := b.m.FrameData(resmgr.Bytes(b.corners))
	if err != nil {
		return err
	}

	c := b.blank
	c.State.Mode, c.State.Blend, c.Count = loader.Triangles, true, len(b.corners)
	for i, a := range [...]struct{ location, components int }{{shaders.Position, 2}, {shaders.UV0, 2}, {shaders.Color, 4}} {
		c.Attributes[a.location] = from(vertices, uint64(i)*8)
		c.State.Formats[a.location] = VertexFormat{Type: loader.Float32, Components: a.components, Stride: 32}
	}
	if c.Textures[shaders.BaseColorSlot], err = b.m.UseTexture(quads[0].Texture); err != nil {
		return err
	}
	b.uniforms[0] = shaders.Uniforms{
		ViewProjection: [16]float32{0: 2 / float32(b.pass.Width), 5: 2 / float32(b.pass.Height), 12: -1, 13: -1, 15: 1},
		World:          identity, BaseColor: [4]float32{1, 1, 1, 1}, AlphaCutoff: -1, Unlit: 1,
		UVRows: [shaders.NumSlots][2][4]float32{shaders.BaseColorSlot: identityUV},
	}
	return b.add(&c)
}

// add appends a command with the uniforms as they are now.
func (b *passBuilder) add(c *Command) (err error) {
	c.Uniforms, err = b.m.FrameData(resmgr.Bytes(b.uniforms[:]))
	b.pass.Commands = append(b.pass.Commands, *c)
	return err
}

// from returns the part of a buffer that starts at offset.
func from(b resmgr.NativeBuffer, offset uint64) resmgr.NativeBuffer {
	b.Offset += offset
	b.Size -= offset
	return b
}
