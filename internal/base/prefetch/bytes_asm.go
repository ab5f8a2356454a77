//go:build (amd64 || arm64) && !purego

package prefetch

// Bytes prefetches size bytes at an address. No address can make it fault.
func Bytes(address, size uintptr)
