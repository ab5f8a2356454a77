//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package main

/*
// Integer handles pass to and from resmgr with no conversion through unsafe.
#cgo CFLAGS: -DVK_USE_64_BIT_PTR_DEFINES=0
#cgo !windows LDFLAGS: -lvulkan
#cgo windows LDFLAGS: -lvulkan-1
#include <vulkan/vulkan.h>

static VkDevice as_device(uintptr_t handle) { return (VkDevice)handle; }
static VkPhysicalDevice as_physical_device(uintptr_t handle) { return (VkPhysicalDevice)handle; }

static VkResult create_set_layout(VkDevice device, uint32_t count, const VkDescriptorSetLayoutBinding *bindings, VkDescriptorSetLayout *out) {
	VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = count, .pBindings = bindings};
	return vkCreateDescriptorSetLayout(device, &info, NULL, out);
}

static VkResult create_sets(VkDevice device, VkDescriptorSetLayout layout, uint32_t kinds, const VkDescriptorPoolSize *sizes, uint32_t count,
		VkDescriptorPool *pool, VkDescriptorSet *sets) {
	VkDescriptorPoolCreateInfo room = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = count, .poolSizeCount = kinds, .pPoolSizes = sizes};
	VkResult r = vkCreateDescriptorPool(device, &room, NULL, pool);
	VkDescriptorSetAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = *pool, .descriptorSetCount = 1, .pSetLayouts = &layout,
	};
	for (uint32_t i = 0; i < count && !r; i++) r = vkAllocateDescriptorSets(device, &info, &sets[i]);
	return r;
}

static void write_descriptor(VkDevice device, VkDescriptorSet set, uint32_t binding, uint32_t element, VkDescriptorType type,
		VkDescriptorImageInfo image, VkDescriptorBufferInfo buffer) {
	VkWriteDescriptorSet write = {
		.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = binding, .dstArrayElement = element,
		.descriptorCount = 1, .descriptorType = type, .pImageInfo = &image, .pBufferInfo = &buffer,
	};
	vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
}
*/
import "C"

import (
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
)

// gpu makes the Vulkan objects that last as long as the program, and owns them.
type gpu struct {
	physical C.VkPhysicalDevice
	device   C.VkDevice
	family   C.uint32_t
	err      error // the first failure, after which nothing more is made
	undo     []func()
}

func newGPU(h vulkan.Handles) *gpu {
	return &gpu{
		physical: C.as_physical_device(C.uintptr_t(h.PhysicalDevice)),
		device:   C.as_device(C.uintptr_t(h.Device)),
		family:   C.uint32_t(h.QueueFamily),
	}
}

func check(doing string, r C.VkResult) error { return vkrender.Check(doing, int32(r)) }

// own makes an object, and has destroy end it. That is called even if create failed, when its handle is null.
func (g *gpu) own(what string, create func() C.VkResult, destroy func()) {
	if g.err == nil {
		g.err = check("creating "+what, create())
		g.undo = append(g.undo, destroy)
	}
}

// destroy needs an idle queue.
func (g *gpu) destroy() error {
	for _, f := range slices.Backward(g.undo) {
		f()
	}
	return nil
}

// canIndex reports whether a shader can index an array of so many textures. On lavapipe 22 it can index none.
func (g *gpu) canIndex(textures int) bool {
	var has C.VkPhysicalDeviceFeatures
	var p C.VkPhysicalDeviceProperties
	C.vkGetPhysicalDeviceFeatures(g.physical, &has)
	C.vkGetPhysicalDeviceProperties(g.physical, &p)
	const others = 4 // the uniforms, the feedback and the colour attachments count as resources too
	most := min(p.limits.maxPerStageDescriptorSampledImages, p.limits.maxDescriptorSetSampledImages, p.limits.maxPerStageResources-others)
	return has.shaderSampledImageArrayDynamicIndexing != 0 && int(most) >= textures
}

// The kinds of descriptor.
const (
	uniformBuffer   = C.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
	storageBuffer   = C.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
	sampler         = C.VK_DESCRIPTOR_TYPE_SAMPLER
	sampledImage    = C.VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
	inputAttachment = C.VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
)

type descriptorSet = C.VkDescriptorSet

// setLayout has a binding of the same length for each of its kinds.
type setLayout struct {
	handle C.VkDescriptorSetLayout
	kinds  []C.VkDescriptorType
	length int
}

func (g *gpu) newSetLayout(length int, kinds ...C.VkDescriptorType) setLayout {
	l := setLayout{kinds: kinds, length: length}
	bindings := make([]C.VkDescriptorSetLayoutBinding, len(kinds))
	for i, kind := range kinds {
		bindings[i] = C.VkDescriptorSetLayoutBinding{
			binding: C.uint32_t(i), descriptorType: kind, descriptorCount: C.uint32_t(length), stageFlags: C.VK_SHADER_STAGE_FRAGMENT_BIT,
		}
		if kind == uniformBuffer {
			bindings[i].stageFlags |= C.VK_SHADER_STAGE_VERTEX_BIT
		}
	}
	g.own("a set layout",
		func() C.VkResult {
			return C.create_set_layout(g.device, C.uint32_t(len(kinds)), &bindings[0], &l.handle)
		},
		func() { C.vkDestroyDescriptorSetLayout(g.device, l.handle, nil) })
	return l
}

func (g *gpu) newSets(l setLayout, count int) []descriptorSet {
	var pool C.VkDescriptorPool
	sets, sizes := make([]descriptorSet, count), make([]C.VkDescriptorPoolSize, len(l.kinds))
	for i, kind := range l.kinds {
		sizes[i] = C.VkDescriptorPoolSize{_type: kind, descriptorCount: C.uint32_t(count * l.length)}
	}
	g.own("descriptor sets",
		func() C.VkResult {
			return C.create_sets(g.device, l.handle, C.uint32_t(len(sizes)), &sizes[0], C.uint32_t(count), &pool, &sets[0])
		},
		func() { C.vkDestroyDescriptorPool(g.device, pool, nil) })
	return sets
}

// writeImage fills in an element of a binding, for a texture that shaders will find read-only.
func (g *gpu) writeImage(set descriptorSet, binding, element int, kind C.VkDescriptorType, t resmgr.NativeTexture) {
	image := C.VkDescriptorImageInfo{imageView: C.VkImageView(t.View), imageLayout: C.VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}
	C.write_descriptor(g.device, set, C.uint32_t(binding), C.uint32_t(element), kind, image, C.VkDescriptorBufferInfo{})
}

func (g *gpu) writeBuffer(set descriptorSet, binding int, kind C.VkDescriptorType, b resmgr.NativeBuffer) {
	buffer := C.VkDescriptorBufferInfo{buffer: C.VkBuffer(b.Buffer), offset: C.VkDeviceSize(b.Offset), _range: C.VkDeviceSize(b.Size)}
	C.write_descriptor(g.device, set, C.uint32_t(binding), 0, kind, C.VkDescriptorImageInfo{}, buffer)
}

// addSampler makes a trilinear sampler, and puts it at a binding of each set.
func (g *gpu) addSampler(sets []descriptorSet, binding int, edge C.VkSamplerAddressMode) {
	info := C.VkSamplerCreateInfo{
		sType: C.VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, magFilter: C.VK_FILTER_LINEAR, minFilter: C.VK_FILTER_LINEAR,
		mipmapMode: C.VK_SAMPLER_MIPMAP_MODE_LINEAR, addressModeU: edge, addressModeV: edge, maxLod: 1000,
	}
	var made C.VkSampler
	g.own("a sampler",
		func() C.VkResult { return C.vkCreateSampler(g.device, &info, nil, &made) },
		func() { C.vkDestroySampler(g.device, made, nil) })
	if g.err != nil {
		return
	}
	for _, set := range sets {
		C.write_descriptor(g.device, set, C.uint32_t(binding), 0, sampler, C.VkDescriptorImageInfo{sampler: made}, C.VkDescriptorBufferInfo{})
	}
}
