package texels

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"

	"golang.org/x/image/webp"

	"github.com/resmgr/resmgr/loader/internal/fastjpeg"
	"github.com/resmgr/resmgr/loader/internal/radiance"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/loader/internal/tga"
	"github.com/resmgr/resmgr/pixel"
)

const (
	maxTexels = 16384 * 16384
	// JPEG spends at least one bit on each block of 8×8 texels.
	jpegTexelsPerByte = 8 * 64
	// Lossy WebP spends at least one bit on the modes of each block of 16×16.
	lossyWebPTexelsPerByte = 8 * 256
	// A progressive scan of a few bytes can cost a pass over the whole picture.
	maxScans = 500
)

// picture is what the header of a file with one level says.
type picture struct {
	width, height int
	// format is zero for RGBA of 8 bits.
	format pixel.Format
	// channels is as in Header.
	channels int
	// room is the most texels that the file could hold.
	room int64
	// decode fills dst with level 0.
	decode func(dst []byte, file *io.SectionReader) error
	// stream, if set, writes what decode makes, and holds only a few rows of it.
	stream func(w io.Writer, file *io.SectionReader) error
	// skim, if set, fails unless the file starts with about so many texels. It keeps none.
	skim func(file *io.SectionReader, texels int64) error
	// warning tells of damage that is forgiven.
	warning string
}

func (im *Image) openPicture(head []byte, linear bool) (err error) {
	var p picture
	switch im.Container {
	case sniff.PNG:
		p, err = openPNG(im.file(), head, linear)
	case sniff.JPEG:
		p, err = openJPEG(im.file())
	case sniff.WebP:
		p, err = openWebP(im.file(), head)
	case sniff.AVIF:
		p, err = openAVIF(im.file())
	case sniff.BMP:
		p, err = openBMP(im.file(), head)
	case sniff.TIFF:
		p, err = openTIFF(im.file(), linear)
	case sniff.TGA:
		var h tga.Header
		h, err = tga.Parse(im.file())
		p = picture{width: int(h.Width), height: int(h.Height), room: h.Room(im.size)}
		p.decode = func(dst []byte, file *io.SectionReader) error { return h.Decode(dst, file) }
		p.skim = func(file *io.SectionReader, texels int64) error { return h.Skim(file, texels) }
	default:
		var h radiance.Header
		h, err = radiance.Parse(im.file())
		p = picture{width: h.Width, height: h.Height, format: pixel.RGBA32F, channels: 3, room: h.Room(im.size)}
		p.decode = func(dst []byte, file *io.SectionReader) error { return h.Decode(dst, file) }
		p.skim = func(file *io.SectionReader, texels int64) error { return h.Skim(file, texels) }
	}
	switch count := int64(p.width) * int64(p.height); {
	case count > maxTexels:
		return fmt.Errorf("the header declares %d×%d texels, over the limit of %d (16384×16384)", p.width, p.height, maxTexels)
	case err != nil:
		return err
	case count > p.room:
		return fmt.Errorf("the %v header declares %d×%d texels, which %d bytes cannot hold: the image is cut off or corrupt", im.Container, p.width, p.height, im.size)
	}
	im.picture, im.Format, im.Channels, im.Warning = &p, p.format, p.channels, p.warning
	if p.format == 0 {
		if im.Format = pixel.RGBA8SRGB; linear {
			im.Format = pixel.RGBA8
		}
	}
	im.Width, im.Height, im.Depth, im.Layers, im.Faces, im.FileLevels = p.width, p.height, 1, 1, 1, 1
	return im.measure(true)
}

// Streams reports whether WriteTop holds only the file and a few rows.
func (im *Image) Streams() bool { return im.picture != nil && im.picture.stream != nil }

// WriteTop writes level 0 of a picture that Streams, from which all its other levels follow.
func (im *Image) WriteTop(w io.Writer) error {
	if err := im.Vet(); err != nil { // one row may be all of it
		return err
	}
	if err := im.picture.stream(w, im.file()); err != nil {
		return im.explain(err)
	}
	return nil
}

// decodeWith runs a codec that allocates by what it reads, so it first makes
// sure that the file has not changed since its header was checked.
func decodeWith(was image.Config, data []byte, config func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error)) (image.Image, error) {
	now, err := config(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if now.Width != was.Width || now.Height != was.Height {
		return nil, errChanged
	}
	im, err := decode(bytes.NewReader(data))
	if err == nil && im.Bounds() != image.Rect(0, 0, was.Width, was.Height) {
		return nil, fmt.Errorf("it holds %v texels, but its header declares %d×%d", im.Bounds().Size(), was.Width, was.Height)
	}
	return im, err
}

var errChanged = errors.New("the file has changed since it was opened")

const jpegEnd = "\xff\xd9"

// EndsWell is false for a JPEG that does not end with its last marker. It is
// cut off or something follows it, and only a decode can tell which.
func (im *Image) EndsWell() bool {
	return im.Container != sniff.JPEG || endsWith(im.file(), jpegEnd)
}

// endsWith reports whether end is the last bytes of the file.
func endsWith(file *io.SectionReader, end string) bool {
	tail := make([]byte, len(end))
	return file.Size() >= int64(len(end)) && stored.Fill(file, tail, file.Size()-int64(len(end))) == nil && string(tail) == end
}

func openJPEG(file *io.SectionReader) (picture, error) {
	c, err := jpeg.DecodeConfig(file)
	if err != nil {
		return picture{}, err
	}
	p := picture{width: c.Width, height: c.Height, channels: 3, room: file.Size() * jpegTexelsPerByte}
	if c.ColorModel == color.GrayModel {
		p.channels = 1
	}
	p.decode = func(dst []byte, file *io.SectionReader) error {
		data, err := slurp(file)
		if err != nil {
			return err
		}
		if fastjpeg.Decode(data, c.Width, c.Height, func(y int, strip *image.YCbCr) { fullRange().convert(dst[4*c.Width*y:], strip) }) {
			return nil
		}
		// Metadata may hold the marker by chance, so the limit grows with the file.
		if scans := bytes.Count(data, []byte("\xff\xda")); scans > maxScans+len(data)>>14 {
			return fmt.Errorf("it has %d scans, over the limit of %d", scans, maxScans)
		}
		im, err := decodeWith(c, data, jpeg.DecodeConfig, jpeg.Decode)
		if err != nil {
			return err
		}
		return convert(dst, im)
	}
	return p, jpegEnds(file)
}

// jpegEnds finds a cut-off file without decoding it. If the end marker is not
// last, it must come after what was read of the file, which is past any thumbnail.
func jpegEnds(file *io.SectionReader) error {
	const readAhead = 4096
	if endsWith(file, jpegEnd) {
		return nil
	}
	at, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	part := make([]byte, 64<<10)
	for at = max(at-readAhead, 0); ; at += int64(len(part) - 1) {
		n, err := file.ReadAt(part, at)
		if bytes.Contains(part[:n], []byte(jpegEnd)) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func openWebP(file *io.SectionReader, head []byte) (picture, error) {
	const animated = 2
	c, err := webp.DecodeConfig(file)
	if err != nil {
		return picture{}, err
	}
	p := picture{width: c.Width, height: c.Height, room: webPRoom(file)}
	if c.ColorModel == color.YCbCrModel {
		p.channels = 3
	}
	if string(head[12:16]) == "VP8X" && head[20]&animated != 0 {
		return p, fmt.Errorf("it is animated: %w", errors.ErrUnsupported)
	}
	p.decode = func(dst []byte, file *io.SectionReader) error {
		data, err := slurp(file)
		if err != nil {
			return err
		}
		im, err := decodeWith(c, data, webp.DecodeConfig, webp.Decode)
		if err != nil {
			return err
		}
		switch im := im.(type) {
		case *image.YCbCr:
			videoRange().convert(dst, im)
		case *image.NYCbCrA:
			videoRange().convert(dst, &im.YCbCr)
			for y := range c.Height {
				for x, a := range im.A[y*im.AStride:][:c.Width] {
					dst[4*(y*c.Width+x)+3] = a
				}
			}
		default:
			return convert(dst, im)
		}
		return nil
	}
	return p, stored.Within("its RIFF chunk", 8, uint64(le.Uint32(head[4:])), file.Size())
}

// webPRoom returns the most texels that the file could hold. A flat lossless picture of any size takes a few bytes.
func webPRoom(file *io.SectionReader) int64 {
	head := make([]byte, 8)
	for at := int64(12); stored.Fill(file, head, at) == nil && string(head[:4]) != "VP8L"; {
		size := int64(le.Uint32(head[4:]))
		if string(head[:4]) == "VP8 " {
			return min(size, file.Size()) * lossyWebPTexelsPerByte
		}
		at += 8 + size + size&1
	}
	return maxTexels
}
