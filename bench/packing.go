//go:build vma

package main

import (
	"errors"
	"fmt"
	"io"
)

func packing(table io.Writer) error {
	fmt.Fprintln(table, "workload\tlive\tsuballoc\tVMA\tsuballoc needs\tVMA min-time\tsuballoc needs\t")
	for _, w := range workloads {
		// One unlucky request decides a small trace, so those are averaged over more seeds.
		for _, c := range []struct{ live, seeds int }{{1_000, 8}, {10_000, 1}} {
			var mean [len(contenders)]float64
			for seed := range c.seeds {
				t := w.trace(c.live, 10*c.live, uint64(seed))
				for who, newPlayer := range contenders {
					size, err := smallestBlock(newPlayer, t)
					if err != nil {
						return fmt.Errorf("%s, %d live: %w", w.name, c.live, err)
					}
					mean[who] += float64(size) / float64(t.peak) / float64(c.seeds)
				}
			}
			more := func(who int) float64 { return 100 * (mean[ours]/mean[who] - 1) }
			fmt.Fprintf(table, "%s\t%d\t%.3f\t%.3f\t%+.1f%%\t%.3f\t%+.1f%%\t\n", w.name, c.live,
				mean[ours], mean[vmaDefault], more(vmaDefault), mean[vmaMinTime], more(vmaMinTime))
		}
	}
	return nil
}

// smallestBlock bisects to within 0.2% of t's peak. A block's size changes
// where ranges land, so a smaller one may yet complete t by luck.
func smallestBlock(newPlayer contender, t trace) (uint64, error) {
	const page = 65536
	fails, completes := t.peak-1, uint64(0)
	for completes == 0 || completes-fails > max(t.peak/500, 2*page) {
		size := (fails + completes) / 2
		if completes == 0 {
			size = fails + t.peak/4
		}
		size += -size % page
		p, err := newPlayer(size, t.live)
		if err != nil {
			return 0, err
		}
		_, err = p.play(t.ops)
		p.close()
		switch {
		case err == nil:
			completes = size
		case errors.Is(err, errFull):
			fails = size
		default:
			return 0, err
		}
	}
	return completes, nil
}
