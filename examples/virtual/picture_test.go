//go:build linux && cgo

package main

import (
	"bytes"
	"fmt"
	"image"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/pixel"
)

// seam is more than the rounding of two filters can differ by, in a byte of sRGB. In the textures
// below, a texel from the wrong place differs by several times as much.
const seam = 8

// checkSame compares a streamed picture with that of an ordinary texture.
func checkSame(t *testing.T, what string, sparse bool, got, want *image.NRGBA) {
	t.Helper()
	psnr, worst := difference(got, want)
	t.Logf("%s: sparse %t, %.1f dB, at worst %d", what, sparse, psnr, worst)
	if sparse && worst > 0 || psnr <= 45 || worst > seam {
		t.Errorf("%s differs from the whole texture's picture: %.1f dB, and a byte by %d", what, psnr, worst)
	}
}

// The land has 21 MiB with its levels, and the stops need more between them than the budget holds.
func TestTheLandLooksTheSameStreamedAsWhole(t *testing.T) {
	eachWay(t, func(t *testing.T, c config) {
		// Anisotropy is off, since the whole land's sampler has none.
		c.across, c.texels, c.anisotropy, c.tints = 2, 1024, 1, false
		stops := []float64{0, 0.2, 0.45, 0.7, 1.3, 1.7, 0}
		var want []*image.NRGBA
		unlimited := c
		unlimited.path, unlimited.Manager.Profile.VRAM.Limit = "whole", 0
		with(t, unlimited, func(f *flight) {
			must(t, f.makeLand(plot.paint))
			for _, stop := range stops {
				want = append(want, settled(t, f, f.view(stop)))
			}
		})
		c.Manager.Profile.VRAM.Limit = 5 << 20
		with(t, c, func(f *flight) {
			must(t, f.makeLand(plot.paint))
			must(t, f.fly(0))
			first, err := f.pixels()
			must(t, err)
			if psnr, _ := difference(first, want[0]); psnr > 45 {
				t.Errorf("the comparison shows nothing: before any tile has come, the picture has %.1f dB", psnr)
			}
			for i, stop := range stops {
				checkSame(t, fmt.Sprint("the land at ", stop), c.path == "sparse", settled(t, f, f.view(stop)), want[i])
			}
			if c.path == "sparse" && len(f.sparse) != len(f.plots) {
				t.Errorf("of %d textures, %d are sparse", len(f.plots), len(f.sparse))
			}
			if f.m.Snapshot().Transfers.Evicted == 0 {
				t.Error("no tile had to make room for another")
			}
		})
	})
}

// static returns a Read of blocks that have nothing in common with their neighbours, in any level or layer.
func static(format pixel.Format) func([]byte, resmgr.Region) error {
	width, height, size := format.Block()
	return func(dst []byte, r resmgr.Region) error {
		across := (r.Width + width - 1) / width
		for i := range dst {
			x, y := r.X/width+i/size%across, r.Y/height+i/size/across
			// The curve of sRGB would magnify the rounding of dark colours.
			dst[i] = byte(hash(uint32(r.Level<<16|r.Layer<<8|i%size), x, y)) | 0x44
		}
		return nil
	}
}

// flat returns a patch that fills the picture with a texture, seen from above and a little turned.
// The middle of the picture is at u, v, and its width spans as much of u as span says.
func flat(f *flight, u, v, span float32) patch {
	const side = 16 // cells
	p := patch{vertices: 6 * side * side}
	p.eye = [3]float32{side / 2.0 / cells, 0, side / 2.0 / cells}
	x, y := float32(3*cells/side), float32(3*cells/side*f.Width/f.Height)
	p.viewProjection = [16]float32{0: 0.99 * x, 1: 0.14 * y, 8: -0.14 * x, 9: 0.99 * y, 14: 0.5, 15: 1}
	p.direction, p.across, p.anisotropy = [2]int32{1, 1}, side, 1
	p.uvPerCell = 1.5 * span / side
	p.uvOffset = [2]float32{u - 0.75*span, v - 0.75*span}
	return p
}

func TestAnyTextureLooksTheSameStreamedAsWhole(t *testing.T) {
	// Lavapipe filters linear 8-bit formats in fixed point, unless they are sparse. These it filters alike.
	textures := []resmgr.VirtualDesc{
		{Name: "repeating", Format: pixel.RGBA8SRGB, Width: 512, Height: 512, Layers: 1, Levels: 10, Repeat: true},
		{Name: "odd", Format: pixel.RGBA8SRGB, Width: 515, Height: 257, Layers: 1, Levels: 10},
		{Name: "odd and repeating", Format: pixel.RGBA8SRGB, Width: 385, Height: 301, Layers: 1, Levels: 9, Repeat: true},
		{Name: "array", Format: pixel.RGBA8SRGB, Width: 300, Height: 256, Layers: 3, Levels: 9},
		{Name: "no tail", Format: pixel.R16, Width: 1024, Height: 512, Layers: 1, Levels: 2},
		{Name: "only a tail", Format: pixel.RGBA8SRGB, Width: 20, Height: 7, Layers: 2, Levels: 5, Repeat: true},
		{Name: "compressed", Format: pixel.BC1SRGB, Width: 1030, Height: 522, Layers: 2, Levels: 11, Repeat: true},
	}
	eachWay(t, func(t *testing.T, c config) {
		if realdriver.Current() == "mesa26" && c.path == "atlas" {
			t.Skip("this sampler blends levels by a rougher logarithm than its textureQueryLod gives, which noise shows")
		}
		c.Manager.Profile.VRAM.Limit, c.Manager.AtlasSize = 0, 8<<20
		with(t, c, func(f *flight) {
			for _, d := range textures {
				d.Read = static(d.Format)
				whole, err := f.newTexture(d, "whole")
				must(t, err)
				streamed, err := f.newTexture(d, c.path)
				must(t, err)
				texel := 1 / float32(d.Width)
				for i, view := range []struct {
					name string
					patch
				}{
					{"magnified where tiles meet", flat(f, 256*texel*min(1, float32(d.Width/256)), 256/float32(d.Height), 24*texel)},
					{"magnified at its corner", flat(f, 1, 1, 24*texel)},
					{"between two levels", flat(f, 0.6, 0.6, 280*texel)},
					{"past its edges", flat(f, 0.4, 0.5, 2.7)},
					{"from afar", flat(f, 0.5, 0.5, 37)},
				} {
					p := view.patch
					p.repeat, p.layer = d.Repeat, float32(i%d.Layers)
					p.texture, p.kind = whole, wholeLand
					want := settled(t, f, []patch{p})
					p.texture, p.kind = streamed, virtualLand
					got := settled(t, f, []patch{p})
					checkSame(t, d.Name+", "+view.name, f.sparse[streamed], got, want)
				}
				if c.path == "sparse" && !f.sparse[streamed] {
					t.Errorf("%s is not sparse", d.Name)
				}
			}
		})
	})
}

// All levels of this land are one colour, so any frame that reads a tile that is absent shows it.
func TestAFrameOnTheWayReadsOnlyResidentTiles(t *testing.T) {
	grey := func(dst []byte, _ resmgr.Region) error { //nolint:unparam // it is a VirtualDesc.Read
		copy(dst, bytes.Repeat([]byte{180}, len(dst)))
		return nil
	}
	eachWay(t, func(t *testing.T, c config) {
		c.across, c.texels, c.anisotropy, c.tints, c.Manager.Profile.VRAM.Limit = 1, 16384, 8, false, 8<<20
		with(t, c, func(f *flight) {
			must(t, f.makeLand(func(_ plot, dst []byte, r resmgr.Region) error { return grey(dst, r) }))
			whole, err := f.newTexture(resmgr.VirtualDesc{Name: "grey", Format: pixel.RGBA8SRGB, Width: 4, Height: 4, Layers: 1, Levels: 3, Read: grey}, "whole")
			must(t, err)
			picture := func(view []patch) *image.NRGBA {
				must(t, f.draw(view))
				p, err := f.pixels()
				must(t, err)
				return p
			}
			for n := range 16 {
				view := f.view(0.01 * float64(n))
				got := picture(view)
				for i := range len(view) - 1 {
					view[i].texture, view[i].kind = whole, wholeLand
				}
				if _, worst := difference(got, picture(view)); worst > 1 {
					t.Errorf("in frame %d a byte differs by %d", n, worst)
				}
			}
			if moved := f.m.Snapshot().Transfers; moved.Uploaded < 2<<20 {
				t.Errorf("only %d bytes were streamed", moved.Uploaded)
			}
		})
	})
}

// A tile that a tap needs and the shader does not ask for would leave a coarser level in the first picture.
func TestAnisotropicTapsAskForAllThatTheyRead(t *testing.T) {
	eachWay(t, func(t *testing.T, c config) {
		c.across, c.texels, c.anisotropy, c.tints = 1, 2048, 8, false
		with(t, c, func(f *flight) {
			must(t, f.makeLand(func(_ plot, dst []byte, r resmgr.Region) error { return static(pixel.RGBA8)(dst, r) }))
			got, asked := settled(t, f, f.view(0)), f.m.Snapshot().Transfers.Uploaded
			must(t, f.m.Request(f.plots[0], resmgr.Region{Width: c.texels, Height: c.texels, Layers: 1}))
			must(t, f.m.WaitResident(f.plots[0]))
			if all := f.m.Snapshot().Transfers.Uploaded; all < 2*asked {
				t.Errorf("the comparison shows nothing: the view took %d bytes, and the whole land %d", asked, all)
			}
			if _, worst := difference(got, settled(t, f, f.view(0))); worst > 0 {
				t.Errorf("with every tile resident, a byte differs by %d", worst)
			}
			f.anisotropy = 1
			if psnr, _ := difference(got, settled(t, f, f.view(0))); psnr > 45 {
				t.Errorf("with one tap the picture is much the same: %.1f dB", psnr)
			}
		})
	})
}
