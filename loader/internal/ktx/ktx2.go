// Package ktx reads the headers of Khronos texture files, versions 1 and 2.
package ktx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

var le = binary.LittleEndian

// Basis describes Basis Universal content. Channels is zero for any other.
type Basis struct {
	Channels    int
	UASTC, SRGB bool
	// GreenInAlpha says that the second of two channels is stored as alpha, and the first as grey.
	GreenInAlpha bool
	// These locate ETC1S's codebook and list of images, within the file.
	GlobalOffset, GlobalLength int64
}

type header2 struct {
	Magic                                       [12]byte
	Format, TypeSize                            uint32
	Width, Height, Depth, Layers, Faces, Levels uint32
	Scheme                                      stored.Scheme
	DFDOffset, DFDLength, _, _                  uint32
	GlobalOffset, GlobalLength                  uint64
}

var errMagic = errors.New("its identifier is damaged, as by a transfer in text mode")

// Parse2 reads the header of a KTX2 file, whose content may take limit bytes.
func Parse2(r io.ReaderAt, size int64, limit uint64) (t *stored.Texture, basis Basis, err error) {
	var h header2
	file := io.NewSectionReader(r, 0, size)
	if err := binary.Read(file, le, &h); err != nil {
		return nil, basis, err
	}
	if string(h.Magic[:]) != "\xabKTX 20\xbb\r\n\x1a\n" {
		return nil, basis, errMagic
	}
	if h.Scheme > stored.Zlib {
		return nil, basis, fmt.Errorf("%s: %w", schemeName(uint32(h.Scheme)), errors.ErrUnsupported)
	}
	t = &stored.Texture{Array: h.Layers > 0, Generate: h.Levels == 0, Scheme: h.Scheme, Limit: limit}
	if h.Format == 0 {
		basis, err = h.basis(file)
		// UASTC has the blocks of ASTC. ETC1S has no fixed size, so its largest target bounds it.
		if t.Encoding = stored.Of(pixel.RGBA8); basis.UASTC {
			t.Encoding = stored.Of(pixel.ASTC4x4)
		}
	} else if t.Encoding, err = vulkanEncoding(h.Format); err != nil && h.holdsUASTCHDR(file) {
		err = fmt.Errorf("it holds UASTC HDR: %w", errors.ErrUnsupported)
	}
	if err != nil {
		return nil, basis, err
	}
	if etc1s := basis.Channels > 0 && !basis.UASTC; etc1s != (h.Scheme == stored.BasisLZ) {
		return nil, basis, errors.New("it has only one of BasisLZ and ETC1S, which go together")
	}
	if err := t.Shape(h.Width, h.Height, h.Depth, h.Layers, h.Faces, h.Levels); err != nil {
		return nil, basis, err
	}
	index := make([]struct{ Offset, Length, Inflated uint64 }, len(t.Levels))
	if err := binary.Read(file, le, index); err != nil {
		return nil, basis, err
	}
	for i, entry := range index {
		if err := stored.Within(fmt.Sprint("level ", i), entry.Offset, entry.Length, size); err != nil {
			return nil, basis, err
		}
		if entry.Offset < uint64(80+24*len(index)) || entry.Length == 0 {
			return nil, basis, fmt.Errorf("level %d is empty or lies in the header", i)
		}
		switch need := uint64(t.LevelPayload(i)); {
		case h.Scheme == stored.Plain && entry.Length < need:
			return nil, basis, fmt.Errorf("level %d has %d bytes, but its texels need %d", i, entry.Length, need)
		case h.Scheme >= stored.Zstd && entry.Inflated != need && entry.Inflated != 0:
			return nil, basis, fmt.Errorf("level %d inflates to %d bytes, but its texels need %d", i, entry.Inflated, need)
		}
		rows, row := t.Rows(i)
		t.Levels[i] = stored.Level{Offset: int64(entry.Offset), Length: int64(entry.Length), Pitch: row, Stride: rows * row}
	}
	return t, basis, t.Fit(size)
}

func vulkanEncoding(format uint32) (stored.Encoding, error) {
	const firstABGR, lastABGR, argb4, abgr4, alpha8 = 51, 57, 1000340000, 1000340001, 1000470001
	f := pixel.Format(format)
	switch {
	case format >= firstABGR && format <= lastABGR:
		// A8B8G8R8 in a little-endian word is R8G8B8A8.
		f -= firstABGR - pixel.RGBA8
	case format == argb4:
		return stored.Masks{Bits: 16, R: 0xf00, G: 0xf0, B: 0xf, A: 0xf000}.Encoding()
	case format == abgr4:
		return stored.Masks{Bits: 16, R: 0xf, G: 0xf0, B: 0xf00, A: 0xf000}.Encoding()
	case format == alpha8:
		return stored.Masks{Bits: 8, A: 0xff}.Encoding()
	}
	if !f.Valid() || formats.Special(f) {
		return stored.Encoding{}, fmt.Errorf("%s: %w", vulkanName(format), errors.ErrUnsupported)
	}
	return stored.Of(f), nil
}

// holdsUASTCHDR tells such a file from other HDR ASTC, whose VkFormat it shares.
func (h *header2) holdsUASTCHDR(file io.ReaderAt) bool {
	var dfd [13]byte
	return stored.Fill(file, dfd[:], int64(h.DFDOffset)) == nil && dfd[12] == modelUASTCHDR
}

// basis reads the data format descriptor, which alone says what a file without a VkFormat holds.
func (h *header2) basis(file *io.SectionReader) (Basis, error) {
	const (
		modelETC1S, modelUASTC = 163, 166
		transferSRGB           = 2
		samples, sample        = 28, 16
	)
	if h.DFDLength < samples+sample {
		return Basis{}, errors.New("it has neither a VkFormat nor a data format descriptor")
	}
	dfd := make([]byte, min(h.DFDLength, samples+2*sample))
	if err := stored.Fill(file, dfd, int64(h.DFDOffset)); err != nil {
		return Basis{}, err
	}
	channel := func(i int) byte { return dfd[samples+i*sample+3] & 15 }
	b := Basis{Channels: 3, SRGB: dfd[14] == transferSRGB}
	switch model := dfd[12]; model {
	case modelUASTC:
		const rgba, rrr, rrrg, rg = 3, 4, 5, 6
		b.UASTC = true
		switch channel(0) {
		case rgba:
			b.Channels = 4
		case rrr:
			b.Channels = 1
		case rrrg, rg:
			b.Channels, b.GreenInAlpha = 2, channel(0) == rrrg
		}
		return b, nil
	case modelETC1S:
		const rrr, ggg = 3, 4
		two := len(dfd) == samples+2*sample && le.Uint16(dfd[10:]) >= samples-4+2*sample
		switch {
		case two && channel(1) == ggg:
			b.Channels, b.GreenInAlpha = 2, true
		case two:
			b.Channels = 4
		case channel(0) == rrr:
			b.Channels = 1
		}
		b.GlobalOffset, b.GlobalLength = int64(h.GlobalOffset), int64(h.GlobalLength)
		return b, stored.Within("the BasisLZ codebook", h.GlobalOffset, h.GlobalLength, file.Size())
	default:
		return Basis{}, fmt.Errorf("it has no VkFormat, and holds %s, not ETC1S or UASTC: %w", modelName(model), errors.ErrUnsupported)
	}
}
