//go:build (amd64 || arm64) && !purego

package stack

import "runtime"

// Capture fills a zero Trace with the callers of the function that calls it.
// It stops where the chain leaves the goroutine's stack, as under a callback from C.
//
//go:noescape
func Capture(tr *Trace)

// Given calls f, in which Capture gives tr on this goroutine, so that a stack that was taken in C
// needs no argument of its own. Capture must be within 16 calls of f.
//
//go:noescape
func Given(tr *Trace, f func())

// call spares Given the convention for calling a closure.
func call(f func()) { f() } //nolint:unused // the assembly calls it

// givenReturn is the return address by which Capture knows the frame of Given.
var givenReturn uintptr //nolint:unused // the assembly reads it

func init() {
	Given(new(Trace), func() {
		var pcs [1]uintptr
		runtime.Callers(3, pcs[:]) // past Callers, this function and call
		givenReturn = pcs[0]
	})
}
