package resmgr

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
)

// A refusedBits is bits of a Vulkan create info that a descriptor does not pass on.
type refusedBits struct {
	bits uint32
	why  string
}

// The Manager places, moves and lays out a resource by its Usage, so it must be told these by name.
var (
	refusedImageUsage = []refusedBits{
		{0x4, "give the usage Sampled"},
		{0x8, "give the usage Storage"},
		{0x30, "give the usage RenderTarget"},
		{0x40, "give the usage Transient"},
		{0x80, "give the usage InputAttachment"},
	}
	refusedBufferUsage = []refusedBits{
		{0x400, "give the usage ShaderTable"},
		{0x20000, "give the usage Addressed"},
		{0x80000, "give the usage BuildInput"},
		{0x100000, "give the usage AccelerationStructure"},
	}
	refusedImageFlags = []refusedBits{
		{0x10, "set Cube"},
		{0x7, "a sparse image is bound by its owner"},
		{0x40, "an image is bound to one device"},
		{0x200, "the planes are bound to one piece of memory"},
		{0x800, "the Manager has no protected memory"},
	}
)

func checkBits(field string, bits uint32, refused []refusedBits) error {
	for _, r := range refused {
		if bits&r.bits != 0 {
			return invalid(field, "%#x is not passed on: %s", bits&r.bits, r.why)
		}
	}
	return nil
}

// resolveVulkanBits checks the descriptor's further usage, flags and view formats, and adds them to its spec.
func (d *TextureDesc) resolveVulkanBits(spec *driver.Spec) error {
	if err := checkBits("VulkanUsage", d.VulkanUsage, refusedImageUsage); err != nil {
		return err
	}
	if err := checkBits("VulkanFlags", d.VulkanFlags, refusedImageFlags); err != nil {
		return err
	}
	switch {
	case d.VulkanUsage != 0 && d.Usage&Transient != 0:
		return invalid("VulkanUsage", "a Transient texture is an attachment and nothing else")
	case d.VulkanFlags&(driver.SlicesAsLayers|driver.SliceAsFlat) != 0 && spec.Shape != driver.Volume:
		return invalid("VulkanFlags", "only a 3D texture has slices to view as 2D")
	case d.VulkanFlags&driver.BlocksAsTexels != 0 && !d.Format.Compressed():
		return invalid("VulkanFlags", "%v has no blocks to view as texels", d.Format)
	}
	spec.VulkanUsage, spec.VulkanFlags = d.VulkanUsage, d.VulkanFlags

	// They are sorted, so that duplicates are shared whatever the order.
	listed := spec.ViewFormats[:0]
	for _, f := range d.ViewFormats {
		switch {
		case f == 0 || f == d.Format || slices.Contains(listed, f):
		case !spec.Reinterprets(f):
			return invalid("ViewFormats", "the bytes of %v cannot be viewed as %v", d.Format, f)
		default:
			listed = append(listed, f)
		}
	}
	slices.Sort(listed)
	return nil
}
