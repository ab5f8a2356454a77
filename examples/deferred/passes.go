//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package main

/*
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define DRAWING (VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT | \
	VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT)
#define WRITES (VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT)

// A pass with four attachments fills the first three in one subpass, and reads them in a second. A filter has one.
static VkResult create_render_pass(VkDevice device, uint32_t count, const VkAttachmentDescription *attachments, VkRenderPass *out) {
	const VkImageLayout color = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, read = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
	const uint32_t last = count > 1;
	VkSubpassDescription subpasses[] = {
		{
			.colorAttachmentCount = 2, .pColorAttachments = (VkAttachmentReference[]){{0, color}, {1, color}},
			.pDepthStencilAttachment = &(VkAttachmentReference){2, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL},
		},
		{
			.inputAttachmentCount = count - 1, .pInputAttachments = (VkAttachmentReference[]){{0, read}, {1, read}, {2, read}},
			.colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){count - 1, color},
		},
	};
	// A subpass waits for all earlier drawing, which covers the last use of whatever shared its targets' memory.
	const VkAccessFlags access = WRITES | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT | VK_ACCESS_SHADER_READ_BIT;
	VkSubpassDependency dependencies[] = {
		{VK_SUBPASS_EXTERNAL, 0, DRAWING, DRAWING, WRITES, access},
		{last, VK_SUBPASS_EXTERNAL, DRAWING, DRAWING, WRITES, access},
		{VK_SUBPASS_EXTERNAL, 1, DRAWING, DRAWING, WRITES, access},
		{0, 1, DRAWING, DRAWING, WRITES, WRITES | VK_ACCESS_INPUT_ATTACHMENT_READ_BIT, VK_DEPENDENCY_BY_REGION_BIT},
	};
	VkRenderPassCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = count, .pAttachments = attachments,
		.subpassCount = 1 + last, .pSubpasses = &subpasses[1 - last], .dependencyCount = 2 + 2 * last, .pDependencies = dependencies,
	};
	return vkCreateRenderPass(device, &info, NULL, out);
}

static VkResult create_pipeline_layout(VkDevice device, VkDescriptorSetLayout frame, VkDescriptorSetLayout inputs, VkPipelineLayout *out) {
	VkPipelineLayoutCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 2, .pSetLayouts = (VkDescriptorSetLayout[]){frame, inputs},
		.pushConstantRangeCount = 1, .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_FRAGMENT_BIT, 0, 3 * sizeof(uint32_t)},
	};
	return vkCreatePipelineLayout(device, &info, NULL, out);
}

typedef struct {
	VkRenderPass pass;
	uint32_t subpass;
	VkShaderModule vertex, fragment;
	uint32_t constant; // the fragment stage's one specialization constant
	VkBool32 meshes;   // it draws meshes into the G-buffer, not one triangle over its target
} pipeline_parts;

static VkResult create_pipeline(VkDevice device, VkPipelineLayout layout, pipeline_parts p, VkPipeline *out) {
	// These are hall.Vertex and hall.Placement.
	VkVertexInputBindingDescription bindings[] = {{0, 44, VK_VERTEX_INPUT_RATE_VERTEX}, {1, 32, VK_VERTEX_INPUT_RATE_INSTANCE}};
	VkVertexInputAttributeDescription attributes[] = {
		{0, 0, VK_FORMAT_R32G32B32_SFLOAT, 0}, {1, 0, VK_FORMAT_R32G32B32_SFLOAT, 12}, {2, 0, VK_FORMAT_R32G32B32_SFLOAT, 24},
		{3, 0, VK_FORMAT_R32G32_SFLOAT, 36}, {4, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 0}, {5, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 16},
	};
	VkSpecializationInfo constant = {1, &(VkSpecializationMapEntry){0, 0, sizeof p.constant}, sizeof p.constant, &p.constant};
	VkGraphicsPipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .layout = layout, .renderPass = p.pass, .subpass = p.subpass,
		.stageCount = 2, .pStages = (VkPipelineShaderStageCreateInfo[]){
			{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_VERTEX_BIT, p.vertex, "main"},
			{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_FRAGMENT_BIT, p.fragment, "main", &constant},
		},
		.pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
			.vertexBindingDescriptionCount = p.meshes ? 2 : 0, .pVertexBindingDescriptions = bindings,
			.vertexAttributeDescriptionCount = p.meshes ? 6 : 0, .pVertexAttributeDescriptions = attributes,
		},
		.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
		},
		.pViewportState = &(VkPipelineViewportStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1,
		},
		.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1,
			.cullMode = p.meshes ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
		},
		.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
		},
		.pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
			.depthTestEnable = p.meshes, .depthWriteEnable = p.meshes, .depthCompareOp = VK_COMPARE_OP_LESS,
		},
		.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = p.meshes ? 2 : 1,
			.pAttachments = (VkPipelineColorBlendAttachmentState[]){{.colorWriteMask = 0xf}, {.colorWriteMask = 0xf}},
		},
		.pDynamicState = &(VkPipelineDynamicStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
			.dynamicStateCount = 2, .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR},
		},
	};
	return vkCreateGraphicsPipelines(device, 0, 1, &info, NULL, out);
}
*/
import "C"

import (
	"io/fs"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/hall"
	"github.com/resmgr/resmgr/shaders"
)

// passes is what the graph needs at any size. In each pipeline, set 0 has the
// frame's uniforms, the samplers and the feedback, and set 1 the textures that it reads.
type passes struct {
	renderPasses [len(graph)]C.VkRenderPass
	frameSets    []descriptorSet // one for each frame in flight

	meshes pipeline
	page   setLayout // of the table

	// Each render pass ends with a triangle over its target. In the first, that is the lighting.
	covers [len(graph)]pipeline
	inputs []descriptorSet
}

type pipeline struct {
	handle C.VkPipeline
	layout C.VkPipelineLayout
}

// create leaves a failure in g.err.
func (p *passes) create(g *gpu, pageSlots int, feedback resmgr.NativeBuffer) {
	for i, pass := range graph {
		p.renderPasses[i] = g.newRenderPass(pass.writes)
	}
	frame := g.newSetLayout(1, uniformBuffer, sampler, sampler, storageBuffer)
	p.frameSets = g.newSets(frame, framesInFlight)
	g.addSampler(p.frameSets, 1, C.VK_SAMPLER_ADDRESS_MODE_REPEAT)
	g.addSampler(p.frameSets, 2, C.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE)
	if g.err != nil {
		return
	}
	for _, set := range p.frameSets {
		g.writeBuffer(set, 3, storageBuffer, feedback) // it never changes
	}

	p.page = g.newSetLayout(pageSlots, sampledImage)
	p.meshes = g.newPipeline(frame, p.page, C.pipeline_parts{
		pass: p.renderPasses[0], vertex: g.newShader("gbuffer.vert.spv"), fragment: g.newShader("gbuffer.frag.spv"),
		constant: C.uint32_t(pageSlots), meshes: C.VK_TRUE,
	})

	cover, filter := g.newShader("filter.vert.spv"), g.newShader("filter.frag.spv")
	gBuffer, textures := g.newSetLayout(1, inputAttachment, inputAttachment, inputAttachment), g.newSetLayout(2, sampledImage)
	p.inputs = append(g.newSets(gBuffer, 1), g.newSets(textures, len(graph)-1)...)
	p.covers[0] = g.newPipeline(frame, gBuffer, C.pipeline_parts{
		pass: p.renderPasses[0], subpass: 1, vertex: cover, fragment: g.newShader("lighting.frag.spv"), constant: hall.Lights,
	})
	for i := 1; i < len(graph); i++ {
		p.covers[i] = g.newPipeline(frame, textures, C.pipeline_parts{pass: p.renderPasses[i], vertex: cover, fragment: filter, constant: C.uint32_t(i)})
	}
}

// newRenderPass takes each target from an undefined layout, as aliasing demands, and leaves it in the one that resmgr gives for its usage.
func (g *gpu) newRenderPass(writes []int) (made C.VkRenderPass) {
	var attachments []C.VkAttachmentDescription
	for _, target := range writes {
		a := C.VkAttachmentDescription{
			format: C.VkFormat(targetKinds[target].format), samples: C.VK_SAMPLE_COUNT_1_BIT,
			loadOp: C.VK_ATTACHMENT_LOAD_OP_DONT_CARE, storeOp: C.VK_ATTACHMENT_STORE_OP_STORE,
			stencilLoadOp: C.VK_ATTACHMENT_LOAD_OP_DONT_CARE, stencilStoreOp: C.VK_ATTACHMENT_STORE_OP_DONT_CARE,
			initialLayout: C.VK_IMAGE_LAYOUT_UNDEFINED, finalLayout: C.VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
		}
		switch targetKinds[target].usage {
		case transient:
			a.loadOp, a.storeOp = C.VK_ATTACHMENT_LOAD_OP_CLEAR, C.VK_ATTACHMENT_STORE_OP_DONT_CARE
		case sampled:
			a.finalLayout = C.VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
		}
		if target == depth {
			a.finalLayout = C.VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
		}
		attachments = append(attachments, a)
	}
	g.own("a render pass",
		func() C.VkResult {
			return C.create_render_pass(g.device, C.uint32_t(len(attachments)), &attachments[0], &made)
		},
		func() { C.vkDestroyRenderPass(g.device, made, nil) })
	return made
}

func (g *gpu) newShader(name string) (made C.VkShaderModule) {
	spirv, err := fs.ReadFile(shaders.Files(), name)
	if g.err == nil {
		g.err = err
	}
	code := C.CBytes(spirv)
	defer C.free(code)
	info := C.VkShaderModuleCreateInfo{sType: C.VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, codeSize: C.size_t(len(spirv)), pCode: (*C.uint32_t)(code)}
	g.own("a shader",
		func() C.VkResult { return C.vkCreateShaderModule(g.device, &info, nil, &made) },
		func() { C.vkDestroyShaderModule(g.device, made, nil) })
	return made
}

func (g *gpu) newPipeline(frame, inputs setLayout, parts C.pipeline_parts) (p pipeline) {
	g.own("a pipeline layout",
		func() C.VkResult { return C.create_pipeline_layout(g.device, frame.handle, inputs.handle, &p.layout) },
		func() { C.vkDestroyPipelineLayout(g.device, p.layout, nil) })
	g.own("a pipeline",
		func() C.VkResult { return C.create_pipeline(g.device, p.layout, parts, &p.handle) },
		func() { C.vkDestroyPipeline(g.device, p.handle, nil) })
	return p
}
