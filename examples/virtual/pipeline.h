// The Vulkan objects and commands of vulkan.go. Those that hold texels or uniforms are all resmgr's.
#include <vulkan/vulkan.h>

#define TRY(call) do { VkResult r = (call); if (r) return r; } while (0)

enum { BINDINGS = 5 };
enum { NEAREST, CLAMPED, REPEATING, SAMPLERS };

static const VkDescriptorType binding_types[BINDINGS] = {
	VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
	VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
};

typedef struct {
	VkDevice device;
	VkRenderPass pass;
	VkDescriptorSetLayout set;
	VkPipelineLayout layout;
	VkShaderModule vertex, fragment;
	VkPipeline pipeline;
	VkSampler samplers[SAMPLERS];
} program;

// A frame in flight records into one of these.
typedef struct {
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkDescriptorPool descriptors;
	VkFramebuffer framebuffer;
} turn;

typedef struct {
	VkDescriptorBufferInfo buffers[BINDINGS];
	VkDescriptorImageInfo images[BINDINGS];
} bindings;

static VkDevice as_device(uintptr_t handle) { return (VkDevice)handle; }

// Each attachment begins and ends in the layout in which resmgr hands over a RenderTarget.
static VkResult create_render_pass(program *p, VkFormat color, VkFormat depth) {
	const VkImageLayout as_color = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, as_depth = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
	const VkAttachmentLoadOp clear = VK_ATTACHMENT_LOAD_OP_CLEAR, ignore = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
	const VkAttachmentStoreOp keep = VK_ATTACHMENT_STORE_OP_STORE, drop = VK_ATTACHMENT_STORE_OP_DONT_CARE;
	// Frames in flight share the targets.
	const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT |
		VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT;
	const VkAccessFlags writes = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
	VkRenderPassCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
		.attachmentCount = 2, .pAttachments = (VkAttachmentDescription[]){
			{0, color, VK_SAMPLE_COUNT_1_BIT, clear, keep, ignore, drop, as_color, as_color},
			{0, depth, VK_SAMPLE_COUNT_1_BIT, clear, drop, ignore, drop, as_depth, as_depth},
		},
		.subpassCount = 1, .pSubpasses = &(VkSubpassDescription){
			.colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, as_color},
			.pDepthStencilAttachment = &(VkAttachmentReference){1, as_depth},
		},
		.dependencyCount = 1, .pDependencies = &(VkSubpassDependency){VK_SUBPASS_EXTERNAL, 0, stages, stages, writes, writes},
	};
	return vkCreateRenderPass(p->device, &info, NULL, &p->pass);
}

static VkResult create_shader(VkDevice device, const void *code, size_t size, VkShaderModule *out) {
	return vkCreateShaderModule(device, &(VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size, code}, NULL, out);
}

static VkResult create_samplers(program *p) {
	for (int i = 0; i < SAMPLERS; i++) {
		VkFilter filter = i == NEAREST ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
		VkSamplerAddressMode edge = i == REPEATING ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
		VkSamplerCreateInfo info = {
			.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .magFilter = filter, .minFilter = filter,
			.mipmapMode = i == NEAREST ? VK_SAMPLER_MIPMAP_MODE_NEAREST : VK_SAMPLER_MIPMAP_MODE_LINEAR,
			.addressModeU = edge, .addressModeV = edge, .maxLod = VK_LOD_CLAMP_NONE,
		};
		TRY(vkCreateSampler(p->device, &info, NULL, &p->samplers[i]));
	}
	return VK_SUCCESS;
}

static VkResult create_pipeline(program *p) {
	VkDescriptorSetLayoutBinding all[BINDINGS];
	for (uint32_t i = 0; i < BINDINGS; i++) {
		all[i] = (VkDescriptorSetLayoutBinding){i, binding_types[i], 1, VK_SHADER_STAGE_FRAGMENT_BIT | (i < 2 ? VK_SHADER_STAGE_VERTEX_BIT : 0)};
	}
	VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = BINDINGS, .pBindings = all};
	TRY(vkCreateDescriptorSetLayout(p->device, &set, NULL, &p->set));
	VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &p->set};
	TRY(vkCreatePipelineLayout(p->device, &layout, NULL, &p->layout));
	VkGraphicsPipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .layout = p->layout, .renderPass = p->pass,
		.stageCount = 2, .pStages = (VkPipelineShaderStageCreateInfo[]){
			{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_VERTEX_BIT, p->vertex, "main"},
			{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_FRAGMENT_BIT, p->fragment, "main"},
		},
		.pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
		.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
		},
		.pViewportState = &(VkPipelineViewportStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1,
		},
		.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
		.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
		},
		.pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
			.depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
		},
		.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
			.attachmentCount = 1, .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
		},
		.pDynamicState = &(VkPipelineDynamicStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
			.dynamicStateCount = 2, .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR},
		},
	};
	return vkCreateGraphicsPipelines(p->device, 0, 1, &info, NULL, &p->pipeline);
}

static VkResult create_turn(VkDevice device, uint32_t family, uint32_t draws, turn *t) {
	TRY(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, family}, NULL, &t->pool));
	VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = t->pool, .commandBufferCount = 1};
	TRY(vkAllocateCommandBuffers(device, &one, &t->commands));
	VkDescriptorPoolSize sizes[BINDINGS];
	for (int i = 0; i < BINDINGS; i++) sizes[i] = (VkDescriptorPoolSize){binding_types[i], draws};
	VkDescriptorPoolCreateInfo room = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, draws, BINDINGS, sizes};
	return vkCreateDescriptorPool(device, &room, NULL, &t->descriptors);
}

static VkResult aim(const program *p, turn *t, VkImageView color, VkImageView depth, VkExtent2D size) {
	vkDestroyFramebuffer(p->device, t->framebuffer, NULL);
	t->framebuffer = VK_NULL_HANDLE;
	VkFramebufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, .renderPass = p->pass, .width = size.width, .height = size.height, .layers = 1,
		.attachmentCount = 2, .pAttachments = (VkImageView[]){color, depth},
	};
	return vkCreateFramebuffer(p->device, &info, NULL, &t->framebuffer);
}

// No barrier is needed for tiles, tables or feedback: resmgr's own submits have them.
static VkResult begin(const program *p, const turn *t, VkExtent2D size) {
	TRY(vkResetCommandPool(p->device, t->pool, 0));
	TRY(vkResetDescriptorPool(p->device, t->descriptors, 0));
	TRY(vkBeginCommandBuffer(t->commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT}));
	VkRenderPassBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = p->pass, .framebuffer = t->framebuffer, .renderArea.extent = size,
		.clearValueCount = 2, .pClearValues = (VkClearValue[]){{.color.float32 = {0}}, {.depthStencil.depth = 1}},
	};
	vkCmdBeginRenderPass(t->commands, &info, VK_SUBPASS_CONTENTS_INLINE);
	vkCmdBindPipeline(t->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, p->pipeline);
	vkCmdSetViewport(t->commands, 0, 1, &(VkViewport){0, 0, size.width, size.height, 0, 1});
	vkCmdSetScissor(t->commands, 0, 1, &info.renderArea);
	return VK_SUCCESS;
}

static VkResult draw_patch(const program *p, const turn *t, const bindings *b, uint32_t vertices) {
	VkDescriptorSet set;
	TRY(vkAllocateDescriptorSets(p->device, &(VkDescriptorSetAllocateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, t->descriptors, 1, &p->set}, &set));
	VkWriteDescriptorSet writes[BINDINGS];
	for (uint32_t i = 0; i < BINDINGS; i++) {
		writes[i] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set, i, 0, 1, binding_types[i], &b->images[i], &b->buffers[i]};
	}
	vkUpdateDescriptorSets(p->device, BINDINGS, writes, 0, NULL);
	vkCmdBindDescriptorSets(t->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, p->layout, 0, 1, &set, 0, NULL);
	vkCmdDraw(t->commands, vertices, 1, 0, 0);
	return VK_SUCCESS;
}
