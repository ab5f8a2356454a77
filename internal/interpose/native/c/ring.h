// The ring of bytes that a process shares with `resmgr run`.
#ifndef RM_RING_H
#define RM_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The start of the file. Package stream has the same layout.
struct rm_shared {
	// The process writes these.
	_Atomic uint64_t head;     // bytes ever written
	_Atomic uint64_t own_ns;   // spent in the interposers
	_Atomic uint32_t doorbell; // rises when it waits, or soon will
	_Atomic uint32_t lost;     // it found the ring full and the reader stalled, and writes no more
	uint32_t pid;
	char gap[36];
	// The reader writes these.
	_Atomic uint64_t tail;     // bytes ever read
	_Atomic uint64_t used[2];  // of vram and ram
	_Atomic uint64_t lease;    // of vram, or 0 if none binds the process
	_Atomic uint32_t progress; // rises while it works
	_Atomic uint32_t refused;  // its answer to the last question
};

// Returns this process's ring, which the first call makes, or null if there is none to write to.
struct rm_shared *rm_ring(void);

// Reads the monotonic clock.
uint64_t rm_nanos(void);

// Appends a record, whose size is a multiple of 8. With ask, it waits for the reader, and returns false if that refuses.
bool rm_ring_write(const void *record, size_t size, bool ask);

#endif
