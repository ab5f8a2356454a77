//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <vulkan/vulkan.h>

// A second family is for transfers, which resmgr orders with timeline semaphores.
static VkResult create_device(VkPhysicalDevice gpu, uint32_t family, uint32_t second, VkPhysicalDeviceFeatures features,
		char **extensions, uint32_t count, VkDevice *out) {
	VkDeviceQueueCreateInfo queues[] = {
		{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &(float){1}},
		{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = second, .queueCount = 1, .pQueuePriorities = &(float){0.5}},
	};
	VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, NULL, VK_TRUE};
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = second != family ? &timelines : NULL,
		.queueCreateInfoCount = second != family ? 2 : 1, .pQueueCreateInfos = queues,
		.enabledExtensionCount = count, .ppEnabledExtensionNames = (const char **)extensions, .pEnabledFeatures = &features,
	};
	VkResult r = vkCreateDevice(gpu, &info, NULL, out);
	if (r) *out = NULL;
	return r;
}
*/
import "C"

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
)

const portabilitySubset = "VK_KHR_portability_subset"

// gpu is a VkDevice with a queue that both draws and presents.
type gpu struct {
	// TransferQueue, if it is set before Open, gives resmgr a queue of its own where the GPU has one that cannot draw.
	TransferQueue bool

	instance instance
	physical C.VkPhysicalDevice
	family   C.uint32_t
	device   C.VkDevice
	queue    C.VkQueue
	// queueLock is shared with resmgr, which may submit from any goroutine that records.
	queueLock sync.Mutex
}

// Open makes an instance and a device for the window, which may be nil, and attaches resmgr to them.
func (g *gpu) Open(window *glfw.Window, onMessage func(string)) (*device.Device, error) {
	if err := g.instance.open(window, onMessage); err != nil {
		return nil, err
	}
	if err := g.choose(); err != nil {
		return nil, err
	}
	offered, err := extensionNames(func(n *C.uint32_t, out *C.VkExtensionProperties) C.VkResult {
		return C.vkEnumerateDeviceExtensionProperties(g.physical, nil, n, out)
	})
	if err != nil {
		return nil, err
	}
	var extensions []string
	if window != nil {
		extensions = append(extensions, C.VK_KHR_SWAPCHAIN_EXTENSION_NAME)
	}
	second := g.family
	if g.TransferQueue && slices.Contains(offered, C.VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME) {
		second = g.transferFamily()
	}
	if second != g.family {
		extensions = append(extensions, C.VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME)
	}
	if slices.Contains(offered, portabilitySubset) {
		extensions = append(extensions, portabilitySubset)
	}
	var has C.VkPhysicalDeviceFeatures
	C.vkGetPhysicalDeviceFeatures(g.physical, &has)
	enabled := C.VkPhysicalDeviceFeatures{
		robustBufferAccess:         has.robustBufferAccess, // see vertexFormat
		fullDrawIndexUint32:        has.fullDrawIndexUint32,
		fragmentStoresAndAtomics:   has.fragmentStoresAndAtomics, // for feedback
		textureCompressionBC:       has.textureCompressionBC,
		textureCompressionETC2:     has.textureCompressionETC2,
		textureCompressionASTC_LDR: has.textureCompressionASTC_LDR,

		shaderSampledImageArrayDynamicIndexing: has.shaderSampledImageArrayDynamicIndexing,

		sparseBinding:          has.sparseBinding,
		sparseResidencyImage2D: has.sparseResidencyImage2D,
	}
	names, free := cStrings(extensions)
	defer free()
	if err := check("creating a device", C.create_device(g.physical, g.family, second, enabled, unsafe.SliceData(names), C.uint32_t(len(names)), &g.device)); err != nil {
		return nil, err
	}
	C.vkGetDeviceQueue(g.device, g.family, 0, &g.queue)
	var transfers C.VkQueue
	if second != g.family {
		C.vkGetDeviceQueue(g.device, second, 0, &transfers)
	}

	return vulkan.Attach(vulkan.Handles{
		Instance:       uintptr(unsafe.Pointer(g.instance.handle)),
		PhysicalDevice: uintptr(unsafe.Pointer(g.physical)),
		Device:         uintptr(unsafe.Pointer(g.device)),
		Queue:          uintptr(unsafe.Pointer(g.queue)),
		QueueFamily:    uint32(g.family),
		TransferQueue:  uintptr(unsafe.Pointer(transfers)),
		TransferFamily: uint32(second),
		QueueLock:      &g.queueLock,
		APIVersion:     apiVersion,
		Extensions:     extensions,
		Features: vulkan.Features{
			TextureCompressionBC:      enabled.textureCompressionBC != 0,
			TextureCompressionETC2:    enabled.textureCompressionETC2 != 0,
			TextureCompressionASTCLDR: enabled.textureCompressionASTC_LDR != 0,
			TimelineSemaphore:         transfers != nil,
			SparseResidency:           enabled.sparseBinding != 0 && enabled.sparseResidencyImage2D != 0,
		},
	})
}

// choose takes the most capable GPU that can draw, in the window if there is one.
func (g *gpu) choose() error {
	all, err := list("listing GPUs", func(n *C.uint32_t, out *C.VkPhysicalDevice) C.VkResult {
		return C.vkEnumeratePhysicalDevices(g.instance.handle, n, out)
	})
	if err != nil {
		return err
	}
	worth := map[C.VkPhysicalDeviceType]int{C.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: 2, C.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: 1}
	best := -1
	for _, physical := range all {
		var p C.VkPhysicalDeviceProperties
		C.vkGetPhysicalDeviceProperties(physical, &p)
		if family, ok := g.presentingFamily(physical); ok && p.apiVersion >= apiVersion && worth[p.deviceType] > best {
			g.physical, g.family, best = physical, family, worth[p.deviceType]
		}
	}
	if best < 0 {
		return fmt.Errorf("%w: of %d GPUs, none has Vulkan 1.1 and a queue that draws in the window", vulkan.ErrNoDriver, len(all))
	}
	return nil
}

func queueFamilies(physical C.VkPhysicalDevice) []C.VkQueueFamilyProperties {
	families, _ := list("listing queues", func(n *C.uint32_t, out *C.VkQueueFamilyProperties) C.VkResult {
		C.vkGetPhysicalDeviceQueueFamilyProperties(physical, n, out)
		return C.VK_SUCCESS
	})
	return families
}

// transferFamily prefers a family that only copies to one that also computes. With neither, it gives the one that draws.
func (g *gpu) transferFamily() C.uint32_t {
	const kinds = C.VK_QUEUE_GRAPHICS_BIT | C.VK_QUEUE_COMPUTE_BIT | C.VK_QUEUE_TRANSFER_BIT
	found := g.family
	for i, f := range queueFamilies(g.physical) {
		switch f.queueFlags & kinds {
		case C.VK_QUEUE_TRANSFER_BIT:
			return C.uint32_t(i)
		case C.VK_QUEUE_COMPUTE_BIT, C.VK_QUEUE_COMPUTE_BIT | C.VK_QUEUE_TRANSFER_BIT:
			found = C.uint32_t(i)
		}
	}
	return found
}

func (g *gpu) presentingFamily(physical C.VkPhysicalDevice) (C.uint32_t, bool) {
	for i, f := range queueFamilies(physical) {
		presents := bool32(true)
		if g.instance.surface != 0 {
			C.vkGetPhysicalDeviceSurfaceSupportKHR(physical, C.uint32_t(i), g.instance.surface, &presents)
		}
		if presents != 0 && f.queueFlags&C.VK_QUEUE_GRAPHICS_BIT != 0 {
			return C.uint32_t(i), true
		}
	}
	return 0, false
}

// WaitIdle waits for the queue that draws.
func (g *gpu) WaitIdle() error {
	g.queueLock.Lock()
	defer g.queueLock.Unlock()
	return check("waiting for the GPU", C.vkQueueWaitIdle(g.queue))
}

// Close ends what Open made.
func (g *gpu) Close() error {
	C.vkDestroyDevice(g.device, nil)
	g.instance.close()
	*g = gpu{}
	return nil
}
