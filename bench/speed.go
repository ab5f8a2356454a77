//go:build vma

package main

import (
	"fmt"
	"io"
	"runtime"
)

func speed(table io.Writer) error {
	fmt.Fprintln(table, comparisonHeader+"Go allocs/op\t")
	for _, s := range scenarios {
		var mallocs uint64
		var before, after runtime.MemStats
		got, err := s.interleave(func(who int, p player, ops []op) (float64, error) {
			runtime.ReadMemStats(&before)
			took, err := p.play(ops)
			runtime.ReadMemStats(&after)
			if who == ours {
				mallocs += after.Mallocs - before.Mallocs
			}
			return float64(took) / float64(len(ops)), err
		})
		if err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		fmt.Fprintf(table, "%s%.2g\t\n", s.comparison(got), float64(mallocs)/float64(rounds*s.roundOps))
	}
	return nil
}
