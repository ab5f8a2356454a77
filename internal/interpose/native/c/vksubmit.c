// Tells what submitted commands do to buffers and images, and what sparse binds do. It does so before the call, after
// which another thread may see the work done and reuse its staging memory.
#include "stream.h"
#include "vktable.h"

#define DEVICE (uintptr_t) below->device

enum { BUFFER = RM_VK_OBJECT_TYPE_BUFFER, IMAGE = RM_VK_OBJECT_TYPE_IMAGE, MOST_NESTING = 8 };

// A batch is gated if it waits for a semaphore that the host might signal, and so might be staged only later.
struct batch {
	struct rm_below *below;
	bool gated;
};

// Reports whether a buffer lies in memory that the host can map, or with ever that it has mapped.
static bool on_host(struct rm_object *buffer, bool ever) {
	struct rm_object *memory = buffer ? rm_find(buffer->below, RM_VK_OBJECT_TYPE_DEVICE_MEMORY, buffer->buffer.memory) : NULL;
	return memory && (!ever || memory->memory.was_mapped);
}

static bool staging(struct rm_object *buffer) { return on_host(buffer, true) && !buffer->written; }

static void tell_written(struct rm_below *below, uint32_t type, uint64_t handle) { RM_SEND(".vkWritten", 0, NULL, 0, DEVICE, handle, type); }

static void tell_bytes(struct batch b, uint64_t from, uint64_t to, uint64_t offset, uint64_t size, const uint64_t content[3]) {
	RM_SEND(".vkUpload", 0, NULL, 0, (uintptr_t)b.below->device, to, BUFFER, 0, 0, 0, size, 1, 1, offset, 0, 0, from, b.gated, content[0], content[1], content[2]);
}

static void copy_bytes(struct batch b, const struct rm_command *c, struct rm_object *to) {
	struct rm_below *below = b.below;
	struct rm_object *from = rm_find(below, BUFFER, c->from);
	if (!from || !to) return;
	bool returns = to->buffer.only_copied && on_host(to, false) && (!from->buffer.only_copied || !staging(from));
	if (returns || !staging(from)) {
		if (returns) RM_SEND(".vkReadBack", 0, NULL, 0, DEVICE, c->from, BUFFER, 0, 0, 1, c->bytes.size, 1, 1);
		tell_written(below, BUFFER, c->to);
		return;
	}
	uint64_t content[3] = {RM_UNREAD};
	if (!from->exposed && !to->exposed) rm_hash_staged(from, c->bytes.srcOffset, &(struct rm_rows){c->bytes.size, 1, c->bytes.size, 1, 0}, content);
	tell_bytes(b, c->from, c->to, c->bytes.dstOffset, c->bytes.size, content);
}

static uint32_t layers_of(const struct rm_object *image, const rm_VkImageSubresourceLayers *s) {
	uint32_t rest = s->baseArrayLayer < image->image.layers ? image->image.layers - s->baseArrayLayer : 0;
	return s->layerCount < rest ? s->layerCount : rest;
}

static uint64_t blocks(uint64_t texels, uint32_t side) { return (texels + side - 1) / side; }

// Each layer is hashed by itself and without the padding of its rows, so that how it was staged does not matter.
static void copy_to_image(struct batch b, const struct rm_command *c) {
	struct rm_below *below = b.below;
	struct rm_object *from = rm_find(below, BUFFER, c->from), *to = rm_find(below, IMAGE, c->to);
	if (!to) return;
	if (!staging(from)) {
		tell_written(below, IMAGE, c->to);
		return;
	}
	const rm_VkBufferImageCopy *r = &c->texels;
	const rm_VkImageSubresourceLayers *s = &r->imageSubresource;
	struct rm_block block = rm_format_block(to->image.format);
	struct rm_rows rows = {
	    .size = blocks(r->imageExtent.width, block.width) * block.bytes,
	    .count = blocks(r->imageExtent.height, block.height),
	    .pitch = blocks(r->bufferRowLength ? r->bufferRowLength : r->imageExtent.width, block.width) * block.bytes,
	    .slices = r->imageExtent.depth,
	};
	rows.slice_pitch = blocks(r->bufferImageHeight ? r->bufferImageHeight : r->imageExtent.height, block.height) * rows.pitch;
	for (uint32_t i = 0; i < layers_of(to, s); i++) {
		uint64_t content[3] = {RM_UNREAD};
		if (!from->exposed && !to->exposed) rm_hash_staged(from, r->bufferOffset + i * rows.slices * rows.slice_pitch, &rows, content);
		RM_SEND(".vkUpload", 0, NULL, 0, DEVICE, c->to, IMAGE, s->aspectMask, s->mipLevel, s->baseArrayLayer + i, r->imageExtent.width, r->imageExtent.height,
		        r->imageExtent.depth, r->imageOffset.x, r->imageOffset.y, r->imageOffset.z, c->from, b.gated, content[0], content[1], content[2]);
	}
}

static void copy_from_image(struct rm_below *below, const struct rm_command *c, struct rm_object *to) {
	const rm_VkBufferImageCopy *r = &c->texels;
	struct rm_object *from = rm_find(below, IMAGE, c->from); // null if it is a swapchain's
	if (on_host(to, false))
		RM_SEND(".vkReadBack", 0, NULL, 0, DEVICE, c->from, IMAGE, r->imageSubresource.aspectMask, 0, from ? layers_of(from, &r->imageSubresource) : 1,
		        r->imageExtent.width, r->imageExtent.height, r->imageExtent.depth, c->to);
	tell_written(below, BUFFER, c->to);
}

static void make_mipmap(struct rm_below *below, const struct rm_command *c) {
	const rm_VkImageSubresourceLayers *s = &c->mipmap.to;
	struct rm_object *image = rm_find(below, IMAGE, c->to);
	for (uint32_t i = 0; image && !image->exposed && i < layers_of(image, s); i++)
		RM_SEND(".vkMipmap", 0, NULL, 0, DEVICE, c->to, IMAGE, s->aspectMask, s->mipLevel, s->baseArrayLayer + i, c->mipmap.from_level, c->mipmap.filter);
}

static void play(struct batch b, uint64_t commands, int depth) {
	struct rm_below *below = b.below;
	struct rm_object *o = rm_find(below, RM_VK_OBJECT_TYPE_COMMAND_BUFFER, commands);
	if (!o || o->commands.lost || depth == MOST_NESTING) {
		RM_SEND(".vkLost", 0, NULL, 0, DEVICE, commands);
		return;
	}
	for (uint32_t i = 0; i < o->commands.count; i++) {
		const struct rm_command *c = &o->commands.list[i];
		bool to_buffer = c->kind == RM_COPY_BUFFER || c->kind == RM_COPY_FROM_IMAGE || c->kind == RM_UPDATE || c->kind == RM_WRITE_BUFFER;
		struct rm_object *buffer = to_buffer ? rm_find(below, BUFFER, c->to) : NULL;
		if (buffer) buffer->written = true;
		switch (c->kind) {
		case RM_COPY_BUFFER: copy_bytes(b, c, buffer); break;
		case RM_COPY_TO_IMAGE: copy_to_image(b, c); break;
		case RM_COPY_FROM_IMAGE: copy_from_image(below, c, buffer); break;
		case RM_UPDATE: tell_bytes((struct batch){below, false}, 0, c->to, c->update.offset, c->update.size, c->update.content); break;
		case RM_MIPMAP: make_mipmap(below, c); break;
		case RM_WRITE_BUFFER: tell_written(below, BUFFER, c->to); break;
		case RM_WRITE_IMAGE: tell_written(below, IMAGE, c->to); break;
		case RM_EXECUTE: play(b, c->to, depth + 1); break;
		}
	}
}

int32_t rm_QueueSubmit(void *queue, uint32_t count, const rm_VkSubmitInfo *all, uint64_t fence) {
	struct rm_below *below = rm_below(queue);
	for (uint32_t n = 0; n < count; n++) {
		RM_TIMED;
		const rm_VkSubmitInfo *s = &all[n];
		bool gated = s->waitSemaphoreCount && rm_vk_find(s->pNext, RM_VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
		for (uint32_t i = 0; i < s->commandBufferCount; i++) play((struct batch){below, gated}, (uintptr_t)s->pCommandBuffers[i], 0);
	}
	return below->QueueSubmit(queue, count, all, fence);
}

#define WITH_SUFFIX(suffix) \
	int32_t rm_QueueSubmit2##suffix(void *queue, uint32_t count, const rm_VkSubmitInfo2 *all, uint64_t fence) { \
		struct rm_below *below = rm_below(queue); \
		for (uint32_t n = 0; n < count; n++) { \
			RM_TIMED; \
			for (uint32_t i = 0; i < all[n].commandBufferInfoCount; i++) \
				play((struct batch){below, all[n].waitSemaphoreInfoCount > 0}, (uintptr_t)all[n].pCommandBufferInfos[i].commandBuffer, 0); \
		} \
		return below->QueueSubmit2##suffix(queue, count, all, fence); \
	} \
	int32_t rm_SignalSemaphore##suffix(void *device, const void *info) { \
		RM_SEND(".vkSignal", 0, NULL, 0, (uintptr_t)device, 1); \
		return rm_below(device)->SignalSemaphore##suffix(device, info); \
	}
WITH_SUFFIX()
WITH_SUFFIX(KHR)

// A sparse bind is told as a row of pages: which row of the object, the first page, the bytes, and where they lie.
// A buffer, and an image's opaque range, are row 0.
static void tell_opaque(struct rm_below *below, uint32_t type, uint64_t handle, uint32_t count, const rm_VkSparseMemoryBind *binds) {
	enum { METADATA = 1 };
	rm_VkMemoryRequirements needs;
	(type == BUFFER ? below->GetBufferMemoryRequirements : below->GetImageMemoryRequirements)(below->device, handle, &needs);
	for (uint32_t i = 0; i < count && needs.alignment; i++)
		RM_SEND(".vkBindPages", 0, NULL, 0, DEVICE, handle, type, binds[i].flags & METADATA, 0, binds[i].resourceOffset / needs.alignment, needs.alignment,
		        binds[i].size, binds[i].memory, binds[i].memoryOffset);
}

static void tell_tiles(struct rm_below *below, const rm_VkSparseImageMemoryBindInfo *info) {
	rm_VkMemoryRequirements needs;
	rm_VkSparseImageMemoryRequirements aspects[4];
	uint32_t count = 4;
	below->GetImageMemoryRequirements(below->device, info->image, &needs);
	below->GetImageSparseMemoryRequirements(below->device, info->image, &count, aspects);
	for (uint32_t i = 0; i < info->bindCount; i++) {
		const rm_VkSparseImageMemoryBind *b = &info->pBinds[i];
		rm_VkExtent3D tile = {0};
		for (uint32_t a = 0; a < count; a++)
			if (aspects[a].formatProperties.aspectMask & b->subresource.aspectMask) tile = aspects[a].formatProperties.imageGranularity;
		if (!tile.width || !tile.height || !tile.depth) continue;
		uint64_t plane = (uint64_t)b->subresource.arrayLayer << 32 | b->subresource.mipLevel << 24 | b->subresource.aspectMask << 1;
		uint64_t bytes = blocks(b->extent.width, tile.width) * needs.alignment, at = b->memoryOffset;
		for (uint64_t z = 0; z < blocks(b->extent.depth, tile.depth); z++)
			for (uint64_t y = 0; y < blocks(b->extent.height, tile.height); y++, at += bytes)
				RM_SEND(".vkBindPages", 0, NULL, 0, DEVICE, info->image, IMAGE, plane, (b->offset.z / tile.depth + z) << 32 | (b->offset.y / tile.height + y),
				        b->offset.x / tile.width, needs.alignment, bytes, b->memory, at);
	}
}

int32_t rm_QueueBindSparse(void *queue, uint32_t count, const rm_VkBindSparseInfo *all, uint64_t fence) {
	struct rm_below *below = rm_below(queue);
	RM_SEND("vkQueueBindSparse", 0, NULL, 0, DEVICE);
	for (uint32_t n = 0; n < count; n++) {
		RM_TIMED;
		const rm_VkBindSparseInfo *s = &all[n];
		for (uint32_t i = 0; i < s->bufferBindCount; i++) tell_opaque(below, BUFFER, s->pBufferBinds[i].buffer, s->pBufferBinds[i].bindCount, s->pBufferBinds[i].pBinds);
		for (uint32_t i = 0; i < s->imageOpaqueBindCount; i++)
			tell_opaque(below, IMAGE, s->pImageOpaqueBinds[i].image, s->pImageOpaqueBinds[i].bindCount, s->pImageOpaqueBinds[i].pBinds);
		for (uint32_t i = 0; i < s->imageBindCount; i++) tell_tiles(below, &s->pImageBinds[i]);
	}
	return below->QueueBindSparse(queue, count, all, fence);
}
