// Tells what submitted commands do to buffers and images. It does so before the call, after which
// another thread may see the work done and reuse its staging memory.
#include <string.h>

#include "stream.h"
#include "thumbnail.h"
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
	if (!from->exposed && !to->exposed) rm_read_staged(from, c->bytes.srcOffset, &(struct rm_rows){c->bytes.size, 1, c->bytes.size, 1, 0}, rm_hash_rows, content);
	tell_bytes(b, c->from, c->to, c->bytes.dstOffset, c->bytes.size, content);
}

static uint32_t layers_of(const struct rm_object *image, const rm_VkImageSubresourceLayers *s) {
	uint32_t rest = s->baseArrayLayer < image->image.layers ? image->image.layers - s->baseArrayLayer : 0;
	return s->layerCount < rest ? s->layerCount : rest;
}

struct picture {
	uint64_t block_bytes, words[12];
};

static void sample(const unsigned char *start, bool cached, const struct rm_rows *rows, void *context) {
	struct picture *p = context;
	(void)cached;
	rm_send_samples(".vkSamples", p->words, sizeof p->words / sizeof *p->words,
	                (struct rm_blocks){start, p->block_bytes, rows->size / p->block_bytes, rows->count, rows->pitch});
}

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
	    .size = rm_blocks_in(r->imageExtent.width, block.width) * block.bytes,
	    .count = rm_blocks_in(r->imageExtent.height, block.height),
	    .pitch = rm_blocks_in(r->bufferRowLength ? r->bufferRowLength : r->imageExtent.width, block.width) * block.bytes,
	    .slices = r->imageExtent.depth,
	};
	rows.slice_pitch = rm_blocks_in(r->bufferImageHeight ? r->bufferImageHeight : r->imageExtent.height, block.height) * rows.pitch;
	if (rm_thumbnails() && !s->mipLevel && !s->baseArrayLayer && !r->imageOffset.z) {
		struct picture p = {block.bytes, {DEVICE, c->to, IMAGE, s->aspectMask, 0, 0, r->imageExtent.width, r->imageExtent.height, 1, r->imageOffset.x, r->imageOffset.y, 0}};
		rm_read_staged(from, r->bufferOffset, &rows, sample, &p);
	}
	for (uint32_t i = 0; i < layers_of(to, s); i++) {
		uint64_t content[3] = {RM_UNREAD};
		if (!from->exposed && !to->exposed) rm_read_staged(from, r->bufferOffset + i * rows.slices * rows.slice_pitch, &rows, rm_hash_rows, content);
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

static void tell_uses(struct rm_below *below, const struct rm_recording *r) {
	enum { MOST = 127 };
	uint64_t words[1 + 2 * MOST];
	words[0] = DEVICE;
	for (uint32_t i = 0, n; i < r->use_count; i += n) {
		n = r->use_count - i < MOST ? r->use_count - i : MOST;
		memcpy(words + 1, r->uses + i, n * sizeof *r->uses);
		rm_send(".vkUse", 0, NULL, 0, words, 1 + 2 * n);
	}
}

static void play(struct batch b, uint64_t commands, int depth) {
	struct rm_below *below = b.below;
	const struct rm_recording *r = rm_recording((void *)(uintptr_t)commands);
	if (!r || r->lost || depth == MOST_NESTING) {
		RM_SEND(".vkLost", 0, NULL, 0, DEVICE, commands);
		return;
	}
	tell_uses(below, r);
	for (uint32_t i = 0; i < r->command_count; i++) {
		const struct rm_command *c = &r->commands[i];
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
