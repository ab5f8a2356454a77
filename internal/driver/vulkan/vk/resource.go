package vk

/*
#include "table.h"
#include "handle.h"

typedef struct {
	uint32_t type, format, aspect, usage, level, levels, layer, layers;
	uint8_t swizzle[4];
} image_view;

typedef struct {
	uint64_t size;
	uint32_t usage, format, type, flags, width, height, depth, levels, layers, samples, shared, formats[4];
	image_view view;
	_Bool concurrent;
} resource;

typedef struct {
	uint64_t handle, view, offset;
	uint32_t layout;
	_Bool texture, borrowed, is_view, sparse;
} object;

typedef struct {
	VkResult result;
	_Bool misfit;
	uint64_t handle, view, memory;
	void *mapped;
	VkMemoryRequirements needs;
	VkBool32 requires_dedicated, prefers_dedicated;
} outcome;

// SHARE opens a new buffer or image to all the families of the device's table.
#define SHARE(info) ((info).sharingMode = VK_SHARING_MODE_CONCURRENT, (info).queueFamilyIndexCount = d->family_count, (info).pQueueFamilyIndices = d->families)

static VkResult make(const device_table *d, const resource *r, uint64_t *out) {
	if (!r->format) {
		VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = r->size, .usage = r->usage};
		if (d->family_count > 1 && !r->shared) SHARE(info);
		VkExternalMemoryBufferCreateInfo shared = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = r->shared};
		if (r->shared) CHAIN(info, shared);
		return d->vkCreateBuffer(d->handle, &info, NULL, out);
	}
	VkImageCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .flags = r->flags, .imageType = r->type, .format = r->format,
		.extent = {r->width, r->height, r->depth}, .mipLevels = r->levels, .arrayLayers = r->layers, .samples = r->samples,
		.tiling = VK_IMAGE_TILING_OPTIMAL, .usage = r->usage, .initialLayout = VK_IMAGE_LAYOUT_UNDEFINED,
	};
	VkImageFormatListCreateInfo list = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, .pViewFormats = r->formats};
	while (list.viewFormatCount < 4 && r->formats[list.viewFormatCount]) list.viewFormatCount++;
	if (list.viewFormatCount) CHAIN(info, list);
	if (d->family_count > 1 && r->concurrent) SHARE(info);
	VkExternalMemoryImageCreateInfo shared = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, .handleTypes = r->shared};
	if (r->shared) CHAIN(info, shared);
	return d->vkCreateImage(d->handle, &info, NULL, out);
}

static void unmake(const device_table *d, _Bool image, uint64_t handle) {
	if (image) d->vkDestroyImage(d->handle, handle, NULL);
	else d->vkDestroyBuffer(d->handle, handle, NULL);
}

static void ask(const device_table *d, const resource *r, outcome *o) {
	VkMemoryDedicatedRequirements dedicated = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
	VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &dedicated};
	if (r->format) {
		VkImageMemoryRequirementsInfo2 info = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, .image = o->handle};
		d->vkGetImageMemoryRequirements2(d->handle, &info, &needs);
	} else {
		VkBufferMemoryRequirementsInfo2 info = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2, .buffer = o->handle};
		d->vkGetBufferMemoryRequirements2(d->handle, &info, &needs);
	}
	o->needs = needs.memoryRequirements;
	o->requires_dedicated = dedicated.requiresDedicatedAllocation;
	o->prefers_dedicated = dedicated.prefersDedicatedAllocation;
}

static VkResult make_view(const device_table *d, VkImage image, const image_view *v, VkImageView *out) {
	VkImageViewCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = v->type, .format = v->format,
		.components = {v->swizzle[0], v->swizzle[1], v->swizzle[2], v->swizzle[3]},
		.subresourceRange = {v->aspect, v->level, v->levels, v->layer, v->layers},
	};
	VkImageViewUsageCreateInfo usage = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = v->usage};
	if (v->usage) CHAIN(info, usage);
	return d->vkCreateImageView(d->handle, &info, NULL, out);
}

static outcome create_view(uintptr_t table, VkImage image, image_view v) {
	DEVICE(table);
	outcome o = {0};
	o.result = make_view(d, image, &v, &o.view);
	return o;
}

static VkResult bind_to(const device_table *d, const resource *r, outcome *o, VkDeviceMemory memory, uint64_t offset) {
	if (!r->format) return d->vkBindBufferMemory(d->handle, o->handle, memory, offset);
	VkResult result = d->vkBindImageMemory(d->handle, o->handle, memory, offset);
	if (result || !r->view.aspect) return result;
	return make_view(d, o->handle, &r->view, &o->view);
}

typedef struct {
	uint64_t size, owner; // an image or buffer to dedicate the memory to, if any
	uint32_t type;
	float priority;
	_Bool mapped, image, imported;
	uint32_t shared; // the type of handle
	uintptr_t handle, next;
} request;

static _Bool chain_has(const void *chain, uint32_t type) {
	const VkBaseInStructure *link = chain;
	while (link && link->sType != type) link = (const void *)link->pNext;
	return link;
}

// OFFER is CHAIN, unless the program's own chain has a structure of that type.
#define OFFER(head, link) (chain_has((head).pNext, (link).sType) ? NULL : CHAIN(head, link))

static VkResult allocate_shared(const device_table *d, const request *q, VkMemoryAllocateInfo info, VkDeviceMemory *out) {
	VkExportMemoryAllocateInfo exported = {.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, .handleTypes = q->shared};
	VkImportMemoryFdInfoKHR by_fd = {.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, .handleType = q->shared};
	VkImportMemoryWin32HandleInfoKHR by_handle = {
		.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR, .handleType = q->shared, .handle = (void *)q->handle,
	};
	// Vulkan consumes a file descriptor that it imports, so it gets a copy.
	_Bool copied = q->imported && q->shared == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
	uintptr_t copy = 0;
	if (copied && !copy_handle(q->handle, &copy)) return VK_ERROR_INVALID_EXTERNAL_HANDLE;
	by_fd.fd = copy;
	if (copied) CHAIN(info, by_fd);
	else if (q->imported) CHAIN(info, by_handle);
	else OFFER(info, exported);
	VkResult result = d->vkAllocateMemory(d->handle, &info, d->callbacks, out);
	if (result && copied) close_refused(copy, q->handle);
	return result;
}

static VkResult allocate_for(const device_table *d, const request *q, outcome *o) {
	VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = q->size, .memoryTypeIndex = q->type};
	VkMemoryDedicatedAllocateInfo owner = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO};
	VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
	VkMemoryPriorityAllocateInfoEXT priority = {.sType = VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT, .priority = q->priority};
	*(q->image ? &owner.image : &owner.buffer) = q->owner;
	info.pNext = (const void *)q->next;
	if (q->owner) OFFER(info, owner);
	if (d->vkGetBufferDeviceAddress && !owner.image) OFFER(info, flags);
	if (d->priorities && q->priority > 0) OFFER(info, priority);
	VkResult result = q->shared ? allocate_shared(d, q, info, &o->memory) : d->vkAllocateMemory(d->handle, &info, d->callbacks, &o->memory);
	if (result || !q->mapped) return result;
	// What a failed call leaves in its output must not reach Go as a pointer.
	void *mapped;
	result = d->vkMapMemory(d->handle, o->memory, 0, q->size, 0, &mapped);
	if (result) d->vkFreeMemory(d->handle, o->memory, d->callbacks);
	else o->mapped = mapped;
	return result;
}

static outcome probe(uintptr_t table, resource r) {
	DEVICE(table);
	outcome o = {0};
	if ((o.result = make(d, &r, &o.handle))) return o;
	ask(d, &r, &o);
	unmake(d, r.format, o.handle);
	return o;
}

static void destroy_all(uintptr_t table, const object *list, size_t n) {
	DEVICE(table);
	for (size_t i = 0; i < n; i++) {
		if (list[i].borrowed) continue;
		if (list[i].texture && list[i].view) d->vkDestroyImageView(d->handle, list[i].view, NULL);
		if (!list[i].is_view) unmake(d, list[i].texture, list[i].handle);
	}
}

static outcome create_in(uintptr_t table, const object *dead, size_t n, resource r, VkDeviceMemory memory, uint64_t offset, uint64_t size) {
	DEVICE(table);
	destroy_all(table, dead, n);
	outcome o = {0};
	if ((o.result = make(d, &r, &o.handle))) return o;
	ask(d, &r, &o);
	o.misfit = o.needs.size > size || offset & (o.needs.alignment - 1) || o.requires_dedicated;
	if (o.misfit || (o.result = bind_to(d, &r, &o, memory, offset))) unmake(d, r.format, o.handle);
	return o;
}

static outcome create_unbound(uintptr_t table, resource r) {
	DEVICE(table);
	outcome o = {0};
	if ((o.result = make(d, &r, &o.handle))) return o;
	ask(d, &r, &o);
	if ((o.result = make_view(d, o.handle, &r.view, &o.view))) unmake(d, 1, o.handle);
	return o;
}

static outcome create_dedicated(uintptr_t table, resource r, request q) {
	DEVICE(table);
	outcome o = {0};
	if ((o.result = make(d, &r, &o.handle))) return o;
	ask(d, &r, &o);
	// Vulkan dedicates only memory of the exact size. More than that is a plain allocation.
	_Bool exact = o.needs.size == q.size;
	q.owner = exact ? o.handle : 0;
	q.image = r.format;
	o.misfit = o.needs.size > q.size || !(o.needs.memoryTypeBits >> q.type & 1) || (o.requires_dedicated && !exact);
	if (o.misfit || (o.result = allocate_for(d, &q, &o))) {
		unmake(d, r.format, o.handle);
	} else if ((o.result = bind_to(d, &r, &o, o.memory, 0))) {
		unmake(d, r.format, o.handle);
		d->vkFreeMemory(d->handle, o.memory, d->callbacks);
	}
	return o;
}

static uint64_t address_of(uintptr_t table, VkBuffer buffer) {
	DEVICE(table);
	VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
	return d->vkGetBufferDeviceAddress(d->handle, &info);
}

static outcome allocate(uintptr_t table, request q) {
	DEVICE(table);
	outcome o = {0};
	o.result = allocate_for(d, &q, &o);
	return o;
}

static void free_memory(uintptr_t table, VkDeviceMemory memory) {
	DEVICE(table);
	d->vkFreeMemory(d->handle, memory, d->callbacks);
}

static outcome map_memory(uintptr_t table, VkDeviceMemory memory, uint64_t size) {
	DEVICE(table);
	void *mapped;
	outcome o = {.result = d->vkMapMemory(d->handle, memory, 0, size, 0, &mapped)};
	if (!o.result) o.mapped = mapped;
	return o;
}

static void unmap_memory(uintptr_t table, VkDeviceMemory memory) {
	DEVICE(table);
	d->vkUnmapMemory(d->handle, memory);
}

static VkResult sync_range(uintptr_t table, _Bool flush, VkDeviceMemory memory, uint64_t offset, uint64_t size) {
	DEVICE(table);
	VkMappedMemoryRange range = {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, .memory = memory, .offset = offset, .size = size};
	return (flush ? d->vkFlushMappedMemoryRanges : d->vkInvalidateMappedMemoryRanges)(d->handle, 1, &range);
}
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// Resource describes an optimally tiled image or, if Format is zero, a buffer.
type Resource struct {
	Size                    uint64 // of a buffer
	Usage                   uint32
	Format, Type, Flags     uint32
	Width, Height, Depth    uint32
	Levels, Layers, Samples uint32
	Shared                  uint32    // the type of handle by which its memory is exported or imported
	Formats                 [4]uint32 // the list of its views' formats, and then zeros
	View                    View      // with no aspect there is none
	Concurrent              bool      // an image is for all the families that were given to Share, as is every buffer that is not Shared
}

// View describes an image view.
type View struct {
	Type, Format, Aspect         uint32
	Usage                        uint32 // 0 for all of the image's
	Level, Levels, Layer, Layers uint32
	Swizzle                      [4]uint8
}

// Mirrored structs must be of one size, or these do not compile.
var (
	_ [C.sizeof_resource]byte                    = [unsafe.Sizeof(Resource{})]byte{}
	_ [C.sizeof_image_view]byte                  = [unsafe.Sizeof(View{})]byte{}
	_ [unsafe.Offsetof(C.object{}.is_view)]byte  = [unsafe.Offsetof(driver.Object{}.IsView)]byte{}
	_ [C.sizeof_object]byte                      = [unsafe.Sizeof(driver.Object{})]byte{}
	_ [unsafe.Offsetof(C.object{}.view)]byte     = [unsafe.Offsetof(driver.Object{}.View)]byte{}
	_ [unsafe.Offsetof(C.object{}.texture)]byte  = [unsafe.Offsetof(driver.Object{}.Texture)]byte{}
	_ [unsafe.Offsetof(C.object{}.borrowed)]byte = [unsafe.Offsetof(driver.Object{}.Borrowed)]byte{}
)

// Needs makes the resource, asks what memory it takes, and destroys it.
func (d Device) Needs(r *Resource) (driver.Needs, error) {
	o := C.probe(d.table, *mirror[C.resource](r))
	return needs(&o), check(o.result)
}

// Create destroys the dead objects, makes a resource, checks that the range suits it, and binds it there, in one call to C.
func (d Device) Create(dead []driver.Object, r *Resource, memory, offset, size uint64) (handle, view uint64, err error) {
	o := C.create_in(d.table, mirror[C.object](unsafe.SliceData(dead)), C.size_t(len(dead)), *mirror[C.resource](r), C.VkDeviceMemory(memory), C.uint64_t(offset), C.uint64_t(size))
	if o.misfit {
		return 0, 0, fmt.Errorf("the driver needs more room, stricter alignment or dedicated memory, not %d bytes at offset %d of a block", size, offset)
	}
	return uint64(o.handle), uint64(o.view), check(o.result)
}

// CreateDedicated makes a resource in memory of its own.
func (d Device) CreateDedicated(r *Resource, req driver.Request) (handle, view uint64, mem driver.Memory, err error) {
	o := C.create_dedicated(d.table, *mirror[C.resource](r), request(req))
	if o.misfit {
		return 0, 0, mem, fmt.Errorf("%d bytes of memory type %d do not meet the driver's needs, %+v", req.Size, req.Type, needs(&o))
	}
	mem, err = memory(&o, req.Size)
	return uint64(o.handle), uint64(o.view), mem, err
}

// CreateUnbound makes a SparseResident image and its view.
func (d Device) CreateUnbound(r *Resource) (handle, view uint64, n driver.Needs, err error) {
	o := C.create_unbound(d.table, *mirror[C.resource](r))
	return uint64(o.handle), uint64(o.view), needs(&o), check(o.result)
}

// CreateView makes a view of a bound image.
func (d Device) CreateView(image uint64, v *View) (uint64, error) {
	o := C.create_view(d.table, C.VkImage(image), *mirror[C.image_view](v))
	return uint64(o.view), check(o.result)
}

// Address returns the device address of a bound buffer with the usage BufferAddressed.
func (d Device) Address(buffer uint64) uint64 {
	return uint64(C.address_of(d.table, C.VkBuffer(buffer)))
}

// Destroy ends the objects that are not Borrowed and their views, in one call to C.
func (d Device) Destroy(objects []driver.Object) {
	if len(objects) > 0 {
		C.destroy_all(d.table, mirror[C.object](&objects[0]), C.size_t(len(objects)))
	}
}

// Allocate makes a VkDeviceMemory.
func (d Device) Allocate(req driver.Request) (driver.Memory, error) {
	o := C.allocate(d.table, request(req))
	return memory(&o, req.Size)
}

// Free ends a VkDeviceMemory and its mapping.
func (d Device) Free(memory uint64) { C.free_memory(d.table, C.VkDeviceMemory(memory)) }

// Map maps the first size bytes of a VkDeviceMemory.
func (d Device) Map(handle, size uint64) ([]byte, error) {
	o := C.map_memory(d.table, C.VkDeviceMemory(handle), C.uint64_t(size))
	mem, err := memory(&o, size)
	return mem.Mapped, err
}

// Unmap undoes that.
func (d Device) Unmap(memory uint64) { C.unmap_memory(d.table, C.VkDeviceMemory(memory)) }

// Flush shows the host's writes in a mapped range to the device.
func (d Device) Flush(memory, offset, size uint64) error {
	return check(C.sync_range(d.table, true, C.VkDeviceMemory(memory), C.uint64_t(offset), C.uint64_t(size)))
}

// Invalidate shows the device's writes in a mapped range to the host.
func (d Device) Invalidate(memory, offset, size uint64) error {
	return check(C.sync_range(d.table, false, C.VkDeviceMemory(memory), C.uint64_t(offset), C.uint64_t(size)))
}

func request(req driver.Request) C.request {
	q := C.request{
		size: C.uint64_t(req.Size), _type: C.uint32_t(req.Type), priority: C.float(req.Priority), mapped: C._Bool(req.Map),
		owner: C.uint64_t(req.For.Handle), image: C._Bool(req.For.Texture),
	}
	if x := req.External; x != nil {
		q.shared, q.imported, q.handle, q.next = C.uint32_t(x.Type), C._Bool(x.Imported), C.uintptr_t(x.Handle), C.uintptr_t(x.Next)
	}
	return q
}

func needs(o *C.outcome) driver.Needs {
	return driver.Needs{
		Size: uint64(o.needs.size), Align: uint64(o.needs.alignment), Types: uint32(o.needs.memoryTypeBits),
		RequiresDedicated: o.requires_dedicated != 0, PrefersDedicated: o.prefers_dedicated != 0,
	}
}

func memory(o *C.outcome, size uint64) (driver.Memory, error) {
	if err := check(o.result); err != nil {
		return driver.Memory{}, err
	}
	m := driver.Memory{Handle: uint64(o.memory)}
	if o.mapped != nil {
		m.Mapped = unsafe.Slice((*byte)(o.mapped), size)
	}
	return m, nil
}
