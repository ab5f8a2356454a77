// What the commands share. Each is recorded, submitted and waited for on its own.
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define TRY(call) do { VkResult r = call; if (r) return r; } while (0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

typedef struct {
	VkDevice device;
	VkQueue queue;
	uint32_t family;
	// These last from begin to finish.
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkShaderModule shaders[2];
	VkDescriptorSetLayout shape;
	VkDescriptorPool descriptors;
	VkPipelineLayout layout;
	VkPipeline pipeline;
	VkSampler sampler;
	VkRenderPass pass;
	VkFramebuffer framebuffer;
} gpu;

static inline void barrier(gpu *g) {
	VkMemoryBarrier all = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
	vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

static inline VkResult begin(gpu *g) {
	TRY(vkCreateCommandPool(g->device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = g->family}, NULL, &g->pool));
	VkCommandBufferAllocateInfo one = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = g->pool, .commandBufferCount = 1};
	TRY(vkAllocateCommandBuffers(g->device, &one, &g->commands));
	TRY(vkBeginCommandBuffer(g->commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
	barrier(g);
	return VK_SUCCESS;
}

static inline VkResult finish(gpu *g) {
	TRY(vkEndCommandBuffer(g->commands));
	TRY(vkQueueSubmit(g->queue, 1, &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &g->commands}, 0));
	TRY(vkQueueWaitIdle(g->queue));
	VkDevice d = g->device;
	vkDestroyCommandPool(d, g->pool, NULL);
	vkDestroyPipeline(d, g->pipeline, NULL);
	vkDestroyFramebuffer(d, g->framebuffer, NULL);
	vkDestroyRenderPass(d, g->pass, NULL);
	vkDestroyPipelineLayout(d, g->layout, NULL);
	vkDestroyDescriptorPool(d, g->descriptors, NULL);
	vkDestroyDescriptorSetLayout(d, g->shape, NULL);
	vkDestroySampler(d, g->sampler, NULL);
	for (int i = 0; i < 2; i++) vkDestroyShaderModule(d, g->shaders[i], NULL);
	*g = (gpu){d, g->queue, g->family};
	return VK_SUCCESS;
}

static inline VkPipelineShaderStageCreateInfo stage(gpu *g, int i, VkShaderStageFlagBits kind) {
	return (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = kind, .module = g->shaders[i], .pName = "main"};
}

// bind makes the pipeline's layout and binds one set, with up to two bindings in the order of the writes.
static inline VkResult bind(gpu *g, VkPipelineBindPoint point, VkShaderStageFlags stages, VkWriteDescriptorSet *writes, uint32_t n) {
	VkDescriptorSetLayoutBinding bindings[2];
	VkDescriptorPoolSize sizes[2];
	for (uint32_t i = 0; i < n; i++) {
		bindings[i] = (VkDescriptorSetLayoutBinding){i, writes[i].descriptorType, 1, stages};
		sizes[i] = (VkDescriptorPoolSize){writes[i].descriptorType, 1};
	}
	VkDescriptorSetLayoutCreateInfo shape = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = n, .pBindings = bindings};
	TRY(vkCreateDescriptorSetLayout(g->device, &shape, NULL, &g->shape));
	VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &g->shape};
	TRY(vkCreatePipelineLayout(g->device, &layout, NULL, &g->layout));
	if (!n) return VK_SUCCESS;
	VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = n, .pPoolSizes = sizes};
	TRY(vkCreateDescriptorPool(g->device, &pool, NULL, &g->descriptors));
	VkDescriptorSet set;
	VkDescriptorSetAllocateInfo one = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = g->descriptors, .descriptorSetCount = 1, .pSetLayouts = &g->shape};
	TRY(vkAllocateDescriptorSets(g->device, &one, &set));
	for (uint32_t i = 0; i < n; i++) {
		writes[i].sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
		writes[i].dstSet = set;
		writes[i].dstBinding = i;
		writes[i].descriptorCount = 1;
	}
	vkUpdateDescriptorSets(g->device, n, writes, 0, NULL);
	vkCmdBindDescriptorSets(g->commands, point, g->layout, 0, 1, &set, 0, NULL);
	return VK_SUCCESS;
}
