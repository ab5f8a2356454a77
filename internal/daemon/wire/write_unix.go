//go:build unix

package wire

import "syscall"

// writeNow returns how much a socket took without waiting. A failure is left for the write that waits to find.
func writeNow(fd uintptr, p []byte) int {
	n, _ := syscall.Write(int(fd), p)
	return max(n, 0)
}
