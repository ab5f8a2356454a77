package ktx

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// family is a run of format numbers that are not read.
type family struct {
	first, last uint32
	name        string
}

func familyOf(families []family, format uint32) string {
	for _, f := range families {
		if format >= f.first && format <= f.last {
			return f.name
		}
	}
	return ""
}

var vulkanFamilies = []family{
	{1, 1, "R4G4_UNORM_PACK8"},
	{110, 112, "R64"},
	{113, 115, "R64G64"},
	{116, 118, "R64G64B64"},
	{119, 121, "R64G64B64A64"},
	{125, 125, "X8_D24_UNORM_PACK32"},
	{127, 127, "S8_UINT"},
	{128, 128, "D16_UNORM_S8_UINT"},
	{1000054000, 1000054007, "PVRTC"},
	{1000066000, 1000066013, "HDR ASTC"},
	{1000156000, 1000156033, "YCbCr"},
	{1000288000, 1000288029, "3D ASTC"},
	{1000330000, 1000330003, "YCbCr"},
}

// vulkanLayouts each have one number for each of the numeric types, in the same order.
var vulkanLayouts = []family{
	{9, 15, "R8_%s"},
	{16, 22, "R8G8_%s"},
	{23, 29, "R8G8B8_%s"},
	{30, 36, "B8G8R8_%s"},
	{37, 43, "R8G8B8A8_%s"},
	{44, 50, "B8G8R8A8_%s"},
	{51, 57, "A8B8G8R8_%s_PACK32"},
	{58, 63, "A2R10G10B10_%s_PACK32"},
	{64, 69, "A2B10G10R10_%s_PACK32"},
	{70, 75, "R16_%s"},
	{77, 82, "R16G16_%s"},
	{84, 89, "R16G16B16_%s"},
	{91, 96, "R16G16B16A16_%s"},
}

func vulkanName(format uint32) string {
	if f := pixel.Format(format); f.Valid() {
		return "the format " + f.String()
	}
	if name := familyOf(vulkanFamilies, format); name != "" {
		return "the format " + name
	}
	types := [...]string{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SRGB"}
	for _, l := range vulkanLayouts {
		if format >= l.first && format <= l.last {
			return "the format " + fmt.Sprintf(l.name, types[format-l.first])
		}
	}
	return fmt.Sprintf("an unknown VkFormat (%d)", format)
}

var glFamilies = []family{
	{0x86b0, 0x86b1, "FXT1"},
	{0x87ee, 0x87ee, "ATC"},
	{0x87f9, 0x87fa, "3Dc"},
	{0x8a54, 0x8a57, "PVRTC"},
	{0x8b90, 0x8b99, "OES_compressed_paletted_texture"},
	{0x8c00, 0x8c03, "PVRTC"},
	{0x8c70, 0x8c73, "LATC"},
	{0x8c92, 0x8c93, "ATC"},
	{0x9137, 0x9138, "PVRTC"},
	{0x93c0, 0x93c9, "3D ASTC"},
	{0x93e0, 0x93e9, "3D ASTC"},
	{0x93f0, 0x93f1, "PVRTC"},
}

func glName(internal, format, typ uint32) string {
	if name := familyOf(glFamilies, internal); name != "" {
		return "the format " + name
	}
	if f, sized := formats.FromGLInternal(internal); sized {
		return fmt.Sprintf("the format %v, stored with OpenGL's format %#x and type %#x", f, format, typ)
	}
	return fmt.Sprintf("an unknown internal format (%#x, with format %#x and type %#x)", internal, format, typ)
}

const modelUASTCHDR = 167

func modelName(model byte) string {
	const pvrtc, pvrtc2 = 164, 165
	switch model {
	case pvrtc, pvrtc2:
		return "PVRTC"
	case modelUASTCHDR:
		return "UASTC HDR"
	}
	return fmt.Sprintf("an unknown colour model (%d)", model)
}

func schemeName(scheme uint32) string {
	const uastcHDR = 4
	if scheme == uastcHDR {
		return "the supercompression of UASTC HDR 6×6"
	}
	return fmt.Sprintf("supercompression scheme %d", scheme)
}
