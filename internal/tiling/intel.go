package tiling

import "github.com/resmgr/resmgr/internal/driver"

// The Intel families follow Mesa's Vulkan driver, ANV.
var (
	// IntelGen9 is Skylake.
	IntelGen9 = &Family{Name: "intel-gen9", Texture: gen9.texture, Buffer: intelBuffer, AllocationUnit: intelPage}
	// IntelGen12 is Tiger Lake.
	IntelGen12 = &Family{Name: "intel-gen12", Texture: gen12.texture, Buffer: intelBuffer, AllocationUnit: intelPage}
)

// intelGen is a generation of Intel's graphics hardware.
type intelGen int

const (
	gen9  intelGen = 9
	gen12 intelGen = 12
)

const intelPage = 4096

func intelBuffer(bytes uint64, _ driver.Usage) Size {
	return Size{Bytes: bytes, Align: 16}
}

func (g intelGen) texture(s driver.Spec) Size {
	blockW, blockH, block := s.Format.Block()
	var width, first, second, rest uint64
	for l := range int(s.Levels) {
		w := roundUp(roundUp(uint64(max(s.Width>>l, 1)), uint64(blockW))/uint64(blockW), 4)
		h := roundUp(roundUp(uint64(max(s.Height>>l, 1)), uint64(blockH))/uint64(blockH), 4)
		switch l {
		case 0:
			width, first = w, h
		case 1:
			second = h
		default:
			rest += h
		}
	}
	rows := (first + max(second, rest)) * uint64(s.Layers) * uint64(s.Depth) * uint64(max(s.Samples, 1))
	size := Size{Bytes: roundUp(width*uint64(block), 128) * roundUp(rows, 32), Align: intelPage}
	if g == gen12 {
		size.Align = 64 << 10
	}
	return size
}
