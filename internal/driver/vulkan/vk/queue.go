package vk

/*
#include "table.h"

typedef struct {
	VkResult result;
	uint64_t handle;
	VkCommandBuffer commands;
} made;

static made create_pool(uintptr_t table, uint32_t family) {
	DEVICE(table);
	VkCommandPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family,
		.flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
	};
	made m = {0};
	m.result = d->vkCreateCommandPool(d->handle, &info, NULL, &m.handle);
	return m;
}

static void destroy_pool(uintptr_t table, VkCommandPool pool) {
	DEVICE(table);
	d->vkDestroyCommandPool(d->handle, pool, NULL);
}

static made create_batch(uintptr_t table, VkCommandPool pool) {
	DEVICE(table);
	VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
	VkCommandBufferAllocateInfo commands = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
		.level = VK_COMMAND_BUFFER_LEVEL_PRIMARY, .commandBufferCount = 1,
	};
	made m = {0};
	if ((m.result = d->vkCreateFence(d->handle, &fence, NULL, &m.handle))) return m;
	if ((m.result = d->vkAllocateCommandBuffers(d->handle, &commands, &m.commands))) d->vkDestroyFence(d->handle, m.handle, NULL);
	return m;
}

static void destroy_batch(uintptr_t table, VkCommandPool pool, VkCommandBuffer commands, VkFence fence) {
	DEVICE(table);
	d->vkFreeCommandBuffers(d->handle, pool, 1, &commands);
	d->vkDestroyFence(d->handle, fence, NULL);
}

typedef struct { uint64_t semaphore, value; } point;

static VkResult submit(uintptr_t table, VkQueue queue, VkCommandBuffer commands, _Bool recorded, VkFence fence,
		const point *waits, uint32_t n, point signal) {
	DEVICE(table);
	VkSemaphore semaphores[n + 1];
	uint64_t values[n + 1];
	uint32_t stages[n + 1], signals = signal.semaphore != 0;
	for (uint32_t i = 0; i < n; i++) {
		semaphores[i] = waits[i].semaphore;
		values[i] = waits[i].value;
		stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	}
	VkTimelineSemaphoreSubmitInfo timeline = {
		.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, .waitSemaphoreValueCount = n, .pWaitSemaphoreValues = values,
		.signalSemaphoreValueCount = signals, .pSignalSemaphoreValues = &signal.value,
	};
	VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .pNext = d->vkWaitSemaphores && (n || signals) ? &timeline : NULL,
		.waitSemaphoreCount = n, .pWaitSemaphores = semaphores, .pWaitDstStageMask = stages,
		.commandBufferCount = recorded, .pCommandBuffers = &commands,
		.signalSemaphoreCount = signals, .pSignalSemaphores = &signal.semaphore,
	};
	VkResult result = d->vkResetFences(d->handle, 1, &fence);
	return result ? result : d->vkQueueSubmit(queue, 1, &info, fence);
}

static VkResult wait_fence(uintptr_t table, VkFence fence, uint64_t nanoseconds) {
	DEVICE(table);
	if (!nanoseconds) return d->vkGetFenceStatus(d->handle, fence);
	return d->vkWaitForFences(d->handle, 1, &fence, 1, nanoseconds);
}
*/
import "C"

import "unsafe"

// Batch is a command buffer and the fence that tells when it can be used again.
type Batch struct {
	commands C.VkCommandBuffer
	fence    C.VkFence
}

// CreatePool makes a command pool whose buffers are recycled one by one.
func (d Device) CreatePool(family uint32) (uint64, error) {
	m := C.create_pool(d.table, C.uint32_t(family))
	return uint64(m.handle), check(m.result)
}

// DestroyPool ends a command pool.
func (d Device) DestroyPool(pool uint64) { C.destroy_pool(d.table, C.VkCommandPool(pool)) }

// CreateBatch makes a batch from the pool.
func (d Device) CreateBatch(pool uint64) (Batch, error) {
	m := C.create_batch(d.table, C.VkCommandPool(pool))
	return Batch{m.commands, m.handle}, check(m.result)
}

// DestroyBatch ends a batch that is not in flight.
func (d Device) DestroyBatch(pool uint64, b Batch) {
	C.destroy_batch(d.table, C.VkCommandPool(pool), b.commands, b.fence)
}

// Submit queues the batch's commands, if they were recorded anew, and its fence.
// The commands wait for some points, and signal one unless that is zero.
func (d Device) Submit(queue uintptr, b Batch, recorded bool, waits []Point, signal Point) error {
	return check(C.submit(d.table, C.VkQueue(queue), b.commands, C._Bool(recorded), b.fence,
		mirror[C.point](unsafe.SliceData(waits)), C.uint32_t(len(waits)), *mirror[C.point](&signal)))
}

// Wait reports whether the batch's fence is reached within so many nanoseconds, which may be none.
func (d Device) Wait(b Batch, nanoseconds uint64) (bool, error) {
	return reached(C.wait_fence(d.table, b.fence, C.uint64_t(nanoseconds)))
}

func reached(r C.VkResult) (bool, error) {
	if r == C.VK_NOT_READY || r == C.VK_TIMEOUT {
		return false, nil
	}
	return r == C.VK_SUCCESS, check(r)
}
