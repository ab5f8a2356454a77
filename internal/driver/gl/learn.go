//go:build cgo

package gl

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
)

// abilities are what a context has beyond the core of 3.3.
type abilities struct {
	bufferStorage, textureStorage, multisampleStorage bool
	textureSubImage, texelRanges, images, cubeArrays  bool
	views, stencilViews                               bool
	srgbDecode, debug, copyImage                      bool
}

// limits are the largest textures.
type limits struct {
	flat, cube, volume, layers                 uint32
	colour, depth, integer, storageMultisample uint32 // samples
	texelAlign                                 uint64
}

// offer is a context's version, as 41 for 4.1, and its extensions.
type offer struct {
	version    int
	extensions map[string]bool
}

// never is the version of a feature that only an extension gives.
const never = math.MaxInt

// has reports whether a feature is in the core or an extension, with its entry points.
func (o offer) has(since int, extension string, calls ...string) bool {
	return (o.version >= since || o.extensions["GL_"+extension]) &&
		!slices.ContainsFunc(calls, func(name string) bool { return entryPoints.missing[name] })
}

// compatibility reports whether a context has that profile. One that was made without
// asking for a version may have an empty mask, and show it by the extension alone.
func (o offer) compatibility(profileMask uint32) bool {
	return profileMask&gl.CONTEXT_COMPATIBILITY_PROFILE_BIT != 0 || profileMask == 0 && o.has(never, "ARB_compatibility")
}

// The queries of NVX_gpu_memory_info and ATI_meminfo, which answer in KiB.
const (
	dedicatedMemoryNVX   = 0x9047
	freeMemoryNVX        = 0x9049
	textureFreeMemoryATI = 0x87FC
)

func (d *Driver) learn(version int, versionText string, vram uint64) {
	o := offer{version, map[string]bool{}}
	for i := range d.state.get(gl.NUM_EXTENSIONS) {
		o.extensions[gl.GoStr(gl.GetStringi(gl.EXTENSIONS, i))] = true
	}
	d.can = abilities{
		bufferStorage:      o.has(44, "ARB_buffer_storage", "glBufferStorage"),
		textureStorage:     o.has(42, "ARB_texture_storage", "glTexStorage2D", "glTexStorage3D"),
		multisampleStorage: o.has(43, "ARB_texture_storage_multisample", "glTexStorage2DMultisample", "glTexStorage3DMultisample"),
		textureSubImage:    o.has(45, "ARB_get_texture_sub_image", "glGetTextureSubImage", "glGetCompressedTextureSubImage"),
		texelRanges:        o.has(43, "ARB_texture_buffer_range"),
		images:             o.has(42, "ARB_shader_image_load_store", "glMemoryBarrier"),
		cubeArrays:         o.has(40, "ARB_texture_cube_map_array"),
		copyImage:          o.has(43, "ARB_copy_image", "glCopyImageSubData"),
		views:              o.has(43, "ARB_texture_view", "glTextureView"),
		stencilViews:       o.has(43, "ARB_stencil_texturing"),
		srgbDecode:         o.has(never, "EXT_texture_sRGB_decode"),
		debug:              o.has(43, "KHR_debug", "glDebugMessageCallback", "glDebugMessageControl"),
	}
	get := d.state.get
	getIf := func(known bool, name uint32) uint32 {
		if known {
			return get(name)
		}
		return 0
	}
	align := func(known bool, name uint32) uint64 { return 1 << bits.Len32(max(getIf(known, name), minAlign)-1) }
	d.most = limits{
		flat: get(gl.MAX_TEXTURE_SIZE), cube: get(gl.MAX_CUBE_MAP_TEXTURE_SIZE),
		volume: get(gl.MAX_3D_TEXTURE_SIZE), layers: get(gl.MAX_ARRAY_TEXTURE_LAYERS),
		colour: get(gl.MAX_COLOR_TEXTURE_SAMPLES), depth: get(gl.MAX_DEPTH_TEXTURE_SAMPLES), integer: get(gl.MAX_INTEGER_SAMPLES),
		storageMultisample: getIf(d.can.images, gl.MAX_IMAGE_SAMPLES),
		texelAlign:         align(d.can.texelRanges, gl.TEXTURE_BUFFER_OFFSET_ALIGNMENT),
	}

	// ATI_meminfo tells only what is free, which this early is nearly all.
	reported := cmp.Or(getIf(o.has(never, "NVX_gpu_memory_info"), dedicatedMemoryNVX), getIf(o.has(never, "ATI_meminfo"), textureFreeMemoryATI))
	size := cmp.Or(vram, uint64(reported)<<10, DefaultVRAM)
	d.info = driver.Info{
		Name: gl.GoStr(gl.GetString(gl.RENDERER)), API: driver.OpenGL, Version: versionText,
		Heaps: []driver.Heap{{Size: size, DeviceLocal: true}, {Size: max(size, DefaultVRAM)}},
		Types: memoryTypes(d.can.bufferStorage),
		Limits: driver.Limits{
			Granularity: 1, Atom: 1, MaxAllocations: math.MaxUint32, MaxAllocationSize: maxSize,
			UniformAlign: align(true, gl.UNIFORM_BUFFER_OFFSET_ALIGNMENT),
			StorageAlign: align(o.has(43, "ARB_shader_storage_buffer_object"), gl.SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
		},
		RenderThreadOnly: true,
		NoLastingMaps:    !d.can.bufferStorage,
		Labels:           o.has(43, "KHR_debug", "glObjectLabel"),
		// A guess must not refuse what a profile allows, and what a vendor reports
		// may be only an integrated GPU's carve-out.
		Boundless: vram == 0,
	}

	switch {
	case o.has(45, "KHR_robustness", "glGetGraphicsResetStatus"):
		d.resetStatus = gl.GetGraphicsResetStatus
	case o.has(never, "ARB_robustness", "glGetGraphicsResetStatusARB"):
		d.resetStatus = gl.GetGraphicsResetStatusARB
	}
	if getIf(d.resetStatus != nil, gl.RESET_NOTIFICATION_STRATEGY) != gl.LOSE_CONTEXT_ON_RESET {
		d.resetStatus = nil
	}
	d.freeQuery = freeMemoryQuery(o)
	d.state.learn(o)
	d.formats = learnFormats(o)
}
