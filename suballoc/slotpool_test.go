package suballoc

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSlotPoolAgainstModel(t *testing.T) {
	const slotSize, slots = 96, 40
	rng := rand.New(rand.NewPCG(1, 1))
	p := NewSlotPool(slotSize, slots)
	var live []Range
	for step := range 20_000 {
		if freeOdds := 1 + step/1000%2*4; len(live) > 0 && rng.IntN(10) < freeOdds {
			i := rng.IntN(len(live))
			mustFree(t, p, live[i])
			live = slices.Delete(live, i, i+1)
		} else if size, align := rng.Uint64N(110), []uint64{0, 1, 12, 32, 64, 96}[rng.IntN(6)]; size == 0 || size > slotSize || align == 64 || len(live) == slots {
			mustRefuse(t, p, size, align)
		} else {
			r := mustAlloc(t, p, size, align)
			taken := slices.ContainsFunc(live, func(l Range) bool { return l.Offset == r.Offset })
			if taken || r.Offset%slotSize != 0 || r.Offset >= slotSize*slots {
				t.Fatalf("step %d: %+v is not a free slot", step, r)
			}
			live = append(live, r)
		}
		free := slots - len(live)
		want := Stats{slotSize * slots, uint64(slotSize * len(live)), uint64(slotSize * free), uint64(slotSize * min(free, 1)), len(live), free}
		if got := p.Stats(); got != want {
			t.Fatalf("step %d: %+v, want %+v", step, got, want)
		}
		mustValidate(t, p)
	}
}

func TestImpossiblePoolIsEmptyAndSaysWhy(t *testing.T) {
	for _, p := range []*SlotPool{NewSlotPool(0, 8), NewSlotPool(1, -1), NewSlotPool(1<<63, 2)} {
		mustRefuse(t, p, 1, 1)
		if p.Stats() != (Stats{}) || p.Validate() == nil {
			t.Errorf("%+v, %v", p.Stats(), p.Validate())
		}
	}
}

func TestHugePool(t *testing.T) {
	p := NewSlotPool(1<<32, math.MaxInt32)
	for i := range uint64(2 * eagerSlots) {
		if r := mustAlloc(t, p, 1<<32, 256); r.Offset != i<<32 {
			t.Fatalf("slot %d is at %d", i, r.Offset)
		}
	}
	mustValidate(t, p)
}

func TestSlotPoolValidateFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(*SlotPool){
		"count":     func(p *SlotPool) { p.live++ },
		"size":      func(p *SlotPool) { p.slots[1].size = 999 },
		"lost slot": func(p *SlotPool) { p.freed = 0 },
		"cycle":     func(p *SlotPool) { p.slots[0].nextFreed = 1 },
		"live slot": func(p *SlotPool) { p.freed = 2 },
	} {
		p := NewSlotPool(64, 4)
		first := mustAlloc(t, p, 64, 1)
		mustAlloc(t, p, 64, 1)
		mustFree(t, p, first)
		if damage(p); p.Validate() == nil {
			t.Errorf("%s: not found", name)
		}
	}
}

func BenchmarkNewPool(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		NewSlotPool(256, 64)
	}
}
