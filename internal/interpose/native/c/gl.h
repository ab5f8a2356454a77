// The GL shim. Package glwatch reads its events, and numbers the operations and the words as they are here.
//
// Every hooked function takes integers and pointers only. So one dispatcher serves them all, by the table in
// gl_calls.h, and a hook is a stub that gives it an entry's number.
#ifndef RM_GL_H
#define RM_GL_H

#include <limits.h> // for __GLIBC__

#include "stream.h"

// Elsewhere the library is the Vulkan layer alone.
#if defined(__GLIBC__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
#define RM_GL 1
#endif

enum rm_gl_op {
	OP_CREATE,
	OP_DESTROY,
	OP_TERMINATE,
	OP_CURRENT,
	OP_SWAP,
	OP_LABEL,
	OP_NEW_TEXTURES,
	OP_DELETE_TEXTURES,
	OP_DELETE_BUFFERS,
	OP_DELETE_RENDERBUFFERS,
	OP_IMAGE,
	OP_STORAGE,
	OP_SUBIMAGE,
	OP_MIPMAP,
	OP_VIEW,
	OP_IMPORT_TEXTURE,
	OP_CHANGE_TEXTURE, // in a way that cannot be followed
	OP_EXPOSE_TEXTURE, // to shaders, which may change it at any time
	OP_GET_TEXTURE,    // or with no name and no target, pixels of a framebuffer
	OP_SAMPLES,        // of an upload, for a thumbnail
	OP_BUFFER_DATA,
	OP_BUFFER_STORAGE,
	OP_BUFFER_SUBDATA,
	OP_MAP_BUFFER,
	OP_GET_BUFFER,
	OP_CHANGE_BUFFER,
	OP_RENDERBUFFER,
	OP_BINDS, // a batch of those that follow
	OP_ACTIVE_TEXTURE,
	OP_BIND_TEXTURE,
	OP_BIND_UNIT,
	OP_BIND_IMAGE,
	OP_BIND_BUFFER,
	OP_BIND_INDEXED,
	OP_TEXEL_BUFFER,
	OP_BIND_ARRAY,
	OP_DELETE_ARRAYS,
	OP_ATTRIBUTE,
	OP_POINTER,
	OP_VERTEX_BUFFER,
	OP_ELEMENT_BUFFER,
	OP_BIND_FRAMEBUFFER,
	OP_DELETE_FRAMEBUFFERS,
	OP_ATTACH_TEXTURE,
	OP_ATTACH_RENDERBUFFER,
	OP_DRAW,
	OP_DISPATCH,
	OP_CLEAR,
	OP_BLIT,
	OP_BLIT_NAMED,
	OP_READ,
	// These send no event.
	OP_GET_PROC,
	OP_GET_ERROR,
	OP_GET_INTEGERS,
	OP_GET_INTEGERS64,
	OP_QUERY_RENDERER,
};

enum rm_gl_word {
	W_OP,
	W_DONE, // the driver took the call, or for a question that it is yet to be made
	W_TARGET,
	W_NAME, // a list of names starts here, and takes the place of the other words
	W_OTHER,
	W_LEVEL,
	W_INTERNAL,
	W_WIDTH,
	W_HEIGHT,
	W_DEPTH,
	W_X,
	W_Y,
	W_Z,
	W_FORMAT,
	W_TYPE,
	W_SAMPLES,
	W_SIZE,
	W_FLAGS,
	W_UPLOADED, // bytes
	W_CONTENT,  // an rm_gl_content
	W_HASH_HIGH,
	W_HASH_LOW,
	// These are not sent.
	W_DATA,
	W_UNIT,
	W_IGNORED,
	W_COUNT,
};

enum rm_gl_content { CONTENT_UNKNOWN, CONTENT_HASHED, CONTENT_ZEROS };

enum { RM_GL_MOST_ARGS = 15, RM_GL_MOST_EXPORTS = 512, RM_GL_STUB_BYTES = 16, RM_GL_BATCH_WORDS = 252 };

// A bind that has only one of these, beside a target, takes one word of a batch.
enum rm_gl_sole { SOLE_NONE, SOLE_UNIT, SOLE_NAME, SOLE_OWNER };

struct rm_gl_function {
	const char *name, *letters;
	enum rm_gl_op op;
	uint8_t count; // of its arguments
	// For a bind, which of its first four arguments these are, or 4 for none.
	uint8_t target_at, unit_at, name_at, owner_at, sole_at;
	uint8_t sole; // an rm_gl_sole
	bool brief;   // rm_gl_add_bind is all that it needs
};

// A call on its way to the driver.
struct rm_gl_call {
	const struct rm_gl_function *function;
	void *real;
	uint64_t args[RM_GL_MOST_ARGS], words[W_COUNT];
};

// What is known of the context that is current on a thread.
struct rm_gl_context {
	uint64_t handle; // 0 for none
	bool egl, es;
	int version; // 45 for 4.5
	bool has_row_length, has_unpack_buffer;
	uint32_t proven; // a bit for each target that the driver has been seen to know
	uint32_t error;  // taken from the driver, or made up, and owed to the program
	void *(*get_proc)(const char *name);
	uint32_t (*get_error)(void);
	const char *(*get_string)(uint32_t name);
	void (*get_integers)(uint32_t name, int32_t *into);
	void (*get_unit_integers)(uint32_t name, uint32_t unit, int32_t *into);
	void (*insert_message)(uint32_t source, uint32_t type, uint32_t id, uint32_t severity, int32_t length, const char *text);
};

// gl_entry.c

// Returns the hooked function of a name, or null.
const struct rm_gl_function *rm_gl_function(const char *name);
// Returns the export of a name, or null.
const void *rm_gl_export(const char *name);
// Returns a hook that passes its calls to real, or real itself if that is null or needs none.
void *rm_gl_hook(const struct rm_gl_function *function, void *real);
bool rm_gl_is_hook(const void *address);
// Makes the call, and returns its result.
uint64_t rm_gl_pass(const struct rm_gl_call *call);
bool rm_gl_send(const struct rm_gl_call *call, unsigned flags, const char *text, size_t text_len);

// gl_lookup.c

// Finds the function that an export stands in front of, and keeps its library loaded.
void *rm_gl_behind(const char *name);
// Finds a function in the library of another, or else in any.
void *rm_gl_beside(const void *other, const char *name);
bool rm_gl_in_driver(const void *address);

// gl_variables.c

// It is to be called before any look-up returns, and costs little unless a library has been loaded since.
void rm_gl_rebind_variables(void);

// gl_context.c

// Returns null if no context is current.
struct rm_gl_context *rm_gl_current(void);
uint64_t rm_gl_context_call(struct rm_gl_call *call);
int32_t rm_gl_integer(const struct rm_gl_context *context, uint32_t name);
// Finds a function of the current context's, or returns null.
void *rm_gl_find(const struct rm_gl_context *context, const char *name);

// gl_binds.c

// One struct, since each variable of a thread's takes a call to find.
extern __attribute__((visibility("hidden"))) _Thread_local struct rm_gl_thread {
	// The frame of the hook that it is in. Calls from below that are the driver's or an overlay's, and are not the
	// program's twice. Unlike a flag, it does not stick when an error handler throws or jumps out of the driver.
	uintptr_t outer_frame;
	// Its batch. After the event's first words, a call has two: operation, target and unit; and name and owner.
	// Or it has one, with its rm_gl_sole in the byte after the operation, and that argument in the unit's place.
	unsigned filled;
	uint64_t words[W_TARGET + RM_GL_BATCH_WORDS];
} rm_gl_thread;

static inline bool rm_gl_batch_full(const struct rm_gl_thread *thread) { return thread->filled > RM_GL_BATCH_WORDS - 2; }

static inline uint64_t rm_gl_argument(const uint64_t *args, uint8_t at) { return (uint32_t)args[at] & -(uint32_t)(at < 4); }

// Returns the call's words: one if sole, and else two. The batch must have room.
static inline uint64_t *rm_gl_add_bind(struct rm_gl_thread *thread, const struct rm_gl_function *f, const uint64_t *args, bool sole) {
	uint64_t *words = thread->words + W_TARGET + thread->filled, start = f->op | (rm_gl_argument(args, f->target_at) & 0xFFFF) << 16;
	if (sole) {
		thread->filled++;
		words[0] = start | f->sole << 8 | rm_gl_argument(args, f->sole_at) << 32;
	} else {
		thread->filled += 2;
		words[0] = start | rm_gl_argument(args, f->unit_at) << 32;
		words[1] = rm_gl_argument(args, f->name_at) | rm_gl_argument(args, f->owner_at) << 32;
	}
	return words;
}

// Adds any call to this thread's batch. Its arguments are those that came in registers.
void rm_gl_note_bind(const struct rm_gl_function *function, const uint64_t *args);
// It comes before any other event of the thread.
void rm_gl_send_binds(void);

// gl_queries.c

// Fills in what the driver makes of a call that gives storage: the levels of its mipmaps, or its count of samples.
// The error flag must be empty. If not made, the call has yet to be.
void rm_gl_query_storage(const struct rm_gl_context *context, struct rm_gl_call *call, bool made);

// gl_errors.c

// Empties the driver's error flag. The program gets the first such error from its next glGetError.
void rm_gl_keep_errors(struct rm_gl_context *context);
// Reports whether the driver has raised an error since rm_gl_keep_errors, and keeps that too.
bool rm_gl_failed(struct rm_gl_context *context);
// Raises GL_OUT_OF_MEMORY, and tells the debug callback too.
void rm_gl_refuse(struct rm_gl_context *context, const char *function);
uint32_t rm_gl_get_error(const struct rm_gl_call *call, bool nested, const void *caller);
// An error that is owed stays with its context while that is not current.
void rm_gl_park_error(uint64_t handle, uint32_t error);
uint32_t rm_gl_unpark_error(uint64_t handle);

// gl_objects.c

uint64_t rm_gl_object_call(struct rm_gl_call *call);

// gl_uploads.c

// These fill in the words about the data of a call that the driver has taken, and so has read too.
void rm_gl_note_pixels(const struct rm_gl_context *context, struct rm_gl_call *call);
void rm_gl_note_bytes(struct rm_gl_call *call);
// Sets W_SIZE to the bytes of a pixel that is fetched, or 0 if it is compressed, and W_FLAGS to whether a whole level is.
void rm_gl_note_fetch(struct rm_gl_call *call);
// Follows the event of a call for which rm_gl_note_pixels has found the content.
void rm_gl_send_samples(const struct rm_gl_context *context, const struct rm_gl_call *call);

// gl_meminfo.c

void rm_gl_get_integers(const struct rm_gl_call *call);
uint64_t rm_gl_query_renderer(const struct rm_gl_call *call);

#endif
