package check

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

var little, big = binary.LittleEndian, binary.BigEndian

// shape is what the header of a foreign image declares. It has not been checked.
type shape struct {
	format        pixel.Format
	width, height uint32
	linear        bool
	// These are zero for a picture, which counts with a full mip chain, as a PNG does.
	levels, layers, faces uint32
}

// part returns the texture that a header declares, unless it is damaged or declares none that is known.
func (k *foreignKind) part(path string, head []byte) (p loader.Part, ok bool) {
	const mostSide, mostLayers = 1 << 16, 2048
	if k.shape == nil || !k.starts(head) {
		return p, false
	}
	s := k.shape(head)
	if s == nil || !s.format.Valid() || min(s.width, s.height) == 0 || max(s.width, s.height) > mostSide {
		return p, false
	}
	chain, cube := bits.Len32(max(s.width, s.height)), s.faces == 6 && s.width == s.height
	if s.levels > uint32(chain) || s.layers > mostLayers || s.faces > 1 && !cube {
		return p, false
	}
	p = loader.Part{File: path, Container: k.name, Encoding: k.name, Linear: s.linear, TextureDesc: resmgr.TextureDesc{
		Name: path, Category: "textures", Format: shipping.InColourSpace(s.format, !s.linear),
		Width: int(s.width), Height: int(s.height), Depth: 1, Layers: int(max(s.layers, 1)), Levels: chain, Cube: cube,
	}}
	if s.levels > 0 {
		p.Levels, p.FileLevels, p.FileFormat = int(s.levels), int(s.levels), p.Format.String()
	}
	p.Size = (&item{TextureDesc: p.TextureDesc}).size()
	return p, true
}

func gifShape(h []byte) *shape {
	if len(h) < 13 {
		return nil
	}
	return &shape{format: pixel.RGBA8, width: uint32(little.Uint16(h[6:])), height: uint32(little.Uint16(h[8:]))}
}

func qoiShape(h []byte) *shape {
	if len(h) < 14 {
		return nil
	}
	return &shape{format: pixel.RGBA8, width: big.Uint32(h[4:]), height: big.Uint32(h[8:]), linear: h[13] == 1}
}

func psdShape(h []byte) *shape {
	if len(h) < 26 {
		return nil
	}
	byDepth := map[uint16]pixel.Format{1: pixel.RGBA8, 8: pixel.RGBA8, 16: pixel.RGBA16F, 32: pixel.RGBA32F}
	depth := big.Uint16(h[22:])
	return &shape{format: byDepth[depth], width: big.Uint32(h[18:]), height: big.Uint32(h[14:]), linear: depth == 32}
}

// exrShape knows a flat image of one part, and of at most four channels.
func exrShape(h []byte) *shape {
	const deepOrMultipart = 0x1800
	if len(h) < 8 || little.Uint32(h[4:])&deepOrMultipart != 0 {
		return nil
	}
	s := &shape{linear: true}
	// An attribute is its name, its type's name, a size and a value.
	for h = h[8:]; s.format == 0 || s.width == 0; {
		fields := bytes.SplitN(h, []byte{0}, 3)
		if len(fields) < 3 || len(fields[0]) == 0 || len(fields[2]) < 4 {
			return nil
		}
		size, rest := little.Uint32(fields[2]), fields[2][4:]
		if uint64(size) > uint64(len(rest)) {
			return nil
		}
		switch name := string(fields[0]); {
		case name == "channels":
			s.format = exrFormat(rest[:size])
		case name == "dataWindow" && size == 16:
			s.width = little.Uint32(rest[8:]) - little.Uint32(rest) + 1
			s.height = little.Uint32(rest[12:]) - little.Uint32(rest[4:]) + 1
		}
		h = rest[size:]
	}
	return s
}

func exrFormat(channels []byte) pixel.Format {
	const half, recordSize = 1, 16
	format := pixel.RGBA16F
	for count := 0; count <= 4; count++ {
		_, record, _ := bytes.Cut(channels, []byte{0})
		if len(record) < recordSize {
			return format
		}
		if little.Uint32(record) != half {
			format = pixel.RGBA32F
		}
		channels = record[recordSize:]
	}
	return 0
}

func pvrShape(h []byte) *shape {
	if len(h) < 52 {
		return nil
	}
	colourSpace, depth := little.Uint32(h[16:]), little.Uint32(h[32:])
	if depth > 1 {
		return nil
	}
	return &shape{
		format: pvrFormat(h[8:16]), linear: colourSpace == 0, width: little.Uint32(h[28:]), height: little.Uint32(h[24:]),
		layers: little.Uint32(h[36:]), faces: little.Uint32(h[40:]), levels: max(little.Uint32(h[44:]), 1),
	}
}

func pvrFormat(field []byte) pixel.Format {
	if string(field) == "rgba\x08\x08\x08\x08" {
		return pixel.RGBA8
	}
	const firstASTC = 27
	blocks := []string{"4x4", "5x4", "5x5", "6x5", "6x6", "8x5", "8x6", "8x8", "10x5", "10x6", "10x8", "10x10", "12x10", "12x12"}
	code := little.Uint64(field)
	if code >= firstASTC && code-firstASTC < uint64(len(blocks)) {
		format, _ := pixel.ParseFormat(fmt.Sprintf("ASTC_%s_UNORM_BLOCK", blocks[code-firstASTC])) // Vulkan has them all
		return format
	}
	return map[uint64]pixel.Format{
		6: pixel.ETC2RGB8, 7: pixel.BC1, 8: pixel.BC2, 9: pixel.BC2, 10: pixel.BC3, 11: pixel.BC3, 12: pixel.BC4, 13: pixel.BC5,
		14: pixel.BC6H, 15: pixel.BC7, 22: pixel.ETC2RGB8, 23: pixel.ETC2RGBA8, 25: pixel.EACR11, 26: pixel.EACRG11,
	}[code]
}

func crnShape(h []byte) *shape {
	formats := []pixel.Format{
		pixel.BC1, pixel.BC2, pixel.BC3, pixel.BC3, pixel.BC3, pixel.BC3, pixel.BC3, pixel.BC5, pixel.BC5, pixel.BC4, pixel.ETC2RGB8,
	}
	if len(h) < 19 || int(h[18]) >= len(formats) {
		return nil
	}
	return &shape{
		format: formats[h[18]], width: uint32(big.Uint16(h[12:])), height: uint32(big.Uint16(h[14:])),
		levels: uint32(max(h[16], 1)), faces: uint32(h[17]),
	}
}
