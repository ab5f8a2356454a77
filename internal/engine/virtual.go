package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/wanted"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// virtual is what a virtual texture has beside its entry in the table. That entry's own backing is its page table.
//
// A tile that is needed goes from missing, through being read, to a slot of the pool. One that is no longer needed
// stays there, idle, until the slot is wanted. This file has the calls that name a virtual texture.
type virtual struct {
	// These never change once it is published.
	t          *tiling
	id         registry.ID
	priority   int
	spec       driver.Spec // of all its texels
	tableSpec  driver.Spec
	layout     *pagetable.Layout
	read       ReadPiece
	loader     stream.Loader // its own, so that its Source holds up no other
	pool       *tilePool
	feedback   *feedbackReader
	atlasAsked bool

	sparse backing      // the sparse object, with the memory of its roots; zero in an atlas
	needs  driver.Needs // of that memory
	tail   uint64       // its first bytes, which are the driver's tail
	roots  []rootPiece  // until they are uploaded
	open   bool         // the roots are on the device
	ended  bool

	table     *pagetable.Table
	wanted    wanted.Set
	bias      wanted.Bias
	requests  wanted.Bits // since the last round
	requested bool        // there are some
	lapsesAt  uint64      // the tick in which the earlier ones are forgotten, or 0

	slotOf   []slotID    // by tile; a sparse tile keeps its slot until it is unbound
	resident int         // tiles, the roots aside
	finest   int         // none of them is after this
	missing  wanted.Bits // needed, and neither resident, being read nor barred
	lacking  int         // the bits of that
	cursor   int         // none of them is before this
	starved  bool        // the last round had no room for the next of them
	reads    map[int]*tileRead
	claims   int // the reads that count on a slot

	failed   map[int]bool // the tiles whose last read failed: true while they are barred from another
	failure  error        // the latest
	failedAt uint64       // the tick from which tiles are barred, or 0

	evictable uint64    // its part of what its category counts as such
	awaited   [2]uint64 // by its roots, in vram and in its category
}

func (v *virtual) needed(tile int) bool { return v.wanted.Reach(tile) > v.bias.Levels }

// Asked implements wanted.Watcher.
func (v *virtual) Asked(tile int, on bool) {
	v.t.e.registry.SetWanted(v.id, tile, on)
	v.t.changes++
}

// Reached implements wanted.Watcher. It is also called after any other change to a tile, to put it in the right lists.
func (v *virtual) Reached(tile int) {
	needed, id, read := v.needed(tile), v.slotOf[tile], v.reads[tile]
	resident := id != noSlot && v.pool.slots[id].resident()
	if resident {
		v.pool.setNeeded(id, needed)
	}
	if read != nil && !needed {
		read.load.Cancel()
	}
	missing := needed && !resident && read == nil && !v.failed[tile]
	if missing == v.missing.Has(tile) {
		return
	}
	v.missing.Put(tile, missing)
	if missing {
		v.lacking, v.cursor = v.lacking+1, min(v.cursor, tile)
	} else {
		v.lacking--
	}
}

// showFeedback takes what one frame's shaders asked for, and reports whether a round has anything to do about it.
func (v *virtual) showFeedback(words []uint32) bool {
	if v.t == nil { // it is still being made
		return false
	}
	before := v.t.changes
	v.wanted.Replace(wanted.Shaders, words, v)
	// Shaders that record only some pixels ask for other tiles in each frame, and must not keep streaming unsettled.
	return v.t.changes != before && (v.lacking > 0 && !v.starved || v.t.fitOf(v).Tight != v.bias.Levels)
}

// request notes the tiles of a region. It need not start on a block.
func (v *virtual) request(r Region) error {
	anyTexel := v.spec
	anyTexel.Format = pagetable.TableFormat
	box, err := r.resolve(&anyTexel)
	if err != nil || r.Level >= v.layout.Tail {
		return err
	}
	l := v.layout
	left, right := int(box.X)/l.TileWidth, int(box.X+box.Width-1)/l.TileWidth
	for layer := box.Layer; layer < box.Layer+box.Layers; layer++ {
		for y := int(box.Y) / l.TileHeight; y*l.TileHeight < int(box.Y+box.Height); y++ {
			row := l.Index(pagetable.Tile{Level: r.Level, Layer: int(layer), Y: y})
			v.requests.Fill(row+left, row+right+1)
		}
	}
	v.requested = true
	return nil
}

// takeRequests has the latest requests replace those before, which otherwise lapse.
func (v *virtual) takeRequests(tick uint64) {
	if !v.requested && (v.lapsesAt == 0 || tick < v.lapsesAt) {
		return
	}
	v.wanted.Replace(wanted.Host, v.requests, v)
	clear(v.requests)
	v.lapsesAt = 0
	if v.requested {
		v.requested, v.lapsesAt = false, tick+useWishTicks
	}
}

// retry lets the tiles that failed be read again, but for those whose reads still hang.
func (v *virtual) retry() {
	v.failedAt = 0
	for tile := range v.failed {
		read := v.reads[tile]
		if v.failed[tile] = read != nil && !read.claimed; v.failed[tile] {
			v.failedAt = v.t.e.streaming.tick
		}
		v.Reached(tile)
	}
}

// needsFailedTile reports whether a tile that is needed is barred from being read.
func (v *virtual) needsFailedTile() bool {
	for tile, barred := range v.failed {
		if barred && v.needed(tile) {
			return true
		}
	}
	return false
}

// heldBytes returns what its tiles have or count on, the roots aside.
func (v *virtual) heldBytes() uint64 { return uint64(v.resident+v.claims) * v.pool.slotBytes }

// recount brings its record and the accounts up to date.
func (v *virtual) recount() {
	e := v.t.e
	res, record := &e.resources[v.id], e.registry.Resource(v.id)
	tiles := uint64(v.resident) * v.pool.slotBytes
	if record.Bytes = res.place.Size(); v.layout.Sparse {
		record.Bytes += v.sparse.place.Size() + tiles
	}
	// The roots join their category when they are uploaded, as evictions may have to make room there.
	charge, awaited := res.place.Size()+v.heldBytes(), [2]uint64{}
	if v.open {
		charge += v.rootBytes()
	} else if awaited[1] = v.rootBytes(); !v.sparse.place.Placed() {
		awaited[0] = v.needs.Size
	}
	e.core.Charge(v.id, charge)
	v.account(tiles, awaited)
}

func (v *virtual) rootBytes() uint64 {
	if v.layout.Sparse {
		return v.needs.Size
	}
	return uint64(v.layout.Roots()) * v.pool.slotBytes
}

func (v *virtual) account(evictable uint64, awaited [2]uint64) {
	accounts := v.t.e.accountsOf(v.id)
	for i, a := range accounts {
		a.ChangeAwaited(v.awaited[i], awaited[i])
	}
	accounts[1].ChangeEvictable(v.evictable, evictable)
	v.evictable, v.awaited = evictable, awaited
}

func (v *virtual) category() int { return int(v.t.e.registry.Resource(v.id).Category) }

// brokenBy returns why the table or the atlas could not be made, if so.
func (v *virtual) brokenBy() error {
	e := v.t.e
	if v.layout.Sparse {
		return e.resources[v.id].failure
	}
	return cmp.Or(e.resources[v.id].failure, e.resources[v.pool.atlasID].failure)
}

func (v *virtual) status() Status {
	switch {
	case v.brokenBy() != nil:
		return Failed
	case !v.open:
		return Pending
	case v.lacking+v.claims+v.bias.Levels > 0 || v.needsFailedTile():
		return Partial
	}
	return Ready
}

// describe tells the registry of a Source that has failed or is slow.
func (v *virtual) describe() {
	slow := 0
	for _, read := range v.reads {
		if read.slow() {
			slow++
		}
	}
	switch a := v.t.e.registry.Activity(v.id); {
	case len(v.failed) > 0:
		a.Failure = fmt.Sprintf("coarser tiles stand in for the %d that could not be read: %v", len(v.failed), v.failure)
	case slow > 0:
		a.Failure = fmt.Sprintf("its source has been asked for tiles, and has not answered for %d of them", slow)
	default:
		a.Failure = ""
	}
}

// loseHandle records what must not wait, since the handle that is being released may be its last.
func (v *virtual) loseHandle() {
	v.describe()
	_ = v.writeTable() // it fails only if the system has no RAM for a row
}

// end frees all that it holds beside its table. Its tiles stay where they are until the GPU is done with them.
func (v *virtual) end() {
	t, e := v.t, v.t.e
	v.ended = true
	t.virtuals = slices.DeleteFunc(slices.Clone(t.virtuals), func(other *virtual) bool { return other == v })
	for _, read := range v.reads {
		if read.load.Cancel(); read.loaded {
			t.endRead(read)
		} else {
			read.unclaim()
			t.abandoned = append(t.abandoned, read)
		}
	}
	for _, id := range v.slotOf {
		if id != noSlot {
			v.pool.orphan(id)
		}
	}
	v.account(0, [2]uint64{})
	if v.sparse.object.Handle != 0 {
		e.retire(v.sparse)
		v.sparse.place = alloc.Allocation{} // the object may yet have tiles unbound
	}
	e.letGo(v)
}

// notVirtual is the error of a call that makes no sense on a virtual texture.
func (e *Engine) notVirtual(holder *registry.Holder, instead string) error {
	if e.resources[holder.Resource].virtual == nil {
		return nil
	}
	return e.about(holder, invalid("call", "it is virtual, so %s", instead))
}

// What to do in place of such calls.
const (
	useVirtual    = "only UseVirtual gives its native objects, and only its source has its texels"
	requestTiles  = "it is never held whole: ask for tiles with Request, or in a shader"
	makeAnother   = "its native objects never change: make another, and release this one"
	fromItsSource = "its texels come from its source alone"
)

// steerVirtual is steer for a virtual texture.
func (e *Engine) steerVirtual(holder *registry.Holder, v *virtual, call trace.Steering) error {
	if call != trace.Prefetch {
		return e.notVirtual(holder, requestTiles)
	}
	v.retry()
	return nil
}

// NativeVirtual is a resmgr.NativeVirtual.
type NativeVirtual struct {
	Texels, Table Native
	Sparse        bool
}

// UseVirtual gives a virtual texture's native objects, once its roots are on the device. It is a recording call.
func (e *Engine) UseVirtual(h registry.Handle, out *NativeVirtual) error {
	if err := e.enterRecording("UseVirtual"); err != nil {
		return err
	}
	defer e.leaveRender()
	v, err := e.virtualOnDevice(h)
	if err != nil {
		return err
	}
	e.registry.Used(v.id)
	e.handOut(v.id, &out.Table)
	if out.Sparse = v.layout.Sparse; out.Sparse {
		out.Texels = e.nativeOf(&v.sparse)
	} else {
		e.handOut(v.pool.atlasID, &out.Texels)
	}
	return nil
}

// virtualOnDevice waits until a virtual texture can be sampled. It may unlock.
func (e *Engine) virtualOnDevice(h registry.Handle) (*virtual, error) {
	for {
		holder, res, err := e.awaitObject(h, false)
		if err != nil {
			return nil, err
		}
		v, name := res.virtual, holder.Name
		switch {
		case v == nil:
			return nil, e.about(holder, invalid("call", "it is not virtual; call UseTexture"))
		case v.open:
			return v, nil
		}
		if err := e.tiling.openNow(v); err != nil && !v.ended {
			return nil, memory.About(registry.KindOf(&v.spec), name, e.unlessFrozen(err))
		}
	}
}

// waitForTiles is WaitResident for a virtual texture: it waits for the tiles that are needed and have room. It may unlock.
func (e *Engine) waitForTiles(h registry.Handle) error {
	v, err := e.virtualOnDevice(h)
	if err != nil {
		return err
	}
	e.registry.Used(v.id)
	name := e.registry.Name(v.id)
	v.retry()
	olderReads := v.awaitsSource()
	err = e.tiling.awaitTiles(v)
	if err != nil && olderReads && !v.ended && errors.Is(err, v.failure) { // their fault may be over
		v.retry()
		err = e.tiling.awaitTiles(v)
	}
	if err != nil {
		return memory.About(registry.KindOf(&v.spec), name, err)
	}
	_, err = e.virtualOnDevice(h) // which submits what has arrived
	return err
}
