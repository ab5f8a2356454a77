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

// bestOrder puts first the loads that need the most room beyond what they keep.
// It returns nil if the spare room takes any item, so that every order works.
func (a *adviser) bestOrder(items []item, spare uint64) []load {
	beyond := map[string]uint64{}
	for _, l := range a.loads {
		var later uint64 // what the rest of the load keeps is still free
		for _, i := range slices.Backward(l.items) {
			size := items[i].size()
			beyond[l.path], later = max(beyond[l.path], size-min(size, later)), later+size
		}
	}
	if !slices.ContainsFunc(a.loads, func(l load) bool { return l.largest(items) > spare }) {
		return nil
	}
	return slices.SortedStableFunc(slices.Values(a.loads), func(x, y load) int { return cmp.Compare(beyond[y.path], beyond[x.path]) })
}

func (l *load) largest(items []item) (most uint64) {
	for _, i := range l.items {
		most = max(most, items[i].size())
	}
	return most
}

// workingOrder returns an order in which the items load, or else the items that the best order
// has refused. It returns neither if every order works. rest is the items' state at rest.
func (a *adviser) workingOrder(items []item, rest *report.Snapshot) (order []load, refused []int, err error) {
	_, spare := spareRAM(rest)
	if order = a.bestOrder(items, spare); order == nil {
		return nil, nil, nil
	}
	if refused, err = a.rehearse(items, order, spare); err != nil || len(refused) == 0 {
		return order, nil, err
	}
	// The order that was measured may fill its blocks better.
	if again, err := a.rehearse(items, a.loads, spare); err != nil || len(again) == 0 {
		return a.loads, nil, err
	}
	return nil, refused, nil
}

// noteUnloadable adds a finding to a report that fits, for each item that cannot be loaded.
func (a *adviser) noteUnloadable(items []item, s *report.Snapshot) error {
	_, refused, err := a.workingOrder(items, s)
	name, spare := spareRAM(s)
	for _, i := range refused {
		s.Fits, s.Findings = false, append(s.Findings, report.Finding{
			Kind: report.Unloadable, Names: []string{items[i].Name}, Count: 1, Bytes: items[i].size(),
			Detail: fmt.Sprintf("a copy of %s waits in RAM until it is uploaded, and budget %q has %s to spare; make it smaller, split it, or raise that limit",
				bytesize.Format(items[i].size()), name, bytesize.Format(spare)),
		})
	}
	return err
}

// noteOrder adds a finding to a report that fits, if not every order of loading works.
func (a *adviser) noteOrder(s *report.Snapshot) error {
	order, _, err := a.workingOrder(a.items, s)
	if err != nil || order == nil {
		return err
	}
	worst := slices.Clone(order)
	slices.Reverse(worst)
	name, spare := spareRAM(s)
	if refused, err := a.rehearse(a.items, worst, spare); err != nil || len(refused) == 0 {
		return err
	}
	f := report.Finding{Kind: report.LoadOrder, Count: 1, Detail: fmt.Sprintf(
		"load these first, in this order: content waits in RAM until it is uploaded, and in the end budget %q has only %s to spare", name, bytesize.Format(spare))}
	for _, l := range order {
		if most := l.largest(a.items); most > spare {
			f.Names, f.Bytes = append(f.Names, l.path), max(f.Bytes, most)
		}
	}
	s.Findings = append(s.Findings, f)
	return nil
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
