package tiling

import (
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
)

// AMDVanGogh and AMDNavi21 are RDNA 2 under RADV: the Steam Deck, and the Radeon RX 6800 and 6900.
var (
	AMDVanGogh = rdna2{pipesLog2: 2}.family("amd-vangogh")
	AMDNavi21  = rdna2{pipesLog2: 4}.family("amd-navi21")
)

type rdna2 struct{ pipesLog2 int }

func (c rdna2) family(name string) *Family {
	return &Family{Name: name, Texture: c.texture, Buffer: genericBuffer, AllocationUnit: 4096}
}

func (c rdna2) texture(s driver.Spec) Size {
	_, _, element := s.Format.Block()
	var best Size
	for _, block := range [...]int{8, 12, 16} {
		n := max(block-bits.Len(uint(element*int(s.Samples)-1)), 0)
		var size uint64
		for l := range int(s.Levels) {
			row, rows, slices := s.Level(l).Rows(s.Format)
			w := row / uint64(element)
			size += roundUp(w, 1<<(n-n/2)) * roundUp(rows, 1<<(n/2)) * slices << (block - n)
			if block > 8 && 2*w <= 1<<(n-n/2) && rows <= 1<<(n/2) && s.Depth == 1 {
				break
			}
		}
		if best.Bytes == 0 || 2*size <= 3*best.Bytes || s.Usage&driver.RenderTarget != 0 {
			best = Size{Bytes: size, Align: 1 << block}
		}
	}
	return best
}
