// Prints a stack as probe.c does. It asks Go's runtime, since backtrace() cannot leave C's stack.
package main

// #include <stdlib.h>
// void probe(const char *label);
import "C"

import (
	"fmt"
	"runtime"
)

//go:noinline
func create() {
	returns := make([]uintptr, 8)
	n := runtime.Callers(1, returns) // @main.create
	fmt.Print("stack go")
	for _, ret := range returns[:n] {
		fmt.Print(" ", ret)
	}
	fmt.Println()
}

func main() {
	C.probe(C.CString("modules"))
	create() // @main.main
}
