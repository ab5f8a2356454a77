package check

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/report"
)

// adviser finds changes that make items fit a profile. It tries each on the
// device, since blocks and padding make a sum of sizes an unsafe guess.
type adviser struct {
	dev     *device.Device
	profile budget.Profile
	items   []item
	loads   []load
}

// advise tries each remedy alone and, if none is enough, all of them in the order of their harm.
func (a *adviser) advise(before *report.Snapshot) ([]report.Advice, error) {
	var all []report.Advice
	add := func(kind report.AdviceKind, remedies ...remedy) error {
		advice, err := a.try(before, remedies)
		if advice.Kind = kind; err == nil && len(advice.Changes) > 0 {
			all = append(all, advice)
		}
		return err
	}
	share, compress, drop := sharing{}, compression{a.profile.Formats}, dropping{a.profile.MaxTextureSize}
	err := errors.Join(add(report.Share, share), add(report.Compress, compress), add(report.DropMips, drop))
	if err == nil && len(all) > 1 && !slices.ContainsFunc(all, func(a report.Advice) bool { return a.Fits }) {
		err = add(report.Combined, share, compress, drop)
	}
	return all, err
}

func (a *adviser) try(before *report.Snapshot, remedies []remedy) (report.Advice, error) {
	items := slices.Clone(a.items)
	for _, r := range remedies {
		for i := range items {
			for r.required(&items[i]) {
				if !r.apply(&items[i]) {
					break
				}
			}
		}
	}
	after, err := a.measure(items)
	if err != nil {
		return report.Advice{}, err
	}
	// A category is helped only by its own items, and helps the totals in turn.
	var scopes []string
	for _, c := range a.profile.Categories {
		scopes = append(scopes, c.Name)
	}
	for _, category := range append(scopes, "") {
		for _, r := range remedies {
			if items, after, err = a.least(items, after, r, category); err != nil {
				return report.Advice{}, err
			}
		}
	}
	return a.compare(items, before, after), nil
}

// within reports whether a category, or for the empty one every other budget, is within its limit, while loading too.
func within(s *report.Snapshot, category string) bool {
	if category == "" && slices.ContainsFunc(s.Findings, func(f report.Finding) bool { return f.Kind == report.Unloadable }) {
		return false
	}
	return !slices.ContainsFunc(s.Budgets, func(b report.Budget) bool {
		return b.Category == (category != "") && (!b.Category || b.Name == category) && b.Limit != 0 && b.Peak > b.Limit
	})
}

// least takes the fewest of a remedy's steps that bring a scope within its limit, or else all of them.
func (a *adviser) least(items []item, state *report.Snapshot, r remedy, category string) (_ []item, _ *report.Snapshot, err error) {
	if within(state, category) {
		return items, state, nil
	}
	steps := plan(items, r, category)
	if len(steps) == 0 {
		return items, state, nil
	}
	take := func(n int) ([]item, *report.Snapshot) {
		changed := slices.Clone(items)
		for _, s := range steps[:n] {
			r.apply(&changed[s.item])
		}
		s, failure := a.measure(changed)
		err = cmp.Or(err, failure)
		return changed, s
	}
	items, state = take(sort.Search(len(steps), func(n int) bool {
		_, s := take(n)
		return err != nil || within(s, category)
	}))
	return items, state, err
}

type step struct {
	item  int
	saves uint64
}

// plan lists every step that saves something, the largest saving first.
func plan(items []item, r remedy, category string) []step {
	var steps []step
	for i, it := range items {
		if category != "" && !strings.EqualFold(it.Category, category) {
			continue
		}
		for size := it.size(); r.apply(&it) && it.size() < size; size = it.size() {
			steps = append(steps, step{i, size - it.size()})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(b.saves, a.saves) })
	return steps
}

func (a *adviser) compare(items []item, before, after *report.Snapshot) report.Advice {
	// Names may repeat, so a saving goes to the first change of its name.
	saved := map[string]int64{}
	for _, r := range before.Resources {
		saved[r.Name] += int64(r.Bytes)
	}
	for _, r := range after.Resources {
		saved[r.Name] -= int64(r.Bytes)
	}
	advice := report.Advice{Fits: after.Fits}
	for i, it := range items {
		if it == a.items[i] {
			continue
		}
		c := report.Change{Name: it.Name, Saves: uint64(max(saved[it.Name], 0))}
		delete(saved, it.Name)
		if it.gone {
			c.SameAs = it.repeats
		} else {
			c.DropLevels, c.Width, c.Height = it.dropped, it.Width, it.Height
			if it.Format != a.items[i].Format {
				c.Format = it.Format.String()
			}
		}
		advice.Changes, advice.Saves = append(advice.Changes, c), advice.Saves+c.Saves
	}
	slices.SortStableFunc(advice.Changes, func(a, b report.Change) int { return cmp.Compare(b.Saves, a.Saves) })
	return advice
}
