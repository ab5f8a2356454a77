package engine

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/suballoc"
)

// Aliased is a Creation that is needed from one pass to another, both included.
type Aliased struct {
	Creation
	FirstPass, LastPass int
}

// aliasGroup is the one place that the resources of a CreateAliased share.
type aliasGroup struct {
	place   alloc.Allocation
	members int // those that are published and alive
	// By member: where it starts in the place, and its part of the place's size in reports.
	offsets, parts []uint64
}

// CreateAliased makes resources in one place, textures first. They are prepared,
// undone and published as any other, and only the place is found for all at once.
func (e *Engine) CreateAliased(members []Aliased) ([]registry.Handle, error) {
	if err := e.enterRender("NewAliased"); err != nil {
		return nil, err
	}
	defer e.leaveRender()
	if err := e.core.Bindable(); err != nil {
		return nil, err
	}
	req, items, err := e.prepareAliased(members)
	if err != nil {
		return nil, e.core.Note(err)
	}
	group := new(aliasGroup)
	if err := e.buildAliased(group, members, &req, items); err != nil {
		for i := range members {
			e.abandon(&members[i].Creation)
		}
		e.undo(&backing{place: group.place})
		name := members[0].Label.Name
		return nil, memory.About("aliased memory of", name, e.core.NoteCreate(report.Memory, name, err))
	}
	group.parts = divide(group.place.Size(), items)
	handles := make([]registry.Handle, len(members))
	for i := range members {
		c := &members[i].Creation
		c.aliases = group
		e.publish(c, 0)
		handles[i] = c.handle
	}
	return handles, nil
}

// prepareAliased returns a request that suits all members, and the members as the planner sees them. It may unlock.
func (e *Engine) prepareAliased(members []Aliased) (alloc.Request, []suballoc.Item, error) {
	all := alloc.Request{Texture: true, Later: true, Priority: 1, Needs: driver.Needs{Align: 1, Types: math.MaxUint32}}
	mixed := members[0].Spec.Shape != driver.Buffer && members[len(members)-1].Spec.Shape == driver.Buffer
	items := make([]suballoc.Item, len(members))
	for i := range members {
		c := &members[i].Creation
		c.Spec.Aliased = true
		err := e.prepare(c)
		needs := c.request.Needs
		all.Types &= needs.Types
		if err == nil && (needs.RequiresDedicated || all.Types == 0) {
			err = fmt.Errorf("the device cannot put it in one memory with the others: %w", errors.ErrUnsupported)
		}
		if err != nil {
			return all, nil, memory.About(registry.KindOf(&c.Spec), c.Label.Name, err)
		}
		if page := e.info.Limits.Granularity; mixed && c.request.Texture {
			needs.Size, needs.Align = (needs.Size+page-1)/page*page, max(needs.Align, page)
		}
		needs.Align &= -needs.Align // A buffer has an object of its own, whose offset of 0 suits any stride.
		all.Align = max(all.Align, needs.Align)
		items[i] = suballoc.Item{Size: needs.Size, Align: needs.Align, Start: members[i].FirstPass, End: members[i].LastPass + 1}
	}
	return all, items, nil
}

// buildAliased finds the group's place, and makes the members' objects in it. It may unlock.
func (e *Engine) buildAliased(group *aliasGroup, members []Aliased, req *alloc.Request, items []suballoc.Item) (err error) {
	e.mu.Unlock()
	group.offsets, req.Size, err = suballoc.Plan(items)
	e.mu.Lock()
	if err != nil {
		return err
	}
	if err = e.reserveAliased(members, divide(req.Size, items)); err != nil {
		return err
	}
	if err = e.placeNow(&group.place, req); err != nil {
		return err
	}
	if err = e.alloc.Commit(&group.place, req, driver.Object{}); err != nil {
		return err
	}
	e.mu.Unlock()
	defer e.mu.Lock()
	for i := range members {
		c := &members[i].Creation
		if c.object, err = e.alloc.Bind(&group.place, &c.Spec, group.offsets[i], items[i].Size, c.Label.Name); err != nil {
			return err
		}
	}
	return nil
}

// reserveAliased reserves each member's bytes in its category. It may unlock.
// It evicts for that, but only once every category is known to have enough to evict.
func (e *Engine) reserveAliased(members []Aliased, bytes []uint64) error {
	totals := make([]uint64, len(e.ledger.Categories)+1)
	for i := range members {
		totals[e.ledger.Category(members[i].Label.Category)] += bytes[i]
	}
	for category, total := range totals {
		if a := e.core.Category(uint16(category)); total > 0 && a.DeniesNew(total) && !e.evictionsSuffice(a, total) {
			return e.refuse(a, total)
		}
	}
	s := e.mustSearch()
	for i := range members {
		category := e.ledger.Category(members[i].Label.Category)
		if err := s.evictInCategory(category, bytes[i]); err != nil {
			return err
		}
		members[i].reserved = e.core.Category(category).Reserve(bytes[i])
	}
	return nil
}

// record is recordPlace for the group's next member.
func (g *aliasGroup) record(e *Engine, id registry.ID) {
	record := e.registry.Resource(id)
	record.Where, record.Resident = g.place.Where(), true
	record.Offset += g.offsets[g.members]
	record.Bytes = g.parts[g.members]
	g.members++
	e.registry.Placed(id)
}

// divide splits bytes among the items, by their sizes.
func divide(bytes uint64, items []suballoc.Item) []uint64 {
	var total uint64
	for _, item := range items {
		total += item.Size
	}
	parts := make([]uint64, len(items))
	for i, item := range items {
		hi, lo := bits.Mul64(bytes, item.Size)
		parts[i], _ = bits.Div64(hi, lo, total)
		bytes, total = bytes-parts[i], total-item.Size
	}
	return parts
}
