//go:build cgo

package vulkan

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// memoryOnly is a Driver with no queue, whose Info is MemoryOnly.
type memoryOnly struct {
	*Driver
	dedicates bool // Vulkan can be told which object a block is for
}

// AttachMemory drives the memory of a device that the application made, of any version.
func AttachMemory(h Handles, callbacks uintptr) (_ driver.Driver, err error) {
	h = Handles{
		GetInstanceProcAddr: h.GetInstanceProcAddr, Instance: h.Instance, PhysicalDevice: h.PhysicalDevice, Device: h.Device,
		APIVersion: h.APIVersion, Extensions: slices.Clone(h.Extensions),
		Features: vk.Features{BufferDeviceAddress: h.Features.BufferDeviceAddress, MemoryPriority: h.Features.MemoryPriority},
	}
	if err := h.checkDistinct(false); err != nil {
		return nil, err
	}
	var made teardown
	defer func() {
		if err != nil {
			made.run()
		}
	}()
	gpu, err := h.findGPU(&made)
	if err != nil {
		return nil, err
	}
	device, err := gpu.MemoryDevice(h.Device, h.Features, callbacks)
	if err != nil {
		return nil, badHandles("Device", "%w; are APIVersion and Features only what was enabled?", err)
	}
	made.add(device.Unload)

	d := memoryOnly{Driver: newDriver(Config{GPU: gpu, Device: device, Handles: h, OnClose: made.run})}
	d.info.MemoryOnly = true
	d.dedicates = min(h.APIVersion, gpu.Version) >= vk.Version11 || h.enabled(vk.DedicatedAllocation)
	if !d.dedicates { // an export would pass for dedicated, which its import must agree with
		d.info.Shares = 0
	}
	return d, nil
}

// Allocate makes a block that has no WholeBuffer.
func (d memoryOnly) Allocate(req driver.Request) (driver.Memory, error) {
	req.Bare = true
	if !d.dedicates {
		req.For = driver.Object{}
	}
	return d.Driver.Allocate(req)
}

// Close has no work to wait for.
func (d memoryOnly) Close() error {
	d.config.OnClose()
	return nil
}
