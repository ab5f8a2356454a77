package pixel

import (
	"errors"
	"fmt"
	"math/bits"
)

// ErrOverflow means that a size does not fit in 64 bits.
var ErrOverflow = errors.New("size overflows 64 bits")

// MaxLevels returns the length of the full mip chain of a texture.
func MaxLevels(width, height, depth int) int {
	return bits.Len(uint(max(width, height, depth, 1)))
}

// LevelExtent returns the length, at a mip level, of a side that is n texels long at level 0.
func LevelExtent(n, level int) int { return max(n>>uint(level), 1) }

// RowSize returns the bytes in one row of blocks that covers width texels.
func (f Format) RowSize(width int) (uint64, error) { return f.LevelSize(width, 1, 1) }

// LevelSize returns the bytes in one image of the given size in texels.
func (f Format) LevelSize(width, height, depth int) (uint64, error) {
	bw, bh, bytes := f.Block()
	if bytes == 0 {
		return 0, fmt.Errorf("%v is not a known format", f)
	}
	if width < 1 || height < 1 || depth < 1 {
		return 0, fmt.Errorf("a size of %d×%d×%d texels is not positive", width, height, depth)
	}
	size := uint64(bytes)
	for _, n := range [...]int{blocks(width, bw), blocks(height, bh), depth} {
		var over uint64
		if over, size = bits.Mul64(size, uint64(n)); over != 0 {
			return 0, fmt.Errorf("%d×%d×%d texels of %v: %w", width, height, depth, f, ErrOverflow)
		}
	}
	return size, nil
}

// blocks returns how many blocks of a side cover some texels. Most sides are powers of two, which need no division.
func blocks(texels, side int) int {
	if side&(side-1) == 0 {
		return (texels-1)>>bits.TrailingZeros(uint(side)) + 1
	}
	return (texels-1)/side + 1
}

// TextureSize returns the bytes in the first levels of a texture. A cube counts as six layers.
func (f Format) TextureSize(width, height, depth, layers, levels int) (uint64, error) {
	if _, err := f.LevelSize(width, height, depth); err != nil {
		return 0, err
	}
	if layers < 1 {
		return 0, fmt.Errorf("a count of %d layers is not positive", layers)
	}
	if most := MaxLevels(width, height, depth); levels < 1 || levels > most {
		return 0, fmt.Errorf("%d×%d×%d texels have 1 to %d levels, not %d", width, height, depth, most, levels)
	}
	var total uint64
	for l := range levels {
		// No level is larger than level 0, which was checked above.
		one, _ := f.LevelSize(LevelExtent(width, l), LevelExtent(height, l), LevelExtent(depth, l))
		over, all := bits.Mul64(one, uint64(layers))
		var carry uint64
		if total, carry = bits.Add64(total, all, 0); over|carry != 0 {
			return 0, fmt.Errorf("%d layers of %d×%d×%d texels of %v: %w", layers, width, height, depth, f, ErrOverflow)
		}
	}
	return total, nil
}
