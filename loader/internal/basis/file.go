package basis

import (
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

// The sizes in a .basis file of the header, and of each slice's entry.
const headerSize, entrySize = 77, 23

// What the images of a .basis file make.
const (
	flatImages = iota
	arrayLayers
	cubeFaces
	videoFrames
	depthSlices
)

// record is a little-endian structure with fields of any size.
type record []byte

func (r record) field(offset, size int) (v int64) {
	for i, b := range r[offset : offset+size] {
		v |= int64(b) << (8 * i)
	}
	return v
}

// Parse reads the header and the list of slices of a .basis file. Older files
// do not say whether they hold sRGB colour, so linear decides that for all.
func Parse(r io.ReaderAt, size int64, linear bool) (*Texture, error) {
	const hasAlpha, sharedCodebook = 4, 8
	h := make(record, headerSize)
	if err := stored.Fill(r, h, 0); err != nil {
		return nil, err
	}
	sliceCount, imageCount, encoding, flags, kind := h.field(14, 3), h.field(17, 3), h[20], h.field(21, 2), h[23]
	switch {
	case crc16(0, h[dataSizeAt:]) != le.Uint16(h[headerCRCAt:]):
		return nil, errors.New("its header fails its CRC, so the file is damaged")
	case encoding > 1:
		return nil, fmt.Errorf("it holds %s, not ETC1S or UASTC: %w", encodingName(encoding), errors.ErrUnsupported)
	case flags&sharedCodebook != 0:
		return nil, fmt.Errorf("its codebook is in another file: %w", errors.ErrUnsupported)
	case kind > depthSlices:
		return nil, fmt.Errorf("it holds an unknown type of texture (%d)", kind)
	}
	t := &Texture{Texture: &stored.Texture{Encoding: stored.Of(pixel.RGBA8), Scheme: stored.BasisLZ}, index: new(index)}
	t.UASTC, t.SRGB, t.Channels = encoding == 1, !linear, 3
	t.data, t.dataCRC = span{headerSize, h.field(dataSizeAt, 4)}, le.Uint16(h[dataCRCAt:])
	if err := stored.Within("its data", headerSize, uint64(t.data.length), size); err != nil {
		return nil, err
	}
	if flags&hasAlpha != 0 {
		t.Channels = 4
	}
	x, list := t.index, span{h.field(65, 4), entrySize * sliceCount}
	if t.UASTC {
		t.Encoding, t.Scheme = stored.Of(pixel.ASTC4x4), stored.Plain
	} else {
		t.endpointCount, x.endpoints = uint16(h.field(39, 2)), span{h.field(41, 4), h.field(45, 3)}
		t.selectorCount, x.selectors = uint16(h.field(48, 2)), span{h.field(50, 4), h.field(54, 3)}
		x.tables = span{h.field(57, 4), h.field(61, 4)}
	}
	for _, s := range []span{list, x.endpoints, x.selectors, x.tables} {
		if err := stored.Within("a table", uint64(s.offset), uint64(s.length), size); err != nil {
			return nil, err
		}
	}
	perLevel := imageCount * int64(t.slices())
	if sliceCount == 0 || perLevel == 0 || sliceCount%perLevel != 0 {
		return nil, fmt.Errorf("its %d slices do not make %d images with the same levels: %w", sliceCount, imageCount, errors.ErrUnsupported)
	}
	entries, err := list.read(r)
	if err != nil {
		return nil, err
	}
	levels := int(sliceCount / perLevel)
	if err := t.shape(entries, kind, uint32(imageCount), uint32(levels)); err != nil {
		return nil, err
	}
	return t, t.list(entries, levels, kind == videoFrames, size)
}

func encodingName(encoding byte) string {
	const lastHDR = 4
	if encoding <= lastHDR {
		return "UASTC HDR"
	}
	return fmt.Sprintf("a later encoding (%d), such as XUASTC", encoding)
}

func (t *Texture) shape(first record, kind byte, images, levels uint32) error {
	width, height := uint32(first.field(5, 2)), uint32(first.field(7, 2))
	depth, layers, faces := uint32(1), images, uint32(1)
	switch {
	case height == 0 || levels > uint32(bits.Len32(max(width, height))):
		return fmt.Errorf("it declares %d levels of %d×%d texels", levels, width, height)
	case kind == cubeFaces && images%6 != 0:
		return fmt.Errorf("its %d images are not the faces of whole cubes", images)
	case kind == cubeFaces:
		layers, faces = images/6, 6
	case kind == depthSlices:
		if depth, layers = images, 1; levels > 1 && images > 1 {
			levels, t.Warning = 1, "only its first level is used, since the others are as deep as that"
		}
	}
	t.Array = layers > 1 || kind == arrayLayers
	return t.Shape(width, height, depth, layers, faces, levels)
}

// list fills the index. The entries go by image, then by level, with colour before alpha.
func (t *Texture) list(entries record, levels int, video bool, size int64) error {
	const keyFrame = 2
	t.index.levels = make([][]image, len(t.Levels))
	left := size
	for n := range len(entries) / entrySize {
		e := entries[n*entrySize:]
		slice, level, i := n%t.slices(), n/t.slices()%levels, n/t.slices()/levels
		width, height := pixel.LevelExtent(t.Width, level), pixel.LevelExtent(t.Height, level)
		if e.field(0, 3) != int64(i) || int(e[3]) != level || e.field(5, 2) != int64(width) || e.field(7, 2) != int64(height) {
			return fmt.Errorf("slice %d is not level %d of image %d with %d×%d texels, so its images do not make one texture: %w", n, level, i, width, height, errors.ErrUnsupported)
		}
		s := span{e.field(13, 4), e.field(17, 4)}
		if err := stored.Within(fmt.Sprint("slice ", n), uint64(s.offset), uint64(s.length), size); err != nil {
			return err
		}
		if left -= s.length; left < 0 {
			return errors.New("its slices overlap")
		}
		if need := int64(blocksIn(width)) * int64(blocksIn(height)) * uastcBytes; t.UASTC && s.length != need {
			return fmt.Errorf("slice %d has %d bytes, but its texels need %d", n, s.length, need)
		}
		if level >= len(t.Levels) {
			continue
		}
		if slice == 0 {
			t.index.levels[level] = append(t.index.levels[level], image{predicted: video && e[4]&keyFrame == 0})
		}
		t.index.levels[level][i].slices[slice] = s
		t.Levels[level].Length += s.length
	}
	return nil
}
