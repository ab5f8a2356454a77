// Allocations. The host maps a copy of non-coherent memory, which is like a cache that never writes
// back or refills by itself: only a flush or an invalidate moves bytes between the two.
#include "discrete.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct allocation {
	struct allocation *next;
	VkDeviceMemory handle;
	VkDeviceSize size;
	VkMemoryType type;
	char *real, *cache; // both null unless the memory is non-coherent and has been mapped
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the list's links, and used
static struct allocation *allocations;
static VkDeviceSize used[VK_MAX_MEMORY_HEAPS];

// Returns the link that leads to an allocation. The caller holds the lock.
static struct allocation **link_to(VkDeviceMemory handle) {
	struct allocation **link = &allocations;
	while ((*link)->handle != handle) link = &(*link)->next;
	return link;
}

static struct allocation *find(VkDeviceMemory handle) {
	pthread_mutex_lock(&lock);
	struct allocation *found = *link_to(handle);
	pthread_mutex_unlock(&lock);
	return found;
}

VkResult hook_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *host, VkDeviceMemory *out) {
	struct allocation *a = malloc(sizeof *a);
	if (!a) return VK_ERROR_OUT_OF_HOST_MEMORY;
	*a = (struct allocation){.size = info->allocationSize, .type = layout()->memoryTypes[info->memoryTypeIndex]};
	uint32_t heap = a->type.heapIndex;
	VkMemoryAllocateInfo real = *info;
	real.memoryTypeIndex = 0;

	pthread_mutex_lock(&lock);
	VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
	if (a->size <= layout()->memoryHeaps[heap].size - used[heap]) result = next_AllocateMemory(device, &real, host, out);
	if (result == VK_SUCCESS) {
		used[heap] += a->size;
		a->handle = *out;
		a->next = allocations;
		allocations = a;
	} else {
		free(a);
	}
	pthread_mutex_unlock(&lock);
	return result;
}

void hook_FreeMemory(VkDevice device, VkDeviceMemory handle, const VkAllocationCallbacks *host) {
	if (handle == VK_NULL_HANDLE) return;
	pthread_mutex_lock(&lock);
	struct allocation **link = link_to(handle);
	struct allocation *a = *link;
	*link = a->next;
	used[a->type.heapIndex] -= a->size;
	pthread_mutex_unlock(&lock);
	if (a->cache) munmap(a->cache, a->size);
	free(a);
	next_FreeMemory(device, handle, host);
}

VkResult hook_MapMemory(VkDevice device, VkDeviceMemory handle, VkDeviceSize offset, VkDeviceSize size, VkMemoryMapFlags flags, void **out) {
	struct allocation *a = find(handle);
	if (!(a->type.propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)) return VK_ERROR_MEMORY_MAP_FAILED;
	VkResult result = next_MapMemory(device, handle, offset, size, flags, out);
	if (result != VK_SUCCESS || a->type.propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) return result;
	if (!a->cache) {
		void *pages = mmap(NULL, a->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (pages == MAP_FAILED) return VK_ERROR_OUT_OF_HOST_MEMORY;
		a->cache = pages;
	}
	a->real = (char *)*out - offset;
	*out = a->cache + offset;
	return VK_SUCCESS;
}

enum direction { TO_DEVICE, TO_HOST };

static VkResult transfer(enum direction direction, uint32_t count, const VkMappedMemoryRange *ranges) {
	for (const VkMappedMemoryRange *range = ranges; range < ranges + count; range++) {
		struct allocation *a = find(range->memory);
		if (!a->cache) continue;
		VkDeviceSize size = range->size == VK_WHOLE_SIZE ? a->size - range->offset : range->size;
		if (direction == TO_DEVICE) {
			memcpy(a->real + range->offset, a->cache + range->offset, size);
		} else {
			memcpy(a->cache + range->offset, a->real + range->offset, size);
		}
	}
	return VK_SUCCESS;
}

VkResult hook_FlushMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges) {
	(void)device;
	return transfer(TO_DEVICE, count, ranges);
}

VkResult hook_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges) {
	(void)device;
	return transfer(TO_HOST, count, ranges);
}
