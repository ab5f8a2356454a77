//go:build vma

// This is part of vma.cpp, so that the compiler may inline VMA into these loops too.
#include "vmadevice.h"

struct bench_buffer {
	VkBuffer buffer;
	VmaAllocation memory;
};

// What one thread released in the open frame, and in the one before.
struct alignas(64) bench_queue {
	std::vector<bench_buffer> open, flying;
};

struct bench_device {
	VmaAllocator vma;
	int mode;
	size_t frame_ops;
	std::vector<bench_buffer> slots;
	bench_queue queues[2];
};

static void destroy_all(bench_device *d, std::vector<bench_buffer> &buffers) {
	for (const bench_buffer &b : buffers) vmaDestroyBuffer(d->vma, b.buffer, b.memory);
	buffers.clear();
}

static inline bool replace(bench_device *d, bench_queue &q, const bench_op &op) {
	bench_buffer &slot = d->slots[op.slot];
	VmaAllocationCreateInfo where = {};
	if (d->mode == BENCH_MEMORY) {
		vmaFreeMemory(d->vma, slot.memory); // ignores a null handle
		const VkMemoryRequirements needs = {op.size, op.align, ~0u};
		where.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
		return vmaAllocateMemory(d->vma, &needs, &where, &slot.memory, nullptr) == VK_SUCCESS;
	}
	if (d->mode == BENCH_BUFFER) {
		vmaDestroyBuffer(d->vma, slot.buffer, slot.memory);
	} else {
		q.open.push_back(slot);
	}
	VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
	info.size = op.size;
	info.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
	where.usage = VMA_MEMORY_USAGE_AUTO;
	return vmaCreateBuffer(d->vma, &info, &where, &slot.buffer, &slot.memory, nullptr) == VK_SUCCESS;
}

bench_device *bench_device_new(void *get_instance_proc, uintptr_t instance, uintptr_t gpu, uintptr_t device,
		int mode, size_t slots, size_t frame_ops) {
	VmaVulkanFunctions functions = {};
	VmaAllocatorCreateInfo info = {};
	info.instance = VkInstance(instance);
	info.physicalDevice = VkPhysicalDevice(gpu);
	info.device = VkDevice(device);
	info.vulkanApiVersion = VK_API_VERSION_1_1;
	info.pVulkanFunctions = &functions;
	functions.vkGetInstanceProcAddr = PFN_vkGetInstanceProcAddr(get_instance_proc);
	functions.vkGetDeviceProcAddr = PFN_vkGetDeviceProcAddr(functions.vkGetInstanceProcAddr(info.instance, "vkGetDeviceProcAddr"));
	VmaAllocator vma;
	if (vmaCreateAllocator(&info, &vma) != VK_SUCCESS) return nullptr;
	return new bench_device{vma, mode, frame_ops, std::vector<bench_buffer>(slots), {}};
}

void bench_device_delete(bench_device *d) {
	destroy_all(d, d->slots);
	for (bench_queue &q : d->queues) {
		destroy_all(d, q.open);
		destroy_all(d, q.flying);
	}
	vmaDestroyAllocator(d->vma);
	delete d;
}

int64_t bench_device_play(bench_device *d, int thread, const bench_op *ops, size_t n, int64_t *each) {
	const int64_t start = now();
	int64_t last = start;
	bench_queue &q = d->queues[thread];
	for (size_t i = 0; i < n; i++) {
		if (!replace(d, q, ops[i])) return -1;
		if (each) {
			const int64_t t = now();
			each[i] = t - last;
			last = t;
		}
		if (q.open.size() == d->frame_ops) {
			destroy_all(d, q.flying);
			q.open.swap(q.flying);
			last = now(); // a frame's own work is in the total, but is no op's
		}
	}
	return now() - start;
}
