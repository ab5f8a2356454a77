//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <stdlib.h>
#include <vulkan/vulkan.h>

// Each attachment begins and ends in the layout in which resmgr hands over a RenderTarget.
static VkResult create_render_pass(VkDevice device, VkFormat color, VkFormat depth, VkSampleCountFlagBits samples, VkRenderPass *out) {
	const VkImageLayout as_color = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, as_depth = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
	const VkAttachmentLoadOp clear = VK_ATTACHMENT_LOAD_OP_CLEAR, ignore = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
	const VkAttachmentStoreOp keep = VK_ATTACHMENT_STORE_OP_STORE, drop = VK_ATTACHMENT_STORE_OP_DONT_CARE;
	VkAttachmentDescription attachments[] = {
		{0, color, samples, clear, drop, ignore, drop, as_color, as_color},
		{0, depth, samples, clear, drop, ignore, drop, as_depth, as_depth},
		{0, color, VK_SAMPLE_COUNT_1_BIT, ignore, keep, ignore, drop, as_color, as_color},
	};
	VkSubpassDescription subpass = {
		.colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, as_color},
		.pDepthStencilAttachment = &(VkAttachmentReference){1, as_depth}, .pResolveAttachments = &(VkAttachmentReference){2, as_color},
	};
	// Frames in flight share the targets.
	const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT |
		VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT;
	const VkAccessFlags writes = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
	VkSubpassDependency last_frame = {VK_SUBPASS_EXTERNAL, 0, stages, stages, writes, writes};
	VkRenderPassCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 3, .pAttachments = attachments,
		.subpassCount = 1, .pSubpasses = &subpass, .dependencyCount = 1, .pDependencies = &last_frame,
	};
	return vkCreateRenderPass(device, &info, NULL, out);
}

static VkResult create_layouts(VkDevice device, uint32_t slots, VkDescriptorSetLayout *set, VkPipelineLayout *layout) {
	VkDescriptorSetLayoutBinding bindings[1 + slots];
	bindings[0] = (VkDescriptorSetLayoutBinding){0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT};
	for (uint32_t i = 1; i <= slots; i++) {
		bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT};
	}
	VkDescriptorSetLayoutCreateInfo sets = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1 + slots, .pBindings = bindings};
	VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = set};
	VkResult r = vkCreateDescriptorSetLayout(device, &sets, NULL, set);
	return r ? r : vkCreatePipelineLayout(device, &info, NULL, layout);
}

typedef struct {
	VkRenderPass pass;
	VkDescriptorSetLayout set;
	VkPipelineLayout layout;
	VkShaderModule vertex, fragment;
} shared_parts;

typedef struct {
	VkPrimitiveTopology topology;
	VkSampleCountFlagBits samples;
	VkBool32 blend, depth_test, cull_back, clockwise;
} fixed_state;

static VkResult create_pipeline(VkDevice device, shared_parts parts, fixed_state s, uint32_t inputs,
		const VkVertexInputBindingDescription *bindings, const VkVertexInputAttributeDescription *attributes, VkPipeline *out) {
	VkGraphicsPipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .layout = parts.layout, .renderPass = parts.pass,
		.stageCount = 2, .pStages = (VkPipelineShaderStageCreateInfo[]){
			{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_VERTEX_BIT, .module = parts.vertex, .pName = "main"},
			{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .module = parts.fragment, .pName = "main"},
		},
		.pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
			.vertexBindingDescriptionCount = inputs, .pVertexBindingDescriptions = bindings,
			.vertexAttributeDescriptionCount = inputs, .pVertexAttributeDescriptions = attributes,
		},
		.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = s.topology,
		},
		.pViewportState = &(VkPipelineViewportStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1,
		},
		.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1,
			.cullMode = s.cull_back ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
			.frontFace = s.clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
		},
		.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = s.samples,
		},
		.pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
			.depthTestEnable = s.depth_test, .depthWriteEnable = !s.blend, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
		},
		.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
			.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
			.attachmentCount = 1, .pAttachments = &(VkPipelineColorBlendAttachmentState){
				.blendEnable = s.blend,
				.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA, .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
				.srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
				.colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT,
			},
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
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
)

// program is the shaders, and the pipelines and samplers that draws have asked for so far.
type program struct {
	gpu       *gpu
	parts     C.shared_parts
	pipelines map[viewer.State]C.VkPipeline
	samplers  map[loader.Sampler]C.VkSampler
}

func (p *program) create(g *gpu) error {
	*p = program{gpu: g, pipelines: map[viewer.State]C.VkPipeline{}, samplers: map[loader.Sampler]C.VkSampler{}}
	return errors.Join(
		check("creating a render pass", C.create_render_pass(g.device, C.VkFormat(viewer.ColorFormat), C.VkFormat(viewer.DepthFormat), viewer.Samples, &p.parts.pass)),
		check("creating layouts", C.create_layouts(g.device, shaders.NumSlots, &p.parts.set, &p.parts.layout)),
		p.load(shaders.VertexSPIRV, &p.parts.vertex),
		p.load(shaders.FragmentSPIRV, &p.parts.fragment),
	)
}

func (p *program) load(spirv string, out *C.VkShaderModule) error {
	code := C.CBytes([]byte(spirv)) // a string need not be aligned for words
	defer C.free(code)
	info := C.VkShaderModuleCreateInfo{sType: C.VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, codeSize: C.size_t(len(spirv)), pCode: (*C.uint32_t)(code)}
	return check("loading a shader", C.vkCreateShaderModule(p.gpu.device, &info, nil, out))
}

var topologies = [...]C.VkPrimitiveTopology{
	loader.Points:        C.VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
	loader.Lines:         C.VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
	loader.LineLoop:      C.VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, // see closeLoop
	loader.LineStrip:     C.VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
	loader.Triangles:     C.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
	loader.TriangleStrip: C.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
	loader.TriangleFan:   C.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN,
}

func (p *program) pipeline(s *viewer.State) (C.VkPipeline, error) {
	if known, ok := p.pipelines[*s]; ok {
		return known, nil
	}
	var bindings [shaders.NumAttributes]C.VkVertexInputBindingDescription
	var attributes [shaders.NumAttributes]C.VkVertexInputAttributeDescription
	for i, f := range s.Formats {
		format, err := p.vertexFormat(f, i != shaders.Color && i != shaders.Tangent)
		if err != nil {
			return 0, err
		}
		bindings[i] = C.VkVertexInputBindingDescription{binding: C.uint32_t(i), stride: C.uint32_t(f.Stride)}
		attributes[i] = C.VkVertexInputAttributeDescription{location: C.uint32_t(i), binding: C.uint32_t(i), format: format}
	}
	state := C.fixed_state{
		topology: topologies[s.Mode], samples: viewer.Samples,
		blend: bool32(s.Blend), depth_test: bool32(s.DepthTest), cull_back: bool32(s.CullBack), clockwise: bool32(s.Clockwise),
	}
	var made C.VkPipeline
	if err := check("creating a pipeline", C.create_pipeline(p.gpu.device, p.parts, state, shaders.NumAttributes, &bindings[0], &attributes[0], &made)); err != nil {
		return 0, err
	}
	p.pipelines[*s] = made
	return made, nil
}

// vertexFormats holds the formats of one to four components. For integers these
// are the normalized ones, which those that are only scaled follow at a fixed distance.
var vertexFormats = map[loader.ComponentType][4]C.VkFormat{
	loader.Int8:    {C.VK_FORMAT_R8_SNORM, C.VK_FORMAT_R8G8_SNORM, C.VK_FORMAT_R8G8B8_SNORM, C.VK_FORMAT_R8G8B8A8_SNORM},
	loader.Uint8:   {C.VK_FORMAT_R8_UNORM, C.VK_FORMAT_R8G8_UNORM, C.VK_FORMAT_R8G8B8_UNORM, C.VK_FORMAT_R8G8B8A8_UNORM},
	loader.Int16:   {C.VK_FORMAT_R16_SNORM, C.VK_FORMAT_R16G16_SNORM, C.VK_FORMAT_R16G16B16_SNORM, C.VK_FORMAT_R16G16B16A16_SNORM},
	loader.Uint16:  {C.VK_FORMAT_R16_UNORM, C.VK_FORMAT_R16G16_UNORM, C.VK_FORMAT_R16G16B16_UNORM, C.VK_FORMAT_R16G16B16A16_UNORM},
	loader.Float32: {C.VK_FORMAT_R32_SFLOAT, C.VK_FORMAT_R32G32_SFLOAT, C.VK_FORMAT_R32G32B32_SFLOAT, C.VK_FORMAT_R32G32B32A32_SFLOAT},
}

// vertexFormat finds the format of an attribute. Many GPUs cannot fetch three
// small components; if the shader ignores a fourth, the padding is fetched as that.
func (p *program) vertexFormat(f viewer.VertexFormat, ignoresFourth bool) (C.VkFormat, error) {
	formats, ok := vertexFormats[f.Type]
	if ok && f.Components >= 1 && f.Components <= 4 {
		candidates := formats[f.Components-1 : f.Components]
		if f.Components == 3 && ignoresFourth {
			candidates = formats[2:]
		}
		for _, format := range candidates {
			if !f.Normalized && f.Type != loader.Float32 {
				format += C.VK_FORMAT_R8_USCALED - C.VK_FORMAT_R8_UNORM
			}
			var can C.VkFormatProperties
			C.vkGetPhysicalDeviceFormatProperties(p.gpu.physical, format, &can)
			if can.bufferFeatures&C.VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT != 0 {
				return format, nil
			}
		}
	}
	return 0, fmt.Errorf("the GPU cannot read vertices stored as %+v: %w", f, errors.ErrUnsupported)
}

var wraps = map[loader.Wrap]C.VkSamplerAddressMode{
	loader.Repeat:         C.VK_SAMPLER_ADDRESS_MODE_REPEAT,
	loader.ClampToEdge:    C.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
	loader.MirroredRepeat: C.VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
}

func (p *program) sampler(s loader.Sampler) (C.VkSampler, error) {
	if known, ok := p.samplers[s]; ok {
		return known, nil
	}
	info := C.VkSamplerCreateInfo{
		sType: C.VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, magFilter: filter(s.MagFilter), minFilter: filter(s.MinFilter),
		addressModeU: wraps[s.WrapS], addressModeV: wraps[s.WrapT], maxLod: 1000,
	}
	switch s.MinFilter {
	case loader.Nearest, loader.Linear:
		info.maxLod = 0.25 // level 0 alone, yet minification is told from magnification
	case loader.NearestMipmapLinear, loader.LinearMipmapLinear:
		info.mipmapMode = C.VK_SAMPLER_MIPMAP_MODE_LINEAR
	}
	var made C.VkSampler
	if err := check("creating a sampler", C.vkCreateSampler(p.gpu.device, &info, nil, &made)); err != nil {
		return 0, err
	}
	p.samplers[s] = made
	return made, nil
}

func filter(f loader.Filter) C.VkFilter {
	if f == loader.Nearest || f == loader.NearestMipmapNearest || f == loader.NearestMipmapLinear {
		return C.VK_FILTER_NEAREST
	}
	return C.VK_FILTER_LINEAR
}

func (p *program) destroy() {
	d := p.gpu.device
	for _, pipeline := range p.pipelines {
		C.vkDestroyPipeline(d, pipeline, nil)
	}
	for _, sampler := range p.samplers {
		C.vkDestroySampler(d, sampler, nil)
	}
	C.vkDestroyShaderModule(d, p.parts.vertex, nil)
	C.vkDestroyShaderModule(d, p.parts.fragment, nil)
	C.vkDestroyPipelineLayout(d, p.parts.layout, nil)
	C.vkDestroyDescriptorSetLayout(d, p.parts.set, nil)
	C.vkDestroyRenderPass(d, p.parts.pass, nil)
}
