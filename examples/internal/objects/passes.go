//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package objects

/*
#cgo CFLAGS: -DVK_USE_64_BIT_PTR_DEFINES=0
#cgo !windows LDFLAGS: -lvulkan
#cgo windows LDFLAGS: -lvulkan-1
#include "commands.h"

static gpu gpu_of(uintptr_t device, uintptr_t queue, uint32_t family) { return (gpu){(VkDevice)device, (VkQueue)queue, family}; }

static VkResult load(gpu *g, int i, const void *code, size_t size) {
	return vkCreateShaderModule(g->device, &(VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size, .pCode = code}, NULL, &g->shaders[i]);
}

static VkResult compute(gpu *g, _Bool storage, VkDescriptorImageInfo image, VkDescriptorBufferInfo result) {
	TRY(begin(g));
	TRY(vkCreateSampler(g->device, &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO), .maxLod = VK_LOD_CLAMP_NONE}, NULL, &g->sampler));
	image.sampler = g->sampler;
	VkWriteDescriptorSet writes[] = {
		{.descriptorType = storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .pImageInfo = &image},
		{.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &result},
	};
	TRY(bind(g, VK_PIPELINE_BIND_POINT_COMPUTE, VK_SHADER_STAGE_COMPUTE_BIT, writes, 2));
	VkComputePipelineCreateInfo pipeline = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = g->layout, .stage = stage(g, 0, VK_SHADER_STAGE_COMPUTE_BIT)};
	TRY(vkCreateComputePipelines(g->device, 0, 1, &pipeline, NULL, &g->pipeline));
	vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, g->pipeline);
	vkCmdDispatch(g->commands, 1, 1, 1);
	return finish(g);
}

typedef struct {
	VkImageView target, input;
	uint32_t format, layout, side, stride;
	_Bool depth;
	float clear[4];
	VkBuffer vertices, indices;
	uint64_t index_offset;
	int32_t base_vertex;
	VkDescriptorImageInfo sampled;
	VkDescriptorBufferInfo storage;
} drawing;

// begin_pass clears the attachments. With an input, a first subpass has only that, and a second reads it.
static VkResult begin_pass(gpu *g, const drawing *p) {
	uint32_t n = p->input ? 2 : 1;
	VkAttachmentDescription attachments[] = {
		{0, p->format, 1, VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE, p->layout, p->layout},
		{0, p->format, 1, VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_DONT_CARE, .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
	};
	VkAttachmentReference target = {0, p->depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
	VkSubpassDescription subpasses[] = {
		{.colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){1, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}},
		{
			.colorAttachmentCount = !p->depth, .pColorAttachments = &target, .pDepthStencilAttachment = p->depth ? &target : NULL,
			.inputAttachmentCount = n - 1, .pInputAttachments = &(VkAttachmentReference){1, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL},
		},
	};
	const VkFlags stages = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
	VkSubpassDependency order[] = {
		{VK_SUBPASS_EXTERNAL, 0, stages, stages, access, access}, {n - 1, VK_SUBPASS_EXTERNAL, stages, stages, access, access},
		{0, 1, stages, stages, access, access},
	};
	VkRenderPassCreateInfo pass = {
		TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = n, .pAttachments = attachments,
		.subpassCount = n, .pSubpasses = subpasses + 2 - n, .dependencyCount = n + 1, .pDependencies = order,
	};
	TRY(vkCreateRenderPass(g->device, &pass, NULL, &g->pass));
	VkFramebufferCreateInfo framebuffer = {
		TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = g->pass, .attachmentCount = n, .pAttachments = (VkImageView[]){p->target, p->input},
		.width = p->side, .height = p->side, .layers = 1,
	};
	TRY(vkCreateFramebuffer(g->device, &framebuffer, NULL, &g->framebuffer));
	VkClearValue clear = {.color.float32 = {p->clear[0], p->clear[1], p->clear[2], p->clear[3]}};
	if (p->depth) clear.depthStencil = (VkClearDepthStencilValue){p->clear[0], p->clear[1]};
	VkRenderPassBeginInfo start = {
		TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = g->pass, .framebuffer = g->framebuffer, .renderArea.extent = {p->side, p->side},
		.clearValueCount = n, .pClearValues = (VkClearValue[]){clear, clear},
	};
	vkCmdBeginRenderPass(g->commands, &start, VK_SUBPASS_CONTENTS_INLINE);
	if (p->input) vkCmdNextSubpass(g->commands, VK_SUBPASS_CONTENTS_INLINE);
	return VK_SUCCESS;
}

static VkResult draw_triangle(gpu *g, const drawing *p) {
	VkDescriptorImageInfo input = {0, p->input, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
	VkDescriptorImageInfo sampled = p->sampled;
	VkWriteDescriptorSet writes[] = {
		{.descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .pImageInfo = &sampled},
		{.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &p->storage},
	};
	if (p->input) writes[0] = (VkWriteDescriptorSet){.descriptorType = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .pImageInfo = &input};
	if (sampled.imageView) {
		VkSamplerCreateInfo trilinear = {
			TYPE(SAMPLER_CREATE_INFO), .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR,
			.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .maxLod = VK_LOD_CLAMP_NONE,
		};
		TRY(vkCreateSampler(g->device, &trilinear, NULL, &g->sampler));
		sampled.sampler = g->sampler;
	}
	TRY(bind(g, VK_PIPELINE_BIND_POINT_GRAPHICS, VK_SHADER_STAGE_FRAGMENT_BIT, writes, sampled.imageView ? 2 : p->input != 0));
	VkGraphicsPipelineCreateInfo pipeline = {
		TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .layout = g->layout, .renderPass = g->pass, .subpass = p->input != 0, .stageCount = 2,
		.pStages = (VkPipelineShaderStageCreateInfo[]){stage(g, 0, VK_SHADER_STAGE_VERTEX_BIT), stage(g, 1, VK_SHADER_STAGE_FRAGMENT_BIT)},
		.pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
			TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
			.vertexBindingDescriptionCount = 1, .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){0, p->stride},
			.vertexAttributeDescriptionCount = 1, .pVertexAttributeDescriptions = &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32B32_SFLOAT},
		},
		.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
		.pViewportState = &(VkPipelineViewportStateCreateInfo){
			TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .pViewports = &(VkViewport){0, 0, p->side, p->side, 0, 1},
			.scissorCount = 1, .pScissors = &(VkRect2D){.extent = {p->side, p->side}},
		},
		.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
		.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = 1},
		.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
			TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1, .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15},
		},
	};
	TRY(vkCreateGraphicsPipelines(g->device, 0, 1, &pipeline, NULL, &g->pipeline));
	vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, g->pipeline);
	vkCmdBindVertexBuffers(g->commands, 0, 1, &p->vertices, &(VkDeviceSize){0});
	vkCmdBindIndexBuffer(g->commands, p->indices, p->index_offset, VK_INDEX_TYPE_UINT32);
	vkCmdDrawIndexed(g->commands, 3, 1, 0, p->base_vertex, 0);
	return VK_SUCCESS;
}

static VkResult render(gpu *g, drawing p) {
	TRY(begin(g));
	TRY(begin_pass(g, &p));
	if (p.vertices) TRY(draw_triangle(g, &p));
	vkCmdEndRenderPass(g->commands);
	return finish(g);
}

static void transition(gpu *g, VkImage image, VkImageLayout from, VkImageLayout to) {
	VkImageMemoryBarrier change = {
		TYPE(IMAGE_MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT, from, to,
		VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, image, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
	};
	vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &change);
}

static VkResult clear_and_resolve(gpu *g, VkImage from, VkImage to, VkImageLayout rest, uint32_t side, const float *rgba) {
	const VkImageLayout src = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, dst = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
	const VkImageSubresourceLayers colour = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
	TRY(begin(g));
	transition(g, from, rest, dst);
	VkClearColorValue value = {{rgba[0], rgba[1], rgba[2], rgba[3]}};
	vkCmdClearColorImage(g->commands, from, dst, &value, 1, &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
	transition(g, from, dst, src);
	transition(g, to, rest, dst);
	vkCmdResolveImage(g->commands, from, src, to, dst, 1, &(VkImageResolve){.srcSubresource = colour, .dstSubresource = colour, .extent = {side, side, 1}});
	transition(g, from, src, rest);
	transition(g, to, dst, rest);
	return finish(g);
}
*/
import "C"

import (
	"fmt"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/pixel"
)

// GPU runs commands on resmgr's queue, from the render thread, and waits for each.
type GPU struct{ gpu C.gpu }

// On returns the GPU of a device.
func On(h vulkan.Handles) *GPU {
	return &GPU{C.gpu_of(C.uintptr_t(h.Device), C.uintptr_t(h.Queue), C.uint32_t(h.QueueFamily))}
}

func check(r C.VkResult) error {
	if r != C.VK_SUCCESS {
		return fmt.Errorf("VkResult %d", r)
	}
	return nil
}

// load makes the shaders of the next command.
func (g *GPU) load(shaders ...[]byte) error {
	for i, spirv := range shaders {
		code := C.CBytes(spirv)
		defer C.free(code)
		if err := check(C.load(&g.gpu, C.int(i), code, C.size_t(len(spirv)))); err != nil {
			return err
		}
	}
	return nil
}

func describe(b resmgr.NativeBuffer) C.VkDescriptorBufferInfo {
	return C.VkDescriptorBufferInfo{buffer: C.VkBuffer(b.Buffer), offset: C.VkDeviceSize(b.Offset), _range: C.VkDeviceSize(b.Size)}
}

// Compute runs a shader once. Binding 0 is the view, with a sampler or for storage, and binding 1 the result.
func (g *GPU) Compute(shader []byte, view resmgr.NativeTexture, storage bool, result resmgr.NativeBuffer) error {
	if err := g.load(shader); err != nil {
		return err
	}
	image := C.VkDescriptorImageInfo{imageView: C.VkImageView(view.View), imageLayout: C.VkImageLayout(view.Layout)}
	return check(C.compute(&g.gpu, C._Bool(storage), image, describe(result)))
}

// Pass is a render pass over square attachments of one format.
type Pass struct {
	Target resmgr.NativeTexture
	Input  resmgr.NativeTexture // if it is set, a first subpass clears it, and the triangle can read it
	Format pixel.Format
	Side   int
	Clear  [4]float32 // a colour, or a depth and a stencil

	// With shaders, a vertex and a fragment one, it draws a triangle. The buffer of vertices is bound at offset 0.
	Shaders           [][]byte
	Vertices, Indices resmgr.NativeBuffer
	Stride            uint64

	// In place of an Input, the triangle may have these at bindings 0 and 1. The sampler is trilinear.
	Sampled resmgr.NativeTexture
	Storage resmgr.NativeBuffer
}

// Render runs a pass.
func (g *GPU) Render(p Pass) error {
	if err := g.load(p.Shaders...); err != nil {
		return err
	}
	d := C.drawing{
		target: C.VkImageView(p.Target.View), input: C.VkImageView(p.Input.View), layout: C.uint32_t(p.Target.Layout),
		format: C.uint32_t(p.Format), side: C.uint32_t(p.Side), depth: C._Bool(p.Format.HasDepth() || p.Format.HasStencil()),
		vertices: C.VkBuffer(p.Vertices.Buffer), stride: C.uint32_t(p.Stride), base_vertex: C.int32_t(p.Vertices.Offset / max(p.Stride, 1)),
		indices: C.VkBuffer(p.Indices.Buffer), index_offset: C.uint64_t(p.Indices.Offset),
		sampled: C.VkDescriptorImageInfo{imageView: C.VkImageView(p.Sampled.View), imageLayout: C.VkImageLayout(p.Sampled.Layout)},
		storage: describe(p.Storage),
	}
	for i, value := range p.Clear {
		d.clear[i] = C.float(value)
	}
	return check(C.render(&g.gpu, d))
}

// ClearAndResolve clears a multisampled target, and resolves it into another that rests in the same layout.
func (g *GPU) ClearAndResolve(from, to resmgr.NativeTexture, side int, rgba [4]float32) error {
	return check(C.clear_and_resolve(&g.gpu, C.VkImage(from.Image), C.VkImage(to.Image), C.VkImageLayout(to.Layout), C.uint32_t(side), (*C.float)(&rgba[0])))
}
