package suballoc_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/suballoc"
)

func TestAllocFitChoosesAsAFreeListDoes(t *testing.T) {
	for _, fit := range []suballoc.Fit{suballoc.FirstFit, suballoc.BestFit} {
		block, list, rng := suballoc.NewTLSF(1<<18), suballoc.NewFreeList(1<<18, fit), rand.New(rand.NewPCG(1, 2))
		var live [][2]suballoc.Range
		for range 5000 {
			if len(live) > 0 && rng.IntN(5) < 2 {
				i := rng.IntN(len(live))
				if block.Free(live[i][0]) != nil || list.Free(live[i][1]) != nil {
					t.Fatal("a free failed")
				}
				live = slices.Delete(live, i, i+1)
				continue
			}
			size, align := rng.Uint64N(1<<rng.IntN(14)), rng.Uint64N(5)*192
			got, ok := block.AllocFit(size, align, fit)
			want, fits := list.Alloc(size, align)
			if ok != fits || got.Offset != want.Offset {
				t.Fatalf("fit %d, %d bytes aligned to %d: %v %v, want %v %v", fit, size, align, got, ok, want, fits)
			}
			if ok {
				live = append(live, [2]suballoc.Range{got, want})
			}
		}
		if err := block.Validate(); err != nil {
			t.Error(err)
		}
	}
}
