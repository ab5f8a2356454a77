package loader

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/internal/formats/shipping"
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
	plan   shipping.Plan
	desc   resmgr.TextureDesc
	size   int64
	// convert is set if the file must be transcoded to give its levels in plan.Read.
	convert func(file *texels.Image, dst []byte) error
	// decompression is set if the file's blocks are decoded to plan.Read.
	decompression *texels.Decompression
	// reshape makes the content from those levels.
	reshape texels.Reshape
	// lacking is why the device or profile cannot take it. A profile may only warn of that.
	lacking error
	// skipped is why a better image than this fallback could not be used.
	skipped error
}

// opened is a recipe with its file, good while the reading that gave it is.
type opened struct {
	*recipe
	file *texels.Image
}

// with gives the recipe its file. Unless the application transcodes Basis, the file itself does, a level at a time.
func (r *recipe) with(file *texels.Image) opened {
	if r.header.Basis.Kind != texels.NotBasis && r.convert == nil {
		file = file.Transcoded(r.plan.Read, r.opts.Workers)
	}
	return opened{r, file}
}

// inDataSlot reports whether a material reads the image as data. Only a scene's images have names.
func inDataSlot(image gltf.Image) bool { return image.Linear && image.Name != "" }

// openImage lets a data slot, or settings that ask for data, overrule a texture file that calls itself sRGB.
func openImage(section *io.SectionReader, image gltf.Image, data bool) (*texels.Image, error) {
	file, err := texels.Open(section, section.Size(), image.Linear || data)
	if err == nil && (data || inDataSlot(image)) {
		err = file.AsData()
	}
	return file, err
}

func (r *reading) open(image gltf.Image, data bool) (*texels.Image, error) {
	section, err := r.section(image)
	if err != nil {
		return nil, err
	}
	file, err := openImage(section, image, data)
	if err != nil {
		return nil, image.Blame(err)
	}
	return file, nil
}

// choose opens the best of an image and its fallbacks that can be used, and vets it.
// Later reads through its Source need no vetting: the Manager holds them to the hashes of the first.
func (r *reading) choose(image gltf.Image) (opened, error) {
	o, err := r.best(image)
	if err != nil {
		return opened{}, err
	}
	if o.convert != nil {
		return o, nil // the application's decoder may take what the loader's would not
	}
	if err := o.file.Vet(); err != nil {
		return opened{}, o.image.Blame(err)
	}
	return o, nil
}

func (r *reading) best(image gltf.Image) (opened, error) {
	var refused, decompressed opened
	var reasons []error
	for _, c := range choices(image) {
		o, err := r.prepare(c)
		if err != nil {
			if reasons = append(reasons, err); !errors.Is(err, errors.ErrUnsupported) {
				return opened{}, err
			}
			continue
		}
		if o.lacking == nil && o.lastResort() {
			if decompressed.recipe == nil {
				decompressed, o.skipped = o, errors.Join(reasons...)
			}
			reasons = append(reasons, c.Blame(fmt.Errorf("the target lacks %v", o.plan.Lacked)))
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

// prepare opens an image in the way that its plan needs.
func (r *reading) prepare(image gltf.Image) (opened, error) {
	file, err := r.open(image, false)
	if err != nil {
		return opened{}, err
	}
	hd := file.Header
	plan := r.plan(r.imageSource(image, hd))
	if plan.Data {
		if file, err = r.open(image, true); err != nil {
			return opened{}, err
		}
		if now := file.Header; now.Width != hd.Width || now.Height != hd.Height || now.Size != hd.Size && hd.Basis.Kind == texels.NotBasis {
			return opened{}, image.Blame(resmgr.ErrSourceChanged)
		}
	}
	made, err := r.newRecipe(image, file.Header, plan)
	if err != nil {
		return opened{}, image.Blame(err)
	}
	return made.with(file), nil
}

// newRecipe gives an error if the loader cannot make what the plan says.
func (o *origin) newRecipe(image gltf.Image, hd texels.Header, plan shipping.Plan) (*recipe, error) {
	r := &recipe{origin: o, image: image, header: hd, plan: plan, desc: plan.TextureDesc}
	r.desc.Immutable, r.desc.Evictable, r.desc.Priority = true, o.opts.Evictable, o.opts.Priority
	r.reshape = texels.NewReshape(hd, plan)
	r.size, r.lacking = r.reshape.Size(), o.m.Supports(r.desc)
	switch {
	case hd.Basis.Kind != texels.NotBasis:
		r.transcode()
	case hd.Format.Compressed() && !plan.Read.Compressed():
		r.decompress()
	case r.lacking != nil && plan.Format.Compressed() && !plan.Ruled && !o.has(r.desc, plan.Format):
		r.lacking = fmt.Errorf("the target lacks %v; set Options.Decompress to load it as %v, which is larger, or give Options.Decoders.Blocks: %w",
			plan.Format, blocks.Plain(plan.Format), errors.ErrUnsupported)
	}
	return r, r.reshape.Check()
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

func (r *recipe) transcode() {
	decode := r.opts.Decoders.Basis
	if decode == nil || r.header.Container != sniff.KTX2 {
		return
	}
	r.convert = func(file *texels.Image, dst []byte) error {
		data, err := file.File()
		if err != nil {
			return err
		}
		if err := decode(dst, r.plan.Read, data); err != nil {
			return fmt.Errorf("the Basis decoder: %w", err)
		}
		return nil
	}
}

func (r *recipe) decompress() {
	to, decode := r.plan.Read, r.opts.Decoders.Blocks
	if decode == nil {
		decode = blocks.Decode
	}
	r.decompression = &texels.Decompression{From: shipping.InColourSpace(r.header.Format, to.SRGB()), To: to, Decode: decode}
}

// lastResort reports whether a scene's other images come first, since this one grows for want of its format.
// An application that gives a decoder of its own wants that used.
func (r *recipe) lastResort() bool {
	return r.plan.Lacked.Compressed() && r.opts.Decoders.Blocks == nil
}

// direct reports whether the content is read as it lies in the file.
func (o opened) direct() bool {
	return o.convert == nil && o.decompression == nil && o.file.Direct() && o.reshape.Copies()
}

// footprint estimates the most RAM that making the texture holds at once.
func (o opened) footprint() int64 {
	switch read := o.reshape.From.Size; {
	case o.direct():
		return o.size
	case o.convert != nil || o.decompression != nil:
		return read + o.reshape.Footprint() + o.file.Footprint()
	}
	return max(o.size, o.reshape.Footprint()+o.file.Footprint())
}

func (o opened) ReadAt(p []byte, offset int64) (int, error) {
	n, err := o.reshape.ReadAt(readFunc(o.readLevels), p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = o.image.Blame(err)
	}
	return n, err
}

// readLevels reads a range of all the file's levels, in the format plan.Read.
func (o opened) readLevels(p []byte, offset int64) (int, error) {
	switch size := o.reshape.From.Size; {
	case o.decompression != nil:
		return o.decompression.ReadAt(o.file, p, offset)
	case o.convert == nil:
		return o.file.ReadAt(p, offset)
	case offset == 0 && int64(len(p)) == size:
		return len(p), o.convert(o.file, p)
	default:
		whole := make([]byte, size)
		if err := o.convert(o.file, whole); err != nil {
			return 0, err
		}
		return readFrom(whole, p, offset)
	}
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
	file, err := from.open(r.image, r.plan.Data)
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
	if r.plan.Warning != "" {
		all = append(all, r.desc.Name+": "+r.plan.Warning)
	}
	if r.plan.Lacked != 0 {
		all = append(all, fmt.Sprintf("%s is loaded as %v, since the target cannot sample and filter %v", r.desc.Name, r.desc.Format, r.plan.Lacked))
	}
	return all
}
