// Follows the program's maps of memory, and reads what it has staged there.
#include <string.h>

#include "hash.h"
#include "stream.h"
#include "vktable.h"

static struct rm_object *lock_memory(struct rm_below *below, uint64_t handle) {
	RM_TIMED;
	struct rm_object *o = rm_find(below, RM_VK_OBJECT_TYPE_DEVICE_MEMORY, handle);
	if (o) pthread_mutex_lock(&o->memory.mapping->lock);
	return o;
}

// These two unlock the memory, which may be null.
static void mapped(struct rm_object *o, int32_t result, void *const *start, uint64_t offset, uint64_t size) {
	RM_TIMED;
	if (!o) return;
	struct rm_mapping *m = o->memory.mapping;
	if (result == RM_VK_SUCCESS && offset < o->memory.size) {
		m->start = *start, m->offset = offset, m->size = size < o->memory.size - offset ? size : o->memory.size - offset;
		o->memory.was_mapped = true;
		RM_SEND(".vkMapped", 0, NULL, 0, (uintptr_t)o->below->device, o->handle, m->offset, m->size);
	}
	pthread_mutex_unlock(&m->lock);
}

static void unmapped(struct rm_object *o) {
	if (!o) return;
	o->memory.mapping->start = NULL;
	pthread_mutex_unlock(&o->memory.mapping->lock);
}

int32_t rm_MapMemory(void *device, uint64_t memory, uint64_t offset, uint64_t size, uint32_t flags, void **start) {
	struct rm_object *o = lock_memory(rm_below(device), memory);
	int32_t result = rm_below(device)->MapMemory(device, memory, offset, size, flags, start);
	mapped(o, result, start, offset, size);
	return result;
}

void rm_UnmapMemory(void *device, uint64_t memory) {
	struct rm_object *o = lock_memory(rm_below(device), memory);
	rm_below(device)->UnmapMemory(device, memory);
	unmapped(o);
}

#define MAP_2(suffix) \
	int32_t rm_MapMemory2##suffix(void *device, const struct rm_map_info *info, void **start) { \
		struct rm_object *o = lock_memory(rm_below(device), info->memory); \
		int32_t result = rm_below(device)->MapMemory2##suffix(device, info, start); \
		mapped(o, result, start, info->offset, info->size); \
		return result; \
	} \
	int32_t rm_UnmapMemory2##suffix(void *device, const struct rm_unmap_info *info) { \
		struct rm_object *o = lock_memory(rm_below(device), info->memory); \
		int32_t result = rm_below(device)->UnmapMemory2##suffix(device, info); \
		unmapped(o); \
		return result; \
	}
MAP_2()
MAP_2(KHR)

#ifdef __SIZEOF_INT128__
enum { PIECE = 4096 };

#ifdef __x86_64__
#include <smmintrin.h>

// Plain loads fetch memory that the host does not cache a few bytes at a time, and streaming loads by the line.
__attribute__((target("sse4.1"))) static void fetch(unsigned char *to, const unsigned char *from, size_t size) {
	size_t i = -(uintptr_t)from % 16;
	if (i > size || !__builtin_cpu_supports("sse4.1")) i = size;
	memcpy(to, from, i);
	for (; i + 16 <= size; i += 16) _mm_storeu_si128((__m128i *)(to + i), _mm_stream_load_si128((__m128i *)(from + i)));
	memcpy(to + i, from + i, size - i);
}
#else
#define fetch memcpy
#endif

void rm_hash_rows(const unsigned char *start, bool cached, const struct rm_rows *rows, void *words) {
	uint64_t *content = words;
	struct rm_hash hash;
	unsigned char fetched[PIECE];
	bool zeros = true, packed = rows->pitch == rows->size;
	uint64_t count = packed ? 1 : rows->count, size = packed ? rows->count * rows->size : rows->size;
	rm_hash_start(&hash, 0);
	for (uint64_t i = 0; i < rows->slices * count; i++)
		for (uint64_t at = 0; at < size; at += PIECE) {
			const unsigned char *piece = start + i / count * rows->slice_pitch + i % count * rows->pitch + at;
			size_t n = size - at < PIECE ? size - at : PIECE;
			if (!cached) fetch(fetched, piece, n), piece = fetched;
			zeros = zeros && !*piece && !memcmp(piece, piece + 1, n - 1);
			rm_hash_add(&hash, piece, n);
		}
	content[0] = zeros ? RM_ZEROS : RM_HASHED;
	rm_hash_end(&hash, &content[1], &content[2]);
}
#else
void rm_hash_rows(const unsigned char *start, bool cached, const struct rm_rows *rows, void *content) {
	(void)start, (void)cached, (void)rows;
	*(uint64_t *)content = RM_UNREAD;
}
#endif

static bool within(uint64_t offset, uint64_t size, uint64_t whole) { return size <= whole && offset <= whole - size; }

// Gives the bytes from the first row's start to the last one's end, unless there are none or too many.
static bool span_of(const struct rm_rows *r, uint64_t *span) {
	uint64_t slices, rows;
	return r->size && r->count && r->slices && !__builtin_mul_overflow(r->slices - 1, r->slice_pitch, &slices) &&
	       !__builtin_mul_overflow(r->count - 1, r->pitch, &rows) && !__builtin_add_overflow(slices, rows, span) &&
	       !__builtin_add_overflow(*span, r->size, span);
}

// Most programs have unmapped the memory by now, and the layer maps it for a moment. Vulkan allows no second map.
void rm_read_staged(struct rm_object *buffer, uint64_t offset, const struct rm_rows *rows, rm_reader *read, void *context) {
	struct rm_below *below = buffer->below;
	uint64_t span, at = buffer->buffer.offset + offset;
	if (!span_of(rows, &span) || !within(offset, span, buffer->buffer.size)) return;
	struct rm_object *o = lock_memory(below, buffer->buffer.memory);
	if (!o) return;
	struct rm_mapping *m = o->memory.mapping;
	void *start;
	if (m->start) {
		if (at >= m->offset && within(at - m->offset, span, m->size)) read(m->start + (at - m->offset), o->memory.cached, rows, context);
	} else if (within(at, span, o->memory.size) && below->MapMemory(below->device, o->handle, 0, UINT64_MAX, 0, &start) == RM_VK_SUCCESS) {
		read((unsigned char *)start + at, o->memory.cached, rows, context);
		below->UnmapMemory(below->device, o->handle);
	}
	pthread_mutex_unlock(&m->lock);
}
