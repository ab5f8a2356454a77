//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <vulkan/vulkan.h>

static VkResult create_descriptor_pool(VkDevice device, uint32_t sets, uint32_t slots, VkDescriptorPool *out) {
	VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, sets}, {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, sets * slots}};
	VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = sets, .poolSizeCount = 2, .pPoolSizes = sizes};
	return vkCreateDescriptorPool(device, &info, NULL, out);
}

static VkResult create_framebuffer(VkDevice device, VkRenderPass pass, VkExtent2D size, VkImageView color, VkImageView depth, VkImageView resolved,
		VkFramebuffer *out) {
	VkFramebufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, .renderPass = pass, .width = size.width, .height = size.height, .layers = 1,
		.attachmentCount = 3, .pAttachments = (VkImageView[]){color, depth, resolved},
	};
	return vkCreateFramebuffer(device, &info, NULL, out);
}

static VkResult begin_commands(VkDevice device, VkCommandPool pool, VkCommandBuffer commands) {
	VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
	VkResult r = vkResetCommandPool(device, pool, 0);
	return r ? r : vkBeginCommandBuffer(commands, &info);
}
*/
import "C"

import (
	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

// frame is what one frame in flight records into. It needs no fence: BeginFrame
// has waited for the frame that last used it. Its descriptors are written anew
// each time, since they point into that frame's FrameData.
type frame struct {
	gpu      *gpu
	pool     C.VkCommandPool
	commands C.VkCommandBuffer

	framebuffer C.VkFramebuffer
	targets     [3]uint64 // the Serials of the framebuffer's textures
	descriptors C.VkDescriptorPool
	room        int // the draws that descriptors has room for
}

func (f *frame) create(g *gpu) error {
	*f = frame{gpu: g}
	pool := C.VkCommandPoolCreateInfo{sType: C.VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, queueFamilyIndex: g.family}
	if err := check("creating a command pool", C.vkCreateCommandPool(g.device, &pool, nil, &f.pool)); err != nil {
		return err
	}
	commands := C.VkCommandBufferAllocateInfo{sType: C.VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, commandPool: f.pool, commandBufferCount: 1}
	return check("creating a command buffer", C.vkAllocateCommandBuffers(g.device, &commands, &f.commands))
}

// begin starts recording so many draws.
func (f *frame) begin(draws int) error {
	d := f.gpu.device
	if err := check("beginning a frame", C.begin_commands(d, f.pool, f.commands)); err != nil {
		return err
	}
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

// aim makes the framebuffer anew if a target has a new native object.
func (f *frame) aim(pass C.VkRenderPass, p *viewer.Pass) error {
	targets := [...]uint64{p.Color.Serial, p.Depth.Serial, p.Resolved.Serial}
	if f.framebuffer != 0 && targets == f.targets {
		return nil
	}
	C.vkDestroyFramebuffer(f.gpu.device, f.framebuffer, nil)
	f.framebuffer, f.targets = 0, targets
	return check("creating a framebuffer", C.create_framebuffer(f.gpu.device, pass, extent(p.Width, p.Height),
		C.VkImageView(p.Color.View), C.VkImageView(p.Depth.View), C.VkImageView(p.Resolved.View), &f.framebuffer))
}

func (f *frame) destroy() {
	d := f.gpu.device
	C.vkDestroyCommandPool(d, f.pool, nil)
	C.vkDestroyDescriptorPool(d, f.descriptors, nil)
	C.vkDestroyFramebuffer(d, f.framebuffer, nil)
}
