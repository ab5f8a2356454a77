package driver

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// TileBytes is the memory of one tile of a sparse texture, and its alignment.
const TileBytes = 64 << 10

// Sparser is a Driver whose Info has SparseSpace. It makes textures whose memory is bound tile by tile.
type Sparser interface {
	// CreateSparse makes a Flat or Array texture that is only Sampled, and has no memory. If the
	// device has no sparse residency, lacks the standard tile for the format, or has too little address
	// space left, the error says so and wraps errors.ErrUnsupported.
	//
	// The tail is bound first. Then comes OpInit, and then OpUpload and OpDownload of what is bound, all on the
	// main queue. Destroy ends the texture, and unbinds all of it. CreateSparse is safe from any goroutine.
	CreateSparse(Spec) (Object, SparseNeeds, error)
	// Bind queues changes of binding, of which no two are for one tile. They come after all earlier work on the
	// queue, the application's included, and before the next Submit, whose serial tells when they are done.
	// Until then, memory that they unbind may be bound again but not freed. It never waits for the device,
	// but a call is slow, so a frame should make one at most. It is for the render thread.
	// If it fails, nothing has changed. It does not keep binds.
	Bind(binds []Bind) error
}

// SparseNeeds is what a sparse texture requires of its memory.
type SparseNeeds struct {
	Tile Needs
	// Tail is for the levels from TailLevel on in every layer, and the driver's metadata. Its Size may be 0.
	Tail Needs
	// TailLevel is the first that is not bound by tile, or the count of levels if all are.
	TailLevel int
}

// Bind gives memory to a tile that has none, or takes it away. Its content is then undefined.
type Bind struct {
	Texture Object
	// Tail stands for the tail, which is never unbound, in place of a tile.
	Tail               bool
	Level, Layer, X, Y uint32 // X and Y count tiles
	// Memory is the Handle of a block, or 0 to unbind.
	Memory, Offset uint64
}

// TileShape returns the texels across and down Vulkan's standard tile of a format, or zeros if it has none.
func TileShape(f pixel.Format) (width, height uint32) {
	w, h, bytes := f.Block()
	if bytes == 0 || bytes > 16 || bytes&(bytes-1) != 0 || f.HasDepth() || f.HasStencil() || formats.Planar(f) {
		return 0, 0
	}
	blocks := bits.TrailingZeros(uint(TileBytes / bytes))
	return uint32(w) << ((blocks + 1) / 2), uint32(h) << (blocks / 2)
}

// Tiles returns how many tiles lie across and down a level, those that its edges cut included.
func (s *Spec) Tiles(level int) (across, down uint32) {
	w, h := TileShape(s.Format)
	whole := s.Level(level)
	return (whole.Width + w - 1) / w, (whole.Height + h - 1) / h
}

// Tile returns the texels of a tile that lie inside its level.
func (s *Spec) Tile(level, layer, x, y uint32) Region {
	w, h := TileShape(s.Format)
	r := s.Level(int(level))
	r.Layer, r.Layers, r.X, r.Y = layer, 1, x*w, y*h
	r.Width, r.Height = min(w, r.Width-r.X), min(h, r.Height-r.Y)
	return r
}

// CanBeSparse returns why a texture of size bytes cannot be sparse while others take used bytes of the address space, if so.
func (in *Info) CanBeSparse(s *Spec, size, used uint64) error {
	var why string
	switch width, _ := TileShape(s.Format); {
	case in.SparseSpace == 0:
		why = "the features sparseBinding and sparseResidencyImage2D are off, or no queue can bind"
	case s.Shape != Flat && s.Shape != Array, s.Usage != Sampled, s.Samples > 1, s.Mips, s.Aliased, s.Shared != 0:
		why = "it is not a plain sampled image or array"
	case width == 0:
		why = fmt.Sprintf("the format %v has no standard tile", s.Format)
	case size > in.SparseSpace-used:
		why = fmt.Sprintf("it takes %d bytes of address space, and %d are left", size, in.SparseSpace-used)
	default:
		return nil
	}
	return fmt.Errorf("the texture cannot be sparse on %s: %s: %w", in.Name, why, errors.ErrUnsupported)
}
