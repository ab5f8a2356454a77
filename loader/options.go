package loader

import (
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/pixel"
)

// Options adjusts a load, or all loads of a Loader. The zero value suits most.
type Options struct {
	// Category is that of every resource. If it is empty, textures are in
	// "textures" and buffers in "geometry".
	Category string
	// Linear marks a lone picture, .astc or .basis file as data, not sRGB colour. In a scene
	// the material's slot decides, and a lone KTX or DDS file names its own format.
	Linear bool
	// Rules are import settings: formats, a largest size, channels and so on. With a
	// profile's Rules, a load makes what `resmgr check` counts. Here a rule with no
	// Match is for every file. Category outranks a rule's.
	Rules []budget.Rule
	// KeepFormats leaves an uncompressed image in its own format, even on a device
	// that cannot filter or sample that. It suits data that shaders read texel by texel.
	KeepFormats bool
	// Decompress lets a block format that the device or profile lacks be decoded to RGBA8 or
	// RGBA16F, with a warning. That takes at least four times the memory, so a scene's fallback comes first.
	Decompress bool
	// Evictable lets textures lose levels, which then stream back from their files.
	Evictable bool
	// Priority orders their evictions, as in resmgr.TextureDesc.
	Priority int8
	// Root is the folder that a scene's URIs must stay in, named in the same
	// way as the scene. If it is empty, it is the scene's own folder.
	Root string
	// Decoders read what the loader or the device cannot.
	Decoders Decoders
	// Workers is how many files are decoded at once, and how many goroutines share
	// the transcoding of a large Basis texture. The default is GOMAXPROCS.
	Workers int

	// OnCreate, if set, is called by Load and LoadFS after each resource is made;
	// an error ends the load. On the render thread, set it to the Manager's
	// Flush, so that a large scene's uploads do not pile up in RAM.
	OnCreate func() error

	// Watch, if positive, is how often a Loader looks for changed files. One that
	// then stays the same for as long again is swapped in behind its handles.
	Watch time.Duration
	// OnDone is told of each load and reload of a Loader that ends, unless it was
	// cancelled. It runs on any goroutine, and must not wait for a load or close
	// the Loader. By default, errors go to the standard logger.
	OnDone func(name string, err error)
}

// Decoders are the application's own. Any may be nil. They are called on
// several goroutines at once, fill all that they are given, and keep none of it.
type Decoders struct {
	// Basis replaces the loader's own transcoder for KTX2. It turns a whole file of ETC1S or UASTC
	// into a format that the device has. dst takes every level, laid out as resmgr.Manager.NewTexture takes them.
	Basis func(dst []byte, to pixel.Format, ktx2 []byte) error
	// Blocks replaces the loader's own decoder, and needs no Options.Decompress.
	// It decompresses one 2D image whose format the device or profile lacks,
	// to RGBA8, RGBA8SRGB or, for signed, float and 11-bit formats, RGBA16F.
	Blocks func(dst []byte, to pixel.Format, src []byte, from pixel.Format, width, height int) error
	// Draco decodes one primitive. indices is empty for one that has none.
	Draco func(indices []uint32, attributes []DracoAttribute, src []byte) error
	// Meshopt replaces the loader's own decoder. It decodes one buffer view of
	// len(dst)/stride elements, and applies its filter.
	// Mode and filter are glTF's words, such as "ATTRIBUTES" and "NONE".
	Meshopt func(dst, src []byte, stride int, mode, filter string) error
}

// DracoAttribute is one attribute for a Draco decoder to fill.
type DracoAttribute struct {
	ID         int // its unique id in the compressed data
	Type       ComponentType
	Components int
	Normalized bool
	Data       []byte // one element for each vertex, tightly packed
}

func (d Decoders) codecs() gltf.Codecs {
	c := gltf.Codecs{Meshopt: d.Meshopt}
	if d.Draco != nil {
		c.Draco = func(src []byte, indices []uint32, in []gltf.DracoAttribute) error {
			out := make([]DracoAttribute, len(in))
			for i, a := range in {
				out[i] = DracoAttribute{a.ID, ComponentType(a.ComponentType), a.Components, a.Normalized, a.Data}
			}
			return d.Draco(indices, out, src)
		}
	}
	return c
}
