package host

import "github.com/resmgr/resmgr/report"

// tally is the statistics of an allocator that counts as it goes.
type tally struct{ used, peak, total, allocs, frees uint64 }

// add counts an allocation, and reports whether it is time to publish.
func (t *tally) add(size int) bool {
	t.used += uint64(size)
	t.total += uint64(size)
	t.peak = max(t.peak, t.used)
	t.allocs++
	return t.allocs%publishPeriod == 1
}

func (t *tally) remove(size int) {
	t.used -= uint64(size)
	t.frees++
}

func (t *tally) empty() { t.used, t.frees = 0, t.allocs }

func (t *tally) fill(s *report.Allocator) {
	s.Used, s.Peak, s.Total, s.Live, s.Allocs = t.used, t.peak, t.total, t.allocs-t.frees, t.allocs
}

func (t *tally) resize(from, to int) {
	t.used += uint64(to - from)
	t.total += uint64(max(to-from, 0))
	t.peak = max(t.peak, t.used)
}
