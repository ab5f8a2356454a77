package basis

import (
	"slices"

	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader/internal/etc1s"
	"github.com/resmgr/resmgr/loader/internal/uastc"
	"github.com/resmgr/resmgr/pixel"
)

// writer returns what transcodes a band. A file of two channels mostly keeps its
// second in alpha, but in every format a shader finds them in red and green.
func (t *Texture) writer(book *etc1s.Codebook, to pixel.Format) func([]byte, *band) error {
	to = shipping.InColourSpace(to, false) // which has the same bytes
	moves := t.GreenInAlpha && to != pixel.BC5 && to != pixel.EACRG11
	if direct := t.directWriter(book, to); direct != nil && !moves {
		return direct
	}
	decode := t.directWriter(book, pixel.RGBA8)
	return func(dst []byte, b *band) error {
		size := 4 * b.width * b.height
		b.texels = slices.Grow(b.texels[:0], size)[:size]
		if err := decode(b.texels, b); err != nil {
			return err
		}
		for i := 0; t.GreenInAlpha && i < size; i += 4 {
			le.PutUint32(b.texels[i:], uint32(b.texels[i])|uint32(b.texels[i+3])<<8|0xff<<24)
		}
		if to.Compressed() {
			return blocks.Encode(dst, to, b.texels, pixel.RGBA8, b.width, b.height)
		}
		_, _, channels := to.Block()
		for ch := range channels {
			for i, from := ch, ch; i < len(dst); i, from = i+channels, from+4 {
				dst[i] = b.texels[from]
			}
		}
		return nil
	}
}

// directWriter returns nil for a format that has to be made from texels.
func (t *Texture) directWriter(book *etc1s.Codebook, to pixel.Format) func([]byte, *band) error {
	if t.UASTC {
		channels := [2]int{0, 1}
		if t.GreenInAlpha {
			channels[1] = 3
		}
		return func(dst []byte, b *band) error { return uastc.Transcode(dst, to, b.uastc, b.width, b.height, channels) }
	}
	write := book.NewWriter(to)
	if write == nil || !t.GreenInAlpha && (to == pixel.BC5 || to == pixel.EACRG11) {
		return nil
	}
	return func(dst []byte, b *band) error {
		write(dst, b.etc1s[0], b.etc1s[1], b.width, b.height)
		return nil
	}
}
