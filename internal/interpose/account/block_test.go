package account

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/report"
)

func TestCoverageAgainstACountOfEachUnit(t *testing.T) {
	const unit, units = 5000, 100
	random := rand.New(rand.NewPCG(1, 0))
	c := coverage{size: unit * units}
	var (
		depths [units]int
		laid   [][2]uint64
	)
	for range 5000 {
		from := random.Uint64N(units)
		r, change := [2]uint64{from, min(from+random.Uint64N(30), units)}, 1
		if i := random.IntN(8); i < len(laid) {
			r, change = laid[i], -1
			laid = slices.Delete(laid, i, i+1)
		} else {
			laid = append(laid, r)
		}
		c.add(r[0]*unit, (r[1]-r[0])*unit, change)
		var used, gap, largest uint64
		for i := range uint64(units) {
			if i >= r[0] && i < r[1] {
				depths[i] += change
			}
			if gap += unit; depths[i] > 0 {
				used, gap = used+unit, 0
			}
			largest = max(largest, gap)
		}
		shared := slices.ContainsFunc(depths[r[0]:r[1]], func(d int) bool { return d > 1 })
		if c.used != used || c.largestGap() != largest || c.shared(r[0]*unit, (r[1]-r[0])*unit) != shared {
			t.Fatalf("used %d, largest gap %d; want %d, %d and shared %v", c.used, c.largestGap(), used, largest, shared)
		}
	}
}

func TestABlockLongUnboundIsAFinding(t *testing.T) {
	const mib = 1 << 20
	for name, c := range map[string]struct {
		size, kept, frames, seconds uint64
		found                       bool
	}{
		"long":           {64 * mib, mib, longFrames, 0, true},
		"without frames": {64 * mib, mib, 0, 6, true},
		"brief":          {64 * mib, mib, longFrames - 1, 6, false},
		"well used":      {64 * mib, 20 * mib, longFrames, 0, false},
		"small":          {16 * mib, mib, longFrames, 0, false},
	} {
		b, p := open(budget.Profile{})
		b.At(1)
		block := p.NewBlock("memory", b.Heap("gpu", 0, 1<<40, true), c.size, false, here)
		kept, gone := p.NewUnbound(Definition{Name: "kept"}, []uint64{20}), p.NewUnbound(Definition{Name: "gone"}, []uint64{30})
		p.Bind(kept, block, 0, c.kept)
		p.Bind(gone, block, c.kept, c.size-c.kept)
		p.Destroy(gone)
		for range c.frames {
			b.EndFrame()
		}
		b.At(1 + c.seconds*1e9)
		p.Destroy(kept)
		p.Destroy(block)
		p.End()
		found := slices.DeleteFunc(b.Close(exited).Findings, func(f report.Finding) bool { return f.Kind != report.Unbound })
		if c.found != (len(found) == 1) {
			t.Errorf("%s: %+v", name, found)
		}
		for _, f := range found {
			if f.Bytes != 63*mib || f.Stack[0].Line != 20 || !strings.Contains(f.Detail, "game.c:20, game.c:30") || !strings.Contains(f.Detail, "VMA") {
				t.Errorf("%s: %+v", name, f)
			}
		}
	}
}
