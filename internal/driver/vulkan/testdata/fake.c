// A Vulkan that does nothing, whose every handle is 0x1c. FAKE_FAIL, read at
// each call, is the name of a function, a space, and the result that it gives.
// The count of live objects is the name of its GPU. With FAKE_RICH set it has
// budgets, priorities, addresses and lazy memory, and a mapping starts with what
// the last allocation asked for, followed by the barriers since. With FAKE_WIN32
// set it exports memory as a Win32 handle, for which a file descriptor stands.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "api.h"

enum { HANDLE = 0x1c };
static int live, exports;
static uint64_t last_size;
static void *last_callbacks;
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
MAKER(vkCreateImage) MAKER(vkCreateImageView) MAKER(vkCreateFence) MAKER(vkCreateCommandPool)
#define DOER(name) static VkResult name(void) { return result(#name); }
DOER(vkBindBufferMemory) DOER(vkBindImageMemory) DOER(vkQueueSubmit) DOER(vkGetFenceStatus) DOER(vkWaitForFences)
DOER(vkBeginCommandBuffer) DOER(vkEndCommandBuffer)

typedef struct link { uint32_t sType; struct link *pNext; } link;

static void *find(void *chain, uint32_t type) {
	link *l = chain;
	while (l && l->sType != type) l = l->pNext;
	return l;
}

static VkResult vkAllocateMemory(VkDevice d, VkMemoryAllocateInfo *info, void *alloc, VkDeviceMemory *out) {
	VkMemoryAllocateFlagsInfo *flags = find(info, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
	VkMemoryPriorityAllocateInfoEXT *priority = find(info, VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT);
	VkMemoryDedicatedAllocateInfo *owner = find(info, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
	VkExportMemoryAllocateInfo *exported = find(info, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO);
	VkImportMemoryWin32HandleInfoKHR *imported = find(info, VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR);
	char *at = mapping;
	exports = 0;
	if (exported) at += sprintf(at, "export %u;", exported->handleTypes);
	if (imported) at += sprintf(at, "import %u from %d;", imported->handleType, (int)(uintptr_t)imported->handle);
	if (flags) at += sprintf(at, "flags %u;", flags->flags);
	if (priority) at += sprintf(at, "priority %g;", priority->priority);
	if (owner) at += sprintf(at, "image %d, buffer %d;", (int)owner->image, (int)owner->buffer);
	if ((last_callbacks = alloc)) at += sprintf(at, "callbacks %d;", (int)(uintptr_t)alloc);
	*at = 0;
	*out = HANDLE;
	return made(result(__func__));
}
// Memory that is freed with other callbacks than it was made with stays alive.
static void vkFreeMemory(VkDevice d, VkDeviceMemory m, void *alloc) { live -= m && alloc == last_callbacks; }
static VkResult vkGetMemoryWin32HandleKHR(VkDevice d, VkMemoryGetWin32HandleInfoKHR *info, uintptr_t *out) {
	// Vulkan allows one call for each allocation.
	if (exports++ || info->handleType != VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT) return VK_ERROR_UNKNOWN;
	*out = open("/dev/null", O_RDONLY);
	return 0;
}
static void vkGetPhysicalDeviceFeatures2(VkPhysicalDevice g, VkPhysicalDeviceFeatures2 *f) {
	VkPhysicalDeviceBufferDeviceAddressFeatures *address = find(f, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
	VkPhysicalDeviceMemoryPriorityFeaturesEXT *priority = find(f, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PRIORITY_FEATURES_EXT);
	if (address) address->bufferDeviceAddress = 1;
	if (priority) priority->memoryPriority = 1;
}
static void vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice g, VkPhysicalDeviceMemoryProperties2 *p) {
	VkPhysicalDeviceMemoryBudgetPropertiesEXT *b = find(p, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
	b->heapBudget[0] = 1ull << 40, b->heapUsage[0] = 77;
}
static uint64_t vkGetBufferDeviceAddressKHR(void) { return 1ull << 50; }

static void vkCmdPipelineBarrier(VkCommandBuffer c, uint32_t before, uint32_t after, uint32_t flags, uint32_t n, const VkMemoryBarrier *all,
		uint32_t buffers, const VkBufferMemoryBarrier *buffer, uint32_t images, const VkImageMemoryBarrier *image) {
	size_t at = strlen(mapping);
	if (buffers) at += sprintf(mapping + at, "buffer %d > %d;", buffer->srcQueueFamilyIndex, buffer->dstQueueFamilyIndex);
	if (images && image->srcQueueFamilyIndex != image->dstQueueFamilyIndex) {
		at += sprintf(mapping + at, "image %d in %u > %d in %u;", image->srcQueueFamilyIndex, image->oldLayout, image->dstQueueFamilyIndex, image->newLayout);
	}
	if (n) snprintf(mapping + at, sizeof mapping - at, "%x %x > %x %x;", before, all->srcAccessMask, after, all->dstAccessMask);
}

static VkResult nothing(void) { return 0; }
static void destroy(void) { live--; }
static VkResult none(uint32_t *n) { return *n = 0; }

static VkResult vkCreateInstance(VkInstanceCreateInfo *info, void *alloc, VkInstance *out) {
	if (!(info->flags & VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR)) return VK_ERROR_INCOMPATIBLE_DRIVER;
	*out = HANDLE;
	return made(result(__func__));
}
static VkResult vkCreateDevice(VkPhysicalDevice g, VkDeviceCreateInfo *info, void *alloc, VkDevice *out) {
	if (info->enabledExtensionCount != (getenv("FAKE_RICH") ? 4 : 1) + !!getenv("FAKE_WIN32")) return VK_ERROR_EXTENSION_NOT_PRESENT;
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
	const char *names[] = {VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME,
		VK_EXT_MEMORY_PRIORITY_EXTENSION_NAME, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME};
	*n = getenv("FAKE_RICH") ? 4 : 1;
	for (uint32_t i = 0; out && i < *n; i++) strcpy(out[i].extensionName, names[i]);
	if (getenv("FAKE_WIN32")) {
		if (out) strcpy(out[*n].extensionName, "VK_KHR_external_memory_win32");
		++*n;
	}
	return 0;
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
	if (getenv("FAKE_RICH")) p->memoryTypes[1].propertyFlags = 0x11;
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
	GIVE(vkGetBufferMemoryRequirements2) GIVE(vkGetImageMemoryRequirements2) GIVE(vkCmdPipelineBarrier)
	GIVE(vkGetPhysicalDeviceFeatures2) GIVE(vkGetPhysicalDeviceMemoryProperties2) GIVE(vkGetBufferDeviceAddressKHR)
	GIVE(vkGetMemoryWin32HandleKHR) GIVE(vkFreeMemory)
	if (!strcmp(name, "vkGetDeviceProcAddr")) return vkGetInstanceProcAddr;
	if (!strcmp(name, "vkEnumerateInstanceLayerProperties")) return none;
	if (!strncmp(name, "vkDestroy", 9) || !strncmp(name, "vkFree", 6)) return destroy;
	return nothing;
}
