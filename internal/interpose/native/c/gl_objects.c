// The calls on textures, buffers and renderbuffers. The driver is asked what is bound, since it may have refused a bind.
#define _GNU_SOURCE
#include "gl.h"

#ifdef RM_GL
#include <string.h>

#include "thumbnail.h"

enum {
	GL_TEXTURE0 = 0x84C0,
	GL_TEXTURE_CUBE_MAP = 0x8513,
	GL_TEXTURE_CUBE_MAP_POSITIVE_X = 0x8515,
	GL_TEXTURE_CUBE_MAP_NEGATIVE_Z = 0x851A,
};

// Less is not worth a finding, nor the wait for a threaded driver's errors. Package glwatch has the same figure.
enum { LEAST_HASHED = 1024, NAMES_PER_EVENT = 240 };

struct target {
	uint32_t target, binding;
	int since; // the version of OpenGL from which it is searched for a texture of unknown target, or 0 for never
};

static const struct target texture_targets[] = {
    {0x0DE1, 0x8069, 0},  // GL_TEXTURE_2D GL_TEXTURE_BINDING_2D
    {0x0DE0, 0x8068, 0},  // GL_TEXTURE_1D GL_TEXTURE_BINDING_1D
    {0x806F, 0x806A, 12}, // GL_TEXTURE_3D GL_TEXTURE_BINDING_3D
    {0x8513, 0x8514, 13}, // GL_TEXTURE_CUBE_MAP GL_TEXTURE_BINDING_CUBE_MAP
    {0x84F5, 0x84F6, 0},  // GL_TEXTURE_RECTANGLE GL_TEXTURE_BINDING_RECTANGLE
    {0x8C18, 0x8C1C, 30}, // GL_TEXTURE_1D_ARRAY GL_TEXTURE_BINDING_1D_ARRAY
    {0x8C1A, 0x8C1D, 30}, // GL_TEXTURE_2D_ARRAY GL_TEXTURE_BINDING_2D_ARRAY
    {0x9009, 0x900A, 40}, // GL_TEXTURE_CUBE_MAP_ARRAY GL_TEXTURE_BINDING_CUBE_MAP_ARRAY
    {0x9100, 0x9104, 0},  // GL_TEXTURE_2D_MULTISAMPLE GL_TEXTURE_BINDING_2D_MULTISAMPLE
    {0x9102, 0x9105, 0},  // GL_TEXTURE_2D_MULTISAMPLE_ARRAY GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY
    {0, 0, 0},
};

static const struct target buffer_targets[] = {
    {0x8892, 0x8894, 0}, // GL_ARRAY_BUFFER GL_ARRAY_BUFFER_BINDING
    {0x8893, 0x8895, 0}, // GL_ELEMENT_ARRAY_BUFFER GL_ELEMENT_ARRAY_BUFFER_BINDING
    {0x8A11, 0x8A28, 0}, // GL_UNIFORM_BUFFER GL_UNIFORM_BUFFER_BINDING
    {0x88EB, 0x88ED, 0}, // GL_PIXEL_PACK_BUFFER GL_PIXEL_PACK_BUFFER_BINDING
    {0x88EC, 0x88EF, 0}, // GL_PIXEL_UNPACK_BUFFER GL_PIXEL_UNPACK_BUFFER_BINDING
    {0x8F36, 0x8F36, 0}, // GL_COPY_READ_BUFFER GL_COPY_READ_BUFFER_BINDING
    {0x8F37, 0x8F37, 0}, // GL_COPY_WRITE_BUFFER GL_COPY_WRITE_BUFFER_BINDING
    {0x8C2A, 0x8C2A, 0}, // GL_TEXTURE_BUFFER GL_TEXTURE_BUFFER_BINDING
    {0x8C8E, 0x8C8F, 0}, // GL_TRANSFORM_FEEDBACK_BUFFER GL_TRANSFORM_FEEDBACK_BUFFER_BINDING
    {0x8F3F, 0x8F43, 0}, // GL_DRAW_INDIRECT_BUFFER GL_DRAW_INDIRECT_BUFFER_BINDING
    {0x90EE, 0x90EF, 0}, // GL_DISPATCH_INDIRECT_BUFFER GL_DISPATCH_INDIRECT_BUFFER_BINDING
    {0x90D2, 0x90D3, 0}, // GL_SHADER_STORAGE_BUFFER GL_SHADER_STORAGE_BUFFER_BINDING
    {0x92C0, 0x92C1, 0}, // GL_ATOMIC_COUNTER_BUFFER GL_ATOMIC_COUNTER_BUFFER_BINDING
    {0x9192, 0x9193, 0}, // GL_QUERY_BUFFER GL_QUERY_BUFFER_BINDING
    {0x80EE, 0x80EF, 0}, // GL_PARAMETER_BUFFER GL_PARAMETER_BUFFER_BINDING
    {0, 0, 0},
};

static const struct target renderbuffer_targets[] = {
    {0x8D41, 0x8CA7, 0}, // GL_RENDERBUFFER GL_RENDERBUFFER_BINDING
    {0, 0, 0},
};

// glTextureStorage names no target. A texture that glCreateTextures did not make got its own by a bind, which most often still holds.
static uint32_t bound_target(const struct rm_gl_context *context, uint32_t name) {
	for (const struct target *t = texture_targets; t->target && !context->es; t++)
		if (t->since && context->version >= t->since && (uint32_t)rm_gl_integer(context, t->binding) == name) return t->target;
	return 0;
}

// Returns null if the call names its object, or has none: a proxy has none.
static const struct target *target_of(const struct rm_gl_call *call, uint32_t *bit) {
	enum rm_gl_op op = call->function->op;
	uint32_t target = (uint32_t)call->words[W_TARGET];
	if (strchr(call->function->letters, 'n')) return NULL;
	if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z) target = GL_TEXTURE_CUBE_MAP;
	const struct target *t = op == OP_RENDERBUFFER ? renderbuffer_targets : op >= OP_BUFFER_DATA ? buffer_targets : texture_targets;
	for (*bit = op == OP_RENDERBUFFER ? 1 : op >= OP_BUFFER_DATA ? 2 : 1 << 20; t->target && t->target != target; t++) *bit <<= 1;
	return t->target ? t : NULL;
}

// Fills in which object a call is about, and reports whether there is one.
static bool identify(struct rm_gl_context *context, struct rm_gl_call *call) {
	uint64_t *words = call->words;
	uint32_t bit;
	const struct target *t = target_of(call, &bit);
	if (!t) {
		if (call->function->op == OP_STORAGE && !words[W_TARGET]) words[W_TARGET] = bound_target(context, (uint32_t)words[W_NAME]);
		return strchr(call->function->letters, 'n');
	}
	int32_t name = 0;
	if (!words[W_UNIT])
		context->get_integers(t->binding, &name);
	else if (context->get_unit_integers)
		context->get_unit_integers(t->binding, (uint32_t)words[W_UNIT] - GL_TEXTURE0, &name);
	words[W_NAME] = (uint32_t)name;
	// Until a target is proven the error flag is empty here, so an error is the query's, and not the program's to see.
	if (!(context->proven & bit) && context->get_error()) return false;
	context->proven |= bit;
	return true;
}

static void send_names(const struct rm_gl_call *call, bool done) {
	RM_TIMED;
	const uint32_t *names = (const uint32_t *)call->words[W_DATA];
	int64_t left = done && names ? (int64_t)call->words[W_SIZE] : 0;
	uint64_t words[W_NAME + NAMES_PER_EVENT];
	words[W_OP] = call->words[W_OP], words[W_DONE] = done, words[W_TARGET] = call->words[W_TARGET];
	const char *event = call->function->name;
	do {
		size_t count = W_NAME;
		for (; left > 0 && count < W_NAME + NAMES_PER_EVENT; left--) words[count++] = *names++;
		rm_send(event, 0, NULL, 0, words, count);
		event = ".gl-more";
	} while (left > 0);
}

static bool gives_storage(enum rm_gl_op op) {
	return op == OP_IMAGE || op == OP_STORAGE || op == OP_MIPMAP || op == OP_BUFFER_DATA || op == OP_BUFFER_STORAGE || op == OP_RENDERBUFFER;
}

// The other calls can at worst make an object's content unknown.
static bool needs_verdict(const struct rm_gl_context *context, const struct rm_gl_call *call) {
	uint32_t bit;
	if (target_of(call, &bit) && !(context->proven & bit)) return true;
	switch (call->function->op) {
	case OP_CHANGE_TEXTURE:
	case OP_EXPOSE_TEXTURE:
	case OP_MAP_BUFFER:
	case OP_CHANGE_BUFFER: return false;
	case OP_BUFFER_SUBDATA: return call->words[W_SIZE] >= LEAST_HASHED;
	default: return true;
	}
}

// Reports whether the call may go on to the driver.
static bool prepare(struct rm_gl_context *context, struct rm_gl_call *call) {
	RM_TIMED;
	if (needs_verdict(context, call)) rm_gl_keep_errors(context);
	if (!rm_enforcing() || !gives_storage(call->function->op)) return true;
	struct rm_gl_call question = *call;
	question.words[W_DONE] = identify(context, &question);
	if (question.words[W_DONE]) rm_gl_query_storage(context, &question, false);
	if (!question.words[W_DONE] || rm_gl_send(&question, RM_ASK, NULL, 0)) return true;
	rm_gl_refuse(context, call->function->name);
	return false;
}

static void send_label(const struct rm_gl_call *call) {
	const char *label = (const char *)call->words[W_DATA];
	int64_t length = (int64_t)call->words[W_SIZE];
	bool terminated = length < 0 || (length == 0 && strcmp(call->function->name, "glLabelObjectEXT") == 0);
	rm_gl_send(call, 0, label, !label ? 0 : terminated ? strlen(label) : strnlen(label, (size_t)length));
}

// An upload's stack is wanted only if it is a repeat, and then only now and again. A place has 24 bits of a hash, and 8
// that count it. Threads that race for one lose a count at worst.
static bool wants_stack(const uint64_t *words) {
	static _Atomic uint32_t seen[4096];
	if (words[W_UPLOADED] < LEAST_HASHED || !words[W_CONTENT]) return false;
	_Atomic uint32_t *place = &seen[(words[W_HASH_LOW] + words[W_NAME]) % 4096];
	uint32_t hash = (uint32_t)words[W_HASH_HIGH] << 8, was = *place;
	uint8_t repeats = (was ^ hash) >> 8 ? 0 : (uint8_t)(was + 1);
	*place = hash | repeats;
	return repeats && !(repeats & (repeats - 1));
}

static void report(struct rm_gl_context *context, struct rm_gl_call *call) {
	RM_TIMED;
	enum rm_gl_op op = call->function->op;
	uint64_t *words = call->words;
	bool taken = !needs_verdict(context, call) || !rm_gl_failed(context);
	if (op == OP_NEW_TEXTURES) {
		send_names(call, taken);
		return;
	}
	if (!(words[W_DONE] = taken && identify(context, call))) {
		rm_gl_send(call, 0, NULL, 0);
		return;
	}
	if (op == OP_LABEL) {
		send_label(call);
		return;
	}
	rm_gl_query_storage(context, call, true);
	if (op == OP_IMAGE || op == OP_SUBIMAGE) {
		rm_gl_note_pixels(context, call);
	} else if (op == OP_GET_TEXTURE) {
		rm_gl_note_fetch(call);
	} else if (op >= OP_BUFFER_DATA && op <= OP_BUFFER_SUBDATA && words[W_DATA]) {
		words[W_UPLOADED] = words[W_SIZE];
		if (words[W_SIZE] >= LEAST_HASHED) rm_gl_note_bytes(call);
	}
	rm_gl_send(call, wants_stack(words) || (gives_storage(op) && op != OP_MIPMAP) ? RM_STACK : 0, NULL, 0);
	if ((op == OP_IMAGE || op == OP_SUBIMAGE) && words[W_CONTENT] && rm_thumbnails()) rm_gl_send_samples(context, call);
}

uint64_t rm_gl_object_call(struct rm_gl_call *call) {
	struct rm_gl_context *context = rm_gl_current();
	enum rm_gl_op op = call->function->op;
	if (!context || (op >= OP_DELETE_TEXTURES && op <= OP_DELETE_RENDERBUFFERS)) {
		// Told first: afterwards another thread may be given the same names.
		send_names(call, context);
		return rm_gl_pass(call);
	}
	if (!prepare(context, call)) {
		rm_gl_send(call, 0, NULL, 0);
		return 0;
	}
	uint64_t result = rm_gl_pass(call);
	report(context, call);
	return result;
}
#endif
