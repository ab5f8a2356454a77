//go:build !vma

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "bench: built without VMA; run `make bench` or bench/run.sh")
	os.Exit(2)
}
