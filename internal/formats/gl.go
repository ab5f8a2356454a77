package formats

import (
	"cmp"
	"maps"
	"slices"

	"github.com/resmgr/resmgr/pixel"
)

// GL is a format in OpenGL's terms.
type GL struct {
	Format       pixel.Format
	Internal     uint32
	Layout, Type uint32 // the "format" and "type" of a transfer; zero if compressed
	Can          uint8  // the uses that every driver gives it, if it has the format
}

// The uses of a format, beside sampling.
const (
	CanTarget = 1 << iota
	CanStore
	CanVolume // for a compressed format; every other colour format can
)

// AllGL lists every format.
func AllGL() []GL { return slices.Clone(glTable) }

var glSized = func() map[uint32]pixel.Format {
	sized := maps.Clone(glStandIns)
	for _, row := range slices.Backward(glTable) {
		sized[row.Internal] = row.Format
	}
	return sized
}()

// FromGLInternal returns the format that an internal format stands for, or 0. Unless it is sized, that is a guess.
func FromGLInternal(internal uint32) (f pixel.Format, sized bool) {
	if f, sized = glSized[internal]; sized {
		return f, true
	}
	return glUnsized[internal], false
}

// glSynonyms gives the table's name for a layout or a type that has another.
var glSynonyms = map[uint32]uint32{
	0x1909: glRed,  // GL_LUMINANCE
	0x190A: glRG,   // GL_LUMINANCE_ALPHA
	0x8C40: glRGB,  // GL_SRGB
	0x8C42: glRGBA, // GL_SRGB_ALPHA
	0x8D61: glHalf, // GL_HALF_FLOAT_OES
}

// FromGLTransfer returns the format of texels that have a layout and a type, or 0: the sRGB one
// if that is asked for and exists. It also returns the size of the words that have a byte order.
func FromGLTransfer(layout, typ uint32, srgb bool) (f pixel.Format, word int) {
	const gl8888Rev = 0x8367 // GL_UNSIGNED_INT_8_8_8_8_REV
	layout, typ = cmp.Or(glSynonyms[layout], layout), cmp.Or(glSynonyms[typ], typ)
	word = glScalarBytes[typ]
	if typ == gl8888Rev && (layout == glRGBA || layout == glBGRA) {
		typ = glUByte // the same bytes, as one little-endian word
	}
	for _, row := range glTable {
		if row.Layout == layout && row.Type == typ && layout != 0 && (f == 0 || srgb && row.Format.SRGB()) {
			f = row.Format
		}
	}
	_, _, packed := f.Block()
	return f, cmp.Or(word, packed)
}

// StoresAsIs reports whether OpenGL keeps texels of the format f in an internal format without
// converting them, but for the order of their channels. An unsized one takes channels of any type.
func StoresAsIs(internal uint32, f pixel.Format) bool {
	row := func(f pixel.Format) GL {
		if i := slices.IndexFunc(glTable, func(row GL) bool { return row.Format == f }); i >= 0 {
			return glTable[i]
		}
		return GL{}
	}
	stored, sized := FromGLInternal(internal)
	kept, given := row(stored), row(f)
	if sized {
		return kept.Internal == given.Internal
	}
	if stored == pixel.D24 { // which the table keeps with a stencil
		kept.Layout = glDepth
	}
	inOrder := map[uint32]uint32{glBGR: glRGB, glBGRA: glRGBA}
	return stored.SRGB() == f.SRGB() && cmp.Or(inOrder[kept.Layout], kept.Layout) == cmp.Or(inOrder[given.Layout], given.Layout)
}

var glScalarBytes = map[uint32]int{glUByte: 1, glByte: 1, glUShort: 2, glShort: 2, glHalf: 2, glUInt: 4, glInt: 4, glFloat: 4}
