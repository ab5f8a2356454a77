package viewer

import (
	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader"
)

// The categories of the viewer's own resources.
const (
	Category       = "viewer"
	TargetCategory = "targets" // also for a window's images
)

// Background is the linear colour behind a scene.
var Background = [4]float32{0.03, 0.035, 0.045, 1}

// Frame is what a program wants drawn.
type Frame struct {
	Camera    Camera
	Draws     []loader.Draw
	Materials []loader.Material
	// Tints is empty, or has for each draw a linear colour and how much of it to mix in.
	Tints [][4]float32
	// Quads are blended over the scene, in order.
	Quads []Quad
}

// Quad is a rectangle of a texture, drawn unfiltered and multiplied by a linear colour.
type Quad struct {
	Rect    Rect // in pixels from the top left corner
	Texture resmgr.Texture
	UV      Rect
	Color   [4]float32
}

// Rect is a rectangle by its edges.
type Rect struct{ Left, Top, Right, Bottom float32 }
