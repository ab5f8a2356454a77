package texels

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/stored"
)

// OpenToCrop is Open for a file of any size, which is read only through Crop.
// It refuses one in which a box of texels cannot be read by itself.
func OpenToCrop(r io.ReaderAt, size int64, linear bool) (*Image, error) {
	im, err := openWithin(r, size, linear, stored.MaxTiled)
	if err != nil {
		return nil, err
	}
	var why string
	switch t := im.texture; {
	case t == nil || im.Container == sniff.Basis:
		why = fmt.Sprintf("it is a %v image; convert it to KTX2 or DDS", im.Container)
	case t.Scheme != stored.Plain:
		why = fmt.Sprintf("it is supercompressed with %v; export it without that", t.Scheme)
	case t.Faces > 1 || t.Depth > 1:
		why = "it is a cube or a 3D texture"
	case im.Levels > im.FileLevels:
		why = "it leaves its mip levels to be generated; export it with them"
	case t.Warning != "":
		return nil, errors.New(t.Warning)
	default:
		return im, nil
	}
	return nil, fmt.Errorf("it cannot be read by tile: %s: %w", why, errors.ErrUnsupported)
}

// Crop returns a box of one level and layer, which starts on a block, as an image of its own. r has the file's bytes.
func (im *Image) Crop(r io.ReaderAt, level, layer, x, y, width, height int) *Image {
	box := *im
	box.r, box.texture = r, im.texture.Crop(level, layer, x, y, width, height)
	if im.basis != nil {
		blocks := *im.basis
		blocks.Texture = box.texture
		box.basis = &blocks
	}
	box.Width, box.Height, box.Layers, box.Levels, box.FileLevels = width, height, 1, 1, 1
	size, _ := im.Format.LevelSize(width, height, 1) // the box lies within a level
	box.Size = int64(size)
	return &box
}
