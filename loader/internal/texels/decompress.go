package texels

import (
	"fmt"
	"io"

	"github.com/resmgr/resmgr/pixel"
)

// Decompression makes plain texels of a texture file's blocks.
type Decompression struct {
	// From is the file's format, in the colour space of To.
	From, To pixel.Format
	// Decode makes one 2D image.
	Decode func(dst []byte, to pixel.Format, src []byte, from pixel.Format, width, height int) error
}

// ReadAt reads a range of the file's content in the format To, whose whole size must fit in an int64.
// It reads only the levels that the range touches, one at a time, and decodes only the images that it touches.
func (d Decompression) ReadAt(file *Image, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fmt.Errorf("the offset %d is negative", offset)
	}
	var start int64 // of the level, in the file's format
	for level := 0; level < file.Levels && n < len(p); level++ {
		w, h := pixel.LevelExtent(file.Width, level), pixel.LevelExtent(file.Height, level)
		images := int64(file.Layers * file.Faces * pixel.LevelExtent(file.Depth, level))
		packed, _ := d.From.LevelSize(w, h, 1)
		plain, _ := d.To.LevelSize(w, h, 1)
		in, out := int64(packed), int64(plain)
		if start += images * in; offset >= images*out {
			offset -= images * out
			continue
		}
		src := make([]byte, (min(images, (offset+int64(len(p)-n)+out-1)/out)-offset/out)*in)
		if _, err := file.ReadAt(src, start-(images-offset/out)*in); err != nil {
			return n, err
		}
		for offset %= out; len(src) > 0; src, offset = src[in:], 0 {
			wanted := min(int64(len(p)-n), out-offset)
			dst := p[n:][:wanted:wanted]
			if wanted < out {
				dst = make([]byte, out)
			}
			if err := d.Decode(dst, d.To, src[:in:in], d.From, w, h); err != nil {
				return n, fmt.Errorf("the Blocks decoder: %w", err)
			}
			if wanted < out {
				copy(p[n:], dst[offset:])
			}
			n += int(wanted)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
