// Counts the GPU memory that the process holds.
#include "kernel.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// The counts lie in a file named for the process, where count.go reads them without cgo.
struct counts {
	int64_t now, peak;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the three below
static struct counts *counts;
static uint64_t *sizes; // of the objects that gem_create made, by handle
static uint32_t capacity;

static void die(const char *what) {
	perror(what);
	abort();
}

static struct counts *open_counts(void) {
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/kernel-%d", getenv("RESMGR_KERNEL_COUNTS"), getpid());
	int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0 || ftruncate(fd, sizeof *counts) != 0) die(path);
	void *mapped = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapped == MAP_FAILED) die(path);
	close(fd);
	return mapped;
}

void count_bytes(int64_t change) {
	pthread_mutex_lock(&lock);
	if (!counts) counts = open_counts();
	counts->now += change;
	if (counts->now > counts->peak) counts->peak = counts->now;
	pthread_mutex_unlock(&lock);
}

uint32_t new_handle(void) {
	static _Atomic uint32_t last;
	return ++last;
}

uint32_t gem_create(uint64_t size) {
	uint32_t handle = new_handle();
	size = round_up(size, 4096);
	pthread_mutex_lock(&lock);
	if (handle >= capacity) {
		sizes = reallocarray(sizes, 2 * handle, sizeof *sizes);
		if (!sizes) die("the table of GEM objects");
		while (capacity < 2 * handle) sizes[capacity++] = 0;
	}
	sizes[handle] = size;
	pthread_mutex_unlock(&lock);
	count_bytes(size);
	return handle;
}

void gem_close(uint32_t handle) {
	int64_t size = 0;
	pthread_mutex_lock(&lock);
	if (handle < capacity) {
		size = sizes[handle];
		sizes[handle] = 0;
	}
	pthread_mutex_unlock(&lock);
	count_bytes(-size);
}

void *map_pages(uint64_t size) {
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	return pages == MAP_FAILED ? NULL : pages;
}
