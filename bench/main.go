//go:build cgo && unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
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

var cpuProfile = flag.String("cpuprofile", "", "write a CPU profile to this `file`; in buffers, the tag \"side\" is resmgr or VMA")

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

	if err := run(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []section) (err error) {
	if *cpuProfile != "" {
		var file *os.File
		if file, err = os.Create(*cpuProfile); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%s, %s/%s, %d CPUs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, s := range chosen {
		fmt.Printf("\n%s: %s\n", s.name, s.title)
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
		if err := errors.Join(s.run(table), table.Flush()); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: bench/run.sh [FLAG...] [SECTION...]")
	for _, s := range sections {
		fmt.Fprintf(os.Stderr, "  %-9s %s\n", s.name, s.title)
	}
	flag.PrintDefaults()
}
