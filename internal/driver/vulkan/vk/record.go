package vk

/*
#include "table.h"

typedef struct {
	uint64_t image;
	uint32_t aspect, level, levels, layers, from, to, from_family, to_family;
} transition;

static VkResult begin(uintptr_t table, VkCommandBuffer commands) {
	DEVICE(table);
	VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
	return d->vkBeginCommandBuffer(commands, &info);
}

static VkResult end(uintptr_t table, VkCommandBuffer commands) {
	DEVICE(table);
	return d->vkEndCommandBuffer(commands);
}

static void barrier(uintptr_t table, VkCommandBuffer commands, _Bool first, _Bool last, const transition *list, size_t n) {
	DEVICE(table);
	uint32_t before = first ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT : VK_PIPELINE_STAGE_TRANSFER_BIT;
	uint32_t after = last ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT : VK_PIPELINE_STAGE_TRANSFER_BIT;
	VkMemoryBarrier all = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = first ? VK_ACCESS_MEMORY_WRITE_BIT : VK_ACCESS_TRANSFER_WRITE_BIT,
		.dstAccessMask = last ? VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT : VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
	};
	uint32_t image_access = all.dstAccessMask;
	if (last) {
		// A fence alone does not make the device's writes visible to the host.
		after |= VK_PIPELINE_STAGE_HOST_BIT;
		all.dstAccessMask |= VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
	}
	enum { CHUNK = 128 };
	VkImageMemoryBarrier images[CHUNK];
	do {
		uint32_t count = n < CHUNK ? n : CHUNK;
		for (uint32_t i = 0; i < count; i++, list++) {
			_Bool passes = list->from_family != list->to_family;
			images[i] = (VkImageMemoryBarrier){
				.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .srcAccessMask = all.srcAccessMask, .dstAccessMask = image_access,
				.oldLayout = list->from, .newLayout = list->to,
				.srcQueueFamilyIndex = passes ? list->from_family : VK_QUEUE_FAMILY_IGNORED,
				.dstQueueFamilyIndex = passes ? list->to_family : VK_QUEUE_FAMILY_IGNORED,
				.image = list->image, .subresourceRange = {list->aspect, list->level, list->levels, 0, list->layers},
			};
		}
		n -= count;
		d->vkCmdPipelineBarrier(commands, before, after, 0, n == 0, &all, 0, NULL, count, images);
	} while (n);
}

static void copy(uintptr_t table, VkCommandBuffer commands, VkBuffer src, VkBuffer dst, VkBufferCopy range) {
	DEVICE(table);
	d->vkCmdCopyBuffer(commands, src, dst, 1, &range);
}

static void copy_image(uintptr_t table, VkCommandBuffer commands, _Bool upload, VkBuffer buffer, VkImage image, VkBufferImageCopy region) {
	DEVICE(table);
	if (upload) d->vkCmdCopyBufferToImage(commands, buffer, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
	else d->vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer, 1, &region);
}

static void copy_level(uintptr_t table, VkCommandBuffer commands, VkImage src, VkImage dst, VkImageCopy region) {
	DEVICE(table);
	d->vkCmdCopyImage(commands, src, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, dst, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
}

static void blit(uintptr_t table, VkCommandBuffer commands, VkImage image, VkImageBlit region) {
	DEVICE(table);
	d->vkCmdBlitImage(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region, VK_FILTER_LINEAR);
}
*/
import "C"

import (
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// Transition changes the layout of some levels of an image, in all its layers.
type Transition struct {
	Image                         uint64
	Aspect, Level, Levels, Layers uint32
	From, To                      uint32
	FromFamily, ToFamily          uint32 // if they differ, it also passes ownership
}

var _ [C.sizeof_transition]byte = [unsafe.Sizeof(Transition{})]byte{}

// Recorder writes transfers to a command buffer. The levels that they read
// must be in LayoutTransferSrc, and those that they write in LayoutTransferDst.
type Recorder struct {
	table    C.uintptr_t
	commands C.VkCommandBuffer
}

// Begin drops what the batch held and starts recording.
func (d Device) Begin(b Batch) (Recorder, error) {
	return Recorder{d.table, b.commands}, check(C.begin(d.table, b.commands))
}

// End finishes recording.
func (r Recorder) End() error { return check(C.end(r.table, r.commands)) }

// Barrier orders the transfers before it against those after it. The first of a
// batch waits for all earlier work; all later work and the host wait for the last.
func (r Recorder) Barrier(first, last bool, list []Transition) {
	C.barrier(r.table, r.commands, C._Bool(first), C._Bool(last), mirror[C.transition](unsafe.SliceData(list)), C.size_t(len(list)))
}

// Copy copies between buffers.
func (r Recorder) Copy(src, srcOffset, dst, dstOffset, size uint64) {
	C.copy(r.table, r.commands, C.VkBuffer(src), C.VkBuffer(dst),
		C.VkBufferCopy{srcOffset: C.uint64_t(srcOffset), dstOffset: C.uint64_t(dstOffset), size: C.uint64_t(size)})
}

// CopyImage copies tightly packed texels from a buffer to an image, or if not upload the other way.
func (r Recorder) CopyImage(upload bool, buffer, offset, image uint64, aspect uint32, at driver.Region) {
	C.copy_image(r.table, r.commands, C._Bool(upload), C.VkBuffer(buffer), C.VkImage(image), C.VkBufferImageCopy{
		bufferOffset:     C.uint64_t(offset),
		imageSubresource: layers(aspect, at),
		imageOffset:      point(at.X, at.Y, at.Z),
		imageExtent:      extent(at),
	})
}

// CopyLevel copies one whole level of an image to a level of the same size in another.
func (r Recorder) CopyLevel(src, dst uint64, aspect uint32, from, to driver.Region) {
	C.copy_level(r.table, r.commands, C.VkImage(src), C.VkImage(dst), C.VkImageCopy{
		srcSubresource: layers(aspect, from), dstSubresource: layers(aspect, to), extent: extent(from),
	})
}

// Blit filters one whole level of a colour image into another.
func (r Recorder) Blit(image uint64, src, dst driver.Region) {
	C.blit(r.table, r.commands, C.VkImage(image), C.VkImageBlit{
		srcSubresource: layers(AspectColor, src), srcOffsets: [2]C.VkOffset3D{1: point(src.Width, src.Height, src.Depth)},
		dstSubresource: layers(AspectColor, dst), dstOffsets: [2]C.VkOffset3D{1: point(dst.Width, dst.Height, dst.Depth)},
	})
}

func layers(aspect uint32, at driver.Region) C.VkImageSubresourceLayers {
	return C.VkImageSubresourceLayers{
		aspectMask: C.uint32_t(aspect), mipLevel: C.uint32_t(at.Level), baseArrayLayer: C.uint32_t(at.Layer), layerCount: C.uint32_t(at.Layers),
	}
}

func extent(at driver.Region) C.VkExtent3D {
	return C.VkExtent3D{width: C.uint32_t(at.Width), height: C.uint32_t(at.Height), depth: C.uint32_t(at.Depth)}
}

func point(x, y, z uint32) C.VkOffset3D {
	return C.VkOffset3D{x: C.int32_t(x), y: C.int32_t(y), z: C.int32_t(z)}
}
