// Package diff says what changed from one snapshot to another.
package diff

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/check"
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
	return CompareSides(Reduce(before), Reduce(after))
}

// CompareSides is Compare for snapshots that have been reduced.
func CompareSides(before, after Side) *Diff {
	d := &Diff{Schema: 1, Peaks: []Change{}, Used: []Change{}, Exceeded: []Change{}, Caveats: caveats(before.Snapshot, after.Snapshot)}
	d.incomplete = check.Incomplete(before.Snapshot) || check.Incomplete(after.Snapshot)
	for _, b := range after.Budgets {
		i := slices.IndexFunc(before.Budgets, func(a report.Budget) bool { return a.Name == b.Name && a.Category == b.Category })
		if i < 0 {
			continue
		}
		a, name := before.Budgets[i], text.BudgetName(b.Name, b.Category)
		d.Peaks = append(d.Peaks, Change{Name: name, Old: max(a.Peak, a.Used), New: max(b.Peak, b.Used)}.measured())
		d.Used = append(d.Used, Change{Name: name, Old: a.Used, New: b.Used}.measured())
	}
	var all sums
	lines, categories, names, sites := newLines(before.Snapshot, after), tally[string]{}, tally[string]{}, tally[report.Frame]{}
	for i, s := range []Side{before, after} {
		for _, r := range s.rows {
			var one sums
			one[i].bytes, one[i].count = r.bytes, 1
			all = all.plus(one)
			categories.add(r.category.Value(), one)
			names.add(nameIn(s.Snapshot, r.name), one)
			if at, ok := s.madeAt(r); ok {
				sites.add(lines.find(s.Snapshot, at, r.name), one)
			}
		}
	}
	namedSites := tally[string]{}
	for at, s := range sites {
		namedSites.add(text.Call(at.File, at.Line, at.Func), s)
	}
	d.NewLeaks = newLeaks(before.Snapshot, after.Snapshot, lines)
	d.Resources, d.Categories, d.Names, d.Lines = all.change("resources"), changes(categories), changes(names), changes(namedSites)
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
	if check.Incomplete(before) {
		all = append(all, "the old report is incomplete, so what it left out may pass for growth")
	}
	if check.Incomplete(after) {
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

// sums is one thing's resources before and after.
type sums [2]struct {
	bytes uint64
	count int
}

func (s sums) plus(more sums) sums {
	for i := range s {
		s[i].bytes, s[i].count = s[i].bytes+more[i].bytes, s[i].count+more[i].count
	}
	return s
}

func (s sums) change(name string) Change {
	return Change{Name: name, Old: s[0].bytes, New: s[1].bytes, OldCount: s[0].count, NewCount: s[1].count}.measured()
}

type tally[K comparable] map[K]sums

func (t tally[K]) add(key K, more sums) { t[key] = t[key].plus(more) }

// changes empties t of what has not changed, and lists the rest.
func changes(t tally[string]) []Change {
	maps.DeleteFunc(t, func(_ string, s sums) bool { return s[0] == s[1] })
	all := make([]Change, 0, len(t))
	for name, s := range t {
		all = append(all, s.change(name))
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
