package texels

import (
	"runtime"

	"github.com/resmgr/resmgr/pixel"
)

// BasisKind is an encoding of Basis Universal.
type BasisKind int

// The encodings.
const (
	NotBasis BasisKind = iota
	ETC1S
	UASTC
)

func (k BasisKind) String() string { return [...]string{"none", "ETC1S", "UASTC"}[k] }

// Basis describes a Basis Universal texture.
type Basis struct {
	Kind BasisKind
	// Channels is 1 for R, 2 for RG, 3 for RGB and 4 for RGBA.
	Channels int
	SRGB     bool
}

// Targets lists the formats that b can be transcoded to, best first: the
// smallest that keeps its quality, BCn before the mobile formats, and
// uncompressed last.
func (b Basis) Targets() []pixel.Format {
	var order []pixel.Format
	switch {
	case b.Channels == 1 && !b.SRGB:
		return []pixel.Format{pixel.BC4, pixel.EACR11, pixel.BC7, pixel.ASTC4x4, pixel.BC1RGB, pixel.BC1, pixel.ETC2RGB8, pixel.R8, pixel.RGBA8}
	case b.Channels == 2 && !b.SRGB:
		return []pixel.Format{pixel.BC5, pixel.EACRG11, pixel.BC7, pixel.ASTC4x4, pixel.BC3, pixel.ETC2RGBA8, pixel.RG8, pixel.RGBA8}
	case b.Channels%2 == 0 && b.Kind == UASTC:
		// ASTC is as small as BC3, and loses nothing of UASTC.
		order = []pixel.Format{pixel.BC7, pixel.ASTC4x4, pixel.BC3, pixel.ETC2RGBA8}
	case b.Channels%2 == 0:
		order = []pixel.Format{pixel.BC7, pixel.BC3, pixel.ETC2RGBA8, pixel.ASTC4x4}
	case b.Kind == ETC1S:
		order = []pixel.Format{pixel.BC1RGB, pixel.BC1, pixel.ETC2RGB8, pixel.BC7, pixel.ASTC4x4, pixel.BC3, pixel.ETC2RGBA8}
	default:
		order = []pixel.Format{pixel.BC7, pixel.ASTC4x4, pixel.BC1RGB, pixel.BC1, pixel.ETC2RGB8, pixel.BC3, pixel.ETC2RGBA8}
	}
	if !b.SRGB {
		return append(order, pixel.RGBA8)
	}
	// Each block format's sRGB twin is the next value.
	for i := range order {
		order[i]++
	}
	return append(order, pixel.RGBA8SRGB)
}

// Transcoded returns a copy of a Basis image that reads as one of its Targets,
// on up to so many goroutines. The default is GOMAXPROCS.
func (im *Image) Transcoded(to pixel.Format, workers int) *Image {
	as := *im
	if as.Format, as.workers = to, workers; workers <= 0 {
		as.workers = runtime.GOMAXPROCS(0)
	}
	// Open has bounded the extents.
	size, _ := to.TextureSize(im.Width, im.Height, im.Depth, im.Layers*im.Faces, im.Levels)
	as.Size = int64(size)
	return &as
}
