package check

import (
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/pixel"
)

// This file tells which parts a Manager would share, and which it would report as duplicates, without making their content.

// shareKey is equal for parts that can be one resource: they have equal content, format and shape.
type shareKey struct {
	class   class
	stored  pixel.Format // what the bytes of class mean, in any colour space
	read    pixel.Format
	dropped int
	asData  bool // class is that of the content as colour
	moved   bool // its alpha may become green, unlike that of the same texels in RGBA
	desc    resmgr.TextureDesc
}

func (s *shipped) shareKey() shareKey {
	key := shareKey{class: s.class(), stored: asLinear(s.Format), read: s.plan.Read, dropped: s.plan.Dropped, desc: s.plan.TextureDesc}
	key.desc.Name, key.desc.Category = "", ""
	key.moved = s.shipping.GreyAlpha && s.plan.Format != s.plan.Read
	// Colour and data of 8 bits differ only in their smaller levels.
	topAlone := s.plan.Levels == 1 && s.plan.Dropped == 0 && asLinear(s.Format) == pixel.RGBA8
	switch {
	case topAlone && s.digest.Top != [16]byte{}:
		key.class = class{sum: s.digest.Top}
	case !s.plan.Data || !s.shipping.Picture || s.Linear:
	case s.asData != nil:
		key.class = s.asData.class()
	default:
		key.asData = true
	}
	return key
}

// bytesKey is equal for parts that give a Manager the same bytes, in whatever format and shape. It is a shareKey without what changes no byte.
func (s *shipped) bytesKey() shareKey {
	key, p := s.shareKey(), s.plan
	held := s.FileLevels
	if s.shipping.Picture {
		held = s.Levels // its class covers them all
	}
	decodesASTC := strings.HasPrefix(s.Format.String(), "ASTC") && s.Targets == nil && !p.Read.Compressed()
	switch {
	case p.Dropped+p.Levels > held || decodesASTC || p.Read.SRGB() != p.Format.SRGB():
		// Texels are computed, in a way that depends on the colour space.
	case s.Targets == nil && p.Format == p.Read && asLinear(p.Read) == asLinear(s.Format) && p.Dropped == 0 && p.Levels == s.Levels:
		return shareKey{class: key.class, asData: key.asData}
	default:
		key.read, key.desc.Format = asLinear(key.read), asLinear(key.desc.Format)
	}
	return key
}

func asLinear(f pixel.Format) pixel.Format { return shipping.InColourSpace(f, false) }
