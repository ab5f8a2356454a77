package registry

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Replay is a Fold that can be looked at after every event, at a cost that follows what has changed and not what is alive.
type Replay struct {
	fold       Fold
	counted    []counted // by ID
	inVRAM     uint64
	inRAM      uint64
	unbound    uint64            // the part of inVRAM that is a watched program's memory with nothing bound to it
	categories map[string]uint64 // by their names in lower case
	changes    *changes          // nil until Changes is first called
}

// counted is a resource as the sums have it. Its serial is 0 if it is not alive.
type counted struct {
	Label
	serial          uint32
	stack           stack.ID
	bytes, most     uint64
	inVRAM, unbound bool
}

// changes is what has happened since the last call of Changes.
type changes struct {
	made      uint32        // resources until then
	resources map[uint32]ID // by serial; they are alive
	blocks    map[uint32]bool
	gone      []uint32
	brief     map[stack.ID]*Brief
}

// Brief is the resources of one stack that were made and released between two calls of Changes.
type Brief struct {
	Stack int
	Name  string // of the first
	Count int
	Bytes uint64
}

// Changes is the difference between two moments. Each Stack in it is an index into what Stacks returns.
type Changes struct {
	Resources iter.Seq[report.Resource] // those that are new or may have changed, by ID; good until the next event
	Gone      []uint32                  // the IDs of resources
	Blocks    []report.Block            // likewise, and with no Size if they have gone
	Brief     []Brief
}

// NewReplay returns one before the first event. Each Life that it gives goes on changing with later events.
func NewReplay() *Replay {
	p := &Replay{categories: map[string]uint64{}}
	p.fold.FollowLives()
	return p
}

// Apply takes the next event.
func (p *Replay) Apply(e *trace.Event) error {
	f := &p.fold
	if c := p.changes; c != nil {
		p.noteBlocks(e, c)
	}
	switch e.Kind {
	case trace.Stack, trace.Frame, trace.State, trace.End, trace.Fullest, trace.AtlasSize, trace.Block, trace.Charged, trace.Use, trace.Steer:
		return f.Apply(e)
	}
	before, wasAlive := f.Named(e.Slot)
	tiled := wasAlive && f.registry.Resource(before).tiled
	atlas := tiled && f.registry.virtuals[before] == nil
	if err := f.Apply(e); err != nil {
		return err
	}
	if wasAlive {
		p.recount(before)
	}
	if after, alive := f.Named(e.Slot); alive && (!wasAlive || after != before) {
		p.recount(after)
	}
	if tiled { // an atlas and its textures divide its bytes among them
		for id := range f.registry.atlases {
			p.recount(id)
		}
	}
	if atlas {
		for id := range f.registry.virtuals {
			p.recount(id)
		}
	}
	return nil
}

// noteBlocks lists the blocks that an event is about to change.
func (p *Replay) noteBlocks(e *trace.Event, c *changes) {
	f := &p.fold
	switch {
	case e.Kind == trace.Block:
		c.blocks[e.Slot] = true
	case e.Kind == trace.Create && f.blocks.roomy[e.Where.Block]:
		c.blocks[e.Where.Block] = true
	case e.Kind == trace.Frame:
		for id := range f.blocks.added {
			c.blocks[id] = true
		}
	}
}

func (p *Replay) recount(id ID) {
	for int(id) >= len(p.counted) {
		p.counted = append(p.counted, counted{})
	}
	was, now := p.counted[id], counted{}
	if res := p.fold.registry.Resource(id); res.holders != nil {
		now = counted{
			Label: res.holders.Label, serial: res.serial, stack: res.holders.stack, bytes: res.Bytes, most: max(res.Bytes, was.most),
			inVRAM: res.InVRAM, unbound: res.Raw() && res.Traits&trace.Watched != 0,
		}
	}
	if p.counted[id] = now; now != was {
		p.add(&was, -was.bytes)
		p.add(&now, now.bytes)
	}
	if p.changes != nil {
		p.changes.note(id, &was, &now)
	}
}

// add changes the sums that a resource is in. The bytes may have wrapped below zero.
func (p *Replay) add(c *counted, bytes uint64) {
	if c.Category != "" {
		p.categories[strings.ToLower(c.Category)] += bytes
	}
	if !c.inVRAM {
		p.inRAM += bytes
		return
	}
	if p.inVRAM += bytes; c.unbound {
		p.unbound += bytes
	}
}

func (c *changes) note(id ID, was, now *counted) {
	if now.serial != 0 {
		c.resources[now.serial] = id
		return
	}
	delete(c.resources, was.serial)
	if was.serial <= c.made {
		c.gone = append(c.gone, was.serial)
		return
	}
	b := c.brief[was.stack]
	if b == nil {
		b = &Brief{Stack: int(was.stack), Name: was.Name}
		c.brief[was.stack] = b
	}
	b.Count, b.Bytes = b.Count+1, b.Bytes+was.most
}

// Changes returns what has changed since it was last called. The first call must come before any event.
func (p *Replay) Changes() (all Changes) {
	r, c := &p.fold.registry, p.changes
	p.changes = &changes{made: r.made, resources: map[uint32]ID{}, blocks: map[uint32]bool{}, brief: map[stack.ID]*Brief{}}
	if c == nil {
		c = &changes{}
	}
	all.Gone = c.gone
	all.Resources = func(yield func(report.Resource) bool) {
		for _, serial := range slices.Sorted(maps.Keys(c.resources)) {
			if !yield(r.listed(c.resources[serial])) {
				return
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.blocks)) {
		all.Blocks = append(all.Blocks, p.fold.blocks.get(id).Block)
	}
	for _, at := range slices.Sorted(maps.Keys(c.brief)) {
		all.Brief = append(all.Brief, *c.brief[at])
	}
	return all
}

// Stacks returns all that the trace has had so far.
func (p *Replay) Stacks() [][]report.Frame {
	table := &p.fold.registry.stacks
	stacks := make([][]report.Frame, table.Len())
	for i := range stacks {
		stacks[i] = table.Frames(stack.ID(i))
	}
	return stacks
}

// Exact reports whether the trace tells every change of its blocks and of its use of vram. Older ones do not.
func (p *Replay) Exact() bool { return p.fold.charged }

// Use returns the use of vram, and the bytes of the resources there and in RAM.
func (p *Replay) Use() (vram, inVRAM, inRAM uint64) {
	if vram = p.fold.vram; !p.Exact() {
		vram = max(p.fold.registry.timeline.last.VRAM, p.inVRAM)
	}
	return vram, p.inVRAM - p.unbound, p.inRAM
}

// Charged returns the use of vram and of ram.
func (p *Replay) Charged() (vram, ram uint64) {
	if vram, _, _ = p.Use(); p.Exact() {
		return vram, p.fold.ram
	}
	return vram, max(p.fold.registry.timeline.last.RAM, p.inRAM)
}

// Head returns the present budgets, heaps and allocators, with the rest of the last State. It has Blocks only
// if the trace is not Exact, and they and the heaps are then of its Frame. It must not be changed.
func (p *Replay) Head() *report.Snapshot {
	f := &p.fold
	s := f.head
	if p.Exact() {
		s.Heaps, s.Blocks = f.blocks.sum(s.Heaps), nil
	}
	s.Budgets = slices.Clone(s.Budgets)
	for i := range s.Budgets {
		if b := &s.Budgets[i]; b.Category {
			b.Used = p.categories[strings.ToLower(b.Name)]
		} else {
			b.Used = f.used(b, p.inVRAM, p.inRAM)
		}
	}
	return &s
}

// Snapshot returns the whole of the present moment.
func (p *Replay) Snapshot() *report.Snapshot {
	s, head := p.fold.Snapshot(false), p.Head()
	s.Budgets, s.Heaps = head.Budgets, head.Heaps
	if p.Exact() {
		s.Blocks = p.fold.blocks.list()
	}
	return s
}

// Sizes returns the bytes in VRAM of each live resource, by its ID in reports.
func (p *Replay) Sizes() map[uint32]uint64 {
	sizes := map[uint32]uint64{}
	rows, _ := p.fold.registry.Resources()
	for i := range rows {
		if rows[i].Where == report.VRAM {
			sizes[rows[i].ID] = rows[i].Bytes
		}
	}
	return sizes
}
