// Tells what descriptor sets and framebuffers hold, and keeps what each command buffer binds. From these, package
// vkwatch works out the last use of each buffer and image.
#include <stdlib.h>
#include <string.h>

#include "stream.h"
#include "vktable.h"

enum {
	BUFFER = RM_VK_OBJECT_TYPE_BUFFER,
	IMAGE_VIEW = RM_VK_OBJECT_TYPE_IMAGE_VIEW,
	SET = RM_VK_OBJECT_TYPE_DESCRIPTOR_SET,
	TEMPLATE = RM_VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE,
};

// Where descriptors go: into a set, or if they are pushed into a command buffer. The words are those of one event: the
// device, the set and its type, and for each descriptor its binding and element, and its object's type and handle.
struct sink {
	void *commands;
	size_t count;
	uint64_t words[3 + 3 * 84];
};

static void start(struct sink *s, void *device, uint64_t set, uint32_t type) {
	s->commands = NULL, s->count = 3;
	s->words[0] = (uintptr_t)device, s->words[1] = set, s->words[2] = type;
}

static void flush(struct sink *s) {
	if (s->count > 3) rm_send(".vkHolds", 0, NULL, 0, s->words, s->count);
	s->count = 3;
}

static void put(struct sink *s, uint64_t place, uint32_t type, uint64_t handle) {
	if (s->commands) {
		rm_note_use(s->commands, type, handle);
		return;
	}
	s->words[s->count++] = place, s->words[s->count++] = type, s->words[s->count++] = handle;
	if (s->count == sizeof s->words / sizeof *s->words) flush(s);
}

// Returns the type of the object that a type of descriptor names, or 0.
static uint32_t named_by(uint32_t descriptor) {
	static const uint8_t types[] = {0, IMAGE_VIEW, IMAGE_VIEW, IMAGE_VIEW, RM_VK_OBJECT_TYPE_BUFFER_VIEW, RM_VK_OBJECT_TYPE_BUFFER_VIEW, BUFFER, BUFFER, BUFFER, BUFFER, IMAGE_VIEW};
	return descriptor < sizeof types ? types[descriptor] : 0;
}

static void put_entry(struct sink *s, const rm_VkDescriptorUpdateTemplateEntry *e, const void *data) {
	uint32_t type = named_by(e->descriptorType);
	for (uint32_t i = 0; type && i < e->descriptorCount; i++) {
		uint64_t handle;
		memcpy(&handle, (const char *)data + e->offset + i * e->stride + (type == IMAGE_VIEW ? offsetof(rm_VkDescriptorImageInfo, imageView) : 0), sizeof handle);
		put(s, (uint64_t)e->dstBinding << 32 | (e->dstArrayElement + i), type, handle);
	}
}

static void put_write(struct sink *s, const rm_VkWriteDescriptorSet *w) {
	rm_VkDescriptorUpdateTemplateEntry e = {w->dstBinding, w->dstArrayElement, w->descriptorCount, w->descriptorType, 0, sizeof(uint64_t)};
	const void *data = w->pTexelBufferView;
	if (named_by(e.descriptorType) == IMAGE_VIEW) data = w->pImageInfo, e.stride = sizeof *w->pImageInfo;
	if (named_by(e.descriptorType) == BUFFER) data = w->pBufferInfo, e.stride = sizeof *w->pBufferInfo;
	put_entry(s, &e, data);
}

static void put_template(struct sink *s, struct rm_below *below, uint64_t handle, const void *data) {
	struct rm_object *o = rm_find(below, TEMPLATE, handle);
	for (uint32_t i = 0; o && i < o->update.count; i++) put_entry(s, &o->update.entries[i], data);
}

void rm_note_made(void *device, uint32_t type, uint64_t made, const void *info) {
	RM_TIMED;
	struct sink s;
	start(&s, device, made, type);
	if (made && (type == IMAGE_VIEW || type == RM_VK_OBJECT_TYPE_BUFFER_VIEW)) {
		uint64_t of = type == IMAGE_VIEW ? ((const rm_VkImageViewCreateInfo *)info)->image : ((const rm_VkBufferViewCreateInfo *)info)->buffer;
		put(&s, 0, type == IMAGE_VIEW ? RM_VK_OBJECT_TYPE_IMAGE : BUFFER, of);
	} else if (made && type == RM_VK_OBJECT_TYPE_FRAMEBUFFER) {
		const rm_VkFramebufferCreateInfo *f = info;
		for (uint32_t i = 0; i < f->attachmentCount && !(f->flags & RM_VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT); i++) put(&s, i, IMAGE_VIEW, f->pAttachments[i]);
	} else if (type == TEMPLATE) {
		const rm_VkDescriptorUpdateTemplateCreateInfo *t = info;
		struct rm_object *o = rm_remember(rm_below(device), type, made);
		size_t size = t->descriptorUpdateEntryCount * sizeof *t->pDescriptorUpdateEntries;
		if (o && size && (o->update.entries = malloc(size))) {
			memcpy(o->update.entries, t->pDescriptorUpdateEntries, size);
			o->update.count = t->descriptorUpdateEntryCount;
		}
	}
	flush(&s);
}

static void tell_sets(const char *event, void *device, uint64_t pool, uint32_t count, const uint64_t *sets) {
	RM_TIMED;
	enum { MOST = 250 };
	uint64_t words[2 + MOST];
	words[0] = (uintptr_t)device, words[1] = pool;
	for (uint32_t n; count > 0; count -= n, sets += n) {
		n = count < MOST ? count : MOST;
		memcpy(words + 2, sets, n * sizeof *sets);
		rm_send(event, 0, NULL, 0, words, 2 + n);
	}
}

int32_t rm_AllocateDescriptorSets(void *device, const rm_VkDescriptorSetAllocateInfo *info, uint64_t *made) {
	int32_t result = rm_below(device)->AllocateDescriptorSets(device, info, made);
	if (result == RM_VK_SUCCESS) tell_sets(".vkNewSets", device, info->descriptorPool, info->descriptorSetCount, made);
	return result;
}

int32_t rm_FreeDescriptorSets(void *device, uint64_t pool, uint32_t count, const uint64_t *sets) {
	tell_sets(".vkFreeSets", device, pool, count, sets);
	return rm_below(device)->FreeDescriptorSets(device, pool, count, sets);
}

int32_t rm_ResetDescriptorPool(void *device, uint64_t pool, uint32_t flags) {
	RM_SEND(".vkResetPool", 0, NULL, 0, (uintptr_t)device, pool);
	return rm_below(device)->ResetDescriptorPool(device, pool, flags);
}

void rm_UpdateDescriptorSets(void *device, uint32_t count, const rm_VkWriteDescriptorSet *writes, uint32_t copy_count, const rm_VkCopyDescriptorSet *copies) {
	rm_below(device)->UpdateDescriptorSets(device, count, writes, copy_count, copies);
	RM_TIMED;
	struct sink s;
	start(&s, device, 0, SET);
	for (uint32_t i = 0; i < count; i++) {
		if (writes[i].dstSet != s.words[1]) flush(&s);
		s.words[1] = writes[i].dstSet;
		put_write(&s, &writes[i]);
	}
	flush(&s);
	for (uint32_t i = 0; i < copy_count; i++) {
		const rm_VkCopyDescriptorSet *c = &copies[i];
		RM_SEND(".vkCopySet", 0, NULL, 0, (uintptr_t)device, c->dstSet, (uint64_t)c->dstBinding << 32 | c->dstArrayElement, c->srcSet,
		        (uint64_t)c->srcBinding << 32 | c->srcArrayElement, c->descriptorCount);
	}
}

static void update_by_template(void *device, uint64_t set, uint64_t by, const void *data) {
	struct sink s;
	start(&s, device, set, SET);
	put_template(&s, rm_below(device), by, data);
	flush(&s);
}

static void use_all(void *commands, uint32_t type, uint32_t count, const uint64_t *handles) {
	for (uint32_t i = 0; handles && i < count; i++) rm_note_use(commands, type, handles[i]);
}

static void push(void *commands, uint32_t count, const rm_VkWriteDescriptorSet *writes) {
	struct sink s;
	s.commands = commands;
	for (uint32_t i = 0; i < count; i++) put_write(&s, &writes[i]);
}

static void push_by_template(void *commands, uint64_t by, const void *data) {
	struct sink s;
	s.commands = commands;
	put_template(&s, rm_below(commands), by, data);
}

static void begin_pass(void *commands, const rm_VkRenderPassBeginInfo *info) {
	const rm_VkRenderPassAttachmentBeginInfo *views = rm_vk_find(info->pNext, RM_VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
	rm_note_use(commands, RM_VK_OBJECT_TYPE_FRAMEBUFFER, info->framebuffer);
	if (views) use_all(commands, IMAGE_VIEW, views->attachmentCount, views->pAttachments);
}

static void attach(void *commands, const rm_VkRenderingAttachmentInfo *a) {
	if (!a) return;
	rm_note_use(commands, IMAGE_VIEW, a->imageView);
	if (a->resolveMode) rm_note_use(commands, IMAGE_VIEW, a->resolveImageView);
}

static void begin_rendering(void *commands, const rm_VkRenderingInfo *info) {
	for (uint32_t i = 0; i < info->colorAttachmentCount; i++) attach(commands, &info->pColorAttachments[i]);
	attach(commands, info->pDepthAttachment);
	attach(commands, info->pStencilAttachment);
}

// A hook that does something, and passes the call on. Its first parameter is "on".
#define HOOK(name, parameters, arguments, follow) \
	void rm_##name parameters { \
		{ \
			RM_TIMED; \
			follow; \
		} \
		rm_below(on)->name arguments; \
	}
// The same for a function that also has a name with a suffix.
#define HOOKS(name, suffix, ...) HOOK(name, __VA_ARGS__) HOOK(name##suffix, __VA_ARGS__)

HOOKS(UpdateDescriptorSetWithTemplate, KHR, (void *on, uint64_t set, uint64_t by, const void *data), (on, set, by, data), update_by_template(on, set, by, data))
HOOKS(CmdPushDescriptorSet, KHR, (void *on, uint32_t point, uint64_t layout, uint32_t set, uint32_t count, const rm_VkWriteDescriptorSet *writes),
      (on, point, layout, set, count, writes), push(on, count, writes))
HOOKS(CmdPushDescriptorSetWithTemplate, KHR, (void *on, uint64_t by, uint64_t layout, uint32_t set, const void *data), (on, by, layout, set, data),
      push_by_template(on, by, data))
HOOK(CmdBindDescriptorSets, (void *on, uint32_t point, uint64_t layout, uint32_t first, uint32_t count, const uint64_t *sets, uint32_t dynamic, const void *offsets),
     (on, point, layout, first, count, sets, dynamic, offsets), use_all(on, SET, count, sets))
HOOKS(CmdBindDescriptorSets2, KHR, (void *on, const struct rm_bind_sets_info *info), (on, info), use_all(on, SET, info->count, info->sets))
HOOK(CmdBindVertexBuffers, (void *on, uint32_t first, uint32_t count, const uint64_t *buffers, const void *offsets), (on, first, count, buffers, offsets),
     use_all(on, BUFFER, count, buffers))
HOOKS(CmdBindVertexBuffers2, EXT, (void *on, uint32_t first, uint32_t count, const uint64_t *buffers, const void *offsets, const void *sizes, const void *strides),
      (on, first, count, buffers, offsets, sizes, strides), use_all(on, BUFFER, count, buffers))
HOOK(CmdBindIndexBuffer, (void *on, uint64_t buffer, uint64_t offset, uint32_t type), (on, buffer, offset, type), rm_note_use(on, BUFFER, buffer))
HOOKS(CmdBindIndexBuffer2, KHR, (void *on, uint64_t buffer, uint64_t offset, uint64_t size, uint32_t type), (on, buffer, offset, size, type), rm_note_use(on, BUFFER, buffer))
HOOK(CmdDispatchIndirect, (void *on, uint64_t buffer, uint64_t offset), (on, buffer, offset), rm_note_use(on, BUFFER, buffer))
HOOK(CmdBeginRenderPass, (void *on, const rm_VkRenderPassBeginInfo *info, uint32_t contents), (on, info, contents), begin_pass(on, info))
HOOKS(CmdBeginRenderPass2, KHR, (void *on, const rm_VkRenderPassBeginInfo *info, const void *subpass), (on, info, subpass), begin_pass(on, info))
HOOKS(CmdBeginRendering, KHR, (void *on, const rm_VkRenderingInfo *info), (on, info), begin_rendering(on, info))

#define INDIRECT(name) \
	HOOK(name, (void *on, uint64_t buffer, uint64_t offset, uint32_t count, uint32_t stride), (on, buffer, offset, count, stride), rm_note_use(on, BUFFER, buffer)) \
	HOOKS(name##Count, KHR, (void *on, uint64_t buffer, uint64_t offset, uint64_t counter, uint64_t at, uint32_t most, uint32_t stride), \
	      (on, buffer, offset, counter, at, most, stride), (rm_note_use(on, BUFFER, buffer), rm_note_use(on, BUFFER, counter)))
INDIRECT(CmdDrawIndirect)
INDIRECT(CmdDrawIndexedIndirect)
