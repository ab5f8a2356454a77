//go:build (amd64 || arm64) && !purego

package stack

// Capture fills a zero Trace with the callers of the function that calls it.
// It stops where the chain leaves the goroutine's stack, as under a callback from C.
//
//go:noescape
func Capture(tr *Trace)
