// Package texels decodes PNG and JPEG files into tightly packed RGBA texels
// with straight alpha and a full mip chain.
package texels

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"math"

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

// Header describes the texture that an image becomes.
type Header struct {
	Format                pixel.Format
	Width, Height, Levels int
	Size                  int // bytes in all levels
}

// Image is an encoded image whose declared size has been checked.
type Image struct {
	Header
	data   []byte
	codec  string
	decode func(io.Reader) (image.Image, error)
}

// Open reads the header of an image, and allocates nothing that depends on it.
// The Image keeps data.
func Open(data []byte, linear bool) (*Image, error) {
	im := &Image{data: data}
	kind := sniff.Of(data)
	var config image.Config
	var err error
	switch kind {
	case sniff.PNG:
		im.codec, im.decode = "PNG", png.Decode
		config, err = png.DecodeConfig(bytes.NewReader(data))
	case sniff.JPEG:
		im.codec, im.decode = "JPEG", jpeg.Decode
		config, err = jpeg.DecodeConfig(bytes.NewReader(data))
	default:
		return nil, sniff.Refuse(data, "a PNG or JPEG image")
	}
	if err != nil {
		return nil, im.explain(err)
	}

	im.Format = pixel.RGBA8SRGB
	if linear {
		im.Format = pixel.RGBA8
	}
	room := uint64(len(data)) * jpegTexelsPerByte
	if kind == sniff.JPEG {
		// Metadata may hold the marker by chance, so the limit grows with the file.
		if scans := bytes.Count(data, []byte("\xff\xda")); scans > maxScans+len(data)>>14 {
			return nil, fmt.Errorf("the JPEG image has %d scans, over the limit of %d", scans, maxScans)
		}
	} else {
		if string(data[12:16]) != "IHDR" {
			return nil, fmt.Errorf("the PNG image starts with the chunk %q, not IHDR", data[12:16])
		}
		depth, bits := pngDepth(data)
		room = uint64(len(data)) * deflateRatio * 8 / bits
		if linear && depth == 16 {
			im.Format = pixel.RGBA16
		}
	}
	w, h := config.Width, config.Height
	switch count := uint64(w) * uint64(h); {
	case count > maxTexels:
		return nil, fmt.Errorf("the %s header declares %d×%d texels, over the limit of %d (16384×16384)", im.codec, w, h, maxTexels)
	case count > room:
		return nil, fmt.Errorf("the %s header declares %d×%d texels, which %d bytes cannot hold: the image is cut off or corrupt", im.codec, w, h, len(data))
	}
	im.Width, im.Height, im.Levels = w, h, pixel.MaxLevels(w, h, 1)
	size, err := im.Format.TextureSize(w, h, 1, 1, im.Levels)
	if err != nil {
		return nil, fmt.Errorf("the %s header: %w", im.codec, err)
	}
	if size > math.MaxInt {
		return nil, fmt.Errorf("%d×%d texels do not fit in this program's address space", w, h)
	}
	im.Size = int(size)
	return im, nil
}

// pngDepth returns the bits in a sample and in a texel of a PNG whose header is valid.
func pngDepth(data []byte) (sample, texel uint64) {
	sample, colourType := uint64(data[24]), data[25]
	return sample, sample * [...]uint64{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colourType]
}

func (im *Image) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the %s image is cut off after %d bytes", im.codec, len(im.data))
	}
	return fmt.Errorf("the %s image of %d bytes cannot be decoded: %w", im.codec, len(im.data), err)
}

// Footprint estimates the most bytes that Decode holds at once: the file, the
// codec's picture and the result.
func (im *Image) Footprint() int64 { return int64(len(im.data)) + 2*int64(im.Size) }

// Decode returns all levels, largest first.
func (im *Image) Decode() ([]byte, error) {
	picture, err := im.decode(bytes.NewReader(im.data))
	if err != nil {
		return nil, im.explain(err)
	}
	if got := picture.Bounds(); got != image.Rect(0, 0, im.Width, im.Height) {
		return nil, fmt.Errorf("the %s image holds %d×%d texels, but its header declares %d×%d", im.codec, got.Dx(), got.Dy(), im.Width, im.Height)
	}
	content := make([]byte, im.Size)
	if err := convert(content, picture, im.Format == pixel.RGBA16); err != nil {
		return nil, im.explain(err)
	}
	fillMips(content, im.Header)
	return content, nil
}
