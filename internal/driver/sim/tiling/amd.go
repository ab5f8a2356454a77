package tiling

import (
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// The RDNA 2 families are measured against RADV of Mesa 22.3.
var (
	// AMDVanGogh is the Steam Deck's GPU, which has 4 pipes.
	AMDVanGogh = rdna2{pipeBits: 2}.family("amd-vangogh")
	// AMDNavi21 is the Radeon RX 6800 and 6900. It has 16 pipes, but lays its metadata out as for 32.
	AMDNavi21 = rdna2{pipeBits: 5}.family("amd-navi21")
)

const (
	// A texture with fewer texels than these in its first level gains nothing from compression.
	amdLeastHTILETexels = 8 * 8
	amdLeastDCCTexels   = 512*512 + 1

	// amdWordBytes is the size of a clear value or a flag, which the driver keeps for each level after the metadata.
	amdWordBytes = 8
)

// rdna2 decides which surfaces and which metadata a texture has. They follow each other in its memory:
//
//   - The texels, with stencil as a surface of its own.
//   - FMASK, a surface that tells which of a pixel's colours each sample has.
//   - CMASK, which is the state of FMASK in 4 bits for 8×8 pixels.
//   - DCC, which is the state of colour compression in 1 byte for 256.
//   - HTILE, which is the state of depth compression in 4 bytes for 8×8 pixels.
type rdna2 struct {
	// pipeBits is the log2 of the count of pipes. A block of metadata has a share for each pipe.
	pipeBits int
}

func (c rdna2) family(name string) *Family {
	return &Family{Name: name, Texture: c.texture, Buffer: amdBuffer, AllocationUnit: 4 << 10}
}

func amdBuffer(bytes uint64, _ driver.Usage) Size {
	return Size{Bytes: amdPad(bytes, 16), Align: 16}
}

func (c rdna2) texture(s driver.Spec) Size {
	blockWidth, blockHeight, elementBytes := s.Format.Block()
	texels := amdSurface{
		width:       (uint64(s.Width)-1)/uint64(blockWidth) + 1,
		height:      (uint64(s.Height)-1)/uint64(blockHeight) + 1,
		slices:      uint64(s.Depth) * uint64(s.Layers),
		levels:      int(s.Levels),
		elementBits: bits.Len(uint(elementBytes - 1)),
		sampleBits:  bits.Len8(max(s.Samples, 1) - 1),
		depth:       s.Format.HasDepth(),
	}
	switch {
	case texels.depth:
		return c.depthStencil(&s, texels)
	case elementBytes != 1<<texels.elementBits:
		// A swizzle moves bits of the address, so it cannot place elements of 3, 6 or 12 bytes.
		return texels.linear(uint64(elementBytes))
	case s.Samples > 1:
		return c.multisampled(&s, texels)
	}
	return c.colour(&s, texels)
}

// depthStencil departs from RADV of Mesa 22.3 in one way: where the planes come to 4 GiB or more,
// that driver's size wraps at 32 bits and is too small to hold them.
func (c rdna2) depthStencil(s *driver.Spec, depth amdSurface) Size {
	var stencil Size
	if s.Format.HasStencil() {
		plane := depth
		plane.elementBits, depth.elementBits = 0, 2
		stencil = plane.tiled(plane.thin(amdLargeBlock))
	}
	block := depth.thin(amdLargeBlock)
	size := amdJoin(depth.tiled(block), stencil)
	if !amdCompressible(s) || depth.width*depth.height < amdLeastHTILETexels {
		return size
	}
	// Each pipe has 2 KiB of a block of HTILE, and a byte stands for 16 pixels.
	htileBits := 11 + c.pipeBits
	size = amdJoin(size, depth.metadata(block, htileBits, htileBits+4))
	return amdJoin(size, amdWords(s, 1))
}

func (c rdna2) multisampled(s *driver.Spec, texels amdSurface) Size {
	block := texels.thin(amdLargeBlock)
	size := texels.tiled(block)
	if s.Usage&driver.RenderTarget == 0 {
		return size
	}
	// FMASK holds an index for each sample: one byte in all up to 4 samples, then 4 bits for each.
	fmask := texels
	fmask.elementBits, fmask.sampleBits = 0, 0
	if s.Samples > 4 {
		fmask.elementBits = texels.sampleBits - 1
	}
	size = amdJoin(size, fmask.tiled(fmask.thin(amdLargeBlock)))
	// A byte of CMASK stands for 128 pixels.
	size = amdJoin(size, texels.metadata(block, c.colourMetadataBits(), c.colourMetadataBits()+7))
	if amdHasDCC(s) {
		size = amdJoin(size, c.dcc(texels, block))
	}
	return amdJoin(size, amdWords(s, 2))
}

// colour takes the largest block that costs at most half as much again as the choice before it.
func (c rdna2) colour(s *driver.Spec, texels amdSurface) Size {
	var size Size
	take := func(next Size) bool {
		better := size.Bytes == 0 || next.Bytes-min(next.Bytes, size.Bytes) <= size.Bytes/2
		if better {
			size = next
		}
		return better
	}
	if texels.height == 1 {
		take(texels.linear(1 << texels.elementBits))
	}
	volume := s.Shape == driver.Volume
	if volume {
		take(texels.tiled(texels.thick(amdSmallBlock)))
	} else {
		take(texels.tiled(texels.thin(amdSmallBlock)))
	}
	// Only large thin blocks can be compressed. A volume may have them if it is a single slice.
	thin := texels.thin(amdLargeBlock)
	compressible := s.Depth == 1 && take(texels.tiled(thin))
	if volume && take(texels.tiled(texels.thick(amdLargeBlock))) {
		return size
	}
	if !compressible || !amdHasDCC(s) {
		return size
	}
	size = amdJoin(size, c.dcc(texels, thin))
	if volume {
		size = amdJoin(size, amdWords(s, 2))
	}
	return size
}

// colourMetadataBits is the log2 of the bytes in a block of DCC or CMASK: 256 for each pipe, and at least a page.
func (c rdna2) colourMetadataBits() int { return max(8+c.pipeBits, 12) }

// dcc covers at most two samples of a pixel, since the others are never compressed.
func (c rdna2) dcc(texels amdSurface, block amdBlock) Size {
	n := c.colourMetadataBits()
	return texels.metadata(block, n, n+8-texels.elementBits-min(texels.sampleBits, 1))
}

// amdCompressible is false for a texture with both levels and layers, which the driver never compresses.
func amdCompressible(s *driver.Spec) bool { return s.Levels == 1 || s.Layers == 1 }

func amdHasDCC(s *driver.Spec) bool {
	// Atomic operations cannot work on compressed memory.
	atomics := s.Usage&driver.Storage != 0 && (s.Format == pixel.R32UI || s.Format == pixel.R32I)
	large := s.Samples > 1 || uint64(s.Width)*uint64(s.Height) >= amdLeastDCCTexels
	return s.Usage&driver.RenderTarget != 0 && amdCompressible(s) && large && !atomics
}

// amdWords ends a texture, whose size is then no multiple of its alignment.
func amdWords(s *driver.Spec, perLevel uint64) Size {
	return Size{Bytes: perLevel * uint64(s.Levels) * amdWordBytes, Align: amdWordBytes}
}

// amdJoin puts next after first, at next's alignment.
func amdJoin(first, next Size) Size {
	return Size{Bytes: amdAdd(amdPad(first.Bytes, max(next.Align, 1)), next.Bytes), Align: max(first.Align, next.Align)}
}
