package tiling

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// The sizes are those that RADV of Mesa 22.3.6 gives on Van Gogh and on Navi 21.
func TestAMDTextures(t *testing.T) {
	const sampled, target, storage = driver.Sampled, driver.RenderTarget, driver.Storage
	for _, c := range []struct {
		rule                   string
		format                 pixel.Format
		shape                  driver.Shape
		width, height, slices  uint32
		levels, samples        uint8
		usage                  driver.Usage
		align, vanGogh, navi21 uint64
	}{
		{"one row is linear", pixel.RGBA8, driver.Flat, 373, 1, 1, 3, 1, sampled, 256, 2816, 2816},
		{"small block", pixel.RGBA8, driver.Flat, 2, 141, 1, 1, 1, sampled, 4096, 20480, 20480},
		{"large block at half as much again", pixel.RGBA8, driver.Flat, 2048, 69, 1, 1, 1, sampled, 65536, 1048576, 1048576},
		{"mip tail", pixel.BC7, driver.Flat, 2048, 2048, 1, 12, 1, sampled, 65536, 5636096, 5636096},
		{"levels round up", pixel.RGBA8, driver.Flat, 1025, 1025, 1, 3, 1, sampled, 65536, 7536640, 7536640},
		{"each layer has a chain", pixel.BC1, driver.Cube, 64, 64, 6, 7, 1, sampled, 4096, 24576, 24576},
		{"small thick block", pixel.R16F, driver.Volume, 92, 32, 3, 3, 1, sampled, 4096, 135168, 135168},
		{"large thick block", pixel.RGBA8, driver.Volume, 128, 128, 128, 8, 1, sampled, 65536, 11534336, 11534336},
		{"a small thick tail holds five levels", pixel.R8, driver.Volume, 4, 4, 64, 7, 1, sampled, 4096, 49152, 49152},
		{"a large thick tail holds ten levels", pixel.RGBA8, driver.Volume, 32, 32, 2048, 12, 1, sampled, 65536, 25165824, 25165824},
		{"a small thick tail is half as high", pixel.R8, driver.Volume, 16, 8, 16, 2, 1, sampled, 4096, 4096, 4096},
		{"a volume of one slice is thin", pixel.RGBA8, driver.Volume, 2048, 129, 1, 1, 1, target, 65536, 2113552, 2113552},
		{"no DCC up to 512×512", pixel.RGBA8, driver.Flat, 512, 512, 1, 1, 1, target, 65536, 1048576, 1048576},
		{"DCC", pixel.RGBA8, driver.Flat, 1280, 800, 1, 1, 1, target, 65536, 4612096, 4620288},
		{"DCC of levels", pixel.RGBA16F, driver.Flat, 1920, 1080, 1, 11, 1, target, 65536, 23457792, 23494656},
		{"no DCC with levels and layers", pixel.RGBA8, driver.Array, 1024, 1024, 2, 2, 1, target, 65536, 10485760, 10485760},
		{"no DCC with atomics", pixel.R32UI, driver.Flat, 1280, 800, 1, 1, 1, target | storage, 65536, 4587520, 4587520},
		{"FMASK and CMASK", pixel.RGBA8, driver.Flat, 1920, 1080, 1, 1, 4, target, 65536, 36151312, 36175888},
		{"wide FMASK and high blocks", pixel.R16F, driver.Flat, 328, 4096, 1, 1, 8, target, 65536, 31522832, 31555600},
		{"no FMASK but for targets", pixel.RGBA8, driver.Flat, 1920, 1080, 1, 1, 4, storage, 65536, 33423360, 33423360},
		{"no HTILE below 8×8", pixel.D32F, driver.Flat, 7, 9, 1, 1, 1, target, 65536, 65536, 65536},
		{"HTILE", pixel.D32F, driver.Flat, 1920, 1080, 1, 1, 1, sampled, 65536, 9011208, 9109512},
		{"the tail of 16-bit depth", pixel.D16, driver.Flat, 121, 121, 1, 7, 1, target, 65536, 147512, 262200},
		{"stencil plane", pixel.D32FS8, driver.Flat, 1280, 800, 1, 1, 2, target, 65536, 11894792, 11927560},
	} {
		s := driver.Spec{
			Format: c.format, Shape: c.shape, Width: c.width, Height: c.height, Depth: 1, Layers: c.slices,
			Levels: c.levels, Samples: c.samples, Usage: c.usage,
		}
		if c.shape == driver.Volume {
			s.Depth, s.Layers = c.slices, 1
		}
		for family, bytes := range map[*Family]uint64{AMDVanGogh: c.vanGogh, AMDNavi21: c.navi21} {
			if got, want := family.Texture(s), (Size{Bytes: bytes, Align: c.align}); got != want {
				t.Errorf("%s: %s takes %+v, want %+v", c.rule, family.Name, got, want)
			}
		}
	}
}

func TestAMDBuffersAndAllocations(t *testing.T) {
	for _, family := range []*Family{AMDVanGogh, AMDNavi21} {
		if family.AllocationUnit != 4096 {
			t.Errorf("%s rounds allocations to %d, want 4096", family.Name, family.AllocationUnit)
		}
		for bytes, want := range map[uint64]uint64{1: 16, 65537: 65552, math.MaxUint64 - 1: math.MaxUint64} {
			if got := family.Buffer(bytes, driver.Uniform); got != (Size{Bytes: want, Align: 16}) {
				t.Errorf("%s: a buffer of %d bytes takes %+v, want %d aligned to 16", family.Name, bytes, got, want)
			}
		}
	}
}

func TestAMDHoldsAnyContent(t *testing.T) {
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
		for _, family := range []*Family{AMDVanGogh, AMDNavi21} {
			got := family.Texture(s)
			tooSmall := got.Bytes/uint64(s.Samples) < content && got.Bytes != math.MaxUint64
			if tooSmall || got.Align == 0 || got.Align&(got.Align-1) != 0 {
				t.Fatalf("%s: %+v takes %+v, for %d bytes in each sample", family.Name, s, got, content)
			}
		}
	}
}

func TestAMDDoesNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		s := RandomTexture(r)
		if n := testing.AllocsPerRun(5, func() { AMDNavi21.Texture(s) }); n != 0 {
			t.Fatalf("sizing %+v allocates %v times", s, n)
		}
	}
}
