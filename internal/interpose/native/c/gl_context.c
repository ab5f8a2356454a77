// The calls of GLX and EGL, and what each thread knows of its context.
#include "gl.h"

#ifdef RM_GL
#include <stdio.h>
#include <string.h>

enum {
	GL_MAX_TEXTURE_SIZE = 0x0D33,
	GL_RENDERER = 0x1F01,
	GL_VERSION = 0x1F02,
	GL_EXTENSIONS = 0x1F03,
};

static _Thread_local struct rm_gl_context current;
// The functions in current are those beside this one, as they were when so many contexts had been made.
static _Thread_local const void *found_beside;
static _Thread_local unsigned found_at;
static _Atomic unsigned contexts_made;

struct rm_gl_context *rm_gl_current(void) { return current.handle ? &current : NULL; }

int32_t rm_gl_integer(const struct rm_gl_context *context, uint32_t name) {
	int32_t value = 0;
	context->get_integers(name, &value);
	return value;
}

// Before EGL 1.5, eglGetProcAddress need not know the core functions.
void *rm_gl_find(const struct rm_gl_context *context, const char *name) {
	void *found = context->get_proc ? context->get_proc(name) : NULL;
	return found ? found : rm_gl_behind(name);
}

static bool find_functions(const void *make_current) {
	if (found_beside != make_current || found_at != contexts_made) {
		found_beside = make_current, found_at = contexts_made;
		void *(*get_proc)(const char *) = rm_gl_beside(make_current, current.egl ? "eglGetProcAddress" : "glXGetProcAddressARB");
		current.get_proc = get_proc;
		current.get_error = rm_gl_find(&current, "glGetError");
		current.get_string = rm_gl_find(&current, "glGetString");
		current.get_integers = rm_gl_find(&current, "glGetIntegerv");
		current.get_unit_integers = get_proc ? get_proc("glGetIntegerIndexedvEXT") : NULL;
		current.insert_message = get_proc ? get_proc("glDebugMessageInsert") : NULL;
	}
	return current.get_error && current.get_string && current.get_integers;
}

// Only for versions before 3, since a core profile has no such string.
static bool has_extension(const char *end_of_name) {
	const char *all = current.get_string(GL_EXTENSIONS);
	return all && strstr(all, end_of_name);
}

static bool learn_version(void) {
	const char *text = current.get_string(GL_VERSION);
	unsigned major, minor;
	if (!text || sscanf(text + strcspn(text, "0123456789"), "%2u.%1u", &major, &minor) != 2) return false;
	current.es = strncmp(text, "OpenGL ES", 9) == 0;
	current.version = (int)(major * 10 + minor);
	current.has_row_length = !current.es || current.version >= 30 || has_extension("_unpack_subimage");
	current.has_unpack_buffer = current.version >= (current.es ? 30 : 21) || has_extension("_pixel_buffer_object");
	return true;
}

// Returns the renderer's name, or null.
static const char *switch_context(struct rm_gl_call *call, bool egl) {
	uint64_t *words = call->words, handle = words[W_NAME];
	// GLX cannot release a context of EGL's, nor the other way round.
	if (!handle && egl != current.egl) return NULL;
	words[W_DONE] = true;
	rm_gl_park_error(current.handle, current.error);
	current.handle = current.error = current.proven = 0;
	current.egl = egl;
	if (!handle || !find_functions(call->real) || !learn_version()) return NULL;
	current.handle = handle;
	current.error = rm_gl_unpark_error(handle);
	words[W_FLAGS] = current.es;
	words[W_SIZE] = (uint64_t)rm_gl_integer(&current, GL_MAX_TEXTURE_SIZE);
	return current.get_string(GL_RENDERER);
}

uint64_t rm_gl_context_call(struct rm_gl_call *call) {
	enum rm_gl_op op = call->function->op;
	bool egl = call->function->name[0] == 'e';
	uint64_t *words = call->words;
	if (op == OP_DESTROY || op == OP_TERMINATE) {
		// Told first: afterwards another thread may be given the same handle.
		words[W_DONE] = true;
		rm_gl_send(call, 0, NULL, 0);
		return rm_gl_pass(call);
	}
	uint64_t result = rm_gl_pass(call);
	RM_TIMED;
	const char *renderer = NULL;
	if (op == OP_SWAP) {
		words[W_DONE] = !egl || (uint32_t)result;
	} else if (op == OP_CREATE && result) {
		words[W_DONE] = true, words[W_NAME] = result;
		contexts_made++;
		rm_gl_unpark_error(result);
	} else if (op == OP_CURRENT && (uint32_t)result) {
		renderer = switch_context(call, egl);
	}
	rm_gl_send(call, 0, renderer, renderer ? strlen(renderer) : 0);
	return result;
}
#endif
