package texels

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

// Reshape makes a texture's content from some of the levels of another, in any format.
type Reshape struct {
	// From has the shape of the source, and the format that it is read in.
	From Header
	// Dropped is how many times the source is halved. Past its last level, that level is scaled down.
	Dropped, Levels int
	To              pixel.Format
}

// NewReshape returns what makes a plan's content from a file's.
func NewReshape(hd Header, plan shipping.Plan) Reshape {
	s := Reshape{From: hd, Dropped: plan.Dropped, Levels: plan.Levels, To: plan.Format}
	s.From.Format, s.From.Size = plan.Read, s.span(plan.Read, 0, hd.Levels)
	return s
}

// Check returns why the content cannot be made, if so.
func (s Reshape) Check() error {
	from := s.From.Format
	switch size := max(s.Size(), s.From.Size); {
	case size > stored.MaxContent:
		return fmt.Errorf("as %v it takes %d bytes, over the limit of %d", s.To, size, stored.MaxContent)
	case s.scales() && filterOf(from) == nil:
		return fmt.Errorf("%v cannot be scaled down: %w", from, errors.ErrUnsupported)
	case s.To == from:
	case s.To.Compressed() && !blocks.CanEncode(s.To):
		return fmt.Errorf("the loader has no encoder for %v: %w", s.To, errors.ErrUnsupported)
	case layoutOf(from) == nil || layoutOf(s.plain()) == nil:
		return fmt.Errorf("the loader cannot convert %v to %v: %w", from, s.To, errors.ErrUnsupported)
	}
	return nil
}

func (s Reshape) scales() bool { return s.Dropped >= s.From.Levels }

// Copies reports whether the content is a range of the source's.
func (s Reshape) Copies() bool { return s.To == s.From.Format && !s.scales() }

// plain returns the format that texels have before they are encoded.
func (s Reshape) plain() pixel.Format {
	switch {
	case !s.To.Compressed():
		return s.To
	case s.To == pixel.BC6H:
		return pixel.RGBA16F
	}
	return shipping.InColourSpace(pixel.RGBA8, s.To.SRGB())
}

// level returns the shape of one of the source's levels.
func (s Reshape) level(n int) Header {
	hd := s.From
	hd.Width, hd.Height, hd.Depth = pixel.LevelExtent(hd.Width, n), pixel.LevelExtent(hd.Height, n), pixel.LevelExtent(hd.Depth, n)
	return hd
}

// span returns the bytes that the source's levels from first up to end take in a format.
func (s Reshape) span(f pixel.Format, first, end int) int64 {
	if first == end {
		return 0
	}
	hd := s.level(first)
	size, _ := f.TextureSize(hd.Width, hd.Height, hd.Depth, hd.Layers*hd.Faces, end-first) // Open has bounded the extents
	return int64(size)
}

// Size returns the bytes of the content.
func (s Reshape) Size() int64 { return s.span(s.To, s.Dropped, s.Dropped+s.Levels) }

// Footprint estimates the most bytes that ReadAt holds, its result included, besides what its source does.
func (s Reshape) Footprint() int64 {
	switch {
	case s.Copies() && s.Size() == s.From.Size:
		return 0
	case s.Copies():
		return s.Size()
	}
	first := min(s.Dropped, s.From.Levels-1)
	return s.Size() + s.span(s.From.Format, first, s.Dropped+s.Levels) + s.span(s.plain(), s.Dropped, s.Dropped+1)
}

// ReadAt reads a range of the content. It reads the source once, and only the levels that it needs.
func (s Reshape) ReadAt(source io.ReaderAt, p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fmt.Errorf("the offset %d is negative", offset)
	}
	n := int(max(min(int64(len(p)), s.Size()-offset), 0))
	if n > 0 {
		if err := s.read(source, p[:n], offset); err != nil {
			return 0, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (s Reshape) read(source io.ReaderAt, p []byte, offset int64) error {
	from := s.From.Format
	if s.Copies() {
		_, err := source.ReadAt(p, s.span(from, 0, s.Dropped)+offset)
		return err
	}
	first := s.Dropped
	for ; offset >= s.span(s.To, first, first+1); first++ {
		offset -= s.span(s.To, first, first+1)
	}
	end := first + 1
	for s.span(s.To, first, end) < offset+int64(len(p)) {
		end++
	}

	held := min(first, s.From.Levels-1)
	src := make([]byte, s.span(from, held, end))
	if _, err := source.ReadAt(src[:s.span(from, held, min(end, s.From.Levels))], s.span(from, 0, held)); err != nil {
		return err
	}
	if s.scales() {
		chain := s.level(held)
		chain.Levels = end - held
		fillMips(src, chain)
		src = src[s.span(from, held, first):]
	}

	dst, inPlace := p, int64(len(p)) == s.span(s.To, first, end)
	if !inPlace {
		dst = make([]byte, s.span(s.To, first, end))
	}
	for n := first; n < end; n++ {
		out, in := dst[s.span(s.To, first, n):s.span(s.To, first, n+1)], src[s.span(from, first, n):s.span(from, first, n+1)]
		if err := s.convert(out, in, s.level(n)); err != nil {
			return err
		}
	}
	if !inPlace {
		copy(p, dst[offset:])
	}
	return nil
}

// convert makes one level. It may change src.
func (s Reshape) convert(dst, src []byte, hd Header) error {
	if twoChannels(s.To) && hd.Channels == 2 {
		alphaToGreen(src, hd.Format)
	}
	plain := s.plain()
	if !s.To.Compressed() {
		convertTexels(dst, plain, src, hd.Format)
		return nil
	}
	images := hd.Layers * hd.Faces * hd.Depth
	in, out := len(src)/images, len(dst)/images
	var scratch []byte
	if _, _, texel := plain.Block(); plain != hd.Format {
		scratch = make([]byte, hd.Width*hd.Height*texel)
	}
	for i := range images {
		image := src[i*in:][:in]
		if scratch != nil {
			convertTexels(scratch, plain, image, hd.Format)
			image = scratch
		}
		if err := blocks.Encode(dst[i*out:][:out], s.To, image, plain, hd.Width, hd.Height); err != nil {
			return err
		}
	}
	return nil
}

func twoChannels(f pixel.Format) bool {
	l := layoutOf(f)
	return f == pixel.BC5 || f == pixel.EACRG11 || l != nil && l.channels == 2
}

// alphaToGreen makes the two channels of a grey picture with alpha its first two.
func alphaToGreen(texels []byte, f pixel.Format) {
	_, _, size := f.Block()
	for channel := size / 4; len(texels) > 0; texels = texels[size:] {
		copy(texels[channel:2*channel], texels[3*channel:])
	}
}
