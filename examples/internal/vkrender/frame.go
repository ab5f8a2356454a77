//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <vulkan/vulkan.h>

static VkResult create_descriptor_pool(VkDevice device, uint32_t sets, uint32_t slots, VkDescriptorPool *out) {
	VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, sets}, {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, sets * slots}};
	VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = sets, .poolSizeCount = 2, .pPoolSizes = sizes};
	return vkCreateDescriptorPool(device, &info, NULL, out);
}

static VkResult begin_commands(VkDevice device, VkCommandPool pool, VkCommandBuffer commands) {
	VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
	VkResult r = vkResetCommandPool(device, pool, 0);
	return r ? r : vkBeginCommandBuffer(commands, &info);
}

// With no drawn semaphore, the commands touch no image of the window.
static VkResult submit_commands(VkDevice device, VkQueue queue, VkCommandBuffer commands, VkSemaphore acquired, VkSemaphore drawn, VkFence done) {
	VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands,
		.waitSemaphoreCount = drawn != 0, .pWaitSemaphores = &acquired, .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_TRANSFER_BIT},
		.signalSemaphoreCount = drawn != 0, .pSignalSemaphores = &drawn,
	};
	VkResult r = vkEndCommandBuffer(commands);
	if (!r) r = vkResetFences(device, 1, &done);
	return r ? r : vkQueueSubmit(queue, 1, &info, done);
}
*/
import "C"

import (
	"errors"
	"math"

	"github.com/resmgr/resmgr/shaders"
)

// frame is what one frame in flight records into. Its framebuffer and descriptors
// are made anew each time, since resmgr's native objects may change between frames.
type frame struct {
	gpu      *gpu
	pool     C.VkCommandPool
	commands C.VkCommandBuffer
	acquired C.VkSemaphore
	done     C.VkFence
	inFlight bool

	framebuffer C.VkFramebuffer
	descriptors C.VkDescriptorPool
	room        int // the draws that descriptors has room for
}

func (g *gpu) newSemaphore(out *C.VkSemaphore) error {
	info := C.VkSemaphoreCreateInfo{sType: C.VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}
	return check("creating a semaphore", C.vkCreateSemaphore(g.device, &info, nil, out))
}

func (f *frame) create(g *gpu) error {
	*f = frame{gpu: g}
	pool := C.VkCommandPoolCreateInfo{sType: C.VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, queueFamilyIndex: g.family}
	if err := check("creating a command pool", C.vkCreateCommandPool(g.device, &pool, nil, &f.pool)); err != nil {
		return err
	}
	commands := C.VkCommandBufferAllocateInfo{sType: C.VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, commandPool: f.pool, commandBufferCount: 1}
	fence := C.VkFenceCreateInfo{sType: C.VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}
	return errors.Join(
		check("creating a command buffer", C.vkAllocateCommandBuffers(g.device, &commands, &f.commands)),
		check("creating a fence", C.vkCreateFence(g.device, &fence, nil, &f.done)),
		g.newSemaphore(&f.acquired),
	)
}

// begin waits for the frame's last use, and starts recording so many draws.
func (f *frame) begin(draws int) error {
	d := f.gpu.device
	if f.inFlight {
		if err := check("waiting for a frame", C.vkWaitForFences(d, 1, &f.done, C.VK_TRUE, math.MaxUint64)); err != nil {
			return err
		}
		f.inFlight = false
	}
	if err := check("beginning a frame", C.begin_commands(d, f.pool, f.commands)); err != nil {
		return err
	}
	C.vkDestroyFramebuffer(d, f.framebuffer, nil)
	f.framebuffer = 0
	if draws < f.room {
		return check("resetting descriptors", C.vkResetDescriptorPool(d, f.descriptors, 0))
	}
	C.vkDestroyDescriptorPool(d, f.descriptors, nil)
	f.descriptors, f.room = 0, 0
	room := 2*draws + 16
	if err := check("creating descriptors", C.create_descriptor_pool(d, C.uint32_t(room), shaders.NumSlots, &f.descriptors)); err != nil {
		return err
	}
	f.room = room
	return nil
}

func (f *frame) submit(drawn C.VkSemaphore) error {
	err := check("submitting a frame", C.submit_commands(f.gpu.device, f.gpu.queue, f.commands, f.acquired, drawn, f.done))
	f.inFlight = err == nil
	return err
}

func (f *frame) destroy() {
	d := f.gpu.device
	C.vkDestroyCommandPool(d, f.pool, nil)
	C.vkDestroyDescriptorPool(d, f.descriptors, nil)
	C.vkDestroyFramebuffer(d, f.framebuffer, nil)
	C.vkDestroySemaphore(d, f.acquired, nil)
	C.vkDestroyFence(d, f.done, nil)
}
