package resmgr

import (
	"fmt"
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
