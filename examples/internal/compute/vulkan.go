//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package compute

/*
#cgo CFLAGS: -DVK_USE_64_BIT_PTR_DEFINES=0
#cgo !windows LDFLAGS: -lvulkan
#cgo windows LDFLAGS: -lvulkan-1
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define TRY(call) do { VkResult r = call; if (r) return r; } while (0)

typedef struct {
	VkDevice device;
	VkQueue queue;
	VkShaderModule shader;
	VkDescriptorSetLayout shape;
	VkPipelineLayout layout;
	VkPipeline pipeline;
	VkDescriptorPool descriptors;
	VkCommandPool pool;
} pass;

static VkResult create_pass(pass *p, uintptr_t device, uintptr_t queue, uint32_t family, const uint32_t *code, size_t size, uint32_t runs) {
	VkDevice d = p->device = (VkDevice)device;
	p->queue = (VkQueue)queue;
	VkShaderModuleCreateInfo shader = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
	TRY(vkCreateShaderModule(d, &shader, NULL, &p->shader));
	VkDescriptorSetLayoutCreateInfo shape = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
		.pBindings = &(VkDescriptorSetLayoutBinding){0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
	};
	TRY(vkCreateDescriptorSetLayout(d, &shape, NULL, &p->shape));
	VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &p->shape};
	TRY(vkCreatePipelineLayout(d, &layout, NULL, &p->layout));
	VkComputePipelineCreateInfo pipeline = {
		.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = p->layout,
		.stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = p->shader, .pName = "main"},
	};
	TRY(vkCreateComputePipelines(d, 0, 1, &pipeline, NULL, &p->pipeline));
	VkDescriptorPoolCreateInfo descriptors = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = runs,
		.poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, runs},
	};
	TRY(vkCreateDescriptorPool(d, &descriptors, NULL, &p->descriptors));
	VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
	return vkCreateCommandPool(d, &pool, NULL, &p->pool);
}

static VkResult run_pass(pass *p, VkDescriptorBufferInfo words, uint32_t groups) {
	VkDescriptorSet set;
	VkDescriptorSetAllocateInfo sets = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = p->descriptors, .descriptorSetCount = 1, .pSetLayouts = &p->shape,
	};
	TRY(vkAllocateDescriptorSets(p->device, &sets, &set));
	VkWriteDescriptorSet write = {
		.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1,
		.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &words,
	};
	vkUpdateDescriptorSets(p->device, 1, &write, 0, NULL);

	VkCommandBuffer commands;
	VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = p->pool, .commandBufferCount = 1};
	TRY(vkAllocateCommandBuffers(p->device, &one, &commands));
	VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
	TRY(vkBeginCommandBuffer(commands, &begin));
	VkMemoryBarrier last_pass = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &last_pass, 0, NULL, 0, NULL);
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p->pipeline);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, p->layout, 0, 1, &set, 0, NULL);
	vkCmdDispatch(commands, groups, 1, 1);
	TRY(vkEndCommandBuffer(commands));
	VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
	return vkQueueSubmit(p->queue, 1, &submit, 0);
}

static void destroy_pass(pass *p) {
	vkQueueWaitIdle(p->queue);
	vkDestroyCommandPool(p->device, p->pool, NULL);
	vkDestroyDescriptorPool(p->device, p->descriptors, NULL);
	vkDestroyPipeline(p->device, p->pipeline, NULL);
	vkDestroyPipelineLayout(p->device, p->layout, NULL);
	vkDestroyDescriptorSetLayout(p->device, p->shape, NULL);
	vkDestroyShaderModule(p->device, p->shader, NULL);
}
*/
import "C"

import (
	"fmt"
	"sync"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/examples/internal/shaders"
)

// Vulkan is the pass on the device and queue that resmgr uses.
type Vulkan struct {
	pass  C.pass
	queue sync.Locker
}

// NewVulkan makes a pass that can be run so many times.
func NewVulkan(h vulkan.Handles, runs int) (*Vulkan, error) {
	v := &Vulkan{queue: h.QueueLock}
	code := C.CBytes([]byte(shaders.AccumulateSPIRV))
	defer C.free(code)
	if r := C.create_pass(&v.pass, C.uintptr_t(h.Device), C.uintptr_t(h.Queue), C.uint32_t(h.QueueFamily),
		(*C.uint32_t)(code), C.size_t(len(shaders.AccumulateSPIRV)), C.uint32_t(runs)); r != C.VK_SUCCESS {
		v.Close()
		return nil, fmt.Errorf("creating a compute pipeline: VkResult %d", r)
	}
	return v, nil
}

// Run submits the pass. Its barrier is against the pass before it: resmgr orders
// its own transfers.
func (v *Vulkan) Run(words resmgr.NativeBuffer) error {
	v.queue.Lock()
	defer v.queue.Unlock()
	all := C.VkDescriptorBufferInfo{buffer: C.VkBuffer(words.Buffer), offset: C.VkDeviceSize(words.Offset), _range: C.VkDeviceSize(words.Size)}
	if r := C.run_pass(&v.pass, all, C.uint32_t(groups(words))); r != C.VK_SUCCESS {
		return fmt.Errorf("submitting a compute pass: VkResult %d", r)
	}
	return nil
}

// Close waits for the GPU and ends the pass.
func (v *Vulkan) Close() {
	v.queue.Lock()
	defer v.queue.Unlock()
	C.destroy_pass(&v.pass)
}

func groups(words resmgr.NativeBuffer) uint32 {
	return uint32(words.Size / 4 / shaders.AccumulateGroup)
}
