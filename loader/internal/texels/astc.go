package texels

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

// parseASTC reads the header of an .astc file, which has one level and names no colour space.
func parseASTC(file *io.SectionReader, linear bool) (*stored.Texture, error) {
	var h [16]byte
	if err := stored.Fill(file, h[:], 0); err != nil {
		return nil, err
	}
	space := "SRGB"
	if linear {
		space = "UNORM"
	}
	f, err := pixel.ParseFormat(fmt.Sprintf("ASTC_%dx%d_%s_BLOCK", h[4], h[5], space))
	if err != nil || h[6] > 1 {
		return nil, fmt.Errorf("ASTC in blocks of %d×%d×%d texels: %w", h[4], h[5], h[6], errors.ErrUnsupported)
	}
	// Each extent has three bytes.
	width, height, depth := le.Uint32(h[6:])>>8, le.Uint32(h[9:])>>8, le.Uint32(h[12:])>>8
	t := &stored.Texture{Encoding: stored.Of(f)}
	if err := t.Shape(width, height, depth, 1, 1, 1); err != nil {
		return nil, err
	}
	rows, row := t.Rows(0)
	t.Levels[0] = stored.Level{Offset: int64(len(h)), Pitch: row, Stride: rows * row}
	return t, t.Fit(file.Size())
}
