// What the layer must know of objects in the program's own process, to read staged content as it is submitted.
#ifndef RM_VKTABLE_H
#define RM_VKTABLE_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "vklayer.h"

// A recorded command that changes a buffer or an image, or one region of it.
struct rm_command {
	enum { RM_COPY_BUFFER, RM_COPY_TO_IMAGE, RM_COPY_FROM_IMAGE, RM_UPDATE, RM_MIPMAP, RM_WRITE_BUFFER, RM_WRITE_IMAGE, RM_EXECUTE } kind;
	uint64_t from, to;
	union {
		rm_VkBufferCopy bytes;
		rm_VkBufferImageCopy texels;
		struct { uint64_t offset, size, content[3]; } update;
		struct { uint32_t from_level, filter; rm_VkImageSubresourceLayers to; } mipmap;
	};
};

struct rm_use {
	uint64_t type, handle;
};

// What a command buffer holds.
struct rm_recording {
	struct rm_command *commands;
	struct rm_use *uses;
	uint32_t command_count, command_room, use_count, use_room;
	uint32_t recent[64]; // indices of uses, by a hash, to pass over repeats
	bool lost;           // there was no memory for some
};

// Vulkan's rules keep an object alive while a call names it, so a pointer to one needs no lock.
struct rm_object {
	struct rm_object *next;
	struct rm_below *below;
	uint64_t handle;
	uint32_t type;
	_Atomic uint32_t copies; // that have been recorded into it
	bool exposed;            // shaders or another process may write it
	_Atomic bool written;    // by a command
	union {
		struct { uint64_t size; bool cached; _Atomic bool was_mapped; struct rm_mapping *mapping; } memory; // only if the host can map it
		struct { uint64_t size, memory, offset; bool only_copied; } buffer;
		struct { uint32_t format, layers; rm_VkExtent3D extent; } image;
		struct { uint64_t pool; struct rm_recording *recorded; } commands;
		struct { rm_VkDescriptorUpdateTemplateEntry *entries; uint32_t count; } update; // a template
	};
};

// The lock is held to map or unmap the memory, and while the layer reads it.
struct rm_mapping {
	pthread_mutex_t lock;
	const unsigned char *start; // null unless the program has it mapped
	uint64_t offset, size;
};

// Adds an object. It returns null for a handle of 0, or for want of memory.
struct rm_object *rm_remember(struct rm_below *below, uint32_t type, uint64_t handle);
struct rm_object *rm_find(struct rm_below *below, uint32_t type, uint64_t handle);
// Forgets an object if it is known, and a command pool's buffers.
void rm_forget(struct rm_below *below, uint32_t type, uint64_t handle);
void rm_forget_device(struct rm_below *below);

// Returns what a command buffer holds, or null. It takes no lock if this thread's last call was for the same.
struct rm_recording *rm_recording(void *commands);
// Says that a command buffer uses an object, which may be 0.
void rm_note_use(void *commands, uint32_t type, uint64_t handle);
// Follows the making of an object that is only counted, which is 0 if that failed.
void rm_note_made(void *device, uint32_t type, uint64_t made, const void *info);

// The first word of some content. The other two are its hash.
enum { RM_UNREAD, RM_ZEROS, RM_HASHED };

// Rows of bytes, in slices.
struct rm_rows {
	uint64_t size, count, pitch, slices, slice_pitch;
};

// Gives the content of rows in the host's memory, in three words.
void rm_hash_rows(const unsigned char *start, bool cached, const struct rm_rows *rows, void *content);
// Shows rows in a buffer to a function, if they can be read.
typedef void rm_reader(const unsigned char *start, bool cached, const struct rm_rows *rows, void *context);
void rm_read_staged(struct rm_object *buffer, uint64_t offset, const struct rm_rows *rows, rm_reader *read, void *context);

struct rm_block {
	uint32_t width, height, bytes;
};

// Returns a format's block of texels. It has no bytes if the format is unknown, or has several planes or aspects.
struct rm_block rm_format_block(uint32_t format);

static inline uint64_t rm_blocks_in(uint64_t texels, uint32_t side) { return (texels + side - 1) / side; }

#endif
