package opengl_test

import (
	"errors"
	"testing"

	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/pixel"
)

func TestFormat(t *testing.T) {
	const (
		depth, rgb, rgba, bgra, luminance           = 0x1902, 0x1907, 0x1908, 0x80E1, 0x1909
		rgb8, rgba8, srgba8, rgba16f, depth24, dxt5 = 0x8051, 0x8058, 0x8C43, 0x881A, 0x81A6, 0x83F3
		ubyte, ushort, float, half                  = 0x1401, 0x1403, 0x1406, 0x140B
	)
	for args, want := range map[[3]uint32]pixel.Format{
		{rgba8, rgba, ubyte}:          pixel.RGBA8,
		{rgba8, bgra, ubyte}:          pixel.BGRA8,
		{srgba8, bgra, ubyte}:         pixel.BGRA8SRGB,
		{rgba16f, rgba, half}:         pixel.RGBA16F,
		{rgba16f, 0, 0}:               pixel.RGBA16F,
		{depth24, 0, 0}:               pixel.D24,
		{dxt5, 0, 0}:                  pixel.BC3,
		{rgb, rgb, ubyte}:             pixel.RGB8,
		{rgba, bgra, ubyte}:           pixel.BGRA8,
		{rgba, rgba, float}:           pixel.RGBA32F,
		{depth, depth, ushort}:        pixel.D16,
		{luminance, luminance, ubyte}: pixel.R8,

		{rgba16f, rgba, float}: 0,
		{rgb8, rgba, ubyte}:    0,
		{rgb, rgba, ubyte}:     0,
		{dxt5, rgba, ubyte}:    0,
		{rgba8, rgba, 0}:       0,
		{0x1234, 0, 0}:         0,
	} {
		got, err := opengl.Format(args[0], args[1], args[2])
		if got != want || errors.Is(err, errors.ErrUnsupported) != (want == 0) {
			t.Errorf("%#x gives %v, %v; want %v", args, got, err, want)
		}
	}
}
