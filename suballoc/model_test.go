package suballoc

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// model is TLSF's contract as a sorted list. It does not choose offsets: it
// knows which are allowed.
type model struct {
	size uint64
	live []modelRange
}

type modelRange struct {
	Range
	sealed bool // the gap before it is padding that counts as used
}

// gap returns the bytes between live ranges i−1 and i.
func (m *model) gap(i int) (start, end uint64) {
	end = m.size
	if i > 0 {
		start = m.live[i-1].Offset + m.live[i-1].Size
	}
	if i < len(m.live) {
		end = m.live[i].Offset
	}
	return start, end
}

func (m *model) freeRanges(yield func(start, end uint64) bool) {
	for i := range len(m.live) + 1 {
		start, end := m.gap(i)
		if start < end && (i == len(m.live) || !m.live[i].sealed) && !yield(start, end) {
			return
		}
	}
}

func (m *model) fits(size, align uint64) bool {
	for start, end := range m.freeRanges {
		if size <= end-start && (end-size)/align*align >= start {
			return true
		}
	}
	return false
}

// add reports whether r lies in a free range.
func (m *model) add(r Range) bool {
	i, _ := slices.BinarySearchFunc(m.live, r.Offset, func(l modelRange, o uint64) int { return cmp.Compare(l.Offset, o) })
	start, end := m.gap(i)
	if r.Offset < start || r.Size > end-r.Offset || (i < len(m.live) && m.live[i].sealed) {
		return false
	}
	m.live = slices.Insert(m.live, i, modelRange{r, r.Offset-start < 256})
	return true
}

func (m *model) remove(i int) Range {
	r := m.live[i].Range
	if m.live = slices.Delete(m.live, i, i+1); i < len(m.live) {
		m.live[i].sealed = false
	}
	return r
}

func (m *model) stats() Stats {
	s := Stats{Size: m.size, Allocations: len(m.live)}
	for start, end := range m.freeRanges {
		s.Free += end - start
		s.LargestFree = max(s.LargestFree, end-start)
		s.FreeRanges++
	}
	s.Used = s.Size - s.Free
	return s
}

func TestTLSFAgainstModel(t *testing.T) {
	aligns := []uint64{1, 1, 3, 4, 12, 16, 48, 64, 256, 256, 1000, 1024, 4096, 65536, 1 << 33, 1<<63 + 1}
	for seed, blockSize := range []uint64{1, 63, 1000, 1 << 14, 1<<20 + 7, 256 << 20, 8 << 30, 1 << 63, math.MaxUint64} {
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		a, m := NewTLSF(blockSize), &model{size: blockSize}
		for step := range 8000 {
			// Phases of filling and draining visit both a full block and an empty one.
			if freeOdds := 2 + step/800%2*4; len(m.live) > 0 && rng.IntN(10) < freeOdds {
				r := m.remove(rng.IntN(len(m.live)))
				mustFree(t, a, r)
				if a.Free(r) == nil {
					t.Fatalf("block %d, step %d: freed %+v twice", blockSize, step, r)
				}
			} else {
				size, align := 1+rng.Uint64N(max(blockSize>>rng.IntN(14), 1)), aligns[rng.IntN(len(aligns))]
				if start, end := m.gap(rng.IntN(len(m.live) + 1)); rng.IntN(4) == 0 && start < end {
					size = end - start
				}
				if !m.fits(size, align) {
					mustRefuse(t, a, size, align)
				} else if r := mustAlloc(t, a, size, align); !m.add(r) {
					t.Fatalf("block %d, step %d: %+v is not in a free range", blockSize, step, r)
				}
			}
			if got, want := a.Stats(), m.stats(); got != want {
				t.Fatalf("block %d, step %d: %+v, want %+v", blockSize, step, got, want)
			}
			if step%8 == 0 {
				mustValidate(t, a)
			}
		}
		for len(m.live) > 0 {
			mustFree(t, a, m.remove(0))
		}
		mustAlloc(t, a, blockSize, 1)
		mustValidate(t, a)
	}
}
