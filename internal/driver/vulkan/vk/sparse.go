package vk

/*
#include "table.h"

static uint32_t sparse_formats(instance_table *t, VkPhysicalDevice gpu, uint32_t format, uint32_t usage) {
	uint32_t n = 0;
	t->vkGetPhysicalDeviceSparseImageFormatProperties(gpu, format, VK_IMAGE_TYPE_2D, 1, usage, VK_IMAGE_TILING_OPTIMAL, &n, NULL);
	return n;
}

static void sparse_needs(uintptr_t table, VkImage image, uint32_t *n, VkSparseImageMemoryRequirements *out) {
	DEVICE(table);
	d->vkGetImageSparseMemoryRequirements(d->handle, image, n, out);
}

static VkResult create_binary(uintptr_t table, VkSemaphore *out) {
	DEVICE(table);
	VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
	return d->vkCreateSemaphore(d->handle, &info, NULL, out);
}

static VkResult relay(uintptr_t table, VkQueue queue, VkSemaphore wait, VkSemaphore signal) {
	DEVICE(table);
	uint32_t stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .waitSemaphoreCount = wait != 0, .pWaitSemaphores = &wait, .pWaitDstStageMask = &stage,
		.signalSemaphoreCount = 1, .pSignalSemaphores = &signal,
	};
	return d->vkQueueSubmit(queue, 1, &info, 0);
}

// GROUP fills infos with the runs of n binds that are for one image, and counts them.
#define GROUP(infos, count, images, binds, n) \
	for (size_t i = 0; i < n; i++) { \
		if (!i || images[i] != images[i - 1]) infos[count].image = images[i], infos[count++].pBinds = &binds[i]; \
		infos[count - 1].bindCount++; \
	}

static VkResult bind_sparse(uintptr_t table, VkQueue queue, VkSemaphore wait, VkSemaphore signal,
		const VkImage *tiled, const VkSparseImageMemoryBind *tiles, size_t tile_count,
		const VkImage *tailed, const VkSparseMemoryBind *tails, size_t tail_count) {
	DEVICE(table);
	VkSparseImageMemoryBindInfo *by_tile = calloc(tile_count + 1, sizeof *by_tile);
	VkSparseImageOpaqueMemoryBindInfo *opaque = calloc(tail_count + 1, sizeof *opaque);
	VkBindSparseInfo info = {
		.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .waitSemaphoreCount = 1, .pWaitSemaphores = &wait,
		.pImageOpaqueBinds = opaque, .pImageBinds = by_tile, .signalSemaphoreCount = 1, .pSignalSemaphores = &signal,
	};
	VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
	if (by_tile && opaque) {
		GROUP(by_tile, info.imageBindCount, tiled, tiles, tile_count)
		GROUP(opaque, info.imageOpaqueBindCount, tailed, tails, tail_count)
		result = d->vkQueueBindSparse(queue, 1, &info, 0);
	}
	free(by_tile);
	free(opaque);
	return result;
}
*/
import "C"

import (
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// SparseResident is the flags of an image that is bound tile by tile.
const SparseResident = C.VK_IMAGE_CREATE_SPARSE_BINDING_BIT | C.VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT

// HasSparse reports whether a 2D image of the format and usage can be SparseResident.
func (g *GPU) HasSparse(r *Resource) bool {
	return C.sparse_formats(g.table, g.handle, C.uint32_t(r.Format), C.uint32_t(r.Usage)) > 0
}

// SparseLayout is how a SparseResident colour image is bound.
type SparseLayout struct {
	TileWidth, TileHeight uint32
	TailLevel             int
	Tails                 []Opaque // those of the levels from TailLevel on, and the metadata
}

// Opaque is a range of an image's addresses.
type Opaque struct {
	Offset, Size uint64
	flags        C.uint32_t
}

// SparseLayout asks about an image that was made from r.
func (d Device) SparseLayout(image uint64, r *Resource) (l SparseLayout) {
	all, _ := enumerate(func(n *C.uint32_t, out *C.VkSparseImageMemoryRequirements) C.VkResult {
		C.sparse_needs(d.table, C.VkImage(image), n, out)
		return C.VK_SUCCESS
	})
	for _, part := range all {
		format := &part.formatProperties
		tail, count := Opaque{Offset: uint64(part.imageMipTailOffset), Size: uint64(part.imageMipTailSize)}, r.Layers
		if format.flags&C.VK_SPARSE_IMAGE_FORMAT_SINGLE_MIPTAIL_BIT != 0 {
			count = 1
		}
		if format.aspectMask&C.VK_IMAGE_ASPECT_METADATA_BIT != 0 {
			tail.flags = C.VK_SPARSE_MEMORY_BIND_METADATA_BIT
		} else {
			l.TileWidth, l.TileHeight = uint32(format.imageGranularity.width), uint32(format.imageGranularity.height)
			if l.TailLevel = int(min(uint32(part.imageMipTailFirstLod), r.Levels)); l.TailLevel == int(r.Levels) {
				continue
			}
		}
		for ; count > 0 && tail.Size > 0; count-- {
			l.Tails = append(l.Tails, tail)
			tail.Offset += uint64(part.imageMipTailStride)
		}
	}
	return l
}

// Binds are the changes of one vkQueueBindSparse.
type Binds struct {
	tiled, tailed []C.VkImage // of each tile, and of each tail
	tiles         []C.VkSparseImageMemoryBind
	tails         []C.VkSparseMemoryBind
}

// Reset empties the list, and keeps its storage.
func (b *Binds) Reset() { *b = Binds{b.tiled[:0], b.tailed[:0], b.tiles[:0], b.tails[:0]} }

// Tile binds the texels of one tile, or unbinds them if memory is 0.
func (b *Binds) Tile(image uint64, at driver.Region, memory, offset uint64) {
	b.tiled, b.tiles = append(b.tiled, C.VkImage(image)), append(b.tiles, C.VkSparseImageMemoryBind{
		subresource: C.VkImageSubresource{aspectMask: AspectColor, mipLevel: C.uint32_t(at.Level), arrayLayer: C.uint32_t(at.Layer)},
		offset:      point(at.X, at.Y, 0), extent: extent(at), memory: C.VkDeviceMemory(memory), memoryOffset: C.uint64_t(offset),
	})
}

// Tail binds one of a SparseLayout's Tails.
func (b *Binds) Tail(image uint64, at Opaque, memory, offset uint64) {
	b.tailed, b.tails = append(b.tailed, C.VkImage(image)), append(b.tails, C.VkSparseMemoryBind{
		resourceOffset: C.uint64_t(at.Offset), size: C.uint64_t(at.Size), flags: at.flags,
		memory: C.VkDeviceMemory(memory), memoryOffset: C.uint64_t(offset),
	})
}

// CreateBinary makes a binary semaphore.
func (d Device) CreateBinary() (uint64, error) {
	var semaphore C.VkSemaphore
	if err := check(C.create_binary(d.table, &semaphore)); err != nil {
		return 0, err
	}
	return uint64(semaphore), nil
}

// Relay signals a binary semaphore after all earlier work on a queue, and after another unless that is 0.
func (d Device) Relay(queue uintptr, wait, signal uint64) error {
	return check(C.relay(d.table, C.VkQueue(queue), C.VkSemaphore(wait), C.VkSemaphore(signal)))
}

// Bind queues the binds between two binary semaphores.
func (d Device) Bind(queue uintptr, wait, signal uint64, b *Binds) error {
	return check(C.bind_sparse(d.table, C.VkQueue(queue), C.VkSemaphore(wait), C.VkSemaphore(signal),
		unsafe.SliceData(b.tiled), unsafe.SliceData(b.tiles), C.size_t(len(b.tiles)),
		unsafe.SliceData(b.tailed), unsafe.SliceData(b.tails), C.size_t(len(b.tails))))
}
