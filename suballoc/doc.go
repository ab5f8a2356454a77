// Package suballoc divides a block of memory into ranges.
//
// A block is the offsets from 0 up to a size; a range is a piece of one. The
// allocators know offsets only and keep their records apart, so the block may
// be GPU memory, a buffer or a file.
//
//   - [TLSF] serves any size and alignment in constant time. Start with it.
//   - [FreeList] places ranges exactly by first, best or next fit.
//   - [Linear] is a stack, a double stack or a ring.
//   - [SlotPool] serves one size.
//   - [Plan] places ranges whose lifetimes are all known beforehand.
//
// Every Free is checked, and a bad one changes nothing: see [ErrBadFree]. Once
// an allocator has grown to its peak number of ranges it makes no Go
// allocation, and its tables hold no pointers for the collector to scan.
//
// The zero value of an allocator has a block of no bytes.
//
// An allocator is not safe for concurrent use, and must not be copied.
// Different allocators may be used from different goroutines.
package suballoc
