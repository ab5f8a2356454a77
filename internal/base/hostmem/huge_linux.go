package hostmem

import "golang.org/x/sys/unix"

// preferHuge is for memory that is about to be filled, where a fault for each
// small page costs several times the copy. A kernel that declines loses only speed.
func preferHuge(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
