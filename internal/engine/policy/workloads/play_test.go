package workloads

import (
	"slices"
	"testing"
)

func TestReferences(t *testing.T) {
	// The textbook string: with 3 places, LRU misses 12 times and the optimum 9.
	var textbook Trace
	for _, id := range []uint32{7, 0, 1, 2, 0, 3, 0, 4, 2, 3, 0, 3, 2, 1, 2, 0, 1, 7, 0, 1} {
		textbook = append(textbook, []uint32{id})
	}
	for _, c := range []struct {
		name                  string
		trace                 Trace
		sizes                 []uint64
		budget, lru, farthest uint64
	}{
		{"textbook", textbook, nil, 3, 12, 9},
		{"a frame over budget keeps what it has", Trace{{0, 1, 2}, {2, 1, 0}}, nil, 2, 2, 2},
		{"one large evicts two small", Trace{{0}, {1}, {2}, {1}}, []uint64{2, 2, 3}, 4, 9, 9},
	} {
		lru, farthest := LRU(c.trace, c.budget, c.sizes), Farthest(c.trace, c.budget, c.sizes)
		if lru != c.lru || farthest != c.farthest {
			t.Errorf("%s: LRU %d and Farthest %d, want %d and %d", c.name, lru, farthest, c.lru, c.farthest)
		}
	}
}

func TestTracesAreSeededAndHaveNoRepeatInAFrame(t *testing.T) {
	for name, generate := range map[string]func(int, int, uint64) Trace{"loop": Loop, "zipf": Zipf, "fly-through": FlyThrough} {
		trace := generate(100, 30, 1)
		if !slices.EqualFunc(trace, generate(100, 30, 1), slices.Equal) || slices.EqualFunc(trace, generate(100, 30, 2), slices.Equal) {
			t.Errorf("%s does not follow its seed", name)
		}
		for _, frame := range trace {
			if len(frame) > 30 || len(slices.Compact(slices.Sorted(slices.Values(frame)))) != len(frame) {
				t.Fatalf("%s has the frame %v", name, frame)
			}
		}
	}
}
