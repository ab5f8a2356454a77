package tiling

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// MaliBifrost is a Mali-G52 as panvk lays it out. That driver leaves out Arm's frame buffer compression
// (AFBC), whose headers and padding would add to these sizes.
var MaliBifrost = &Family{Name: "mali-bifrost", Texture: bounded(maliTexture), Buffer: maliBuffer, AllocationUnit: maliPage}

const (
	maliTile = 16 // the side of a u-interleaved tile, in texels
	maliLine = 64 // bytes in a cache line
	maliPage = 4 << 10
)

func maliBuffer(bytes uint64, _ driver.Usage) Size {
	return Size{Bytes: roundUp(bytes, maliLine), Align: maliLine}
}

func maliTexture(s driver.Spec) Size {
	if s.Format == pixel.D32FS8 {
		return Size{Bytes: maliPlane(&s, 4) + maliPlane(&s, 1), Align: maliPage}
	}
	_, _, element := s.Format.Block()
	return Size{Bytes: maliPlane(&s, uint64(element)), Align: maliPage}
}

// maliPlane gives each sample a slice of its own. Compressed formats are not tiled: each row starts a cache line.
func maliPlane(s *driver.Spec, element uint64) uint64 {
	var layer uint64
	for l := range int(s.Levels) {
		across, down, deep := levelElements(s, l)
		slice := roundUp(across, maliTile) * roundUp(down, maliTile) * element
		if s.Format.Compressed() {
			slice = roundUp(across*element, maliLine) * down
		}
		layer += slice * deep * uint64(s.Samples)
	}
	return roundUp(layer*uint64(s.Layers), maliPage)
}
