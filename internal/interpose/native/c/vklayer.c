// The Vulkan layer's dealings with the loader: instances, devices, and the look-up of functions.
#include "vklayer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "stream.h"
#include "vktable.h"

static struct rm_below *_Atomic entries;

struct rm_below *rm_below(void *object) {
	struct rm_below *e = entries;
	while (e && e->key != *(void **)object) e = e->next;
	return e;
}

// Returns an entry whose key is its own address, until the caller has filled it in.
static struct rm_below *take_entry(void) {
	struct rm_below *e;
	for (e = entries; e; e = e->next)
		if (atomic_compare_exchange_strong(&e->key, &(void *){NULL}, e)) return e;
	if (!(e = calloc(1, sizeof *e))) return NULL;
	e->key = e;
	e->next = entries;
	while (!atomic_compare_exchange_weak(&entries, &e->next, e)) continue;
	return e;
}

// Takes this layer's link off the loader's chain.
static rm_VkLayerDeviceLink *take_link(const rm_VkBaseOutStructure *info, int32_t type) {
	rm_VkLayerDeviceCreateInfo *chain = rm_vk_find(info, type);
	while (chain && chain->function != RM_VK_LAYER_LINK_INFO) chain = rm_vk_find(chain->pNext, type);
	rm_VkLayerDeviceLink *link = chain ? chain->u.pLayerInfo : NULL;
	if (link) chain->u.pLayerInfo = link->pNext;
	return link;
}

#define LOAD(result, name, ...) e->name = (result(*)(__VA_ARGS__))e->lookup(*made, "vk" #name);

static int32_t create_instance(const rm_VkBaseOutStructure *info, const void *callbacks, void **made) {
	rm_VkLayerDeviceLink *link = take_link(info, RM_VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	if (!link) return RM_VK_ERROR_INITIALIZATION_FAILED;
	struct rm_below *e = take_entry();
	if (!e) return RM_VK_ERROR_OUT_OF_HOST_MEMORY;
	e->lookup = link->pfnNextGetInstanceProcAddr;
	int32_t result = ((int32_t(*)(const void *, const void *, void **))e->lookup(NULL, "vkCreateInstance"))(info, callbacks, made);
	if (result == RM_VK_SUCCESS) {
		e->instance = *made;
		RM_INSTANCE_HOOKS(LOAD)
		LOAD(void, GetPhysicalDeviceProperties, void *, rm_VkPhysicalDeviceProperties *)
	}
	e->key = result == RM_VK_SUCCESS ? *(void **)*made : NULL;
	return result;
}

// The key is given up first: once the object has gone, another thread's may get the same one.
void rm_DestroyInstance(void *instance, const void *callbacks) {
	if (!instance) return;
	struct rm_below *e = rm_below(instance);
	void (*destroy)(void *, const void *) = e->DestroyInstance;
	e->key = NULL;
	destroy(instance, callbacks);
}

// The words are the device, the number of heaps, each heap's size and flags, and each memory type's heap.
static void tell_device(struct rm_below *instance, void *gpu, struct rm_below *e) {
	RM_TIMED;
	rm_VkPhysicalDeviceProperties about;
	rm_VkPhysicalDeviceMemoryProperties memory;
	instance->GetPhysicalDeviceProperties(gpu, &about);
	instance->GetPhysicalDeviceMemoryProperties(gpu, &memory);
	uint64_t words[2 + 2 * RM_VK_MAX_MEMORY_HEAPS + RM_VK_MAX_MEMORY_TYPES] = {(uintptr_t)e->device, memory.memoryHeapCount};
	size_t n = 2;
	for (uint32_t i = 0; i < memory.memoryHeapCount; i++) {
		words[n++] = memory.memoryHeaps[i].size;
		words[n++] = memory.memoryHeaps[i].flags;
	}
	for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
		words[n++] = memory.memoryTypes[i].heapIndex;
		e->memory_flags[i] = memory.memoryTypes[i].propertyFlags;
	}
	rm_send("vkCreateDevice", 0, about.deviceName, strlen(about.deviceName), words, n);
}

int32_t rm_CreateDevice(void *gpu, const rm_VkBaseOutStructure *info, const void *callbacks, void **made) {
	struct rm_below *instance = rm_below(gpu);
	rm_VkLayerDeviceLink *link = take_link(info, RM_VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	if (!link) return RM_VK_ERROR_INITIALIZATION_FAILED;
	struct rm_below *e = take_entry();
	if (!e) return RM_VK_ERROR_OUT_OF_HOST_MEMORY;
	e->lookup = link->pfnNextGetDeviceProcAddr;
	rm_function create = link->pfnNextGetInstanceProcAddr(instance->instance, "vkCreateDevice");
	int32_t result = ((int32_t(*)(void *, const void *, const void *, void **))create)(gpu, info, callbacks, made);
	if (result == RM_VK_SUCCESS) {
		RM_DEVICE_HOOKS(LOAD)
		RM_DEVICE_QUERIES(LOAD)
		// It is a device's function from an instance's extension, which some loaders give only by the instance.
		if (!e->SetDebugUtilsObjectNameEXT)
			e->SetDebugUtilsObjectNameEXT = (__typeof__(e->SetDebugUtilsObjectNameEXT))instance->lookup(instance->instance, "vkSetDebugUtilsObjectNameEXT");
		e->device = *made;
		tell_device(instance, gpu, e);
	}
	e->key = result == RM_VK_SUCCESS ? *(void **)*made : NULL;
	return result;
}

void rm_DestroyDevice(void *device, const void *callbacks) {
	if (!device) return;
	struct rm_below *e = rm_below(device);
	void (*destroy)(void *, const void *) = e->DestroyDevice;
	RM_SEND("vkDestroyDevice", 0, NULL, 0, (uintptr_t)device);
	rm_forget_device(e);
	e->key = NULL;
	destroy(device, callbacks);
	rm_freed();
}

// A function that the layer below lacks stays null.
#define HOOK(result, name, ...) \
	if (!strcmp(wanted, "vk" #name)) return (rm_function)rm_##name;

static rm_function lookup_device(void *device, const char *wanted) {
	if (!strcmp(wanted, "vkGetDeviceProcAddr")) return (rm_function)lookup_device;
	struct rm_below *e = device ? rm_below(device) : NULL;
	rm_function below = e ? e->lookup(device, wanted) : NULL;
	if (!below) return NULL;
	RM_DEVICE_HOOKS(HOOK)
	return below;
}

static rm_function lookup_instance(void *instance, const char *wanted) {
	if (!strcmp(wanted, "vkGetInstanceProcAddr")) return (rm_function)lookup_instance;
	if (!strcmp(wanted, "vkGetDeviceProcAddr")) return (rm_function)lookup_device;
	if (!strcmp(wanted, "vkCreateInstance")) return (rm_function)create_instance;
	if (!strcmp(wanted, "vkCreateDevice")) return (rm_function)rm_CreateDevice; // some layers above ask without an instance
	struct rm_below *e = instance ? rm_below(instance) : NULL;
	rm_function below = e ? e->lookup(instance, wanted) : NULL;
	if (!below) return NULL;
	RM_INSTANCE_HOOKS(HOOK)
	RM_DEVICE_HOOKS(HOOK)
	return below;
}

// The manifest names this. Since the library is also preloaded, it must export nothing that the loader does.
RM_EXPORT int32_t resmgrNegotiateLayer(rm_VkNegotiateLayerInterface *offer) {
	if (offer->loaderLayerInterfaceVersion < 2) return RM_VK_ERROR_INITIALIZATION_FAILED;
	offer->loaderLayerInterfaceVersion = 2;
	offer->pfnGetInstanceProcAddr = lookup_instance;
	offer->pfnGetDeviceProcAddr = lookup_device;
	offer->pfnGetPhysicalDeviceProcAddr = NULL;
	return RM_VK_SUCCESS;
}
