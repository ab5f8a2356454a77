//go:build !(amd64 || arm64) || purego

package stack

import "runtime"

// Capture fills a zero Trace with the callers of the function that calls it.
func Capture(tr *Trace) { runtime.Callers(3, tr[:]) }

// Given calls f. Only with frame pointers does Capture then give the trace.
func Given(_ *Trace, f func()) { f() }
