package tiling

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// maxSampleBytes keeps a random texture below every device's largest allocation.
const maxSampleBytes = 512 << 20

// commonFormats are drawn half of the time, since most of a game's memory is in them.
var commonFormats = []pixel.Format{
	pixel.RGBA8, pixel.RGBA8SRGB, pixel.BGRA8, pixel.R8, pixel.RG8, pixel.R16F, pixel.RGBA16F, pixel.RG11B10F,
	pixel.D16, pixel.D32F, pixel.D24S8, pixel.D32FS8,
	pixel.BC1, pixel.BC3, pixel.BC4, pixel.BC5, pixel.BC7, pixel.ETC2RGB8, pixel.ASTC4x4, pixel.ASTC6x6,
}

// Formats lists those that the families have rules for.
func Formats() []pixel.Format { return slices.DeleteFunc(pixel.Formats(), formats.Special) }

// RandomTexture returns a well-formed texture of any of Formats, and of any shape and usage.
// A device may not support it.
func RandomTexture(r *rand.Rand) driver.Spec {
	for {
		s := driver.Spec{Format: pick(r, commonFormats), Depth: 1, Layers: 1, Levels: 1, Samples: 1, Usage: driver.Sampled}
		if r.IntN(2) == 0 {
			s.Format = pick(r, Formats())
		}
		randomShape(r, &s)
		randomUsage(r, &s)
		if full := pixel.MaxLevels(int(s.Width), int(s.Height), int(s.Depth)); s.Samples == 1 {
			s.Levels = uint8(pick(r, []int{1, full, full, 1 + r.IntN(full)}))
		}
		size, err := s.Format.TextureSize(int(s.Width), int(s.Height), int(s.Depth), int(s.Layers), int(s.Levels))
		if err == nil && size*uint64(s.Samples) <= maxSampleBytes {
			s.Size = size
			return s
		}
	}
}

func randomShape(r *rand.Rand, s *driver.Spec) {
	s.Shape = pick(r, []driver.Shape{driver.Flat, driver.Flat, driver.Flat, driver.Flat, driver.Array, driver.Cube, driver.CubeArray, driver.Volume})
	if s.Shape == driver.Volume && s.Format.HasDepth() {
		s.Shape = driver.Flat
	}
	s.Width = randomSide(r, 4096)
	s.Height = pick(r, []uint32{s.Width, randomSide(r, 4096)})
	switch s.Shape {
	case driver.Array:
		s.Layers = randomSide(r, 64)
	case driver.Cube:
		s.Height, s.Layers = s.Width, 6
	case driver.CubeArray:
		s.Height, s.Layers = s.Width, 6*randomSide(r, 8)
	case driver.Volume:
		s.Width, s.Height, s.Depth = randomSide(r, 512), randomSide(r, 512), 1+randomSide(r, 255)
	}
}

func randomUsage(r *rand.Rand, s *driver.Spec) {
	if s.Format.Compressed() {
		return
	}
	s.Usage = pick(r, []driver.Usage{
		driver.Sampled, driver.Sampled, driver.Sampled,
		driver.RenderTarget, driver.RenderTarget | driver.Sampled, driver.RenderTarget | driver.Sampled,
		driver.RenderTarget | driver.Transient,
		driver.Storage | driver.Sampled, driver.Storage | driver.Sampled | driver.RenderTarget,
	})
	canMultisample := s.Usage&driver.RenderTarget != 0 && (s.Shape == driver.Flat || s.Shape == driver.Array)
	if canMultisample {
		s.Samples = pick(r, []uint8{1, 1, 1, 2, 4, 4, 8})
	}
}

// randomSide is spread evenly over the orders of magnitude up to most, and is a power of two half of the time.
func randomSide(r *rand.Rand, most float64) uint32 {
	exponent := r.Float64() * math.Log2(most)
	if r.IntN(2) == 0 {
		exponent = math.Ceil(exponent)
	}
	return uint32(min(math.Exp2(exponent), most))
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }
