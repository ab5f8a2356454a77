package loader

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/loader/internal/texels"
	"github.com/resmgr/resmgr/pixel"
)

// ErrNotAsset is Inspect's answer for a file that is no scene or image by its
// content, and does not claim to be one by its extension.
var ErrNotAsset = errors.New("not a scene or an image")

// Outline is what a file would become.
type Outline struct {
	// Parts are its buffers and then its textures.
	Parts []Part
	// Files and Warnings are as in Asset.
	Files, Warnings []string
}

// Part is a resource that a load would make. It holds no content and no open file.
type Part struct {
	// TextureDesc has only Name and Category for a buffer.
	resmgr.TextureDesc
	// Size is the bytes of content, tightly packed.
	Size uint64
	// File is the path of the image's own file, or else of the scene.
	File string
	// Container is "glTF", "KTX2", "KTX1", "DDS", "ASTC", "Basis", "PNG", "JPEG", "TGA", "BMP", "TIFF", "HDR", "WebP" or "AVIF".
	Container string

	// FileFormat, FileLevels and Payload tell what a texture file stores: the
	// name of a format, the levels, and their bytes once inflated. They are zero
	// for a picture such as PNG, which Linear marks as data, not sRGB colour.
	FileFormat string
	FileLevels int
	Payload    uint64
	Linear     bool

	// Encoding names Basis, or the compression that only an application's decoder
	// can undo, if any. Size is then computed from what the file declares.
	Encoding string
	// Targets lists the formats that Basis can be transcoded to, best first. Format is the first.
	Targets []pixel.Format
	// Fallbacks are the other images that a scene offers for this texture, best first.
	Fallbacks []Part

	hidden
	hiddenSource
	footprint uint64
	origin    *origin
	image     gltf.Image
	buffer    *gltf.Buffer
	encoded   []string // of geometry with an Encoding, the files of its scene
	direct    bool     // its content lies in the file as it is
	data      bool     // settings have it read as data
	warnings  []string // of damage that a load forgives, and settings that cannot be met
}

// hiddenSource gives shipping.Hidden an unexported name as a field.
type hiddenSource = shipping.Hidden

// Inspect tells what Load would make of a file, from its headers. It needs no
// Manager and no decoder, and so misses damage inside the content. Of the
// Options it heeds Category, Linear, Rules and Root. It is safe from any goroutine.
func Inspect(path string, opts Options) (*Outline, error) {
	o, err := outline(path, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return o, nil
}

func outline(path string, opts Options) (*Outline, error) {
	tree, err := files.OnDisk(path, opts.Root)
	if err := cmp.Or(opts.ownRules(), err); err != nil {
		return nil, err
	}
	r := newOrigin(nil, tree, path, Options{Category: opts.Category, Linear: opts.Linear, Rules: opts.Rules}).read()
	defer r.close()
	file, err := r.files.Open("")
	if err != nil {
		return nil, err
	}
	head := make([]byte, min(file.Size(), sniff.HeadSize))
	if err := stored.Fill(file, head, 0); err != nil {
		return nil, err
	}
	kind, claimed := sniff.Of(head), Recognizes(path)
	if !claimed && (kind == sniff.Foreign || kind == sniff.JSON && !declaresGLTF(file)) {
		if err := sniff.Refuse(head, "one that resmgr reads"); errors.Is(err, errors.ErrUnsupported) || sniff.Pointer(head) != nil {
			return nil, fmt.Errorf("%w: %w", ErrNotAsset, err)
		}
		return nil, ErrNotAsset
	}
	o := new(Outline)
	if err := o.fill(r); err != nil {
		// Other files can start as TGA and JPEG do by chance, and text with the word DDS or glTF.
		if !claimed && (kind == sniff.TGA || kind == sniff.JPEG || kind != sniff.JSON && bytes.IndexByte(head, 0) < 0) {
			return nil, ErrNotAsset
		}
		// A camera's raw file is a TIFF, and a program may lack the decoder for AVIF.
		if !claimed && (kind == sniff.TIFF || kind == sniff.AVIF && errors.Is(err, errors.ErrUnsupported)) {
			return nil, fmt.Errorf("%w: %w", ErrNotAsset, err)
		}
		return nil, err
	}
	o.Files = r.files.Paths
	giveHashers(o.Parts)
	return o, nil
}

// declaresGLTF tells a scene from other JSON.
func declaresGLTF(file *io.SectionReader) bool {
	const most = 8 << 20
	var start int64
	if mark := make([]byte, len(sniff.BOM)); stored.Fill(file, mark, 0) == nil && string(mark) == sniff.BOM {
		start = int64(len(mark))
	}
	dec := json.NewDecoder(io.NewSectionReader(file, start, most))
	for _, err := dec.Token(); err == nil && dec.More(); {
		var key json.Token
		if key, err = dec.Token(); key == "asset" {
			var asset struct{ Version string }
			return dec.Decode(&asset) == nil && strings.HasPrefix(asset.Version, "2.")
		}
		err = cmp.Or(err, dec.Decode(new(json.RawMessage)))
	}
	return false
}

func (o *Outline) fill(r *reading) error {
	scene, err := r.parse()
	if scene == nil { // one that only lacks a decoder can still be measured
		return err
	}
	savings := scene.Savings()
	for i, b := range scene.Buffers {
		p := Part{Size: uint64(b.Size), footprint: 2 * uint64(b.Size), File: r.name, Container: "glTF", origin: r.origin, buffer: b}
		p.Name, p.Category = r.bufferName(scene, i), "geometry"
		narrow := uint64(b.Size - savings[i].Indices)
		p.hiddenSource = shipping.Hide(&shipping.Source{
			TextureDesc: p.TextureDesc, Subject: r.bufferSubject(p.Name), Narrow: narrow, Quantised: narrow - uint64(savings[i].Attributes),
		})
		p.Category = r.bufferCategory(p.Name)
		if scene.Missing != nil {
			p.Encoding, p.footprint, p.encoded = scene.Encoding, digestChunk, r.files.Paths
		}
		o.Parts = append(o.Parts, p)
	}
	for _, first := range scene.Images {
		var usable []Part
		var errs []error
		for _, image := range choices(first) {
			p := Part{File: r.fileOf(image), origin: r.origin, image: image}
			if err := p.describe(r.store); err != nil {
				if len(usable) == 0 && !errors.Is(err, errors.ErrUnsupported) {
					return image.Blame(err) // a load does not fall back from a damaged image
				}
				errs = append(errs, image.Blame(err))
				continue
			}
			usable = append(usable, p)
		}
		if len(usable) == 0 {
			return errs[0]
		}
		for _, err := range errs {
			scene.Warnings = append(scene.Warnings, err.Error())
		}
		for _, p := range usable {
			for _, w := range p.warnings {
				if w != "" {
					o.Warnings = append(o.Warnings, p.Name+": "+w)
				}
			}
		}
		usable[0].Fallbacks = usable[1:]
		o.Parts = append(o.Parts, usable[0])
	}
	for _, w := range scene.Warnings {
		o.Warnings = append(o.Warnings, r.name+": "+w)
	}
	return nil
}

func (p *Part) open(store *gltf.Store) (*texels.Image, *io.SectionReader, error) {
	file := store.Section(p.image.Span)
	im, err := openImage(file, p.image, p.data)
	return im, file, err
}

func (p *Part) describe(store *gltf.Store) error {
	im, file, err := p.open(store)
	if err != nil {
		return err
	}
	source := p.origin.imageSource(p.image, im.Header)
	plan := p.origin.plan(source)
	p.addProbes(source, im)
	p.TextureDesc, p.hiddenSource, p.data = plan.TextureDesc, shipping.Hide(source), plan.Data
	p.Size, p.Container, p.footprint = uint64(texels.NewReshape(im.Header, plan).Size()), im.Container.String(), uint64(im.Footprint())
	if im.Payload == 0 {
		p.Linear = source.Linear || plan.Data
	} else {
		p.FileFormat, p.FileLevels, p.Payload = im.FormatName(), im.FileLevels, uint64(im.Payload)
	}
	if im.Basis.Kind != texels.NotBasis {
		p.Encoding, p.Targets, p.footprint = im.FormatName(), source.Targets(plan.Data), digestChunk
		if plan.Ruled {
			p.Targets = []pixel.Format{plan.Format}
		}
	}
	if p.direct = im.Direct(); p.direct {
		p.footprint = min(p.Size, digestChunk)
	}
	if comparedByTop(im) {
		p.footprint = 2*uint64(file.Size()) + 3*8*uint64(im.Width) // the file, its joined chunks and three rows
	}
	p.warnings = []string{im.Warning, plan.Warning}
	if !im.EndsWell() {
		_, err = im.Decode()
	}
	return err
}
