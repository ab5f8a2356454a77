// The ring is a mapped file, so that what was written outlives a kill, and the program may close every descriptor.
// The mapping holds a lock on the file: by that the reader knows whether the process still runs this program.
#define _GNU_SOURCE
#include "ring.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HEADER = 4096, CAPACITY = 2 << 20, FUTEX_WAIT = 0, FUTEX_WAKE = 1, NAPS = 10, NAP_NS = 100 * 1000 * 1000 };

static char folder[PATH_MAX - 64];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards what follows
static struct rm_shared *_Atomic shared;
static _Atomic bool tried;
static bool stalled; // the reader's progress stood at stalled_at for a second
static uint32_t stalled_at;

// A forked child does not get the mapping, and makes a ring of its own.
static void forked(void) {
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	shared = NULL;
	tried = stalled = false;
}

// It runs at load, since the program may clear its environment, and again for a library that draws in its own constructor.
__attribute__((constructor)) static void find_folder(void) {
	const char *path = getenv("RESMGR_RUN_FOLDER");
	if (!*folder && path && strlen(path) < sizeof folder) {
		strcpy(folder, path);
		pthread_atfork(NULL, NULL, forked);
	}
}

static struct rm_shared *open_ring(void) {
	char making[PATH_MAX], made[PATH_MAX + 16];
	find_folder();
	snprintf(making, sizeof making, "%s/%d.XXXXXX", folder, (int)getpid());
	int fd = *folder ? mkostemp(making, O_CLOEXEC) : -1;
	if (fd < 0) return NULL;
	struct rm_shared *s = MAP_FAILED;
	struct rlimit most;
	// Reserved now, since a write to a hole on a full disk would kill the program, as would a file above its limit.
	if (getrlimit(RLIMIT_FSIZE, &most) == 0 && most.rlim_cur >= HEADER + CAPACITY && flock(fd, LOCK_EX) == 0 &&
	    posix_fallocate(fd, 0, HEADER + CAPACITY) == 0)
		s = mmap(NULL, HEADER + CAPACITY, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (s != MAP_FAILED) {
		madvise(s, HEADER + CAPACITY, MADV_DONTFORK);
		s->pid = (uint32_t)getpid();
	}
	snprintf(made, sizeof made, "%s.%s", making, s == MAP_FAILED ? "failed" : "ring");
	rename(making, made);
	return s == MAP_FAILED ? NULL : s;
}

struct rm_shared *rm_ring(void) {
	if (!tried) {
		pthread_mutex_lock(&lock);
		if (!tried) shared = open_ring();
		tried = true;
		pthread_mutex_unlock(&lock);
	}
	struct rm_shared *s = shared;
	return s && !s->lost ? s : NULL;
}

static void ring_doorbell(struct rm_shared *s) {
	s->doorbell++;
	syscall(SYS_futex, &s->doorbell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

uint64_t rm_nanos(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (uint64_t)t.tv_sec * 1000000000 + (uint64_t)t.tv_nsec;
}

// Waits until the reader has read so far, unless it makes no progress. A nap counts for no more than its length,
// so that the time for which both were suspended is not held against the reader.
static bool await_reader(struct rm_shared *s, uint64_t position) {
	if (stalled && s->progress == stalled_at) return false;
	ring_doorbell(s);
	for (uint64_t idle = 0; idle < (uint64_t)NAPS * NAP_NS;) {
		stalled_at = s->progress;
		if (s->tail >= position) {
			stalled = false;
			return true;
		}
		uint64_t nap = rm_nanos();
		syscall(SYS_futex, &s->progress, FUTEX_WAIT, stalled_at, &(struct timespec){.tv_nsec = NAP_NS}, NULL, 0);
		nap = rm_nanos() - nap;
		idle = s->progress != stalled_at ? 0 : idle + (nap < NAP_NS ? nap : NAP_NS);
	}
	stalled = true;
	return false;
}

bool rm_ring_write(const void *record, size_t size, bool ask) {
	struct rm_shared *s = rm_ring();
	if (!s) return true;
	bool allowed = true;
	pthread_mutex_lock(&lock);
	uint64_t head = s->head, end = head + size;
	// With one event missing, those after it would tell of leaks that are none.
	if (s->lost || (end - s->tail > CAPACITY && !await_reader(s, end - CAPACITY))) {
		s->lost = 1;
	} else {
		char *bytes = (char *)s + HEADER;
		size_t at = head % CAPACITY, first = size < CAPACITY - at ? size : CAPACITY - at;
		memcpy(bytes + at, record, first);
		memcpy(bytes, (const char *)record + first, size - first);
		atomic_store_explicit(&s->head, end, memory_order_release);
		if (ask)
			allowed = !await_reader(s, end) || !s->refused;
		else if (head / (CAPACITY / 4) != end / (CAPACITY / 4))
			ring_doorbell(s);
	}
	pthread_mutex_unlock(&lock);
	return allowed;
}
