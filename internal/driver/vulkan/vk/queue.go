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

static VkResult submit(uintptr_t table, VkQueue queue, VkCommandBuffer commands, _Bool recorded, VkFence fence) {
	DEVICE(table);
	VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = recorded, .pCommandBuffers = &commands};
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
func (d Device) Submit(queue uintptr, b Batch, recorded bool) error {
	return check(C.submit(d.table, C.VkQueue(queue), b.commands, C._Bool(recorded), b.fence))
}

// Wait reports whether the batch's fence is reached within so many nanoseconds, which may be none.
func (d Device) Wait(b Batch, nanoseconds uint64) (bool, error) {
	r := C.wait_fence(d.table, b.fence, C.uint64_t(nanoseconds))
	if r == C.VK_NOT_READY || r == C.VK_TIMEOUT {
		return false, nil
	}
	return r == C.VK_SUCCESS, check(r)
}
