//go:build !(cgo && unix)

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "bench: it needs cgo and a Unix system")
	os.Exit(2)
}
