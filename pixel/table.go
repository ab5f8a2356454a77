package pixel

// Colour formats of whole channels. No suffix means unsigned normalised; F is float, UI and I are integers.
const (
	R8          Format = 9
	R8SNorm     Format = 10
	R8UI        Format = 13
	R8I         Format = 14
	R8SRGB      Format = 15
	R16         Format = 70
	R16SNorm    Format = 71
	R16UI       Format = 74
	R16I        Format = 75
	R16F        Format = 76
	R32UI       Format = 98
	R32I        Format = 99
	R32F        Format = 100
	R64UI       Format = 110
	R64I        Format = 111
	RG8         Format = 16
	RG8SNorm    Format = 17
	RG8UI       Format = 20
	RG8I        Format = 21
	RG8SRGB     Format = 22
	RG16        Format = 77
	RG16SNorm   Format = 78
	RG16UI      Format = 81
	RG16I       Format = 82
	RG16F       Format = 83
	RG32UI      Format = 101
	RG32I       Format = 102
	RG32F       Format = 103
	RGB8        Format = 23
	RGB8SNorm   Format = 24
	RGB8UI      Format = 27
	RGB8I       Format = 28
	RGB8SRGB    Format = 29
	RGB16       Format = 84
	RGB16SNorm  Format = 85
	RGB16UI     Format = 88
	RGB16I      Format = 89
	RGB16F      Format = 90
	RGB32UI     Format = 104
	RGB32I      Format = 105
	RGB32F      Format = 106
	RGBA8       Format = 37
	RGBA8SNorm  Format = 38
	RGBA8UI     Format = 41
	RGBA8I      Format = 42
	RGBA8SRGB   Format = 43
	RGBA16      Format = 91
	RGBA16SNorm Format = 92
	RGBA16UI    Format = 95
	RGBA16I     Format = 96
	RGBA16F     Format = 97
	RGBA32UI    Format = 107
	RGBA32I     Format = 108
	RGBA32F     Format = 109
	BGR8        Format = 30
	BGR8SRGB    Format = 36
	BGRA8       Format = 44
	BGRA8SRGB   Format = 50
)

// Packed colour formats.
const (
	RGBA4     Format = 2
	BGRA4     Format = 3
	RGB565    Format = 4
	BGR565    Format = 5
	RGB5A1    Format = 6
	BGR5A1    Format = 7
	A1RGB5    Format = 8
	BGR10A2   Format = 58
	RGB10A2   Format = 64
	RGB10A2UI Format = 68
	RG11B10F  Format = 122
	RGB9E5    Format = 123
)

// Depth and stencil formats.
const (
	D16    Format = 124
	D24    Format = 125
	D32F   Format = 126
	S8     Format = 127
	D24S8  Format = 129
	D32FS8 Format = 130
)

// Two-plane YCbCr formats. Their content is all of the luma, and then Cb and Cr
// in pairs, at half the width and half the height. See [Format.Plane].
const (
	NV12 Format = 1000156003
	P010 Format = 1000156013 // each value is the top 10 bits of 16
)

// BCn (S3TC, RGTC and BPTC) block formats.
const (
	BC1RGB     Format = 131
	BC1RGBSRGB Format = 132
	BC1        Format = 133
	BC1SRGB    Format = 134
	BC2        Format = 135
	BC2SRGB    Format = 136
	BC3        Format = 137
	BC3SRGB    Format = 138
	BC4        Format = 139
	BC4SNorm   Format = 140
	BC5        Format = 141
	BC5SNorm   Format = 142
	BC6H       Format = 143
	BC6HSigned Format = 144
	BC7        Format = 145
	BC7SRGB    Format = 146
)

// ETC2 and EAC block formats.
const (
	ETC2RGB8       Format = 147
	ETC2RGB8SRGB   Format = 148
	ETC2RGB8A1     Format = 149
	ETC2RGB8A1SRGB Format = 150
	ETC2RGBA8      Format = 151
	ETC2RGBA8SRGB  Format = 152
	EACR11         Format = 153
	EACR11SNorm    Format = 154
	EACRG11        Format = 155
	EACRG11SNorm   Format = 156
)

// ASTC block formats.
const (
	ASTC4x4       Format = 157
	ASTC4x4SRGB   Format = 158
	ASTC5x4       Format = 159
	ASTC5x4SRGB   Format = 160
	ASTC5x5       Format = 161
	ASTC5x5SRGB   Format = 162
	ASTC6x5       Format = 163
	ASTC6x5SRGB   Format = 164
	ASTC6x6       Format = 165
	ASTC6x6SRGB   Format = 166
	ASTC8x5       Format = 167
	ASTC8x5SRGB   Format = 168
	ASTC8x6       Format = 169
	ASTC8x6SRGB   Format = 170
	ASTC8x8       Format = 171
	ASTC8x8SRGB   Format = 172
	ASTC10x5      Format = 173
	ASTC10x5SRGB  Format = 174
	ASTC10x6      Format = 175
	ASTC10x6SRGB  Format = 176
	ASTC10x8      Format = 177
	ASTC10x8SRGB  Format = 178
	ASTC10x10     Format = 179
	ASTC10x10SRGB Format = 180
	ASTC12x10     Format = 181
	ASTC12x10SRGB Format = 182
	ASTC12x12     Format = 183
	ASTC12x12SRGB Format = 184
)

// The values of these are too large for the table.
var (
	nv12 = traits{"G8_B8R8_2PLANE_420_UNORM", 6, 2, 2, planar}
	p010 = traits{"G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16", 12, 2, 2, planar}
)

var table = [...]traits{
	R8:             {"R8_UNORM", 1, 1, 1, 0},
	R8SNorm:        {"R8_SNORM", 1, 1, 1, 0},
	R8UI:           {"R8_UINT", 1, 1, 1, integer},
	R8I:            {"R8_SINT", 1, 1, 1, integer},
	R8SRGB:         {"R8_SRGB", 1, 1, 1, srgb},
	R16:            {"R16_UNORM", 2, 1, 1, 0},
	R16SNorm:       {"R16_SNORM", 2, 1, 1, 0},
	R16UI:          {"R16_UINT", 2, 1, 1, integer},
	R16I:           {"R16_SINT", 2, 1, 1, integer},
	R16F:           {"R16_SFLOAT", 2, 1, 1, 0},
	R32UI:          {"R32_UINT", 4, 1, 1, integer},
	R32I:           {"R32_SINT", 4, 1, 1, integer},
	R32F:           {"R32_SFLOAT", 4, 1, 1, 0},
	R64UI:          {"R64_UINT", 8, 1, 1, integer},
	R64I:           {"R64_SINT", 8, 1, 1, integer},
	RG8:            {"R8G8_UNORM", 2, 1, 1, 0},
	RG8SNorm:       {"R8G8_SNORM", 2, 1, 1, 0},
	RG8UI:          {"R8G8_UINT", 2, 1, 1, integer},
	RG8I:           {"R8G8_SINT", 2, 1, 1, integer},
	RG8SRGB:        {"R8G8_SRGB", 2, 1, 1, srgb},
	RG16:           {"R16G16_UNORM", 4, 1, 1, 0},
	RG16SNorm:      {"R16G16_SNORM", 4, 1, 1, 0},
	RG16UI:         {"R16G16_UINT", 4, 1, 1, integer},
	RG16I:          {"R16G16_SINT", 4, 1, 1, integer},
	RG16F:          {"R16G16_SFLOAT", 4, 1, 1, 0},
	RG32UI:         {"R32G32_UINT", 8, 1, 1, integer},
	RG32I:          {"R32G32_SINT", 8, 1, 1, integer},
	RG32F:          {"R32G32_SFLOAT", 8, 1, 1, 0},
	RGB8:           {"R8G8B8_UNORM", 3, 1, 1, 0},
	RGB8SNorm:      {"R8G8B8_SNORM", 3, 1, 1, 0},
	RGB8UI:         {"R8G8B8_UINT", 3, 1, 1, integer},
	RGB8I:          {"R8G8B8_SINT", 3, 1, 1, integer},
	RGB8SRGB:       {"R8G8B8_SRGB", 3, 1, 1, srgb},
	RGB16:          {"R16G16B16_UNORM", 6, 1, 1, 0},
	RGB16SNorm:     {"R16G16B16_SNORM", 6, 1, 1, 0},
	RGB16UI:        {"R16G16B16_UINT", 6, 1, 1, integer},
	RGB16I:         {"R16G16B16_SINT", 6, 1, 1, integer},
	RGB16F:         {"R16G16B16_SFLOAT", 6, 1, 1, 0},
	RGB32UI:        {"R32G32B32_UINT", 12, 1, 1, integer},
	RGB32I:         {"R32G32B32_SINT", 12, 1, 1, integer},
	RGB32F:         {"R32G32B32_SFLOAT", 12, 1, 1, 0},
	RGBA8:          {"R8G8B8A8_UNORM", 4, 1, 1, 0},
	RGBA8SNorm:     {"R8G8B8A8_SNORM", 4, 1, 1, 0},
	RGBA8UI:        {"R8G8B8A8_UINT", 4, 1, 1, integer},
	RGBA8I:         {"R8G8B8A8_SINT", 4, 1, 1, integer},
	RGBA8SRGB:      {"R8G8B8A8_SRGB", 4, 1, 1, srgb},
	RGBA16:         {"R16G16B16A16_UNORM", 8, 1, 1, 0},
	RGBA16SNorm:    {"R16G16B16A16_SNORM", 8, 1, 1, 0},
	RGBA16UI:       {"R16G16B16A16_UINT", 8, 1, 1, integer},
	RGBA16I:        {"R16G16B16A16_SINT", 8, 1, 1, integer},
	RGBA16F:        {"R16G16B16A16_SFLOAT", 8, 1, 1, 0},
	RGBA32UI:       {"R32G32B32A32_UINT", 16, 1, 1, integer},
	RGBA32I:        {"R32G32B32A32_SINT", 16, 1, 1, integer},
	RGBA32F:        {"R32G32B32A32_SFLOAT", 16, 1, 1, 0},
	BGR8:           {"B8G8R8_UNORM", 3, 1, 1, 0},
	BGR8SRGB:       {"B8G8R8_SRGB", 3, 1, 1, srgb},
	BGRA8:          {"B8G8R8A8_UNORM", 4, 1, 1, 0},
	BGRA8SRGB:      {"B8G8R8A8_SRGB", 4, 1, 1, srgb},
	RGBA4:          {"R4G4B4A4_UNORM_PACK16", 2, 1, 1, 0},
	BGRA4:          {"B4G4R4A4_UNORM_PACK16", 2, 1, 1, 0},
	RGB565:         {"R5G6B5_UNORM_PACK16", 2, 1, 1, 0},
	BGR565:         {"B5G6R5_UNORM_PACK16", 2, 1, 1, 0},
	RGB5A1:         {"R5G5B5A1_UNORM_PACK16", 2, 1, 1, 0},
	BGR5A1:         {"B5G5R5A1_UNORM_PACK16", 2, 1, 1, 0},
	A1RGB5:         {"A1R5G5B5_UNORM_PACK16", 2, 1, 1, 0},
	BGR10A2:        {"A2R10G10B10_UNORM_PACK32", 4, 1, 1, 0},
	RGB10A2:        {"A2B10G10R10_UNORM_PACK32", 4, 1, 1, 0},
	RGB10A2UI:      {"A2B10G10R10_UINT_PACK32", 4, 1, 1, integer},
	RG11B10F:       {"B10G11R11_UFLOAT_PACK32", 4, 1, 1, 0},
	RGB9E5:         {"E5B9G9R9_UFLOAT_PACK32", 4, 1, 1, 0},
	D16:            {"D16_UNORM", 2, 1, 1, depth},
	D24:            {"X8_D24_UNORM_PACK32", 4, 1, 1, depth},
	D32F:           {"D32_SFLOAT", 4, 1, 1, depth},
	S8:             {"S8_UINT", 1, 1, 1, stencil | integer},
	D24S8:          {"D24_UNORM_S8_UINT", 4, 1, 1, depth | stencil},
	D32FS8:         {"D32_SFLOAT_S8_UINT", 8, 1, 1, depth | stencil},
	BC1RGB:         {"BC1_RGB_UNORM_BLOCK", 8, 4, 4, 0},
	BC1RGBSRGB:     {"BC1_RGB_SRGB_BLOCK", 8, 4, 4, srgb},
	BC1:            {"BC1_RGBA_UNORM_BLOCK", 8, 4, 4, 0},
	BC1SRGB:        {"BC1_RGBA_SRGB_BLOCK", 8, 4, 4, srgb},
	BC2:            {"BC2_UNORM_BLOCK", 16, 4, 4, 0},
	BC2SRGB:        {"BC2_SRGB_BLOCK", 16, 4, 4, srgb},
	BC3:            {"BC3_UNORM_BLOCK", 16, 4, 4, 0},
	BC3SRGB:        {"BC3_SRGB_BLOCK", 16, 4, 4, srgb},
	BC4:            {"BC4_UNORM_BLOCK", 8, 4, 4, 0},
	BC4SNorm:       {"BC4_SNORM_BLOCK", 8, 4, 4, 0},
	BC5:            {"BC5_UNORM_BLOCK", 16, 4, 4, 0},
	BC5SNorm:       {"BC5_SNORM_BLOCK", 16, 4, 4, 0},
	BC6H:           {"BC6H_UFLOAT_BLOCK", 16, 4, 4, 0},
	BC6HSigned:     {"BC6H_SFLOAT_BLOCK", 16, 4, 4, 0},
	BC7:            {"BC7_UNORM_BLOCK", 16, 4, 4, 0},
	BC7SRGB:        {"BC7_SRGB_BLOCK", 16, 4, 4, srgb},
	ETC2RGB8:       {"ETC2_R8G8B8_UNORM_BLOCK", 8, 4, 4, 0},
	ETC2RGB8SRGB:   {"ETC2_R8G8B8_SRGB_BLOCK", 8, 4, 4, srgb},
	ETC2RGB8A1:     {"ETC2_R8G8B8A1_UNORM_BLOCK", 8, 4, 4, 0},
	ETC2RGB8A1SRGB: {"ETC2_R8G8B8A1_SRGB_BLOCK", 8, 4, 4, srgb},
	ETC2RGBA8:      {"ETC2_R8G8B8A8_UNORM_BLOCK", 16, 4, 4, 0},
	ETC2RGBA8SRGB:  {"ETC2_R8G8B8A8_SRGB_BLOCK", 16, 4, 4, srgb},
	EACR11:         {"EAC_R11_UNORM_BLOCK", 8, 4, 4, 0},
	EACR11SNorm:    {"EAC_R11_SNORM_BLOCK", 8, 4, 4, 0},
	EACRG11:        {"EAC_R11G11_UNORM_BLOCK", 16, 4, 4, 0},
	EACRG11SNorm:   {"EAC_R11G11_SNORM_BLOCK", 16, 4, 4, 0},
	ASTC4x4:        {"ASTC_4x4_UNORM_BLOCK", 16, 4, 4, 0},
	ASTC4x4SRGB:    {"ASTC_4x4_SRGB_BLOCK", 16, 4, 4, srgb},
	ASTC5x4:        {"ASTC_5x4_UNORM_BLOCK", 16, 5, 4, 0},
	ASTC5x4SRGB:    {"ASTC_5x4_SRGB_BLOCK", 16, 5, 4, srgb},
	ASTC5x5:        {"ASTC_5x5_UNORM_BLOCK", 16, 5, 5, 0},
	ASTC5x5SRGB:    {"ASTC_5x5_SRGB_BLOCK", 16, 5, 5, srgb},
	ASTC6x5:        {"ASTC_6x5_UNORM_BLOCK", 16, 6, 5, 0},
	ASTC6x5SRGB:    {"ASTC_6x5_SRGB_BLOCK", 16, 6, 5, srgb},
	ASTC6x6:        {"ASTC_6x6_UNORM_BLOCK", 16, 6, 6, 0},
	ASTC6x6SRGB:    {"ASTC_6x6_SRGB_BLOCK", 16, 6, 6, srgb},
	ASTC8x5:        {"ASTC_8x5_UNORM_BLOCK", 16, 8, 5, 0},
	ASTC8x5SRGB:    {"ASTC_8x5_SRGB_BLOCK", 16, 8, 5, srgb},
	ASTC8x6:        {"ASTC_8x6_UNORM_BLOCK", 16, 8, 6, 0},
	ASTC8x6SRGB:    {"ASTC_8x6_SRGB_BLOCK", 16, 8, 6, srgb},
	ASTC8x8:        {"ASTC_8x8_UNORM_BLOCK", 16, 8, 8, 0},
	ASTC8x8SRGB:    {"ASTC_8x8_SRGB_BLOCK", 16, 8, 8, srgb},
	ASTC10x5:       {"ASTC_10x5_UNORM_BLOCK", 16, 10, 5, 0},
	ASTC10x5SRGB:   {"ASTC_10x5_SRGB_BLOCK", 16, 10, 5, srgb},
	ASTC10x6:       {"ASTC_10x6_UNORM_BLOCK", 16, 10, 6, 0},
	ASTC10x6SRGB:   {"ASTC_10x6_SRGB_BLOCK", 16, 10, 6, srgb},
	ASTC10x8:       {"ASTC_10x8_UNORM_BLOCK", 16, 10, 8, 0},
	ASTC10x8SRGB:   {"ASTC_10x8_SRGB_BLOCK", 16, 10, 8, srgb},
	ASTC10x10:      {"ASTC_10x10_UNORM_BLOCK", 16, 10, 10, 0},
	ASTC10x10SRGB:  {"ASTC_10x10_SRGB_BLOCK", 16, 10, 10, srgb},
	ASTC12x10:      {"ASTC_12x10_UNORM_BLOCK", 16, 12, 10, 0},
	ASTC12x10SRGB:  {"ASTC_12x10_SRGB_BLOCK", 16, 12, 10, srgb},
	ASTC12x12:      {"ASTC_12x12_UNORM_BLOCK", 16, 12, 12, 0},
	ASTC12x12SRGB:  {"ASTC_12x12_SRGB_BLOCK", 16, 12, 12, srgb},
}
