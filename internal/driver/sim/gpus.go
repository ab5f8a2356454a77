package sim

// What each built-in layout says of textures. A basis names a driver only if a test compares the
// family with it, and docs/check.md gives the errors that the test measures. The sparse address space is
// that of the layout's report, if that has standard tiles and a queue that binds.
var (
	vanGogh   = gpu{Basis{"amd-vangogh", "RADV of Mesa 22.3 on Van Gogh", 0}, formatTable(radvFormats), TextureLimits{16384, 8192, 8192}, 0xffff_fffc}
	navi21    = gpu{Basis{"amd-navi21", "RADV of Mesa 22.3 on Navi 21", 0}, formatTable(radvFormats), TextureLimits{16384, 8192, 8192}, 0x7ff9_0000_0000}
	tigerLake = gpu{Basis{"intel-gen12", "ANV of Mesa 22.3 on Tiger Lake", 0}, formatTable(anvFormats), commonLimits, 0xfff_0000_0000}
	skylake   = gpu{Basis{"intel-gen9", "ANV of Mesa 22.3 on Skylake", 0}, formatTable(anvFormats, skylakeFormats), commonLimits, 0}

	videoCore6 = gpu{Basis{"broadcom-v3d", "v3dv of Mesa 25.0 on a Raspberry Pi 4", 0}, formatTable(v3dvFormats), TextureLimits{4096, 4096, 2048}, 0}

	// These have the formats of the driver that the GPU ships with, since that is what a game meets.
	appleM1   = gpu{Basis{}, formatTable(appleFormats), commonLimits, 0}
	maliG52   = gpu{notShipped("mali-bifrost", "panvk", "Arm"), formatTable(maliFormats), TextureLimits{8192, 4096, 256}, 0}
	adreno650 = gpu{notShipped("adreno-650", "turnip", "Qualcomm"), formatTable(adreno650Formats), commonLimits, 0}
	adreno740 = gpu{notShipped("adreno-740", "turnip", "Qualcomm"), formatTable(adreno650Formats, adreno740Formats), commonLimits, 0xffff_ffff}
	tegraX1   = gpu{nvk, formatTable(tegraFormats), commonLimits, 0xff_ffff_ffff}
	kepler    = gpu{nvk, formatTable(tegraFormats, geForceFormats), commonLimits, 0xff_ffff_ffff}
	turing    = gpu{nvk, formatTable(tegraFormats, geForceFormats), TextureLimits{32768, 16384, 2048}, 1 << 40}
	ada       = turing

	nvk = notShipped("nvidia", "NVK", "NVIDIA")
)

// notShipped is the basis of a layout whose GPU ships with its vendor's driver, but whose family was compared with Mesa's.
// The two tile alike, but each chooses what to compress and pad. Nobody has measured how far apart that puts them.
func notShipped(family, driver, vendor string) Basis {
	return Basis{family, driver + " of Mesa 25.0, not " + vendor + "'s own driver", UnverifiedMargin}
}
