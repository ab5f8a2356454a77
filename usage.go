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

// The usages of textures.
const (
	Sampled      Usage = 1 << 6
	RenderTarget Usage = 1 << 7 // colour or depth, by the format
	// Transient with RenderTarget alone says that the content never outlives a
	// render pass, so that a tiled GPU can give it lazily allocated memory.
	Transient Usage = 1 << 9
)

// A Usage is converted to the driver's, so this does not compile if a bit differs.
var _ = [1]struct{}{}[Vertex^Usage(driver.Vertex)|(Index^Usage(driver.Index))|(Uniform^Usage(driver.Uniform))|
	(Indirect^Usage(driver.Indirect))|(Texel^Usage(driver.Texel))|(Storage^Usage(driver.Storage))|(Sampled^Usage(driver.Sampled))|
	(RenderTarget^Usage(driver.RenderTarget))|(Addressed^Usage(driver.Addressed))|(Transient^Usage(driver.Transient))]

const (
	bufferUsages  = Vertex | Index | Uniform | Indirect | Texel | Storage | Addressed
	textureUsages = Sampled | Storage | RenderTarget | Transient
)

// String joins the usages' names with "|".
func (u Usage) String() string {
	var names []string
	for i, name := range [...]string{"Vertex", "Index", "Uniform", "Indirect", "Texel", "Storage", "Sampled", "RenderTarget", "Addressed", "Transient"} {
		if u&(1<<i) != 0 {
			names, u = append(names, name), u&^(1<<i)
		}
	}
	if u != 0 || names == nil {
		names = append(names, fmt.Sprintf("%#x", uint16(u)))
	}
	return strings.Join(names, "|")
}
