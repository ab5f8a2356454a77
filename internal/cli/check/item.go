package check

import (
	"errors"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/formats/shipping"
)

// item is a resource without its content. One that is shared stands once.
type item struct {
	resmgr.TextureDesc        // of a buffer, only the name and category
	bufferSize         uint64 // zero for a texture

	// These say what rules can make of it.
	source   *shipping.Source
	settings shipping.Settings
	use      use
	picture  bool // every file that it stands for is one
	dropped  int  // levels

	// What advice has done to it.
	wish                wish
	narrowed, quantised bool
}

func (it *item) texture() bool { return it.bufferSize == 0 }

func (it *item) side() int { return max(it.Width, it.Height) }

// size returns the bytes of its content.
func (it *item) size() uint64 {
	if !it.texture() {
		return it.bufferSize
	}
	size, _ := it.Format.TextureSize(it.Width, it.Height, it.Depth, it.Layers*faces(it.TextureDesc), it.Levels) // the loader has bounded it
	return size
}

func faces(d resmgr.TextureDesc) int {
	if d.Cube {
		return 6
	}
	return 1
}

// createOrTrack counts a texture that the device cannot make at an estimate, and says why it cannot.
func (it *item) createOrTrack(m *resmgr.Manager) (h resmgr.Resource, lacking, err error) {
	if h, err = it.create(m); it.texture() && errors.Is(err, errors.ErrUnsupported) {
		lacking = errors.Unwrap(err)
		h, err = m.TrackTexture(it.TextureDesc)
	}
	return h, lacking, err
}

func (it *item) create(m *resmgr.Manager) (resmgr.Resource, error) {
	if it.texture() {
		return m.NewTexture(it.TextureDesc, nil)
	}
	return m.NewBuffer(it.bufferDesc(), nil)
}

func (it *item) bufferDesc() resmgr.BufferDesc {
	return resmgr.BufferDesc{Name: it.Name, Category: it.Category, Size: it.bufferSize, Usage: resmgr.Vertex | resmgr.Index}
}
