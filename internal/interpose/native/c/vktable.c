// A hash table of the objects of all devices.
#include "vktable.h"

#include <stdlib.h>

#include "stream.h"

// Command buffers are apart, since the end of a pool walks over them all.
static struct table {
	pthread_mutex_t lock;
	struct rm_object **buckets;
	size_t size, count;
} resources = {.lock = PTHREAD_MUTEX_INITIALIZER}, recordings = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Atomic uint64_t releases; // of command buffers

static struct table *table_of(uint32_t type) { return type == RM_VK_OBJECT_TYPE_COMMAND_BUFFER ? &recordings : &resources; }

static struct rm_object **bucket(struct table *t, uint64_t handle) { return &t->buckets[(handle * 0x9E3779B97F4A7C15 >> 32) & (t->size - 1)]; }

static void insert(struct table *t, struct rm_object *o) {
	o->next = *bucket(t, o->handle);
	*bucket(t, o->handle) = o;
}

static void grow(struct table *t) {
	size_t old_size = t->size, size = old_size ? 2 * old_size : 64;
	struct rm_object **old = t->buckets, **buckets = calloc(size, sizeof *buckets);
	if (!buckets) return;
	t->buckets = buckets, t->size = size;
	for (size_t i = 0; i < old_size; i++)
		for (struct rm_object *o = old[i], *next; o; o = next) {
			next = o->next;
			insert(t, o);
		}
	free(old);
}

static void release(struct rm_object *o) {
	if (o->type == RM_VK_OBJECT_TYPE_COMMAND_BUFFER) {
		releases++;
		free(o->commands.recorded->commands);
		free(o->commands.recorded->uses);
	}
	if (o->type == RM_VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE) free(o->update.entries);
	free(o);
}

struct rm_object *rm_remember(struct rm_below *below, uint32_t type, uint64_t handle) {
	bool memory = type == RM_VK_OBJECT_TYPE_DEVICE_MEMORY, commands = type == RM_VK_OBJECT_TYPE_COMMAND_BUFFER;
	struct rm_object *o = handle ? calloc(1, sizeof *o + (memory ? sizeof(struct rm_mapping) : commands ? sizeof(struct rm_recording) : 0)) : NULL;
	if (!o) return NULL;
	o->below = below, o->type = type, o->handle = handle;
	if (commands) o->commands.recorded = (struct rm_recording *)(o + 1);
	if (memory) {
		o->memory.mapping = (struct rm_mapping *)(o + 1);
		pthread_mutex_init(&o->memory.mapping->lock, NULL);
	}
	struct table *t = table_of(type);
	pthread_mutex_lock(&t->lock);
	if (t->count >= t->size) grow(t);
	if (t->size) {
		insert(t, o);
		t->count++;
	} else {
		release(o);
		o = NULL;
	}
	pthread_mutex_unlock(&t->lock);
	return o;
}

static struct rm_object *look_up(struct rm_below *below, uint32_t type, uint64_t handle, bool remove) {
	struct table *t = table_of(type);
	struct rm_object *o = NULL;
	pthread_mutex_lock(&t->lock);
	if (t->size) {
		struct rm_object **link = bucket(t, handle);
		while ((o = *link) && (o->handle != handle || o->type != type || o->below != below)) link = &o->next;
		if (o && remove) *link = o->next, t->count--;
	}
	pthread_mutex_unlock(&t->lock);
	return o;
}

struct rm_object *rm_find(struct rm_below *below, uint32_t type, uint64_t handle) { return look_up(below, type, handle, false); }

struct rm_recording *rm_recording(void *commands) {
	static _Thread_local struct { void *commands; uint64_t releases; struct rm_recording *recorded; } last;
	uint64_t now = releases;
	if (last.commands != commands || last.releases != now || !last.recorded) {
		struct rm_object *o = rm_find(rm_below(commands), RM_VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands);
		last.commands = commands, last.releases = now, last.recorded = o ? o->commands.recorded : NULL;
	}
	return last.recorded;
}

// Forgets the command buffers of a pool, or with 0 all of a device's objects.
static void sweep(struct table *t, struct rm_below *below, uint64_t pool) {
	pthread_mutex_lock(&t->lock);
	for (size_t i = 0; i < t->size; i++)
		for (struct rm_object **link = &t->buckets[i], *o; (o = *link);) {
			if (o->below != below || (pool && o->commands.pool != pool)) {
				link = &o->next;
				continue;
			}
			*link = o->next, t->count--;
			release(o);
		}
	pthread_mutex_unlock(&t->lock);
}

void rm_forget(struct rm_below *below, uint32_t type, uint64_t handle) {
	RM_TIMED;
	if (!handle) return;
	if (type == RM_VK_OBJECT_TYPE_COMMAND_POOL) sweep(&recordings, below, handle);
	struct rm_object *o = look_up(below, type, handle, true);
	if (o) release(o);
}

void rm_forget_device(struct rm_below *below) {
	sweep(&recordings, below, 0);
	sweep(&resources, below, 0);
}
