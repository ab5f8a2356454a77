package tiling

import (
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// byLevel are the families that lay a texture out one level after another.
var byLevel = []*Family{NVIDIA, Adreno650, Adreno740, BroadcomV3D, MaliBifrost}

// The sizes are those of NVK, turnip, v3dv and panvk in Mesa 25.0.7.
func TestByLevelTextures(t *testing.T) {
	const sampled, target, storage = driver.Sampled, driver.RenderTarget, driver.Storage
	for _, c := range []struct {
		family          *Family
		rule            string
		format          pixel.Format
		shape           driver.Shape
		extent          [3]uint32 // the last is the depth, or the layers
		levels, samples uint8
		usage           driver.Usage
		bytes, align    uint64
	}{
		{NVIDIA, "one GOB takes a page", pixel.RGBA8, driver.Flat, [3]uint32{1, 1, 1}, 1, 1, sampled, 4096, 4096},
		{NVIDIA, "blocks shrink with the level", pixel.BC7, driver.Flat, [3]uint32{1766, 1024, 1}, 11, 1, sampled, 2441216, 16384},
		{NVIDIA, "layers start on a block", pixel.RGBA8, driver.Cube, [3]uint32{3303, 3303, 6}, 12, 1, sampled | storage, 363429888, 16384},
		{NVIDIA, "a volume has deep blocks", pixel.R8, driver.Volume, [3]uint32{32, 64, 51}, 7, 1, target, 393216, 131072},
		{NVIDIA, "samples lie side by side", pixel.RGBA16F, driver.Flat, [3]uint32{24, 637, 1}, 1, 8, sampled | target, 983040, 16384},
		{NVIDIA, "a second plane", pixel.D32FS8, driver.Flat, [3]uint32{430, 430, 1}, 7, 1, target, 3571712, 16384},

		{Adreno650, "flags follow the levels", pixel.RGBA8, driver.Flat, [3]uint32{512, 512, 1}, 10, 1, sampled, 1466368, 4096},
		{Adreno650, "signed formats", pixel.RGBA8SNorm, driver.Flat, [3]uint32{300, 300, 1}, 1, 4, sampled | target, 1556480, 256},
		{Adreno650, "depth has LRZ for each layer", pixel.D32FS8, driver.Cube, [3]uint32{158, 158, 6}, 1, 1, sampled | target, 1020424, 4096},
		{Adreno650, "narrow textures are plain rows", pixel.RGBA8, driver.Flat, [3]uint32{1, 116, 1}, 7, 1, sampled, 61440, 64},
		{Adreno650, "single bytes have no flags", pixel.R8, driver.Flat, [3]uint32{1503, 1503, 1}, 1, 1, sampled, 2310144, 64},
		{Adreno650, "two channels of a byte", pixel.RG8, driver.Flat, [3]uint32{1024, 1024, 1}, 1, 1, sampled, 2105344, 4096},
		{Adreno650, "compressed blocks", pixel.ASTC6x6, driver.Flat, [3]uint32{613, 613, 1}, 10, 1, sampled, 385024, 256},
		{Adreno650, "slices stop shrinking", pixel.RGBA16SNorm, driver.Volume, [3]uint32{512, 142, 26}, 3, 1, sampled | target | storage, 18448384, 256},
		{Adreno650, "slices shrink by quarters", pixel.RGBA8, driver.Volume, [3]uint32{256, 256, 2}, 9, 1, sampled, 655360, 256},
		{Adreno650, "each slice has flags", pixel.BGRA8, driver.Volume, [3]uint32{389, 32, 10}, 1, 1, sampled | target, 614400, 4096},
		{Adreno650, "storage has no flags", pixel.RGBA8, driver.Flat, [3]uint32{2048, 2048, 1}, 12, 1, sampled | storage, 22384640, 256},
		{Adreno650, "LRZ counts samples", pixel.D24S8, driver.Array, [3]uint32{2206, 379, 16}, 1, 2, target | driver.Transient, 111510024, 4096},

		{Adreno740, "flags follow the levels", pixel.RGBA8, driver.Flat, [3]uint32{512, 512, 1}, 10, 1, sampled, 1441792, 4096},
		{Adreno740, "signed formats", pixel.RGBA8SNorm, driver.Flat, [3]uint32{300, 300, 1}, 1, 4, sampled | target, 1568768, 4096},
		{Adreno740, "depth has LRZ for each layer", pixel.D32FS8, driver.Cube, [3]uint32{158, 158, 6}, 1, 1, sampled | target, 1026048, 4096},
		{Adreno740, "samples of two bytes", pixel.R16F, driver.Array, [3]uint32{775, 422, 11}, 1, 8, target, 63889408, 4096},
		{Adreno740, "too many bytes for flags", pixel.RGBA16F, driver.Flat, [3]uint32{24, 637, 1}, 1, 8, sampled | target, 2621440, 256},
		{Adreno740, "storage has flags, but narrow levels do not", pixel.RGBA8, driver.Flat, [3]uint32{2048, 2048, 1}, 12, 1, sampled | storage, 22495232, 4096},

		{BroadcomV3D, "a thin level is microtiles", pixel.R8, driver.Flat, [3]uint32{1024, 1, 1}, 1, 1, sampled, 8192, 4096},
		{BroadcomV3D, "a column keeps clear of the next bank", pixel.RGBA8, driver.Cube, [3]uint32{529, 529, 6}, 1, 1, sampled | target | storage, 7311360, 4096},
		{BroadcomV3D, "a column fills its banks", pixel.RGBA8, driver.Cube, [3]uint32{475, 475, 6}, 1, 1, sampled, 5898240, 4096},
		{BroadcomV3D, "level 1 takes whole pages", pixel.D32F, driver.Flat, [3]uint32{619, 619, 1}, 10, 1, sampled, 2351104, 4096},
		{BroadcomV3D, "a volume has a depth of a power of two", pixel.RGBA8, driver.Volume, [3]uint32{16, 4, 129}, 8, 1, sampled | storage, 45312, 4096},
		{BroadcomV3D, "layers of compressed blocks", pixel.ETC2RGB8, driver.Cube, [3]uint32{1302, 1302, 6}, 11, 1, sampled, 8122368, 4096},
		{BroadcomV3D, "samples are always UIF", pixel.RGBA8, driver.Array, [3]uint32{2, 617, 2}, 1, 4, sampled | target, 327680, 4096},
		{BroadcomV3D, "a narrow level is plain blocks", pixel.RGBA8SRGB, driver.Flat, [3]uint32{16, 4096, 1}, 6, 1, sampled | target | storage, 360448, 4096},

		{MaliBifrost, "tiles of 16 texels", pixel.R8, driver.Cube, [3]uint32{232, 232, 6}, 8, 1, sampled | target | storage, 483328, 4096},
		{MaliBifrost, "compressed blocks are plain rows", pixel.ASTC6x6, driver.Flat, [3]uint32{613, 613, 1}, 10, 1, sampled, 233472, 4096},
		{MaliBifrost, "a volume", pixel.RGBA8, driver.Volume, [3]uint32{16, 4, 129}, 8, 1, sampled | storage, 262144, 4096},
		{MaliBifrost, "stencil has a plane", pixel.D32FS8, driver.Flat, [3]uint32{54, 54, 1}, 1, 4, sampled | target, 81920, 4096},
	} {
		s := driver.Spec{
			Format: c.format, Shape: c.shape, Width: c.extent[0], Height: c.extent[1], Depth: 1, Layers: c.extent[2],
			Levels: c.levels, Samples: c.samples, Usage: c.usage,
		}
		if c.shape == driver.Volume {
			s.Depth, s.Layers = s.Layers, 1
		}
		if got, want := c.family.Texture(s), (Size{Bytes: c.bytes, Align: c.align}); got != want {
			t.Errorf("%s, %s: got %+v, want %+v", c.family.Name, c.rule, got, want)
		}
	}
}

func TestByLevelHoldsAnyContent(t *testing.T) {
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
			content = content / 8 * 5 // Three bytes of each texel are padding, which planes leave out.
		}
		if s.Size <= maxModelledContent {
			content *= uint64(s.Samples)
		}
		for _, family := range byLevel {
			if got := family.Texture(s); got.Bytes < content || got.Align == 0 || got.Align&(got.Align-1) != 0 {
				t.Fatalf("%s: %+v takes %+v, for %d bytes of content", family.Name, s, got, content)
			}
		}
	}
}

func TestByLevelDoesNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		s := RandomTexture(r)
		for _, family := range byLevel {
			if n := testing.AllocsPerRun(5, func() { family.Texture(s) }); n != 0 {
				t.Fatalf("%s: sizing %+v allocates %v times", family.Name, s, n)
			}
		}
	}
}
