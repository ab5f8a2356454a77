//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <stdlib.h>
#include <vulkan/vulkan.h>

extern void vkrenderMessage(uintptr_t, char *);

static VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
		const VkDebugUtilsMessengerCallbackDataEXT *data, void *listener) {
	vkrenderMessage((uintptr_t)listener, (char *)data->pMessage);
	return VK_FALSE;
}

#define EXTENSION(instance, name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))

static VkResult create_instance(uint32_t version, VkInstanceCreateFlags flags, char **extensions, uint32_t count, uintptr_t listener,
		VkInstance *instance, VkDebugUtilsMessengerEXT *messenger) {
	const char *layer = "VK_LAYER_KHRONOS_validation";
	VkDebugUtilsMessengerCreateInfoEXT messages = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
		.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
		.pfnUserCallback = on_message, .pUserData = (void *)listener,
	};
	VkValidationFeaturesEXT checks = {
		.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, .pNext = &messages, .enabledValidationFeatureCount = 1,
		.pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
	};
	VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pNext = listener ? &checks : NULL, .flags = flags,
		.pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = version},
		.enabledLayerCount = listener != 0, .ppEnabledLayerNames = &layer,
		.enabledExtensionCount = count, .ppEnabledExtensionNames = (const char **)extensions,
	};
	VkResult r = vkCreateInstance(&info, NULL, instance);
	if (r) *instance = NULL;
	if (r || !listener) return r;
	return EXTENSION(*instance, vkCreateDebugUtilsMessengerEXT)(*instance, &messages, NULL, messenger);
}

static void destroy_messenger(VkInstance instance, VkDebugUtilsMessengerEXT messenger) {
	EXTENSION(instance, vkDestroyDebugUtilsMessengerEXT)(instance, messenger, NULL);
}

static VkSurfaceKHR surface_at(uintptr_t address) { return *(VkSurfaceKHR *)address; }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime/cgo"
	"slices"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr/device/vulkan"
)

const apiVersion = 1<<22 | 1<<12

// instance is a VkInstance and the window's surface in it, if there is a window.
type instance struct {
	handle    C.VkInstance
	surface   C.VkSurfaceKHR
	messenger C.VkDebugUtilsMessengerEXT
	listener  cgo.Handle
}

func (in *instance) open(window *glfw.Window, onMessage func(string)) error {
	var extensions []string
	if window != nil {
		if !glfw.VulkanSupported() {
			return fmt.Errorf("%w: GLFW found no Vulkan loader with a driver", vulkan.ErrNoDriver)
		}
		if extensions = window.GetRequiredInstanceExtensions(); len(extensions) == 0 {
			return fmt.Errorf("%w: none can draw in a window", vulkan.ErrNoDriver)
		}
	}
	offered, err := extensionNames(func(n *C.uint32_t, out *C.VkExtensionProperties) C.VkResult {
		return C.vkEnumerateInstanceExtensionProperties(nil, n, out)
	})
	if err != nil {
		return err
	}
	var flags C.VkInstanceCreateFlags
	if slices.Contains(offered, C.VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME) {
		extensions = append(extensions, C.VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)
		flags = C.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR
	}
	if onMessage != nil {
		extensions = append(extensions, C.VK_EXT_DEBUG_UTILS_EXTENSION_NAME, C.VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME)
		in.listener = cgo.NewHandle(onMessage)
	}

	names, free := cStrings(extensions)
	defer free()
	switch r := C.create_instance(apiVersion, flags, unsafe.SliceData(names), C.uint32_t(len(names)), C.uintptr_t(in.listener), &in.handle, &in.messenger); r {
	case C.VK_SUCCESS:
	case C.VK_ERROR_LAYER_NOT_PRESENT:
		return errors.New("validation needs the layer VK_LAYER_KHRONOS_validation: install the Vulkan SDK, or on Debian vulkan-validationlayers")
	case C.VK_ERROR_INCOMPATIBLE_DRIVER:
		return fmt.Errorf("%w: none has Vulkan 1.1", vulkan.ErrNoDriver)
	default:
		return check("creating an instance", r)
	}
	if window == nil {
		return nil
	}

	// GLFW's binding takes a pointer of any type, and returns the address of the surface.
	address, err := window.CreateWindowSurface((*byte)(unsafe.Pointer(in.handle)), nil)
	if err != nil {
		return err
	}
	in.surface = C.surface_at(C.uintptr_t(address))
	return nil
}

func (in *instance) close() {
	if in.surface != 0 {
		C.vkDestroySurfaceKHR(in.handle, in.surface, nil)
	}
	if in.messenger != 0 {
		C.destroy_messenger(in.handle, in.messenger)
	}
	C.vkDestroyInstance(in.handle, nil)
	if in.listener != 0 {
		in.listener.Delete()
	}
	*in = instance{}
}

func extensionNames(call func(*C.uint32_t, *C.VkExtensionProperties) C.VkResult) ([]string, error) {
	found, err := list("listing extensions", call)
	names := make([]string, len(found))
	for i := range found {
		names[i] = C.GoString(&found[i].extensionName[0])
	}
	return names, err
}

func cStrings(texts []string) (copies []*C.char, free func()) {
	for _, text := range texts {
		copies = append(copies, C.CString(text))
	}
	return copies, func() {
		for _, c := range copies {
			C.free(unsafe.Pointer(c))
		}
	}
}
