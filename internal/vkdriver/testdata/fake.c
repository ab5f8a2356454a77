// A Vulkan that does nothing, whose every handle is 0x1c. FAKE_FAIL, read at
// each call, is the name of a function, a space, and the result that it gives.
// The count of live objects is the name of its GPU.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "api.h"

enum { HANDLE = 0x1c };
static int live;
static uint64_t last_size;
static char mapping[1 << 16];

static VkResult result(const char *name) {
	const char *fail = getenv("FAKE_FAIL");
	size_t n = strlen(name);
	return fail && !strncmp(fail, name, n) && fail[n] == ' ' ? atoi(fail + n) : 0;
}

static VkResult made(VkResult r) {
	live += !r;
	return r;
}

#define MAKER(name) static VkResult name(VkDevice d, void *info, void *alloc, uint64_t *out) { *out = HANDLE; return made(result(#name)); }
MAKER(vkAllocateMemory) MAKER(vkCreateImage) MAKER(vkCreateImageView) MAKER(vkCreateFence) MAKER(vkCreateCommandPool)
#define DOER(name) static VkResult name(void) { return result(#name); }
DOER(vkBindBufferMemory) DOER(vkBindImageMemory) DOER(vkQueueSubmit) DOER(vkGetFenceStatus) DOER(vkWaitForFences)
DOER(vkBeginCommandBuffer) DOER(vkEndCommandBuffer)

static VkResult nothing(void) { return 0; }
static void destroy(void) { live--; }
static VkResult none(uint32_t *n) { return *n = 0; }

static VkResult vkCreateInstance(VkInstanceCreateInfo *info, void *alloc, VkInstance *out) {
	if (!(info->flags & VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR)) return VK_ERROR_INCOMPATIBLE_DRIVER;
	*out = HANDLE;
	return made(result(__func__));
}
static VkResult vkCreateDevice(VkPhysicalDevice g, VkDeviceCreateInfo *info, void *alloc, VkDevice *out) {
	if (info->enabledExtensionCount != 1) return VK_ERROR_EXTENSION_NOT_PRESENT;
	*out = HANDLE;
	return made(result(__func__));
}
static VkResult vkCreateBuffer(VkDevice d, VkBufferCreateInfo *info, void *alloc, VkBuffer *out) {
	last_size = info->size;
	*out = HANDLE;
	return made(result(__func__));
}
static VkResult vkAllocateCommandBuffers(VkDevice d, void *info, VkCommandBuffer *out) {
	*out = HANDLE;
	return made(result(__func__));
}
static VkResult vkMapMemory(VkDevice d, VkDeviceMemory m, uint64_t offset, uint64_t size, uint32_t flags, void **out) {
	*out = result(__func__) ? (void *)HANDLE : mapping;
	return result(__func__);
}
static VkResult vkEnumerateInstanceVersion(uint32_t *v) {
	*v = 1 << 22 | 1 << 12;
	return 0;
}
static VkResult extension(const char *name, uint32_t *n, VkExtensionProperties *out) {
	*n = 1;
	if (out) strcpy(out->extensionName, name);
	return 0;
}
static VkResult vkEnumerateInstanceExtensionProperties(char *layer, uint32_t *n, VkExtensionProperties *out) {
	return extension(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME, n, out);
}
static VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice g, char *layer, uint32_t *n, VkExtensionProperties *out) {
	return extension(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME, n, out);
}
static VkResult vkEnumeratePhysicalDevices(VkInstance i, uint32_t *n, VkPhysicalDevice *out) {
	*n = 1;
	if (out) *out = HANDLE;
	return result(__func__);
}
static void vkGetPhysicalDeviceProperties(VkPhysicalDevice g, VkPhysicalDeviceProperties *p) {
	*p = (VkPhysicalDeviceProperties){.apiVersion = 1 << 22 | 1 << 12};
	sprintf(p->deviceName, "%d live", live);
}
static void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice g, VkPhysicalDeviceMemoryProperties *p) {
	// The second type is device-coherent, which needs a feature.
	*p = (VkPhysicalDeviceMemoryProperties){2, {{0x7, 0}, {0x47, 0}}, 1, {{sizeof mapping, 1}}};
}
static void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice g, uint32_t *n, VkQueueFamilyProperties *out) {
	*n = 1;
	if (out) out->queueFlags = VK_QUEUE_GRAPHICS_BIT;
}
static void vkGetDeviceQueue(VkDevice d, uint32_t family, uint32_t index, VkQueue *out) { *out = HANDLE; }
static void vkGetBufferMemoryRequirements2(VkDevice d, void *info, VkMemoryRequirements2 *out) {
	out->memoryRequirements = (VkMemoryRequirements){(last_size + 255) / 256 * 256, 256, 3};
}
static void vkGetImageMemoryRequirements2(VkDevice d, void *info, VkMemoryRequirements2 *out) {
	out->memoryRequirements = (VkMemoryRequirements){4096, 4096, 3};
}

void *vkGetInstanceProcAddr(VkInstance instance, const char *name) {
#define GIVE(f) if (!strcmp(name, #f)) return f;
	GIVE(vkAllocateMemory) GIVE(vkCreateImage) GIVE(vkCreateImageView) GIVE(vkCreateFence) GIVE(vkCreateCommandPool)
	GIVE(vkBindBufferMemory) GIVE(vkBindImageMemory) GIVE(vkQueueSubmit) GIVE(vkGetFenceStatus) GIVE(vkWaitForFences)
	GIVE(vkBeginCommandBuffer) GIVE(vkEndCommandBuffer) GIVE(vkCreateInstance) GIVE(vkCreateDevice) GIVE(vkCreateBuffer)
	GIVE(vkAllocateCommandBuffers) GIVE(vkMapMemory) GIVE(vkEnumerateInstanceVersion) GIVE(vkEnumerateInstanceExtensionProperties)
	GIVE(vkEnumerateDeviceExtensionProperties) GIVE(vkEnumeratePhysicalDevices) GIVE(vkGetPhysicalDeviceProperties)
	GIVE(vkGetPhysicalDeviceMemoryProperties) GIVE(vkGetPhysicalDeviceQueueFamilyProperties) GIVE(vkGetDeviceQueue)
	GIVE(vkGetBufferMemoryRequirements2) GIVE(vkGetImageMemoryRequirements2)
	if (!strcmp(name, "vkGetDeviceProcAddr")) return vkGetInstanceProcAddr;
	if (!strcmp(name, "vkEnumerateInstanceLayerProperties")) return none;
	if (!strncmp(name, "vkDestroy", 9) || !strncmp(name, "vkFree", 6)) return destroy;
	return nothing;
}
