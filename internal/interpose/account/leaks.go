package account

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/report"
)

// A line that leaks for hours is not to make the state of a trace grow with it.
const mostNames = 256

// leakSet groups objects that have gone with their device or process, by kind and line.
type leakSet struct {
	leaks []report.Leak
	index map[line]int
}

type line struct {
	kind report.Kind
	at   report.Frame
}

func (s *leakSet) add(one report.Leak) {
	key := line{kind: one.Kind}
	if len(one.Stack) > 0 {
		key.at = one.Stack[0]
	}
	i, known := s.index[key]
	if !known {
		if s.index == nil {
			s.index = map[line]int{}
		}
		s.index[key], s.leaks = len(s.leaks), append(s.leaks, one)
		return
	}
	l := &s.leaks[i]
	l.Count, l.Bytes, l.Within = l.Count+1, l.Bytes+one.Bytes, l.Within+one.Within
	if len(l.Names) < mostNames && !slices.Contains(l.Names, one.Names[0]) {
		l.Names = append(l.Names, one.Names[0])
	}
}

func sorted(leaks []report.Leak) []report.Leak {
	slices.SortStableFunc(leaks, func(a, b report.Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks
}

func frames(calls []symbols.Call) []report.Frame {
	all := make([]report.Frame, len(calls))
	for i, c := range calls {
		all[i] = c.Frame
	}
	return all
}

// Leak ends objects that were alive when their device or context was destroyed.
func (p *Process) Leak(objects []*Object) { p.abandon(&p.proven, objects) }

func (p *Process) abandon(into *leakSet, objects []*Object) {
	p.notePeak(true)
	size := func(o *Object) uint64 { return max(o.charged, p.resource(o).Bytes) }
	slices.SortStableFunc(oldestFirst(objects), func(a, b *Object) int { return cmp.Compare(size(b), size(a)) })
	listed := map[*Object]bool{}
	for _, o := range objects {
		if listed[o] = !p.excuses.Match([]string{o.holder.Name}, o.site.calls); !listed[o] {
			p.run.Suppressed++
		}
	}
	for _, o := range objects {
		if !listed[o] {
			continue
		}
		l := report.Leak{Kind: p.resource(o).Kind(), Names: []string{o.holder.Name}, Count: 1, Bytes: size(o), Stack: frames(o.site.calls)}
		for _, r := range o.ranges {
			if listed[r.in] {
				l.Within += r.size
			}
		}
		into.add(l)
	}
	for _, o := range objects {
		p.Destroy(o)
	}
}
