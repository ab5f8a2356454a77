// Allocators walks through the RAM allocators of package host and the ownership
// of package handles, and prints what each does. It needs no GPU.
package main

import "fmt"

func main() {
	for _, step := range []struct {
		title string
		show  func()
	}{
		{"Linear: the fastest, for what is freed all together", linear},
		{"Stack: nested scratch, with clean-ups", stack},
		{"Frame and double frame: for one frame, or two", frames},
		{"Ring: scratch that recycles its oldest", ring},
		{"SlotPool: one size, freed in any order", slotPool},
		{"FreeList: any size, freed in any order", freeList},
		{"Heap: malloc, calloc, realloc and free", heap},
		{"Sources: your own buffer, another allocator, or growth", sources},
		{"Locked: one allocator for many goroutines", locked},
		{"New and Slice: typed memory from any allocator", typed},
		{"Pool and Dense: values of any type, by handle", containers},
		{"Guard: finding corruption", guard},
		{"Ownership: shared, unique and weak", ownership},
		{"Scopes and parents: releasing together", scopes},
		{"A Manager: the ram budget, frames and the report", managed},
	} {
		fmt.Printf("== %s\n", step.title)
		step.show()
		fmt.Println()
	}
}

// check and must stand for a real program's error handling.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// mistake prints the error that a deliberate mistake gives.
func mistake(what string, err error) {
	if err == nil {
		panic(what + " went unnoticed")
	}
	fmt.Printf("%s is an error:\n  %v\n", what, err)
}
