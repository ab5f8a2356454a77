// Queue families: lavapipe's own, one that computes, and one that only copies. All their work runs
// on lavapipe's one queue, in the order of submitting, so a wait must be submitted after its signal.
#include "discrete.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_icd.h>

enum { GRAPHICS, COMPUTE, TRANSFER, FAMILIES };

// Turns lavapipe's own family into another. The driver named noncoherent copies whole levels only.
static void disguise(uint32_t family, VkQueueFamilyProperties *p) {
	// Where lavapipe has sparse binding, only the family that copies keeps it.
	VkQueueFlags sparse = p->queueFlags & VK_QUEUE_SPARSE_BINDING_BIT;
	p->queueFlags &= ~sparse;
	if (family == COMPUTE) p->queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
	if (family != TRANSFER) return;
	const char *name = getenv("RESMGR_REAL_DRIVER");
	p->queueFlags = VK_QUEUE_TRANSFER_BIT | sparse;
	p->minImageTransferGranularity = name && strcmp(name, "noncoherent") == 0 ? (VkExtent3D){0, 0, 0} : (VkExtent3D){16, 16, 8};
}

void hook_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties *out) {
	if (!out || *count > FAMILIES) *count = FAMILIES;
	for (uint32_t i = 0, one = 1; out && i < *count; i++) {
		next_GetPhysicalDeviceQueueFamilyProperties(gpu, &one, &out[i]);
		disguise(i, &out[i]);
	}
}

void hook_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties2 *out) {
	if (!out || *count > FAMILIES) *count = FAMILIES;
	for (uint32_t i = 0, one = 1; out && i < *count; i++) {
		next_GetPhysicalDeviceQueueFamilyProperties2(gpu, &one, &out[i]);
		disguise(i, &out[i].queueFamilyProperties);
	}
}

VkResult hook_CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *host, VkDevice *out) {
	VkDeviceQueueCreateInfo queue = info->pQueueCreateInfos[0];
	queue.queueFamilyIndex = GRAPHICS;
	VkDeviceCreateInfo real = *info;
	real.queueCreateInfoCount = 1;
	real.pQueueCreateInfos = &queue;
	return next_CreateDevice(gpu, &real, host, out);
}

VkResult hook_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info, const VkAllocationCallbacks *host, VkCommandPool *out) {
	VkCommandPoolCreateInfo real = *info;
	real.queueFamilyIndex = GRAPHICS;
	return next_CreateCommandPool(device, &real, host, out);
}

// A queue of a further family. It is never freed, and serves again if a later device's queue has the same address.
struct alias {
	VK_LOADER_DATA loader;
	struct alias *next;
	VkQueue real;
	uint32_t family;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the list, and is held while lavapipe's queues are in use
static struct alias *aliases;

static VkQueue alias_of(VkQueue real, uint32_t family) {
	if (family == GRAPHICS) return real;
	pthread_mutex_lock(&lock);
	struct alias *a = aliases;
	while (a && (a->real != real || a->family != family)) a = a->next;
	if (!a) {
		if (!(a = malloc(sizeof *a))) abort();
		*a = (struct alias){.loader.loaderMagic = ICD_LOADER_MAGIC, .next = aliases, .real = real, .family = family};
		aliases = a;
	}
	pthread_mutex_unlock(&lock);
	return (VkQueue)a;
}

void hook_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *out) {
	next_GetDeviceQueue(device, GRAPHICS, index, out);
	*out = alias_of(*out, family);
}

void hook_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *out) {
	VkDeviceQueueInfo2 real = *info;
	real.queueFamilyIndex = GRAPHICS;
	next_GetDeviceQueue2(device, &real, out);
	*out = alias_of(*out, info->queueFamilyIndex);
}

// Takes the lock, and returns lavapipe's queue behind any queue.
static VkQueue enter(VkQueue queue) {
	pthread_mutex_lock(&lock);
	for (struct alias *a = aliases; a; a = a->next) {
		if ((VkQueue)a == queue) return a->real;
	}
	return queue;
}

static VkResult leave(VkResult result) {
	pthread_mutex_unlock(&lock);
	return result;
}

VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
	return leave(next_QueueSubmit(enter(queue), count, submits, fence));
}

VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence) {
	return leave(next_QueueSubmit2(enter(queue), count, submits, fence));
}

VkResult hook_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *binds, VkFence fence) {
	return leave(next_QueueBindSparse(enter(queue), count, binds, fence));
}

VkResult hook_QueueWaitIdle(VkQueue queue) { return leave(next_QueueWaitIdle(enter(queue))); }

VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) { return leave(next_QueuePresentKHR(enter(queue), info)); }
