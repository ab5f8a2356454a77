// Keeps, for each command buffer, the commands that change buffers and images, and what it uses. Nothing happens until it is submitted.
#include <stdlib.h>
#include <string.h>

#include "stream.h"
#include "vktable.h"

int32_t rm_AllocateCommandBuffers(void *device, const rm_VkCommandBufferAllocateInfo *info, void **made) {
	int32_t result = rm_below(device)->AllocateCommandBuffers(device, info, made);
	RM_TIMED;
	for (uint32_t i = 0; i < info->commandBufferCount && result == RM_VK_SUCCESS; i++) {
		struct rm_object *o = rm_remember(rm_below(device), RM_VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)made[i]);
		if (o) o->commands.pool = info->commandPool;
	}
	return result;
}

void rm_FreeCommandBuffers(void *device, uint64_t pool, uint32_t count, void *const *all) {
	for (uint32_t i = 0; i < count; i++) rm_forget(rm_below(device), RM_VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)all[i]);
	rm_below(device)->FreeCommandBuffers(device, pool, count, all);
}

// One that was reset cannot be submitted before it has begun again.
int32_t rm_BeginCommandBuffer(void *commands, const void *info) {
	{
		RM_TIMED;
		struct rm_recording *r = rm_recording(commands);
		if (r) r->command_count = r->use_count = 0, r->lost = false;
	}
	return rm_below(commands)->BeginCommandBuffer(commands, info);
}

// Returns a list with room for one more, or null.
static void *with_room(struct rm_recording *r, void *list, size_t item, uint32_t count, uint32_t *room) {
	if (count < *room) return list;
	if ((list = realloc(list, (2 * (size_t)count + 4) * item)))
		*room = 2 * count + 4;
	else
		r->lost = true;
	return list;
}

void rm_note_use(void *commands, uint32_t type, uint64_t handle) {
	struct rm_recording *r = handle ? rm_recording(commands) : NULL;
	if (!r) return;
	uint32_t *recent = &r->recent[handle * 0x9E3779B97F4A7C15 >> 58];
	if (*recent < r->use_count && r->uses[*recent].handle == handle && r->uses[*recent].type == type) return;
	struct rm_use *uses = with_room(r, r->uses, sizeof *uses, r->use_count, &r->use_room);
	if (!uses) return;
	r->uses = uses, *recent = r->use_count;
	uses[r->use_count++] = (struct rm_use){type, handle};
}

static void record(void *commands, struct rm_command c) {
	RM_TIMED;
	struct rm_recording *r = rm_recording(commands);
	struct rm_command *list = r ? with_room(r, r->commands, sizeof c, r->command_count, &r->command_room) : NULL;
	if (!list) return;
	r->commands = list;
	list[r->command_count++] = c;
	rm_note_use(commands, c.kind == RM_COPY_BUFFER || c.kind == RM_COPY_TO_IMAGE ? RM_VK_OBJECT_TYPE_BUFFER : RM_VK_OBJECT_TYPE_IMAGE, c.from);
}

// Gives the line that a re-upload is reported at. A stack is dear, so it is taken at an object's 2nd copy, its 4th, and so on.
static void tell_line(void *commands, uint32_t type, uint64_t handle) {
	RM_TIMED;
	struct rm_object *o = rm_find(rm_below(commands), type, handle);
	uint32_t n = o && !o->exposed ? ++o->copies : 0;
	if (n > 1 && !(n & (n - 1))) RM_SEND(".vkRecorded", RM_STACK, NULL, 0, (uintptr_t)o->below->device, handle, type);
}

// In these, regions lie so many bytes apart.
static void copy_bytes(void *commands, uint64_t from, uint64_t to, uint32_t count, const void *regions, size_t stride) {
	RM_TIMED;
	struct rm_command c = {.kind = RM_COPY_BUFFER, .from = from, .to = to};
	for (uint32_t i = 0; i < count; i++) {
		memcpy(&c.bytes, (const char *)regions + i * stride, sizeof c.bytes);
		record(commands, c);
	}
	tell_line(commands, RM_VK_OBJECT_TYPE_BUFFER, to);
}

static void copy_texels(void *commands, int kind, uint64_t from, uint64_t to, uint32_t count, const void *regions, size_t stride) {
	RM_TIMED;
	struct rm_command c = {.kind = kind, .from = from, .to = to};
	for (uint32_t i = 0; i < count; i++) {
		memcpy(&c.texels, (const char *)regions + i * stride, sizeof c.texels);
		record(commands, c);
	}
	if (kind == RM_COPY_TO_IMAGE) tell_line(commands, RM_VK_OBJECT_TYPE_IMAGE, to);
}

static void write_image(void *commands, uint64_t from, uint64_t to) { record(commands, (struct rm_command){.kind = RM_WRITE_IMAGE, .from = from, .to = to}); }
static void write_buffer(void *commands, uint64_t to) { record(commands, (struct rm_command){.kind = RM_WRITE_BUFFER, .to = to}); }

static bool spans(int32_t from, int32_t to, uint32_t side, uint32_t level) { return !from && level < 32 && (uint32_t)to == (side >> level ? side >> level : 1); }

static bool whole_level(const struct rm_object *image, uint32_t level, const rm_VkOffset3D box[2]) {
	rm_VkExtent3D e = image->image.extent;
	return spans(box[0].x, box[1].x, e.width, level) && spans(box[0].y, box[1].y, e.height, level) && spans(box[0].z, box[1].z, e.depth, level);
}

// A blit from a whole level of an image to a smaller one makes mipmaps, which follow from what was uploaded.
static void blit(void *commands, uint64_t from, uint64_t to, uint32_t filter, uint32_t count, const void *regions, size_t stride) {
	const struct rm_object *image = from == to ? rm_find(rm_below(commands), RM_VK_OBJECT_TYPE_IMAGE, to) : NULL;
	for (uint32_t i = 0; i < count; i++) {
		rm_VkImageBlit r;
		memcpy(&r, (const char *)regions + i * stride, sizeof r);
		bool whole = image && whole_level(image, r.srcSubresource.mipLevel, r.srcOffsets) && whole_level(image, r.dstSubresource.mipLevel, r.dstOffsets);
		if (whole && r.srcSubresource.mipLevel < r.dstSubresource.mipLevel && r.srcSubresource.baseArrayLayer == r.dstSubresource.baseArrayLayer)
			record(commands, (struct rm_command){.kind = RM_MIPMAP, .to = to, .mipmap = {r.srcSubresource.mipLevel, filter, r.dstSubresource}});
		else
			write_image(commands, from, to);
	}
}

void rm_CmdCopyBuffer(void *commands, uint64_t from, uint64_t to, uint32_t count, const rm_VkBufferCopy *regions) {
	copy_bytes(commands, from, to, count, regions, sizeof *regions);
	rm_below(commands)->CmdCopyBuffer(commands, from, to, count, regions);
}

void rm_CmdCopyBufferToImage(void *commands, uint64_t from, uint64_t to, uint32_t layout, uint32_t count, const rm_VkBufferImageCopy *regions) {
	copy_texels(commands, RM_COPY_TO_IMAGE, from, to, count, regions, sizeof *regions);
	rm_below(commands)->CmdCopyBufferToImage(commands, from, to, layout, count, regions);
}

void rm_CmdCopyImageToBuffer(void *commands, uint64_t from, uint32_t layout, uint64_t to, uint32_t count, const rm_VkBufferImageCopy *regions) {
	copy_texels(commands, RM_COPY_FROM_IMAGE, from, to, count, regions, sizeof *regions);
	rm_below(commands)->CmdCopyImageToBuffer(commands, from, layout, to, count, regions);
}

void rm_CmdBlitImage(void *commands, uint64_t from, uint32_t from_layout, uint64_t to, uint32_t to_layout, uint32_t count, const rm_VkImageBlit *regions, uint32_t filter) {
	blit(commands, from, to, filter, count, regions, sizeof *regions);
	rm_below(commands)->CmdBlitImage(commands, from, from_layout, to, to_layout, count, regions, filter);
}

#define BETWEEN_IMAGES(name) \
	void rm_##name(void *commands, uint64_t from, uint32_t from_layout, uint64_t to, uint32_t to_layout, uint32_t count, const void *regions) { \
		write_image(commands, from, to); \
		rm_below(commands)->name(commands, from, from_layout, to, to_layout, count, regions); \
	}
BETWEEN_IMAGES(CmdCopyImage)
BETWEEN_IMAGES(CmdResolveImage)

#define SECOND_FORM_AS(name, Info, follow) \
	void rm_##name(void *commands, const Info *info) { \
		follow; \
		rm_below(commands)->name(commands, info); \
	}
#define SECOND_FORM(name, follow) SECOND_FORM_AS(Cmd##name##2, rm_Vk##name##Info2, follow) SECOND_FORM_AS(Cmd##name##2KHR, rm_Vk##name##Info2, follow)
#define REGIONS(first) info->regionCount, &info->pRegions->first, sizeof *info->pRegions
SECOND_FORM(CopyBuffer, copy_bytes(commands, info->srcBuffer, info->dstBuffer, REGIONS(srcOffset)))
SECOND_FORM(CopyBufferToImage, copy_texels(commands, RM_COPY_TO_IMAGE, info->srcBuffer, info->dstImage, REGIONS(bufferOffset)))
SECOND_FORM(CopyImageToBuffer, copy_texels(commands, RM_COPY_FROM_IMAGE, info->srcImage, info->dstBuffer, REGIONS(bufferOffset)))
SECOND_FORM(BlitImage, blit(commands, info->srcImage, info->dstImage, info->filter, REGIONS(srcSubresource)))
SECOND_FORM(CopyImage, write_image(commands, info->srcImage, info->dstImage))
SECOND_FORM(ResolveImage, write_image(commands, info->srcImage, info->dstImage))

void rm_CmdUpdateBuffer(void *commands, uint64_t to, uint64_t offset, uint64_t size, const void *bytes) {
	{
		RM_TIMED;
		struct rm_command c = {.kind = RM_UPDATE, .to = to, .update = {offset, size, {0}}};
		rm_hash_rows(bytes, true, &(struct rm_rows){size, 1, size, 1, 0}, c.update.content);
		record(commands, c);
		tell_line(commands, RM_VK_OBJECT_TYPE_BUFFER, to);
	}
	rm_below(commands)->CmdUpdateBuffer(commands, to, offset, size, bytes);
}

void rm_CmdFillBuffer(void *commands, uint64_t to, uint64_t offset, uint64_t size, uint32_t value) {
	write_buffer(commands, to);
	rm_below(commands)->CmdFillBuffer(commands, to, offset, size, value);
}

void rm_CmdCopyQueryPoolResults(void *commands, uint64_t pool, uint32_t first, uint32_t count, uint64_t to, uint64_t offset, uint64_t stride, uint32_t flags) {
	write_buffer(commands, to);
	rm_below(commands)->CmdCopyQueryPoolResults(commands, pool, first, count, to, offset, stride, flags);
}

#define CLEAR(name) \
	void rm_##name(void *commands, uint64_t to, uint32_t layout, const void *value, uint32_t count, const void *ranges) { \
		write_image(commands, 0, to); \
		rm_below(commands)->name(commands, to, layout, value, count, ranges); \
	}
CLEAR(CmdClearColorImage)
CLEAR(CmdClearDepthStencilImage)

void rm_CmdExecuteCommands(void *commands, uint32_t count, void *const *secondary) {
	for (uint32_t i = 0; i < count; i++) record(commands, (struct rm_command){.kind = RM_EXECUTE, .to = (uintptr_t)secondary[i]});
	rm_below(commands)->CmdExecuteCommands(commands, count, secondary);
}
