//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package main

/*
#include <vulkan/vulkan.h>

// With a render pass, the commands are secondary ones for its first subpass.
static VkResult begin_commands(VkDevice device, VkCommandPool pool, VkCommandBuffer commands, VkRenderPass pass, VkFramebuffer framebuffer) {
	VkCommandBufferInheritanceInfo within = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = pass, .framebuffer = framebuffer};
	VkCommandBufferBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .pInheritanceInfo = pass ? &within : NULL,
		.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT | (pass ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0),
	};
	VkResult r = vkResetCommandPool(device, pool, 0);
	return r ? r : vkBeginCommandBuffer(commands, &info);
}

static void begin_pass(VkCommandBuffer commands, VkRenderPass pass, VkFramebuffer framebuffer, VkExtent2D size, VkSubpassContents contents) {
	VkRenderPassBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = pass, .framebuffer = framebuffer, .renderArea.extent = size,
		.clearValueCount = 3, .pClearValues = (VkClearValue[3]){[2].depthStencil.depth = 1},
	};
	vkCmdBeginRenderPass(commands, &info, contents);
}

static void bind_set(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t number, VkDescriptorSet set) {
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, number, 1, &set, 0, NULL);
}

static void bind_pipeline(VkCommandBuffer commands, VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet frame, VkExtent2D size) {
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
	bind_set(commands, layout, 0, frame);
	vkCmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, size.width, size.height, 0, 1});
	vkCmdSetScissor(commands, 0, 1, &(VkRect2D){.extent = size});
}

static void bind_vertices(VkCommandBuffer commands, uint32_t binding, VkBuffer buffer, VkDeviceSize offset) {
	vkCmdBindVertexBuffers(commands, binding, 1, &buffer, &offset);
}

static void push_material(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t slot, uint32_t color_id, uint32_t relief_id) {
	uint32_t draw[] = {slot, color_id, relief_id};
	vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof draw, draw);
}
*/
import "C"

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/resmgr/resmgr/examples/internal/hall"
)

// workers is how many goroutines record the objects.
const workers = 4

// frame is what one frame in flight records into.
type frame struct {
	primary commands
	shares  [workers]commands
}

// commands has a pool to itself, since only one thread at a time may use a pool.
type commands struct {
	pool   C.VkCommandPool
	buffer C.VkCommandBuffer
}

// create leaves a failure in g.err.
func (f *frame) create(g *gpu) {
	f.primary = g.newCommands(C.VK_COMMAND_BUFFER_LEVEL_PRIMARY)
	for i := range f.shares {
		f.shares[i] = g.newCommands(C.VK_COMMAND_BUFFER_LEVEL_SECONDARY)
	}
}

func (g *gpu) newCommands(level C.VkCommandBufferLevel) (c commands) {
	g.own("a command buffer", func() C.VkResult {
		pool := C.VkCommandPoolCreateInfo{sType: C.VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, queueFamilyIndex: g.family}
		if r := C.vkCreateCommandPool(g.device, &pool, nil, &c.pool); r != C.VK_SUCCESS {
			return r
		}
		info := C.VkCommandBufferAllocateInfo{sType: C.VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, commandPool: c.pool, level: level, commandBufferCount: 1}
		return C.vkAllocateCommandBuffers(g.device, &info, &c.buffer)
	}, func() { C.vkDestroyCommandPool(g.device, c.pool, nil) })
	return c
}

// recordObjects shares the objects among the workers, and waits for them.
func (r *renderer) recordObjects(turn int) error {
	var all sync.WaitGroup
	var errs [workers]error
	objects := r.view.Objects
	for i, c := range r.frames[turn].shares {
		all.Go(func() { errs[i] = r.recordShare(turn, c, objects[i*len(objects)/workers:(i+1)*len(objects)/workers]) })
	}
	all.Wait()
	return errors.Join(errs[:]...)
}

// recordShare runs on a worker. It asks the Manager for what it needs itself, with no lock of the program's.
func (r *renderer) recordShare(turn int, c commands, objects []hall.Object) error {
	p, pageSlots := r.passes.meshes, r.table.pageSlots
	if err := check("beginning commands", C.begin_commands(r.gpu.device, c.pool, c.buffer, r.passes.renderPasses[0], r.targets.framebuffers[0])); err != nil {
		return err
	}
	C.bind_pipeline(c.buffer, p.handle, p.layout, r.passes.frameSets[turn], r.targets.sizes[albedo])

	// The placements are written straight to where the GPU reads them. An empty share has one unused, since no range is empty.
	data, native, err := r.m.MapFrameData(max(len(objects), 1) * int(unsafe.Sizeof(hall.Placement{})))
	if err != nil {
		return err
	}
	placements := unsafe.Slice((*hall.Placement)(unsafe.Pointer(&data[0])), len(objects))
	C.bind_vertices(c.buffer, 1, C.VkBuffer(native.Buffer), C.VkDeviceSize(native.Offset))

	var bound descriptorSet
	for i, o := range objects {
		placements[i] = o.Placement
		mesh, err := r.m.UseBuffer(o.Mesh.Buffer)
		if err != nil {
			return err
		}
		slot := o.Material * slotsPerMaterial
		if page := r.table.copies[turn].pages[slot/pageSlots]; page != bound {
			C.bind_set(c.buffer, p.layout, 1, page)
			bound = page
		}
		C.push_material(c.buffer, p.layout, C.uint32_t(slot%pageSlots), C.uint32_t(r.table.slots[slot].id), C.uint32_t(r.table.slots[slot+1].id))
		C.bind_vertices(c.buffer, 0, C.VkBuffer(mesh.Buffer), C.VkDeviceSize(mesh.Offset))
		C.vkCmdBindIndexBuffer(c.buffer, C.VkBuffer(mesh.Buffer), C.VkDeviceSize(mesh.Offset+o.Mesh.IndexOffset), C.VK_INDEX_TYPE_UINT16)
		C.vkCmdDrawIndexed(c.buffer, C.uint32_t(o.Mesh.Indices), 1, 0, 0, C.uint32_t(i))
	}
	return check("ending commands", C.vkEndCommandBuffer(c.buffer))
}

// recordPasses writes the graph, around what the workers have recorded. No barrier is
// needed for what resmgr has uploaded, whichever queue that went through.
func (r *renderer) recordPasses(turn int) error {
	f := &r.frames[turn]
	c := f.primary.buffer
	if err := check("beginning a frame", C.begin_commands(r.gpu.device, f.primary.pool, c, 0, 0)); err != nil {
		return err
	}
	for i, pass := range r.passes.renderPasses {
		size := r.targets.sizes[graph[i].writes[0]]
		if i == 0 {
			var shares [workers]C.VkCommandBuffer
			for n, share := range f.shares {
				shares[n] = share.buffer
			}
			C.begin_pass(c, pass, r.targets.framebuffers[i], size, C.VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS)
			C.vkCmdExecuteCommands(c, workers, &shares[0])
			C.vkCmdNextSubpass(c, C.VK_SUBPASS_CONTENTS_INLINE)
		} else {
			C.begin_pass(c, pass, r.targets.framebuffers[i], size, C.VK_SUBPASS_CONTENTS_INLINE)
		}
		p := r.passes.covers[i]
		C.bind_pipeline(c, p.handle, p.layout, r.passes.frameSets[turn], size)
		C.bind_set(c, p.layout, 1, r.passes.inputs[i])
		C.vkCmdDraw(c, 3, 1, 0, 0)
		C.vkCmdEndRenderPass(c)
	}
	return nil
}
