package account

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

func open(profile budget.Profile) (*Books, *Process) {
	b := New([]string{"game"}, profile)
	b.Opened(report.Device{Name: "gpu", API: "vulkan"}, 1<<40)
	return b, b.NewProcess("game", func(returns []uint64) (calls []symbols.Call) {
		for _, line := range returns {
			calls = append(calls, symbols.Call{Frame: report.Frame{File: "game.c", Line: int(line)}})
		}
		return calls
	}, nil)
}

var (
	here   = []uint64{1}
	exited = Ending{How: "with status 0"}
)

func TestRandomUseAgainstAModel(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		b, p := open(budget.Profile{})
		var recorded bytes.Buffer
		b.Record(&trace.Sink{Writer: &recorded})
		heap := b.Heap("gpu", 0, 1<<40, true)
		var (
			alive, blocks []*Object
			charged, free = map[*Object]uint64{}, map[*Object]uint64{} // free is the end of a block's unused start
			used, peak    uint64
			home, bound   = map[*Object]*Object{}, map[*Object]uint64{}
		)
		for step := range uint64(600) {
			b.At(1e6 * step)
			size := 1 + random.Uint64N(1000)
			switch op := random.IntN(10); {
			case op == 0:
				o := p.NewBlock("memory", heap, 10*size, false, here)
				alive, blocks, charged[o], free[o], used = append(alive, o), append(blocks, o), 10*size, 10*size, used+10*size
			case op == 1:
				o := p.NewEstimated(Definition{Name: "texture"}, 1, here)
				p.Redefine(o, driver.Spec{Size: size}, size)
				alive, charged[o], used = append(alive, o), size, used+size
			case op < 5 && len(blocks) > 0:
				o, in := p.NewUnbound(Definition{Name: "buffer"}, here), blocks[random.IntN(len(blocks))]
				if alive = append(alive, o); size <= free[in] {
					free[in] -= size
					p.Bind(o, in, free[in], size)
					home[o], bound[o] = in, size
				}
			case op < 9 && len(alive) > 0:
				i := random.IntN(len(alive))
				o := alive[i]
				p.Destroy(o)
				alive, blocks, used = slices.Delete(alive, i, i+1), slices.DeleteFunc(blocks, func(x *Object) bool { return x == o }), used-charged[o]
			default:
				b.EndFrame()
			}
			peak = max(peak, used)
			if vram, _ := b.Used(); vram != used {
				t.Fatalf("seed %d, step %d: %d bytes are charged, want %d", seed, step, vram, used)
			}
		}
		lost := used
		for _, o := range alive {
			if !slices.Contains(blocks, home[o]) { // it keeps the size that it had in a block that was freed
				lost += bound[o]
			}
		}
		p.Leak(alive)
		p.End()
		s := b.Close(exited)
		var rows, leaked, highest uint64
		for _, r := range s.Resources {
			rows += r.Bytes
		}
		for _, l := range s.Leaks {
			leaked += l.Bytes - l.Within
		}
		for _, sample := range s.Timeline {
			highest = max(highest, sample.VRAM)
		}
		if vram := s.Budgets[0]; vram.Peak != peak || vram.Used != peak || rows != peak || highest != peak || leaked != lost {
			t.Errorf("seed %d: %+v, rows %d, timeline %d, leaked %d; want a peak of %d and %d leaked", seed, vram, rows, highest, leaked, peak, lost)
		}
		if folded, err := registry.FoldTrace(&recorded); err != nil || !reflect.DeepEqual(folded.Leaks, s.Leaks) || !reflect.DeepEqual(folded.Timeline, s.Timeline) {
			t.Errorf("seed %d: the trace differs: %v", seed, err)
		}
	}
}

func TestAUnifiedBudgetHoldsBothHeapsAndWhatIsPromised(t *testing.T) {
	b, p := open(budget.Profile{Unified: 100, Reserved: []budget.Reservation{{Name: "system", Bytes: 10}}})
	p.NewBlock("staging", b.Heap("gpu", 1, 1<<40, false), 30, false, here)
	if p.Admit(1, 61, true) || !p.Admit(1, 40, true) || p.Admit(2, 21, false) || !p.Admit(2, 20, false) {
		t.Error("60 bytes are left, for two threads together")
	}
	if p.Settle(1); !p.Admit(3, 40, true) {
		t.Error("a failed call's room has not come back")
	}
	p.End()
	if s := b.Close(exited); s.Run.Refused != 2 || s.Fits {
		t.Errorf("fits %v, %+v", s.Fits, s.Run)
	}
}

func wantText(t *testing.T, s *report.Snapshot, parts ...string) string {
	t.Helper()
	var out strings.Builder
	if err := s.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if !strings.Contains(out.String(), part) {
			t.Errorf("want\n%s\nin\n%s", part, &out)
		}
	}
	return out.String()
}

// A helper on line 1 is called from lines 10 and 20, and puts both buffers in a block that a third call made.
func TestLeaksSayWhoCalledTheirLine(t *testing.T) {
	b, p := open(budget.Profile{})
	var recorded bytes.Buffer
	b.Record(&trace.Sink{Writer: &recorded})
	p.Leak([]*Object{p.NewEstimated(Definition{Name: "old"}, 7, []uint64{5})})
	in := p.NewBlock("block", b.Heap("gpu", 0, 1<<40, true), 1000, false, []uint64{2, 30})
	for i, size := range []uint64{300, 200, 200} {
		p.ForgetStacks()
		p.Bind(p.NewUnbound(Definition{Name: "mesh"}, []uint64{1, 10 + 10*uint64(min(i, 1))}), in, 300*uint64(i), size)
	}
	const paths = "  700 B in 3 buffers: mesh\n    created at game.c:1\n" +
		"    2 of them, 400 B\n      called from game.c:20\n    1 of them, 300 B\n      called from game.c:10\n"
	b.Flush()
	cutOff, err := registry.FoldTrace(&recorded)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, cutOff, "the trace ends before", "1 leak, 7 B never released", "4 objects, 1000 B alive when", "1000 B in 1 allocation", paths)
	p.End()
	if text := wantText(t, b.Close(exited), "block\n    still holds mesh\n", paths); strings.Contains(text, "No duplicates") {
		t.Error("no content was seen, so none is known to be unique")
	}
	if len(b.stacks) != 4 {
		t.Errorf("%d stacks are kept, want 4", len(b.stacks))
	}
}

func TestALineThatLeaksEachFrame(t *testing.T) {
	for _, frames := range []int{300, 320} {
		b, p := open(budget.Profile{})
		p.Destroy(p.NewEstimated(Definition{Name: "splash"}, 1<<30, []uint64{2}))
		for i := range frames {
			p.Bind(p.NewUnbound(Definition{Name: fmt.Sprint("b", i), Spec: driver.Spec{Size: 1024}}, here),
				p.NewBlock("m", b.Heap("gpu", 0, 1<<40, true), 1024, false, []uint64{3}), 0, 1024)
			b.EndFrame()
		}
		p.End()
		s := b.Close(exited)
		if text := wantText(t, s, "b3, b4 and more\n"); strings.Count(text, "300.0 KiB  growing, 300 objects") != 2 {
			t.Errorf("%d frames:\n%s", frames, text)
		}
	}
}

// load makes n buffers in blocks of a thousand, each through staging that is then freed.
func load(n int) *report.Snapshot {
	b, p := open(budget.Profile{})
	heap := b.Heap("gpu", 0, 1<<40, true)
	var in *Object
	for i := range n {
		if i%1000 == 0 {
			in = p.NewBlock("memory", heap, 1000<<10, false, here)
		}
		p.Bind(p.NewUnbound(Definition{Name: "buffer"}, here), in, uint64(i%1000)<<10, 1<<10)
		p.Destroy(p.NewUnbound(Definition{Name: "staging"}, here))
	}
	p.End()
	return b.Close(exited)
}

func TestALargeProgramThatEndsAtItsPeakIsShownWhole(t *testing.T) {
	s := load(20_000)
	if len(s.Resources) != 20_020 || s.Budgets[0].Used != 20_000<<10 || s.Run.AliveAtExit[1].Count != 20_000 {
		t.Errorf("%d resources, %+v", len(s.Resources), s.Budgets[0])
	}
}

func BenchmarkLoad100k(b *testing.B) {
	for b.Loop() {
		load(100_000)
	}
}
