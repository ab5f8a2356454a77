// Package ebiten is a stand-in for Ebitengine, with its functions' names, first arguments and order of calls.
package ebiten

import (
	"fmt"

	"github.com/hajimehoshi/ebiten/v2/internal/atlas"
	"github.com/hajimehoshi/ebiten/v2/internal/mipmap"
)

func NewImage(width, height int, place atlas.Place) *mipmap.Mipmap {
	return newImage(-2, 3, width-2, height+3, place)
}

//go:noinline
func newImage(left, top, right, bottom int, place atlas.Place) *mipmap.Mipmap {
	if right <= left || bottom <= top {
		panic(fmt.Sprint("an image from ", left, top, " to ", right, bottom))
	}
	return &mipmap.Mipmap{Image: atlas.Image{Width: right - left, Height: bottom - top, Place: place}}
}
