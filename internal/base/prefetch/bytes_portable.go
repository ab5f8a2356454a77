//go:build (!amd64 && !arm64) || purego

package prefetch

// Bytes does nothing on this machine.
func Bytes(_, _ uintptr) {}
