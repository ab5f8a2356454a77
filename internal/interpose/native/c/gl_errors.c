// Only glGetError says whether the driver took a call, and it forgets what it says. So the shim holds each context's
// error flag in the driver's stead: as there, the first error stays until the program asks.
#include "gl.h"

#ifdef RM_GL
#include <stdatomic.h>
#include <stdio.h>

enum {
	GL_OUT_OF_MEMORY = 0x0505,
	GL_DEBUG_SOURCE_THIRD_PARTY = 0x8249,
	GL_DEBUG_TYPE_ERROR = 0x824C,
	GL_DEBUG_SEVERITY_HIGH = 0x9146,
};

// A driver may have several flags, and a lost context may never run out.
enum { MOST_FLAGS = 8, MOST_PARKED = 64 };

static _Thread_local bool taken_meanwhile; // by a debug callback, in the middle of a call

static struct {
	_Atomic uint64_t handle;
	_Atomic uint32_t error;
} parked[MOST_PARKED];

static void hold(struct rm_gl_context *context, uint32_t error) {
	if (!context->error) context->error = error;
}

void rm_gl_refuse(struct rm_gl_context *context, const char *function) {
	if (context->insert_message && context->version >= (context->es ? 32 : 43)) {
		char text[128];
		snprintf(text, sizeof text, "GL_OUT_OF_MEMORY in %s(past the budget that resmgr enforces)", function);
		context->insert_message(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_ERROR, GL_OUT_OF_MEMORY, GL_DEBUG_SEVERITY_HIGH, -1, text);
	}
	hold(context, GL_OUT_OF_MEMORY);
}

bool rm_gl_failed(struct rm_gl_context *context) {
	int n = 0;
	for (uint32_t error; n < MOST_FLAGS && (error = context->get_error()); n++) hold(context, error);
	return n || taken_meanwhile;
}

void rm_gl_keep_errors(struct rm_gl_context *context) {
	rm_gl_failed(context);
	taken_meanwhile = false;
}

uint32_t rm_gl_get_error(const struct rm_gl_call *call, bool nested, const void *caller) {
	uint32_t error = (uint32_t)rm_gl_pass(call);
	struct rm_gl_context *context = rm_gl_current();
	taken_meanwhile |= nested && error;
	// A debug callback is the program too. A driver that is built on another GL asks about that one.
	if (context && context->error && !(nested && rm_gl_in_driver(caller))) {
		error = context->error;
		context->error = 0;
	}
	return error;
}

void rm_gl_park_error(uint64_t handle, uint32_t error) {
	static _Atomic unsigned oldest; // makes way when all places are taken, as by contexts that are gone
	if (!error) return;
	for (int i = 0; i < MOST_PARKED; i++) {
		if (atomic_compare_exchange_strong(&parked[i].handle, &(uint64_t){0}, handle)) {
			parked[i].error = error;
			return;
		}
	}
	unsigned i = oldest++ % MOST_PARKED;
	parked[i].handle = handle;
	parked[i].error = error;
}

uint32_t rm_gl_unpark_error(uint64_t handle) {
	for (int i = 0; i < MOST_PARKED; i++) {
		if (parked[i].handle != handle) continue;
		uint32_t error = parked[i].error;
		parked[i].handle = 0;
		return error;
	}
	return 0;
}
#endif
