// What the library's C gives to its Go. None of it leaves the library.
#ifndef RESMGR_PRIVATE_H
#define RESMGR_PRIVATE_H

#include <stdlib.h>

#include "resmgr.h"
#include "vma_bridge.h"

// rm_set_error keeps a copy of the text for the calling thread.
void rm_set_error(const char *text, size_t length);

void rm_trace_releases(void);

// A module is a file of code, as it is loaded.
typedef struct rm_module {
	char *path;
	uint64_t bias, start, end;
} rm_module;

// rm_modules lists the modules, or none if they are the same as last time. The caller frees the list and
// each path. Calls must not overlap.
size_t rm_modules(rm_module **list);

// Go cannot call through a pointer to a function, so these do. Bytes are no void *, for which cgo would
// refuse an array that lies in one object with pointers.

static inline void rm_text(resmgr_text_fn f, void *user, const char *text) { f(user, text); }
static inline void rm_lock_queue(const resmgr_vulkan *v, bool lock) { v->lock_queue(v->user, lock); }
static inline resmgr_function rm_proc_address(const resmgr_opengl *gl, const char *name) { return gl->get_proc_address(name); }
static inline bool rm_shared_context(const resmgr_opengl *gl, bool current) { return gl->shared_context(gl->user, current); }
static inline void rm_on_pressure(const resmgr_options *o, const resmgr_pressure *p) { o->on_pressure(o->user, p); }
static inline bool rm_read_source(const resmgr_source *s, uint8_t *into, size_t size, uint64_t offset) { return s->read(s->user, into, size, offset); }
static inline void rm_source_done(const resmgr_source *s) { s->done(s->user); }
static inline bool rm_find_file(const resmgr_files *f, const char *name, uint64_t *size, int64_t *version) { return f->find(f->user, name, size, version); }

static inline bool rm_read_region(const resmgr_virtual_desc *d, uint8_t *into, size_t size, const resmgr_region *region) {
	return d->read(d->user, into, size, region);
}

static inline bool rm_read_file(const resmgr_files *f, const char *name, uint8_t *into, size_t size, uint64_t offset) {
	return f->read(f->user, name, into, size, offset);
}

static inline void rm_on_done(const resmgr_load_options *o, const char *name, resmgr_result result, const char *message) {
	o->on_done(o->user, name, result, message);
}

static inline bool rm_basis(const resmgr_decoders *d, uint8_t *into, size_t size, resmgr_format to, const uint8_t *data, size_t data_size) {
	return d->basis(d->user, into, size, to, data, data_size);
}

static inline bool rm_blocks(const resmgr_decoders *d, uint8_t *into, size_t size, resmgr_format to, const uint8_t *data, size_t data_size,
	resmgr_format from, uint32_t width, uint32_t height) {
	return d->blocks(d->user, into, size, to, data, data_size, from, width, height);
}

static inline bool rm_draco(const resmgr_decoders *d, uint32_t *indices, size_t index_count, const resmgr_draco_attribute *const *attributes,
	size_t attribute_count, const uint8_t *data, size_t data_size) {
	return d->draco(d->user, indices, index_count, attributes, attribute_count, data, data_size);
}

static inline bool rm_meshopt(const resmgr_decoders *d, uint8_t *into, size_t size, const uint8_t *data, size_t data_size, size_t stride,
	const char *mode, const char *filter) {
	return d->meshopt(d->user, into, size, data, data_size, stride, mode, filter);
}

#endif
