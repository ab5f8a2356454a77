package tiling

import (
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
)

const maxModelledContent = 1 << 40

// levelElements measures one layer of a level in elements: texels, or the blocks of a compressed format.
func levelElements(s *driver.Spec, level int) (across, down, deep uint64) {
	r := s.Level(level)
	rowBytes, rows, _ := r.Rows(s.Format)
	_, _, element := s.Format.Block()
	return rowBytes / uint64(element), rows, uint64(r.Depth)
}

// powerOfTwoAbove returns the least power of two that is at least n, which is not zero.
func powerOfTwoAbove(n uint64) uint64 { return 1 << bits.Len64(n-1) }

// sampleSpread arranges the samples of a texel in a rectangle that is as square as can be.
func sampleSpread(samples uint8) (long, short uint64) {
	n := bits.Len8(samples >> 1)
	return 1 << ((n + 1) / 2), 1 << (n / 2)
}

// bounded keeps a model's arithmetic from overflowing. No device makes a texture of a tebibyte, so its content will do for its size.
func bounded(model func(driver.Spec) Size) func(driver.Spec) Size {
	return func(s driver.Spec) Size {
		if s.Size > maxModelledContent {
			return Size{Bytes: s.Size, Align: 4 << 10}
		}
		return model(s)
	}
}
