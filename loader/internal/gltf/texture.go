package gltf

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Image is an encoded image and the colour space in which slots read it.
type Image struct {
	Name   string // unique in the scene
	Span   Span
	Linear bool
}

// Slot is a material's use of an image.
type Slot struct {
	Image     int // in Scene.Images
	UVSet     int
	Transform [6]float32 // three columns of two rows
	Scale     float32
	Sampler   Sampler
}

// Sampler holds OpenGL's values, none of them zero.
type Sampler struct{ MagFilter, MinFilter, WrapS, WrapT int }

// imageKey is alike for two entries of images that name one file.
type imageKey struct {
	name   string
	linear bool
}

// colourSlots ends the names of the slots that hold sRGB colours. All others hold data.
var colourSlots = []string{
	"ColorTexture", "emissiveTexture", "diffuseTexture", "specularGlossinessTexture",
	"shadeMultiplyTexture", "rimMultiplyTexture", "matcapTexture",
}

func (p *parser) addSlot(m *Material, parent, name string, ref *textureRef) error {
	if ref == nil {
		return nil
	}
	from := parent + "." + name
	tex, err := pick(p.Textures, "textures", from+".index", ref.Index)
	if err != nil {
		return err
	}
	field := fmt.Sprintf("textures[%d]", *ref.Index)
	if tex.Source == nil {
		if err := needsDecoder(field, tex.Extensions); err != nil {
			return err
		}
		p.warn(fmt.Sprintf("%s is left empty: %s has no source", from, field))
		return nil
	}
	t := ref.Extensions.Transform
	set := or(t.TexCoord, ref.TexCoord)
	if set < 0 || set > math.MaxInt16 {
		return fmt.Errorf("%s.texCoord is %d, out of range", from, set)
	}
	sin, cos := math.Sincos(t.Rotation)
	scale := or(t.Scale, [2]float64{1, 1})
	slot := Slot{UVSet: int(set), Scale: or(cmp.Or(ref.Scale, ref.Strength), 1)}
	for i, v := range []float64{scale[0] * cos, 0 - scale[0]*sin, scale[1] * sin, scale[1] * cos, t.Offset[0], t.Offset[1]} {
		slot.Transform[i] = float32(v)
	}
	if slot.Sampler, err = p.sampler(field, tex.Sampler); err != nil {
		return err
	}
	colour := slices.ContainsFunc(colourSlots, func(end string) bool { return strings.HasSuffix(name, end) })
	slot.Image, err = p.image(field, *tex.Source, !colour)
	m.Slots[name] = slot
	return err
}

func (p *parser) sampler(from string, i *integer) (Sampler, error) {
	in := new(sampler)
	var err error
	if i != nil {
		if in, err = pick(p.Samplers, "samplers", from+".sampler", i); err != nil {
			return Sampler{}, err
		}
	}
	// The first value allowed is the default.
	oneOf := func(name string, v integer, allowed ...integer) int {
		if v != 0 && !slices.Contains(allowed, v) {
			p.warn(fmt.Sprintf("samplers[%d].%s is %d, which glTF does not define; %d is used", *i, name, v, allowed[0]))
			v = 0
		}
		return int(cmp.Or(v, allowed[0]))
	}
	return Sampler{
		MagFilter: oneOf("magFilter", in.MagFilter, 9729, 9728),
		MinFilter: oneOf("minFilter", in.MinFilter, 9987, 9728, 9729, 9984, 9985, 9986),
		WrapS:     oneOf("wrapS", in.WrapS, 10497, 33071, 33648),
		WrapT:     oneOf("wrapT", in.WrapT, 10497, 33071, 33648),
	}, nil
}

// image returns the place in Scene.Images of an image in a colour space.
func (p *parser) image(from string, i integer, linear bool) (int, error) {
	in, err := pick(p.Images, "images", from+".source", &i)
	if err != nil {
		return 0, err
	}
	field := fmt.Sprintf("images[%d]", i)
	span, ok := p.imageSpans[i]
	switch {
	case ok:
	case in.BufferView != nil:
		span, _, err = p.viewSpan(field, in.BufferView)
	case in.URI != "":
		span, err = p.store.resolve(field, in.URI)
	default:
		err = fmt.Errorf("%s has neither uri nor bufferView", field)
	}
	if err != nil {
		return 0, err
	}
	p.imageSpans[i] = span

	name := span.Path
	if in.BufferView != nil || span.Inline {
		name = strings.TrimSpace(field + " " + in.Name)
	}
	key := imageKey{name, linear}
	if at, ok := p.images[key]; ok {
		return at, nil
	}
	p.images[key] = len(p.out.Images)
	p.out.Images = append(p.out.Images, Image{Name: name, Span: span, Linear: linear})
	if _, both := p.images[imageKey{name, !linear}]; both {
		p.out.Images[p.images[imageKey{name, true}]].Name += " (linear)"
	}
	return p.images[key], nil
}

// Blame prefixes an error about the image's content with where it lies.
func (im Image) Blame(err error) error {
	if strings.HasPrefix(im.Span.Field, "buffers") {
		return fmt.Errorf("%s: %w", im.Name, err)
	}
	return im.Span.Blame(err)
}
