// Package atlas places each image on its first use.
package atlas

import (
	"github.com/hajimehoshi/ebiten/v2/internal/graphicscommand"
	"github.com/hajimehoshi/ebiten/v2/internal/packing"
)

// Place says what an image's placement will do.
type Place int

const (
	Alone Place = iota
	Window
	FitsAtlas
	GrowsAtlas
	StartsAtlas
)

const atlasSide = 256

type Image struct {
	Width, Height int
	Place         Place
}

var (
	Page     packing.Page
	inFrame  bool
	deferred []*Image
)

func (i *Image) Use() {
	if inFrame {
		i.allocate()
	} else {
		deferred = append(deferred, i)
	}
}

//go:noinline
func (i *Image) allocate() {
	switch i.Place {
	case Alone, Window:
		graphicscommand.NewImage(i.Width, i.Height, i.Place == Window)
	case FitsAtlas:
		Page.Alloc(i.Width+1, i.Height+1)
	case GrowsAtlas:
		Page.Alloc(i.Width+1, i.Height+1)
		graphicscommand.NewImage(atlasSide, atlasSide, false)
	case StartsAtlas:
		graphicscommand.NewImage(atlasSide, atlasSide, false)
		Page.Alloc(i.Width+1, i.Height+1)
	}
}

func BeginFrame() {
	inFrame = true
	for _, i := range deferred {
		i.allocate()
	}
}
