//go:build unix

package hostmem

import "golang.org/x/sys/unix"

func mapPages(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// Munmap fails only for a slice that Mmap did not return.
func unmapPages(b []byte) { _ = unix.Munmap(b) }
