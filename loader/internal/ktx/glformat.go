package ktx

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/loader/internal/stored"
)

// glEncoding also returns the size of the words whose byte order is the
// file's. Format and type give the layout of uncompressed data, as they do in
// glTexImage, so an unsized internal format serves.
func glEncoding(internal, format, typ uint32) (e stored.Encoding, word int, err error) {
	const glAlpha, glUnsignedByte = 0x1906, 0x1401
	f, sized := formats.FromGLInternal(internal)
	if sized && f.Compressed() {
		return stored.Of(f), 0, nil
	}
	if format == glAlpha && typ == glUnsignedByte {
		e, err = stored.Masks{Bits: 8, A: 0xff}.Encoding()
		return e, 1, err
	}
	f, word = formats.FromGLTransfer(format, typ, f.SRGB())
	// OpenGL packs depth and stencil otherwise than package pixel does.
	if f == 0 || f.HasStencil() {
		return e, 0, fmt.Errorf("%s: %w", glName(internal, format, typ), errors.ErrUnsupported)
	}
	return stored.Of(f), word, nil
}
