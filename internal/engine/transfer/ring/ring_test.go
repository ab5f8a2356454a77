package ring

import (
	"math/rand/v2"
	"testing"
)

func TestSpansNeverOverlapUntilDue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	r := New(100, 1100)
	var due [1100]uint64
	var now, lent uint64
	for step := range uint64(50000) {
		if rng.IntN(6) == 0 {
			now = step - min(step, rng.Uint64N(8))
			r.Reclaim(now)
		}
		size, align, until := 1+rng.Uint64N(200), 1+rng.Uint64N(48), step/3*3+3
		var offset uint64
		var ok bool
		if step%2 == 0 {
			offset, ok = r.ReserveUntil(size, align, until)
		} else if at, ticket := r.Reserve(size, align); ticket != 0 {
			r.Release(ticket, until)
			offset, ok = at, true
		}
		if !ok {
			if r.spans.Len() == 0 {
				t.Fatalf("step %d: an empty ring refused %d bytes", step, size)
			}
			continue
		}
		if lent++; offset < 100 || offset%align != 0 {
			t.Fatalf("step %d: offset %d for alignment %d", step, offset, align)
		}
		for i := offset; i < offset+size; i++ {
			if due[i] > step {
				t.Fatalf("step %d: byte %d is lent until %d", step, i, due[i])
			}
			due[i] = until
		}
	}
	if lent < 20000 {
		t.Errorf("only %d spans were lent", lent)
	}
}
