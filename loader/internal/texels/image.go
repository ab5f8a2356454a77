// Package texels opens image and texture files, and reads them as the content
// of a texture: tightly packed, largest level first, and within a level by
// layer, cube face, depth slice and row.
//
// A texture file (KTX2, KTX, DDS, ASTC, Basis) stores a device's formats and keeps the
// levels that it has. A picture (PNG, JPEG, WebP, AVIF, TGA, BMP, TIFF, Radiance HDR)
// becomes RGBA with straight alpha and a full mip chain.
package texels

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/basis"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

const maxFile = 2 << 30

// Header describes a file and the texture that it becomes. It is comparable.
type Header struct {
	Container sniff.Kind
	// FileFormat is what a texture file stores. It is zero for a picture, for
	// Basis, and for a layout that Vulkan has no name for, such as DDS's A8L8.
	FileFormat pixel.Format
	// Format is that of the content. For Basis it is the first of its Targets.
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
	Basis   Basis
	// Channels is what a picture is known to store: 1 for grey, 2 for grey and alpha, 3 for RGB. Otherwise it is zero.
	Channels int
	// Warning tells of damage that was forgiven, if any.
	Warning string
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
	r     io.ReaderAt
	size  int64
	limit uint64 // of the content's bytes
	// One of these is set.
	texture *stored.Texture
	picture *picture
	// basis is set beside texture if that is Basis, which is transcoded to Format by so many workers.
	basis   *basis.Texture
	workers int
}

// Open reads a file's header, and allocates nothing that depends on it. linear
// says that a picture, .astc or .basis file is data, not colour; other files name their own format.
func Open(r io.ReaderAt, size int64, linear bool) (*Image, error) {
	return openWithin(r, size, linear, stored.MaxContent)
}

func openWithin(r io.ReaderAt, size int64, linear bool, limit uint64) (*Image, error) {
	head := make([]byte, max(min(size, sniff.HeadSize), 0))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), head); err != nil {
		return nil, fmt.Errorf("reading the header: %w", err)
	}
	im := &Image{Header: Header{Container: sniff.Of(head)}, r: r, size: size, limit: limit}
	var err error
	switch im.Container {
	case sniff.KTX2, sniff.KTX1, sniff.DDS, sniff.ASTC, sniff.Basis:
		err = im.openTexture(linear)
	case sniff.PNG, sniff.JPEG, sniff.WebP, sniff.TGA, sniff.HDR, sniff.BMP, sniff.TIFF, sniff.AVIF:
		err = im.openPicture(head, linear)
	default:
		return nil, sniff.Refuse(head, "an image or texture file")
	}
	if err != nil {
		return nil, im.explain(err)
	}
	return im, nil
}

// measure sets Size, and Levels if there are to be as many as possible.
func (im *Image) measure(fullChain bool) error {
	if im.Levels = im.FileLevels; fullChain {
		im.Levels = pixel.MaxLevels(im.Width, im.Height, im.Depth)
	}
	size, err := im.Format.TextureSize(im.Width, im.Height, im.Depth, im.Layers*im.Faces, im.Levels)
	if size > im.limit {
		return fmt.Errorf("the header declares %d×%d texels, which take %d bytes, over the limit of %d", im.Width, im.Height, size, im.limit)
	}
	im.Size = int64(size)
	return err
}

func (im *Image) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the %v image is cut off after %d bytes", im.Container, im.size)
	}
	return fmt.Errorf("the %v image cannot be decoded: %w", im.Container, err)
}

func (im *Image) file() *io.SectionReader { return io.NewSectionReader(im.r, 0, im.size) }

// Direct reports whether ReadAt only reads the file into the caller's slice.
func (im *Image) Direct() bool {
	return im.texture != nil && im.Basis.Kind == NotBasis && im.Levels == im.FileLevels && im.texture.Direct()
}

// Footprint estimates the most bytes that Decode holds at once, its result included.
func (im *Image) Footprint() int64 {
	if im.Direct() {
		return im.Size
	}
	if im.basis != nil {
		return im.size + im.basis.Scratch(im.workers) + im.Size
	}
	return im.size + 2*im.Size
}

// ReadAt reads a range of the content. Of a texture file it reads only the
// levels that the range touches. A picture is decoded anew by every call, so
// ask for all that is needed at once.
func (im *Image) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fmt.Errorf("the offset %d is negative", offset)
	}
	n := int(max(min(int64(len(p)), im.Size-offset), 0))
	if n > 0 {
		if err := im.read(p[:n], offset); err != nil {
			return 0, im.explain(err)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (im *Image) read(p []byte, offset int64) error {
	if im.basis != nil {
		return im.basis.Read(im.r, p, offset, im.Format, im.workers)
	}
	if im.texture != nil && im.Levels == im.FileLevels {
		return im.texture.Read(im.r, p, offset)
	}
	top, err := im.Format.TextureSize(im.Width, im.Height, im.Depth, im.Layers*im.Faces, 1)
	if err != nil {
		return err
	}
	content, inPlace := p, int64(len(p)) == im.Size || offset == 0 && uint64(len(p)) == top
	if !inPlace {
		content = make([]byte, im.Size)
	}
	if im.texture != nil {
		err = im.texture.Read(im.r, content[:top], 0)
	} else {
		err = im.picture.decode(content[:top], im.file())
	}
	if err != nil {
		return err
	}
	if offset+int64(len(p)) > int64(top) {
		fillMips(content, im.Header)
	}
	if !inPlace {
		copy(p, content[offset:])
	}
	return nil
}

// Decode vets the file, and returns all of the content.
func (im *Image) Decode() ([]byte, error) {
	if err := im.Vet(); err != nil {
		return nil, err
	}
	content := make([]byte, im.Size)
	if _, err := im.ReadAt(content, 0); err != nil {
		return nil, err
	}
	return content, nil
}

// File returns the file's bytes, for a decoder of the application's.
func (im *Image) File() ([]byte, error) {
	data, err := slurp(im.file())
	if err != nil {
		return nil, im.explain(err)
	}
	return data, nil
}

func slurp(file *io.SectionReader) ([]byte, error) {
	if file.Size() >= maxFile {
		return nil, fmt.Errorf("it has %d bytes, over the limit of 2 GiB", file.Size())
	}
	data := make([]byte, file.Size())
	return data, stored.Fill(file, data, 0)
}
