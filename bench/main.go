//go:build cgo && unix

package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
)

// A section is one table, and has a file of its name. It writes rows whose
// cells each end in a tab.
type section struct {
	name, title string
	run         func(table io.Writer) error
}

var sections = append(vmaSections,
	section{"host", "nanoseconds to allocate and free RAM, beside malloc and Go's heap", hostAllocators},
)

func main() {
	flag.Usage = usage
	flag.Parse()
	chosen := sections
	if flag.NArg() > 0 {
		chosen = nil
	}
	for _, name := range flag.Args() {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			fmt.Fprintf(os.Stderr, "bench: no section is named %q\n", name)
			usage()
			os.Exit(2)
		}
		chosen = append(chosen, sections[i])
	}

	fmt.Printf("%s, %s/%s, %d CPUs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, s := range chosen {
		fmt.Printf("\n%s: %s\n", s.name, s.title)
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
		err := s.run(table)
		table.Flush()
		if err != nil {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", s.name, err)
			os.Exit(1)
		}
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: bench/run.sh [SECTION...]")
	for _, s := range sections {
		fmt.Fprintf(os.Stderr, "  %-9s %s\n", s.name, s.title)
	}
}
