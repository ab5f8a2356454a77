// Package stored describes where a texture file keeps its texels, and reads
// them in the order and format that a device takes. Packages ktx and dds fill
// in the description.
//
// An image is one level of one layer or cube face, with all its depth slices.
package stored

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/resmgr/resmgr/pixel"
)

const (
	// MaxExtent bounds each side of a texture, and its layers.
	MaxExtent = 1 << 16
	// MaxContent bounds the bytes of a texture's content.
	MaxContent = min(4<<30, math.MaxInt)
	// MaxTiled bounds them where only tiles are read. It keeps offsets from overflowing.
	MaxTiled = 1 << 56
)

// Texture is the layout of a texture file.
type Texture struct {
	Encoding
	Width, Height, Depth, Layers, Faces int
	Array                               bool
	// Generate says that the file asks for its mip chain to be made.
	Generate bool
	Scheme   Scheme
	Levels   []Level
	// Warning tells what the header declares and the file lacks.
	Warning string
	// Limit, unless zero, takes the place of MaxContent.
	Limit uint64
}

// Level says where the images of one level are.
type Level struct {
	// Offset is that of the first image in the file, or of the supercompressed bytes.
	Offset int64
	// Stride is the distance between images, and Pitch between rows of blocks.
	Stride, Pitch int64
	// Length counts the supercompressed bytes.
	Length int64
}

// Shape sets the extents and makes room for the levels, once they are within
// the limits, after which no product of them overflows. Zero counts as one,
// except in the width. The Encoding must be set.
func (t *Texture) Shape(width, height, depth, layers, faces, levels uint32) error {
	height, depth, layers, faces, levels = max(height, 1), max(depth, 1), max(layers, 1), max(faces, 1), max(levels, 1)
	switch {
	case width == 0:
		return errors.New("the header declares a width of 0")
	case max(width, height, depth, layers) > MaxExtent:
		return fmt.Errorf("the header declares %d×%d×%d texels in %d layers, over the limit of %d for each", width, height, depth, layers, MaxExtent)
	case faces != 1 && faces != 6:
		return fmt.Errorf("the header declares %d faces, not 1 or 6", faces)
	case faces == 6 && (width != height || depth > 1):
		return fmt.Errorf("the header declares a cube of %d×%d×%d texels, whose faces are not square and flat", width, height, depth)
	}
	t.Width, t.Height, t.Depth, t.Layers, t.Faces = int(width), int(height), int(depth), int(layers), int(faces)
	size, err := t.Format.TextureSize(t.Width, t.Height, t.Depth, t.Images(), int(min(levels, math.MaxInt32)))
	if err != nil {
		return err
	}
	if limit := cmp.Or(t.Limit, MaxContent); size > limit {
		return fmt.Errorf("the header declares %d×%d×%d texels in %d images, which take %d bytes, over the limit of %d", width, height, depth, t.Images(), size, limit)
	}
	t.Levels = make([]Level, levels)
	return nil
}

// Images returns how many images a level has.
func (t *Texture) Images() int { return t.Layers * t.Faces }

// Rows returns the rows of blocks in one image of a level, and the bytes that
// the file needs for one without padding.
func (t *Texture) Rows(level int) (rows, bytes int64) {
	bw, bh, _ := t.Format.Block()
	across := (pixel.LevelExtent(t.Width, level) + bw - 1) / bw
	down := (pixel.LevelExtent(t.Height, level) + bh - 1) / bh
	return int64(down) * int64(pixel.LevelExtent(t.Depth, level)), int64(across) * int64(t.Bytes)
}

// LevelPayload returns the bytes of a level's texels as the file encodes them, without padding.
func (t *Texture) LevelPayload(level int) int64 {
	rows, bytes := t.Rows(level)
	return rows * bytes * int64(t.Images())
}

// Crop describes a box of one flat image as a texture of its own. The box starts on a block, and the Scheme is Plain.
func (t *Texture) Crop(level, image, x, y, width, height int) *Texture {
	bw, bh, _ := t.Format.Block()
	l := t.Levels[level]
	l.Offset += int64(image)*l.Stride + int64(y/bh)*l.Pitch + int64(x/bw*t.Bytes)
	return &Texture{Encoding: t.Encoding, Width: width, Height: height, Depth: 1, Layers: 1, Faces: 1, Levels: []Level{l}}
}

// Fit returns an error unless a file of the given size can hold every level.
func (t *Texture) Fit(size int64) error {
	for i, l := range t.Levels {
		length := l.Length
		if t.Scheme == Plain {
			rows, bytes := t.Rows(i)
			length = int64(t.Images()-1)*l.Stride + (rows-1)*l.Pitch + bytes
		}
		if err := Within(fmt.Sprint("level ", i), uint64(l.Offset), uint64(length), size); err != nil {
			return err
		}
		if ratio, need := t.Scheme.ratio(), t.LevelPayload(i); ratio != 0 && need/ratio > length {
			return fmt.Errorf("level %d needs %d bytes, which %d bytes of %v cannot hold", i, need, length, t.Scheme)
		}
	}
	return nil
}

// Within returns an error unless the named range lies in a file of the given size.
func Within(what string, offset, length uint64, size int64) error {
	if offset > uint64(size) || length > uint64(size)-offset {
		return fmt.Errorf("%s needs %d bytes at offset %d, but the file is cut off after %d bytes", what, length, offset, size)
	}
	return nil
}

// Fill reads exactly len(p) bytes.
func Fill(r io.ReaderAt, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}

// Align4 rounds n up to a multiple of four.
func Align4(n int64) int64 { return (n + 3) &^ 3 }
