package texels

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/pixel"
)

const (
	maxTexels = 16384 * 16384
	// Deflate cannot expand a byte to more than this many.
	deflateRatio = 1032
	// JPEG spends at least one bit on each block of 8×8 texels.
	jpegTexelsPerByte = 8 * 64
	// A progressive scan of a few bytes can cost a pass over the whole picture.
	maxScans = 500
)

func (im *Image) openPicture(linear bool) error {
	data, err := im.File()
	if err != nil {
		return err
	}
	config := png.DecodeConfig
	if im.Container == sniff.JPEG {
		config = jpeg.DecodeConfig
	}
	c, err := config(bytes.NewReader(data))
	if err != nil {
		return im.explain(err)
	}
	im.Format = pixel.RGBA8SRGB
	if linear {
		im.Format = pixel.RGBA8
	}
	w, h := c.Width, c.Height
	if uint64(w)*uint64(h) > maxTexels {
		return fmt.Errorf("the %s header declares %d×%d texels, over the limit of %d (16384×16384)", im.Container, w, h, maxTexels)
	}
	im.Width, im.Height, im.Levels = w, h, pixel.MaxLevels(w, h, 1)
	im.Depth, im.Layers, im.Faces = 1, 1, 1
	size, err := im.Format.TextureSize(w, h, 1, 1, im.Levels)
	im.Size = int64(size)
	return err
}

func (im *Image) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the %s image is cut off after %d bytes", im.Container, im.size)
	}
	return fmt.Errorf("the %s image of %d bytes cannot be decoded: %w", im.Container, im.size, err)
}

func (im *Image) read(p []byte, offset int64) error {
	decode := png.Decode
	if im.Container == sniff.JPEG {
		decode = jpeg.Decode
	}
	picture, err := decode(io.NewSectionReader(im.r, 0, im.size))
	if err != nil {
		return im.explain(err)
	}
	content := make([]byte, im.Size)
	if err := convert(content, picture, false); err != nil {
		return im.explain(err)
	}
	fillMips(content, im.Header)
	copy(p, content[offset:])
	return nil
}
