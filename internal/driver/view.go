package driver

import (
	"slices"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// The bits of Spec.VulkanFlags that decide which views a texture can have.
const (
	MutableFormat  = 0x8     // VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT
	SlicesAsLayers = 0x20    // VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT
	BlocksAsTexels = 0x80    // VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT
	ExtendedUsage  = 0x100   // VK_IMAGE_CREATE_EXTENDED_USAGE_BIT
	SliceAsFlat    = 0x20000 // VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT
)

// View is a part of a native texture, as shaders or a framebuffer are to see it. No field is left to a default.
type View struct {
	Format        pixel.Format
	Level, Levels uint32 // of the native object
	Layer, Layers uint32 // or the slices of a volume, unless Shape is Volume
	Plane         Plane
	Shape         Shape
	// Swizzle has, for each channel that a shader reads, 0 to leave it alone, or else 1 + an index in Channels.
	Swizzle [4]uint8
}

// Channels are what a View's Swizzle chooses from, in the order of VkComponentSwizzle.
const Channels = "01rgba"

// WholeView returns the view that comes with a texture.
func (s *Spec) WholeView() View {
	v := View{Format: s.Format, Levels: uint32(s.Levels), Layers: s.Layers, Shape: s.Shape}
	// A shader sees one plane.
	if s.Usage&(Sampled|Storage|InputAttachment) != 0 && s.Format.Plane(1) != 0 {
		v.Plane = FirstPlane
	}
	if formats.Planar(s.Format) {
		v.Format = s.Format.Plane(0)
	}
	return v
}

// Reinterprets reports whether the bytes of the texture could be taken for those of another format.
func (s *Spec) Reinterprets(as pixel.Format) bool {
	f := s.Format
	_, _, have := f.Block()
	_, _, want := as.Block()
	switch {
	case have != want || s.DepthOrStencil() || as.HasDepth() || as.HasStencil() || formats.Planar(f) || formats.Planar(as):
		return false
	case as.Compressed():
		// Each compressed format has one twin, and the two are numbered in a row.
		return f.Compressed() && (f-pixel.BC1RGB)/2 == (as-pixel.BC1RGB)/2
	}
	return !f.Compressed() || s.VulkanFlags&BlocksAsTexels != 0
}

// Allows reports whether the texture was made for views of another format.
func (s *Spec) Allows(as pixel.Format) bool {
	if s.ViewFormats[0] != 0 {
		return slices.Contains(s.ViewFormats[:], as)
	}
	return s.VulkanFlags&(MutableFormat|BlocksAsTexels) != 0 && s.Reinterprets(as)
}
