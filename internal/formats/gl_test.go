package formats

import (
	"slices"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func TestEachFormatHasOneRowThatLeadsBackToIt(t *testing.T) {
	var listed []pixel.Format
	for _, row := range AllGL() {
		listed = append(listed, row.Format)
		if _, both := glStandIns[row.Internal]; both {
			t.Errorf("%#x has a row and a stand-in", row.Internal)
		}
		// The order of channels is not part of an internal format.
		f, sized := FromGLInternal(row.Internal)
		_, _, got := f.Block()
		_, _, want := row.Format.Block()
		if !sized || got != want || f.SRGB() != row.Format.SRGB() || f.Compressed() && f != row.Format {
			t.Errorf("the internal format of %v stands for %v", row.Format, f)
		}
		if row.Format.Compressed() || row.Format == pixel.D24 {
			continue
		}
		if f, word := FromGLTransfer(row.Layout, row.Type, row.Format.SRGB()); f != row.Format || want%word != 0 {
			t.Errorf("a transfer of %v is taken for %v, in words of %d bytes", row.Format, f, word)
		}
	}
	listed = append(listed, pixel.R64UI, pixel.R64I, pixel.NV12, pixel.P010) // which OpenGL lacks
	slices.Sort(listed)
	if !slices.Equal(listed, pixel.Formats()) {
		t.Errorf("the table has\n%v\nand package pixel\n%v", listed, pixel.Formats())
	}
}

func TestFromGLInternal(t *testing.T) {
	for _, c := range []struct {
		name     string
		internal uint32
		want     pixel.Format
		sized    bool
	}{
		{"GL_RGBA8", 0x8058, pixel.RGBA8, true},
		{"GL_RGB10_A2", 0x8059, pixel.RGB10A2, true},
		{"GL_DEPTH24_STENCIL8", 0x88F0, pixel.D24S8, true},
		{"GL_DEPTH_COMPONENT24", 0x81A6, pixel.D24, true},
		{"GL_COMPRESSED_SIGNED_LUMINANCE_LATC1_EXT", 0x8C71, pixel.BC4SNorm, true},
		{"GL_COMPRESSED_SIGNED_LUMINANCE_ALPHA_LATC2_EXT", 0x8C73, pixel.BC5SNorm, true},
		{"GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x12_KHR", 0x93DD, pixel.ASTC12x12SRGB, true},
		{"GL_COMPRESSED_SRGB", 0x8C48, pixel.BC1RGBSRGB, false},
		{"no format", 0x93BE, 0, false},
	} {
		if got, sized := FromGLInternal(c.internal); got != c.want || sized != c.sized {
			t.Errorf("%s gives %v, sized %t", c.name, got, sized)
		}
	}
}

func TestFromGLTransfer(t *testing.T) {
	for _, c := range []struct {
		layout, typ uint32
		srgb        bool
		want        pixel.Format
		word        int
	}{
		{0x190A, 0x8D61, true, pixel.RG16F, 2},     // luminance and alpha, as the halves of GLES
		{0x80E1, 0x8367, true, pixel.BGRA8SRGB, 4}, // 8_8_8_8_REV
		{0x1907, 0x8363, false, pixel.RGB565, 2},
		{0x1907, 0x8367, false, 0, 0},
		{0, 0, false, 0, 0},
	} {
		if got, word := FromGLTransfer(c.layout, c.typ, c.srgb); got != c.want || word != c.word {
			t.Errorf("%#x and %#x give %v, in words of %d bytes", c.layout, c.typ, got, word)
		}
	}
}
