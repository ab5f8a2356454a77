//go:build linux && cgo

package soak

/*
#include <malloc.h>

static size_t settle(void) {
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
	malloc_trim(0);
	struct mallinfo2 info = mallinfo2();
	return info.uordblks + info.hblkhd;
#else
	return 0;
#endif
}
*/
import "C"

// settleMalloc has C's heap give its free pages back, and returns the bytes in use
// there, or 0 without a recent glibc. A software driver keeps its VRAM in that heap.
func settleMalloc() uint64 { return uint64(C.settle()) }
