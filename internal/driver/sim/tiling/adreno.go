package tiling

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// Qualcomm's GPUs, as turnip lays them out.
var (
	Adreno650 = adreno{lrzState: 520}.family("adreno-650")
	Adreno740 = adreno{lrzState: 6 << 10, seventh: true}.family("adreno-740")
)

// adreno is one generation. Besides its texels, a texture may have flags for Universal Bandwidth
// Compression (UBWC), and a depth texture has a low-resolution copy (LRZ) for early rejection.
type adreno struct {
	// lrzState is the bytes that follow the LRZ, for its fast clears and its direction.
	lrzState uint64
	// The seventh generation also compresses storage images and signed normalized
	// formats, and lets the narrow levels of a compressed texture be plain rows.
	seventh bool
}

const (
	adrenoPage = 4 << 10
	// adrenoLeastTiled is the least width, in texels, of a colour level that is tiled.
	adrenoLeastTiled = 16
	// adrenoLeastSlice is where the slices of a volume stop shrinking from level to level, unless they shrink by exact quarters.
	adrenoLeastSlice = 15 * adrenoPage
)

func (a adreno) family(name string) *Family {
	return &Family{Name: name, Texture: bounded(a.texture), Buffer: adrenoBuffer, AllocationUnit: adrenoPage}
}

func adrenoBuffer(bytes uint64, _ driver.Usage) Size {
	return Size{Bytes: roundUp(bytes, 64), Align: 64}
}

func (a adreno) texture(s driver.Spec) Size {
	_, _, element := s.Format.Block()
	if s.Format == pixel.D32FS8 {
		element = 4
	}
	p := adrenoPlane{spec: s, element: uint64(element) * uint64(s.Samples)}
	p.ubwc = a.compresses(&p)
	p.allTiled = s.Format.HasDepth() || p.ubwc && !a.seventh
	size := Size{Bytes: p.bytes(), Align: p.align()}
	if s.Format == pixel.D32FS8 {
		stencil := adrenoPlane{spec: s, element: uint64(s.Samples), allTiled: true}
		size.Bytes += stencil.bytes()
	}
	if s.Format.HasDepth() {
		size.Bytes += lrzBytes(&s) + a.lrzState
	}
	return size
}

func (a adreno) compresses(p *adrenoPlane) bool {
	s := &p.spec
	switch s.Format {
	case pixel.RGB9E5:
		return false
	case pixel.R16SNorm, pixel.RG8SNorm, pixel.RG16SNorm, pixel.RGBA8SNorm, pixel.RGBA16SNorm:
		if !a.seventh {
			return false
		}
	}
	switch {
	case s.Format.Compressed(), s.Width < adrenoLeastTiled:
		return false
	case p.element == uint64(s.Samples), p.element > 32: // texels of one byte, or with too many in all their samples
		return false
	case s.Shape == driver.Volume && s.Levels > 1:
		return false
	}
	return a.seventh || s.Usage&driver.Storage == 0
}

// lrzBytes has two bytes for each 8×8 samples of the largest level.
func lrzBytes(s *driver.Spec) uint64 {
	high, wide := sampleSpread(s.Samples)
	side := func(texels uint32, samples uint64) uint64 { return roundUp(uint64(texels)*samples, 8*32) / 8 }
	return 2 * side(s.Width, wide) * side(s.Height, high) * uint64(s.Layers)
}

// adrenoPlane is the colour, the depth or the stencil of a texture.
type adrenoPlane struct {
	spec     driver.Spec
	element  uint64 // bytes in a texel with all its samples, or in a compressed block
	ubwc     bool
	allTiled bool // even the narrow levels
}

func (p *adrenoPlane) tiled(level int) bool {
	return p.allTiled || p.spec.Level(level).Width >= adrenoLeastTiled
}

// twoBytes reports whether a texel is two channels of one byte, which have tiles of their own.
func (p *adrenoPlane) twoBytes() bool {
	return p.element == 2 && p.spec.Format >= pixel.RG8 && p.spec.Format <= pixel.RG8SRGB
}

// tile returns what a level's sides are padded to, in elements.
func (p *adrenoPlane) tile() (wide, high uint64) {
	switch {
	case !p.tiled(0):
		return 64, 1
	case p.twoBytes():
		return 64, 32
	case p.element == 1:
		return 128, 32
	case p.element == 2:
		return 128, 16
	}
	return 64, 16
}

func (p *adrenoPlane) align() uint64 {
	switch {
	case !p.tiled(0):
		return 64
	case p.ubwc, p.allTiled, p.twoBytes():
		return adrenoPage
	}
	return 64 * min(powerOfTwoAbove(p.element), 4)
}

func (p *adrenoPlane) bytes() uint64 {
	s := &p.spec
	wide, high := p.tile()
	across, _, _ := levelElements(s, 0)
	across = roundUp(across, wide)
	var layer, slice uint64
	quartering := true // Each slice so far is a quarter of one in the level before.
	for l := range int(s.Levels) {
		_, down, deep := levelElements(s, l)
		if p.tiled(l) {
			down = roundUp(down, high)
		}
		if l == int(s.Levels)-1 {
			down = roundUp(down, 4) // The blitter reads four rows at a time.
		}
		// The sampler halves the padded width of the largest level.
		own := roundUp(max(across>>l, 1), wide) * down * p.element
		if s.Shape != driver.Volume {
			slice = own
		} else if quartering || own > adrenoLeastSlice {
			own = roundUp(own, adrenoPage)
			quartering = quartering && (l == 0 || 4*own == slice)
			slice = own
		}
		layer += slice * deep
	}
	return (roundUp(layer, adrenoPage) + p.flagBytes()*uint64(s.Depth)) * uint64(s.Layers)
}

// flagBytes sizes the UBWC flags of one slice: a byte for each block of texels, in pages for each tiled level.
func (p *adrenoPlane) flagBytes() (bytes uint64) {
	if !p.ubwc {
		return 0
	}
	across, down, rows := uint64(p.spec.Width), uint64(p.spec.Height), uint64(16)
	if p.spec.Levels > 1 {
		across, down, rows = powerOfTwoAbove(across), powerOfTwoAbove(down), 64
	}
	wide, high := p.flagBlock()
	across, down = roundUp(across, wide)/wide, roundUp(down, high)/high
	for l := 0; l < int(p.spec.Levels) && p.tiled(l); l++ {
		bytes += roundUp(roundUp(max(across>>l, 1), 64)*roundUp(max(down>>l, 1), rows), adrenoPage)
	}
	return bytes
}

// flagBlock returns the texels that one flag covers. They take 256 bytes, or 128 if a sample has two.
func (p *adrenoPlane) flagBlock() (wide, high uint64) {
	texels := 256 / powerOfTwoAbove(p.element)
	switch {
	case p.twoBytes():
		return 16, 8
	case p.element == 2*uint64(p.spec.Samples):
		texels /= 2
	}
	wide = max(texels/4, 4)
	return wide, max(texels/wide, 1)
}
