package gltf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
)

// Image is an encoded image and the colour space in which slots read it.
type Image struct {
	Name   string // unique in the scene
	Span   Span
	Linear bool
	// Embedded says that it is no file of its own.
	Embedded bool
	// Extension is the one that gives this image, such as KHR_texture_basisu, or empty.
	Extension string
	// Slots are those in which materials use it, sorted, as formats.SlotKey gives them.
	Slots []string
	// AlphaUsed says that one of those may read its alpha.
	AlphaUsed bool
	// Fallbacks show the same picture, best first, for when this one cannot be used.
	Fallbacks []Image
}

// imageExtensions give a texture another image. Those that take less VRAM come first.
var imageExtensions = []string{"MSFT_texture_dds", "KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif"}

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
	choices, err := p.choices(field, tex)
	if err != nil {
		return err
	}
	if len(choices) == 0 {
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
	slot.Image = p.image(choices, !colour)
	m.Slots[name] = slot
	return nil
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

// choices returns the images of a texture, best first. One whose file is
// missing is left out if there is another, since builds ship only what they use.
func (p *parser) choices(field string, tex *texture) (found []Image, err error) {
	var missing []error
	for _, extension := range append(slices.Clone(imageExtensions), "") {
		from, ref := field, struct{ Source *integer }{}
		if extension == "" {
			ref.Source = tex.Source
		} else if body := tex.Extensions[extension]; body != nil {
			from += ".extensions." + extension
			if err := decodeJSON(from, body, &ref); err != nil {
				return nil, err
			}
		}
		if ref.Source == nil {
			continue
		}
		im, err := p.locate(from, *ref.Source)
		switch im.Extension = extension; {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, err)
		case err != nil:
			return nil, err
		default:
			found = append(found, im)
		}
	}
	if len(found) == 0 {
		return nil, errors.Join(missing...)
	}
	return found, nil
}

// locate finds the bytes of an entry of images.
func (p *parser) locate(from string, i integer) (Image, error) {
	in, err := pick(p.Images, "images", from+".source", &i)
	if err != nil {
		return Image{}, err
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
		return Image{}, err
	}
	p.imageSpans[i] = span
	if in.BufferView != nil || span.Inline {
		return Image{Name: strings.TrimSpace(field + " " + in.Name), Span: span, Embedded: true}, nil
	}
	return Image{Name: span.Path, Span: span}, nil
}

// image returns the place in Scene.Images of a texture's choices in a colour space.
func (p *parser) image(choices []Image, linear bool) int {
	key := imageKey{linear: linear}
	for i := range choices {
		key.name += choices[i].Name + "\x00"
		choices[i].Linear = linear
	}
	if at, ok := p.images[key]; ok {
		return at
	}
	p.images[key] = len(p.out.Images)
	choices[0].Fallbacks = choices[1:]
	p.out.Images = append(p.out.Images, choices[0])
	if _, both := p.images[imageKey{key.name, !linear}]; both {
		im := &p.out.Images[p.images[imageKey{key.name, true}]]
		im.Name += " (linear)"
		for i := range im.Fallbacks {
			im.Fallbacks[i].Name += " (linear)"
		}
	}
	return p.images[key]
}

// Blame prefixes an error about the image's content with where it lies.
func (im Image) Blame(err error) error {
	if strings.HasPrefix(im.Span.Field, "buffers") {
		return fmt.Errorf("%s: %w", im.Name, err)
	}
	return im.Span.Blame(err)
}
