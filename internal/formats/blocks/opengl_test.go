//go:build cgo

package blocks

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// decodedByOpenGL has the driver decode an image.
func decodedByOpenGL(src []byte, f pixel.Format, width, height int) []float32 {
	all := formats.AllGL()
	internal := all[slices.IndexFunc(all, func(g formats.GL) bool { return g.Format == f })].Internal
	var texture uint32
	gl.GenTextures(1, &texture)
	defer gl.DeleteTextures(1, &texture)
	gl.BindTexture(gl.TEXTURE_2D, texture)
	gl.CompressedTexImage2D(gl.TEXTURE_2D, 0, internal, int32(width), int32(height), 0, int32(len(src)), gl.Ptr(src))
	texels := make([]float32, 4*width*height)
	gl.GetTexImage(gl.TEXTURE_2D, 0, gl.RGBA, gl.FLOAT, gl.Ptr(texels))
	return texels
}

// slack is how far a value may be from the driver's. It is zero where the format defines every bit.
// BC1 to BC5 leave the rounding between endpoints open, and llvmpipe rounds down twice.
func slack(f pixel.Format) float64 {
	switch {
	case f == pixel.BC4SNorm || f == pixel.BC5SNorm:
		return 2.0 / 127
	case f >= pixel.BC3 && f <= pixel.BC5:
		return 2.0 / 255
	case f < pixel.BC3:
		return 1.0 / 255
	case strings.HasPrefix(f.String(), "EAC"): // half a step of a half float, and of the driver's 16 bits
		return 1.0/4096 + 1.0/32768
	}
	return 0
}

func TestDecodeEqualsOpenGL(t *testing.T) {
	testdev.OpenGL(t)
	for _, f := range blockFormats {
		w, h, size := f.Block()
		width, height := 64*w-1, 48*h-2
		src := randomImage(f, width, height)
		got, want := decoded(t, src, f, width, height), decodedByOpenGL(src, f, width, height)
		for i, v := range want {
			ours, theirs := float64(got[i])/255, math.Round(float64(v)*255)/255
			if Plain(f) == pixel.RGBA16F {
				ours, theirs = halfValue(le.Uint16(got[2*i:])), float64(v)
			}
			if math.Abs(ours-theirs) > slack(f)*1.0001 {
				x, y := i/4%width, i/4/width
				t.Errorf("%v: channel %d of texel %d,%d of block %x is %g, and the driver's %g", f, i%4, x%w, y%h, src[(y/h*64+x/w)*size:][:size], ours, theirs)
				break
			}
		}
	}
}
