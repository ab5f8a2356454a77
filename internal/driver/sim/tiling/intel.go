package tiling

import (
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// Intel's families follow the hardware's tiling, and the choices of Mesa's Vulkan driver, ANV.
var (
	// IntelGen9 is Skylake.
	IntelGen9 = &Family{Name: "intel-gen9", Texture: intelGen9.texture, Buffer: intelBuffer, AllocationUnit: intelGen9.page()}
	// IntelGen12 is Tiger Lake.
	IntelGen12 = &Family{Name: "intel-gen12", Texture: intelGen12.texture, Buffer: intelBuffer, AllocationUnit: intelGen12.page()}
)

// intelGen is a generation of Intel's graphics hardware.
//
// A texture is a few surfaces, one after the other: its texels, and metadata that speeds up drawing to it.
// HiZ summarises depths. MCS says which samples of a pixel are alike. CCS says which cache lines are
// cleared or compressed. On Gen12, CCS is no part of a texture: a table finds it for each page of memory.
type intelGen int

const (
	intelGen9  intelGen = 9
	intelGen12 intelGen = 12
)

const (
	// gen12CCSPitch is how many tiles side by side share a cache line of Gen12's CCS.
	gen12CCSPitch = 4
	// gen9MaxTiledWidth is the width beyond which ANV does not tile single-sampled colours on Gen9.
	gen9MaxTiledWidth = 16382
	// intelMaxMCSPitch is the most tiles that the hardware's field for the pitch of metadata can count.
	intelMaxMCSPitch = 512
	// intelFlagBytes is the size of each note that ANV keeps on the state of a texture's metadata.
	intelFlagBytes = 4
	// intelMaxContent is more than any texture within the hardware's limits holds.
	// Beyond it, padding and samples are left out, since they might overflow.
	intelMaxContent = 1 << 44
)

// page is what surfaces and allocations are aligned to. On Gen12 it is what one entry of the table of CCS covers.
func (g intelGen) page() uint64 {
	if g == intelGen12 {
		return 64 << 10
	}
	return intelTileBytes
}

// clearBytes is the size of the colour of the last fast clear, and of a flag that says whether there was one.
// It comes last and is not padded, which is why many sizes are no multiple of their alignment.
func (g intelGen) clearBytes() uint64 {
	if g == intelGen12 {
		return 64 + intelFlagBytes
	}
	return 16 + intelFlagBytes
}

// then returns the size of what is laid out so far, and of one more surface after it.
func (g intelGen) then(bytes uint64, next intelSurface) uint64 {
	return roundUp(bytes, g.page()) + next.bytes()
}

func intelBuffer(bytes uint64, usage driver.Usage) Size {
	if usage&driver.Uniform != 0 {
		return Size{Bytes: bytes, Align: 64}
	}
	return Size{Bytes: bytes, Align: 16}
}

func (g intelGen) texture(s driver.Spec) Size {
	switch {
	case s.Size > intelMaxContent:
		return Size{Bytes: s.Size, Align: g.page()}
	case s.Format.HasDepth():
		return Size{Bytes: g.depthStencil(s), Align: g.page()}
	case s.Samples > 1:
		return Size{Bytes: g.multisampled(s), Align: g.page()}
	case g == intelGen9 && s.Width > gen9MaxTiledWidth:
		return g.linear(s)
	}
	return Size{Bytes: g.color(s), Align: g.page()}
}

// intelShape returns what all the surfaces of a texture have in common.
func intelShape(s driver.Spec) intelSurface {
	return intelSurface{
		texels:  intelGrid{uint64(s.Width), uint64(s.Height)},
		levels:  int(s.Levels),
		slices:  uint64(s.Layers) * uint64(s.Depth),
		volume:  s.Shape == driver.Volume,
		element: intelGrid{1, 1},
	}
}

// intelElementBytes returns the size of a block. Tiles hold only powers of two, so three channels take the room of four.
func intelElementBytes(f pixel.Format) uint64 {
	_, _, bytes := f.Block()
	return 1 << bits.Len(uint(bytes-1))
}

func (g intelGen) colorSurface(s driver.Spec) intelSurface {
	color := intelShape(s)
	color.tile, color.align = yTile(intelElementBytes(s.Format)), intelGrid{16, 4}
	if s.Format.Compressed() {
		width, height, _ := s.Format.Block()
		color.element, color.align = intelGrid{uint64(width), uint64(height)}, intelGrid{4, 4}
	}
	if g == intelGen12 && g.hasCCS(s.Format) {
		color.pitchUnit = gen12CCSPitch
	}
	return color
}

// hasCCS reports whether a colour format can have CCS. The texture's usage does not matter, since copies draw too.
func (g intelGen) hasCCS(f pixel.Format) bool {
	switch {
	case f.Compressed(), f == pixel.RGB9E5, f == pixel.R8SRGB, f == pixel.RG8SRGB:
		return false // The hardware cannot draw to these.
	case g == intelGen9:
		return intelElementBytes(f) >= 4
	}
	return f != pixel.RG11B10F
}

// compresses reports whether a texture's CCS serves for lossless compression, and not for fast clears alone.
func (g intelGen) compresses(s driver.Spec) bool {
	switch {
	case !g.hasCCS(s.Format), s.Usage&driver.Storage != 0:
		return false
	case g == intelGen12:
		return s.Shape != driver.Volume
	}
	switch s.Format {
	case pixel.RG11B10F, pixel.RGB10A2, pixel.BGR10A2, pixel.RGB10A2UI:
		return false
	}
	return !s.Format.SRGB()
}

func (g intelGen) color(s driver.Spec) uint64 {
	bytes := g.colorSurface(s).bytes()
	switch {
	case g == intelGen9 && g.hasCCS(s.Format):
		bytes = g.then(bytes, gen9CCS(s)) + g.clearBytes()
	case g.compresses(s):
		bytes += g.clearBytes()
	}
	if g.compresses(s) {
		// Each slice of each level has a flag that says whether it is compressed now.
		for l := range int(s.Levels) {
			bytes += intelFlagBytes * uint64(s.Layers) * uint64(max(s.Depth>>l, 1))
		}
	}
	return bytes
}

// gen9CCS has two bits for each pair of cache lines, which is 32 bytes by 4 rows of a Y tile.
func gen9CCS(s driver.Spec) intelSurface {
	ccs := intelShape(s)
	ccs.element, ccs.tile = intelGrid{32 / intelElementBytes(s.Format), 4}, intelGrid{128, 128}
	ccs.align = intelGrid{128, 64}.cover(ccs.element)
	ccs.qPitchUnit = 256 / ccs.element.h
	return ccs
}

// linear sizes a texture that has neither tiles nor metadata.
func (g intelGen) linear(s driver.Spec) Size {
	color := g.colorSurface(s)
	color.tile = intelGrid{1, 1}
	elements, elementBytes := color.elements(), intelElementBytes(s.Format)
	return Size{Bytes: elements.w * elements.h * elementBytes, Align: elementBytes}
}

// multisampled sizes a colour texture, which keeps each sample in a slice of its own.
func (g intelGen) multisampled(s driver.Spec) uint64 {
	color := g.colorSurface(s)
	color.slices *= uint64(s.Samples)

	// For each sample, MCS has the number of the slice that holds its colour.
	mcsBytes := uint64(1)
	switch {
	case s.Samples > 8:
		mcsBytes = 8
	case s.Samples > 4:
		mcsBytes = 4
	}
	mcs := intelShape(s)
	mcs.tile, mcs.align = yTile(mcsBytes), intelGrid{4, 4}
	if mcs.tiles().w > intelMaxMCSPitch {
		return color.bytes()
	}
	return g.then(color.bytes(), mcs) + g.clearBytes()
}

func (g intelGen) depthStencil(s driver.Spec) uint64 {
	bytes := g.depthSurface(s).bytes()
	if s.Usage&driver.RenderTarget != 0 && s.Levels == 1 {
		bytes = g.then(bytes, g.hiZ(s))
		// Gen12 samples depths while they are compressed, and so reads the value of a fast clear from memory.
		if g == intelGen12 && s.Usage&driver.Sampled != 0 && s.Samples <= 1 && s.Shape != driver.Volume {
			bytes += g.clearBytes()
		}
	}
	if s.Format.HasStencil() {
		bytes = g.then(bytes, g.stencilSurface(s))
	}
	return bytes
}

// interleaved returns the shape of depths and stencils. They keep a pixel's samples
// together, so each doubling of the samples doubles the width and the height by turns.
func (g intelGen) interleaved(s driver.Spec) intelSurface {
	plane := intelShape(s)
	if s.Samples > 1 {
		doublings := bits.Len8(s.Samples - 1)
		plane.texels.w = roundUp(plane.texels.w, 2) << ((doublings + 1) / 2)
		plane.texels.h = roundUp(plane.texels.h, 2) << (doublings / 2)
	}
	if g == intelGen12 {
		plane.pitchUnit = gen12CCSPitch
	}
	return plane
}

func (g intelGen) depthSurface(s driver.Spec) intelSurface {
	depth := g.interleaved(s)
	narrow := s.Format == pixel.D16
	depth.tile = yTile(4)
	if narrow {
		depth.tile = yTile(2)
	}
	switch {
	case g == intelGen12 && narrow && (s.Samples == 2 || s.Samples == 8):
		depth.align = intelGrid{16, 4}
	case g == intelGen12 && narrow:
		depth.align = intelGrid{8, 8}
	case g == intelGen12 || narrow:
		depth.align = intelGrid{8, 4}
	default:
		depth.align = intelGrid{4, 4}
	}
	return depth
}

// stencilSurface has a byte for each sample. Gen9 keeps them in W tiles, which are square.
func (g intelGen) stencilSurface(s driver.Spec) intelSurface {
	stencil := g.interleaved(s)
	stencil.tile, stencil.align = intelGrid{64, 64}, intelGrid{8, 8}
	if g == intelGen12 {
		stencil.tile, stencil.align = yTile(1), intelGrid{16, 8}
	}
	return stencil
}

// hiZ has 16 bytes for each 8 by 4 pixels, however many samples they have.
func (g intelGen) hiZ(s driver.Spec) intelSurface {
	hiZ := intelShape(s)
	hiZ.element, hiZ.tile, hiZ.align = intelGrid{8, 4}, intelGrid{16, 16}, intelGrid{2, 2}
	if g == intelGen12 {
		hiZ.align.h = 4
	}
	return hiZ
}
