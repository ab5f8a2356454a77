// Package texels opens image and texture files, and reads them as the content
// of a texture: tightly packed, largest level first, and within a level by
// layer, cube face, depth slice and row.
//
// A texture file (KTX2, KTX, DDS) stores a device's formats and keeps the
// levels that it has. A picture (PNG, JPEG, WebP, TGA, Radiance HDR) becomes
// RGBA with straight alpha and a full mip chain.
package texels

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/pixel"
)

const maxFile = 2 << 30

// Header describes a file and the texture that it becomes. It is comparable.
type Header struct {
	Container sniff.Kind
	// FileFormat is what a texture file stores. It is zero for a picture, for
	// Basis, and for a layout that Vulkan has no name for, such as DDS's A8L8.
	FileFormat pixel.Format
	// Format is that of the content. For Basis it is Transcoded(nil)'s.
	Format pixel.Format
	// Each is at least 1. Faces is 1 or 6, and Layers of a cube array counts cubes.
	Width, Height, Depth, Layers, Faces, Levels int
	// Array is true for an array, even of one layer.
	Array bool
	// Size is the bytes of content in Format, in all levels.
	Size int64
	// FileLevels is how many of Levels the file stores; the rest are generated.
	FileLevels int
	// Payload is the bytes of texels in a texture file, once inflated, without
	// padding and before widening; for ETC1S, of its slices. Zero for a picture.
	Payload int64
	// Widened says that devices lack the file's format, so Format is a wider one.
	Widened bool
	Basis   Basis
}

// FormatName names what the file stores: a VkFormat, BASIS_ETC1S or
// BASIS_UASTC. Where that has no name, it names Format.
func (h Header) FormatName() string {
	switch {
	case h.Basis.Kind != NotBasis:
		return "BASIS_" + h.Basis.Kind.String()
	case h.FileFormat != 0:
		return h.FileFormat.String()
	}
	return h.Format.String()
}

// Image is an open file whose declared sizes have been checked. It holds no
// content, and is safe for concurrent use if its reader is.
type Image struct {
	Header
	r    io.ReaderAt
	size int64
}

// Open reads a file's header, and allocates nothing that depends on it. linear
// says that a picture is data, not colour; texture files keep their own format.
func Open(r io.ReaderAt, size int64, linear bool) (*Image, error) {
	head := make([]byte, max(min(size, sniff.HeadSize), 0))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), head); err != nil {
		return nil, fmt.Errorf("reading the header: %w", err)
	}
	im := &Image{Header: Header{Container: sniff.Of(head)}, r: r, size: size}
	if im.Container != sniff.PNG && im.Container != sniff.JPEG {
		return nil, sniff.Refuse(head, "an image or texture file")
	}
	if err := im.openPicture(linear); err != nil {
		return nil, err
	}
	return im, nil
}

// From returns the same image on another reader of the same bytes.
func (im *Image) From(r io.ReaderAt) *Image {
	other := *im
	other.r = r
	return &other
}

// Direct reports whether ReadAt only reads the file into the caller's slice.
func (im *Image) Direct() bool { return false }

// Footprint estimates the most bytes that Decode holds at once, its result included.
func (im *Image) Footprint() int64 { return im.size + 2*im.Size }

// ReadAt reads a range of the content. Of a texture file it reads only the
// levels that the range touches. A picture is decoded anew by every call, so
// ask for all that is needed at once. For Basis it returns errors.ErrUnsupported.
func (im *Image) ReadAt(p []byte, offset int64) (int, error) {
	if im.Basis.Kind != NotBasis {
		return 0, fmt.Errorf("it is Basis Universal (%v), which needs a decoder: %w", im.Basis.Kind, errors.ErrUnsupported)
	}
	if offset < 0 {
		return 0, fmt.Errorf("the offset %d is negative", offset)
	}
	n := int(max(min(int64(len(p)), im.Size-offset), 0))
	if n > 0 {
		if err := im.read(p[:n], offset); err != nil {
			return 0, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Decode returns all of the content.
func (im *Image) Decode() ([]byte, error) {
	content := make([]byte, im.Size)
	if _, err := im.ReadAt(content, 0); err != nil {
		return nil, err
	}
	return content, nil
}

// File returns the file's bytes, for a decoder of the application's.
func (im *Image) File() ([]byte, error) {
	if im.size > maxFile {
		return nil, fmt.Errorf("the %v file has %d bytes, over the limit of 2 GiB", im.Container, im.size)
	}
	data := make([]byte, im.size)
	if _, err := io.ReadFull(io.NewSectionReader(im.r, 0, im.size), data); err != nil {
		return nil, im.explain(err)
	}
	return data, nil
}
