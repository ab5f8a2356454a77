package account

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// Counted is an object whose size only the driver knows, such as a view or a pipeline. It has no row in a report.
type Counted struct {
	kind   *report.ObjectCount
	site   *site
	number int
	name   string // the program's own, or empty
}

// tallies is what a report says beside its rows.
type tallies struct {
	kinds      map[report.Kind]*report.ObjectCount
	notChecked map[string]int
	slack      []report.Finding
}

func (t *tallies) describeTallies(s *report.Snapshot) {
	for _, kind := range slices.Sorted(maps.Keys(t.kinds)) {
		s.Run.Objects = append(s.Run.Objects, *t.kinds[kind])
	}
	for _, what := range slices.Sorted(maps.Keys(t.notChecked)) {
		s.Run.NotChecked = append(s.Run.NotChecked, report.Unchecked{What: what, Count: t.notChecked[what]})
	}
	s.Findings = append(s.Findings, t.slack...)
}

// NotChecked has the report say that something was not checked, in so many more objects, or with 0 at all.
func (b *Books) NotChecked(what string, objects int) {
	if b.notChecked == nil {
		b.notChecked = map[string]int{}
	}
	b.notChecked[what] += objects
}

// NewCounted adds an object. returns is its stack.
func (p *Process) NewCounted(kind report.Kind, returns []uint64) *Counted {
	if p.kinds == nil {
		p.kinds = map[report.Kind]*report.ObjectCount{}
	}
	k := p.kinds[kind]
	if k == nil {
		k = &report.ObjectCount{Kind: kind}
		p.kinds[kind] = k
	}
	k.Made++
	k.Peak, p.changed = max(k.Peak, k.Made-k.Destroyed), true
	return &Counted{kind: k, site: p.site(returns), number: k.Made}
}

// Rename gives it the program's own name for it.
func (c *Counted) Rename(name string) { c.name = name }

// Destroy ends it, as the program asked.
func (c *Counted) Destroy() { c.kind.Destroyed++ }

// LeakCounted lists objects that were alive at the end of their device, or else of their process.
func (p *Process) LeakCounted(objects []*Counted, deviceEnded bool) {
	into := &p.left
	if deviceEnded {
		into = &p.proven
	}
	slices.SortFunc(objects, func(a, b *Counted) int {
		return cmp.Or(cmp.Compare(a.kind.Kind, b.kind.Kind), cmp.Compare(a.number, b.number))
	})
	for _, c := range objects {
		name := p.prefix + cmp.Or(c.name, fmt.Sprintf("%s %d", c.kind.Kind, c.number))
		if p.changed = true; p.excuses.Match([]string{name}, c.site.calls) {
			p.run.Suppressed++
		} else {
			into.group(c.kind.Kind, c.site).add(name, 0, c.site)
		}
	}
}
