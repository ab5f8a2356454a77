package resmgr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/driver"
)

// Usage is the set of things that a program does with a resource.
type Usage uint16

// The usages of buffers; Storage is also for textures.
const (
	Vertex   Usage = 1 << 0
	Index    Usage = 1 << 1
	Uniform  Usage = 1 << 2
	Indirect Usage = 1 << 3
	Texel    Usage = 1 << 4 // read through a buffer view or buffer texture
	Storage  Usage = 1 << 5
	// Addressed gives the buffer a device address, on a Vulkan device that enables them.
	Addressed Usage = 1 << 8
)

// The usages of buffers for ray tracing. Each implies Addressed, and gives the alignment that Vulkan asks for.
const (
	// AccelerationStructure holds such structures, or is the scratch memory of their builds. It
	// implies Storage. A structure does not survive a copy of its bytes, so the buffer cannot be Movable.
	AccelerationStructure Usage = 1 << 11
	BuildInput            Usage = 1 << 12 // vertices, indices, boxes, transforms or instances to build one from
	ShaderTable           Usage = 1 << 13 // a shader binding table
)

// The usages of textures.
const (
	Sampled      Usage = 1 << 6
	RenderTarget Usage = 1 << 7 // colour or depth, by the format
	// Transient with RenderTarget, and perhaps InputAttachment, says that the content never
	// outlives a render pass, so that a tiled GPU can give it lazily allocated memory.
	Transient Usage = 1 << 9
	// InputAttachment with RenderTarget lets a later subpass read it. OpenGL ignores it.
	InputAttachment Usage = 1 << 10
)

// Concurrent goes with any usage of a texture or buffer. It lets the program's other
// Vulkan queues use the resource, with no transfer of ownership: see vulkan.Await.
const Concurrent Usage = 1 << 15

// A Usage is converted to the driver's, so this does not compile if a bit differs.
var _ = [1]struct{}{}[Vertex^Usage(driver.Vertex)|(Index^Usage(driver.Index))|(Uniform^Usage(driver.Uniform))|
	(Indirect^Usage(driver.Indirect))|(Texel^Usage(driver.Texel))|(Storage^Usage(driver.Storage))|(Sampled^Usage(driver.Sampled))|
	(RenderTarget^Usage(driver.RenderTarget))|(Addressed^Usage(driver.Addressed))|(Transient^Usage(driver.Transient))|
	(InputAttachment^Usage(driver.InputAttachment))|(AccelerationStructure^Usage(driver.AccelerationStructure))|
	(BuildInput^Usage(driver.BuildInput))|(ShaderTable^Usage(driver.ShaderTable))|(Concurrent^Usage(driver.Concurrent))]

const (
	bufferUsages  = Vertex | Index | Uniform | Indirect | Texel | Storage | Addressed | Usage(driver.RayTracing) | Concurrent
	textureUsages = Sampled | Storage | RenderTarget | Transient | InputAttachment
)

// String joins the usages' names with "|".
func (u Usage) String() string {
	var names []string
	for i, name := range [...]string{
		"Vertex", "Index", "Uniform", "Indirect", "Texel", "Storage", "Sampled", "RenderTarget", "Addressed", "Transient",
		"InputAttachment", "AccelerationStructure", "BuildInput", "ShaderTable",
	} {
		if u&(1<<i) != 0 {
			names, u = append(names, name), u&^(1<<i)
		}
	}
	if u&Concurrent != 0 {
		names, u = append(names, "Concurrent"), u&^Concurrent
	}
	if u != 0 || names == nil {
		names = append(names, fmt.Sprintf("%#x", uint16(u)))
	}
	return strings.Join(names, "|")
}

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
