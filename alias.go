package resmgr

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/suballoc"
)

// AliasedTexture is a texture that a frame needs only from one pass to another,
// both included. Passes are numbered in the order in which they run.
type AliasedTexture struct {
	TextureDesc
	FirstPass, LastPass int
}

// AliasedBuffer is AliasedTexture for a buffer.
type AliasedBuffer struct {
	BufferDesc
	FirstPass, LastPass int
}

// aliasGroup is the one range that the resources of a NewAliased share.
type aliasGroup struct {
	place   alloc.Allocation
	members int
}

// member is a resource of a NewAliased, on its way into the tables.
type member struct {
	label   registry.Label
	spec    driver.Spec
	passes  [2]int
	object  driver.Object
	charged *ledger.Account // its category's, which holds charge for it
	charge  uint64
}

// NewAliased makes resources in one piece of memory, laid out so that those
// whose passes never overlap may share bytes. Each handle is released on its
// own, and the memory goes with the last. Reports divide it among them.
//
// Content and layout are undefined when a resource's first pass starts: put a
// barrier there, from VK_IMAGE_LAYOUT_UNDEFINED for a texture. They cannot be
// written by the host, and a texture can be read only while your passes have left it
// in the layout that Use gives. On OpenGL it gives errors.ErrUnsupported. Render thread.
func (m *Manager) NewAliased(textures []AliasedTexture, buffers []AliasedBuffer) ([]Texture, []Buffer, error) {
	var at stack.Trace
	stack.Capture(&at)
	members := make([]member, 0, len(textures)+len(buffers))
	for _, t := range textures {
		mem := member{label: registry.Label{Name: t.Name, Category: t.Category}, passes: [2]int{t.FirstPass, t.LastPass}}
		if err := errors.Join(t.resolve(&mem.spec), mem.check(t.traits(), t.Pool != nil)); err != nil {
			return nil, nil, memory.About(report.Texture, t.Name, err)
		}
		members = append(members, mem)
	}
	for _, b := range buffers {
		mem := member{label: registry.Label{Name: b.Name, Category: b.Category}, passes: [2]int{b.FirstPass, b.LastPass}}
		if err := errors.Join(b.resolve(&mem.spec), mem.check(b.traits(), b.Pool != nil)); err != nil {
			return nil, nil, memory.About(report.Buffer, b.Name, err)
		}
		members = append(members, mem)
	}
	if len(members) == 0 {
		return nil, nil, nil
	}
	handles, err := m.createAliased(members, &at)
	if err != nil {
		return nil, nil, err
	}
	outTextures, outBuffers := make([]Texture, len(textures)), make([]Buffer, len(buffers))
	for i := range textures {
		outTextures[i] = Texture{handles[i]}
	}
	for i := range buffers {
		outBuffers[i] = Buffer{handles[len(textures)+i]}
	}
	return outTextures, outBuffers, nil
}

func (mem *member) check(t traits, pooled bool) error {
	mem.spec.Aliased = true
	switch {
	case mem.passes[0] > mem.passes[1] || mem.passes[1] == math.MaxInt:
		return invalid("LastPass", "%d does not follow FirstPass, %d", mem.passes[1], mem.passes[0])
	case t != traits{} || pooled || mem.spec.Mips:
		return invalid("descriptor", "an aliased resource takes only a name, a category, a shape and a usage")
	}
	return nil
}

func (m *Manager) createAliased(members []member, at *stack.Trace) ([]registry.Handle, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.core.Bindable(); err != nil {
		return nil, err
	}
	req := alloc.Request{Texture: true, Later: true, Priority: 1, Needs: driver.Needs{Align: 1, Types: math.MaxUint32}}
	items, err := m.aliasItems(members, &req.Needs)
	if err != nil {
		return nil, m.core.Note(err)
	}
	m.mu.Unlock()
	offsets, size, err := suballoc.Plan(items)
	m.mu.Lock()
	group := &aliasGroup{members: len(members)}
	if req.Size = size; err == nil {
		err = m.chargeAliased(members, shares(items, size))
	}
	if err == nil {
		err = m.placeNow(&group.place, &req)
	}
	if err == nil {
		err = m.alloc.Commit(&group.place, &req, driver.Object{})
	}
	if err == nil {
		err = m.bindAliased(group, members, items, offsets)
	}
	for _, mem := range members {
		if mem.charged != nil {
			mem.charged.Used -= mem.charge
		}
	}
	if err != nil {
		return nil, memory.About("aliased memory of", members[0].label.Name, m.core.NoteCreate(report.Memory, members[0].label.Name, err))
	}

	handles, bytes := make([]registry.Handle, len(members)), shares(items, group.place.Size())
	for i, mem := range members {
		var id registry.ID
		handles[i], id = m.add(mem.label, at)
		m.resources[id] = resource{backing: backing{object: mem.object}, aliases: group, state: Ready}
		record := m.registry.Resource(id)
		record.Category = m.ledger.Category(mem.label.Category)
		m.core.Charge(id, mem.charge)
		record.Spec, record.Where = mem.spec, group.place.Where()
		record.Bytes, record.Offset, record.Resident = bytes[i], record.Offset+offsets[i], true
		m.registry.Placed(id)
	}
	m.ledger.MarkPeak()
	return handles, nil
}

// shares divides bytes among the items, by their sizes.
func shares(items []suballoc.Item, bytes uint64) []uint64 {
	var total uint64
	for _, item := range items {
		total += item.Size
	}
	out := make([]uint64, len(items))
	for i, item := range items {
		hi, lo := bits.Mul64(bytes, item.Size)
		out[i], _ = bits.Div64(hi, lo, total)
		bytes, total = bytes-out[i], total-item.Size
	}
	return out
}

// chargeAliased holds room in the members' categories while the lock is released. It
// evicts for that, but only once every category is known to have enough to evict.
func (m *Manager) chargeAliased(members []member, charges []uint64) error {
	totals := make([]uint64, len(m.ledger.Categories)+1)
	for i := range members {
		members[i].charge = charges[i]
		totals[m.ledger.Category(members[i].label.Category)] += charges[i]
	}
	for category, total := range totals {
		if a := m.core.Category(uint16(category)); a.Denies(total) && !m.evictionsSuffice(a, total) {
			return m.refuse(a, total)
		}
	}
	r := room{Manager: m, Claim: policy.Claim{Must: true}}
	for i := range members {
		mem := &members[i]
		category := m.ledger.Category(mem.label.Category)
		if err := r.evictInCategory(category, mem.charge); err != nil {
			return err
		}
		if a := m.core.Category(category); a != nil {
			mem.charged, a.Used = a, a.Used+mem.charge
		}
	}
	return nil
}

// aliasItems returns the members as the planner sees them, and narrows all to what suits them all.
func (m *Manager) aliasItems(members []member, all *driver.Needs) ([]suballoc.Item, error) {
	mixed := (members[0].spec.Shape == driver.Buffer) != (members[len(members)-1].spec.Shape == driver.Buffer)
	items := make([]suballoc.Item, len(members))
	for i, mem := range members {
		if err := m.core.Admits(&mem.spec); err != nil && !m.ledger.VRAM.Warns() {
			return nil, memory.About(report.Texture, mem.label.Name, err)
		}
		needs, err := m.drv.Needs(mem.spec)
		if all.Types &= needs.Types; err == nil && (needs.RequiresDedicated || all.Types == 0) {
			err = fmt.Errorf("the device cannot put it in one memory with the others: %w", errors.ErrUnsupported)
		}
		if err != nil {
			return nil, memory.About(registry.KindOf(&mem.spec), mem.label.Name, err)
		}
		if page := m.info.Limits.Granularity; mixed && mem.spec.Shape != driver.Buffer {
			needs.Size, needs.Align = (needs.Size+page-1)/page*page, max(needs.Align, page)
		}
		all.Align = max(all.Align, needs.Align)
		items[i] = suballoc.Item{Size: needs.Size, Align: needs.Align, Start: mem.passes[0], End: mem.passes[1] + 1}
	}
	return items, nil
}

// bindAliased makes the members' objects, with the lock released. If it fails, the group's place is freed.
func (m *Manager) bindAliased(group *aliasGroup, members []member, items []suballoc.Item, offsets []uint64) (err error) {
	memory, _ := group.place.Memory()
	made := make([]driver.Object, 0, len(members))
	m.mu.Unlock()
	for i := range members {
		mem := &members[i]
		if mem.object, err = m.drv.Create(mem.spec, memory, group.place.Offset()+offsets[i], items[i].Size); err != nil {
			m.drv.Destroy(made)
			break
		}
		if made = append(made, mem.object); m.info.Labels {
			m.drv.Label(mem.object, mem.label.Name)
		}
	}
	m.mu.Lock()
	if err != nil {
		m.alloc.Cancel(&group.place)
	}
	return err
}
