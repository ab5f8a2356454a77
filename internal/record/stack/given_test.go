//go:build (amd64 || arm64) && !purego

package stack

import "testing"

func TestAGivenTraceIsCaptured(t *testing.T) {
	var given Trace
	for i := range given {
		given[i] = uintptr(i + 1)
	}
	var tab Table
	var inside ID
	Given(&given, func() {
		_ = growStack(1000)
		inside, _ = nested(&tab, 3)
	})
	if tab.traces[inside] != given {
		t.Errorf("captured %v", tab.traces[inside])
	}
	if after, _ := nested(&tab, 3); after == inside {
		t.Error("the given trace outlasted the call")
	}
}

// growStack makes the runtime move the goroutine's stack, and the given trace with it.
func growStack(n int) int {
	if n == 0 {
		return 0
	}
	return growStack(n-1) + 1
}
