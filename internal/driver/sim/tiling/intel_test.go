package tiling

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// The sizes are those that ANV of Mesa 22.3.6 gives on Skylake and on Tiger Lake.
func TestIntelTextures(t *testing.T) {
	const sampled, target, page = driver.Sampled, driver.RenderTarget, 4096
	for _, c := range []struct {
		rule                   string
		format                 pixel.Format
		shape                  driver.Shape
		width, height, slices  uint32
		levels, samples        uint8
		usage                  driver.Usage
		gen9, gen9Align, gen12 uint64
	}{
		{"one tile", pixel.RGBA8, driver.Flat, 1, 1, 1, 1, 1, sampled, 8216, page, 16456},
		{"no CCS for narrow texels on Gen9", pixel.R8, driver.Flat, 300, 200, 1, 1, 1, sampled, 86016, page, 114760},
		{"levels beside the second", pixel.BC7, driver.Flat, 1000, 600, 1, 10, 1, sampled, 1048576, page, 1048576},
		{"column of levels wider than the first", pixel.BC7, driver.Flat, 32, 512, 1, 10, 1, sampled, 28672, page, 28672},
		{"blocks that are not square", pixel.ASTC10x6, driver.Flat, 1000, 600, 1, 10, 1, sampled, 319488, page, 319488},
		{"QPitch", pixel.RGBA16F, driver.Array, 100, 50, 20, 7, 1, sampled, 1602116, page, 1737332},
		{"a single level is not padded", pixel.RGBA32F, driver.Cube, 2, 2, 6, 1, 1, sampled, 16428, page, 16476},
		{"volume", pixel.RGBA8, driver.Volume, 40, 20, 30, 6, 1, sampled, 614648, page, 983040},
		{"three channels", pixel.RGB8, driver.Flat, 300, 200, 1, 1, 1, sampled, 290840, page, 344136},
		{"storage is not compressed", pixel.RGBA8, driver.Flat, 1920, 1080, 1, 1, 1, driver.Storage, 8380436, page, 8355840},
		{"sRGB is compressed only on Gen12", pixel.RGBA8SRGB, driver.Flat, 1920, 1080, 1, 11, 1, sampled, 12574740, page, 12533872},
		{"packed floats have no CCS on Gen12", pixel.RG11B10F, driver.Flat, 300, 200, 1, 1, 1, target, 290836, page, 286720},
		{"a format that cannot be drawn to", pixel.RGB9E5, driver.Flat, 300, 200, 1, 1, 1, sampled, 286720, page, 286720},
		{"widest tiled on Gen9", pixel.RGBA8, driver.Flat, 16382, 5, 1, 1, 1, sampled, 2162712, page, 2097224},
		{"linear on Gen9", pixel.RGBA8, driver.Flat, 16383, 5, 1, 1, 1, sampled, 327660, 4, 2097224},
		{"MCS of 4 samples", pixel.RGBA8, driver.Flat, 1920, 1080, 1, 1, 4, target, 35266580, page, 35315780},
		{"MCS of 8 samples", pixel.RGBA8, driver.Array, 300, 201, 3, 1, 8, target, 7086100, page, 8355908},
		{"widest MCS of 16 samples", pixel.R8, driver.Flat, 8192, 8, 1, 1, 16, target, 3145748, page, 3145796},
		{"too wide for MCS", pixel.R8, driver.Flat, 8193, 8, 1, 1, 16, target, 1064960, page, 1114112},
		{"depth alone", pixel.D32F, driver.Flat, 1920, 1080, 1, 1, 1, sampled, 8355840, page, 8355840},
		{"HiZ", pixel.D32F, driver.Array, 300, 20, 40, 1, 1, target, 1208320, page, 1490944},
		{"sampled HiZ", pixel.D32F, driver.Flat, 1920, 1080, 1, 1, 1, target | sampled, 9400320, page, 9433156},
		{"no HiZ with levels", pixel.D16, driver.Array, 100, 100, 40, 7, 1, target, 1597440, page, 3604480},
		{"interleaved samples", pixel.D16, driver.Array, 301, 201, 40, 1, 8, target, 40898560, page, 43016192},
		{"stencil", pixel.D24S8, driver.Array, 100, 100, 40, 7, 1, sampled, 4096000, page, 6815744},
		{"stencil with samples", pixel.D32FS8, driver.Flat, 1920, 1080, 1, 1, 4, target, 42823680, page, 43384832},
	} {
		s := driver.Spec{
			Format: c.format, Shape: c.shape, Width: c.width, Height: c.height, Depth: 1, Layers: c.slices,
			Levels: c.levels, Samples: c.samples, Usage: c.usage,
		}
		if c.shape == driver.Volume {
			s.Depth, s.Layers = c.slices, 1
		}
		if got, want := IntelGen9.Texture(s), (Size{Bytes: c.gen9, Align: c.gen9Align}); got != want {
			t.Errorf("%s: Gen9 takes %+v, want %+v", c.rule, got, want)
		}
		if got, want := IntelGen12.Texture(s), (Size{Bytes: c.gen12, Align: 64 << 10}); got != want {
			t.Errorf("%s: Gen12 takes %+v, want %+v", c.rule, got, want)
		}
	}
}

func TestIntelBuffersAndAllocations(t *testing.T) {
	for family, unit := range map[*Family]uint64{IntelGen9: 4 << 10, IntelGen12: 64 << 10} {
		if family.AllocationUnit != unit {
			t.Errorf("%s rounds allocations to %d, want %d", family.Name, family.AllocationUnit, unit)
		}
		for usage, align := range map[driver.Usage]uint64{driver.Vertex: 16, driver.Storage: 16, driver.Uniform | driver.Index: 64} {
			if got, want := family.Buffer(4099, usage), (Size{Bytes: 4099, Align: align}); got != want {
				t.Errorf("%s: a buffer of usage %#x takes %+v, want %+v", family.Name, usage, got, want)
			}
		}
	}
}

func TestIntelHoldsAnyContent(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 20000 {
		s := RandomTexture(r)
		if i%2 == 1 {
			stretchBeyondLimits(r, &s)
		}
		content, err := s.Format.TextureSize(int(s.Width), int(s.Height), int(s.Depth), int(s.Layers), int(s.Levels))
		if err != nil {
			continue
		}
		s.Size = content
		if s.Format == pixel.D32FS8 {
			content = content / 8 * 5 // Three bytes of each texel are padding, which the planes leave out.
		}
		if s.Size <= intelMaxContent {
			content *= uint64(s.Samples)
		}
		for _, family := range []*Family{IntelGen9, IntelGen12} {
			if got := family.Texture(s); got.Bytes < content || got.Align == 0 || got.Align&(got.Align-1) != 0 {
				t.Fatalf("%s: %+v takes %+v, for %d bytes of content", family.Name, s, got, content)
			}
		}
	}
}

// stretchBeyondLimits makes a texture up to as large as a descriptor can ask for.
func stretchBeyondLimits(r *rand.Rand, s *driver.Spec) {
	const most = math.MaxInt32 / 6
	s.Width = max(s.Width, randomSide(r, most))
	s.Height = max(s.Height, randomSide(r, most))
	switch s.Shape {
	case driver.Array:
		s.Layers = randomSide(r, most)
	case driver.Volume:
		s.Depth = max(s.Depth, randomSide(r, most))
	case driver.Cube, driver.CubeArray:
		s.Height = s.Width
	}
	if s.Samples > 1 {
		s.Samples = 2 << r.IntN(6)
	}
}

func TestIntelDoesNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		s := RandomTexture(r)
		if n := testing.AllocsPerRun(5, func() { IntelGen9.Texture(s); IntelGen12.Texture(s) }); n != 0 {
			t.Fatalf("sizing %+v allocates %v times", s, n)
		}
	}
}
