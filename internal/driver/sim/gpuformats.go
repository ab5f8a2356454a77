package sim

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
	plainIntegers = "R8*INT R16*INT R32*INT A2*_UINT_PACK32"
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
	{sampled | target | storage | upTo8 | storageSamples, "S8_UINT"},
	{storage | volume, "R64_*"},
	{sampled, "G8_B8R8_*"},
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
	{sampled | target | upTo16, "S8_UINT"},
	{sampled | filter, "G8_B8R8_*"},
}

// skylakeFormats are where it answers otherwise on Skylake.
var skylakeFormats = []formatRow{
	{readOnly | mips, "R32G32B32_SFLOAT"},
	{0, "*A1_UNORM_PACK16"},
}

// v3dvFormats are what v3dv of Mesa 25.0 answers on a Raspberry Pi 4.
var v3dvFormats = []formatRow{
	{colour | storage | x4, plainColours + " *A8_SRGB"},
	{colour | x4, "*_PACK16"},
	{readOnly | storage, "R*_SNORM R16*_UNORM"},
	{integers | x4, plainIntegers + " R32*_SFLOAT D16_UNORM D32_SFLOAT"},
	{sampled | target | volume | x4, "*D24_*"},
	{readOnly, "E5B9G9R9_* BC[123]_* ASTC_* " + etc2},
	{0, threeChannels + " B5*"},
}

// The rest are from the report that each layout cites. A report gives sample counts for the
// device and not by format, and does not say what a volume can have: here, all but depth.

var maliFormats = []formatRow{
	{colour | storage | x4, plainColours + " *A8_SRGB"},
	{integers | x4, plainIntegers + " R16G16*NORM"},
	{sampled | volume, "R8_SRGB R8G8_SRGB " + threeChannels},
	{colour | x4, "R8G8B8_UNORM B8G8R8_UNORM R16G16B16_SFLOAT"},
	{readOnly | mips, "R8G8B8_SRGB B8G8R8_SRGB"},
	{readOnly, "R8G8B8_SNORM R32G32B32_SFLOAT E5B9G9R9_* ASTC_* " + etc2},
	{depth | x4, "D16_UNORM D32_SFLOAT D24_* X8_D24_*"},
}

var adreno650Formats = []formatRow{
	{colour | storage | x2 | x4, plainColours},
	{integers | x2 | x4, plainIntegers},
	{colour | x2 | x4, "*_PACK16 *_SRGB B8G8R8A8_UNORM A2R10*"},
	{depth | x2 | x4, depths},
	{sampled | target | x2 | x4, "D32_SFLOAT_S8_UINT"},
	{readOnly, "R8_SRGB E5B9G9R9_* *_BLOCK"},
	{0, threeChannels},
}

// adreno740Formats are where its colour formats differ. Its depth formats and sample counts are taken to be the 650's.
var adreno740Formats = []formatRow{
	{colour | storage | x2 | x4, "B8G8R8A8_UNORM A2R10*"},
	{colour | x2 | x4, "R8_SRGB E5B9G9R9_*"},
}

// appleFormats have the sample counts that Apple's GPUs are known for.
var appleFormats = []formatRow{
	{colour | storage | x2 | x4, plainColours + " *_SRGB E5B9G9R9_*"},
	{integers | x2 | x4, plainIntegers},
	{colour | x2 | x4, "*_PACK16"},
	{depth | x2 | x4, "D16_* D32_*"},
	{readOnly, "B*_PACK16 *_BLOCK"},
	{0, threeChannels},
}

var tegraFormats = []formatRow{
	{colour | storage | upTo8 | storageSamples, plainColours},
	{integers | upTo8 | storageSamples, plainIntegers},
	{readOnly, "*_PACK16 R8_SRGB E5B9G9R9_* *_BLOCK"},
	{colour | upTo8, "R5G6B5_* A1R5G5B5_* *A8_SRGB A2R10*"},
	{depth | upTo8, depths},
	{0, threeChannels},
}

// geForceFormats are not from a report: they take from the Tegra's what NVIDIA's desktop GPUs are known to lack.
var geForceFormats = []formatRow{{0, "ASTC_* " + etc2}}
