package vk

/*
#include "table.h"

extern void resmgrVulkanMessage(uintptr_t, char *);

static VkBool32 CALL on_message(uint32_t severity, uint32_t types, const VkDebugUtilsMessengerCallbackDataEXT *data, void *listener) {
	if (data->pMessage) resmgrVulkanMessage((uintptr_t)listener, (char *)data->pMessage);
	return 0;
}

// General messages are left out: they are the loader's, about drivers that it passed over.
static VkDebugUtilsMessengerCreateInfoEXT messenger_info(uintptr_t listener) {
	return (VkDebugUtilsMessengerCreateInfoEXT){
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
		.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
		.pfnUserCallback = on_message,
		.pUserData = (void *)listener,
	};
}

static VkResult create_instance(uintptr_t loader, uint32_t version, _Bool portability, _Bool validate, _Bool labels, uintptr_t listener,
		VkInstance *instance, VkDebugUtilsMessengerEXT *messenger) {
	const char *layer = "VK_LAYER_KHRONOS_validation", *extensions[3];
	VkApplicationInfo app = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "resmgr", .apiVersion = version};
	VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app,
		.ppEnabledLayerNames = &layer, .ppEnabledExtensionNames = extensions,
	};
	if (portability) {
		extensions[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
		info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
	}
	// A messenger in the chain covers the making and ending of the instance itself.
	VkDebugUtilsMessengerCreateInfoEXT chained = messenger_info(listener), lasting = chained;
	if (listener || labels) extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
	if (listener) info.pNext = &chained;
	const uint32_t sync = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
	VkValidationFeaturesEXT checks = {
		.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, .pNext = info.pNext,
		.enabledValidationFeatureCount = 1, .pEnabledValidationFeatures = &sync,
	};
	if (validate) {
		extensions[info.enabledExtensionCount++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
		info.enabledLayerCount = 1;
		info.pNext = &checks;
	}
	VkResult r = LOOK_UP(loader, 0, vkCreateInstance)(&info, NULL, instance);
	if (r || !listener) return r;
	r = LOOK_UP(loader, *instance, vkCreateDebugUtilsMessengerEXT)(*instance, &lasting, NULL, messenger);
	if (r) LOOK_UP(loader, *instance, vkDestroyInstance)(*instance, NULL);
	return r;
}

static void destroy_instance(uintptr_t loader, VkInstance instance, VkDebugUtilsMessengerEXT messenger) {
	if (messenger) LOOK_UP(loader, instance, vkDestroyDebugUtilsMessengerEXT)(instance, messenger, NULL);
	LOOK_UP(loader, instance, vkDestroyInstance)(instance, NULL);
}

// It returns the name of a function that is missing, if one is.
static const char *load_instance(instance_table *t, uintptr_t loader, VkInstance instance) {
	t->handle = instance;
#define LOAD(result, name, params) if (!(t->name = LOOK_UP(loader, instance, name))) return #name;
	INSTANCE_FUNCTIONS(LOAD)
	return NULL;
}

static VkResult list_gpus(instance_table *t, uint32_t *n, VkPhysicalDevice *out) {
	return t->vkEnumeratePhysicalDevices(t->handle, n, out);
}
*/
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"
)

// InstanceConfig says what a new instance enables.
type InstanceConfig struct {
	Version     uint32
	Portability bool         // list GPUs that do not fully conform, such as MoltenVK's
	Validate    bool         // the Khronos layer, with synchronization validation
	Labels      bool         // enable DebugUtils
	OnMessage   func(string) // if set, DebugUtils is enabled; called from any thread
}

// CreateInstance makes a VkInstance, and the function that destroys it.
func (l Loader) CreateInstance(c InstanceConfig) (handle uintptr, destroy func(), err error) {
	var listener cgo.Handle
	forget := func() {}
	if c.OnMessage != nil {
		listener = cgo.NewHandle(c.OnMessage)
		forget = listener.Delete
	}
	var instance C.VkInstance
	var messenger C.VkDebugUtilsMessengerEXT
	if err := check(C.create_instance(C.uintptr_t(l), C.uint32_t(c.Version), C._Bool(c.Portability), C._Bool(c.Validate), C._Bool(c.Labels),
		C.uintptr_t(listener), &instance, &messenger)); err != nil {
		forget()
		return 0, nil, err
	}
	return uintptr(instance), func() {
		C.destroy_instance(C.uintptr_t(l), instance, messenger)
		forget()
	}, nil
}

// Instance is the functions of a VkInstance, which it does not own.
type Instance struct {
	Loader  Loader
	Version uint32 // the one that it was made for
	Labels  bool   // its maker says that it has DebugUtils, to name objects with
	table   *C.instance_table
}

// Instance loads the functions of an instance that was made for the given version, 1.1 or later.
func (l Loader) Instance(handle uintptr, version uint32) (*Instance, error) {
	in := &Instance{Loader: l, Version: version, table: (*C.instance_table)(C.malloc(C.sizeof_instance_table))}
	if missing := C.load_instance(in.table, C.uintptr_t(l), C.VkInstance(handle)); missing != nil {
		in.Unload()
		return nil, fmt.Errorf("the Vulkan instance lacks %s", C.GoString(missing))
	}
	return in, nil
}

// Handle returns the VkInstance.
func (in *Instance) Handle() uintptr { return uintptr(in.table.handle) }

// Unload frees the table of functions, after which the instance's GPUs must not be used.
func (in *Instance) Unload() { C.free(unsafe.Pointer(in.table)) }

// GPUs lists the physical devices.
func (in *Instance) GPUs() ([]*GPU, error) {
	handles, err := enumerate(func(n *C.uint32_t, out *C.VkPhysicalDevice) C.VkResult { return C.list_gpus(in.table, n, out) })
	if err != nil {
		return nil, err
	}
	gpus := make([]*GPU, len(handles))
	for i, h := range handles {
		if gpus[i], err = in.GPU(uintptr(h)); err != nil {
			return nil, err
		}
	}
	return gpus, nil
}
