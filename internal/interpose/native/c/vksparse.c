// Tells of sparse binds.
#include "stream.h"
#include "vktable.h"

#define DEVICE (uintptr_t) below->device

enum { BUFFER = RM_VK_OBJECT_TYPE_BUFFER, IMAGE = RM_VK_OBJECT_TYPE_IMAGE };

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
		uint64_t bytes = rm_blocks_in(b->extent.width, tile.width) * needs.alignment, at = b->memoryOffset;
		for (uint64_t z = 0; z < rm_blocks_in(b->extent.depth, tile.depth); z++)
			for (uint64_t y = 0; y < rm_blocks_in(b->extent.height, tile.height); y++, at += bytes)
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
