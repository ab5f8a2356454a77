package codec

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func TestKnownTexels(t *testing.T) {
	for _, c := range []struct {
		format pixel.Format
		texel  string
		values []float64 // from the lowest bit up
	}{
		{pixel.RG8SNorm, "\x81\x7f", []float64{-1, 1}},
		{pixel.R16, "\x33\x33", []float64{0.2}},
		{pixel.RGBA8SRGB, "\x00\xff\x00\x33", []float64{0, 1, 0, 0.2}},
		{pixel.RGB565, "\xe0\x07", []float64{0, 1, 0}},
		{pixel.RGB5A1, "\x01\xf8", []float64{1, 0, 0, 1}},
		{pixel.RGB10A2, "\xff\x03\x00\x40", []float64{1, 0, 0, 1.0 / 3}},
		{pixel.RG11B10F, "\xc0\x03\x20\x70", []float64{1, 2, 0.5}},
		{pixel.RGBA16F, "\x00\xc0\xff\x7b\x01\x00\x00\x7c", []float64{-2, 65504, 0x1p-24, math.Inf(1)}},
		{pixel.R32F, "\x00\x00\xc0\xbf", []float64{-1.5}},
	} {
		k := codecs()[c.format]
		values, texel := make([]float64, len(k.channels)), make([]byte, k.size)
		k.Add(values, []byte(c.texel), 1)
		k.Encode(texel, c.values)
		if !slices.Equal(values, c.values) || string(texel) != c.texel {
			t.Errorf("%v: %x decodes to %v, and %v encodes to %x", c.format, c.texel, values, c.values, texel)
		}
	}
}

func TestCodecsRoundTrip(t *testing.T) {
	for f, c := range codecs() {
		if _, _, size := f.Block(); c.size != size {
			t.Fatalf("%v: the channels take %d bytes of %d", f, c.size, size)
		}
		for b := range 256 {
			texel, values := bytes.Repeat([]byte{byte(b)}, c.size), make([]float64, len(c.channels))
			c.Add(values, texel, 1)
			// NaN and -1 have more than one code.
			if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || v == -1 }) {
				continue
			}
			got := make([]byte, c.size)
			if c.Encode(got, values); !bytes.Equal(got, texel) {
				t.Errorf("%v: %x came back as %x", f, texel, got)
			}
		}
	}
}
