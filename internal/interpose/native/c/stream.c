// Makes records of events, with their stacks and the modules that those lie in.
#define _GNU_SOURCE
#include "stream.h"

#include <errno.h>
#include <execinfo.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "ring.h"

enum { MOST_WORDS = 255, MOST_FRAMES = 40, MOST_CALL = 63, MOST_TEXT = 4096 };

// A record goes on with its words, its return addresses, the call's name and the text.
struct record {
	uint32_t size, thread;
	uint8_t flags, words, frames, call;
	uint32_t text;
	uint64_t nanos;
	uint64_t rest[MOST_WORDS + MOST_FRAMES + (MOST_CALL + MOST_TEXT) / 8 + 1];
};

static _Thread_local uint32_t thread;
static _Atomic unsigned long long modules_told; // how many had ever been loaded, when they were last listed
static bool enforcing;
static struct rm_budget budgets[2];

static uint64_t nanos(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (uint64_t)t.tv_sec * 1000000000 + (uint64_t)t.tv_nsec;
}

static void forked(void) {
	thread = 0;
	modules_told = 0;
}

__attribute__((constructor)) static void start(void) {
	const char *limits = getenv("RESMGR_RUN_ENFORCE");
	enforcing = limits && sscanf(limits, "%" SCNu64 " %" SCNu64 " %" SCNu64 " %" SCNu64, &budgets[0].limit,
	                             &budgets[0].reserved, &budgets[1].limit, &budgets[1].reserved) == 4;
	pthread_atfork(NULL, NULL, forked);
}

bool rm_enforcing(void) { return enforcing; }

void rm_budgets(struct rm_budget *vram, struct rm_budget *ram) {
	RM_SEND(".sync", RM_ASK, NULL, 0, 0);
	struct rm_shared *s = rm_ring();
	*vram = budgets[0];
	*ram = budgets[1];
	vram->used = s ? s->used[0] : 0;
	ram->used = s ? s->used[1] : 0;
}

static int tell_module(struct dl_phdr_info *module, size_t size, void *loaded) {
	(void)size;
	*(unsigned long long *)loaded = module->dlpi_adds;
	if (module->dlpi_adds == modules_told) return 1;
	uint64_t low = UINT64_MAX, high = 0;
	for (const ElfW(Phdr) *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++) {
		if (p->p_type != PT_LOAD) continue;
		if (p->p_vaddr < low) low = p->p_vaddr;
		if (p->p_vaddr + p->p_memsz > high) high = p->p_vaddr + p->p_memsz;
	}
	char resolved[PATH_MAX];
	const char *path = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
	if ((*module->dlpi_name != '/') && realpath(path, resolved)) path = resolved;
	RM_SEND(".module", 0, path, strlen(path), module->dlpi_addr, module->dlpi_addr + low, module->dlpi_addr + high);
	return 0;
}

static uint8_t take_stack(uint64_t *into) {
	unsigned long long loaded = 0;
	void *returns[MOST_FRAMES];
	int n = backtrace(returns, MOST_FRAMES);
	dl_iterate_phdr(tell_module, &loaded);
	modules_told = loaded;
	for (int i = 0; i < n; i++) into[i] = (uintptr_t)returns[i];
	return (uint8_t)n;
}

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
		r.frames = flags & RM_STACK ? take_stack(r.rest + r.words) : 0;
		r.call = (uint8_t)strnlen(call, MOST_CALL);
		r.text = (uint32_t)(!text ? 0 : text_len < MOST_TEXT ? text_len : MOST_TEXT);
		r.nanos = nanos();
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

uint64_t rm_timer_start(void) { return timers++ ? 0 : nanos(); }

void rm_timer_stop(const uint64_t *started) {
	struct rm_shared *s = --timers ? NULL : rm_ring();
	if (s) s->own_ns += nanos() - *started;
}
#endif
