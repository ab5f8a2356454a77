// Makes records of events.
#define _GNU_SOURCE
#include "stream.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "ring.h"
#include "stack.h"

enum { MOST_WORDS = 255, MOST_CALL = 63, MOST_TEXT = 4096 };

// A record goes on with its words, its return addresses, the call's name and the text.
struct record {
	uint32_t size, thread;
	uint8_t flags, words, frames, call;
	uint32_t text;
	uint64_t nanos;
	uint64_t rest[MOST_WORDS + RM_MOST_FRAMES + (MOST_CALL + MOST_TEXT) / 8 + 1];
};

static _Thread_local uint32_t thread;

static void forked(void) { thread = 0; }

__attribute__((constructor)) static void start(void) { pthread_atfork(NULL, NULL, forked); }

bool rm_send(const char *call, unsigned flags, const char *text, size_t text_len, const uint64_t *words, size_t count) {
	RM_TIMED;
	int saved = errno;
	bool allowed = true;
	if (rm_ring()) {
		struct record r;
		if (!thread) {
			thread = (uint32_t)syscall(SYS_gettid);
			RM_SEND(".process", 0, program_invocation_short_name, strlen(program_invocation_short_name), 0);
		}
		r.thread = thread;
		r.flags = (uint8_t)flags;
		r.words = (uint8_t)(count < MOST_WORDS ? count : MOST_WORDS);
		r.frames = flags & (RM_STACK | RM_ASK) ? rm_take_stack(r.rest + r.words) : 0;
		r.call = (uint8_t)strnlen(call, MOST_CALL);
		r.text = (uint32_t)(!text ? 0 : text_len < MOST_TEXT ? text_len : MOST_TEXT);
		r.nanos = rm_nanos();
		if (r.words) memcpy(r.rest, words, r.words * sizeof *words);
		char *end = mempcpy(r.rest + r.words + r.frames, call, r.call);
		if (r.text) end = mempcpy(end, text, r.text);
		while ((end - (char *)&r) % 8) *end++ = 0;
		r.size = (uint32_t)(end - (char *)&r);
		allowed = rm_ring_write(&r, r.size, flags & RM_ASK);
	}
	errno = saved;
	return allowed;
}

#ifdef RM_TIMING
static _Thread_local unsigned timers;

uint64_t rm_timer_start(void) { return timers++ ? 0 : rm_nanos(); }

void rm_timer_stop(const uint64_t *started) {
	struct rm_shared *s = --timers ? NULL : rm_ring();
	if (s) s->own_ns += rm_nanos() - *started;
}
#endif
