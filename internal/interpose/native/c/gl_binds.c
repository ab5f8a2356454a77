// Binds and draws, from which package glwatch works out what is used. They come by the thousand in a frame, so the
// driver is asked nothing, they are not counted, and each thread sends them in batches.
#include "gl.h"

#ifdef RM_GL
enum { GL_UNIFORM_BUFFER = 0x8A11 };

// No context has more units than MOST_LISTED, so the driver does not read a longer list.
enum { MOST_CALLS = 126, MOST_LISTED = 256 };

// After the event's first words, each call has two: operation, target and unit; and name and owner.
static _Thread_local struct batch {
	unsigned calls;
	uint64_t words[W_TARGET + 2 * MOST_CALLS];
} batch;

struct bind {
	enum rm_gl_op op;
	uint32_t target, unit, name, owner;
};

static void send(struct batch *b) {
	b->words[W_OP] = OP_BINDS;
	b->words[W_DONE] = true;
	if (b->calls && rm_gl_current()) rm_send(".gl-binds", 0, NULL, 0, b->words, W_TARGET + 2 * b->calls);
	b->calls = 0;
}

void rm_gl_send_binds(void) { send(&batch); }

static inline void add(struct batch *b, struct bind c) {
	uint64_t *words = b->words + W_TARGET + 2 * b->calls;
	words[0] = c.op | (uint64_t)(uint16_t)c.target << 16 | (uint64_t)c.unit << 32;
	words[1] = c.name | (uint64_t)c.owner << 32;
	if (++b->calls == MOST_CALLS) send(b);
}

// What lets the GPU write to an object decides whether that is a duplicate, so it must outlive a kill. And a
// program that has no window may end once it has read its pixels.
static bool urgent(struct bind c) {
	return c.op == OP_BIND_IMAGE || c.op == OP_ATTACH_TEXTURE || c.op == OP_READ || (c.op == OP_BIND_INDEXED && c.target != GL_UNIFORM_BUFFER);
}

void rm_gl_note_bind(const struct rm_gl_function *function, const uint64_t *args) {
	RM_TIMED;
	struct batch *b = &batch;
	struct bind c = {.op = function->op};
	const uint32_t *names = NULL;
	int32_t count = 1;
	// No letter that counts is past the fourth.
	for (int i = 0; i < 4 && i < function->count; i++) {
		char letter = function->letters[i];
		uint32_t arg = (uint32_t)args[i];
		if (letter == 't') c.target = arg;
		if (letter == 'u') c.unit = arg;
		if (letter == 'n') c.name = arg;
		if (letter == 'o') c.owner = arg;
		if (letter == 'c') count = (int32_t)arg;
		if (letter == 'P') names = (const uint32_t *)args[i];
	}
	// Each of the fixed attributes is a unit of its own, by its initial.
	if (c.op == OP_POINTER) c.unit = (uint32_t)function->name[2];
	if (count > MOST_LISTED && c.op != OP_DELETE_ARRAYS && c.op != OP_DELETE_FRAMEBUFFERS) return;
	for (; count > 0; count--, c.unit++) {
		if (names) c.name = *names++;
		add(b, c);
	}
	if (urgent(c)) send(b);
}
#endif
