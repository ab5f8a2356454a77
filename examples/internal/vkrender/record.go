package vkrender

/*
#include <vulkan/vulkan.h>

typedef struct { float rgba[4]; } background;

static void begin_pass(VkCommandBuffer commands, VkRenderPass pass, VkFramebuffer framebuffer, VkExtent2D size, background clear) {
	VkClearValue values[] = {{.color.float32 = {clear.rgba[0], clear.rgba[1], clear.rgba[2], clear.rgba[3]}}, {.depthStencil.depth = 1}};
	VkRenderPassBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = pass, .framebuffer = framebuffer, .renderArea.extent = size,
		.clearValueCount = 2, .pClearValues = values,
	};
	vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
	vkCmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, size.width, size.height, 0, 1});
	vkCmdSetScissor(commands, 0, 1, &info.renderArea);
}

static VkResult bind_descriptors(VkDevice device, VkCommandBuffer commands, VkDescriptorPool pool, VkDescriptorSetLayout shape,
		VkPipelineLayout layout, VkDescriptorBufferInfo uniforms, uint32_t slots, const VkDescriptorImageInfo *textures) {
	VkDescriptorSetAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &shape,
	};
	VkDescriptorSet set;
	VkResult r = vkAllocateDescriptorSets(device, &info, &set);
	if (r) return r;
	VkWriteDescriptorSet writes[1 + slots];
	for (uint32_t i = 0; i <= slots; i++) {
		writes[i] = (VkWriteDescriptorSet){
			.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = i, .descriptorCount = 1,
			.descriptorType = i ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
			.pBufferInfo = &uniforms, .pImageInfo = i ? &textures[i - 1] : NULL,
		};
	}
	vkUpdateDescriptorSets(device, 1 + slots, writes, 0, NULL);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, NULL);
	return VK_SUCCESS;
}

static void copy_ends(VkCommandBuffer commands, VkBuffer from, VkDeviceSize first, VkDeviceSize last, VkDeviceSize size, VkBuffer to, VkDeviceSize at) {
	vkCmdCopyBuffer(commands, from, to, 2, (VkBufferCopy[]){{last, at, size}, {first, at + size, size}});
	VkMemoryBarrier copied = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_INDEX_READ_BIT};
	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_VERTEX_INPUT_BIT, 0, 1, &copied, 0, NULL, 0, NULL);
}
*/
import "C"

import (
	"errors"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
)

// scratch holds what C is given the address of, which would otherwise be allocated for each draw.
type scratch struct {
	buffers  [shaders.NumAttributes]C.VkBuffer
	offsets  [shaders.NumAttributes]C.VkDeviceSize
	textures [shaders.NumSlots]C.VkDescriptorImageInfo
	ends     [2]uint32
}

// record writes the render pass. No barrier is needed for what resmgr has
// uploaded: its submits are ordered before all that follows on the queue.
func (r *Renderer) record(f *frame, p *viewer.Pass) error {
	r.closers = r.closers[:0]
	for i := range p.Commands {
		if c := &p.Commands[i]; isLoop(c) {
			closer, err := r.closeLoop(f, c)
			if err != nil {
				return err
			}
			r.closers = append(r.closers, closer)
		}
	}

	var background C.background
	for i, v := range p.Background {
		background.rgba[i] = C.float(v)
	}
	if err := f.aim(r.program.parts.pass, p); err != nil {
		return err
	}
	C.begin_pass(f.commands, r.program.parts.pass, f.framebuffer, extent(p.Width, p.Height), background)
	closers := r.closers
	for i := range p.Commands {
		c := &p.Commands[i]
		if err := r.bind(f, c); err != nil {
			return err
		}
		f.draw(indices{c.Indices, c.IndexType}, c.Count)
		if isLoop(c) {
			f.draw(closers[0], 2)
			closers = closers[1:]
		}
	}
	C.vkCmdEndRenderPass(f.commands)
	return nil
}

func (r *Renderer) bind(f *frame, c *viewer.Command) error {
	s := r.scratch
	pipeline, err := r.program.pipeline(&c.State)
	if err != nil {
		return err
	}
	C.vkCmdBindPipeline(f.commands, C.VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline)
	for i, b := range c.Attributes {
		s.buffers[i], s.offsets[i] = C.VkBuffer(b.Buffer), C.VkDeviceSize(b.Offset)
	}
	C.vkCmdBindVertexBuffers(f.commands, 0, shaders.NumAttributes, &s.buffers[0], &s.offsets[0])
	for i, t := range c.Textures {
		sampler, err := r.program.sampler(c.Samplers[i])
		if err != nil {
			return err
		}
		s.textures[i] = C.VkDescriptorImageInfo{sampler: sampler, imageView: C.VkImageView(t.View), imageLayout: C.VkImageLayout(t.Layout)}
	}
	uniforms := C.VkDescriptorBufferInfo{buffer: C.VkBuffer(c.Uniforms.Buffer), offset: C.VkDeviceSize(c.Uniforms.Offset), _range: C.VkDeviceSize(c.Uniforms.Size)}
	parts := &r.program.parts
	return check("allocating descriptors", C.bind_descriptors(r.device, f.commands, f.descriptors, parts.set, parts.layout, uniforms, shaders.NumSlots, &s.textures[0]))
}

// indices has no kind for a draw without any.
type indices struct {
	resmgr.NativeBuffer
	kind loader.ComponentType
}

func (f *frame) draw(in indices, count int) {
	if in.kind == 0 {
		C.vkCmdDraw(f.commands, C.uint32_t(count), 1, 0, 0)
		return
	}
	kind := C.VkIndexType(C.VK_INDEX_TYPE_UINT32)
	if in.kind == loader.Uint16 {
		kind = C.VK_INDEX_TYPE_UINT16
	}
	C.vkCmdBindIndexBuffer(f.commands, C.VkBuffer(in.Buffer), C.VkDeviceSize(in.Offset), kind)
	C.vkCmdDrawIndexed(f.commands, C.uint32_t(count), 1, 0, 0, 0)
}

func isLoop(c *viewer.Command) bool { return c.State.Mode == loader.LineLoop && c.Count > 1 }

// closeLoop returns the two indices of a loop's last line, since Vulkan has only strips.
func (r *Renderer) closeLoop(f *frame, c *viewer.Command) (indices, error) {
	if c.IndexType == 0 {
		r.scratch.ends = [2]uint32{uint32(c.Count - 1), 0}
		ends, err := r.m.FrameData(resmgr.Bytes(r.scratch.ends[:]))
		return indices{ends, loader.Uint32}, err
	}
	size := uint64(4)
	if c.IndexType == loader.Uint16 {
		size = 2
	}
	handle, err := r.m.NewBuffer(resmgr.BufferDesc{Name: "end of a line loop", Size: 2 * size, Usage: resmgr.Index}, nil)
	if err != nil {
		return indices{}, err
	}
	// A released buffer lasts until the GPU has finished the frame.
	ends, err := r.m.UseBuffer(handle)
	if err := errors.Join(err, r.m.Release(handle)); err != nil {
		return indices{}, err
	}
	first := c.Indices.Offset
	C.copy_ends(f.commands, C.VkBuffer(c.Indices.Buffer), C.VkDeviceSize(first), C.VkDeviceSize(first+uint64(c.Count-1)*size),
		C.VkDeviceSize(size), C.VkBuffer(ends.Buffer), C.VkDeviceSize(ends.Offset))
	return indices{ends, c.IndexType}, nil
}
