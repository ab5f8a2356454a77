package stored

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/resmgr/resmgr/pixel"
)

var le = binary.LittleEndian

// Encoding says how a file's blocks become a device's.
type Encoding struct {
	// File is zero where Vulkan has no name for the file's layout.
	File, Format pixel.Format
	// Bytes is the size of a block in the file.
	Bytes int
	// Swap, if above 1, is the size of the big-endian words that a block is made of.
	Swap int
	// convert is nil where the bytes are the device's already.
	convert func(dst, src []byte)
}

func (e *Encoding) verbatim() bool { return e.convert == nil && e.Swap < 2 }

// apply converts one row, and may change src.
func (e *Encoding) apply(dst, src []byte) {
	if e.Swap > 1 {
		for word := range slices.Chunk(src, e.Swap) {
			slices.Reverse(word)
		}
	}
	if e.convert == nil {
		copy(dst, src)
		return
	}
	e.convert(dst, src)
}

// wider gives each format of three channels its twin with alpha, and the value that is 1 there.
var wider = map[pixel.Format]struct {
	format pixel.Format
	one    uint32
}{
	pixel.RGB8: {pixel.RGBA8, 0xff}, pixel.RGB8SRGB: {pixel.RGBA8SRGB, 0xff}, pixel.RGB8SNorm: {pixel.RGBA8SNorm, 0x7f},
	pixel.BGR8: {pixel.RGBA8, 0xff}, pixel.BGR8SRGB: {pixel.RGBA8SRGB, 0xff},
	pixel.RGB8UI: {pixel.RGBA8UI, 1}, pixel.RGB8I: {pixel.RGBA8I, 1},
	pixel.RGB16: {pixel.RGBA16, 0xffff}, pixel.RGB16SNorm: {pixel.RGBA16SNorm, 0x7fff}, pixel.RGB16F: {pixel.RGBA16F, 0x3c00},
	pixel.RGB16UI: {pixel.RGBA16UI, 1}, pixel.RGB16I: {pixel.RGBA16I, 1},
	pixel.RGB32F: {pixel.RGBA32F, 0x3f800000}, pixel.RGB32UI: {pixel.RGBA32UI, 1}, pixel.RGB32I: {pixel.RGBA32I, 1},
}

// Of returns the encoding of a valid format, widened if it has three channels, which few devices take.
func Of(f pixel.Format) Encoding {
	_, _, size := f.Block()
	e := Encoding{File: f, Format: f, Bytes: size}
	w, ok := wider[f]
	if !ok {
		return e
	}
	e.Format = w.format
	switch {
	case f == pixel.BGR8 || f == pixel.BGR8SRGB:
		e.convert = func(dst, src []byte) {
			for ; len(src) >= 3 && len(dst) >= 4; dst, src = dst[4:], src[3:] {
				dst[0], dst[1], dst[2], dst[3] = src[2], src[1], src[0], 0xff
			}
		}
	case size == 3:
		e.convert = func(dst, src []byte) {
			for ; len(src) >= 3 && len(dst) >= 4; dst, src = dst[4:], src[3:] {
				dst[0], dst[1], dst[2], dst[3] = src[0], src[1], src[2], byte(w.one)
			}
		}
	default:
		one := le.AppendUint32(nil, w.one)[:size/3]
		e.convert = func(dst, src []byte) {
			for texel := range slices.Chunk(src, size) {
				dst = dst[copy(dst, texel):]
				dst = dst[copy(dst, one):]
			}
		}
	}
	return e
}

// Opaque returns the encoding of a format of four bytes whose last one, alpha, holds junk in the file.
func Opaque(f pixel.Format) Encoding {
	e := Of(f)
	e.convert = func(dst, src []byte) {
		for i := 0; i < len(src); i += 4 {
			le.PutUint32(dst[i:], le.Uint32(src[i:])|0xff<<24)
		}
	}
	return e
}

// Masks says which bits of a little-endian texel hold each unsigned normalised channel.
type Masks struct{ Bits, R, G, B, A uint32 }

var named = map[Masks]pixel.Format{
	{32, 0xff, 0xff00, 0xff0000, 0xff000000}:     pixel.RGBA8,
	{32, 0xff0000, 0xff00, 0xff, 0xff000000}:     pixel.BGRA8,
	{32, 0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}: pixel.RGB10A2,
	{32, 0x3ff00000, 0xffc00, 0x3ff, 0xc0000000}: pixel.BGR10A2,
	{32, 0xffff, 0xffff0000, 0, 0}:               pixel.RG16,
	{24, 0xff, 0xff00, 0xff0000, 0}:              pixel.RGB8,
	{24, 0xff0000, 0xff00, 0xff, 0}:              pixel.BGR8,
	{16, 0xf800, 0x7e0, 0x1f, 0}:                 pixel.RGB565,
	{16, 0x1f, 0x7e0, 0xf800, 0}:                 pixel.BGR565,
	{16, 0x7c00, 0x3e0, 0x1f, 0x8000}:            pixel.A1RGB5,
	{16, 0xf800, 0x7c0, 0x3e, 1}:                 pixel.RGB5A1,
	{16, 0x3e, 0x7c0, 0xf800, 1}:                 pixel.BGR5A1,
	{16, 0xf000, 0xf00, 0xf0, 0xf}:               pixel.RGBA4,
	{16, 0xf0, 0xf00, 0xf000, 0xf}:               pixel.BGRA4,
	{16, 0xff, 0xff00, 0, 0}:                     pixel.RG8,
	{16, 0xffff, 0, 0, 0}:                        pixel.R16,
	{8, 0xff, 0, 0, 0}:                           pixel.R8,
}

// Encoding returns the format that has these masks, or else a conversion to
// RGBA of 8 or 16 bits, in which a missing colour is 0 and a missing alpha 1.
func (m Masks) Encoding() (Encoding, error) {
	if f, ok := named[m]; ok {
		return Of(f), nil
	}
	if f := named[Masks{m.Bits, m.R, m.G, m.B, 0xff000000}]; f != 0 && m.A == 0 {
		return Opaque(f), nil
	}
	e := Encoding{Format: pixel.RGBA8, Bytes: int(m.Bits / 8)}
	masks, all := [4]uint32{m.R, m.G, m.B, m.A}, m.R|m.G|m.B|m.A
	valid := m.Bits%8 == 0 && m.Bits <= 32 && all != 0 && bits.Len32(all) <= int(m.Bits)
	full := uint32(0xff)
	for _, mask := range masks {
		top := mask >> bits.TrailingZeros32(mask)
		valid = valid && top&(top+1) == 0 && top <= 0xffff
		if top > 0xff {
			e.Format, full = pixel.RGBA16, 0xffff
		}
	}
	if !valid {
		return e, fmt.Errorf("texels of %d bits with the masks %x/%x/%x/%x: %w", m.Bits, m.R, m.G, m.B, m.A, errors.ErrUnsupported)
	}
	size := e.Bytes
	e.convert = func(dst, src []byte) {
		for texel := range slices.Chunk(src, size) {
			var word [4]byte
			copy(word[:], texel)
			for ch, mask := range masks {
				v := full * uint32(ch/3)
				if shift := bits.TrailingZeros32(mask); mask != 0 {
					v = ((le.Uint32(word[:])&mask)>>shift*full + mask>>shift/2) / (mask >> shift)
				}
				dst[0], dst = byte(v), dst[1:]
				if full > 0xff {
					dst[0], dst = byte(v>>8), dst[1:]
				}
			}
		}
	}
	return e, nil
}
