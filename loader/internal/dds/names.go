package dds

import "fmt"

// dxgiNames has the formats that are not read.
var dxgiNames = map[uint32]string{
	0: "UNKNOWN", 19: "R32G8X24_TYPELESS", 20: "D32_FLOAT_S8X24_UINT", 21: "R32_FLOAT_X8X24_TYPELESS", 22: "X32_TYPELESS_G8X24_UINT",
	44: "R24G8_TYPELESS", 45: "D24_UNORM_S8_UINT", 46: "R24_UNORM_X8_TYPELESS", 47: "X24_TYPELESS_G8_UINT",
	66: "R1_UNORM", 68: "R8G8_B8G8_UNORM", 69: "G8R8_G8B8_UNORM", 89: "R10G10B10_XR_BIAS_A2_UNORM",
	100: "AYUV", 101: "Y410", 102: "Y416", 103: "NV12", 104: "P010", 105: "P016", 106: "420_OPAQUE", 107: "YUY2",
	108: "Y210", 109: "Y216", 110: "NV11", 111: "AI44", 112: "IA44", 113: "P8", 114: "A8P8", 130: "P208", 131: "V208", 132: "V408",
}

func dxgiName(format uint32) string {
	if name, ok := dxgiNames[format]; ok {
		return "the format DXGI_FORMAT_" + name
	}
	return fmt.Sprintf("an unknown DXGI format (%d)", format)
}

// d3dNames has the numbers in a FourCC's place that are not read.
var d3dNames = map[byte]string{
	40: "A8P8", 41: "P8", 61: "L6V5U5", 62: "X8L8V8U8", 67: "A2W10V10U10", 70: "D16_LOCKABLE", 71: "D32", 73: "D15S1",
	75: "D24S8", 77: "D24X8", 79: "D24X4S4", 80: "D16", 82: "D32F_LOCKABLE", 83: "D24FS8", 84: "D32_LOCKABLE", 85: "S8_LOCKABLE",
	117: "CxV8U8", 118: "A1", 119: "A2B10G10R10_XR_BIAS",
}

func fourCCName(code [4]byte) string {
	if name, ok := d3dNames[code[0]]; ok && code == [4]byte{code[0]} {
		return "the format D3DFMT_" + name
	}
	return fmt.Sprintf("the FourCC %q", code[:])
}
