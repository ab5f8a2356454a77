// The functions of resmgr.h. Each calls the one in Go that has "rmgo_" for "resmgr_".
#include "_cgo_export.h"
#include "private.h"

// Go has no const, so its prototypes lack that.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#else
#pragma GCC diagnostic ignored "-Wdiscarded-qualifiers"
#endif

// A forked child has none of Go's threads, so a call into Go could wait for ever.
static bool forked;

#ifndef _WIN32
#include <pthread.h>

static void note_fork(void) { forked = true; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
#endif

static resmgr_result refuse_child(void) {
	static const char why[] = "resmgr cannot be used in the child of a fork; call exec first";
	rm_set_error(why, sizeof why - 1);
	return RESMGR_ERROR_FORKED;
}

// A release needs its stack only once some manager has asked for that.
static _Atomic bool traces_releases;

void rm_trace_releases(void) { traces_releases = true; }

#define GO(name, ...) return forked ? refuse_child() : rmgo_##name(__VA_ARGS__)

// TRACED also gives Go the caller's stack, as the first argument.
#define TRACED(name, ...)                         \
	resmgr_stack at;                              \
	if (forked) return refuse_child();            \
	resmgr_vma_capture_stack(&at, RESMGR_CALLER); \
	return rmgo_##name(&at, __VA_ARGS__)

resmgr_result resmgr_get_version(const char **version) { GO(get_version, (char **)version); }
resmgr_result resmgr_attach_vulkan(const resmgr_vulkan *vulkan, resmgr_device *device) { GO(attach_vulkan, vulkan, device); }
resmgr_result resmgr_get_vulkan(resmgr_device device, resmgr_vulkan *vulkan) { GO(get_vulkan, device, vulkan); }
resmgr_result resmgr_vulkan_submitted(resmgr_device device, uint64_t *semaphore, uint64_t *value) { GO(vulkan_submitted, device, semaphore, value); }
resmgr_result resmgr_vulkan_await(resmgr_device device, uint64_t semaphore, uint64_t value) { GO(vulkan_await, device, semaphore, value); }
resmgr_result resmgr_attach_opengl(const resmgr_opengl *opengl, resmgr_device *device) { GO(attach_opengl, opengl, device); }
resmgr_result resmgr_open_device(const resmgr_device_options *options, resmgr_device *device) { GO(open_device, options, device); }
resmgr_result resmgr_get_device_name(resmgr_device device, const char **name) { GO(get_device_name, device, (char **)name); }
resmgr_result resmgr_close_device(resmgr_device device) { GO(close_device, device); }
resmgr_result resmgr_new_manager(resmgr_device device, const resmgr_options *options, resmgr_manager *manager) {
	GO(new_manager, device, options, manager);
}
resmgr_result resmgr_close(resmgr_allocator owner) { GO(close, owner); }
resmgr_result resmgr_set_profile(resmgr_manager manager, const char *profile) { GO(set_profile, manager, profile); }
resmgr_result resmgr_get_budget(resmgr_allocator owner, const char *name, resmgr_budget *budget) { GO(get_budget, owner, name, budget); }
resmgr_result resmgr_write_report(resmgr_allocator owner, uint32_t format, resmgr_text_fn write, void *user) {
	GO(write_report, owner, format, write, user);
}
resmgr_result resmgr_save_report(resmgr_allocator owner, const char *path) { GO(save_report, owner, path); }
resmgr_result resmgr_get_lease(resmgr_manager manager, resmgr_lease *lease) { GO(get_lease, manager, lease); }
resmgr_result resmgr_set_sharing_priority(resmgr_manager manager, uint32_t priority) { GO(set_sharing_priority, manager, priority); }
resmgr_result resmgr_begin_frame(resmgr_manager manager) { GO(begin_frame, manager); }
resmgr_result resmgr_end_frame(resmgr_manager manager) { GO(end_frame, manager); }
resmgr_result resmgr_get_frame(resmgr_manager manager, uint64_t *current, uint64_t *finished) { GO(get_frame, manager, current, finished); }
resmgr_result resmgr_flush(resmgr_manager manager) { GO(flush, manager); }
resmgr_result resmgr_wait_idle(resmgr_manager manager) { GO(wait_idle, manager); }
resmgr_result resmgr_changed_textures(resmgr_manager manager, const resmgr_texture **textures, size_t *count) {
	GO(changed_textures, manager, (resmgr_texture **)textures, count);
}
resmgr_result resmgr_changed_buffers(resmgr_manager manager, const resmgr_buffer **buffers, size_t *count) {
	GO(changed_buffers, manager, (resmgr_buffer **)buffers, count);
}
resmgr_result resmgr_opengl_format(uint32_t internal_format, uint32_t pixel_format, uint32_t pixel_type, resmgr_format *format) {
	GO(opengl_format, internal_format, pixel_format, pixel_type, format);
}
resmgr_result resmgr_image_size(resmgr_format format, uint32_t width, uint32_t height, uint32_t depth, uint64_t *size) {
	GO(image_size, format, width, height, depth, size);
}
resmgr_result resmgr_new_texture(resmgr_manager manager, const resmgr_texture_desc *desc, const void *pixels, size_t size, resmgr_texture *texture) {
	TRACED(new_texture, manager, desc, pixels, size, texture);
}
resmgr_result resmgr_new_buffer(resmgr_manager manager, const resmgr_buffer_desc *desc, const void *data, size_t size, resmgr_buffer *buffer) {
	TRACED(new_buffer, manager, desc, data, size, buffer);
}
resmgr_result resmgr_new_texture_from(resmgr_manager manager, const resmgr_texture_desc *desc, const resmgr_source *source, resmgr_texture *texture) {
	TRACED(new_texture_from, manager, desc, source, texture);
}
resmgr_result resmgr_new_buffer_from(resmgr_manager manager, const resmgr_buffer_desc *desc, const resmgr_source *source, resmgr_buffer *buffer) {
	TRACED(new_buffer_from, manager, desc, source, buffer);
}
resmgr_result resmgr_supports(resmgr_manager manager, const resmgr_texture_desc *desc) { GO(supports, manager, desc); }
resmgr_result resmgr_filters(resmgr_manager manager, resmgr_format format, bool *filters) { GO(filters, manager, format, filters); }
resmgr_result resmgr_describe_texture(resmgr_manager manager, resmgr_texture texture, resmgr_texture_desc *desc) {
	GO(describe_texture, manager, texture, desc);
}
resmgr_result resmgr_describe_buffer(resmgr_manager manager, resmgr_buffer buffer, resmgr_buffer_desc *desc) {
	GO(describe_buffer, manager, buffer, desc);
}
resmgr_result resmgr_track_texture(resmgr_manager manager, const resmgr_texture_desc *desc, resmgr_tracked *tracked) {
	TRACED(track_texture, manager, desc, tracked);
}
resmgr_result resmgr_track_buffer(resmgr_manager manager, const resmgr_buffer_desc *desc, resmgr_tracked *tracked) {
	TRACED(track_buffer, manager, desc, tracked);
}
resmgr_result resmgr_release(resmgr_manager manager, resmgr_resource resource) {
	if (!traces_releases) GO(release, NULL, manager, resource);
	TRACED(release, manager, resource);
}
resmgr_result resmgr_retain(resmgr_manager manager, resmgr_resource resource, resmgr_resource *retained) {
	TRACED(retain, manager, resource, retained);
}
resmgr_result resmgr_move(resmgr_manager manager, resmgr_resource resource, resmgr_resource *moved) { TRACED(move, manager, resource, moved); }
resmgr_result resmgr_replace(resmgr_manager manager, resmgr_resource old, resmgr_resource with) { GO(replace, manager, old, with); }
resmgr_result resmgr_resize_buffer(resmgr_manager manager, resmgr_buffer buffer, uint64_t new_size, const void *data, size_t size) {
	TRACED(resize_buffer, manager, buffer, new_size, data, size);
}
resmgr_result resmgr_new_aliased(resmgr_manager manager, const resmgr_aliased *items, size_t count, resmgr_resource *resources) {
	TRACED(new_aliased, manager, items, count, resources);
}
resmgr_result resmgr_write_texture(resmgr_manager manager, resmgr_texture texture, const resmgr_region *region, const void *pixels, size_t size, size_t row_pitch) {
	GO(write_texture, manager, texture, region, pixels, size, row_pitch);
}
resmgr_result resmgr_write_buffer(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, const void *data, size_t size) {
	GO(write_buffer, manager, buffer, offset, data, size);
}
resmgr_result resmgr_generate_mips(resmgr_manager manager, resmgr_texture texture) { GO(generate_mips, manager, texture); }
resmgr_result resmgr_read_texture(resmgr_manager manager, resmgr_texture texture, uint32_t level, void *into, size_t size) {
	GO(read_texture, manager, texture, level, into, size);
}
resmgr_result resmgr_read_buffer(resmgr_manager manager, resmgr_buffer buffer, void *into, size_t size) {
	GO(read_buffer, manager, buffer, into, size);
}
resmgr_result resmgr_start_read_texture(resmgr_manager manager, resmgr_texture texture, const resmgr_region *region, void *into, size_t size, resmgr_read *read) {
	GO(start_read_texture, manager, texture, region, into, size, read);
}
resmgr_result resmgr_start_read_buffer(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, void *into, size_t size, resmgr_read *read) {
	GO(start_read_buffer, manager, buffer, offset, into, size, read);
}
resmgr_result resmgr_poll_read(resmgr_read read, bool *arrived) { GO(poll_read, read, arrived); }
resmgr_result resmgr_wait_read(resmgr_read read) { GO(wait_read, read); }
resmgr_result resmgr_mapped(resmgr_manager manager, resmgr_buffer buffer, void **bytes) { GO(mapped, manager, buffer, bytes); }
resmgr_result resmgr_flush_mapped(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, uint64_t size) {
	GO(flush_mapped, manager, buffer, offset, size);
}
resmgr_result resmgr_invalidate_mapped(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, uint64_t size) {
	GO(invalidate_mapped, manager, buffer, offset, size);
}
resmgr_result resmgr_use_texture(resmgr_manager manager, resmgr_texture texture, resmgr_native_texture *native) {
	GO(use_texture, manager, texture, native);
}
resmgr_result resmgr_use_buffer(resmgr_manager manager, resmgr_buffer buffer, resmgr_native_buffer *native) { GO(use_buffer, manager, buffer, native); }
resmgr_result resmgr_peek_texture(resmgr_manager manager, resmgr_texture texture, resmgr_native_texture *native) {
	GO(peek_texture, manager, texture, native);
}
resmgr_result resmgr_peek_buffer(resmgr_manager manager, resmgr_buffer buffer, resmgr_native_buffer *native) {
	GO(peek_buffer, manager, buffer, native);
}
resmgr_result resmgr_mark_used(resmgr_manager manager, const resmgr_resource *resources, size_t count) { GO(mark_used, manager, resources, count); }
resmgr_result resmgr_use_view(resmgr_manager manager, resmgr_texture texture, const resmgr_view *view, resmgr_native_texture *native) {
	GO(use_view, manager, texture, view, native);
}
resmgr_result resmgr_peek_view(resmgr_manager manager, resmgr_texture texture, const resmgr_view *view, resmgr_native_texture *native) {
	GO(peek_view, manager, texture, view, native);
}
resmgr_result resmgr_frame_data(resmgr_manager manager, const void *data, size_t size, resmgr_native_buffer *native) {
	GO(frame_data, manager, data, size, native);
}
resmgr_result resmgr_map_frame_data(resmgr_manager manager, size_t size, void **bytes, resmgr_native_buffer *native) {
	GO(map_frame_data, manager, size, bytes, native);
}
resmgr_result resmgr_get_state(resmgr_manager manager, resmgr_resource resource, uint32_t *state) { GO(get_state, manager, resource, state); }
resmgr_result resmgr_prefetch(resmgr_manager manager, resmgr_resource resource) { GO(prefetch, manager, resource); }
resmgr_result resmgr_hint(resmgr_manager manager, resmgr_texture texture, uint32_t level) { GO(hint, manager, texture, level); }
resmgr_result resmgr_pin(resmgr_manager manager, resmgr_resource resource) { GO(pin, manager, resource); }
resmgr_result resmgr_unpin(resmgr_manager manager, resmgr_resource resource) { GO(unpin, manager, resource); }
resmgr_result resmgr_wait_resident(resmgr_manager manager, resmgr_resource resource) { GO(wait_resident, manager, resource); }
resmgr_result resmgr_is_streaming(resmgr_manager manager, bool *streaming) { GO(is_streaming, manager, streaming); }
resmgr_result resmgr_use_feedback(resmgr_manager manager, resmgr_native_buffer *native) { TRACED(use_feedback, manager, native); }
resmgr_result resmgr_feedback_id(resmgr_manager manager, resmgr_texture texture, uint32_t *id) { GO(feedback_id, manager, texture, id); }
resmgr_result resmgr_request_region(resmgr_manager manager, resmgr_texture texture, const resmgr_region *region) {
	GO(request_region, manager, texture, region);
}
resmgr_result resmgr_new_virtual_texture(resmgr_manager manager, const resmgr_virtual_desc *desc, resmgr_texture *texture) {
	TRACED(new_virtual_texture, manager, desc, texture);
}
resmgr_result resmgr_load_virtual(resmgr_manager manager, const char *path, const resmgr_load_options *options, uint32_t flags, resmgr_texture *texture) {
	TRACED(load_virtual, manager, path, options, flags, texture);
}
resmgr_result resmgr_use_virtual(resmgr_manager manager, resmgr_texture texture, resmgr_native_texture *texels, resmgr_native_texture *table, bool *sparse) {
	GO(use_virtual, manager, texture, texels, table, sparse);
}
resmgr_result resmgr_export(resmgr_allocator owner, uint64_t resource_or_allocation, resmgr_shared *shared) {
	GO(export, owner, resource_or_allocation, shared);
}
resmgr_result resmgr_import_texture(resmgr_manager manager, const resmgr_texture_desc *desc, const resmgr_shared *from, resmgr_texture *texture) {
	TRACED(import_texture, manager, desc, from, texture);
}
resmgr_result resmgr_import_buffer(resmgr_manager manager, const resmgr_buffer_desc *desc, const resmgr_shared *from, resmgr_buffer *buffer) {
	TRACED(import_buffer, manager, desc, from, buffer);
}
resmgr_result resmgr_hand_over(resmgr_manager manager, resmgr_resource resource) { GO(hand_over, manager, resource); }
resmgr_result resmgr_take_over(resmgr_manager manager, resmgr_resource resource) { GO(take_over, manager, resource); }
resmgr_result resmgr_new_allocator(resmgr_device device, const resmgr_allocator_options *options, resmgr_allocator *allocator) {
	GO(new_allocator, device, options, allocator);
}
resmgr_result resmgr_alloc(resmgr_allocator allocator, const resmgr_alloc_desc *desc, resmgr_allocation_info *info) {
	TRACED(alloc, allocator, desc, info);
}
resmgr_result resmgr_free(resmgr_allocator allocator, resmgr_allocation allocation) { GO(free, allocator, allocation); }
resmgr_result resmgr_find_memory_type(resmgr_allocator allocator, const resmgr_alloc_desc *desc, uint32_t *memory_type) {
	GO(find_memory_type, allocator, desc, memory_type);
}
resmgr_result resmgr_rename_allocation(resmgr_allocator allocator, resmgr_allocation allocation, const char *name) {
	GO(rename_allocation, allocator, allocation, name);
}
resmgr_result resmgr_map(resmgr_allocator allocator, resmgr_allocation allocation, void **bytes) { GO(map, allocator, allocation, bytes); }
resmgr_result resmgr_unmap(resmgr_allocator allocator, resmgr_allocation allocation) { GO(unmap, allocator, allocation); }
resmgr_result resmgr_flush_allocation(resmgr_allocator allocator, resmgr_allocation allocation, uint64_t offset, uint64_t size) {
	GO(flush_allocation, allocator, allocation, offset, size);
}
resmgr_result resmgr_invalidate_allocation(resmgr_allocator allocator, resmgr_allocation allocation, uint64_t offset, uint64_t size) {
	GO(invalidate_allocation, allocator, allocation, offset, size);
}
resmgr_result resmgr_check_margins(resmgr_allocator allocator) { GO(check_margins, allocator); }
resmgr_result resmgr_trim(resmgr_allocator allocator) { GO(trim, allocator); }
resmgr_result resmgr_count_frame(resmgr_allocator allocator) { GO(count_frame, allocator); }
resmgr_result resmgr_heap_totals(resmgr_allocator allocator, uint32_t heap, resmgr_totals *totals) { GO(heap_totals, allocator, heap, totals); }
resmgr_result resmgr_pool_totals(resmgr_pool pool, resmgr_totals *totals) { GO(pool_totals, pool, totals); }
resmgr_result resmgr_new_pool(resmgr_allocator allocator, const resmgr_pool_desc *desc, resmgr_pool *pool) { GO(new_pool, allocator, desc, pool); }
resmgr_result resmgr_close_pool(resmgr_pool pool) { GO(close_pool, pool); }
resmgr_result resmgr_new_compaction(resmgr_allocator allocator, const resmgr_compaction_options *options, resmgr_compaction *compaction) {
	GO(new_compaction, allocator, options, compaction);
}
resmgr_result resmgr_next_move(resmgr_compaction compaction, resmgr_allocation_info *from, resmgr_allocation_info *to) {
	GO(next_move, compaction, from, to);
}
resmgr_result resmgr_finish_move(resmgr_allocator allocator, resmgr_allocation from, resmgr_allocation to, resmgr_allocation_info *info) {
	GO(finish_move, allocator, from, to, info);
}
resmgr_result resmgr_close_compaction(resmgr_compaction compaction) { GO(close_compaction, compaction); }
resmgr_result resmgr_load(resmgr_manager manager, const char *path, const resmgr_load_options *options, resmgr_asset *asset) {
	TRACED(load, manager, path, options, asset);
}
resmgr_result resmgr_new_loader(resmgr_manager manager, const char *folder, const resmgr_load_options *options, resmgr_loader *loader) {
	GO(new_loader, manager, folder, options, loader);
}
resmgr_result resmgr_close_loader(resmgr_loader loader) { GO(close_loader, loader); }
resmgr_result resmgr_start_load(resmgr_loader loader, const char *name, const resmgr_request *request, resmgr_asset *asset) {
	TRACED(start_load, loader, name, request, asset);
}
resmgr_result resmgr_start_texture(resmgr_loader loader, const char *name, const resmgr_request *request, resmgr_asset *asset, resmgr_texture *texture) {
	TRACED(start_texture, loader, name, request, asset, texture);
}
resmgr_result resmgr_poll_asset(resmgr_asset asset, bool *ended) { GO(poll_asset, asset, ended); }
resmgr_result resmgr_wait_asset(resmgr_asset asset) { TRACED(wait_asset, asset); }
resmgr_result resmgr_release_asset(resmgr_asset asset) { GO(release_asset, asset); }
resmgr_result resmgr_get_asset(resmgr_asset asset, resmgr_asset_info *info) { GO(get_asset, asset, info); }
resmgr_result resmgr_get_draw(resmgr_asset asset, size_t index, resmgr_draw *draw) { GO(get_draw, asset, index, draw); }
resmgr_result resmgr_get_stream(resmgr_asset asset, size_t draw, int32_t target, const char *name, resmgr_stream *stream) {
	GO(get_stream, asset, draw, target, name, stream);
}
resmgr_result resmgr_get_material(resmgr_asset asset, size_t index, resmgr_material *material) { GO(get_material, asset, index, material); }
resmgr_result resmgr_get_slot(resmgr_asset asset, size_t material, const char *name, resmgr_slot *slot) { GO(get_slot, asset, material, name, slot); }
