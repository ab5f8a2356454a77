package calibrate

import (
	"math/rand/v2"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/pixel"
)

// A level is the textures that a game might hold at once.
type level struct {
	name     string
	textures []driver.Spec
}

// A builder makes a level from formats that a device has. Its choices are seeded.
type builder struct {
	level
	device driver.Driver
	rand   *rand.Rand
}

// levels returns three kinds of game, since padding costs more the smaller a texture is.
func levels(d driver.Driver) []level {
	start := func(name string) *builder {
		return &builder{level{name: name}, d, rand.New(rand.NewPCG(1, 2))}
	}
	large := start("3D, large textures")
	large.targets(1920, 1080, 4)
	large.materials(40, 512, 1024, 1024, 2048)
	large.materials(30, 64, 128, 256)
	large.sprites(100)
	large.add(driver.Spec{Shape: driver.Cube, Width: 512, Height: 512, Layers: 6, Levels: 10}, pixel.BC6H, pixel.RGBA16F)
	large.add(driver.Spec{Shape: driver.Volume, Width: 160, Height: 90, Depth: 64, Usage: driver.Storage | driver.Sampled}, pixel.RGBA16F)

	small := start("3D, small textures")
	small.targets(1280, 800, 1)
	small.materials(250, 64, 128, 256, 256, 512)
	small.sprites(100)

	flat := start("2D")
	flat.sprites(1000)
	for range 4 {
		flat.add(driver.Spec{Width: 2048, Height: 2048}, pixel.RGBA8SRGB)
	}
	return []level{large.level, small.level, flat.level}
}

// oddLevels returns folders of one awkward kind of texture each. A family that
// is wrong about padding is most wrong there, and a game's large textures hide that.
func oddLevels(d driver.Driver) (all []level) {
	for _, most := range [][2]uint32{{4, 4}, {16, 16}, {64, 64}, {300, 300}, {2048, 4}, {4, 2048}} {
		for _, formats := range [][]pixel.Format{{pixel.RGBA8SRGB}, {pixel.R8}, {pixel.BC7SRGB, pixel.ASTC4x4SRGB, pixel.ETC2RGBA8SRGB}} {
			for _, mips := range []bool{false, true} {
				b := &builder{device: d, rand: rand.New(rand.NewPCG(1, 2))}
				for range 50 {
					s := driver.Spec{Width: 1 + b.rand.Uint32N(most[0]), Height: 1 + b.rand.Uint32N(most[1])}
					if mips {
						s.Levels = uint8(pixel.MaxLevels(int(s.Width), int(s.Height), 1))
					}
					b.add(s, formats...)
				}
				all = append(all, b.level)
			}
		}
	}
	return all
}

// add gives a texture the first of the formats in which the device makes it. With none, it is left out.
func (b *builder) add(s driver.Spec, formats ...pixel.Format) {
	s.Shape, s.Depth, s.Layers = max(s.Shape, driver.Flat), max(s.Depth, 1), max(s.Layers, 1)
	s.Levels, s.Samples = max(s.Levels, 1), max(s.Samples, 1)
	if s.Usage == 0 {
		s.Usage = driver.Sampled
	}
	i := slices.IndexFunc(formats, func(f pixel.Format) bool {
		top := s
		top.Format = f
		return simdriver.Makes(b.device, top)
	})
	if i >= 0 {
		s.Format = formats[i]
		s.Size = s.LevelOffset(int(s.Levels))
		b.textures = append(b.textures, s)
	}
}

// materials adds a colour, a normal and a roughness map for each, with mips.
func (b *builder) materials(count int, sides ...uint32) {
	for range count {
		side := sides[b.rand.IntN(len(sides))]
		s := driver.Spec{Width: side, Height: side >> (b.rand.IntN(4) / 3), Levels: uint8(pixel.MaxLevels(int(side), 1, 1))}
		b.add(s, pixel.BC7SRGB, pixel.ASTC4x4SRGB, pixel.ETC2RGBA8SRGB, pixel.RGBA8SRGB)
		b.add(s, pixel.BC5, pixel.EACRG11, pixel.RG8)
		b.add(s, pixel.BC4, pixel.EACR11, pixel.R8)
	}
}

// sprites adds pictures of any size, without mips.
func (b *builder) sprites(count int) {
	for range count {
		b.add(driver.Spec{Width: 16 + b.rand.Uint32N(300), Height: 16 + b.rand.Uint32N(300)}, pixel.RGBA8SRGB)
	}
}

// targets adds what a frame is drawn into, and shadow maps.
func (b *builder) targets(width, height uint32, samples uint8) {
	s := driver.Spec{Width: width, Height: height, Usage: driver.RenderTarget | driver.Sampled}
	for _, f := range []pixel.Format{pixel.RGBA16F, pixel.RGBA8SRGB, pixel.RGB10A2, pixel.RG16F} {
		b.add(s, f)
	}
	s.Usage, s.Samples = driver.RenderTarget, samples
	b.add(s, pixel.RGBA8)
	b.add(s, pixel.D24S8, pixel.D32FS8)
	b.add(driver.Spec{Shape: driver.Array, Width: 1024, Height: 1024, Layers: 4, Usage: driver.RenderTarget | driver.Sampled}, pixel.D16)
}

// describe returns what a Manager makes such a texture from.
func describe(s driver.Spec) resmgr.TextureDesc {
	return resmgr.TextureDesc{
		Format: s.Format, Width: int(s.Width), Height: int(s.Height), Depth: int(s.Depth), Layers: int(s.Layers) / s.Faces(),
		Levels: int(s.Levels), Samples: int(s.Samples), Cube: s.Faces() > 1, Usage: resmgr.Usage(s.Usage),
	}
}
