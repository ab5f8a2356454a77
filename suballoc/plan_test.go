package suballoc

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func mustPlan(t testing.TB, items []Item) (offsets []uint64, size uint64) {
	t.Helper()
	offsets, size, err := Plan(items)
	if err != nil {
		t.Fatal(err)
	}
	checkPlan(t, items, offsets, size)
	return offsets, size
}

func checkPlan(t testing.TB, items []Item, offsets []uint64, size uint64) {
	t.Helper()
	if len(offsets) != len(items) {
		t.Fatalf("%d offsets for %d items", len(offsets), len(items))
	}
	var top uint64
	for i, a := range items {
		if offsets[i]%max(a.Align, 1) != 0 || offsets[i]+a.Size < a.Size {
			t.Fatalf("item %d, %+v, is at %d", i, a, offsets[i])
		}
		top = max(top, offsets[i]+a.Size)
		for j, b := range items[:i] {
			if a.Start < b.End && b.Start < a.End && offsets[i] < offsets[j]+b.Size && offsets[j] < offsets[i]+a.Size {
				t.Fatalf("%+v at %d overlaps %+v at %d", a, offsets[i], b, offsets[j])
			}
		}
	}
	if size != top {
		t.Fatalf("the size is %d, but the items end at %d", size, top)
	}
}

// renderGraph has n targets, most of them short-lived, over about n/2 passes.
func renderGraph(n int, seed uint64) []Item {
	rng := rand.New(rand.NewPCG(seed, 3))
	items := make([]Item, n)
	for i := range items {
		start := rng.IntN(n/2 + 1)
		items[i] = Item{
			Size:  uint64(1920*1080*4<<rng.IntN(3)) >> (2 * rng.IntN(3)),
			Align: []uint64{0, 12, 256, 4096, 65536}[rng.IntN(5)],
			Start: start, End: start + 1 + rng.IntN(2<<rng.IntN(4)),
		}
	}
	return items
}

func TestPlanFindsTheSmallest(t *testing.T) {
	for name, c := range map[string]struct {
		items []Item
		want  uint64
	}{
		"nothing":          {nil, 0},
		"end meets start":  {[]Item{{8, 1, 0, 1}, {8, 1, 1, 2}}, 8},
		"one shared step":  {[]Item{{8, 1, 0, 2}, {8, 1, 1, 2}}, 16},
		"aligned first":    {[]Item{{100, 1, 0, 3}, {8, 256, 0, 1}}, 108},
		"padding":          {[]Item{{1, 12, 0, 1}, {1, 12, 0, 1}}, 13},
		"extreme steps":    {[]Item{{1, 1, math.MinInt, math.MaxInt}, {2, 1, -5, -4}, {2, 1, 4, 5}}, 3},
		"the largest size": {[]Item{{math.MaxUint64 - 1, 1, 0, 1}, {1, 1 << 63, 0, 1}}, math.MaxUint64},
	} {
		if _, size := mustPlan(t, c.items); size != c.want {
			t.Errorf("%s: %d bytes, want %d", name, size, c.want)
		}
	}
}

func TestPlanNamesTheBadItem(t *testing.T) {
	good := Item{1, 1 << 63, 0, 2}
	for want, bad := range map[string]Item{
		"item 2 has a size of 0":               {0, 1, 0, 1},
		"item 2 is never live: its End, 1,":    {1, 1, 1, 1},
		"item 2 is never live: its End, 0,":    {1, 1, 1, 0},
		"item 2, of 18446744073709551615":      {math.MaxUint64, 1, 1, 2},
		"aligned to 9223372036854775808, does": good,
	} {
		if offsets, size, err := Plan([]Item{good, good, bad}); err == nil || !strings.Contains(err.Error(), want) || offsets != nil || size != 0 {
			t.Errorf("%v, %d, %v; want %q", offsets, size, err, want)
		}
	}
}

func TestPlanRenderGraphs(t *testing.T) {
	for seed := range 30 {
		items := renderGraph(2+2*seed, uint64(seed))
		given := slices.Clone(items)
		offsets, size := mustPlan(t, items)
		if again, _ := mustPlan(t, items); !slices.Equal(offsets, again) || !slices.Equal(items, given) {
			t.Fatalf("seed %d: the plan or the items changed", seed)
		}
		if bound, _ := peakBytes(items); size < bound || size > bound+bound/10 {
			t.Errorf("seed %d: %d bytes for a peak of %d", seed, size, bound)
		}
	}
}

func TestPlanThousands(t *testing.T) {
	items := renderGraph(3000, 1)
	bound, _ := peakBytes(items)
	p := newPlanner(items, bound)
	p.work = 1 // the first plan is finished whatever it costs
	p.search()
	if checkPlan(t, items, p.best, p.bestSize); p.bestSize > bound+bound/2 {
		t.Errorf("%d bytes for a peak of %d", p.bestSize, bound)
	}
}

func TestPlanStopsAtTheBound(t *testing.T) {
	items := make([]Item, 500)
	for i := range items {
		items[i] = Item{64, 64, i, i + 4}
	}
	p := newPlanner(items, 256)
	before := p.work
	if p.search(); p.bestSize != 256 || before-p.work > len(items)*len(items) {
		t.Fatalf("%d bytes after %d steps", p.bestSize, before-p.work)
	}
}

func minimalloc(t testing.TB, set rune) []Item {
	f, err := os.Open(testenv.Corpus(t, "traces", "minimalloc", string(set)+".1048576.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	rows, err := csv.NewReader(f).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	items := make([]Item, len(rows)-1)
	for i, row := range rows[1:] {
		if _, err := fmt.Sscan(strings.Join(row[1:], " "), &items[i].Start, &items[i].End, &items[i].Size); err != nil {
			t.Fatal(err)
		}
	}
	return items
}

const (
	minimallocSets     = "ABDEFHIK"
	minimallocCapacity = 1 << 20
)

// Plan keeps the best plan of a fixed series, so a bound that the start of the
// series meets holds for all of it. The test goes only as far as it must.
func TestPlanMinimalloc(t *testing.T) {
	for _, set := range minimallocSets {
		t.Run(string(set), func(t *testing.T) {
			t.Parallel()
			items := minimalloc(t, set)
			bound, _ := peakBytes(items)
			start := func(share int) *planner {
				p := newPlanner(items, bound)
				p.work /= share
				p.search()
				checkPlan(t, items, p.best, p.bestSize)
				return p
			}
			share := 64
			p := start(share)
			if !slices.Equal(p.best, start(share).best) {
				t.Error("the same items gave two plans")
			}
			for ; p.bestSize > minimallocCapacity*115/100; p = start(share) {
				if share /= 4; share == 0 {
					t.Fatalf("%.3f times the capacity", float64(p.bestSize)/minimallocCapacity)
				}
			}
		})
	}
}

func benchmarkPlan(b *testing.B, items []Item, per uint64) {
	var size uint64
	for b.Loop() {
		_, size, _ = Plan(items)
	}
	b.ReportMetric(float64(len(items)), "items")
	b.ReportMetric(float64(size)/float64(per), "size")
}

func BenchmarkPlan(b *testing.B) {
	for _, set := range minimallocSets {
		b.Run(string(set), func(b *testing.B) { benchmarkPlan(b, minimalloc(b, set), minimallocCapacity) })
	}
	for _, n := range []int{20, 60, 10_000} {
		items := renderGraph(n, 1)
		bound, _ := peakBytes(items)
		b.Run(fmt.Sprint("graph", n), func(b *testing.B) { benchmarkPlan(b, items, bound) })
	}
}
