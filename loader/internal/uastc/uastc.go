// Package uastc transcodes UASTC, the 4×4 LDR block format of Basis Universal,
// as the Khronos Data Format Specification describes it.
//
// A block has 16 bytes, and one of 19 modes. Its texels are shared among one to
// three subsets by a pattern. Each subset has two endpoint colours, and each
// texel a weight between them; with two planes, one channel has weights of its
// own. An anchor is a texel whose weight's top bit is 0, and is not stored.
//
// ASTC and BC7 are built the same way, so a block is only repacked for them. For
// other formats it is decoded and then encoded, with its hints for ETC2.
package uastc

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/pixel"
)

const blockBytes = 16

// Transcode writes the image in src to dst, tightly packed, as RGBA8, RG8, R8,
// ASTC 4×4, BC1, BC3, BC4, BC5, BC7, ETC2 or EAC, not in their sRGB forms. Blocks
// are independent, so any band of whole rows of them is an image too.
//
// A format with one or two channels takes them from those that channels names,
// from 0 for red to 3 for alpha. Any other takes the texels as they are stored.
func Transcode(dst []byte, to pixel.Format, src []byte, width, height int, channels [2]int) error {
	t := transcoder{to: to, channels: channels, modes: modesByCode(), bc7: bc7Modes()}
	if !slices.Contains(targets, to) {
		return fmt.Errorf("UASTC cannot be transcoded to %v", to)
	}
	if uint(channels[0]|channels[1]) > 3 {
		return fmt.Errorf("UASTC has channels 0 to 3, not %d and %d", channels[0], channels[1])
	}
	srcSize, srcErr := pixel.ASTC4x4.LevelSize(width, height, 1)
	dstSize, dstErr := to.LevelSize(width, height, 1)
	switch {
	case width < 1 || height < 1 || srcErr != nil || dstErr != nil:
		return fmt.Errorf("a UASTC image cannot be %d×%d", width, height)
	case uint64(len(src)) < srcSize:
		return fmt.Errorf("a UASTC image of %d×%d needs %d bytes, but has %d", width, height, srcSize, len(src))
	case uint64(len(dst)) < dstSize:
		return fmt.Errorf("%d×%d texels of %v need %d bytes, but there is room for %d", width, height, to, dstSize, len(dst))
	}
	_, _, size := to.Block()
	if to.Compressed() {
		return t.toBlocks(dst, size, src[:srcSize])
	}
	return t.toTexels(dst, size, src, width, height)
}

var targets = []pixel.Format{
	pixel.RGBA8, pixel.RG8, pixel.R8, pixel.ASTC4x4, pixel.BC1, pixel.BC1RGB, pixel.BC3, pixel.BC4, pixel.BC5, pixel.BC7,
	pixel.ETC2RGB8, pixel.ETC2RGBA8, pixel.EACR11, pixel.EACRG11,
}

type transcoder struct {
	to       pixel.Format
	channels [2]int
	modes    *[128]*mode
	bc7      *[8]bc7Mode
	block    block
	texels   [64]byte
}

func load(src []byte) word {
	return word{hi: binary.LittleEndian.Uint64(src[8:]), lo: binary.LittleEndian.Uint64(src)}
}

// invalid says what is wrong with a block that could not be unpacked.
func (b *block) invalid() error {
	if b.mode == nil {
		return fmt.Errorf("the UASTC block %016x%016x has a reserved mode", b.raw.hi, b.raw.lo)
	}
	return fmt.Errorf("the UASTC block %016x%016x has a pattern that its mode lacks", b.raw.hi, b.raw.lo)
}

func (t *transcoder) toBlocks(dst []byte, size int, src []byte) error {
	b := &t.block
	for at := 0; len(src) >= blockBytes; at, src = at+size, src[blockBytes:] {
		raw := load(src)
		// Flat parts of an image repeat one block.
		if at > 0 && raw == b.raw {
			copy(dst[at:at+size], dst[at-size:])
			continue
		}
		if !b.unpack(raw, t.modes[raw.lo&127]) {
			return b.invalid()
		}
		switch t.to {
		case pixel.ASTC4x4:
			b.astc().store(dst[at:])
		case pixel.BC7:
			b.bc7(t.bc7).store(dst[at:])
		default:
			b.decode(&t.texels)
			t.encode((*[8]byte)(dst[at:]), (*[8]byte)(dst[at+size-8:]))
		}
	}
	return nil
}

// encode writes the texels as a block, whose first and last eight bytes may be the same.
func (t *transcoder) encode(first, last *[8]byte) {
	switch t.to {
	case pixel.BC3:
		blocks.EncodeBC4(first, &t.texels, 3)
		fallthrough
	case pixel.BC1, pixel.BC1RGB:
		blocks.EncodeBC1(last, &t.texels)
	case pixel.BC5:
		blocks.EncodeBC4(last, &t.texels, t.channels[1])
		fallthrough
	case pixel.BC4:
		blocks.EncodeBC4(first, &t.texels, t.channels[0])
	case pixel.ETC2RGBA8:
		t.block.eacAlpha(first, &t.texels)
		fallthrough
	case pixel.ETC2RGB8:
		t.block.etc1(last, &t.texels)
	case pixel.EACRG11:
		blocks.EncodeEAC(last, &t.texels, t.channels[1])
		fallthrough
	case pixel.EACR11:
		blocks.EncodeEAC(first, &t.texels, t.channels[0])
	}
}

func (t *transcoder) toTexels(dst []byte, size int, src []byte, width, height int) error {
	b, stride := &t.block, width*size
	for y := 0; y < height; y += 4 {
		for x := 0; x < width; x, src = x+4, src[blockBytes:] {
			if raw := load(src); b.mode == nil || raw != b.raw {
				if !b.unpack(raw, t.modes[raw.lo&127]) {
					return b.invalid()
				}
				b.decode(&t.texels)
			}
			for row := range min(4, height-y) {
				out, in := dst[(y+row)*stride+x*size:], (*[16]byte)(t.texels[row&3*16:])
				switch columns := min(4, width-x); {
				case size == 4 && columns == 4:
					*(*[16]byte)(out) = *in
				case size == 4:
					copy(out, in[:4*columns])
				default:
					for i := range columns {
						for c, channel := range t.channels[:size] {
							out[i*size+c] = in[4*i+channel]
						}
					}
				}
			}
		}
	}
	return nil
}
