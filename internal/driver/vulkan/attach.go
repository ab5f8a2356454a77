//go:build cgo

package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// Attach drives a device that the application made, and goes on owning.
func Attach(h Handles) (_ driver.Driver, err error) {
	if err := h.check(); err != nil {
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
	if err := h.checkAgainst(gpu); err != nil {
		return nil, err
	}
	device, err := gpu.Device(h.Device, h.Features, h.enabled(vk.DebugUtils))
	if errors.Is(err, vk.ErrVersion10) {
		return nil, badHandles("APIVersion", "it is %s, but %w; raise the apiVersion of its VkApplicationInfo to 1.1", vk.VersionString(h.APIVersion), err)
	} else if err != nil {
		return nil, badHandles("Device", "%w; are APIVersion, Features and Extensions only what was enabled?", err)
	}
	made.add(device.Unload)

	h.Extensions, h.OtherFamilies = slices.Clone(h.Extensions), slices.Clone(h.OtherFamilies)
	if !slices.Contains(gpu.Extensions, vk.PortabilitySubset) {
		h.Features.MultisampleArrayImage = true
	}
	d, err := New(Config{GPU: gpu, Device: device, Handles: h, OnClose: made.run})
	if err != nil {
		return nil, err
	}
	return d, nil
}

// findGPU loads the instance's functions, and sets GetInstanceProcAddr if that is nil.
func (h *Handles) findGPU(made *teardown) (_ *vk.GPU, err error) {
	loader := vk.Loader(uintptr(h.GetInstanceProcAddr))
	if loader == 0 {
		if loader, err = load(vk.LibraryNames()); err != nil {
			return nil, err
		}
		h.GetInstanceProcAddr = loader.Pointer()
	}
	var instance *vk.Instance
	if h.APIVersion < vk.Version11 {
		instance, err = loader.Instance10(h.Instance, h.enabled(vk.MemoryBudget))
	} else {
		instance, err = loader.Instance(h.Instance, min(h.APIVersion, loader.Version()))
	}
	if err != nil {
		return nil, badHandles("Instance", "%w", err)
	}
	made.add(instance.Unload)
	gpus, err := instance.GPUs()
	if err != nil {
		return nil, fmt.Errorf("vulkan: listing GPUs: %w", err)
	}
	i := slices.IndexFunc(gpus, func(g *vk.GPU) bool { return g.Handle() == h.PhysicalDevice })
	if i < 0 {
		return nil, badHandles("PhysicalDevice", "%#x is none of the instance's GPUs, which are %q", h.PhysicalDevice, names(gpus))
	}
	return gpus[i], nil
}

func badHandles(field, format string, args ...any) error {
	return fmt.Errorf("vulkan: Handles.%s: %w", field, fmt.Errorf(format, args...))
}

// checkDistinct finds what it can without Vulkan, which crashes on a bad handle.
func (h *Handles) checkDistinct(queues bool) error {
	seen := map[uintptr]string{}
	for _, o := range [...]struct {
		name   string
		handle uintptr
	}{{"Instance", h.Instance}, {"PhysicalDevice", h.PhysicalDevice}, {"Device", h.Device}, {"Queue", h.Queue}} {
		if o.name == "Queue" && !queues {
			return nil
		}
		if o.handle == 0 {
			return badHandles(o.name, "it is zero; give the application's Vk%s", o.name)
		}
		if other, ok := seen[o.handle]; ok {
			return badHandles(o.name, "it is the same handle as %s", other)
		}
		seen[o.handle] = o.name
	}
	if other, ok := seen[h.TransferQueue]; ok {
		return badHandles("TransferQueue", "it is the same handle as %s; leave it zero if there is no other queue", other)
	}
	if other, ok := seen[h.SparseQueue]; ok {
		return badHandles("SparseQueue", "it is the same handle as %s; leave it zero if the family of Queue can bind", other)
	}
	return nil
}

func (h *Handles) check() error {
	if err := h.checkDistinct(true); err != nil {
		return err
	}
	if h.APIVersion < vk.Version11 {
		return badHandles("APIVersion", "it is %s, and 1.1 is needed; give the apiVersion of the instance's VkApplicationInfo",
			vk.VersionString(cmp.Or(h.APIVersion, vk.Version10))) // which Vulkan takes zero to mean
	}
	return nil
}

func (h *Handles) checkAgainst(g *vk.GPU) error {
	switch {
	case g.Version < vk.Version11:
		return badHandles("PhysicalDevice", "%s has Vulkan %s, and 1.1 is needed", g.Name, vk.VersionString(g.Version))
	case uint64(h.QueueFamily) >= uint64(len(g.Queues)):
		return badHandles("QueueFamily", "it is %d, but the last family of %s is %d", h.QueueFamily, g.Name, len(g.Queues)-1)
	case g.Queues[h.QueueFamily]&vk.QueueGraphics == 0:
		return badHandles("QueueFamily", "family %d of %s cannot do graphics, which mips and depth copies need; give the queue that you draw on", h.QueueFamily, g.Name)
	}
	if lacking := h.Features.Beyond(g.Features); lacking != nil {
		return badHandles("Features", "%s does not have %s; set only what the device enabled", g.Name, strings.Join(lacking, " or "))
	}
	return h.checkOtherQueues(g)
}

func (h *Handles) checkOtherQueues(g *vk.GPU) error {
	count := uint32(len(g.Queues))
	for _, family := range h.OtherFamilies {
		if family >= count {
			return badHandles("OtherFamilies", "it has %d, but the last family of %s is %d", family, g.Name, count-1)
		}
	}
	switch {
	case len(h.families()) > vk.MaxFamilies:
		return badHandles("OtherFamilies", "at most %d families can share resources", vk.MaxFamilies)
	case h.TransferQueue == 0:
		return nil
	case h.TransferFamily >= count:
		return badHandles("TransferFamily", "it is %d, but the last family of %s is %d", h.TransferFamily, g.Name, count-1)
	case g.Queues[h.TransferFamily]&(vk.QueueGraphics|vk.QueueCompute|vk.QueueTransfer) == 0:
		return badHandles("TransferFamily", "family %d of %s cannot copy", h.TransferFamily, g.Name)
	case !h.Features.TimelineSemaphore:
		return badHandles("TransferQueue", "it needs the feature timelineSemaphore; enable that, and set Features.TimelineSemaphore")
	}
	return nil
}

// families lists each family that may use a resource, once.
func (h *Handles) families() []uint32 {
	all := append([]uint32{h.QueueFamily}, h.OtherFamilies...)
	if h.TransferQueue != 0 {
		all = append(all, h.TransferFamily)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (h *Handles) enabled(extension string) bool { return slices.Contains(h.Extensions, extension) }
