package check

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/report"
)

// adviser finds changes that make items fit a profile. It tries each on the
// device, since blocks and padding make a sum of sizes an unsafe guess.
type adviser struct {
	dev *device.Device
	*view
	*inventory
}

// advise tries formats, and geometry, each alone. It makes textures smaller only if
// formats are not enough, and then only after them.
func (a *adviser) advise(before *report.Snapshot) (all []report.Advice, err error) {
	a.findUses()
	add := func(remedies ...remedy) report.Advice {
		advice, failure := a.try(before, remedies)
		again := slices.ContainsFunc(all, func(b report.Advice) bool { return slices.Equal(b.Changes, advice.Changes) })
		if err = cmp.Or(err, failure); err == nil && len(advice.Changes) > 0 && !again {
			all = append(all, advice)
		}
		return advice
	}
	compress, drop := compression{a.rules}, dropping{a.rules}
	formats, geometry := add(compress), add(requantising{})
	if !formats.Fits {
		if len(geometry.Changes) > 0 && !geometry.Fits {
			add(compress, requantising{}, drop)
		}
		add(compress, drop)
	}
	// What is not enough is of interest only where nothing is.
	if slices.ContainsFunc(all, func(a report.Advice) bool { return a.Fits }) {
		all = slices.DeleteFunc(all, func(a report.Advice) bool { return !a.Fits })
	}
	return all, err
}

// findUses gives each item its use. That may take a look at a picture's texels, so it waits until advice is needed.
func (inv *inventory) findUses() {
	uses := make([]use, len(inv.alone))
	decoded := func(i int) uint64 {
		if s := inv.alone[i].source; s.Scan != nil {
			return 8 * uint64(s.Width) * uint64(s.Height)
		}
		return 0
	}
	inParallel(len(uses), decoded, func(i int) {
		s := *inv.alone[i].source
		if s.Scan != nil {
			s.Grey, s.Opaque = s.Scan()
		}
		uses[i] = useOf(&s, inv.alone[i].Format)
	}, func(int) {})
	for i, holder := range inv.holders {
		inv.items[holder].use = uses[i]
	}
	for i, holder := range inv.holders {
		inv.items[holder].use = inv.items[holder].use.and(uses[i])
	}
}

func (a *adviser) try(before *report.Snapshot, remedies []remedy) (report.Advice, error) {
	items := slices.Clone(a.items)
	for _, r := range remedies {
		for i := range items {
			for ok := true; ok && r.required(&items[i]); {
				_, ok = r.apply(&items[i])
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
	if slices.Equal(items, a.items) {
		return report.Advice{}, nil
	}
	rules, pasted := a.paste(items)
	if after, err = (&adviser{a.dev, a.view, pasted}).measure(pasted.items); err != nil {
		return report.Advice{}, err
	}
	advice := a.compare(pasted, before, after)
	advice.Rules = rules
	return advice, nil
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
			changed[s.index] = s.becomes
		}
		s, failure := a.measure(changed)
		err = cmp.Or(err, failure)
		return changed, s
	}
	n := sort.Search(len(steps), func(n int) bool {
		_, s := take(n)
		return err != nil || within(s, category)
	})
	// Nobody picks out so many files by name, so the rest that are like the last go with it.
	_, byHarm := r.(compression)
	for n > mostPicked && n < len(steps) && steps[n].harm == steps[n-1].harm && (byHarm || steps[n].saves == steps[n-1].saves) {
		n++
	}
	items, state = take(n)
	return items, state, err
}

const mostPicked = 50

type step struct {
	index   int
	becomes item
	harm    int
	saves   uint64
}

// plan lists every step that saves something: the least harm first, and then the largest saving.
func plan(items []item, r remedy, category string) []step {
	var steps []step
	for i, it := range items {
		if category != "" && !strings.EqualFold(it.Category, category) {
			continue
		}
		for {
			size := it.size()
			harm, ok := r.apply(&it)
			if !ok || it.size() >= size {
				break
			}
			steps = append(steps, step{i, it, harm, size - it.size()})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Or(cmp.Compare(a.harm, b.harm), cmp.Compare(b.saves, a.saves)) })
	return steps
}

// compare lists how the level's resources differ in another inventory.
func (a *adviser) compare(changed *inventory, before, after *report.Snapshot) report.Advice {
	// Names may repeat, so a saving goes to the first change of its name.
	saved, total := map[string]int64{}, int64(0)
	for _, r := range before.Resources {
		saved[r.Name], total = saved[r.Name]+int64(r.Bytes), total+int64(r.Bytes)
	}
	for _, r := range after.Resources {
		saved[r.Name], total = saved[r.Name]-int64(r.Bytes), total-int64(r.Bytes)
	}
	advice := report.Advice{Fits: after.Fits, Saves: uint64(max(total, 0))}
	var kinds []report.AdviceKind
	for i, f := range a.files {
		was, it := &a.items[a.holders[i]], &changed.items[changed.holders[i]]
		c := report.Change{Name: f.Name, DropLevels: it.dropped - was.dropped, Indices16: it.narrowed, Quantise: it.quantised}
		if it.Format != was.Format {
			c.Format, kinds = it.Format.String(), append(kinds, report.Compress)
		}
		if c.DropLevels != 0 {
			kinds = append(kinds, report.DropMips)
		}
		if c.Indices16 || c.Quantise {
			kinds = append(kinds, report.Geometry)
		}
		if f.Name == f.Resource && c != (report.Change{Name: f.Name}) {
			c.Width, c.Height, c.Saves = it.Width, it.Height, uint64(max(saved[f.Name], 0))
			delete(saved, f.Name)
			advice.Changes = append(advice.Changes, c)
		}
	}
	if advice.Kind = report.Combined; len(slices.Compact(kinds)) == 1 {
		advice.Kind = kinds[0]
	}
	slices.SortStableFunc(advice.Changes, func(a, b report.Change) int { return cmp.Compare(b.Saves, a.Saves) })
	return advice
}
