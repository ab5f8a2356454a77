package engine

import (
	"fmt"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const CheckInvariants = checkInvariants

// Inside shows tests what programs cannot see of an Engine.
type Inside struct{ e *Engine }

func InsideOf(e *Engine) Inside { return Inside{e} }

// Validate recounts the memory and, if no call is under way, every list and count.
func (in Inside) Validate() error {
	e := in.e
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.rendering == "" && e.core.Quiet() && !e.core.Closed() && len(e.resources) <= maxRecounted {
		return e.recount()
	}
	return e.validateMemory()
}

// LockIsFree reports whether the lock can be had soon, which it cannot by a goroutine that holds it.
func (in Inside) LockIsFree() bool {
	if in.e.mu.TryLock() {
		in.e.mu.Unlock()
		return true
	}
	// It queues for the lock, since others may keep that busy for good.
	free := make(chan struct{})
	go in.HoldLock(func() { close(free) })
	select {
	case <-free:
		return true
	case <-time.After(20 * time.Second):
		return false
	}
}

// CategoryCharges sums what the categories hold, and what resources say that they
// were charged. The two agree while no create is under way.
func (in Inside) CategoryCharges() (held, charged uint64) {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	for _, a := range in.e.ledger.Categories {
		held += a.Used()
	}
	for _, record := range in.e.registry.Live {
		charged += record.Charged
	}
	return held, charged
}

func (in Inside) flagsOf(b *backing) driver.MemoryFlags {
	if !b.place.Placed() {
		return 0
	}
	_, typ := b.place.Memory()
	return in.e.info.Types[typ].Flags
}

// FlagsOf returns the properties of a resource's memory.
func (in Inside) FlagsOf(h registry.Handle) driver.MemoryFlags {
	holder, _ := in.e.registry.Get(h)
	return in.flagsOf(&in.e.resources[holder.Resource].backing)
}

// ReadbackFlags returns the properties of the memory that reads pass through, where that is not staging.
func (in Inside) ReadbackFlags() driver.MemoryFlags { return in.flagsOf(&in.e.staging.reads) }

// AwaitLoads returns once every upgrade has been read and every upload is done, so that a test does not depend on the scheduler.
func (in Inside) AwaitLoads() {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	for st := &in.e.streaming; len(st.loads) > 0; {
		st.awaitLoad(st.loads[0], time.Hour)
	}
	for in.e.tiling.reading > 0 {
		in.e.tiling.awaitAnswer(time.Hour)
	}
	_ = in.e.transfers.AwaitUploads() // a test that makes them fail sees that in its own calls
}

// Loading reports whether a Source has yet to return, or an upload to be done.
func (in Inside) Loading() bool {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	return len(in.e.streaming.loads)+in.e.tiling.reading > 0 || in.e.transfers.Uploading()
}

// Waiting describes a create, a pin or a write that waits though there is room for it, or else returns "".
// Room is twice its size, which leaves enough for rounding to blocks and for its load on unified memory.
func (in Inside) Waiting() string {
	e := in.e
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range e.resources {
		id, res := registry.ID(i), &e.resources[i]
		s := res.stream
		lacking := s != nil && s.top > 0 && s.needsAll() && res.state != lost
		if !lacking && res.queue() == noQueue {
			continue
		}
		size, category := e.registry.Resource(id).Spec.Size, e.accountsOf(id)[1]
		if s != nil {
			size = max(size, s.cost/2) // a small texture may take a large page
		}
		fits := 2*max(size, 128<<10) <= e.capacity()-min(e.capacity(), e.ledger.VRAM.Excess())
		if s != nil && e.ledger.Profile.Unified != 0 { // a load cannot use the gaps in blocks that stay
			fits = fits && s.cost+s.loadSize() <= e.ledger.VRAM.RoomLater()+e.alloc.Reclaimable(&e.ledger.VRAM, alloc.Fixed)
		}
		if category != nil && category.Limit() != 0 {
			fits = fits && category.Used()-category.Evictable()+2*size <= category.Limit()
		}
		if ram := &e.ledger.RAM; ram.Limit() != 0 && e.ledger.Profile.Unified == 0 {
			fits = fits && ram.Used()-e.spill.Held()+size <= ram.Limit()
		}
		if fits || res.queue() > forRoom {
			return fmt.Sprintf("resource %d of %d bytes is %v in queue %d, with a capacity of %d", id, size, res.state, res.queue(), e.capacity())
		}
	}
	return ""
}

// OpenSpillWith has the Engine spill to what open returns.
func (in Inside) OpenSpillWith(open func() (spill.File, error)) { in.e.spill.Open = open }

// Made counts the blocks that the Engine believes the driver to hold.
func (in Inside) Made() (blocks int, vram, ram uint64) {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	return in.e.alloc.Made()
}

// Parked counts the resources whose content waits in the spill file.
func (in Inside) Parked() (count int) {
	for i := range in.e.resources {
		if in.e.resources[i].state == parked {
			count++
		}
	}
	return count
}

// Outstanding sums all that the accounts hold for resources, beside blocks and copies.
func (in Inside) Outstanding() (bytes uint64) {
	l := in.e.ledger
	for _, a := range append([]ledger.Account{l.VRAM, l.RAM}, l.Categories...) {
		returning, promised := a.InTransit()
		bytes += returning + promised + a.Evictable() + a.Awaited()
	}
	for _, a := range l.Categories {
		bytes += a.Used()
	}
	return bytes
}

// Driver returns the driver, for a test that acts behind the Engine's back.
func (in Inside) Driver() driver.Driver { return in.e.drv }

// Record starts a trace to a sink.
func (in Inside) Record(sink *trace.Sink) {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	in.e.core.Record(sink)
}

// SkipWarmUp lets plain resources take the short path from the start.
func (in Inside) SkipWarmUp() {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	in.e.core.Lanes.SkipWarmUp()
}

// HoldLock runs a function while the lock is held.
func (in Inside) HoldLock(run func()) {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	run()
}

// Tiles is a virtual texture as a shader finds it.
type Tiles struct {
	*pagetable.Layout
	Texels driver.Object
	v      *virtual
}

func (in Inside) TilesOf(h registry.Handle) Tiles {
	in.e.mu.Lock()
	defer in.e.mu.Unlock()
	holder, _ := in.e.registry.Get(h)
	v := in.e.resources[holder.Resource].virtual
	if v.layout.Sparse {
		return Tiles{v.layout, v.sparse.object, v}
	}
	return Tiles{v.layout, in.e.resources[v.pool.atlasID].object, v}
}

// Table returns the bytes of the table that the next frame is to see.
func (t Tiles) Table() []byte { return t.v.table.Bytes() }

// TableOnDevice reads them back.
func (t Tiles) TableOnDevice() ([]byte, error) {
	return t.download(t.v.t.e.resources[t.v.id].object, t.v.tableSpec, t.v.tableSpec.Level(0))
}

// TexelsOnDevice reads back a region of the sparse texture, or of the atlas.
func (t Tiles) TexelsOnDevice(r driver.Region) ([]byte, error) {
	if t.Sparse {
		return t.download(t.Texels, t.v.spec, r)
	}
	return t.download(t.Texels, t.v.pool.atlasSpec, r)
}

func (t Tiles) download(from driver.Object, spec driver.Spec, r driver.Region) ([]byte, error) {
	e, got := t.v.t.e, make([]byte, r.Size(spec.Format))
	e.mu.Lock()
	defer e.mu.Unlock()
	op := driver.Op{Kind: driver.OpDownload, Src: from, Spec: spec, Region: r, Size: uint64(len(got))}
	return got, e.transfers.Read(op, func(piece []byte, offset uint64) { copy(got[offset:], piece) })
}

// ChangeLane has the next plain create take another lane.
func (in Inside) ChangeLane() { in.e.core.Lanes.MoveHomes() }
