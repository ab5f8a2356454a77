// A Vulkan program that copies, binds and draws as its one argument says. A comment "@NAME" marks a line that tests expect in a report.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

#define MiB (1024 * 1024)
#define MUST(call) \
	do { \
		VkResult r = (call); \
		if (r != VK_SUCCESS) printf("line %d: VkResult %d\n", __LINE__, r), exit(9); \
	} while (0)
#define INFO(Type, TYPE, ...) &(Vk##Type){VK_STRUCTURE_TYPE_##TYPE, __VA_ARGS__}
#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define RGBA VK_FORMAT_R8G8B8A8_UNORM

enum { SIDE = 64, BYTES = SIDE * SIDE * 4, MOST = 64 };

static VkInstance instance;
static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;
static VkCommandBuffer commands;
static VkDeviceMemory block, staging_memory; // the first holds all that buffer and image make
static VkDeviceSize block_end;
static VkBuffer staging, buffers[MOST];
static VkImage images[MOST];
static int buffer_count, image_count;

static VkDeviceMemory memory(VkDeviceSize size) {
	VkDeviceMemory made;
	MUST(vkAllocateMemory(device, INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = size), NULL, &made));
	return made;
}

static void name(VkObjectType type, void *object, const char *text) {
	PFN_vkSetDebugUtilsObjectNameEXT set = (PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT");
	MUST(set(device, INFO(DebugUtilsObjectNameInfoEXT, DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, type, (uint64_t)object, text)));
}

#define BUFFER(bytes, use, ...) INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = bytes, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT | (use), __VA_ARGS__)
#define IMAGE(kind, side, levels, layers, use, ...) \
	INFO(ImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = kind, .extent = {side, side, 1}, .mipLevels = levels, .arrayLayers = layers, \
	     .samples = 1, .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | (use), __VA_ARGS__)

static VkBuffer buffer(const char *text, VkBufferUsageFlags usage) {
	VkBuffer *made = &buffers[buffer_count++];
	MUST(vkCreateBuffer(device, BUFFER(BYTES, usage), NULL, made));
	MUST(vkBindBufferMemory(device, *made, block, block_end += MiB / 8));
	name(VK_OBJECT_TYPE_BUFFER, *made, text);
	return *made;
}

static VkBuffer vertices(const char *text) { return buffer(text, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT); }

static VkImage image(const char *text, VkFormat format, uint32_t levels, uint32_t layers, VkImageUsageFlags usage) {
	VkImage *made = &images[image_count++];
	MUST(vkCreateImage(device, IMAGE(format, SIDE, levels, layers, usage), NULL, made));
	MUST(vkBindImageMemory(device, *made, block, block_end += MiB / 8));
	name(VK_OBJECT_TYPE_IMAGE, *made, text);
	VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .newLayout = GENERAL, .image = *made, .subresourceRange = {COLOUR, 0, levels, 0, layers}};
	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
	return *made;
}

static VkImage texture(const char *text) { return image(text, RGBA, 1, 1, 0); }

// Stages rows of one picture, or of zeros, with other bytes between them each time. The memory is left unmapped.
static void stage(VkDeviceSize at, unsigned picture, int rows, int size, int pitch) {
	unsigned char *to;
	MUST(vkMapMemory(device, staging_memory, at, VK_WHOLE_SIZE, 0, (void **)&to));
	memset(to, rand(), rows * pitch);
	for (int i = 0; i < rows * size; i++) to[i / size * pitch + i % size] = picture ? rand_r(&(unsigned){picture * 1000003 + i}) : 0;
	vkUnmapMemory(device, staging_memory);
}

static void stage_packed(VkDeviceSize at, unsigned picture) { stage(at, picture, 1, BYTES, BYTES); }

static void begin(void) { MUST(vkBeginCommandBuffer(commands, INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO))); }

static void submit(void) {
	MUST(vkQueueSubmit(queue, 1, INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE));
	MUST(vkQueueWaitIdle(queue));
}

static void finish(void) {
	MUST(vkEndCommandBuffer(commands));
	submit();
	begin();
}

#define WHOLE .imageSubresource = {COLOUR, 0, 0, 1}, .imageExtent = {SIDE, SIDE, 1}
#define TO_IMAGE(to, ...) vkCmdCopyBufferToImage(commands, staging, to, GENERAL, 1, &(VkBufferImageCopy){__VA_ARGS__})
#define TO_BUFFER(to, from) vkCmdCopyBuffer(commands, staging, to, 1, &(VkBufferCopy){from, 0, BYTES})

static void mipmap(VkImage of) {
	VkImageBlit half = {{COLOUR, 0, 0, 1}, {{0}, {SIDE, SIDE, 1}}, {COLOUR, 1, 0, 1}, {{0}, {SIDE / 2, SIDE / 2, 1}}};
	vkCmdBlitImage(commands, of, GENERAL, of, GENERAL, 1, &half, VK_FILTER_LINEAR);
}

// Objects whose names begin alike hold the same, each brought there in another way.
static void alike(void) {
	VkDeviceSize padded = 4 * BYTES, blocks = 8 * BYTES, layers = 12 * BYTES;
	TO_IMAGE(texture("a packed"), WHOLE);
	TO_IMAGE(texture("a padded"), padded, SIDE + 7, WHOLE);
	VkBufferImageCopy2 texels = {VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, WHOLE};
	vkCmdCopyBufferToImage2(commands, INFO(CopyBufferToImageInfo2, COPY_BUFFER_TO_IMAGE_INFO_2, NULL, staging, texture("a second form"), GENERAL, 1, &texels));
	TO_IMAGE(texture("other"), BYTES, WHOLE);
	TO_IMAGE(image("other format", VK_FORMAT_R8G8B8A8_SRGB, 1, 1, 0), WHOLE);

	TO_BUFFER(vertices("b copied"), 0);
	VkBufferCopy2 bytes = {VK_STRUCTURE_TYPE_BUFFER_COPY_2, .size = BYTES};
	vkCmdCopyBuffer2(commands, INFO(CopyBufferInfo2, COPY_BUFFER_INFO_2, NULL, staging, vertices("b second form"), 1, &bytes));
	VkCommandBuffer secondary;
	MUST(vkAllocateCommandBuffers(device, INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1), &secondary));
	MUST(vkBeginCommandBuffer(secondary, INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .pInheritanceInfo = INFO(CommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO))));
	vkCmdCopyBuffer(secondary, staging, vertices("b secondary"), 1, &(VkBufferCopy){0, 0, BYTES});
	MUST(vkEndCommandBuffer(secondary));
	vkCmdExecuteCommands(commands, 1, &secondary);

	TO_IMAGE(image("c packed", VK_FORMAT_BC1_RGB_UNORM_BLOCK, 1, 1, 0), WHOLE);
	TO_IMAGE(image("c padded", VK_FORMAT_BC1_RGB_UNORM_BLOCK, 1, 1, 0), blocks, SIDE + 8, WHOLE);

	TO_IMAGE(image("d at once", RGBA, 1, 2, 0), layers, 0, 2 * SIDE, {COLOUR, 0, 0, 2}, .imageExtent = {SIDE, SIDE, 1});
	VkImage apart = image("d by layer", RGBA, 1, 2, 0);
	TO_IMAGE(apart, BYTES, 0, 0, {COLOUR, 0, 1, 1}, .imageExtent = {SIDE, SIDE, 1});
	TO_IMAGE(apart, WHOLE);

	for (int i = 0; i < 2; i++) {
		VkImage levels = image(i ? "e mipmapped too" : "e mipmapped", RGBA, 2, 1, 0);
		TO_IMAGE(levels, WHOLE);
		mipmap(levels);
	}

	// Content may be staged after the commands are recorded, and stay mapped.
	stage_packed(0, 1), stage_packed(BYTES, 2), stage_packed(layers, 1), stage_packed(layers + 2 * BYTES, 2);
	stage(padded, 1, SIDE, SIDE * 4, (SIDE + 7) * 4);
	stage(blocks, 1, SIDE / 4, SIDE * 2, (SIDE + 8) * 2);
	void *mapped;
	MUST(vkMapMemory(device, staging_memory, 0, VK_WHOLE_SIZE, 0, &mapped));
	vkCmdUpdateBuffer(commands, vertices("b inline"), 0, BYTES, mapped);
	finish();
}

// Each pair is given the same bytes, and is no duplicate all the same.
static void unlike(void) {
	stage_packed(0, 1), stage_packed(BYTES, 0);
	VkImage source = texture("source");
	TO_IMAGE(source, WHOLE);
	for (int i = 0; i < 2; i++) {
		TO_IMAGE(texture("zeros"), BYTES, WHOLE);
		TO_IMAGE(image("drawn to", RGBA, 1, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), WHOLE);
		TO_IMAGE(image("stored to", RGBA, 1, 1, VK_IMAGE_USAGE_STORAGE_BIT), WHOLE);
		TO_BUFFER(buffer("stored to", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT), 0);
		VkImage cleared = texture("cleared"), copied = texture("copied into"), blitted = texture("blitted into");
		VkBuffer filled = vertices("filled"), fetched = vertices("fetched into"), under = vertices("aliased");
		TO_IMAGE(cleared, WHOLE), TO_IMAGE(copied, WHOLE), TO_IMAGE(blitted, WHOLE);
		TO_BUFFER(filled, 0), TO_BUFFER(fetched, 0), TO_BUFFER(under, 0);
		finish();
		block_end -= MiB / 8;
		vertices("alias");
		vkCmdClearColorImage(commands, cleared, GENERAL, &(VkClearColorValue){{i}}, 1, &(VkImageSubresourceRange){COLOUR, 0, 1, 0, 1});
		vkCmdCopyImage(commands, source, GENERAL, copied, GENERAL, 1, &(VkImageCopy){{COLOUR, 0, 0, 1}, {i + 1}, {COLOUR, 0, 0, 1}, {0}, {1, 1, 1}});
		VkImageBlit corner = {{COLOUR, 0, 0, 1}, {{0}, {8 + i, 8, 1}}, {COLOUR, 0, 0, 1}, {{0}, {4, 4, 1}}};
		vkCmdBlitImage(commands, source, GENERAL, blitted, GENERAL, 1, &corner, VK_FILTER_LINEAR);
		vkCmdFillBuffer(commands, filled, 0, 4, i);
		vkCmdCopyImageToBuffer(commands, source, GENERAL, fetched, 1, &(VkBufferImageCopy){0, 0, 0, {COLOUR, 0, 0, 1}, {i + 1}, {1, 1, 1}});
		finish();
		TO_BUFFER(vertices("never submitted"), 0);
		MUST(vkResetCommandBuffer(commands, 0));
		begin();
	}
}

// One command buffer is submitted four times. What is staged for "same" stays, and for "fresh" changes.
static void again(void) {
	VkImage same = texture("same"), fresh = texture("fresh");
	stage_packed(0, 1);
	TO_IMAGE(same, WHOLE);
	finish();
	TO_IMAGE(same, WHOLE); // @again
	TO_IMAGE(fresh, BYTES, WHOLE);
	MUST(vkEndCommandBuffer(commands));
	for (int i = 0; i < 4; i++) stage_packed(BYTES, 2 + i), submit();
}

// Both copies are submitted while the same bytes are staged, and wait for the host to stage others.
static void late(void) {
	VkSemaphore gate;
	MUST(vkCreateSemaphore(device, INFO(SemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, INFO(SemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, NULL, VK_SEMAPHORE_TYPE_TIMELINE)), NULL, &gate));
	stage_packed(0, 1), stage_packed(BYTES, 1);
	TO_BUFFER(vertices("first"), 0), TO_BUFFER(vertices("second"), BYTES);
	MUST(vkEndCommandBuffer(commands));
	VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, gate, 1, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
	MUST(vkQueueSubmit2(queue, 1, INFO(SubmitInfo2, SUBMIT_INFO_2, NULL, 0, 1, &wait, 1, INFO(CommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, NULL, commands)), VK_NULL_HANDLE));
	stage_packed(BYTES, 2);
	MUST(vkSignalSemaphore(device, INFO(SemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, NULL, gate, 1)));
	MUST(vkQueueWaitIdle(queue));
	vkDestroySemaphore(device, gate, NULL);
}

static void fetch(void) {
	vkCmdCopyImageToBuffer(commands, texture("picture"), GENERAL, buffer("to", 0), 1, &(VkBufferImageCopy){WHOLE});
	vkCmdCopyBuffer(commands, buffer("results", VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT), buffer("to", 0), 1, &(VkBufferCopy){0, 0, 4096});
	finish();
}

// Of two textures in descriptor sets and two vertex buffers, one each is bound. The first texture is red above and blue below.
static void use(void) {
	uint32_t *texels;
	MUST(vkMapMemory(device, staging_memory, 0, VK_WHOLE_SIZE, 0, (void **)&texels));
	for (int i = 0; i < SIDE * SIDE; i++) texels[i] = i < SIDE * SIDE / 2 ? 0xFF0000FF : 0xFFFF0000;
	VkDescriptorSetLayout layouts[2];
	VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, VK_SHADER_STAGE_ALL};
	MUST(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 1, &binding), NULL, layouts));
	layouts[1] = layouts[0];
	VkPipelineLayout layout;
	MUST(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, layouts), NULL, &layout));
	VkDescriptorPool descriptors;
	MUST(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 2, 1, &(VkDescriptorPoolSize){binding.descriptorType, 2}), NULL, &descriptors));
	VkDescriptorSet sets[2];
	MUST(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, descriptors, 2, layouts), sets));
	VkImageView views[2];
	for (int i = 0; i < 2; i++) {
		VkImage shown = texture(i ? "idle texture" : "bound texture");
		TO_IMAGE(shown, WHOLE);
		MUST(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, NULL, 0, shown, VK_IMAGE_VIEW_TYPE_2D, RGBA, {0}, {COLOUR, 0, 1, 0, 1}), NULL, &views[i]));
		VkDescriptorImageInfo info = {VK_NULL_HANDLE, views[i], GENERAL};
		vkUpdateDescriptorSets(device, 1, INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, NULL, sets[i], 0, 0, 1, binding.descriptorType, &info), 0, NULL);
	}
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, sets, 0, NULL);
	vkCmdBindVertexBuffers(commands, 0, 1, &(VkBuffer){vertices("bound buffer")}, &(VkDeviceSize){0});
	vertices("idle buffer");
	finish();
	vkDestroyDescriptorPool(device, descriptors, NULL);
	vkDestroyImageView(device, views[0], NULL), vkDestroyImageView(device, views[1], NULL);
	vkDestroyPipelineLayout(device, layout, NULL);
	vkDestroyDescriptorSetLayout(device, layouts[0], NULL);
}

#define FUNCTION(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

static VkDescriptorSetLayout set_layout(VkDescriptorSetLayoutCreateFlags flags) {
	VkDescriptorSetLayout made;
	VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 2, VK_SHADER_STAGE_ALL};
	MUST(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, flags, 1, &binding), NULL, &made));
	return made;
}

static VkDescriptorBufferInfo uniforms(const char *text) { return (VkDescriptorBufferInfo){buffer(text, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT), 0, 64}; }

// Buffers reach shaders by templates, copies and pushes. Those whose names begin with "idle" do not.
static void describe(void) {
	enum { GRAPHICS = VK_PIPELINE_BIND_POINT_GRAPHICS, UNIFORM = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER };
	VkDescriptorSetLayout plain = set_layout(0), pushed = set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
	VkPipelineLayout layout;
	MUST(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 2, (VkDescriptorSetLayout[]){plain, pushed}), NULL, &layout));
	VkDescriptorPool descriptors;
	MUST(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 2, 1, &(VkDescriptorPoolSize){UNIFORM, 4}), NULL, &descriptors));
	VkDescriptorSet sets[2];
	MUST(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, descriptors, 2, (VkDescriptorSetLayout[]){plain, plain}), sets));
	typedef VkDescriptorBufferInfo Four[4]; // of which a template reads the second and the fourth
	VkDescriptorUpdateTemplateEntry entry = {0, 0, 2, UNIFORM, sizeof(Four) / 4, sizeof(Four) / 2};
	VkDescriptorUpdateTemplate by[2];
	for (int push = 0; push < 2; push++)
		MUST(vkCreateDescriptorUpdateTemplate(device, INFO(DescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, NULL, 0, 1, &entry, push, plain, GRAPHICS, layout, 1), NULL, &by[push]));
	VkDescriptorBufferInfo gap = uniforms("idle gap");
	vkUpdateDescriptorSetWithTemplate(device, sets[0], by[0], (Four){gap, uniforms("idle replaced"), gap, uniforms("by template")});
	vkUpdateDescriptorSetWithTemplate(device, sets[1], by[0], (Four){gap, uniforms("idle in another set"), gap, uniforms("copied")});
	vkUpdateDescriptorSets(device, 0, NULL, 1, INFO(CopyDescriptorSet, COPY_DESCRIPTOR_SET, NULL, sets[1], 0, 1, sets[0], 0, 0, 1));
	vkCmdBindDescriptorSets(commands, GRAPHICS, layout, 0, 1, sets, 0, NULL);
	VkDescriptorBufferInfo two[] = {uniforms("pushed first"), uniforms("pushed second")};
	FUNCTION(vkCmdPushDescriptorSetKHR)(commands, GRAPHICS, layout, 1, 1, INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .descriptorCount = 2, .descriptorType = UNIFORM, .pBufferInfo = two));
	FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR)(commands, by[1], layout, 1, (Four){gap, uniforms("pushed by template first"), gap, uniforms("pushed by template second")});
	finish();
	vkDestroyDescriptorUpdateTemplate(device, by[0], NULL), vkDestroyDescriptorUpdateTemplate(device, by[1], NULL);
	vkDestroyDescriptorPool(device, descriptors, NULL);
	vkDestroyPipelineLayout(device, layout, NULL);
	vkDestroyDescriptorSetLayout(device, plain, NULL), vkDestroyDescriptorSetLayout(device, pushed, NULL);
}

// Two arrays are alike until their second layers come, and a buffer is destroyed between, as one for staging often is.
// Two other images differ in the part of their first level that is blitted to the second.
static void partly(void) {
	stage_packed(0, 1), stage_packed(BYTES, 2);
	VkImage arrays[] = {image("array", RGBA, 1, 2, 0), image("array", RGBA, 1, 2, 0)};
	TO_IMAGE(arrays[0], WHOLE), TO_IMAGE(arrays[1], WHOLE);
	finish();
	VkBuffer passing;
	MUST(vkCreateBuffer(device, BUFFER(BYTES, 0), NULL, &passing));
	vkDestroyBuffer(device, passing, NULL);
	for (int i = 0; i < 2; i++) {
		TO_IMAGE(arrays[i], i * BYTES, 0, 0, {COLOUR, 0, 1, 1}, .imageExtent = {SIDE, SIDE, 1});
		VkImage levels = image("cropped", RGBA, 2, 1, 0);
		TO_IMAGE(levels, WHOLE);
		VkImageBlit part = {{COLOUR, 0, 0, 1}, {{0}, {SIDE >> i, SIDE, 1}}, {COLOUR, 1, 0, 1}, {{0}, {SIDE / 2, SIDE / 2, 1}}};
		vkCmdBlitImage(commands, levels, GENERAL, levels, GENERAL, 1, &part, VK_FILTER_LINEAR);
	}
	finish();
}

// Memory is freed under a buffer that is never destroyed.
static void orphan(void) {
	VkDeviceMemory under = memory(32 * MiB);
	VkBuffer made;
	MUST(vkCreateBuffer(device, BUFFER(12 * MiB, 0), NULL, &made)); // @orphan
	MUST(vkBindBufferMemory(device, made, under, 0));
	vkFreeMemory(device, under, NULL);
}

// Four buffers lie on the same quarter of a block.
static void alias(void) {
	VkDeviceMemory under = memory(64 * MiB);
	name(VK_OBJECT_TYPE_DEVICE_MEMORY, under, "shared");
	VkBuffer made[4];
	for (int i = 0; i < 4; i++) {
		MUST(vkCreateBuffer(device, BUFFER(16 * MiB, 0), NULL, &made[i]));
		MUST(vkBindBufferMemory(device, made[i], under, 0));
	}
	for (int i = 0; i < 4; i++) vkDestroyBuffer(device, made[i], NULL);
	vkFreeMemory(device, under, NULL);
}

// Of a buffer, 4 MiB are bound, 1 MiB of that unbound and another bound anew. Of an image, 2 by 3 tiles are bound and one unbound.
static void sparse(void) {
	VkDeviceMemory under = memory(16 * MiB);
	name(VK_OBJECT_TYPE_DEVICE_MEMORY, under, "pages");
	VkBuffer bytes;
	VkImage tiles;
	MUST(vkCreateBuffer(device, BUFFER(64 * MiB, 0, .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT), NULL, &bytes));
	MUST(vkCreateImage(device, IMAGE(RGBA, 2048, 1, 1, 0, .flags = VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT), NULL, &tiles));
	name(VK_OBJECT_TYPE_BUFFER, bytes, "bytes"), name(VK_OBJECT_TYPE_IMAGE, tiles, "tiles");
	vkGetImageMemoryRequirements(device, tiles, &(VkMemoryRequirements){0});
	vkGetImageSparseMemoryRequirements(device, tiles, &(uint32_t){1}, &(VkSparseImageMemoryRequirements){0});
	VkSparseMemoryBind ranges[] = {{8 * MiB, 4 * MiB, under, 0}, {9 * MiB, MiB}, {10 * MiB, MiB, under, 6 * MiB}};
	VkSparseImageMemoryBind boxes[] = {{{COLOUR}, {128, 256}, {256, 384, 1}, under, 8 * MiB}, {{COLOUR}, {256, 384}, {128, 128, 1}}};
	for (int i = 0; i < 3; i++) {
		VkBindSparseInfo info = {VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &(VkSparseBufferMemoryBindInfo){bytes, 1, ranges + i},
		                         .imageBindCount = i < 2, .pImageBinds = &(VkSparseImageMemoryBindInfo){tiles, 1, boxes + i}};
		MUST(vkQueueBindSparse(queue, 1, &info, VK_NULL_HANDLE));
		MUST(vkQueueWaitIdle(queue));
	}
	vkFreeMemory(device, memory(MiB), NULL); // so that the fullest moment is now
	vkDestroyImage(device, tiles, NULL);
	vkDestroyBuffer(device, bytes, NULL);
	vkFreeMemory(device, under, NULL);
}

static void samplers(int count, int leaked) {
	VkSampler *made = calloc(count, sizeof *made);
	for (int i = 0; i < count; i++) MUST(vkCreateSampler(device, INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &made[i])); // @sampler
	for (int i = leaked; i < count; i++) vkDestroySampler(device, made[i], NULL);
	free(made);
}

// 100,000 live objects: images that are bound and given a view each, or buffers that are bound.
static void crowd(int with_views) {
	VkDeviceMemory under = memory(512 * MiB);
	for (VkDeviceSize i = 0; i < (with_views ? 50000 : 100000); i++) {
		VkImage shown;
		VkImageView view;
		VkBuffer bytes;
		if (with_views) {
			MUST(vkCreateImage(device, IMAGE(RGBA, 4, 1, 1, 0), NULL, &shown));
			MUST(vkBindImageMemory(device, shown, under, 4096 * i));
			MUST(vkCreateImageView(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, NULL, 0, shown, VK_IMAGE_VIEW_TYPE_2D, RGBA, {0}, {COLOUR, 0, 1, 0, 1}), NULL, &view));
		} else {
			MUST(vkCreateBuffer(device, BUFFER(1000, 0), NULL, &bytes));
			MUST(vkBindBufferMemory(device, bytes, under, 4096 * i));
		}
	}
}

static void small(void) {
	static const uint32_t nothing[] = {0x07230203, 0x10000, 0, 5, 0, 0x20011, 1, 0x3000E, 0, 1, 0x5000F, 5, 1, 0x6E69616D, 0, 0x60010, 1, 17, 1, 1, 1,
	                                   0x20013, 2, 0x30021, 3, 2, 0x50036, 2, 1, 0, 3, 0x200F8, 4, 0x100FD, 0x10038}; // an empty compute shader
	VkDescriptorPool descriptors;
	VkQueryPool queries;
	VkCommandPool more;
	VkImageView view;
	VkShaderModule shader;
	VkPipelineLayout layout;
	VkPipeline pipelines[2];
	VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 10};
	for (int i = 0; i < 100; i++)
		MUST(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 10, 1, &size), NULL, &descriptors)); // @descriptor pool
	MUST(vkCreateQueryPool(device, INFO(QueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryCount = 1), NULL, &queries)); // @query pool
	MUST(vkCreateCommandPool(device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &more)); // @command pool
	VkImageViewCreateInfo of = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, NULL, 0, texture("seen"), VK_IMAGE_VIEW_TYPE_2D, RGBA, {0}, {COLOUR, 0, 1, 0, 1}};
	MUST(vkCreateImageView(device, &of, NULL, &view)); // @image view
	name(VK_OBJECT_TYPE_IMAGE_VIEW, view, "window");
	MUST(vkCreateShaderModule(device, INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof nothing, nothing), NULL, &shader));
	MUST(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO), NULL, &layout));
	VkComputePipelineCreateInfo one = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, NULL, 0,
	                                   {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_COMPUTE_BIT, shader, "main"}, layout};
	MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 2, (VkComputePipelineCreateInfo[]){one, one}, NULL, pipelines)); // @pipeline
	vkDestroyPipelineLayout(device, layout, NULL);
	vkDestroyShaderModule(device, shader, NULL);
	samplers(5, 3);
}

static double micros(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

// Each frame has 2,000 draws of a few pixels, each with its own descriptor set and vertex buffer. It prints the microseconds of
// the best such frame, and of the best recording and submitting of its binds alone.
static void draws(void) {
	enum { THINGS = 2000, GRAPHICS = VK_PIPELINE_BIND_POINT_GRAPHICS, UNIFORM = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER };
	static const uint32_t code[] = {
	    0x07230203, 0x10000, 0, 12, 0, 0x20011, 1, 0x3000E, 0, 1, 0x7000F, 0, 1, 0x6E69616D, 0, 8, 9, 0x40047, 8, 30, 0, 0x40047, 9, 11, 0,
	    0x20013, 2, 0x30021, 3, 2, 0x30016, 4, 32, 0x40017, 5, 4, 4, 0x40020, 6, 1, 5, 0x40020, 7, 3, 5, 0x4003B, 6, 8, 1, 0x4003B, 7, 9, 3,
	    0x50036, 2, 1, 0, 3, 0x200F8, 10, 0x4003D, 5, 11, 8, 0x3003E, 9, 11, 0x100FD, 0x10038}; // a vertex shader that passes a position on
	static VkBuffer meshes[THINGS];
	static VkDescriptorSet sets[THINGS];
	VkShaderModule shader;
	VkPipelineLayout layout;
	VkPipeline pipeline;
	VkDescriptorPool descriptors;
	VkDescriptorSetLayout set = set_layout(0);
	VkRect2D area = {{0}, {SIDE, SIDE}};
	MUST(vkCreateShaderModule(device, INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof code, code), NULL, &shader));
	MUST(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &set), NULL, &layout));
	VkGraphicsPipelineCreateInfo info = {
	    VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, INFO(PipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO), 0, 1,
	    INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_VERTEX_BIT, shader, "main"),
	    INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0, 1, &(VkVertexInputBindingDescription){0, 16}, 1,
	         &(VkVertexInputAttributeDescription){0, 0, VK_FORMAT_R32G32B32A32_SFLOAT}),
	    INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, NULL, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST), NULL,
	    INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1, &(VkViewport){0, 0, SIDE, SIDE, 0, 1}, 1, &area),
	    INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
	    INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, NULL, 0, 1), .layout = layout};
	MUST(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
	MUST(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, THINGS, 1, &(VkDescriptorPoolSize){UNIFORM, 2 * THINGS}), NULL, &descriptors));
	for (int i = 0; i < THINGS; i++) {
		MUST(vkCreateBuffer(device, BUFFER(64, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT), NULL, &meshes[i]));
		MUST(vkBindBufferMemory(device, meshes[i], block, 256 * i));
		MUST(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, NULL, descriptors, 1, &set), &sets[i]));
		vkUpdateDescriptorSets(device, 1, INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, NULL, sets[i], 0, 0, 1, UNIFORM, NULL, &(VkDescriptorBufferInfo){meshes[i], 0, 64}), 0, NULL);
		vkCmdUpdateBuffer(commands, meshes[i], 0, 48, (float[12]){0, 0, 0, 1, 0.1f, 0, 0, 1, 0, 0.1f, 0, 1});
	}
	finish();
	double best[2] = {1e9, 1e9};
	for (int frame = 0; frame < 400; frame++) {
		int idle = frame % 2;
		double start = micros();
		vkCmdBeginRendering(commands, INFO(RenderingInfo, RENDERING_INFO, NULL, 0, area, 1));
		vkCmdBindPipeline(commands, GRAPHICS, pipeline);
		for (int i = 0; i < THINGS; i++) {
			vkCmdBindDescriptorSets(commands, GRAPHICS, layout, 0, 1, &sets[i], 0, NULL);
			vkCmdBindVertexBuffers(commands, 0, 1, &meshes[i], &(VkDeviceSize){0});
			if (!idle) vkCmdDraw(commands, 3, 1, 0, 0);
		}
		vkCmdEndRendering(commands);
		MUST(vkEndCommandBuffer(commands));
		MUST(vkQueueSubmit(queue, 1, INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE));
		double submitted = micros();
		MUST(vkQueueWaitIdle(queue));
		begin();
		double took = (idle ? submitted : micros()) - start;
		if (took < best[idle]) best[idle] = took;
	}
	printf("%f %f\n", best[0], best[1]);
}

static void open_device(VkBool32 with_sparse) {
	VkPhysicalDevice gpu;
	const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME, *pushes = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
	VkApplicationInfo app = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
	MUST(vkCreateInstance(INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO, NULL, 0, &app, 0, NULL, 1, &extension), NULL, &instance));
	vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu);
	VkPhysicalDeviceFeatures features = {.textureCompressionBC = VK_TRUE, .sparseBinding = with_sparse, .sparseResidencyBuffer = with_sparse, .sparseResidencyImage2D = with_sparse};
	VkPhysicalDeviceVulkan12Features older = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE};
	VkPhysicalDeviceVulkan13Features newer = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &older, .synchronization2 = VK_TRUE, .dynamicRendering = VK_TRUE};
	VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
	MUST(vkCreateDevice(gpu, INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, &newer, 0, 1, &queues, 0, NULL, 1, &pushes, .pEnabledFeatures = &features), NULL, &device));
	vkGetDeviceQueue(device, 0, 0, &queue);
	MUST(vkCreateCommandPool(device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, NULL, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT), NULL, &pool));
	MUST(vkAllocateCommandBuffers(device, INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, .commandBufferCount = 1), &commands));
	block = memory(8 * MiB), staging_memory = memory(MiB);
	MUST(vkCreateBuffer(device, BUFFER(MiB, VK_BUFFER_USAGE_TRANSFER_SRC_BIT), NULL, &staging));
	MUST(vkBindBufferMemory(device, staging, staging_memory, 0));
	begin();
}

static void close_device(void) {
	vkDestroyCommandPool(device, pool, NULL);
	while (buffer_count) vkDestroyBuffer(device, buffers[--buffer_count], NULL);
	while (image_count) vkDestroyImage(device, images[--image_count], NULL);
	vkDestroyBuffer(device, staging, NULL);
	vkFreeMemory(device, block, NULL), vkFreeMemory(device, staging_memory, NULL);
	vkDestroyDevice(device, NULL);
	vkDestroyInstance(instance, NULL);
}

int main(int argc, char **argv) {
	if (argc != 2) return 9;
	open_device(!strcmp(argv[1], "sparse"));
#define STEP(name) if (!strcmp(argv[1], #name)) name()
	STEP(alike); STEP(unlike); STEP(again); STEP(late); STEP(fetch); STEP(use); STEP(orphan); STEP(alias); STEP(sparse); STEP(small);
	STEP(describe); STEP(partly); STEP(draws);
	if (!strcmp(argv[1], "samplers")) samplers(100000, 100000);
	if (!strcmp(argv[1], "views")) crowd(1);
	if (!strcmp(argv[1], "buffers")) crowd(0);
	close_device();
	return 0;
}
