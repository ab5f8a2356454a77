package texels

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

type shape struct{ w, h, depth, layers, faces, levels uint32 }

var words = fixture.Pack[uint32]

func noise(n int) []byte { return fixture.Noise(n, 1, byte(n)).Pix[:n:n] }

func deflate(data []byte) []byte {
	var b bytes.Buffer
	z := zlib.NewWriter(&b)
	_, _ = z.Write(data)
	z.Close()
	return b.Bytes()
}

func ktx2(f pixel.Format, s shape, scheme stored.Scheme, levels ...[]byte) []byte {
	packed := slices.Clone(levels)
	for i, level := range levels {
		switch scheme {
		case stored.Zlib:
			packed[i] = deflate(level)
		case stored.Zstd:
			packed[i] = zstd.EncodeTo(nil, level)
		}
	}
	return fixture.KTX2(uint32(f), s.w, s.h, s.depth, s.layers, max(s.faces, 1), s.levels, uint32(scheme), packed...)
}

// basisFile has one block, and an sRGB descriptor with a sample for each channel id.
func basisFile(model byte, channels ...uint32) []byte {
	scheme := stored.Plain
	if model == 163 {
		scheme = stored.BasisLZ
	}
	data := ktx2(0, shape{w: 4, h: 4, levels: 1}, scheme, noise(16))
	size := uint32(28 + 16*len(channels))
	copy(data[48:], words(uint32(len(data)), size))
	data = slices.Concat(data, words(size, 0, 2|(size-4)<<16), []byte{model, 1, 2, 0}, make([]byte, 12))
	for _, id := range channels {
		data = append(data, words(id<<24, 0, 0, 0)...)
	}
	return data
}

// The type, its size, the format and the internal format of a KTX file.
var (
	glRGBA8 = [4]uint32{0x1401, 1, 0x1908, 0x8058}
	glRGB16 = [4]uint32{0x1403, 2, 0x1907, 0x8054}
	glR8    = [4]uint32{0x1401, 1, 0x1903, 0x8229}
)

func ktx1(order binary.AppendByteOrder, gl [4]uint32, s shape, levels ...[]byte) []byte {
	data := []byte("\xabKTX 11\xbb\r\n\x1a\n")
	for _, v := range []uint32{0x04030201, gl[0], gl[1], gl[2], gl[3], gl[2], s.w, s.h, s.depth, s.layers, max(s.faces, 1), s.levels, 4, 0} {
		data = order.AppendUint32(data, v)
	}
	for _, level := range levels {
		size := uint32(len(level))
		if s.faces == 6 && s.layers == 0 {
			size /= 6
		}
		data = slices.Concat(order.AppendUint32(data, size), level, make([]byte, -len(level)&3))
	}
	return data
}

// ddsFile leaves every flag clear, and the pitch zero.
func ddsFile(s shape, fourCC string, m stored.Masks, body []byte) []byte {
	return slices.Concat([]byte("DDS "), words(124, 0, s.h, s.w, 0, s.depth, s.levels), make([]byte, 44),
		words(32, 0), []byte(fourCC + "\x00\x00\x00\x00")[:4], words(m.Bits, m.R, m.G, m.B, m.A), make([]byte, 20), body)
}

func dds10(s shape, dxgi uint32, body []byte) []byte {
	return ddsFile(s, "DX10", stored.Masks{}, append(words(dxgi, 3+min(s.depth, 1), s.faces/6*4, s.layers, 0), body...))
}

func tgaFile(kind, bits, descriptor byte, w, h uint16, palette []byte, body ...byte) []byte {
	head := []byte{1, byte(min(len(palette), 1)), kind, 5, 0, byte(len(palette) / 3), 0, 24, 0, 0, 0, 0}
	return slices.Concat(head, fixture.Pack(w, h), []byte{bits, descriptor, 'x'}, palette, body)
}
