package opengl

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Format returns the format of a texture that glTexImage would make from these three of its arguments.
// Give 0 for format and typ where there are no pixels, or they are compressed. It needs no context.
//
// resmgr converts no pixels, so those that OpenGL would convert give errors.ErrUnsupported, as does
// an unknown enum. A legacy format gives the nearest that there is: GL_LUMINANCE is
// pixel.R8, for which you set a swizzle.
func Format(internalFormat, format, typ uint32) (pixel.Format, error) {
	stored, _ := formats.FromGLInternal(internalFormat)
	if stored == 0 {
		return 0, fmt.Errorf("opengl: package pixel has no format for the internal format %#x: %w", internalFormat, errors.ErrUnsupported)
	}
	if format == 0 && typ == 0 {
		return stored, nil
	}
	given, _ := formats.FromGLTransfer(format, typ, stored.SRGB())
	if given == 0 || !formats.StoresAsIs(internalFormat, given) {
		return 0, fmt.Errorf("opengl: pixels of format %#x and type %#x would be converted to the internal format %#x; "+
			"convert them to %v yourself, or give 0 for both if there are none: %w", format, typ, internalFormat, stored, errors.ErrUnsupported)
	}
	return given, nil
}
