// Shows a program the target's heaps and budgets, under --enforce. No figure is ever raised.
#include "stream.h"
#include "vklayer.h"

static void lower(uint64_t *figure, uint64_t to) {
	if (*figure > to) *figure = to;
}

static void show_target(rm_VkPhysicalDeviceMemoryProperties *memory, rm_VkPhysicalDeviceMemoryBudgetPropertiesEXT *budgets) {
	if (!rm_enforcing()) return;
	struct rm_budget vram, ram;
	rm_budgets(&vram, &ram);
	for (uint32_t i = 0; i < memory->memoryHeapCount; i++) {
		const struct rm_budget *target = memory->memoryHeaps[i].flags & RM_VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? &vram : &ram;
		if (!target->limit) continue;
		lower(&memory->memoryHeaps[i].size, target->limit);
		if (!budgets) continue;
		lower(&budgets->heapBudget[i], target->limit - target->reserved);
		lower(&budgets->heapUsage[i], target->used);
	}
}

void rm_GetPhysicalDeviceMemoryProperties(void *gpu, rm_VkPhysicalDeviceMemoryProperties *memory) {
	rm_below(gpu)->GetPhysicalDeviceMemoryProperties(gpu, memory);
	show_target(memory, NULL);
}

#define PROPERTIES_2(name) \
	void rm_##name(void *gpu, rm_VkPhysicalDeviceMemoryProperties2 *out) { \
		rm_below(gpu)->name(gpu, out); \
		show_target(&out->memoryProperties, rm_vk_find(out, RM_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)); \
	}
PROPERTIES_2(GetPhysicalDeviceMemoryProperties2)
PROPERTIES_2(GetPhysicalDeviceMemoryProperties2KHR)
