//go:build vma

package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// A scenario is one row of a timed table.
type scenario struct {
	workload
	live     int
	warmUp   int // untimed replacements after the fill
	roundOps int
}

const rounds = 9

var scenarios = []scenario{
	{bestCase, 1_000, 100_000, 50_000},
	{bestCase, 10_000, 100_000, 50_000},
	{bestCase, 100_000, 300_000, 200_000},
	{bestCase, 1_000_000, 1_000_000, 100_000},
	{mixed, 1_000, 100_000, 20_000},
	{mixed, 10_000, 50_000, 10_000},
	{mixed, 100_000, 100_000, 10_000},
	{mixed, 1_000_000, 1_000_000, 50_000},
}

// patience bounds a contender's warm-up. With mixed alignments VMA's time for
// an op grows with the ranges live, and a million would take it minutes.
const patience = 3 * time.Second

// samples holds each contender's figure for every round; none if it ran out of patience.
type samples [len(contenders)][]float64

// A measure plays ops on contender who's player, and returns a figure.
type measure func(who int, p player, ops []op) (float64, error)

// interleave measures every contender on one stretch of the trace, then every
// contender on the next, so that the machine's changing load falls on all
// alike. They take turns to go first.
func (s scenario) interleave(m measure) (got samples, err error) {
	t := s.trace(s.live, s.warmUp+rounds*s.roundOps, 1)
	untimed, timed := t.ops[:s.live+s.warmUp], t.ops[s.live+s.warmUp:]
	var players [len(contenders)]player
	var ready []int
	for who, newPlayer := range contenders {
		if players[who], err = newPlayer(2*t.peak, s.live); err != nil {
			return got, err
		}
		defer players[who].close()
		if ok, err := warmUp(players[who], untimed); err != nil {
			return got, err
		} else if ok {
			ready = append(ready, who)
		}
	}
	runtime.GC() // or the warm-up's garbage is collected during a round
	for round := range rounds {
		for turn := range ready {
			who := ready[(round+turn)%len(ready)]
			figure, err := m(who, players[who], timed[round*s.roundOps:][:s.roundOps])
			if err != nil {
				return got, err
			}
			got[who] = append(got[who], figure)
		}
	}
	return got, nil
}

// warmUp reports whether p played all of ops within patience.
func warmUp(p player, ops []op) (bool, error) {
	var total time.Duration
	for chunk := range slices.Chunk(ops, 1000) {
		took, err := p.play(chunk)
		if total += took; err != nil || total > patience {
			return false, err
		}
	}
	return true, nil
}

const comparisonHeader = "workload\tlive\tsuballoc\tVMA\tratio\tVMA min-time\tratio\t"

// comparison is the cells under comparisonHeader, from each contender's best round.
func (s scenario) comparison(got samples) string {
	cells := fmt.Sprintf("%s\t%d\t", s.name, s.live)
	for who, figures := range got {
		figure, ratio := "too slow", "-"
		if len(figures) > 0 {
			figure = fmt.Sprintf("%.0f", slices.Min(figures))
			if len(got[ours]) > 0 {
				ratio = fmt.Sprintf("%.2f×", slices.Min(figures)/slices.Min(got[ours]))
			}
		}
		cells += figure + "\t"
		if who != ours {
			cells += ratio + "\t"
		}
	}
	return cells
}

func (s scenario) String() string { return fmt.Sprintf("%s, %d live", s.name, s.live) }
