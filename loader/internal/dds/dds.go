// Package dds reads the headers of DirectDraw Surface files, legacy and DX10.
//
// Writers leave flags clear and sizes wrong, so a field's value is trusted
// over the flag that announces it, and sizes are computed.
package dds

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/resmgr/resmgr/loader/internal/stored"
)

type header struct {
	_, _, Flags                         uint32
	Height, Width, Pitch, Depth, Levels uint32
	_                                   [11]uint32
	Pixel                               pixelFormat
	_, Caps2, _, _, _                   uint32
}

type header10 struct{ Format, Dimension, Misc, Layers, _ uint32 }

// plausible tells a DX10 header from the first texels of a file that has none.
func (x header10) plausible() bool {
	return x.Format != 0 && x.Format <= math.MaxUint8 && x.Dimension >= dimension1 && x.Dimension <= dimension3
}

const (
	flagDepth  = 0x800000
	capsCube   = 0x200
	capsFaces  = 0xfc00
	capsVolume = 0x200000
	miscCube   = 4
	dimension1 = 2
	dimension3 = 4
	maxLevels  = 32
)

// Parse reads the header of a DDS file, whose content may take limit bytes.
func Parse(r io.ReaderAt, size int64, limit uint64) (*stored.Texture, error) {
	file := io.NewSectionReader(r, 0, size)
	var h header
	var x header10
	err := binary.Read(file, binary.LittleEndian, &h)
	if err != nil {
		return nil, err
	}
	t, start := &stored.Texture{Limit: limit}, int64(binary.Size(h))
	volume := h.Caps2&capsVolume != 0 || h.Flags&flagDepth != 0
	extended := string(h.Pixel.FourCC[:]) == "DX10"
	if extended {
		err := binary.Read(file, binary.LittleEndian, &x)
		if h.Pixel.masked() && (err != nil || !x.plausible()) {
			// The FourCC is a stray one, and what follows is texels.
			extended, x = false, header10{}
		} else if err != nil {
			return nil, err
		}
	}
	if extended {
		start, volume = start+int64(binary.Size(x)), x.Dimension == dimension3
		t.Encoding, err = dxgiEncoding(x.Format)
	} else {
		t.Encoding, err = h.Pixel.encoding()
	}
	if err != nil {
		return nil, err
	}
	faces := uint32(1)
	if x.Misc&miscCube != 0 || h.Caps2&capsCube != 0 {
		if n := bits.OnesCount32(h.Caps2 & capsFaces); n%6 != 0 && x.Misc&miscCube == 0 {
			return nil, fmt.Errorf("a cube with %d of its 6 faces: %w", n, errors.ErrUnsupported)
		}
		faces, volume = 6, false
	}
	if !volume {
		h.Depth = 1
	}
	if h.Levels > maxLevels {
		return nil, fmt.Errorf("the header declares %d levels", h.Levels)
	}
	// Some writers go on past 1×1.
	levels := min(h.Levels, uint32(bits.Len32(max(h.Width, h.Height, h.Depth))))
	if err := t.Shape(h.Width, h.Height, h.Depth, x.Layers, faces, levels); err != nil {
		return nil, err
	}
	h.place(t, start, size)
	t.Array = t.Layers > 1
	return t, t.Fit(size)
}

// place lays the levels out tightly, as the format says, unless that does not
// come to the file's size and a known mistake does.
func (h *header) place(t *stored.Texture, start, size int64) {
	lay := func(levels int, pitch func(row int64) int64) (end int64) {
		var stride int64
		for i := range levels {
			rows, row := t.Rows(i)
			if i < len(t.Levels) {
				t.Levels[i] = stored.Level{Offset: start + stride, Pitch: pitch(row)}
			}
			stride += rows * pitch(row)
		}
		for i := range t.Levels {
			t.Levels[i].Stride = stride
		}
		return start + stride*int64(t.Images())
	}
	tight := func(row int64) int64 { return row }
	declared := func(row int64) int64 { return max(row, int64(h.Pitch)) }
	levels := len(t.Levels)
	switch end := lay(levels, tight); {
	case end == size:
	case end > size:
		// The array size of a cube may count faces.
		if t.Faces == 6 && t.Layers%6 == 0 && (end-start)/6 == size-start {
			t.Layers /= 6
			return
		}
		// A chain may stop early. A file that ends inside a level is cut off instead.
		for held := levels - 1; held > 0; held-- {
			if lay(held, tight) == size {
				t.Levels = t.Levels[:held]
				t.Warning = fmt.Sprintf("the header declares %d levels, but the file holds only %d", h.Levels, held)
				return
			}
		}
		lay(levels, tight)
	case lay(max(levels, int(h.Levels)), tight) == size:
	case lay(levels, stored.Align4) == size:
	case levels == 1 && int64(h.Pitch) < 2*t.Levels[0].Pitch+256 && lay(1, declared) == size:
	default:
		lay(levels, tight)
	}
}
