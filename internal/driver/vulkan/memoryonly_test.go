//go:build cgo && unix

package vulkan

import (
	"errors"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

func TestAllocatorOnVulkan10(t *testing.T) {
	loader, err := load(vk.LibraryNames())
	if err != nil {
		testenv.Missing(t, "a Vulkan loader", err)
	}
	handle, destroyInstance, err := loader.CreateInstance(vk.InstanceConfig{Version: vk.Version10, Validate: true, OnMessage: func(m string) { t.Error(m) }})
	if err != nil {
		testenv.Missing(t, "a Vulkan driver and its validation layer", err)
	}
	defer destroyInstance()
	instance, err := loader.Instance(handle, vk.Version10)
	check(t, err)
	defer instance.Unload()
	gpus, err := instance.GPUs()
	if len(gpus) == 0 {
		testenv.Missing(t, "a GPU for Vulkan", err)
	}
	vkDevice, destroyDevice, err := gpus[0].CreateDevice(0)
	check(t, err)
	defer destroyDevice()

	drv, err := AttachMemory(Handles{Instance: handle, PhysicalDevice: gpus[0].Handle(), Device: vkDevice}, 0)
	check(t, err)
	dev := (*device.Device)(driver.NewDevice(drv))
	a, err := device.NewAllocator(dev, device.AllocatorOptions{Unmapped: true})
	check(t, err)
	for _, dedicated := range []bool{false, true} {
		// Vulkan 1.0 must not be told of the buffer, which does not exist.
		needs := device.Requirements{Size: 4096, TypeBits: ^uint32(0), RequiresDedicated: dedicated, Buffer: 1}
		al, err := a.Alloc(needs, device.AllocOptions{Placement: device.Placement{Access: device.Upload}})
		check(t, err)
		bytes, err := a.Map(al)
		check(t, err)
		if bytes[4095] = 1; al.Dedicated != dedicated {
			t.Errorf("dedicated is %v", al.Dedicated)
		}
		check(t, errors.Join(a.Flush(al, 0, al.Size), a.Unmap(al), a.Free(al)))
	}
	check(t, errors.Join(a.Close(), dev.Close()))
}

func TestMemoryOnlyPassesOnWhatTheProgramGives(t *testing.T) {
	loader, err := load(fake(t))
	check(t, err)
	for want, h := range map[string]Handles{
		"callbacks 64;":                   {},
		"priority 0.25;callbacks 64;":     {Features: vk.Features{MemoryPriority: true}},
		"image 0, buffer 7;callbacks 64;": {Extensions: []string{vk.DedicatedAllocation}},
		"flags 2;image 0, buffer 7;call":  {APIVersion: vk.Version11, Features: vk.Features{BufferDeviceAddress: true}},
	} {
		h.GetInstanceProcAddr, h.Instance, h.PhysicalDevice, h.Device = loader.Pointer(), 1, 0x1c, 2
		d, err := AttachMemory(h, 64)
		check(t, err)
		mem, err := d.Allocate(driver.Request{Type: 1, Size: 256, Map: true, Priority: 0.25, For: driver.Object{Handle: 7}})
		check(t, err)
		if got, _, _ := strings.Cut(string(mem.Mapped), "\x00"); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		d.Free(mem)
		check(t, d.Close())
	}
}
