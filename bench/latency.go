//go:build vma

package main

import (
	"fmt"
	"io"
	"slices"
	"time"
)

func latency(table io.Writer) error {
	fmt.Fprintln(table, comparisonHeader)
	for _, s := range scenarios {
		each := make([]time.Duration, s.roundOps)
		got, err := s.interleave(func(_ int, p player, ops []op) (float64, error) {
			err := p.playEach(ops, each)
			slices.Sort(each)
			return float64(each[len(each)*999/1000]), err
		})
		if err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		fmt.Fprintln(table, s.comparison(got))
	}
	return nil
}
