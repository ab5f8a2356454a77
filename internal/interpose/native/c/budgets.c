// What the process knows of its budgets: the target's limits from its environment, and the rest from the ring.
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ring.h"
#include "stream.h"

static bool enforcing;
static uint64_t limits[2], reserved[2];
static _Atomic uint64_t changes = 1, changes_counted;

__attribute__((constructor)) static void start(void) {
	const char *text = getenv("RESMGR_RUN_ENFORCE");
	enforcing = text && sscanf(text, "%" SCNu64 " %" SCNu64 " %" SCNu64 " %" SCNu64, &limits[0], &reserved[0], &limits[1], &reserved[1]) == 4;
	pthread_atfork(NULL, NULL, rm_use_changed); // a child has a ring of its own
}

bool rm_enforcing(void) { return enforcing; }

void rm_use_changed(void) { changes++; }

bool rm_budgets_stale(void) { return changes != changes_counted; }

void rm_ask_budgets(const char *gpu, uint64_t size) {
	uint64_t before = changes;
	RM_SEND(".budget", RM_ASK, gpu, gpu ? strlen(gpu) : 0, size);
	changes_counted = before;
}

void rm_budgets(struct rm_budget *vram, struct rm_budget *ram) {
	struct rm_shared *s = rm_ring();
	*vram = (struct rm_budget){limits[0], limits[0] ? limits[0] - reserved[0] : 0, limits[0], s ? s->used[0] : 0};
	*ram = (struct rm_budget){limits[1], limits[1] ? limits[1] - reserved[1] : 0, limits[1], s ? s->used[1] : 0};
	uint64_t lease = s ? s->lease : 0;
	if (lease && (!vram->allowed || lease < vram->allowed)) vram->allowed = vram->size = lease;
}

void rm_freed(void) {
	RM_SEND(".freed", 0, NULL, 0, 0);
	rm_use_changed();
}
