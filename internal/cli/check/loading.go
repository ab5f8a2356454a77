package check

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/report"
)

// This file tells whether a level that fits at rest can get there. Content that staging
// cannot take waits in RAM until it is uploaded, so for a moment it counts twice.

// load is what one call of the loader makes.
type load struct {
	path  string
	scene bool
	items []int // indexes, in the order of making; loads that share an item each have it
}

// spareRAM returns the budget that leaves the least room for content in RAM, and that room.
func spareRAM(s *report.Snapshot) (name string, room uint64) {
	room = math.MaxUint64
	for _, b := range s.Budgets {
		if left := b.Limit - min(b.Used, b.Limit); !b.Category && b.Name != "vram" && b.Limit != 0 && left < room {
			name, room = b.Name, left
		}
	}
	return name, room
}

// orders returns the orders of loading that are worth a try. It returns none if the spare room takes any item.
//
// The first begins with the loads that need the most room beyond what they keep, and is the best by
// sums. How blocks fill can favour another, so with thorough the orders of its last few loads follow.
func (a *adviser) orders(items []item, spare uint64, thorough bool) [][]load {
	if !slices.ContainsFunc(a.loads, func(l load) bool { return l.largest(items) > spare }) {
		return nil
	}
	beyond := map[string]uint64{}
	for _, l := range a.loads {
		var later uint64 // what the rest of the load keeps is still free
		for _, i := range slices.Backward(l.items) {
			size := items[i].size()
			if items[i].texture() { // on unified memory, where the order matters, buffers are written in place
				beyond[l.path] = max(beyond[l.path], size-min(size, later))
			}
			later += size
		}
	}
	best := slices.SortedStableFunc(slices.Values(a.loads), func(x, y load) int { return cmp.Compare(beyond[y.path], beyond[x.path]) })
	if !thorough {
		return [][]load{best}
	}
	const shuffled = 4
	all, split := [][]load{best, a.loads, slices.Clone(best)}, max(len(best)-shuffled, 0)
	slices.Reverse(all[2])
	for _, end := range permutations(best[split:])[1:] {
		all = append(all, slices.Concat(best[:split], end))
	}
	return all
}

// permutations begins with the list as it is.
func permutations[T any](list []T) (all [][]T) {
	if len(list) < 2 {
		return [][]T{list}
	}
	for i, first := range list {
		for _, rest := range permutations(slices.Concat(list[:i], list[i+1:])) {
			all = append(all, append([]T{first}, rest...))
		}
	}
	return all
}

func (l *load) largest(items []item) (most uint64) {
	for _, i := range l.items {
		most = max(most, items[i].size())
	}
	return most
}

// noteLoading adds findings to the report of items that fit at rest, unless every order that it tries loads them.
func (a *adviser) noteLoading(items []item, s *report.Snapshot, thorough bool) error {
	name, spare := spareRAM(s)
	var working []load
	var refused []int // by the first order that fails
	for _, order := range a.orders(items, spare, thorough) {
		failed, err := a.rehearse(items, order, spare)
		switch {
		case err != nil:
			return err
		case len(failed) == 0 && working == nil:
			working = order
		case len(refused) == 0:
			refused = failed
		}
		if working != nil && len(refused) > 0 {
			s.Findings = append(s.Findings, orderFinding(items, working, name, spare))
			return nil
		}
	}
	for _, i := range refused {
		s.Fits, s.Findings = false, append(s.Findings, report.Finding{
			Kind: report.Unloadable, Names: []string{items[i].Name}, Count: 1, Bytes: items[i].size(),
			Detail: fmt.Sprintf("a copy of %s waits in RAM until it is uploaded, and budget %q has %s to spare; make it smaller, split it, or raise that limit",
				bytesize.Format(items[i].size()), name, bytesize.Format(spare)),
		})
	}
	return nil
}

// orderFinding names a working order, as far as it has loads that the spare room would not take.
func orderFinding(items []item, order []load, budget string, spare uint64) report.Finding {
	f := report.Finding{Kind: report.LoadOrder, Count: 1, Detail: fmt.Sprintf(
		"load these first, in this order: content waits in RAM until it is uploaded, and in the end budget %q has only %s to spare", budget, bytesize.Format(spare))}
	var paths []string
	for _, l := range order {
		paths = append(paths, l.path)
		if most := l.largest(items); most > spare {
			f.Names, f.Bytes = paths, max(f.Bytes, most)
		}
	}
	return f
}

// rehearse loads under the profile's own limits, with a Flush after each item, and returns the items that are refused.
func (a *adviser) rehearse(items []item, order []load, spare uint64) (refused []int, err error) {
	m, err := open(a.dev, a.profile, false)
	if err != nil {
		return nil, err
	}
	made := map[int]resmgr.Resource{}
	defer func() {
		for _, h := range made {
			err = errors.Join(err, m.Release(h))
		}
		err = errors.Join(err, m.Close())
	}()
	for _, l := range order {
		for _, i := range l.items {
			h, err := items[i].rehearse(m, made[i] != nil, spare)
			if err == nil && h != nil {
				made[i] = h
			}
			if errors.Is(err, resmgr.ErrOverBudget) {
				refused, err = append(refused, i), nil
			}
			if err := cmp.Or(err, m.Flush()); err != nil {
				return nil, err
			}
		}
	}
	return distinct(refused), nil
}

// rehearse makes the item with the room that the loader's call takes on the way. It gives no handle for one that is held already.
func (it *item) rehearse(m *resmgr.Manager, held bool, spare uint64) (h resmgr.Resource, err error) {
	create := func() {
		if !held {
			h, _, err = it.createOrTrack(m)
		}
	}
	switch {
	case it.size() == 0:
	case it.texture():
		// A texture's content is read first, even if the Manager then finds that it has the same.
		if refusal := it.whileInTransit(m, create); refusal != nil {
			return nil, refusal
		}
	case held || it.size() <= spare:
		create()
	default:
		// Only the Manager knows whether it can write a buffer in place, so this one gets content.
		zeros, err := hostmem.Map(it.size())
		if err != nil {
			return nil, err
		}
		defer hostmem.Unmap(zeros)
		return m.NewBuffer(it.bufferDesc(), zeros)
	}
	return h, err
}

// errNoContent ends a create once the Manager has found room for the content.
var errNoContent = errors.New("there is no content")

// pause is a Source that calls a function in place of giving content.
type pause func()

func (p pause) ReadAt([]byte, int64) (int, error) {
	p()
	return 0, errNoContent
}

// whileInTransit calls do while the Manager holds room for a texture's content.
// Nothing is written there, so the room costs this machine no memory.
func (it *item) whileInTransit(m *resmgr.Manager, do pause) (err error) {
	if desc := it.TextureDesc; m.Supports(desc) == nil {
		desc.Immutable = true
		_, err = m.NewTextureFrom(desc, do)
	} else { // the target has a format that this machine's device lacks
		_, err = m.NewBufferFrom(resmgr.BufferDesc{Name: it.Name, Size: it.size(), Usage: resmgr.Vertex, Immutable: true}, do)
	}
	if errors.Is(err, errNoContent) {
		return nil
	}
	return err
}
