// The operating system's handles on shared memory: file descriptors, or on Windows, HANDLEs.
#ifndef RESMGR_HANDLE_H
#define RESMGR_HANDLE_H

#include <stdint.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static inline _Bool copy_handle(uintptr_t handle, uintptr_t *out) {
	HANDLE self = GetCurrentProcess();
	return DuplicateHandle(self, (HANDLE)handle, self, (HANDLE *)out, 0, FALSE, DUPLICATE_SAME_ACCESS);
}

static inline void close_handle(uintptr_t handle) { CloseHandle((HANDLE)handle); }

// These are for file descriptors, which no driver has here.
static inline void keep_from_children(int fd) {}
static inline void close_refused(uintptr_t copy, uintptr_t original) { close_handle(copy); }

#else
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static inline _Bool copy_handle(uintptr_t handle, uintptr_t *out) {
	int fd = handle > INT_MAX ? -1 : fcntl(handle, F_DUPFD_CLOEXEC, 0);
	*out = fd;
	return fd >= 0;
}

static inline void close_handle(uintptr_t handle) { close(handle); }

static inline void keep_from_children(int fd) { fcntl(fd, F_SETFD, FD_CLOEXEC); }

// Vulkan leaves a descriptor open if it cannot import it, but lavapipe closes it. By now its number may be another file's.
static inline void close_refused(uintptr_t copy, uintptr_t original) {
	struct stat a, b;
	if (!fstat(copy, &a) && !fstat(original, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino) close(copy);
}
#endif

#endif
