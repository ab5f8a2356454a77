package suballoc

import (
	"math"
	"testing"
)

func mustAllocAt(t *testing.T, alloc func(size, align uint64) (Range, bool), size, align, offset uint64) Range {
	t.Helper()
	r, ok := alloc(size, align)
	if !ok || r.Offset != offset {
		t.Fatalf("%d bytes aligned to %d: %+v, %v; want offset %d", size, align, r, ok, offset)
	}
	return r
}

func TestLinearHoldsAMiddleRangeUntilAnEndReachesIt(t *testing.T) {
	for end, offset := range map[int]uint64{0: 0, 2: 10} {
		l := NewLinear(30)
		r := [...]Range{mustAlloc(t, l, 10, 1), mustAlloc(t, l, 10, 1), mustAlloc(t, l, 10, 1)}
		mustFree(t, l, r[1])
		mustRefuse(t, l, 1, 1)
		mustFree(t, l, r[end])
		last := mustAllocAt(t, l.Alloc, 20, 1, offset)
		mustFree(t, l, r[2-end])
		mustFree(t, l, last)
		mustAllocAt(t, l.Alloc, 30, 1, 0)
	}
}

func TestLinearStacksMeet(t *testing.T) {
	l := NewLinear(100)
	mustAllocAt(t, l.Alloc, 30, 1, 0)
	mustAllocAt(t, l.AllocUpper, 10, 12, 84)
	top := mustAllocAt(t, l.AllocUpper, 50, 0, 34)
	for _, q := range []request{{size: 5, align: 1}, {size: 1, align: 29}, {align: 1}, {size: math.MaxUint64, align: 1}} {
		if r, ok := l.AllocUpper(q.size, q.align); ok {
			t.Errorf("%+v got %+v", q, r)
		}
	}
	mustRefuse(t, l, 5, 1)
	mustFree(t, l, top)
	mustAllocAt(t, l.Alloc, 54, 1, 30)
}

func TestLinearRingTurnsAsItsNumbersWrap(t *testing.T) {
	l := NewLinear(105)
	l.lower.first, l.lower.end = math.MaxUint32-20, math.MaxUint32-20
	var live []Range
	for i := range uint64(100) {
		if len(live) == 21 {
			mustRefuse(t, l, 1, 1)
			mustFree(t, l, live[0])
			live = live[1:]
		}
		live = append(live, mustAllocAt(t, l.Alloc, 5, 1, i%21*5))
		mustValidate(t, l)
	}
}

func TestLinearValidateFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(*Linear){
		"count":    func(l *Linear) { l.allocations++ },
		"overlap":  func(l *Linear) { l.lower.newest().size++ },
		"crossing": func(l *Linear) { l.upper.newest().offset-- },
		"outside":  func(l *Linear) { l.size-- },
		"lap":      func(l *Linear) { l.lapEnd-- },
		"dead end": func(l *Linear) { l.lower.oldest().live = false; l.allocations-- },
	} {
		l := NewLinear(30)
		mustAllocAt(t, l.AllocUpper, 10, 1, 20)
		first := mustAlloc(t, l, 10, 1)
		mustAlloc(t, l, 10, 1)
		mustFree(t, l, first)
		mustAlloc(t, l, 10, 1)
		mustValidate(t, l)
		if damage(l); l.Validate() == nil {
			t.Errorf("%s: not found", name)
		}
	}
}
