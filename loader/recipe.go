package loader

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/blocks"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/texels"
	"github.com/resmgr/resmgr/pixel"
)

// recipe says how an image becomes a texture of this device. It holds nothing open.
type recipe struct {
	*origin
	image  gltf.Image
	header texels.Header
	desc   resmgr.TextureDesc
	size   int64
	// convert is set if the content is not the file's: a decoder of the application's makes it, or it has a substitute format.
	convert func(file *texels.Image, dst []byte) error
	// decompression is set if the file's blocks are decoded.
	decompression *texels.Decompression
	// lacking is why the device or profile cannot take it. A profile may only warn of that.
	lacking error
	// skipped is why a better image than this fallback could not be used.
	skipped error
	// replaced is the format that the target cannot sample and filter, if desc has its substitute.
	replaced pixel.Format
}

// opened is a recipe with its file, good while the reading that gave it is.
type opened struct {
	*recipe
	file *texels.Image
}

// with gives the recipe its file. Unless the application transcodes Basis, the file itself does, a level at a time.
func (r *recipe) with(file *texels.Image) opened {
	if r.header.Basis.Kind != texels.NotBasis && r.convert == nil {
		file = file.Transcoded(r.desc.Format, r.opts.Workers)
	}
	return opened{r, file}
}

// inDataSlot reports whether a material reads the image as data. Only a scene's images have names.
func inDataSlot(image gltf.Image) bool { return image.Linear && image.Name != "" }

// openImage lets a data slot overrule a texture file that calls itself sRGB.
func openImage(section *io.SectionReader, image gltf.Image) (*texels.Image, error) {
	file, err := texels.Open(section, section.Size(), image.Linear)
	if err == nil && inDataSlot(image) {
		err = file.AsData()
	}
	return file, err
}

func (r *reading) open(image gltf.Image) (*texels.Image, error) {
	section, err := r.section(image)
	if err != nil {
		return nil, err
	}
	file, err := openImage(section, image)
	if err != nil {
		return nil, image.Blame(err)
	}
	return file, nil
}

// choose opens the best of an image and its fallbacks that can be used.
func (r *reading) choose(image gltf.Image) (opened, error) {
	var refused, decompressed opened
	var reasons []error
	for _, c := range choices(image) {
		file, err := r.open(c)
		if err != nil {
			if reasons = append(reasons, err); !errors.Is(err, errors.ErrUnsupported) {
				return opened{}, err
			}
			continue
		}
		o := r.newRecipe(c, file.Header).with(file)
		if o.lacking == nil && o.lastResort() {
			if decompressed.recipe == nil {
				decompressed, o.skipped = o, errors.Join(reasons...)
			}
			reasons = append(reasons, c.Blame(fmt.Errorf("the target lacks %v", o.replaced)))
			continue
		}
		if o.lacking == nil {
			o.skipped = errors.Join(reasons...)
			return o, nil
		}
		if reasons = append(reasons, c.Blame(o.lacking)); refused.recipe == nil {
			refused = o
		}
	}
	if decompressed.recipe != nil {
		return decompressed, nil
	}
	if refused.recipe != nil { // the Manager has the last word
		return refused, nil
	}
	return opened{}, errors.Join(reasons...)
}

func (o *origin) newRecipe(image gltf.Image, hd texels.Header) *recipe {
	r := &recipe{origin: o, image: image, header: hd, size: hd.Size, desc: o.textureDesc(image, hd)}
	r.desc.Immutable, r.desc.Evictable, r.desc.Priority = true, o.opts.Evictable, o.opts.Priority
	if hd.Basis.Kind != texels.NotBasis {
		r.transcode()
		return r
	}
	if r.lacking = o.m.Supports(r.desc); r.lacking != nil && hd.Format.Compressed() {
		r.decompress()
	}
	if !o.opts.KeepFormats {
		r.substitute()
	}
	return r
}

// substitute changes a format that the target cannot sample and filter to one that it can.
func (r *recipe) substitute() {
	hd, from := r.header, r.desc.Format
	to := texels.Substitute(from)
	if to == 0 || r.lacking == nil && r.m.Filters(from) || r.supports(to) != nil || !r.m.Filters(to) {
		return
	}
	size, _ := to.TextureSize(hd.Width, hd.Height, hd.Depth, hd.Layers*hd.Faces, hd.Levels) // Supports has bounded it
	r.desc.Format, r.size, r.lacking, r.replaced = to, int64(size), nil, from
	r.convert = func(file *texels.Image, dst []byte) error {
		src, err := file.Decode()
		if err == nil {
			texels.ToSubstitute(dst, src, from)
		}
		return err
	}
}

// slotFormat gives a DDS in a colour slot its sRGB format, which a legacy header cannot say.
func slotFormat(image gltf.Image, f pixel.Format) pixel.Format {
	if image.Extension == "MSFT_texture_dds" && !image.Linear {
		if srgb, err := pixel.ParseFormat(strings.Replace(f.String(), "_UNORM", "_SRGB", 1)); err == nil {
			return srgb
		}
	}
	return f
}

func (r *recipe) supports(f pixel.Format) error {
	desc := r.desc
	desc.Format = f
	return r.m.Supports(desc)
}

func (r *recipe) transcode() {
	basis, decode := r.header.Basis, r.opts.Decoders.Basis
	usable := slices.DeleteFunc(slices.Clone(basis.Targets()), func(f pixel.Format) bool { return r.supports(f) != nil })
	hd := r.header.Transcoded(usable)
	r.desc.Format, r.size, r.lacking = hd.Format, hd.Size, r.supports(hd.Format)
	if decode == nil || hd.Container != sniff.KTX2 {
		return
	}
	r.convert = func(file *texels.Image, dst []byte) error {
		data, err := file.File()
		if err != nil {
			return err
		}
		if err := decode(dst, hd.Format, data); err != nil {
			return fmt.Errorf("the Basis decoder: %w", err)
		}
		return nil
	}
}

func (r *recipe) decompress() {
	hd, from, decode := r.header, r.desc.Format, r.opts.Decoders.Blocks
	to := blocks.Plain(from)
	size, err := to.TextureSize(hd.Width, hd.Height, hd.Depth, hd.Layers*hd.Faces, hd.Levels)
	switch {
	case err != nil || r.supports(to) != nil:
		return // the format is not what stands in the way
	case decode != nil:
	case r.opts.Decompress:
		decode = blocks.Decode
	default:
		r.lacking = fmt.Errorf("the target lacks %v; set Options.Decompress to load it as %v, which is larger, or give Options.Decoders.Blocks: %w",
			from, to, errors.ErrUnsupported)
		return
	}
	r.desc.Format, r.size, r.lacking, r.replaced = to, int64(size), nil, from
	r.decompression = &texels.Decompression{From: from, To: to, Decode: decode}
}

// lastResort reports whether a scene's other images come first, since this one grows for want of its format.
// An application that gives a decoder of its own wants that used.
func (r *recipe) lastResort() bool { return r.replaced.Compressed() && r.opts.Decoders.Blocks == nil }

// direct reports whether the content is read as it lies in the file.
func (o opened) direct() bool { return o.convert == nil && o.decompression == nil && o.file.Direct() }

// footprint estimates the most RAM that making the texture holds at once.
func (o opened) footprint() int64 {
	switch {
	case o.direct():
		return o.size
	case o.convert != nil || o.decompression != nil:
		return o.size + o.file.Footprint()
	}
	return max(o.size, o.file.Footprint())
}

func (o opened) ReadAt(p []byte, offset int64) (n int, err error) {
	switch {
	case o.decompression != nil:
		n, err = o.decompression.ReadAt(o.file, p, offset)
	case o.convert == nil:
		n, err = o.file.ReadAt(p, offset)
	case offset == 0 && int64(len(p)) == o.size:
		if err = o.convert(o.file, p); err == nil {
			n = len(p)
		}
	default:
		whole := make([]byte, o.size)
		if err = o.convert(o.file, whole); err == nil {
			n, err = readFrom(whole, p, offset)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = o.image.Blame(err)
	}
	return n, err
}

// newTexture makes the texture, reading its content for the first time with first.
func (r *recipe) newTexture(first readFunc) (Texture, error) {
	src := &source{origin: r.origin, name: r.desc.Name, again: r.readAgain}
	src.first.Store(&first)
	defer src.first.Store(nil)
	h, err := r.m.NewTextureFrom(r.desc, src)
	if refusal := r.m.Supports(r.desc); err != nil && refusal != nil && r.lacking != nil && r.lacking.Error() != refusal.Error() {
		err = fmt.Errorf("%w; %w", err, r.lacking)
	}
	return Texture{Name: src.name, Handle: h, Source: src}, err
}

func (r *recipe) readAgain(from *reading, p []byte, offset int64) (int, error) {
	file, err := from.open(r.image)
	if err != nil {
		return 0, err
	}
	if was, now := r.header, file.Header; now != was {
		return 0, fmt.Errorf("the image has changed from %d×%d %v to %d×%d %v: %w",
			was.Width, was.Height, was.Format, now.Width, now.Height, now.Format, resmgr.ErrSourceChanged)
	}
	return r.with(file).ReadAt(p, offset)
}

// warnings says if the file is damaged, if a fallback stands in for a better image, or a substitute for its format.
func (r *recipe) warnings() (all []string) {
	if r.header.Warning != "" {
		all = append(all, r.desc.Name+": "+r.header.Warning)
	}
	if r.skipped != nil {
		all = append(all, fmt.Sprintf("%s is used as a fallback: %v", r.desc.Name, r.skipped))
	}
	if r.replaced != 0 {
		all = append(all, fmt.Sprintf("%s is loaded as %v, since the target cannot sample and filter %v", r.desc.Name, r.desc.Format, r.replaced))
	}
	return all
}
