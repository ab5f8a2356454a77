package pixel_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func Example() {
	size, _ := pixel.BC7SRGB.TextureSize(2048, 2048, 1, 1, pixel.MaxLevels(2048, 2048, 1))
	fmt.Println(pixel.BC7SRGB, size)
	// Output: BC7_SRGB_BLOCK 5592432
}

func TestTextureSize(t *testing.T) {
	for _, c := range []struct {
		f                       pixel.Format
		w, h, d, layers, levels int
		want                    uint64
	}{
		{pixel.RGBA8, 1024, 1024, 1, 1, 11, 5592404},
		{pixel.R8, 5, 5, 1, 1, 1, 25},
		{pixel.NV12, 1920, 1080, 1, 1, 1, 1920*1080 + 960*540*2},
		{pixel.P010, 4, 2, 1, 1, 1, 4*2*2 + 2*1*4},
		{pixel.S8, 5, 3, 1, 1, 1, 15},
		{pixel.R64UI, 5, 3, 1, 1, 1, 120},
		{pixel.BC7, 16, 16, 1, 1, 5, 368},
		{pixel.BC1, 40, 40, 1, 1, 6, 1120},
		{pixel.ASTC12x10, 13, 11, 1, 1, 1, 64},
		{pixel.RGBA16F, 8, 8, 1, 6, 4, 4080},
		{pixel.R8, 4, 2, 8, 1, 4, 64 + 8 + 2 + 1},
		{pixel.RGBA32F, 65536, 65536, 1, 1, 1, 1 << 36},
	} {
		if got, err := c.f.TextureSize(c.w, c.h, c.d, c.layers, c.levels); got != c.want || err != nil {
			t.Errorf("%+v: got %d, %v", c, got, err)
		}
	}
}

func TestImpossibleSizes(t *testing.T) {
	const big = math.MaxInt32
	for _, c := range [][5]int{{big, big, big, 1, 1}, {big, big, 1, big, 1}, {1 << 30, 1 << 30, 1, 15, 3}} {
		if _, err := pixel.R8.TextureSize(c[0], c[1], c[2], c[3], c[4]); !errors.Is(err, pixel.ErrOverflow) {
			t.Errorf("%v: got %v, want an overflow", c, err)
		}
	}
	for _, c := range [][5]int{{0, 1, 1, 1, 1}, {1, -1, 1, 1, 1}, {1, 1, 1, 0, 1}, {4, 4, 1, 1, 4}, {4, 4, 1, 1, 0}} {
		if _, err := pixel.R8.TextureSize(c[0], c[1], c[2], c[3], c[4]); err == nil {
			t.Errorf("%v was accepted", c)
		}
	}
	if _, err := pixel.Format(9999).RowSize(1); err == nil {
		t.Error("an unknown format has a size")
	}
}

func TestNames(t *testing.T) {
	for _, f := range pixel.Formats() {
		if got, err := pixel.ParseFormat("vk_format_" + strings.ToLower(f.String())); got != f || err != nil {
			t.Errorf("%v parses as %v, %v", f, got, err)
		}
		if f.Compressed() != strings.HasSuffix(f.String(), "_BLOCK") {
			t.Errorf("%v: Compressed is %v", f, f.Compressed())
		}
	}
	if _, err := pixel.ParseFormat("BC9"); err == nil {
		t.Error("BC9 was accepted")
	}
}
