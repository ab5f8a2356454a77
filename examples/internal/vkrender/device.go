//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <vulkan/vulkan.h>

static VkResult create_device(VkPhysicalDevice gpu, uint32_t family, VkPhysicalDeviceFeatures features, char **extensions, uint32_t count,
		VkDevice *out) {
	VkDeviceQueueCreateInfo queue = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &(float){1},
	};
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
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
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
)

const portabilitySubset = "VK_KHR_portability_subset"

// gpu is a VkDevice with one queue, which both draws and presents.
type gpu struct {
	instance instance
	physical C.VkPhysicalDevice
	family   C.uint32_t
	device   C.VkDevice
	queue    C.VkQueue
}

// Open makes an instance and a device for the window, and attaches resmgr to them.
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
	extensions := []string{C.VK_KHR_SWAPCHAIN_EXTENSION_NAME}
	if slices.Contains(offered, portabilitySubset) {
		extensions = append(extensions, portabilitySubset)
	}
	var has C.VkPhysicalDeviceFeatures
	C.vkGetPhysicalDeviceFeatures(g.physical, &has)
	enabled := C.VkPhysicalDeviceFeatures{
		robustBufferAccess:         has.robustBufferAccess, // see vertexFormat
		fullDrawIndexUint32:        has.fullDrawIndexUint32,
		textureCompressionBC:       has.textureCompressionBC,
		textureCompressionETC2:     has.textureCompressionETC2,
		textureCompressionASTC_LDR: has.textureCompressionASTC_LDR,
	}
	names, free := cStrings(extensions)
	defer free()
	if err := check("creating a device", C.create_device(g.physical, g.family, enabled, &names[0], C.uint32_t(len(names)), &g.device)); err != nil {
		return nil, err
	}
	C.vkGetDeviceQueue(g.device, g.family, 0, &g.queue)

	// Only the render thread uses the queue, so there is no lock to share.
	return vulkan.Attach(vulkan.Handles{
		Instance:       uintptr(unsafe.Pointer(g.instance.handle)),
		PhysicalDevice: uintptr(unsafe.Pointer(g.physical)),
		Device:         uintptr(unsafe.Pointer(g.device)),
		Queue:          uintptr(unsafe.Pointer(g.queue)),
		QueueFamily:    uint32(g.family),
		APIVersion:     apiVersion,
		Extensions:     extensions,
		Features: vulkan.Features{
			TextureCompressionBC:      enabled.textureCompressionBC != 0,
			TextureCompressionETC2:    enabled.textureCompressionETC2 != 0,
			TextureCompressionASTCLDR: enabled.textureCompressionASTC_LDR != 0,
		},
	})
}

// choose takes the most capable GPU that can draw in the window.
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

func (g *gpu) presentingFamily(physical C.VkPhysicalDevice) (C.uint32_t, bool) {
	families, _ := list("listing queues", func(n *C.uint32_t, out *C.VkQueueFamilyProperties) C.VkResult {
		C.vkGetPhysicalDeviceQueueFamilyProperties(physical, n, out)
		return C.VK_SUCCESS
	})
	for i, f := range families {
		var presents C.VkBool32
		C.vkGetPhysicalDeviceSurfaceSupportKHR(physical, C.uint32_t(i), g.instance.surface, &presents)
		if presents != 0 && f.queueFlags&C.VK_QUEUE_GRAPHICS_BIT != 0 {
			return C.uint32_t(i), true
		}
	}
	return 0, false
}

func (g *gpu) waitIdle() error { return check("waiting for the GPU", C.vkQueueWaitIdle(g.queue)) }

// Close ends what Open made.
func (g *gpu) Close() error {
	C.vkDestroyDevice(g.device, nil)
	g.instance.close()
	*g = gpu{}
	return nil
}
