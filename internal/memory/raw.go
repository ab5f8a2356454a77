package memory

import (
	"errors"

	"github.com/resmgr/resmgr/internal/base/prefetch"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// raw is memory that the program binds objects of its own to.
type raw struct {
	place    alloc.Allocation
	align    uint64
	texture  bool
	guarded  bool // Poison has filled its margin
	maps     int  // calls of MapRaw that have yet to be undone
	userData uintptr
	from     registry.Handle // what it was offered as a new place for; the move is open while that lives
}

// AllocateRaw places and commits memory, and returns its handle. It may unlock.
func (c *Core) AllocateRaw(label registry.Label, req *alloc.Request, dedicatedTo driver.Object, userData uintptr, at *stack.Trace) (registry.Handle, error) {
	if req.WithinDriverBudget {
		c.AskBudgets()
		if c.Broken != nil {
			return registry.Handle{}, c.Broken
		}
	}
	category := c.Category(c.Ledger.Category(label.Category))
	if category.DeniesNew(req.Size) {
		return registry.Handle{}, c.refuseRaw(label, req, category.Refuse(req.Size))
	}
	reserved := category.Reserve(req.Size)
	var place alloc.Allocation
	err := c.Alloc.Place(&place, req)
	for c.Lease.Rescue(err) {
		err = c.Alloc.Place(&place, req)
	}
	if err != nil && errors.Is(err, ledger.ErrOverBudget) {
		err = c.Alloc.Overspend(&place, req)
	}
	if err == nil {
		err = c.commit(&place, req, dedicatedTo)
	}
	reserved.Cancel() // enter charges the category, which may be another by now
	if err != nil {
		return registry.Handle{}, c.refuseRaw(label, req, err)
	}
	c.feed(req.Size)
	if category == nil && req.Fit == alloc.QuickFit {
		c.Lanes.Lend(RawKind(req.Texture), lane.Key{}, nil, &place, req, &c.Ledger.Profile)
	}
	h, id := c.Registry.Add(label, at)
	c.enter(id, &place, req, label.Category)
	c.raw[id].userData = userData
	if err := c.poisonNew(h); err != nil {
		return registry.Handle{}, err
	}
	return h, nil
}

func (c *Core) refuseRaw(label registry.Label, req *alloc.Request, err error) error {
	c.Starve(err, req.Size)
	return c.NoteCreate(report.Memory, label.Name, err)
}

// commit makes the block of a place, if need be. It may unlock.
func (c *Core) commit(place *alloc.Allocation, req *alloc.Request, dedicatedTo driver.Object) error {
	c.Leave()
	defer c.ComeBack()
	err := c.Alloc.Commit(place, req, dedicatedTo)
	if err == nil && c.Broken != nil {
		c.Alloc.Cancel(place)
		return c.Broken
	}
	return err
}

// RawKind returns what memory for a texture, or for linear objects alone, is to a lane.
func RawKind(texture bool) lane.Kind {
	if texture {
		return lane.OptimalMemory
	}
	return lane.LinearMemory
}

func (c *Core) rawEntry(id registry.ID) *raw {
	for int(id) >= len(c.raw) {
		c.raw = append(c.raw, raw{})
	}
	return &c.raw[id]
}

func (c *Core) enter(id registry.ID, place *alloc.Allocation, req *alloc.Request, category string) {
	r, record := c.rawEntry(id), c.Registry.Resource(id)
	*r = raw{place: *place, align: req.Align, texture: req.Texture}
	record.Where, record.Traits, record.Spec.Size = place.Where(), trace.Raw, req.Size
	record.Resident = true
	c.Registry.Placed(id)
	c.Alloc.Own(&r.place, id)
	place.Raw().Add(req.Size)
	record.Category = c.Ledger.Category(category)
	c.Charge(id, req.Size)
	c.Ledger.MarkPeak()
}

// Raw returns the place and size of a handle's memory. It needs the lock, and the pointer is good under it.
func (c *Core) Raw(h registry.Handle) (place *alloc.Allocation, size uint64, err error) {
	holder, err := c.rawHolder(h)
	if err != nil {
		return nil, 0, err
	}
	return &c.raw[holder.Resource].place, c.Registry.Resource(holder.Resource).Spec.Size, nil
}

func (c *Core) rawHolder(h registry.Handle) (*registry.Holder, error) {
	if c.Closed() {
		return nil, ErrClosed
	}
	return c.Registry.Get(h)
}

// UserData returns what a live handle's memory was allocated with. It needs the lock.
func (c *Core) UserData(h registry.Handle) uintptr {
	holder, _ := c.Registry.Get(h)
	return c.raw[holder.Resource].userData
}

// RenameRaw changes the name of a handle's memory. It needs the lock.
func (c *Core) RenameRaw(h registry.Handle, name string) error {
	holder, err := c.rawHolder(h)
	if err == nil {
		holder.Name = name
		c.Registry.Redefined(holder)
	}
	return err
}

// FreeRaw frees a handle's memory at once, even if it reports a margin as corrupted. It may unlock.
func (c *Core) FreeRaw(h registry.Handle) (corrupted error) {
	if c.Poison {
		corrupted = c.poisonOld(h)
	}
	holder, err := c.rawHolder(h)
	prefetch.Element(c.raw, c.Registry.Expect(h))
	if err != nil {
		return err
	}
	c.freeRaw(holder)
	return corrupted
}

func (c *Core) freeRaw(holder *registry.Holder) {
	r := &c.raw[holder.Resource]
	if from := c.moving(r); from != nil {
		c.Alloc.Stay(&from.place)
	}
	c.Alloc.Free(c.dropRaw(holder))
}

// dropRaw ends a handle, and returns its place, which the caller must free before it unlocks.
func (c *Core) dropRaw(holder *registry.Holder) *alloc.Allocation {
	r := &c.raw[holder.Resource]
	if r.maps > 0 {
		r.place.ForgetMaps(r.maps)
	}
	r.place.Raw().Remove(c.Registry.Resource(holder.Resource).Spec.Size)
	c.Charge(holder.Resource, 0)
	c.Registry.Release(holder)
	return &r.place
}

// moving returns the source of the open move that r is the target of, or nil.
func (c *Core) moving(r *raw) *raw {
	if r.from == (registry.Handle{}) {
		return nil
	}
	holder, err := c.Registry.Get(r.from)
	if err != nil {
		r.from = registry.Handle{}
		return nil
	}
	return &c.raw[holder.Resource]
}

// MoveRaw allocates a better place for the movable memory that most needs one. It may unlock.
// Both handles are zero if there is none of at most limit bytes.
func (c *Core) MoveRaw(limit uint64) (from, to registry.Handle, err error) {
	for {
		id, ok := c.Alloc.NextMove(alloc.MovableRaw)
		// The target of an open move may have no content yet.
		if !ok || c.raw[id].place.Size() > limit || c.moving(&c.raw[id]) != nil {
			return from, to, nil
		}
		r := &c.raw[id]
		req := c.requestLike(id)
		var place alloc.Allocation
		if !c.Alloc.PlaceMove(&place, &r.place, &req) {
			continue
		}
		old := c.Registry.First(id)
		if err := c.commit(&place, &req, driver.Object{}); err != nil {
			return from, to, c.Note(err)
		}
		holder, err := c.Registry.Get(old)
		if err != nil { // it was freed while the lock was released
			c.Alloc.Cancel(&place)
			continue
		}
		to = c.openMove(holder, &place, &req)
		if err := c.poisonNew(to); err != nil {
			return from, registry.Handle{}, err
		}
		if _, err := c.rawHolder(old); err == nil {
			return old, to, nil
		}
		return from, registry.Handle{}, c.FreeRaw(to) // it was freed while its new place was being filled
	}
}

// requestLike returns a request for a second place for some memory.
func (c *Core) requestLike(id registry.ID) alloc.Request {
	r := &c.raw[id]
	_, typ := r.place.Memory()
	return alloc.Request{
		Needs:  driver.Needs{Size: c.Registry.Resource(id).Spec.Size, Align: r.align, Types: 1 << typ},
		Intent: alloc.Exact, Class: r.place.Class(), Texture: r.texture,
	}
}

// openMove gives a handle to the place that some memory may move to.
func (c *Core) openMove(from *registry.Holder, place *alloc.Allocation, req *alloc.Request) registry.Handle {
	c.Alloc.Disown(&c.raw[from.Resource].place)
	to, id := c.Registry.AddLike(from)
	c.enter(id, place, req, from.Category)
	c.raw[id].from, c.raw[id].userData = from.Handle(), c.raw[from.Resource].userData
	return to
}

// FinishMove has a handle take the place that it was offered, and frees its old one. It may unlock.
// The move is done even if it reports a margin as corrupted.
func (c *Core) FinishMove(from, to registry.Handle) (corrupted error) {
	source, target, err := c.moveBetween(from, to)
	if err == nil && c.Poison {
		corrupted = c.poisonOld(from)
		source, target, err = c.moveBetween(from, to)
	}
	if err != nil {
		return err
	}
	kept, gone := &c.raw[source.Resource], &c.raw[target.Resource]
	c.Alloc.Disown(&gone.place)
	kept.place, gone.place = gone.place, kept.place
	kept.maps, gone.maps, kept.guarded = gone.maps, kept.maps, gone.guarded
	c.Alloc.Disown(&gone.place)
	c.Alloc.Own(&kept.place, source.Resource)
	c.Alloc.Vacate(c.dropRaw(target))
	record := c.Registry.Resource(source.Resource)
	record.Where = kept.place.Where()
	record.Resident = true
	c.Registry.Placed(source.Resource)
	return corrupted
}

func (c *Core) moveBetween(from, to registry.Handle) (source, target *registry.Holder, err error) {
	if source, err = c.rawHolder(from); err == nil {
		target, err = c.rawHolder(to)
	}
	if err == nil && c.raw[target.Resource].from != from {
		err = Invalid("Move", "its To was not offered for its From")
	}
	return source, target, err
}
