package lane

import (
	"fmt"
	"math"
	"sync"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/base/paged"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/native"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/suballoc"
)

// slot is what a handle names. Its lane's lock guards it. It fills two cache lines, and most releases read only the first.
type slot struct {
	gen      uint32
	state    slotState
	kind     Kind
	uses     uint8
	hasOwn   bool // it has an object to destroy, and is no range of the block's buffer
	stack    stack.ID
	usedAt   uint32
	loan     *alloc.Loan
	rng      suballoc.Range
	shown    *native.Entry // once it has been handed out
	position uint32        // if it is free, 1 + the page's next free slot; if it is fresh, where it is in that list; of memory alone, its padding
	usage    driver.Usage
	shelf    uint8
	index    uint8 // in its page

	handle, view uint64 // if hasOwn; memory alone has its alignment and its user data here
	label        registry.Label
	size         uint64
	shape        *shape // nil if the size and the usage say all
}

// shape is what resources with one spec have in common.
type shape struct {
	spec   driver.Spec
	needs  driver.Needs
	layout uint32
}

func (sl *slot) spec() driver.Spec {
	if sl.shape != nil {
		return sl.shape.spec
	}
	return driver.Spec{Size: sl.size, Usage: sl.usage}
}

type slotState uint8

const (
	free slotState = iota
	plain
	fresh     // a texture that has yet to get its first operation
	submitted // one that has got it, so that the GPU may touch it
	adopted
)

// PageSize is the slots in a page. Each page belongs to one lane.
const PageSize = native.PageSize

type page struct {
	slots   *[PageSize]slot
	holders *[PageSize]*registry.Holder // of the adopted slots; nil until there is one
	lane    *lane
	number  uint32
	free    uint32 // 1 + its first free slot, or 0
	live    int
	listed  int // 1 + where it is among its lane's open pages, or 0
}

// table finds the page of any handle without a lock.
type table struct {
	key       uint64 // of its handles, less the generation
	directory paged.Directory[page]

	mu    sync.Mutex // guards the rest, and changes to the directory
	count uint32     // page numbers so far
}

// vacancy is the number of a page that has gone, and the generation from which the next one there must start.
type vacancy struct{ number, gen uint32 }

func (t *table) start() {
	// No other table of package handles has this number.
	t.key, _ = registry.PartsOf(new(handles.Table[registry.Holder]).Insert(registry.Holder{}))
	t.key &^= math.MaxUint32
}

func (t *table) handleOf(p *page, s *slot) registry.Handle {
	return registry.HandleFrom(t.key|uint64(s.gen), p.number*PageSize+uint32(s.index)|registry.OutsideBit)
}

// find returns the slot of a handle and its page, or nil. The slot is the handle's only if it has that generation.
func (t *table) find(h registry.Handle) (p *page, s *slot, gen uint32) {
	key, index := registry.PartsOf(h)
	index -= registry.OutsideBit
	if p = t.directory.Get(index / PageSize); p == nil || key&^math.MaxUint32 != t.key {
		return nil, nil, 0
	}
	return p, &p.slots[index%PageSize], uint32(key)
}

func (sl *slot) is(gen uint32) bool { return sl.gen == gen && sl.state != free }

var (
	errReleased = fmt.Errorf("%w: it was already released", handles.ErrStaleHandle)
	errForeign  = fmt.Errorf("%w: it is foreign, and belongs to another owner", handles.ErrStaleHandle)
)

// explain returns the error for a handle that names nothing.
func (t *table) explain(h registry.Handle) error {
	if key, _ := registry.PartsOf(h); key&^math.MaxUint32 != t.key {
		return errForeign
	}
	return errReleased
}

func (t *table) addPage(l *lane) *page {
	p := &page{slots: new([PageSize]slot), lane: l, free: 1}
	t.mu.Lock()
	defer t.mu.Unlock()
	at := vacancy{number: t.count, gen: 1}
	if vacated := l.pages.vacated; len(vacated) > 0 {
		at, l.pages.vacated = vacated[len(vacated)-1], vacated[:len(vacated)-1]
	} else {
		t.count++
	}
	p.number = at.number
	for i := range uint32(PageSize) {
		p.slots[i].gen, p.slots[i].index, p.slots[i].position = at.gen, uint8(i), (i+2)%(PageSize+1)
	}
	t.directory.Set(at.number, p)
	return p
}

func (t *table) dropPage(p *page) {
	at := vacancy{number: p.number}
	for i := range p.slots {
		at.gen = max(at.gen, p.slots[i].gen)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.directory.Set(p.number, nil)
	if at.gen < math.MaxUint32 {
		p.lane.pages.vacated = append(p.lane.pages.vacated, at)
	}
}

// maxEmptyPages is how many a lane keeps, so that frames which make and release thousands allocate nothing.
const maxEmptyPages = 64

// pages is one lane's part of the table.
type pages struct {
	open  []*page // those with a free slot; the last is taken from
	empty int
	// A page's number stays with its lane, so that the events of one handle are in one log, and so in order.
	vacated []vacancy
}

func (ps *pages) list(p *page) {
	ps.open = append(ps.open, p)
	p.listed = len(ps.open)
}

func (ps *pages) unlist(p *page) {
	last := len(ps.open) - 1
	ps.open[p.listed-1], ps.open[last].listed = ps.open[last], p.listed
	ps.open[last], ps.open = nil, ps.open[:last]
	p.listed = 0
}

func (t *table) takeSlot(l *lane) (*page, *slot) {
	ps := &l.pages
	if len(ps.open) == 0 {
		ps.list(t.addPage(l))
		ps.empty++
	}
	p := ps.open[len(ps.open)-1]
	s := &p.slots[(p.free-1)%PageSize]
	if p.live == 0 {
		ps.empty--
	}
	p.live++
	p.free = s.position
	if p.free == 0 {
		ps.unlist(p)
	}
	return p, s
}

// freeSlot makes a slot's handle stale.
func (t *table) freeSlot(p *page, s *slot) {
	s.state, s.loan, s.shown, s.label, s.shape = free, nil, nil, registry.Label{}, nil
	s.gen++
	if s.gen == math.MaxUint32 {
		return // it is never used again, so that no generation comes twice
	}
	s.position, p.free = p.free, uint32(s.index)+1
	p.live--
	ps := &p.lane.pages
	if p.listed == 0 {
		ps.list(p)
	}
	if p.live == 0 && ps.empty == maxEmptyPages {
		ps.unlist(p)
		t.dropPage(p)
	} else if p.live == 0 {
		ps.empty++
	}
}
