//go:build vma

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

var sections = []section{
	{"speed", "nanoseconds to free one range and allocate another", speed},
	{"latency", "the 99.9th percentile of one free and allocate, in nanoseconds", latency},
	{"packing", "the smallest block that completes a trace, over its peak live bytes", packing},
	{"buffers", "nanoseconds to release one buffer and create another on Vulkan, with 10,000 live.\n" +
		"VMA makes a VkBuffer for each; resmgr does only with SeparateBuffers, and by default makes no driver call for one", buffers},
}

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
