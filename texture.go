package resmgr

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// AllLevels as TextureDesc.Levels asks for the full mip chain.
const AllLevels = -1

// TextureDesc describes a texture. Depth, Layers, Levels and Samples default to 1.
type TextureDesc struct {
	Name     string
	Category string

	Format        pixel.Format
	Width, Height int
	Depth         int // above 1, a 3D texture
	Layers        int // above 1, an array; of a cube array, the number of cubes
	Levels        int
	Samples       int // above 1, a multisampled RenderTarget

	Cube  bool
	Array bool // an array even with one layer

	// Usage is Sampled, Storage and RenderTarget in any mix. The default is
	// Sampled, and for a multisampled texture RenderTarget.
	Usage Usage
	// ViewFormats are the other formats that a View may have, such as RGBA8SRGB for RGBA8.
	// Each has blocks of the same size as Format's. Zeros stand for none.
	ViewFormats [3]pixel.Format
	// VulkanUsage and VulkanFlags are further VkImageUsageFlags and VkImageCreateFlags, beside those
	// that the other fields give. OpenGL ignores them. A further usage may write the texture, as Storage does.
	VulkanUsage, VulkanFlags uint32
	// GenerateMips says that content is given for level 0 only, and that the GPU
	// is to filter the other levels from it. It also allows Manager.GenerateMips.
	// With it, Levels defaults to the full chain.
	GenerateMips bool
	// Immutable promises that nothing writes the texture after it is made. Those
	// that are made from the same content, and alike in all but name and category,
	// are then held once.
	Immutable bool
	// Movable lets BeginFrame move the texture to defragment memory. Its handle
	// stays, but its native object changes: see Manager.Changed.
	Movable bool
	// Evictable lets the Manager take levels out of VRAM when that is short, and
	// bring them back when they are used. It implies Movable.
	Evictable bool
	// Priority orders evictions: resources of a lower one go first.
	Priority int8
	// Pool, if set, is the custom pool of the Manager's Allocator to take memory from.
	Pool *device.Pool
	// Export gives the texture memory of its own, which Manager.Export can share by that type of handle.
	Export device.HandleType
	// AllocateNext also gives it memory of its own, and is as in device.AllocOptions.
	// The chain must last until the texture is no longer Pending.
	AllocateNext uintptr
}

// Region is a box of texels in one level of a texture. A Width, Height, Depth or
// Layers of zero reaches to the end, so the zero Region is all of level 0.
// In a compressed format it starts on a block, and ends on one or at the edge.
type Region struct {
	Level                int
	X, Y, Z              int
	Width, Height, Depth int
	Layer, Layers        int // a cube has six: +X, -X, +Y, -Y, +Z, -Z
	// Plane is 0 for luma or depth, and 1 for chroma or stencil, in a format that has both.
	// The box is then in that plane's texels, and the bytes in the format that pixel.Format.Plane gives.
	Plane int
}

// Supports returns nil if the device and the profile allow such a texture, and else the reason. It ignores the budget.
func (m *Manager) Supports(desc TextureDesc) error {
	var c engine.Creation
	if err := desc.prepare(&c); err != nil {
		return err
	}
	if err := m.prepareExternal(&c, desc.Export, nil, desc.AllocateNext); err != nil {
		return err
	}
	return m.engine.Core().Supports(&c.Spec)
}

// Filters reports whether a sampler can filter a format linearly, if the device Supports it.
func (m *Manager) Filters(f pixel.Format) bool {
	return driver.Filters(m.engine.Core().Driver, f)
}

// NewTexture makes a texture. The pixels are tightly packed, largest level
// first, and within a level by layer, face, slice and row. A planar format has
// one plane after the other. With nil pixels the content is undefined until it is written.
func (m *Manager) NewTexture(desc TextureDesc, pixels []byte) (Texture, error) {
	return m.newTexture(&desc, pixels, nil)
}

// NewTextureFrom is NewTexture with the pixels read from a Source.
func (m *Manager) NewTextureFrom(desc TextureDesc, src Source) (Texture, error) {
	if src == nil {
		return Texture{}, memory.About(report.Texture, desc.Name, errNilSource)
	}
	return m.newTexture(&desc, nil, src)
}

// VirtualDesc describes a virtual texture: a sampled 2D texture or array, of which only the tiles that are asked for are resident.
type VirtualDesc struct {
	Name     string
	Category string

	Format        pixel.Format
	Width, Height int // at most 65,536
	Layers        int // the default is 1
	// Levels defaults to the full chain. The coarsest is always resident.
	Levels int
	// Priority orders evictions: resources of a lower one go first.
	Priority int8
	// Repeat says that its sampler repeats, and does not clamp to the edge.
	Repeat bool
	// Atlas keeps its tiles in an atlas even where the device could bind them sparsely.
	Atlas bool

	// Set one of Source and Read. Either is called from several goroutines at once, until soon after the texture is released.
	// Source has all the texels, packed as for NewTexture.
	Source Source
	// Read fills dst with the tightly packed texels of a region, which lies in one level and layer. It must not keep dst.
	Read func(dst []byte, r Region) error
}

// NewVirtualTexture makes a texture whose tiles are read when shaders or Request ask for them. It reads only the
// coarsest levels now. Sample it through UseVirtual. It cannot be written, read back, viewed, pinned or replaced.
func (m *Manager) NewVirtualTexture(desc VirtualDesc) (Texture, error) {
	var c engine.Creation
	stack.Capture(&c.At)
	texels := TextureDesc{
		Name: desc.Name, Category: desc.Category, Priority: desc.Priority, Format: desc.Format,
		Width: desc.Width, Height: desc.Height, Layers: desc.Layers, Levels: cmp.Or(desc.Levels, AllLevels), Array: true,
	}
	how := engine.Tiling{Repeat: desc.Repeat, Atlas: desc.Atlas}
	err := texels.prepare(&c)
	switch {
	case err != nil:
	case (desc.Source == nil) == (desc.Read == nil):
		err = invalid("Source and Read", "set one of them, and only one")
	case desc.Source != nil:
		how.Read = engine.PiecesOf(desc.Source, c.Spec)
	default:
		how.Read = func(dst []byte, r engine.Region) error { return desc.Read(dst, Region(r)) }
	}
	var h registry.Handle
	if err == nil {
		h, err = m.engine.CreateVirtual(&c, how)
	}
	if err != nil {
		return Texture{}, memory.About(report.Texture, desc.Name, err)
	}
	return Texture{h}, nil
}

// prepare checks the descriptor, and describes the resource to the engine.
func (d *TextureDesc) prepare(c *engine.Creation) error {
	c.Label, c.Pool = registry.Label{Name: d.Name, Category: d.Category}, (*memory.Pool)(d.Pool)
	c.Traits = engine.Traits{Immutable: d.Immutable, Movable: d.Movable || d.Evictable, Evictable: d.Evictable, Priority: d.Priority}
	return d.resolve(&c.Spec)
}

func (m *Manager) newTexture(desc *TextureDesc, content []byte, src Source) (Texture, error) {
	var req lane.Request
	stack.Capture(&req.At)
	if content == nil && src == nil {
		req.Key = desc.plainKey()
	}
	if req.Key != (lane.Key{}) {
		req.Label = registry.Label{Name: desc.Name, Category: desc.Category}
		if h, ok := m.engine.CreatePlain(&req); ok {
			return Texture{h}, nil
		}
	}
	return m.createTexture(desc, content, src, &req)
}

// plainKey packs all that decides the spec of a texture that can take the short path. For any other it is zero.
func (d *TextureDesc) plainKey() lane.Key {
	special := d.Pool != nil || d.Immutable || d.Movable || d.Evictable || d.Priority != 0 || d.Export != 0 || d.AllocateNext != 0 ||
		d.VulkanUsage|d.VulkanFlags != 0 || d.ViewFormats != [3]pixel.Format{} || d.Usage&Transient != 0
	levels := d.Levels - AllLevels
	if special || d.Width < 1 || uint(d.Width|d.Height|d.Depth|d.Layers) >= 1<<16 || uint(levels) >= 1<<6 || uint(d.Samples) >= 1<<7 {
		return lane.Key{}
	}
	rest := uint64(d.Depth)<<48 | uint64(d.Layers)<<32 | uint64(d.Usage)<<16 | uint64(levels)<<10 | uint64(d.Samples)<<3
	for bit, set := range [...]bool{d.Cube, d.Array, d.GenerateMips} {
		if set {
			rest |= 1 << bit
		}
	}
	return lane.Key{uint64(d.Width)<<48 | uint64(d.Height)<<32 | uint64(d.Format), rest}
}

func (m *Manager) createTexture(desc *TextureDesc, content []byte, src Source, req *lane.Request) (Texture, error) {
	c := engine.Creation{At: req.At, Key: req.Key}
	var h registry.Handle
	err := desc.prepare(&c)
	if err == nil {
		err = m.prepareExternal(&c, desc.Export, nil, desc.AllocateNext)
	}
	if err == nil {
		h, err = m.engine.Create(&c, content, src)
	}
	if err != nil {
		return Texture{}, memory.About(report.Texture, desc.Name, err)
	}
	return Texture{h}, nil
}

// resolve checks the descriptor and fills in its defaults.
func (d *TextureDesc) resolve(spec *driver.Spec) error {
	depth, layers, levels, samples := cmp.Or(d.Depth, 1), cmp.Or(d.Layers, 1), cmp.Or(d.Levels, 1), cmp.Or(d.Samples, 1)
	const most = math.MaxInt32 / 6
	for _, f := range [...]struct {
		name string
		n    int
	}{{"Width", d.Width}, {"Height", d.Height}, {"Depth", depth}, {"Layers", layers}} {
		if f.n < 1 || f.n > most {
			return invalid(f.name, "%d is not between 1 and %d", f.n, most)
		}
	}
	full := pixel.MaxLevels(d.Width, d.Height, depth)
	if levels == AllLevels || d.Levels == 0 && d.GenerateMips {
		levels = full
	}
	usage := cmp.Or(d.Usage&^Concurrent, Sampled)
	if d.Usage&^Concurrent == 0 && samples > 1 {
		usage = RenderTarget
	}
	array, f := d.Array || layers > 1, d.Format
	switch {
	case !f.Valid():
		return invalid("Format", "%d is none of package pixel's formats", uint32(f))
	case levels < 1 || levels > full:
		return invalid("Levels", "%d×%d×%d texels have 1 to %d levels, not %d", d.Width, d.Height, depth, full, levels)
	case samples < 1 || samples > 64 || bits.OnesCount(uint(samples)) != 1:
		return invalid("Samples", "%d is not a power of two from 1 to 64", samples)
	case usage&^textureUsages != 0:
		return invalid("Usage", "%v is not for a texture", usage&^textureUsages)
	case usage&Transient != 0 && (!driver.Usage(d.Usage).IsTransient() || d.GenerateMips):
		return invalid("Usage", "Transient goes with RenderTarget and nothing else but InputAttachment")
	case usage&(InputAttachment|RenderTarget) == InputAttachment:
		return invalid("Usage", "InputAttachment goes with RenderTarget")
	case d.Cube && d.Width != d.Height:
		return invalid("Cube", "its faces must be square, not %d×%d", d.Width, d.Height)
	case depth > 1 && (d.Cube || array || f.HasDepth() || f.HasStencil()):
		return invalid("Depth", "a 3D texture cannot be a cube or an array, or have a depth format or a stencil")
	case samples > 1 && (levels > 1 || depth > 1 || d.Cube || f.Compressed()):
		return invalid("Samples", "a multisampled texture is 2D and uncompressed, with one level")
	case f.Compressed() && usage != Sampled && d.VulkanFlags&driver.ExtendedUsage == 0:
		return invalid("Usage", "%v is compressed, and can only be Sampled", f)
	case d.GenerateMips && (f.Compressed() || f.HasDepth() || f.Integer() || samples > 1):
		return invalid("GenerateMips", "the GPU cannot filter %v with %d samples; supply every level", f, samples)
	}

	shape := driver.Flat
	switch {
	case d.Cube && array:
		shape, layers = driver.CubeArray, 6*layers
	case d.Cube:
		shape, layers = driver.Cube, 6
	case array:
		shape = driver.Array
	case depth > 1:
		shape = driver.Volume
	}
	size, err := f.TextureSize(d.Width, d.Height, depth, layers, levels)
	if err != nil {
		return invalid("size", "%v", err)
	}
	*spec = driver.Spec{
		Size: size, Format: f, Width: uint32(d.Width), Height: uint32(d.Height), Depth: uint32(depth), Layers: uint32(layers),
		Usage: driver.Usage(usage | d.Usage&Concurrent), Shape: shape, Levels: uint8(levels), Samples: uint8(samples), Mips: d.GenerateMips,
	}
	if !spec.PlanesFit() {
		return invalid("Format", "%v is planar, so the texture is 2D and Sampled, with even sides and one level, layer and sample", f)
	}
	if d.VulkanUsage|d.VulkanFlags != 0 || d.ViewFormats != [3]pixel.Format{} {
		return d.resolveVulkanBits(spec)
	}
	return nil
}

// DescribeTexture returns a texture's descriptor, with its defaults filled in and no Pool or AllocateNext.
func (m *Manager) DescribeTexture(tex Texture) (TextureDesc, error) {
	label, s, t, err := m.engine.Describe(tex.texture)
	if err != nil {
		return TextureDesc{}, err
	}
	return TextureDesc{
		Name: label.Name, Category: label.Category, Format: s.Format,
		Width: int(s.Width), Height: int(s.Height), Depth: int(s.Depth),
		Layers: int(s.Layers) / s.Faces(), Levels: int(s.Levels), Samples: int(s.Samples),
		Cube: s.Faces() == 6, Array: s.Shape == driver.Array || s.Shape == driver.CubeArray,
		Usage: Usage(s.Usage), GenerateMips: s.Mips,
		ViewFormats: s.ViewFormats, VulkanUsage: s.VulkanUsage, VulkanFlags: s.VulkanFlags,
		Immutable: t.Immutable, Movable: t.Movable, Evictable: t.Evictable, Priority: t.Priority,
		Export: exportOf(t),
	}, nil
}

// WriteTexture queues new content for a region. rowPitch is the distance in
// bytes from one row (of blocks) to the next, or 0 if they are tightly packed;
// slices and layers follow each other at the same pitch.
//
// Writes take effect in order, at the next submit: after all work that the
// program has submitted by then, and before all that it submits later.
func (m *Manager) WriteTexture(t Texture, region Region, pixels []byte, rowPitch int) error {
	return m.engine.WriteTexture(t.texture, engine.Region(region), pixels, rowPitch)
}

// GenerateMips queues the filtering of level 0 into all other levels, in order
// with writes. The texture must have been made with TextureDesc.GenerateMips.
func (m *Manager) GenerateMips(t Texture) error {
	return m.engine.GenerateMips(t.texture)
}
