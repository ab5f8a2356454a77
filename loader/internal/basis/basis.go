// Package basis reads Basis Universal textures, from KTX2 and .basis files, in the formats of devices.
// It finds the images and shares out the work; packages etc1s and uastc do the transcoding.
//
// An image here is two-dimensional: one level of one layer, cube face or depth slice.
package basis

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/etc1s"
	"github.com/resmgr/resmgr/loader/internal/ktx"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/loader/internal/uastc"
	"github.com/resmgr/resmgr/pixel"
)

var le = binary.LittleEndian

// Texture is a file whose header has been read. It holds no content.
type Texture struct {
	*stored.Texture
	ktx.Basis
	// These are the sizes of ETC1S's codebook.
	endpointCount, selectorCount uint16
	// index is nil for KTX2, whose index is read along with the content.
	index *index
	// data is what dataCRC covers. Both are zero for KTX2.
	data    span
	dataCRC uint16
}

// FromKTX2 takes what ktx.Parse2 has returned.
func FromKTX2(r io.ReaderAt, levels *stored.Texture, b ktx.Basis) (*Texture, error) {
	t := &Texture{Texture: levels, Basis: b}
	// UASTC has no global data. ETC1S without any is left to Read, since an application's decoder may take it.
	if t.GlobalLength == 0 {
		return t, nil
	}
	if _, err := t.listSize(); err != nil {
		return nil, err
	}
	counts, err := span{t.GlobalOffset, 4}.read(r)
	t.endpointCount, t.selectorCount = le.Uint16(counts), le.Uint16(counts[2:])
	return t, err
}

// span is a range of the file.
type span struct{ offset, length int64 }

func (s span) read(r io.ReaderAt) ([]byte, error) {
	data := make([]byte, s.length, s.length+etc1s.Padding)
	return data, stored.Fill(r, data, s.offset)
}

type image struct {
	// slices has the colour and then, if ETC1S has one, the alpha.
	slices [2]span
	// predicted marks a frame of video that builds on the one before.
	predicted bool
}

// index says where everything is. Its spans lie in the file.
type index struct {
	endpoints, selectors, tables span
	levels                       [][]image
}

func (t *Texture) codebook(r io.ReaderAt, x *index) (*etc1s.Codebook, error) {
	var data [3][]byte
	for i, s := range []span{x.endpoints, x.selectors, x.tables} {
		var err error
		if data[i], err = s.read(r); err != nil {
			return nil, err
		}
	}
	return etc1s.NewCodebook(t.endpointCount, t.selectorCount, data[0], data[1], data[2])
}

func (t *Texture) imagesIn(level int) int { return t.Images() * pixel.LevelExtent(t.Depth, level) }

// slices returns how many an image has.
func (t *Texture) slices() int {
	if !t.UASTC && t.Channels%2 == 0 {
		return 2
	}
	return 1
}

// Vet checks a .basis file's CRC, and that the first level is not far smaller than its header declares.
func (t *Texture) Vet(file io.ReaderAt) error {
	if err := t.checkCRC(file); err != nil {
		return err
	}
	if t.UASTC {
		return t.Prove(file, func(blocks []byte) error {
			// As one row, to the format that is quickest to make.
			return uastc.Transcode(make([]byte, len(blocks)), pixel.ASTC4x4, blocks, 4*len(blocks)/uastcBytes, 4, [2]int{})
		})
	}
	// ETC1S has no size of its own, so the claim is measured in its smallest target.
	claimed, err := pixel.BC1.TextureSize(t.Width, t.Height, t.Depth, t.Images(), 1)
	if err != nil {
		return err
	}
	return stored.Prove(int64(claimed), t.Levels[0].Length, func(n int64) error { return t.Read(file, make([]byte, n), 0, pixel.BC1, 1) })
}

// Scratch estimates the most that Read holds on so many goroutines, beside the file's bytes and its result.
func (t *Texture) Scratch(workers int) (bytes int64) {
	// A band of ETC1S has up to two indices for each block, and one of few channels may be made from texels.
	const indexBytes, texelBytes = 8, 64
	var count, perBlock int64
	for level := range t.Levels {
		count += int64(blocksIn(pixel.LevelExtent(t.Width, level))) * int64(blocksIn(pixel.LevelExtent(t.Height, level)))
	}
	if t.Channels <= 2 {
		perBlock = texelBytes
	}
	switch {
	case !t.UASTC:
		bytes, perBlock = etc1s.Footprint(t.endpointCount, t.selectorCount, t.slices() == 2), perBlock+indexBytes
		if t.imagesIn(0) > 1 {
			bytes += count * indexBytes // a video keeps its last frame
		}
	case t.Scheme != stored.Plain:
		bytes = count * int64(t.imagesIn(0)) * uastcBytes
	}
	return bytes + perBlock*min(int64(workers)*bandBlocks, count*int64(t.imagesIn(0)))
}

// The sizes in a KTX2 file's global data of the head, and of each image's entry.
const globalHeadSize, imageSize = 20, 20

// listSize returns the bytes of a KTX2 file's global data that come before its codebook.
func (t *Texture) listSize() (int64, error) {
	listed := int64(globalHeadSize)
	for level := range t.Levels {
		listed += imageSize * int64(t.imagesIn(level))
	}
	if listed > t.GlobalLength {
		return 0, fmt.Errorf("its BasisLZ global data has %d bytes, but listing its images takes %d", t.GlobalLength, listed)
	}
	return listed, nil
}

// readGlobalData reads the index of a KTX2 file of ETC1S.
func (t *Texture) readGlobalData(r io.ReaderAt) (*index, error) {
	const predictedFrame = 2
	listed, err := t.listSize()
	if err != nil {
		return nil, err
	}
	list, err := span{t.GlobalOffset, listed}.read(r)
	if err != nil {
		return nil, err
	}
	word := func(i int) int64 { return int64(le.Uint32(list[4*i:])) }
	x := &index{levels: make([][]image, len(t.Levels))}
	at := listed
	for i, s := range []*span{&x.endpoints, &x.selectors, &x.tables} {
		*s = span{t.GlobalOffset + at, word(1 + i)}
		at += s.length
	}
	if at > t.GlobalLength {
		return nil, fmt.Errorf("its BasisLZ global data has %d bytes, but its parts take %d", t.GlobalLength, at)
	}
	list = list[globalHeadSize:]
	for level, l := range t.Levels {
		x.levels[level] = make([]image, t.imagesIn(level))
		left := l.Length
		for i := range x.levels[level] {
			im := &x.levels[level][i]
			im.predicted = word(0)&predictedFrame != 0
			for s := range t.slices() {
				offset, length := word(1+2*s), word(2+2*s)
				if left -= length; left < 0 || offset+length > l.Length {
					return nil, fmt.Errorf("image %d of level %d does not fit in the level's %d bytes", i, level, l.Length)
				}
				im.slices[s] = span{l.Offset + offset, length}
			}
			list = list[imageSize:]
		}
	}
	return x, nil
}
