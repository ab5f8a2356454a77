//go:build vma

package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
)

func speed(table io.Writer) error {
	fmt.Fprintln(table, comparisonHeader+"Go allocs/op\t")
	for _, s := range scenarios {
		var mallocs []uint64
		var before, after runtime.MemStats
		got, err := s.interleave(func(who int, p player, ops []op) (float64, error) {
			runtime.ReadMemStats(&before)
			took, err := p.play(ops)
			runtime.ReadMemStats(&after)
			if who == ours {
				mallocs = append(mallocs, after.Mallocs-before.Mallocs)
			}
			return float64(took) / float64(len(ops)), err
		})
		if err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		// The count is the whole process's. The median leaves out the runtime's own strays.
		perOp := "-"
		if slices.Sort(mallocs); len(mallocs) > 0 {
			perOp = fmt.Sprintf("%.2g", float64(mallocs[len(mallocs)/2])/float64(s.roundOps))
		}
		fmt.Fprintf(table, "%s%s\t\n", s.comparison(got), perOp)
	}
	return nil
}
