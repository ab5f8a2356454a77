//go:build cgo

package vulkan

import (
	"math"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// bufferUsages counts the combinations of a buffer's usages but Addressed, which are the bits up to Storage.
const bufferUsages = driver.Storage << 1

// bufferClass is what buffers of one usage have in common. Vulkan promises that
// they share an alignment and memory types; that their sizes follow a rule is only observed.
type bufferClass struct {
	usage uint32
	needs driver.Needs // of a single byte: its Size, a power of two, is what sizes are rounded up to
	upTo  uint64       // the largest size whose needs are predicted
}

// leastAlign makes a buffer's offset in a larger one suit indices, vertices,
// indirect commands and copies of any texel block. Vulkan's own alignment
// for a usage covers the limits on uniform, storage and texel offsets.
const leastAlign = 16

// probeSizes ascend, and are such that both padding and rounding show.
var probeSizes = [...]uint64{3, 256, 257, 4099, 65536, 65539, 1<<20 + 13, 1<<26 + 7}

func bufferUsage(u driver.Usage) uint32 {
	flags := uint32(vk.BufferTransfer)
	for _, m := range [...]struct {
		usage driver.Usage
		flag  uint32
	}{
		{driver.Vertex, vk.BufferVertex},
		{driver.Index, vk.BufferIndex},
		{driver.Uniform, vk.BufferUniform},
		{driver.Indirect, vk.BufferIndirect},
		{driver.Storage, vk.BufferStorage},
		{driver.Addressed, vk.BufferAddressed},
		{driver.AccelerationStructure, vk.BufferStructure},
		{driver.BuildInput, vk.BufferBuildInput},
		{driver.ShaderTable, vk.BufferShaderTable},
		{driver.Texel, vk.BufferUniformTexel},
		{driver.Texel | driver.Storage, vk.BufferStorageTexel},
	} {
		if u&m.usage == m.usage {
			flags |= m.flag
		}
	}
	return flags
}

// usageOf returns a buffer's VkBufferUsageFlags.
func (d *Driver) usageOf(s *driver.Spec) uint32 {
	if s.Usage&driver.RayTracing != 0 {
		return bufferUsage(s.Usage) | s.VulkanUsage
	}
	return d.class(s.Usage).usage | s.VulkanUsage
}

// rayTracing has the extension that each usage for ray tracing needs.
var rayTracing = [...]struct {
	usage           driver.Usage
	what, extension string
}{
	{driver.AccelerationStructure | driver.BuildInput, "acceleration structures", vk.AccelerationStructure},
	{driver.ShaderTable, "shader binding tables", vk.RayTracingPipeline},
}

func (d *Driver) class(u driver.Usage) *bufferClass {
	return &d.buffers[u/driver.Addressed%2][u%bufferUsages]
}

var _ driver.Predictor = (*Driver)(nil)

// PredictBuffer gives a buffer's needs, if they follow the rule of its class.
func (d *Driver) PredictBuffer(bytes uint64, usage driver.Usage) (size uint64, like *driver.Needs) {
	// A class that the device lacks was never learnt, so predicts no size.
	c := d.class(usage)
	if usage&^driver.Addressed >= bufferUsages || bytes == 0 || bytes > min(c.upTo, d.config.GPU.MaxBufferSize) {
		return 0, nil
	}
	return c.round(bytes), &c.needs
}

// Span makes the buffer that a block's buffers are ranges of. It is zero
// where the memory type allows none, and short of the block's end where the
// device's buffers have a size limit or padding.
func (d *Driver) Span(mem driver.Memory, req driver.Request) (w driver.WholeBuffer, err error) {
	if d.config.Handles.SeparateBuffers {
		return w, nil
	}
	usage := bufferUsages - 1
	if d.config.Handles.Features.BufferDeviceAddress {
		usage |= driver.Addressed
		for _, r := range rayTracing {
			if d.config.Handles.enabled(r.extension) {
				usage |= r.usage
			}
		}
	}
	for size := min(req.Size, d.config.GPU.MaxBufferSize); size > 0; {
		needs, err := d.bufferNeeds(&driver.Spec{Size: size, Usage: usage})
		if err != nil || needs.RequiresDedicated || needs.Types>>req.Type&1 == 0 {
			return w, err
		}
		if needs.Size > req.Size {
			size = (size - min(size, needs.Size-req.Size)) &^ (needs.Align - 1)
			continue
		}
		o, err := d.Recycle(nil, driver.Spec{Size: size, Usage: usage}, mem.Handle, 0, req.Size)
		if err != nil {
			return w, err
		}
		return driver.WholeBuffer{Handle: o.Handle, Address: o.View, Size: size}, nil
	}
	return w, nil
}

func (d *Driver) learnBuffers() error {
	err := d.learnClasses(0)
	if err == nil && d.config.Handles.Features.BufferDeviceAddress {
		err = d.learnClasses(driver.Addressed)
	}
	return err
}

func (d *Driver) learnClasses(with driver.Usage) error {
	for u := range bufferUsages {
		u |= with
		c := d.class(u)
		c.usage = bufferUsage(u)
		err := c.learn(func(size uint64) (driver.Needs, error) { return d.ask(&vk.Resource{Size: size, Usage: c.usage}) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *bufferClass) learn(ask func(size uint64) (driver.Needs, error)) (err error) {
	if c.needs, err = ask(1); err != nil || c.needs.Size&(c.needs.Size-1) != 0 {
		return err
	}
	var agreed uint64
	for _, size := range probeSizes {
		got, err := ask(size)
		switch want := c.predict(size); {
		case err != nil:
			return err
		case got.Size != want.Size:
			return nil
		case got != want:
			// Some drivers prefer dedicated memory from a certain size on.
			c.upTo = agreed
			return nil
		}
		agreed = size
	}
	c.upTo = math.MaxUint64
	return nil
}

func (c *bufferClass) predict(size uint64) driver.Needs {
	needs := c.needs
	needs.Size = c.round(size)
	return needs
}

func (c *bufferClass) round(size uint64) uint64 {
	return (size + c.needs.Size - 1) &^ (c.needs.Size - 1)
}

func (d *Driver) bufferNeeds(s *driver.Spec) (driver.Needs, error) {
	size, usage := s.Size, s.Usage&^driver.Concurrent // every buffer is
	if usage&^(driver.Addressed|driver.RayTracing) >= bufferUsages {
		return driver.Needs{}, unsupported("a buffer cannot have the usage of a sampled texture or a render target")
	}
	for _, r := range rayTracing {
		if usage&r.usage != 0 && !d.config.Handles.enabled(r.extension) {
			return driver.Needs{}, unsupported("%s need the extension %s, which is off on %s", r.what, r.extension, d.info.Name)
		}
	}
	if usage&driver.Addressed != 0 && !d.config.Handles.Features.BufferDeviceAddress {
		return driver.Needs{}, unsupported("a device address needs the feature bufferDeviceAddress, which is off on %s", d.info.Name)
	}
	if most := d.config.GPU.MaxBufferSize; size > most {
		return driver.Needs{}, unsupported("a buffer of %d bytes is over the size limit of %s, %d bytes", size, d.info.Name, most)
	}
	c, flags := d.class(usage), d.usageOf(s)
	if size <= c.upTo && flags == c.usage {
		return c.predict(size), nil
	}
	needs, err := d.ask(&vk.Resource{Size: size, Usage: flags})
	needs.Align = max(needs.Align, usage.Align())
	return needs, err
}
