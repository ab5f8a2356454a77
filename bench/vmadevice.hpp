//go:build vma

// This is part of vma.cpp, so that the compiler may inline VMA into these loops too.
#include <mutex>

#include "vmadevice.h"

// With a view it is an image. Memory alone has a null buffer.
struct bench_resource {
	union {
		VkBuffer buffer;
		VkImage image;
	};
	VkImageView view;
	VmaAllocation memory;
};

// One thread's frames, in the mode BENCH_QUEUED.
struct alignas(64) bench_frames {
	std::vector<bench_resource> open, flying;  // released in the open frame, and in the one before
	std::vector<VkImageMemoryBarrier> layouts; // for the images made in the open frame
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkFence fence;
};

#define BENCH_CALLS(F) \
	F(vkCreateImageView) F(vkDestroyImageView) F(vkCreateCommandPool) F(vkDestroyCommandPool) F(vkAllocateCommandBuffers) \
	F(vkBeginCommandBuffer) F(vkCmdPipelineBarrier) F(vkEndCommandBuffer) F(vkQueueSubmit) \
	F(vkCreateFence) F(vkDestroyFence) F(vkWaitForFences) F(vkResetFences)

struct bench_device {
	VmaAllocator vma;
	VkDevice device;
	VkQueue queue;
	int mode;
	size_t frame_ops;
	std::vector<bench_resource> slots;
#define F(name) PFN_##name name;
	BENCH_CALLS(F)
#undef F
	std::mutex queue_lock;
	bench_frames frames[2];
};

static inline void destroy(bench_device *d, const bench_resource &r) {
	if (r.view) {
		d->vkDestroyImageView(d->device, r.view, nullptr);
		vmaDestroyImage(d->vma, r.image, r.memory);
	} else {
		vmaDestroyBuffer(d->vma, r.buffer, r.memory); // ignores null handles
	}
}

static void destroy_all(bench_device *d, std::vector<bench_resource> &resources) {
	for (const bench_resource &r : resources) destroy(d, r);
	resources.clear();
}

// The image and its view are as resmgr makes them.
static inline bool create_image(bench_device *d, bench_frames &f, const bench_device_op &op, const VmaAllocationCreateInfo &where) {
	bench_resource &slot = d->slots[op.slot];
	VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO};
	info.imageType = VK_IMAGE_TYPE_2D;
	info.format = VkFormat(op.format);
	info.extent = {op.width, op.height, 1};
	info.mipLevels = op.levels;
	info.arrayLayers = 1;
	info.samples = VK_SAMPLE_COUNT_1_BIT;
	info.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
	if (vmaCreateImage(d->vma, &info, &where, &slot.image, &slot.memory, nullptr) != VK_SUCCESS) return false;
	VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO};
	view.image = slot.image;
	view.viewType = VK_IMAGE_VIEW_TYPE_2D;
	view.format = info.format;
	view.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, op.levels, 0, 1};
	if (d->mode == BENCH_QUEUED) {
		f.layouts.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, 0, VK_ACCESS_SHADER_READ_BIT,
			VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
			VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, slot.image, view.subresourceRange});
	}
	return d->vkCreateImageView(d->device, &view, nullptr, &slot.view) == VK_SUCCESS;
}

static inline bool replace(bench_device *d, bench_frames &f, const bench_device_op &op) {
	bench_resource &slot = d->slots[op.slot];
	VmaAllocationCreateInfo where = {};
	if (d->mode == BENCH_MEMORY) {
		vmaFreeMemory(d->vma, slot.memory); // ignores a null handle
		const VkMemoryRequirements needs = {op.size, 256, ~0u};
		where.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
		return vmaAllocateMemory(d->vma, &needs, &where, &slot.memory, nullptr) == VK_SUCCESS;
	}
	if (d->mode == BENCH_AT_ONCE) {
		destroy(d, slot);
	} else {
		f.open.push_back(slot);
	}
	slot = {};
	where.usage = VMA_MEMORY_USAGE_AUTO;
	if (!op.size) return create_image(d, f, op, where);
	VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
	info.size = op.size;
	info.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
	return vmaCreateBuffer(d->vma, &info, &where, &slot.buffer, &slot.memory, nullptr) == VK_SUCCESS;
}

static bool await_submit(bench_device *d, bench_frames &f) {
	return d->vkWaitForFences(d->device, 1, &f.fence, VK_TRUE, 10'000'000'000) == VK_SUCCESS;
}

// No shader may read an image before it has a layout, so a frame's new ones get theirs in one submit.
static bool submit_layouts(bench_device *d, bench_frames &f) {
	VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
	if (!await_submit(d, f) || d->vkResetFences(d->device, 1, &f.fence) || d->vkBeginCommandBuffer(f.commands, &begin)) return false;
	d->vkCmdPipelineBarrier(f.commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
		0, nullptr, 0, nullptr, uint32_t(f.layouts.size()), f.layouts.data());
	f.layouts.clear();
	if (d->vkEndCommandBuffer(f.commands)) return false;
	VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO};
	submit.commandBufferCount = 1;
	submit.pCommandBuffers = &f.commands;
	const std::lock_guard<std::mutex> held(d->queue_lock);
	return d->vkQueueSubmit(d->queue, 1, &submit, f.fence) == VK_SUCCESS;
}

static bool open_frames(bench_device *d, bench_frames &f, uint32_t family) {
	const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
	const VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, VK_FENCE_CREATE_SIGNALED_BIT};
	if (d->vkCreateCommandPool(d->device, &pool, nullptr, &f.pool) || d->vkCreateFence(d->device, &fence, nullptr, &f.fence)) return false;
	const VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, f.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
	return d->vkAllocateCommandBuffers(d->device, &commands, &f.commands) == VK_SUCCESS;
}

bench_device *bench_device_new(void *get_instance_proc, uintptr_t instance, uintptr_t gpu, uintptr_t device,
		uintptr_t queue, uint32_t family, int mode, size_t slots, size_t frame_ops) {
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
	bench_device *d = new bench_device{vma, info.device, VkQueue(queue), mode, frame_ops, std::vector<bench_resource>(slots)};
#define F(name) d->name = PFN_##name(functions.vkGetDeviceProcAddr(d->device, #name));
	BENCH_CALLS(F)
#undef F
	if (open_frames(d, d->frames[0], family) && open_frames(d, d->frames[1], family)) return d;
	bench_device_delete(d);
	return nullptr;
}

void bench_device_delete(bench_device *d) {
	for (bench_frames &f : d->frames) {
		if (f.fence) await_submit(d, f);
		d->vkDestroyFence(d->device, f.fence, nullptr);
		d->vkDestroyCommandPool(d->device, f.pool, nullptr);
		destroy_all(d, f.open);
		destroy_all(d, f.flying);
	}
	destroy_all(d, d->slots);
	vmaDestroyAllocator(d->vma);
	delete d;
}

int64_t bench_device_play(bench_device *d, int thread, const bench_device_op *ops, size_t n, int64_t *each) {
	const int64_t start = now();
	int64_t last = start;
	bench_frames &f = d->frames[thread];
	for (size_t i = 0; i < n; i++) {
		if (!replace(d, f, ops[i])) return -1;
		if (each) {
			const int64_t t = now();
			each[i] = t - last;
			last = t;
		}
		if (f.open.size() == d->frame_ops) {
			if (!f.layouts.empty() && !submit_layouts(d, f)) return -1;
			destroy_all(d, f.flying);
			f.open.swap(f.flying);
			last = now(); // a frame's own work is in the total, but is no op's
		}
	}
	return now() - start;
}
