package texels

import (
	"strings"

	"github.com/resmgr/resmgr/loader/internal/basis"
	"github.com/resmgr/resmgr/loader/internal/dds"
	"github.com/resmgr/resmgr/loader/internal/ktx"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

func (im *Image) openTexture(linear bool) (err error) {
	var t *stored.Texture
	var content ktx.Basis
	switch im.Container {
	case sniff.KTX2:
		if t, content, err = ktx.Parse2(im.r, im.size, im.limit); err == nil && content.Channels > 0 {
			im.basis, err = basis.FromKTX2(im.r, t, content)
		}
	case sniff.Basis:
		if im.basis, err = basis.Parse(im.r, im.size, linear); err == nil {
			t, content = im.basis.Texture, im.basis.Basis
		}
	case sniff.KTX1:
		t, err = ktx.Parse1(im.r, im.size)
	case sniff.ASTC:
		t, err = parseASTC(im.file(), linear)
	default:
		t, err = dds.Parse(im.r, im.size, im.limit)
	}
	if err != nil {
		return err
	}
	im.texture = t
	im.Header = Header{
		Container: im.Container, FileFormat: t.File, Format: t.Format, Array: t.Array, Warning: t.Warning,
		Width: t.Width, Height: t.Height, Depth: t.Depth, Layers: t.Layers, Faces: t.Faces, FileLevels: len(t.Levels),
	}
	for i, l := range t.Levels {
		if t.Scheme == stored.BasisLZ {
			im.Payload += l.Length
		} else {
			im.Payload += t.LevelPayload(i)
		}
	}
	if im.basis == nil {
		return im.measure(t.Generate && filterOf(t.Format) != nil)
	}
	im.Basis = Basis{Kind: ETC1S, Channels: content.Channels, SRGB: content.SRGB}
	if content.UASTC {
		im.Basis.Kind = UASTC
	}
	im.FileFormat, im.Format = 0, im.Basis.Targets()[0]
	return im.measure(false)
}

// AsData makes an sRGB texture file give its values as they are stored. It must precede any read.
func (im *Image) AsData() error {
	if im.Basis.Kind != NotBasis {
		im.Basis.SRGB = false
		im.Format = im.Basis.Targets()[0]
		return im.measure(false)
	}
	if plain, err := pixel.ParseFormat(strings.Replace(im.Format.String(), "_SRGB", "_UNORM", 1)); err == nil {
		im.Format = plain
	}
	return nil
}
