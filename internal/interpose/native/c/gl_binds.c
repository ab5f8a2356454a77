// Binds and draws, from which package glwatch works out what is used. They come by the thousand in a frame, so the
// driver is asked nothing, they are not counted, and each thread sends them in batches.
#include "gl.h"

#ifdef RM_GL
#include <string.h>

enum { GL_UNIFORM_BUFFER = 0x8A11 };

// No context has more units, so the driver does not read a longer list.
enum { MOST_LISTED = 256 };

_Thread_local struct rm_gl_thread rm_gl_thread;

void rm_gl_send_binds(void) {
	struct rm_gl_thread *t = &rm_gl_thread;
	t->words[W_OP] = OP_BINDS;
	t->words[W_DONE] = true;
	if (t->filled && rm_gl_current()) rm_send(".gl-binds", 0, NULL, 0, t->words, W_TARGET + t->filled);
	t->filled = 0;
}

// Returns the two words of the call that it has added.
static uint64_t *add(const struct rm_gl_function *function, const uint64_t *args) {
	struct rm_gl_thread *t = &rm_gl_thread;
	if (rm_gl_batch_full(t)) rm_gl_send_binds();
	return rm_gl_add_bind(t, function, args, false);
}

// A count and a list stand for a call with each name, or with 0, to the units from the first on.
static void add_list(const struct rm_gl_function *function, const uint64_t *args, const uint64_t *list) {
	int32_t count = (int32_t)list[0];
	const uint32_t *names = (const uint32_t *)list[1];
	if (count > MOST_LISTED && function->op != OP_DELETE_ARRAYS && function->op != OP_DELETE_FRAMEBUFFERS) return;
	for (int32_t i = 0; i < count; i++) {
		uint64_t *words = add(function, args);
		words[0] += (uint64_t)i << 32;
		words[1] |= names ? names[i] : 0;
	}
}

void rm_gl_note_bind(const struct rm_gl_function *function, const uint64_t *args) {
	RM_TIMED;
	enum rm_gl_op op = function->op;
	const char *list = strstr(function->letters, "cP");
	if (list)
		add_list(function, args, args + (list - function->letters));
	else if (op == OP_POINTER) // each of the fixed attributes is a unit of its own, by its initial
		*add(function, args) |= (uint64_t)function->name[2] << 32;
	else
		add(function, args);
	// What lets the GPU write to an object decides whether that is a duplicate, so it must outlive a kill. And a
	// program that has no window may end once it has read its pixels.
	if (op == OP_BIND_IMAGE || op == OP_ATTACH_TEXTURE || op == OP_READ || (op == OP_BIND_INDEXED && (uint32_t)args[0] != GL_UNIFORM_BUFFER))
		rm_gl_send_binds();
}
#endif
