package simdriver

// Sets of features that many formats share.
const (
	readOnly = sampled | filter | volume
	colour   = readOnly | mips | target
	integers = sampled | volume | target | storage
	depth    = sampled | filter | target
	upTo8    = x2 | x4 | x8
	upTo16   = upTo8 | x16
)

// Sets of formats that GPUs treat alike.
const (
	plainColours  = "R*_UNORM R*_SNORM R*_SFLOAT B8G8R8A8_UNORM *_UNORM_PACK16 A2*_UNORM_PACK32 B10G11R11_*"
	plainIntegers = "R*INT A2*_UINT_PACK32"
	threeChannels = "R8G8B8_* B8G8R8_* R16G16B16_* R32G32B32_*"
	depths        = "D* X8_D24_*"
	etc2          = "ETC2_* EAC_*"
)

// radvFormats are what RADV of Mesa 22.3 answers on Van Gogh and Navi 21.
var radvFormats = []formatRow{
	{colour | storage | upTo8 | storageSamples, plainColours},
	{integers | upTo8 | storageSamples, plainIntegers},
	{colour | upTo8, "*_SRGB"},
	{readOnly | storage | target | upTo8 | storageSamples, "E5B9G9R9_*"},
	{depth | storage | upTo8 | storageSamples, "D16_UNORM D32_SFLOAT"},
	{depth | upTo8, "D32_SFLOAT_S8_UINT"},
	{readOnly, "BC*"},
	{0, threeChannels},
}

// anvFormats are what ANV of Mesa 22.3 answers on Tiger Lake.
var anvFormats = []formatRow{
	{colour | storage | upTo16, plainColours},
	{integers | upTo16, plainIntegers},
	{colour | upTo16, "*A8_SRGB *A4_UNORM_PACK16 *A1_UNORM_PACK16 R16G16B16_SFLOAT R32G32B32_SFLOAT"},
	{readOnly | mips, "R8G8B8_UNORM R8G8B8_SRGB R16G16B16_UNORM"},
	{readOnly, "R8_SRGB R8G8B8_SNORM R16G16B16_SNORM E5B9G9R9_* *_BLOCK"},
	{sampled | volume, "R8G8B8_*INT R16G16B16_*INT R32G32B32_*INT"},
	{depth | volume | upTo16, depths},
}

// skylakeFormats are where it answers otherwise on Skylake.
var skylakeFormats = []formatRow{
	{readOnly | mips, "R32G32B32_SFLOAT"},
	{0, "*A1_UNORM_PACK16"},
}
