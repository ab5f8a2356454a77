package suballoc

import (
	"math"
	"math/rand/v2"
	"testing"
)

// holed returns a block with free ranges of 30 bytes at 0, 10 at 40, 20 at 70
// and 30 at 100. Its last allocation ended at 60.
func holed(t *testing.T, fit Fit) *FreeList {
	f := NewFreeList(130, fit)
	var r [8]Range
	for i, size := range []uint64{30, 10, 10, 10, 10, 20, 10, 30} {
		r[i] = mustAlloc(t, f, size, 1)
	}
	mustFree(t, f, r[3])
	mustAlloc(t, f, 10, 1)
	for _, i := range []int{0, 2, 5, 7} {
		mustFree(t, f, r[i])
	}
	return f
}

func TestEachFitFollowsItsRule(t *testing.T) {
	for fit, want := range map[Fit][5]uint64{
		FirstFit: {0, 10, 70, 100, 20},
		BestFit:  {40, 70, 0, 100, 20},
		NextFit:  {70, 80, 100, 0, 20},
	} {
		f := holed(t, fit)
		for i, size := range []uint64{10, 10, 20, 20, 10} {
			if r := mustAlloc(t, f, size, 1); r.Offset != want[i] {
				t.Errorf("fit %d: request %d is at %d, want %d", fit, i, r.Offset, want[i])
			}
		}
	}
}

func TestUnknownFitIsEmptyAndSaysWhy(t *testing.T) {
	for _, f := range []*FreeList{NewFreeList(100, -1), NewFreeList(100, NextFit+1)} {
		if mustRefuse(t, f, 1, 1); f.Validate() == nil {
			t.Error("no error")
		}
	}
}

func TestTreeStaysShallowWhenRangesComeInOrder(t *testing.T) {
	const n = 1 << 14
	for _, fit := range []Fit{FirstFit, BestFit} {
		f := NewFreeList(n<<16, fit)
		for range n {
			mustAlloc(t, f, 4096, 1<<16)
		}
		mustValidate(t, f)
		var height func(i uint32) int
		height = func(i uint32) int {
			if i == 0 {
				return 0
			}
			return 1 + max(height(f.tree.branches[i].child[0]), height(f.tree.branches[i].child[1]))
		}
		if h := height(f.tree.root); f.Stats().FreeRanges != n || h > 3*14 {
			t.Errorf("fit %d: %d free ranges lie %d deep", fit, f.Stats().FreeRanges, h)
		}
		if zeros := f.tree.branches[f.tree.root].best.zeros; zeros >= 16 {
			t.Errorf("fit %d: a search for 64 KiB alignment would enter the tree, whose best is 2^%d", fit, zeros)
		}
	}
}

func TestFreeListValidateFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(f *FreeList, root *branch){
		"used":    func(f *FreeList, _ *branch) { f.block.used++ },
		"no tree": func(f *FreeList, _ *branch) { f.tree.root = 0 },
		"order":   func(f *FreeList, _ *branch) { f.tree.byLength = true },
		"cycle":   func(f *FreeList, root *branch) { root.child[0] = f.tree.root },
		"owner":   func(f *FreeList, root *branch) { f.branchOf[root.node] = 0 },
		"length":  func(_ *FreeList, root *branch) { root.length-- },
		"summary": func(_ *FreeList, root *branch) { root.best.length++ },
		"rank":    func(_ *FreeList, root *branch) { root.rank = 0 },
	} {
		f := holed(t, FirstFit)
		mustValidate(t, f)
		if damage(f, &f.tree.branches[f.tree.root]); f.Validate() == nil {
			t.Errorf("%s: not found", name)
		}
	}
}

// BenchmarkChurn frees a random one of 1,000 ranges of 64 B to 64 KiB, and
// allocates another. Linear frees the oldest instead.
func BenchmarkChurn(b *testing.B) {
	for _, name := range []string{"TLSF", "FirstFit", "BestFit", "NextFit", "Linear"} {
		b.Run(name, func(b *testing.B) {
			rng, a := rand.New(rand.NewPCG(1, 1)), anySize[name](32<<20)
			var live [1000]Range
			for i := range live {
				live[i] = mustAlloc(b, a, 64, 16)
			}
			ops := make([]struct{ slot, size uint32 }, 100*len(live))
			for i := range ops {
				ops[i].slot, ops[i].size = uint32(i%len(live)), uint32(64*math.Exp2(10*rng.Float64()))
				if name != "Linear" {
					ops[i].slot = uint32(rng.IntN(len(live)))
				}
			}
			for i := 0; b.Loop(); i++ {
				op := ops[i%len(ops)]
				mustFree(b, a, live[op.slot])
				live[op.slot] = mustAlloc(b, a, uint64(op.size), 16)
			}
		})
	}
}
