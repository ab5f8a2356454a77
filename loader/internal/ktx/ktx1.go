package ktx

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/stored"
)

type header1 struct {
	Type, TypeSize, Format, Internal, _         uint32
	Width, Height, Depth, Layers, Faces, Levels uint32
	MetadataLength                              uint32
}

// Parse1 reads the header of a KTX file, and the size that stands before each level.
func Parse1(r io.ReaderAt, size int64) (*stored.Texture, error) {
	file := io.NewSectionReader(r, 0, size)
	var head [64]byte
	if err := stored.Fill(file, head[:], 0); err != nil {
		return nil, err
	}
	if string(head[:12]) != "\xabKTX 11\xbb\r\n\x1a\n" {
		return nil, errMagic
	}
	var order binary.ByteOrder = le
	switch mark := le.Uint32(head[12:]); mark {
	case 0x04030201:
	case 0x01020304:
		order = binary.BigEndian
	default:
		return nil, fmt.Errorf("its byte order mark is %#x", mark)
	}
	var h header1
	if _, err := binary.Decode(head[16:], order, &h); err != nil {
		return nil, err
	}
	encoding, word, err := glEncoding(h.Internal, h.Format, h.Type)
	if err != nil {
		return nil, err
	}
	if order == binary.BigEndian {
		encoding.Swap = word
	}
	t := &stored.Texture{Encoding: encoding, Array: h.Layers > 0, Generate: h.Levels == 0}
	if err := t.Shape(h.Width, h.Height, h.Depth, h.Layers, h.Faces, h.Levels); err != nil {
		return nil, err
	}
	offset := int64(len(head)) + int64(h.MetadataLength)
	for i := range t.Levels {
		if err := stored.Fill(file, head[:4], offset); err != nil {
			return nil, err
		}
		l, err := level1(t, i, int64(order.Uint32(head[:])))
		if err != nil {
			return nil, err
		}
		l.Offset = offset + 4
		t.Levels[i], offset = l, l.Offset+stored.Align4(l.Stride*int64(t.Images()))
	}
	return t, t.Fit(size)
}

// level1 finds the layout that explains a level's declared size. That counts
// one face of a lone cube and otherwise all images, in rows padded to four
// bytes; writers get either wrong.
func level1(t *stored.Texture, level int, declared int64) (stored.Level, error) {
	rows, row := t.Rows(level)
	cube := t.Faces == 6 && !t.Array
	counts := []int{t.Images(), 1, t.Faces, t.Layers}
	if cube {
		counts = []int{1, 6}
	}
	for _, count := range counts {
		for _, pitch := range []int64{stored.Align4(row), row} {
			if need := rows * pitch * int64(count); declared == need || declared == stored.Align4(need) {
				l := stored.Level{Pitch: pitch, Stride: rows * pitch}
				if cube && count == 1 {
					l.Stride = stored.Align4(l.Stride)
				}
				return l, nil
			}
		}
	}
	return stored.Level{}, fmt.Errorf("level %d has %d bytes, but its texels need %d", level, declared, rows*stored.Align4(row)*int64(counts[0]))
}
