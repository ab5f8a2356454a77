package replay

import (
	"cmp"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// A replay's device has none of the program's extensions, so it is given only the bits of Vulkan 1.1.
const coreBufferUsage, coreImageUsage, coreImageFlags = 0x1ff, 0xff, 0xfff

// aliasedShare is an aliased resource's part of its group's memory. A trace lacks the passes to plan that anew.
func aliasedShare(e *trace.Event) resmgr.BufferDesc {
	return resmgr.BufferDesc{Name: e.Name, Category: e.Category, Size: max(e.Where.Bytes, 1)}
}

func (p *player) bufferDesc(e *trace.Event) resmgr.BufferDesc {
	s := &e.Spec
	d := resmgr.BufferDesc{
		Name: e.Name, Category: e.Category, Size: s.Size, Usage: resmgr.Usage(s.Usage &^ driver.RayTracing), Align: alignment(s), Priority: e.Priority,
		Immutable: e.Traits&trace.Immutable != 0, Movable: e.Traits&trace.Movable != 0, Evictable: e.Traits&trace.Evictable != 0,
		Access: access(e.Traits), Export: p.export(s),
	}
	if s.VulkanUsage != 0 {
		const transferSource = 1 // any further usage gives it a VkBuffer of its own
		d.VulkanUsage = cmp.Or(s.VulkanUsage&coreBufferUsage, transferSource)
	}
	return d
}

// alignment includes that of a usage for ray tracing, which is left out since it needs an extension.
func alignment(s *driver.Spec) uint64 {
	own := uint64(s.Align)
	if s.Usage&driver.RayTracing == 0 {
		return own
	}
	step := s.Usage.Align()
	for both := step; both <= 1<<16; both += step {
		if own == 0 || both%own == 0 {
			return both
		}
	}
	return own
}

func access(t trace.Traits) device.Access {
	switch {
	case t&trace.Upload != 0:
		return device.Upload
	case t&trace.Readback != 0:
		return device.Readback
	case t&trace.Dynamic != 0:
		return device.Dynamic
	}
	return device.GPUOnly
}

// export gives shared memory any type of handle that the device has, as the program may have run on another system.
func (p *player) export(s *driver.Spec) device.HandleType {
	for _, t := range [...]driver.HandleType{driver.OpaqueFD, driver.OpaqueWin32} {
		if s.Shared != 0 && p.core.Info.CanShare(t) == nil {
			return device.HandleType(t)
		}
	}
	return 0
}

func (p *player) textureDesc(e *trace.Event) resmgr.TextureDesc {
	b, s := p.bufferDesc(e), &e.Spec
	if s.Format.Compressed() && s.VulkanFlags&driver.ExtendedUsage == 0 { // Version 1 lacks the flag that allowed any other usage.
		b.Usage = resmgr.Sampled
	}
	return resmgr.TextureDesc{
		Name: b.Name, Category: b.Category, Usage: b.Usage, Priority: b.Priority, Immutable: b.Immutable, Movable: b.Movable, Evictable: b.Evictable,
		Format: s.Format, Width: int(s.Width), Height: int(s.Height), Depth: int(s.Depth),
		Layers: int(s.Layers) / s.Faces(), Levels: int(s.Levels), Samples: int(s.Samples),
		Cube: s.Faces() == 6, Array: s.Shape == driver.Array || s.Shape == driver.CubeArray, GenerateMips: s.Mips,
		ViewFormats: s.ViewFormats, VulkanUsage: s.VulkanUsage & coreImageUsage, VulkanFlags: s.VulkanFlags & coreImageFlags, Export: b.Export,
	}
}
