package tiling

import (
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
)

// Generic is typical of hardware and exact for none. Package sim documents its rules for users.
var Generic = &Family{Name: "generic", Texture: genericTexture, Buffer: genericBuffer, AllocationUnit: 1}

func genericBuffer(bytes uint64, _ driver.Usage) Size {
	return Size{Bytes: roundUp(bytes, 16), Align: 16}
}

func genericTexture(s driver.Spec) Size {
	const tileSide = 8 // in blocks
	_, _, block := s.Format.Block()
	padded := uint64(1) << bits.Len(uint(block-1))
	var size uint64
	for l := range int(s.Levels) {
		rowBytes, rows, slices := s.Level(l).Rows(s.Format)
		size += roundUp(rowBytes/uint64(block), tileSide) * roundUp(rows, tileSide) * slices * padded * uint64(s.Samples)
	}
	target := s.Usage&driver.RenderTarget != 0
	align := uint64(512)
	switch {
	case target || size >= 1<<20:
		align = 64 << 10
	case size >= 16<<10:
		align = 4 << 10
	}
	return Size{Bytes: roundUp(size, align), Align: align, PrefersDedicated: target && size >= 4<<20}
}
