package symbols

import (
	"cmp"
	"slices"
	"sort"
)

// spans maps ranges of addresses to values. It must be sorted between add and find.
type spans[T any] []span[T]

type span[T any] struct {
	start, end uint64
	reach      uint64 // the highest end of this span and those before it
	value      T
}

func (s *spans[T]) add(start, end uint64, value T) {
	if start < end {
		*s = append(*s, span[T]{start: start, end: end, value: value})
	}
}

func (s spans[T]) sort() {
	slices.SortStableFunc(s, func(a, b span[T]) int { return cmp.Compare(a.start, b.start) })
	var reach uint64
	for i := range s {
		reach = max(reach, s[i].end)
		s[i].reach = reach
	}
}

// find returns the value of the span around addr that starts last.
func (s spans[T]) find(addr uint64) (value T, ok bool) {
	after := sort.Search(len(s), func(i int) bool { return s[i].start > addr })
	for i := after - 1; i >= 0 && s[i].reach > addr; i-- {
		if s[i].end > addr {
			return s[i].value, true
		}
	}
	return value, false
}
