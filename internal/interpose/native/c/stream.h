// The stream of events from a watched process to `resmgr run`. Package stream is its other end.
#ifndef RM_STREAM_H
#define RM_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RM_EXPORT __attribute__((visibility("default")))

enum {
	RM_STACK = 1, // the event has its caller's stack
	RM_ASK = 2,   // it is a question, which has the stack too, and waits for the answer
};

// Sends one event: the name of an API's function, or another name that starts with a dot, up to 255 words, and a
// text, which may be null. Any thread may call it, and errno stays. It returns false only for a question that was
// answered with no: without a listener all is allowed, and nothing waits for more than a second.
bool rm_send(const char *call, unsigned flags, const char *text, size_t text_len, const uint64_t *words, size_t count);

#define RM_SEND(call, flags, text, text_len, ...) \
	rm_send(call, flags, text, text_len, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / 8)

// One of the run's two budgets. Where there is no bound, its figure is 0.
struct rm_budget {
	uint64_t limit;   // the target's, under --enforce
	uint64_t allowed; // that less what the target reserves, or the lease if that is lower
	uint64_t size;    // the lease if it is what is allowed, and else the limit
	uint64_t used;
};

// Reports whether --enforce is on.
bool rm_enforcing(void);
// Gives the budgets as they were last heard of, and does not wait.
void rm_budgets(struct rm_budget *vram, struct rm_budget *ram);
// Says that the program reads its budget, and waits until every event so far is counted. gpu is null for the
// one that it has opened, and the size may be 0.
void rm_ask_budgets(const char *gpu, uint64_t size);
// Reports whether rm_ask_budgets has not been called yet, or not since rm_use_changed.
bool rm_budgets_stale(void);
// It is to be called after an event that takes memory.
void rm_use_changed(void);
// It is to be called once the driver has freed memory whose end this thread has told of. Until then that counts against the lease.
void rm_freed(void);

// RM_TIMED adds the rest of its block to the time spent in the interposers, in a build with RM_TIMING. Blocks may nest,
// and none may hold the call that is being passed on.
#ifdef RM_TIMING
uint64_t rm_timer_start(void);
void rm_timer_stop(const uint64_t *started);
#define RM_TIMED __attribute__((cleanup(rm_timer_stop))) const uint64_t rm_started = rm_timer_start()
#else
#define RM_TIMED ((void)0)
#endif

#endif
