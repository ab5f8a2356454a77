package texels

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/image/tiff"

	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

const maxStrips = 1 << 20

// The tags that are checked before the codec runs.
const (
	tagWidth, tagHeight, tagBits, tagCompression, tagColour = 256, 257, 258, 259, 262
	tagFillOrder, tagStrips, tagStripSizes, tagPlanes       = 266, 273, 279, 284
	tagTileWidth, tagTileHeight, tagTiles, tagTileSizes     = 322, 323, 324, 325
	tagExtraSamples, tagSampleFormat                        = 338, 339
)

var checkedTags = []uint16{
	tagWidth, tagHeight, tagBits, tagCompression, tagColour, tagFillOrder, tagStrips, tagStripSizes, tagPlanes,
	tagTileWidth, tagTileHeight, tagTiles, tagTileSizes, tagExtraSamples, tagSampleFormat,
}

const ccittRatio = maxTexels

// tiffRatios has the most bytes that one can become, for each compression that is read:
// none (0 and 1), CCITT (3 and 4), LZW, deflate (8 and 32946) and PackBits.
var tiffRatios = map[uint32]int64{0: 1, 1: 1, 3: ccittRatio, 4: ccittRatio, 5: 4096, 8: stored.DeflateRatio, 32946: stored.DeflateRatio, 32773: 64}

// tiffRefused names values of tags that the codec refuses by number, or would misread.
var tiffRefused = []struct {
	tag   uint16
	value uint32
	name  string
}{
	{tagCompression, 2, "CCITT run lengths"},
	{tagCompression, 6, "JPEG compression"},
	{tagCompression, 7, "JPEG compression"},
	{tagCompression, 34712, "JPEG 2000 compression"},
	{tagCompression, 34925, "LZMA compression"},
	{tagCompression, 50000, "zstd compression"},
	{tagCompression, 50001, "WebP compression"},
	{tagColour, 5, "CMYK"},
	{tagColour, 6, "YCbCr"},
	{tagColour, 8, "CIELAB"},
	{tagColour, 32845, "LogLuv"},
	{tagSampleFormat, 2, "signed samples"},
	{tagSampleFormat, 3, "floating-point samples"},
}

// tiffHeader is what the decoding of a TIFF's first page depends on.
type tiffHeader struct {
	width, height       int
	room                int64
	deep, premultiplied bool
}

func openTIFF(file *io.SectionReader, linear bool) (picture, error) {
	h, err := parseTIFF(file)
	p := picture{width: h.width, height: h.height, room: h.room}
	if err != nil {
		return p, err
	}
	c, err := tiff.DecodeConfig(file)
	if what, ok := errors.AsType[tiff.UnsupportedError](err); ok {
		err = fmt.Errorf("its %s: %w", string(what), errors.ErrUnsupported)
	}
	if h.deep {
		p.format = pixel.RGBA16
	}
	p.decode = func(dst []byte, file *io.SectionReader) error {
		data, err := slurp(file)
		if err != nil {
			return err
		}
		if now, err := parseTIFF(io.NewSectionReader(bytes.NewReader(data), 0, file.Size())); err != nil || now != h {
			return errChanged
		}
		im, err := decodeWith(c, data, tiff.DecodeConfig, tiff.Decode)
		if err != nil {
			return err
		}
		if err := convert(dst, im); err != nil {
			return err
		}
		if h.premultiplied {
			straighten(dst, h.deep)
		}
		if h.deep && !linear {
			linearize(dst)
		}
		return nil
	}
	return p, err
}

// parseTIFF finds what the codec would find only by decoding: a compression that it lacks, and data that is not there.
func parseTIFF(file *io.SectionReader) (h tiffHeader, err error) {
	tags, err := readTags(file)
	if err != nil {
		return h, err
	}
	one := func(tag uint16) uint32 {
		if len(tags[tag]) == 0 {
			return 0
		}
		return tags[tag][0]
	}
	if max(one(tagWidth), one(tagHeight), one(tagTileWidth), one(tagTileHeight)) > maxTexels {
		return h, fmt.Errorf("the header declares a side that is over the limit of %d texels", maxTexels)
	}
	const paletted, associated, separate, lowBitFirst = 3, 1, 2, 2
	h = tiffHeader{
		width: int(one(tagWidth)), height: int(one(tagHeight)),
		deep: one(tagBits) == 16 && one(tagColour) != paletted, premultiplied: one(tagExtraSamples) == associated,
	}
	for _, r := range tiffRefused {
		if one(r.tag) == r.value {
			return h, fmt.Errorf("%s: %w", r.name, errors.ErrUnsupported)
		}
	}
	samples, ratio := max(len(tags[tagBits]), 1), tiffRatios[one(tagCompression)]
	switch {
	case ratio == 0:
		return h, fmt.Errorf("an unknown compression (%d): %w", one(tagCompression), errors.ErrUnsupported)
	case one(tagPlanes) == separate && samples > 1:
		return h, fmt.Errorf("channels in separate planes: %w", errors.ErrUnsupported)
	case one(tagFillOrder) == lowBitFirst && ratio != ccittRatio:
		return h, fmt.Errorf("bytes whose bits are reversed: %w", errors.ErrUnsupported)
	}
	offsets, sizes := tags[tagStrips], tags[tagStripSizes]
	if one(tagTileWidth) != 0 {
		offsets, sizes = tags[tagTiles], tags[tagTileSizes]
	}
	var total int64
	for i := range min(len(offsets), len(sizes)) {
		if err := stored.Within("its image data", uint64(offsets[i]), uint64(sizes[i]), file.Size()); err != nil {
			return h, err
		}
		total += int64(sizes[i])
	}
	// Strips that share bytes would let a small file take any time.
	if total > file.Size() {
		return h, errors.New("its strips or tiles overlap")
	}
	h.room = min(total, maxFile) * ratio * 8 / (int64(samples) * int64(cmp.Or(one(tagBits), 1)))
	// A tile is decoded whole, however little of it lies in the picture.
	if tile := int64(one(tagTileWidth)) * int64(one(tagTileHeight)); len(offsets) > 0 && tile > min(h.room, 2*maxTexels)/int64(len(offsets)) {
		return h, fmt.Errorf("it declares %d tiles of %d×%d texels, more than it can hold", len(offsets), one(tagTileWidth), one(tagTileHeight))
	}
	return h, nil
}

// readTags returns the values of the first page's checkedTags.
func readTags(file *io.SectionReader) (map[uint16][]uint32, error) {
	read := func(at, n int64) ([]byte, error) {
		if at+n > file.Size() {
			return nil, io.ErrUnexpectedEOF
		}
		p := make([]byte, n)
		return p, stored.Fill(file, p, at)
	}
	head, err := read(0, 8)
	if err != nil {
		return nil, err
	}
	var order binary.ByteOrder = le
	if head[0] == 'M' {
		order = be
	}
	if order.Uint16(head[2:]) != '*' {
		return nil, fmt.Errorf("it is BigTIFF: %w", errors.ErrUnsupported)
	}
	const entrySize = 12
	at := int64(order.Uint32(head[4:]))
	count, err := read(at, 2)
	if err != nil {
		return nil, err
	}
	entries, err := read(at+2, entrySize*int64(order.Uint16(count)))
	if err != nil {
		return nil, err
	}
	tags := map[uint16][]uint32{}
	sizeOfType := map[uint16]int64{1: 1, 3: 2, 4: 4}
	for entry := range slices.Chunk(entries, entrySize) {
		tag, size, n := order.Uint16(entry), sizeOfType[order.Uint16(entry[2:])], int64(order.Uint32(entry[4:]))
		switch {
		case !slices.Contains(checkedTags, tag):
			continue
		case size == 0 || tags[tag] != nil:
			return nil, fmt.Errorf("its tag %d is repeated, or holds no integers", tag)
		case n > maxStrips:
			return nil, fmt.Errorf("its tag %d has %d values, over the limit of %d", tag, n, maxStrips)
		}
		raw := entry[8:]
		if n*size > 4 {
			if raw, err = read(int64(order.Uint32(raw)), n*size); err != nil {
				return nil, err
			}
		}
		values := make([]uint32, n)
		for i := range values {
			switch size {
			case 1:
				values[i] = uint32(raw[i])
			case 2:
				values[i] = uint32(order.Uint16(raw[2*i:]))
			default:
				values[i] = order.Uint32(raw[4*i:])
			}
		}
		tags[tag] = values
	}
	return tags, nil
}

// straighten divides the colours of RGBA8 or RGBA16 texels by their alpha.
func straighten(texels []byte, deep bool) {
	divide := func(v, alpha, full uint32) uint32 { return min((v*full+alpha/2)/max(alpha, 1), full) }
	if deep {
		for t := range slices.Chunk(texels, 8) {
			for i := 0; i < 6; i += 2 {
				le.PutUint16(t[i:], uint16(divide(uint32(le.Uint16(t[i:])), uint32(le.Uint16(t[6:])), 0xffff)))
			}
		}
		return
	}
	for t := range slices.Chunk(texels, 4) {
		for i := range 3 {
			t[i] = byte(divide(uint32(t[i]), uint32(t[3]), 0xff))
		}
	}
}
