package vkwatch

import (
	"cmp"
	"math"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/pixel"
)

const (
	imageType3D    = 2
	cubeCompatible = 0x10
)

// imageSpec reads the event of an image or a swapchain. Its Size is 0 for a format that package pixel lacks.
func imageSpec(e *stream.Event) driver.Spec {
	word := func(i int) uint32 { return uint32(min(e.Word(i), math.MaxInt32)) }
	s := driver.Spec{
		Shape: driver.Flat, Format: pixel.Format(word(2)), Width: word(3), Height: word(4), Depth: word(5), Layers: word(6),
		Levels: uint8(word(7)), Samples: uint8(word(8)),
	}
	switch cube := e.Word(10)&cubeCompatible != 0 && s.Layers%6 == 0; {
	case e.Word(9) == imageType3D:
		s.Shape = driver.Volume
	case cube && s.Layers == 6:
		s.Shape = driver.Cube
	case cube:
		s.Shape = driver.CubeArray
	case s.Layers > 1:
		s.Shape = driver.Array
	}
	s.Size = contentSize(s.Format, &s)
	return s
}

func contentSize(f pixel.Format, s *driver.Spec) uint64 {
	size, _ := f.TextureSize(int(s.Width), int(s.Height), int(s.Depth), int(s.Layers), int(s.Levels)) // 0 with an error
	return size
}

// swapchainSize is an estimate, since a driver allocates a swapchain's images below all layers.
func swapchainSize(s driver.Spec) uint64 { return cmp.Or(s.Size, contentSize(pixel.RGBA8, &s)) }
