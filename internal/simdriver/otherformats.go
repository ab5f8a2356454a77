package simdriver

// The formats of the drivers that internal/dev/realdriver/arm64 runs.

const (
	floats32 = "R32*_SFLOAT"
	snorms   = "R*_SNORM"
)

// v3dvFormats are what v3dv of Mesa 25.0 answers on a Raspberry Pi 4.
var v3dvFormats = []formatRow{
	{colour | storage | x4, plainColours + " *A8_SRGB"},
	{colour | x4, "*_PACK16"},
	{readOnly | storage, snorms + " R16*_UNORM"},
	{integers | x4, plainIntegers + " " + floats32 + " D16_UNORM D32_SFLOAT"},
	{sampled | target | volume | x4, "*D24_*"},
	{readOnly, "E5B9G9R9_* BC[123]_* ASTC_* " + etc2},
	{0, threeChannels + " B5*"},
}

// turnipFormats are what turnip of Mesa 25.0 answers, on an Adreno with so many samples at most.
func turnipFormats(samples Features) []formatRow {
	return []formatRow{
		{colour | storage | samples, plainColours + " *_SRGB"},
		{colour | samples, "*_PACK16"},
		{integers | samples, plainIntegers},
		{colour | storage | x2 | x4, "R32G32B32A32_SFLOAT"},
		{integers | x2 | x4, "R32G32B32A32_*INT"},
		{depth | storage | samples, depths},
		{readOnly, "E5B9G9R9_* *_BLOCK"},
		{0, threeChannels},
	}
}

// panvkFormats are what panvk of Mesa 25.0 answers on a Mali-G52 that was built without BC.
var panvkFormats = []formatRow{
	{colour | storage | x4, plainColours + " *_SRGB"},
	{readOnly | mips | storage, snorms},
	{integers | x4, plainIntegers},
	{depth | storage | volume | x4, depths + " E5B9G9R9_*"},
	{readOnly | storage, "ASTC_* " + etc2},
	{0, "R8G8B8_* B8G8R8_* R16G16B16_* *A1_UNORM_PACK16"},
}

// nvkFormats are what NVK of Mesa 25.0 answers on Kepler, Maxwell, Turing and Ada.
var nvkFormats = []formatRow{
	{colour | storage | upTo8 | storageSamples, plainColours},
	{integers | upTo8 | storageSamples, plainIntegers},
	{readOnly, "*_PACK16 R8_SRGB E5B9G9R9_* BC*"},
	{colour | upTo8, "R5G6B5_* A1R5G5B5_* *A8_SRGB A2R10G10B10_UNORM_PACK32"},
	{depth | volume | upTo8, depths},
	{0, threeChannels + " *A1_UNORM_PACK16"},
}

// tegraFormats are what a Tegra's Maxwell has and a card's lacks. NVK was run on cards alone.
var tegraFormats = []formatRow{{readOnly, "ASTC_* " + etc2}}
