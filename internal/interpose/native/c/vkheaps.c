// Shows a program its budgets: the target's under --enforce, and a daemon's lease. No size or budget is ever raised.
//
// The layer's manifest offers VK_EXT_memory_budget, which has no functions, so the figures are all that a driver can lack.
#include <string.h>

#include "stream.h"
#include "vklayer.h"

static void lower(uint64_t *figure, uint64_t to) {
	if (to && *figure > to) *figure = to;
}

static bool is_local(const rm_VkPhysicalDeviceMemoryProperties *memory, uint32_t heap) {
	return memory->memoryHeaps[heap].flags & RM_VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
}

// Returns the size of the largest heap that is device-local, or of the largest that is not.
static uint64_t largest(const rm_VkPhysicalDeviceMemoryProperties *memory, bool local) {
	uint64_t size = 0;
	for (uint32_t i = 0; i < memory->memoryHeapCount; i++)
		if (is_local(memory, i) == local && memory->memoryHeaps[i].size > size) size = memory->memoryHeaps[i].size;
	return size;
}

static void show_sizes(rm_VkPhysicalDeviceMemoryProperties *memory) {
	struct rm_budget vram, ram;
	rm_budgets(&vram, &ram);
	for (uint32_t i = 0; i < memory->memoryHeapCount; i++) lower(&memory->memoryHeaps[i].size, is_local(memory, i) ? vram.limit : ram.limit);
}

// A program may ask in every frame, so it waits for the books only if they may have changed.
static void update_budgets(void *gpu, uint64_t size) {
	static void *_Atomic last;
	if (gpu == last && !rm_budgets_stale()) return;
	rm_VkPhysicalDeviceProperties about;
	rm_below(gpu)->GetPhysicalDeviceProperties(gpu, &about);
	rm_ask_budgets(about.deviceName, size);
	last = gpu;
}

static void show_budgets(void *gpu, const rm_VkPhysicalDeviceMemoryProperties *memory, rm_VkPhysicalDeviceMemoryBudgetPropertiesEXT *budgets) {
	RM_TIMED;
	struct rm_budget vram, ram;
	update_budgets(gpu, largest(memory, true));
	rm_budgets(&vram, &ram);
	for (uint32_t i = 0; i < memory->memoryHeapCount; i++) {
		const struct rm_budget *target = is_local(memory, i) ? &vram : &ram;
		uint64_t size = memory->memoryHeaps[i].size;
		bool lacking = !budgets->heapBudget[i];
		if (lacking) budgets->heapBudget[i] = size;
		lower(&budgets->heapBudget[i], target->allowed);
		// The books have one figure for all heaps of a kind, and it is shown as the largest one's.
		if ((lacking || target->allowed) && size == largest(memory, is_local(memory, i))) budgets->heapUsage[i] = target->used;
	}
}

void rm_GetPhysicalDeviceMemoryProperties(void *gpu, rm_VkPhysicalDeviceMemoryProperties *memory) {
	rm_below(gpu)->GetPhysicalDeviceMemoryProperties(gpu, memory);
	show_sizes(memory);
}

static void show_properties(void (*below)(void *, rm_VkPhysicalDeviceMemoryProperties2 *), void *gpu, rm_VkPhysicalDeviceMemoryProperties2 *out) {
	rm_VkPhysicalDeviceMemoryBudgetPropertiesEXT *budgets = rm_vk_find(out, RM_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
	if (budgets) { // a driver without the extension leaves these as they are
		memset(budgets->heapBudget, 0, sizeof budgets->heapBudget);
		memset(budgets->heapUsage, 0, sizeof budgets->heapUsage);
	}
	below(gpu, out);
	if (budgets) show_budgets(gpu, &out->memoryProperties, budgets);
	show_sizes(&out->memoryProperties);
}

void rm_GetPhysicalDeviceMemoryProperties2(void *gpu, rm_VkPhysicalDeviceMemoryProperties2 *out) {
	show_properties(rm_below(gpu)->GetPhysicalDeviceMemoryProperties2, gpu, out);
}

void rm_GetPhysicalDeviceMemoryProperties2KHR(void *gpu, rm_VkPhysicalDeviceMemoryProperties2 *out) {
	show_properties(rm_below(gpu)->GetPhysicalDeviceMemoryProperties2KHR, gpu, out);
}
