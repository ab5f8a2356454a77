package drivertest

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// mips returns every level of a texture whose first is base, and whose others OpMips made.
func (r *rig) mips(s driver.Spec, base []byte) [][]byte {
	r.Helper()
	s = filtered(s)
	o := r.place(s)
	levels := r.readLevels(o, s, initOp(o, s), r.upload(o, s, s.Level(0), base), driver.Op{Kind: driver.OpMips, Dst: o, Spec: s})
	r.equal("level 0 of "+describe(s), levels[0], base)
	return levels
}

// near allows for the rounding of a filter.
func (r *rig) near(s driver.Spec, level int, got, want []byte) {
	r.Helper()
	if !r.executes {
		return
	}
	for i := range want {
		if d := int(got[i]) - int(want[i]); d < -2 || d > 2 {
			r.Errorf("level %d of %s: byte %d is %d, want %d", level, describe(s), i, got[i], want[i])
			return
		}
	}
}

func testMipValues(r *rig) {
	s := flat(pixel.RGBA8, 16, 8, 4)
	levels := r.mips(s, noise(16*8*4))
	for l := 1; l < len(levels); l++ {
		above, pitch := levels[l-1], 4*int(s.Level(l-1).Width)
		want := make([]byte, len(levels[l]))
		for i := range want {
			at := i/(pitch/2)*2*pitch + i%(pitch/2)/4*8 + i%4
			want[i] = byte((int(above[at]) + int(above[at+4]) + int(above[at+pitch]) + int(above[at+pitch+4]) + 2) / 4)
		}
		r.near(s, l, levels[l], want)
	}

	// Half of full light is 188 on the sRGB curve, which alpha does not follow.
	stripes := bytes.Repeat([]byte{0, 0, 0, 0, 255, 255, 255, 255}, 8)
	for f, grey := range map[pixel.Format]byte{pixel.RGBA8: 128, pixel.RGBA8SRGB: 188, pixel.BGRA8SRGB: 188} {
		if s := flat(f, 4, 4, 0); f != pixel.BGRA8SRGB || r.supports(filtered(s)) {
			for l, got := range r.mips(s, stripes)[1:] {
				r.near(s, l+1, got, bytes.Repeat([]byte{grey, grey, grey, 128}, len(got)/4))
			}
		}
	}

	// As halves, 1, 2, 4 and 9, whose mean is 4.
	var halves []byte
	for _, h := range []uint16{0x3C00, 0x4000, 0x4400, 0x4880} {
		halves = append(halves, bytes.Repeat(binary.LittleEndian.AppendUint16(nil, h), 4)...)
	}
	r.equal("the mean of half floats", r.mips(flat(pixel.RGBA16F, 2, 2, 0), halves)[1], halves[16:24])

	if s := flat(pixel.R32F, 2, 1, 0); r.supports(filtered(s)) {
		bits := func(v float32) []byte { return binary.LittleEndian.AppendUint32(nil, math.Float32bits(v)) }
		r.equal("the mean of floats", r.mips(s, slices.Concat(bits(-100), bits(300)))[1], bits(100))
	}

	s = Texture(driver.Volume, pixel.R8, 2, 2, 2, 0)
	r.near(s, 1, r.mips(s, []byte{0, 0, 0, 0, 200, 200, 200, 200})[1], []byte{100})
}

// testMipShapes gives each layer one colour, which any filter must keep.
func testMipShapes(r *rig) {
	for _, s := range []driver.Spec{
		flat(pixel.RGBA8, 37, 19, 0),
		flat(pixel.RGBA8SRGB, 1, 21, 0),
		flat(pixel.RGBA8, 64, 64, 3),
		flat(pixel.RGBA8, 5, 5, 1),
		used(flat(pixel.RGBA8, 16, 16, 0), driver.RenderTarget|driver.Sampled),
		Texture(driver.Array, pixel.RGBA8, 12, 7, 3, 0),
		Texture(driver.Cube, pixel.RGBA8SRGB, 8, 8, 6, 0),
		Texture(driver.Volume, pixel.RGBA8, 5, 3, 9, 0),
	} {
		solid := func(level int) (b []byte) {
			g := s.Level(level)
			for layer := range byte(g.Layers) {
				b = append(b, bytes.Repeat([]byte{40 + 30*layer, 220 - 30*layer, 90, 200}, int(g.Width*g.Height*g.Depth))...)
			}
			return b
		}
		for l, got := range r.mips(s, solid(0)) {
			r.near(s, l, got, solid(l))
		}
		r.clear()
	}
}
