package stack

import (
	"runtime"
	"testing"
)

//go:noinline
func record(t *Table) (ID, []uintptr) {
	var tr Trace
	Capture(&tr)
	pcs := make([]uintptr, 64)
	return t.Intern(&tr), pcs[:runtime.Callers(2, pcs)]
}

func inlined(t *Table) (ID, []uintptr) { return record(t) }

func nested(t *Table, n int) (ID, []uintptr) {
	if n == 0 {
		return inlined(t)
	}
	return nested(t, n-1)
}

func TestFramesAgreeWithTheRuntime(t *testing.T) {
	var tab Table
	for _, n := range []int{0, 3, 40} {
		id, pcs := nested(&tab, n)
		got, want := tab.Frames(id), runtime.CallersFrames(pcs)
		if len(got) < min(n+4, depth) {
			t.Fatalf("%d calls deep: only %v", n, got)
		}
		for _, g := range got {
			if w, _ := want.Next(); g.Func != w.Function || g.Line != w.Line {
				t.Errorf("%d calls deep: got %v, want %s:%d", n, g, w.Function, w.Line)
			}
		}
	}
}

func TestEqualStacksShareAnID(t *testing.T) {
	var tab Table
	var ids []ID
	for _, n := range []int{8, 9, 8, 9} { // these differ only beyond the hashed frames
		id, _ := nested(&tab, n)
		ids = append(ids, id)
	}
	if ids[0] != ids[2] || ids[1] != ids[3] || ids[0] == ids[1] {
		t.Errorf("got %v", ids)
	}
}
