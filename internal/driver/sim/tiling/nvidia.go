package tiling

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// NVIDIA is the block-linear layout, which is the same from Kepler to Ada, as NVK uses it.
// That driver does not compress render targets, so it does not align them to large pages.
var NVIDIA = &Family{Name: "nvidia", Texture: bounded(nvidiaTexture), Buffer: nvidiaBuffer, AllocationUnit: nvidiaVRAMPage}

// The unit of the layout is a group of bytes (GOB). A block is one GOB wide, and a power of two of them high and deep.
const (
	gobWidth   = 64 // bytes
	gobRows    = 8
	mostGOBs   = 32 // in a block's height, and in its depth
	nvidiaPage = 4 << 10
	// nvidiaVRAMPage is what an allocation in VRAM is rounded up to. One in system memory takes small pages.
	nvidiaVRAMPage = 64 << 10
)

func nvidiaBuffer(bytes uint64, usage driver.Usage) Size {
	align := uint64(16)
	if usage&driver.Uniform != 0 {
		align = 64
	}
	return Size{Bytes: roundUp(bytes, align), Align: align}
}

func nvidiaTexture(s driver.Spec) Size {
	_, _, element := s.Format.Block()
	size := blockLinear(&s, uint64(element))
	if s.Format == pixel.D32FS8 {
		// Depth and stencil share a texel of eight bytes, and the driver adds a plane of four bytes a texel.
		size.Bytes += blockLinear(&s, 4).Bytes
	}
	return size
}

// blockLinear pads each level to the least block that covers it, and each layer to the largest level's block.
func blockLinear(s *driver.Spec, element uint64) Size {
	samplesAcross, samplesDown := sampleSpread(s.Samples)
	var layer, firstBlock uint64
	for l := range int(s.Levels) {
		across, down, deep := levelElements(s, l)
		across, down = across*samplesAcross, roundUp(down*samplesDown, gobRows)
		blockRows, blockSlices := gobRows*gobsToCover(down/gobRows), gobsToCover(deep)
		if l == 0 {
			firstBlock = gobWidth * blockRows * blockSlices
		}
		layer += roundUp(across*element, gobWidth) * roundUp(down, blockRows) * roundUp(deep, blockSlices)
	}
	align := max(firstBlock, nvidiaPage)
	return Size{Bytes: roundUp(roundUp(layer, firstBlock)*uint64(s.Layers), align), Align: align}
}

func gobsToCover(n uint64) uint64 { return min(powerOfTwoAbove(n), mostGOBs) }
