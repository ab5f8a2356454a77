package drivertest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

func buffer(size uint64, usage driver.Usage) driver.Spec {
	return driver.Spec{Size: size, Usage: usage}
}

// Texture returns the spec of a sampled texture. Its third dimension is the
// depth of a volume, or else the layers; zero levels mean the full chain.
func Texture(shape driver.Shape, f pixel.Format, width, height, third, levels int) driver.Spec {
	depth, layers := 1, third
	if shape == driver.Volume {
		depth, layers = third, 1
	}
	if levels == 0 {
		levels = pixel.MaxLevels(width, height, depth)
	}
	s := driver.Spec{
		Shape: shape, Format: f, Usage: driver.Sampled, Levels: uint8(levels), Samples: 1,
		Width: uint32(width), Height: uint32(height), Depth: uint32(depth), Layers: uint32(layers),
	}
	for l := range levels {
		s.Size += s.Level(l).Size(f)
	}
	return s
}

func flat(f pixel.Format, width, height, levels int) driver.Spec {
	return Texture(driver.Flat, f, width, height, 1, levels)
}

func used(s driver.Spec, usage driver.Usage) driver.Spec {
	s.Usage = usage
	return s
}

func filtered(s driver.Spec) driver.Spec {
	s.Mips = true
	return s
}

func multisampled(s driver.Spec, samples uint8) driver.Spec {
	s.Usage, s.Samples = driver.RenderTarget, samples
	return s
}

func describe(s driver.Spec) string {
	if s.Shape == driver.Buffer {
		return fmt.Sprintf("a buffer of %d bytes with usage %#x", s.Size, s.Usage)
	}
	return fmt.Sprintf("%v %d×%d×%d (shape %d, %d layers, %d levels, %d samples, usage %#x)",
		s.Format, s.Width, s.Height, s.Depth, s.Shape, s.Layers, s.Levels, s.Samples, s.Usage)
}

var seed atomic.Uint64

// noise differs on every call, so that what an earlier test left in memory never passes for a result.
func noise(size uint64) []byte {
	rng := rand.NewPCG(seed.Add(1), size)
	b := make([]byte, 0, size+8)
	for uint64(len(b)) < size {
		b = binary.LittleEndian.AppendUint64(b, rng.Uint64())
	}
	return b[:size]
}

// texels returns noise that is valid content of a region.
func texels(f pixel.Format, g driver.Region) []byte {
	b := noise(g.Size(f))
	if f == pixel.D32F { // Depths must lie between 0 and 1.
		for i := 0; i < len(b); i += 4 {
			binary.LittleEndian.PutUint32(b[i:], math.Float32bits(float32(binary.LittleEndian.Uint16(b[i:]))/65535))
		}
	}
	return defined(f, b)
}

// defined clears the bits that a format does not keep.
func defined(f pixel.Format, b []byte) []byte {
	if f == pixel.D24 {
		for i := 3; i < len(b); i += 4 {
			b[i] = 0
		}
	}
	return b
}

// paste is the reference model of an upload: it writes a region's data into all of its level.
func paste(level []byte, s driver.Spec, g driver.Region, data []byte) {
	bw, bh, size := s.Format.Block()
	whole := s.Level(int(g.Level))
	pitch, height, _ := whole.Rows(s.Format)
	rowBytes, rows, slices := g.Rows(s.Format)
	for slice := range slices {
		for row := range rows {
			y := (uint64(g.Layer+g.Z)+slice)*height + uint64(g.Y)/uint64(bh) + row
			copy(level[y*pitch+uint64(int(g.X)/bw*size):], data[:rowBytes])
			data = data[rowBytes:]
		}
	}
}
