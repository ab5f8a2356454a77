// Package diff says what changed from one snapshot to another.
package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// Change is one thing's size and count in both snapshots.
type Change struct {
	Name     string `json:"name"`
	Old      uint64 `json:"old"`
	New      uint64 `json:"new"`
	Growth   int64  `json:"growth"`
	OldCount int    `json:"old_count"`
	NewCount int    `json:"new_count"`
}

// Diff is what differs. Its lists are never nil, and have the largest growth first.
type Diff struct {
	Schema int `json:"schema"`
	// Peaks and Used have every budget that both snapshots have, in their order.
	Peaks []Change `json:"peaks"`
	Used  []Change `json:"used"`
	// Resources is all that is alive.
	Resources  Change   `json:"resources"`
	Categories []Change `json:"categories"`
	Names      []Change `json:"names"`
	Lines      []Change `json:"lines"`
	// NewLeaks are the lines that leak more handles than they did.
	NewLeaks []report.Leak `json:"new_leaks"`
	// Exceeded is the totals that grew by more than Judge allowed.
	Exceeded []Change `json:"exceeded"`
	// Caveats are reasons why the two may not be comparable.
	Caveats []string `json:"caveats"`

	limit      *Limit
	incomplete bool
}

// Compare returns what changed from before to after.
func Compare(before, after *report.Snapshot) *Diff {
	d := &Diff{Schema: 1, Peaks: []Change{}, Used: []Change{}, Exceeded: []Change{}, Caveats: caveats(before, after)}
	d.incomplete = before.Incomplete() || after.Incomplete()
	for _, b := range after.Budgets {
		i := slices.IndexFunc(before.Budgets, func(a report.Budget) bool { return a.Name == b.Name && a.Category == b.Category })
		if i < 0 {
			continue
		}
		a, name := before.Budgets[i], text.BudgetName(b.Name, b.Category)
		d.Peaks = append(d.Peaks, Change{Name: name, Old: max(a.Peak, a.Used), New: max(b.Peak, b.Used)}.measured())
		d.Used = append(d.Used, Change{Name: name, Old: a.Used, New: b.Used}.measured())
	}
	lines := newLines(before, after)
	all, categories, names, sites := tally{}, tally{}, tally{}, tally{}
	for i, s := range []*report.Snapshot{before, after} {
		for _, r := range s.Resources {
			isNew := i == 1
			all.add("resources", r.Bytes, isNew)
			categories.add(r.Category, r.Bytes, isNew)
			names.add(nameIn(s, r.Name), r.Bytes, isNew)
			if at, ok := madeAt(s, r); ok {
				sites.add(lineName(lines.find(s, at, r.Name)), r.Bytes, isNew)
			}
		}
	}
	d.Resources = all["resources"].measured()
	d.Resources.Name = "resources"
	d.Categories, d.Names, d.Lines = categories.changes(), names.changes(), sites.changes()
	d.NewLeaks = newLeaks(before, after, lines)
	return d
}

func caveats(before, after *report.Snapshot) []string {
	all := []string{}
	if before.Device != after.Device {
		all = append(all, fmt.Sprintf("the devices differ, and so may the same resources' sizes: %q (%s) and %q (%s)",
			before.Device.Name, before.Device.API, after.Device.Name, after.Device.API))
	}
	if before.Profile != after.Profile {
		all = append(all, fmt.Sprintf("the profiles differ: %q and %q", before.Profile, after.Profile))
	}
	if before.Incomplete() {
		all = append(all, "the old report is incomplete, so what it left out may pass for growth")
	}
	if after.Incomplete() {
		all = append(all, "the new report is incomplete, so what it leaves out may pass for a saving")
	}
	if before.CutOff {
		all = append(all, "the old run was cut off, so what it had alive is not known to have leaked")
	}
	if after.CutOff {
		all = append(all, "the new run was cut off, so its leaks are not known")
	}
	return all
}

func (c Change) measured() Change {
	if c.Growth = int64(min(c.New-c.Old, math.MaxInt64)); c.New < c.Old {
		c.Growth = -int64(min(c.Old-c.New, math.MaxInt64))
	}
	return c
}

type tally map[string]Change

func (t tally) add(name string, bytes uint64, isNew bool) {
	c := t[name]
	if c.Name = name; isNew {
		c.New, c.NewCount = c.New+bytes, c.NewCount+1
	} else {
		c.Old, c.OldCount = c.Old+bytes, c.OldCount+1
	}
	t[name] = c
}

func (t tally) changes() []Change {
	all := []Change{}
	for _, c := range t {
		if c.Old != c.New || c.OldCount != c.NewCount {
			all = append(all, c.measured())
		}
	}
	slices.SortFunc(all, func(a, b Change) int { return cmp.Or(cmp.Compare(b.Growth, a.Growth), cmp.Compare(a.Name, b.Name)) })
	return all
}

func newLeaks(before, after *report.Snapshot, lines *lines) []report.Leak {
	type key struct {
		kind report.Kind
		at   place
	}
	// known is how many more a line leaked before than it does now.
	known := map[key]int{}
	for _, l := range after.Leaks {
		known[key{l.Kind, placeOf(top(l.Stack))}] -= l.Count
	}
	for _, l := range before.Leaks {
		if !before.CutOff {
			known[key{l.Kind, placeOf(lines.find(before, top(l.Stack), l.Names...))}] += l.Count
		}
	}
	found := []report.Leak{}
	for _, l := range after.Leaks {
		if !after.CutOff && known[key{l.Kind, placeOf(top(l.Stack))}] < 0 {
			l.Names, l.Stack = append([]string{}, l.Names...), append([]report.Frame{}, l.Stack...)
			found = append(found, l)
		}
	}
	return found
}
