package simdriver

// What each built-in layout says of textures. A basis names a driver only if a test compares the
// family with it, and docs/check.md gives the errors that the test measures.
var (
	vanGogh   = gpu{Basis{"amd-vangogh", "RADV of Mesa 22.3 on Van Gogh", 0}, formatTable(radvFormats), TextureLimits{16384, 8192, 8192}}
	navi21    = gpu{Basis{"amd-navi21", "RADV of Mesa 22.3 on Navi 21", 0}, formatTable(radvFormats), TextureLimits{16384, 8192, 8192}}
	tigerLake = gpu{Basis{"intel-gen12", "ANV of Mesa 22.3 on Tiger Lake", 0}, formatTable(anvFormats), commonLimits}
	skylake   = gpu{Basis{"intel-gen9", "ANV of Mesa 22.3 on Skylake", 0}, formatTable(anvFormats, skylakeFormats), commonLimits}

	appleM1    = gpu{Basis{}, nil, commonLimits}
	maliG52    = gpu{Basis{}, nil, commonLimits}
	kepler     = gpu{Basis{}, nil, commonLimits}
	turing     = gpu{Basis{}, nil, commonLimits}
	ada        = gpu{Basis{}, nil, commonLimits}
	tegraX1    = gpu{Basis{}, nil, commonLimits}
	adreno650  = gpu{Basis{}, nil, commonLimits}
	adreno740  = gpu{Basis{}, nil, commonLimits}
	videoCore6 = gpu{Basis{}, nil, commonLimits}
)
