//go:build !unix

package wire

// writeNow takes nothing, since a write here may wait.
func writeNow(uintptr, []byte) int { return 0 }
