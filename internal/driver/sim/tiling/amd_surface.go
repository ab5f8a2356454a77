package tiling

import (
	"math"
	"math/bits"
)

// These are the log2 of the bytes in a swizzle block. The hardware also has blocks of 256 bytes, which RADV never picks.
const (
	amdSmallBlock = 12
	amdLargeBlock = 16
)

// amdSurface is one plane of a texture. Its sides are in elements: texels, or a compressed format's blocks.
// Each slice holds a whole chain of levels, so a volume's levels all keep the depth of the first.
type amdSurface struct {
	width, height, slices   uint64
	levels                  int
	elementBits, sampleBits int  // log2 of the bytes in an element, and of the samples
	depth                   bool // it holds depth or stencil
}

// amdBlock is a swizzle block, which is the unit that a level is padded to.
type amdBlock struct {
	bytes, width, height, slices int // all log2
	// The last levels share one block, the mip tail, if they are within these sides (log2) and this count.
	tailWidth, tailHeight, tailLevels int
}

// thin returns a block of one slice. It is square or twice as wide, but twice as high with 2 or 8 samples.
func (p amdSurface) thin(bytes int) amdBlock {
	pixels := bytes - p.elementBits - p.sampleBits
	b := amdBlock{bytes: bytes, width: pixels - pixels/2, height: pixels / 2, tailLevels: amdTailLevels(bytes)}
	if p.sampleBits%2 == 1 {
		b.width, b.height = b.height, b.width
	}
	b.tailWidth, b.tailHeight = b.width-1, b.height
	if p.depth {
		// Depth and stencil share HTILE, so the tails of all formats start where that of 32 bits does.
		b.tailWidth, b.tailHeight = 6, 7
	}
	return b
}

// thick returns a volume's block. It grows from a near cube of 1 KiB, by doubling depth, height and width in turn.
func (p amdSurface) thick(bytes int) amdBlock {
	cube, doublings := 10-p.elementBits, bytes-10
	b := amdBlock{
		bytes:  bytes,
		width:  (cube+2)/3 + doublings/3,
		height: (cube+1)/3 + (doublings+1)/3,
		slices: cube/3 + (doublings+2)/3,
		// A third of the address bits above 256 bytes go to depth, and are of no use to the tail.
		tailLevels: amdTailLevels(bytes - (bytes-8)/3),
	}
	// The tail's first level has the half of the block that the last doubling added.
	b.tailWidth, b.tailHeight = b.width-1, b.height
	if bytes == amdSmallBlock {
		b.tailWidth, b.tailHeight = b.width, b.height-1
	}
	return b
}

// amdTailLevels is how many levels have a place in a tail of so many address bits.
func amdTailLevels(addressBits int) int {
	if addressBits < amdSmallBlock {
		return 1 + 1<<(addressBits-9)
	}
	return addressBits - 4
}

// tail returns the first level in the mip tail, or the count of levels if there is none.
func (p amdSurface) tail(b amdBlock) int {
	for l := max(p.levels-b.tailLevels, 0); l < p.levels; l++ {
		if amdHalve(p.width, l+b.tailWidth) == 1 && amdHalve(p.height, l+b.tailHeight) == 1 {
			return l
		}
	}
	return p.levels
}

// blocks counts the blocks of given sides (log2) that cover one slice's levels. The tail takes one.
func (p amdSurface) blocks(width, height, tail int) uint64 {
	var n uint64
	for l := range min(tail+1, p.levels) {
		n = amdAdd(n, amdHalve(p.width, l+width)*amdHalve(p.height, l+height))
	}
	return n
}

func (p amdSurface) tiled(b amdBlock) Size {
	n := amdMul(p.blocks(b.width, b.height, p.tail(b)), amdHalve(p.slices, b.slices))
	return Size{Bytes: amdMul(n, 1<<b.bytes), Align: 1 << b.bytes}
}

// metadata sizes what describes a surface that is tiled in b. It has blocks of its own,
// each of so many bytes for so many pixels (both log2), and the same tail as the surface.
func (p amdSurface) metadata(b amdBlock, bytes, pixels int) Size {
	n := amdMul(p.blocks(pixels-pixels/2, pixels/2, p.tail(b)), p.slices)
	return Size{Bytes: amdMul(n, 1<<bytes), Align: 1 << bytes}
}

// linear stores whole rows, each a multiple of 256 bytes and of the element.
func (p amdSurface) linear(elementBytes uint64) Size {
	const align = 256
	pitch := uint64(align) >> bits.TrailingZeros64(elementBytes)
	var elements uint64
	for l := range p.levels {
		elements = amdAdd(elements, amdMul(roundUp(amdHalve(p.width, l), pitch), amdHalve(p.height, l)))
	}
	return Size{Bytes: amdMul(amdMul(elements, p.slices), elementBytes<<p.sampleBits), Align: align}
}

// amdHalve halves n so many times. The hardware rounds a level's sides up, where the API rounds them down.
func amdHalve(n uint64, times int) uint64 { return (n-1)>>times + 1 }

// amdAdd, amdMul and amdPad stop at the largest number, so a size that overflows fits nowhere.
func amdAdd(a, b uint64) uint64 { return a + min(b, math.MaxUint64-a) }

func amdMul(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}

func amdPad(n, to uint64) uint64 { return amdAdd(n, (to-n%to)%to) }
