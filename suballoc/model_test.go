package suballoc

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A model is a strategy's contract, in the plainest code.
type model interface {
	// places returns each offset at which the strategy may put a request.
	places(q request) []uint64
	add(r Range, q request)
	remove(r Range)
	stats() Stats
}

type request struct {
	size, align uint64
	upper       bool
}

type gap struct{ start, end uint64 }

func (g gap) length() uint64 { return g.end - g.start }

// place returns the first aligned offset in g, or for q.upper the last, if q fits.
func (g gap) place(q request) []uint64 {
	if q.size > g.length() || (g.end-q.size)/q.align*q.align < g.start {
		return nil
	}
	if q.upper {
		return []uint64{(g.end - q.size) / q.align * q.align}
	}
	return []uint64{g.start + (q.align-g.start%q.align)%q.align}
}

func statsOf(size uint64, live int, gaps []gap) Stats {
	s := Stats{Size: size, Allocations: live}
	for _, g := range gaps {
		if g.length() > 0 {
			s.Free += g.length()
			s.LargestFree = max(s.LargestFree, g.length())
			s.FreeRanges++
		}
	}
	s.Used = s.Size - s.Free
	return s
}

// listModel is TLSF and FreeList as a sorted list.
type listModel struct {
	rule  string
	size  uint64
	live  []modelRange
	rover uint64
}

type modelRange struct {
	Range
	sealed bool // the gap before it is padding that counts as used
}

// gap returns the bytes between live ranges i−1 and i.
func (m *listModel) gap(i int) gap {
	g := gap{0, m.size}
	if i > 0 {
		g.start = m.live[i-1].Offset + m.live[i-1].Size
	}
	if i < len(m.live) {
		g.end = m.live[i].Offset
	}
	return g
}

func (m *listModel) gaps() (gaps []gap) {
	for i := range len(m.live) + 1 {
		if g := m.gap(i); g.length() > 0 && (i == len(m.live) || !m.live[i].sealed) {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

func (m *listModel) places(q request) (offsets []uint64) {
	gaps := m.gaps()
	switch m.rule {
	case "BestFit":
		slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(a.length(), b.length()) })
	case "NextFit":
		if i := slices.IndexFunc(gaps, func(g gap) bool { return g.end > m.rover }); i > 0 {
			gaps = slices.Concat(gaps[i:], gaps[:i])
		}
	}
	for _, g := range gaps {
		if offsets = append(offsets, g.place(q)...); len(offsets) > 0 && m.rule != "TLSF" {
			break
		}
	}
	return offsets
}

func (m *listModel) find(r Range) int {
	i, _ := slices.BinarySearchFunc(m.live, r.Offset, func(l modelRange, o uint64) int { return cmp.Compare(l.Offset, o) })
	return i
}

func (m *listModel) add(r Range, _ request) {
	i := m.find(r)
	m.live = slices.Insert(m.live, i, modelRange{r, r.Offset-m.gap(i).start < 256})
	m.rover = r.Offset + r.Size
}

func (m *listModel) remove(r Range) {
	i := m.find(r)
	if m.live = slices.Delete(m.live, i, i+1); i < len(m.live) {
		m.live[i].sealed = false
	}
}

func (m *listModel) stats() Stats { return statsOf(m.size, len(m.live), m.gaps()) }

// linearModel is Linear as two lists, oldest first.
type linearModel struct {
	size         uint64
	lower, upper []Range
	live         map[Range]bool
}

// gaps returns where Alloc may go, in order, and where AllocUpper may.
func (m *linearModel) gaps() (lower []gap, upper gap) {
	upper.end = m.size
	for _, r := range m.upper {
		upper.end = min(upper.end, r.Offset)
	}
	if len(m.lower) == 0 {
		return []gap{upper}, upper
	}
	for _, r := range m.lower {
		upper.start = max(upper.start, r.Offset+r.Size)
	}
	oldest, newest := m.lower[0], m.lower[len(m.lower)-1]
	if newest.Offset < oldest.Offset {
		return []gap{{newest.Offset + newest.Size, oldest.Offset}}, upper
	}
	return []gap{upper, {0, oldest.Offset}}, upper
}

func (m *linearModel) places(q request) []uint64 {
	lower, upper := m.gaps()
	if q.upper {
		return upper.place(q)
	}
	if offsets := lower[0].place(q); offsets != nil {
		return offsets
	}
	return lower[len(lower)-1].place(q)
}

func (m *linearModel) add(r Range, q request) {
	if m.live[r] = true; q.upper {
		m.upper = append(m.upper, r)
	} else {
		m.lower = append(m.lower, r)
	}
}

func (m *linearModel) remove(r Range) {
	delete(m.live, r)
	for _, list := range []*[]Range{&m.lower, &m.upper} {
		for len(*list) > 0 && !m.live[(*list)[len(*list)-1]] {
			*list = (*list)[:len(*list)-1]
		}
	}
	for len(m.lower) > 0 && !m.live[m.lower[0]] {
		m.lower = m.lower[1:]
	}
}

func (m *linearModel) stats() Stats {
	lower, upper := m.gaps()
	s := statsOf(m.size, len(m.live), lower)
	if lower[0] != upper {
		largest := s.LargestFree
		s = statsOf(m.size, len(m.live), append(lower, upper))
		s.LargestFree = largest
	}
	return s
}

func TestAgainstModel(t *testing.T) {
	for name, newBlock := range anySize {
		t.Run(name, func(t *testing.T) {
			for seed, size := range []uint64{0, 1, 63, 1000, 1 << 14, 1<<20 + 7, 256 << 20, 8 << 30, 1 << 63, math.MaxUint64} {
				var m model = &listModel{rule: name, size: size}
				if name == "Linear" {
					m = &linearModel{size: size, live: map[Range]bool{}}
				}
				playModel(t, newBlock(size), m, rand.New(rand.NewPCG(uint64(seed), 2)))
			}
		})
	}
}

func playModel(t *testing.T, a allocator, m model, rng *rand.Rand) {
	aligns := []uint64{1, 1, 3, 4, 12, 16, 48, 64, 256, 256, 1000, 1024, 4096, 65536, 1 << 33, 1<<63 + 1}
	block := m.stats().Size
	linear, _ := a.(*Linear)
	var live []Range
	for step := range 4800 {
		// Phases of filling and draining visit both a full block and an empty one.
		if freeOdds := 2 + step/400%2*5; len(live) > 0 && rng.IntN(10) < freeOdds {
			i := []int{rng.IntN(len(live)), 0, len(live) - 1}[rng.IntN(1+step/800%3)]
			r := live[i]
			live = slices.Delete(live, i, i+1)
			m.remove(r)
			mustFree(t, a, r)
			if !errors.Is(a.Free(r), ErrBadFree) {
				t.Fatalf("block %d, step %d: freed %+v twice", block, step, r)
			}
		} else {
			q := request{size: 1 + rng.Uint64N(max(block>>rng.IntN(14), 1)), align: aligns[rng.IntN(len(aligns))]}
			alloc := a.Alloc
			if list, ok := m.(*listModel); ok && rng.IntN(4) == 0 {
				q.size = max(list.gap(rng.IntN(len(live)+1)).length(), 1)
			} else if linear != nil && rng.IntN(8) == 0 {
				q.upper, alloc = true, linear.AllocUpper
			}
			places := m.places(q)
			if r, ok := alloc(q.size, q.align); ok && r.Size == q.size && slices.Contains(places, r.Offset) {
				m.add(r, q)
				live = append(live, r)
			} else if ok || r != (Range{}) || len(places) > 0 {
				t.Fatalf("block %d, step %d: %+v got %+v, %v; want an offset of %v", block, step, q, r, ok, places)
			}
		}
		if got, want := a.Stats(), m.stats(); got != want {
			t.Fatalf("block %d, step %d: %+v, want %+v", block, step, got, want)
		}
		if step%8 == 0 {
			mustValidate(t, a)
		}
	}
	for _, r := range live {
		mustFree(t, a, r)
	}
	if block > 0 {
		mustAlloc(t, a, block, 1)
	}
	mustValidate(t, a)
}
