package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/timeline"
)

// This file is the tiles' traffic with the device. A tile is bound, then uploaded, and then named in its table.
// It leaves in the reverse order, and its slot waits until the device has reached the change to the table.

func (v *virtual) bindOf(tile int, to *alloc.Allocation, offset uint64) driver.Bind {
	at := v.layout.Tile(tile)
	b := driver.Bind{Texture: v.sparse.object, Level: uint32(at.Level), Layer: uint32(at.Layer), X: uint32(at.X), Y: uint32(at.Y)}
	if to != nil {
		mem, _ := to.Memory()
		b.Memory, b.Offset = mem.Handle, to.Offset()+offset
	}
	return b
}

// bind sends the binds that have been gathered. It may unlock.
func (t *tiling) bind() error {
	if len(t.binds) == 0 {
		return nil
	}
	e := t.e
	e.mu.Unlock()
	e.alloc.EmptyTrash() // a texture that is to be destroyed may still be bound to the same memory
	err := e.drv.(driver.Sparser).Bind(t.binds)
	e.mu.Lock()
	t.binds = t.binds[:0]
	return e.core.Note(err)
}

// upload has the next submit write a piece, and takes over its payload.
func (v *virtual) upload(p pagetable.Piece, id slotID, payload transfer.Payload) {
	e := v.t.e
	w := transfer.Write{Kind: driver.OpUpload, Payload: payload}
	object, spec := v.sparse.object, &v.spec
	if v.layout.Sparse {
		w.Region = driver.Region{Level: uint32(p.Level), Layer: uint32(p.Layer), X: uint32(p.X), Y: uint32(p.Y), Width: uint32(p.Width), Height: uint32(p.Height)}
	} else {
		at := v.slotAt(id)
		object, spec = e.resources[v.pool.atlasID].object, &v.pool.atlasSpec
		w.Region = driver.Region{
			Layer: uint32(at.Layer), X: uint32(at.X*v.layout.TileWidth + p.SlotX), Y: uint32(at.Y*v.layout.TileHeight + p.SlotY),
			Width: uint32(p.SlotWidth), Height: uint32(p.SlotHeight),
		}
	}
	w.Region.Layers, w.Region.Depth = 1, 1
	var list transfer.List
	e.transfers.Append(&list, w)
	e.transfers.Commit(&list, object, spec)
	e.registry.Activity(v.id).Uploaded += uint64(len(payload.Bytes))
	if v.open {
		e.core.Restored += uint64(len(payload.Bytes))
	}
}

func (v *virtual) slotAt(id slotID) pagetable.Slot {
	if v.layout.Sparse {
		return pagetable.Slot{}
	}
	return v.pool.grid.Slot(int(v.pool.slots[id].index))
}

// show names a tile in the table.
func (v *virtual) show(tile int) {
	v.finest = max(v.finest, tile)
	v.table.Set(tile, v.slotAt(v.slotOf[tile]))
	v.t.e.registry.SetResident(v.id, tile, true)
}

// writeTable queues the changes to the table.
func (v *virtual) writeTable() error {
	e := v.t.e
	for change := range v.table.Changes() {
		size := uint64(len(change.Bytes))
		payload, ok := e.transfers.InRing(size, &v.tableSpec)
		if !ok {
			// Reads leave RAM for this. It cannot wait for more, since tiles give memory back only after it.
			var err error
			if payload, err = e.transfers.InRAMWithin(size, size); err != nil {
				return e.core.Note(err)
			}
		}
		copy(payload.Bytes, change.Bytes)
		region := driver.Region{X: uint32(change.X), Y: uint32(change.Y), Width: uint32(change.Width), Height: 1, Depth: 1, Layers: 1}
		e.queueWrite(v.id, transfer.Write{Kind: driver.OpUpload, Payload: payload, Region: region})
	}
	return nil
}

// open uploads a new texture's roots, unless they must wait for memory. It may unlock.
func (t *tiling) open(v *virtual) error {
	e, p := t.e, v.pool
	if v.open || v.ended {
		return nil
	}
	// Until the table and the atlas are made, it is the backlog that says whether anything is to come.
	if v.starved = !e.resources[v.id].state.made() || !p.sparse() && !e.resources[p.atlasID].state.made(); v.starved {
		return nil
	}
	search := e.mustSearch()
	if err := search.evictInCategory(uint16(v.category()), v.rootBytes()); err != nil || v.ended {
		v.starved = true
		return err
	}
	if p.sparse() {
		bound, err := t.bindRoots(v)
		if v.starved = refused(err); !bound {
			return err
		}
		e.transfers.CommitOp(driver.Op{Kind: driver.OpInit, Dst: v.sparse.object, Spec: v.spec})
	} else {
		for len(p.free)+p.coming < p.owed {
			p.drop(cmp.Or(p.victim(anyCategory), t.finestTile(p, anyCategory)))
		}
		if len(p.free) < v.layout.Roots() {
			return nil
		}
		e.commitWrites(p.atlasID)
		e.resources[p.atlasID].handedOut = true // so that it outlives these uploads
		p.owed -= v.layout.Roots()
		for tile := range v.layout.Roots() {
			p.take(v, tile)
		}
	}
	for _, root := range v.roots {
		v.upload(root.Piece, v.slotOf[root.tile], root.payload)
		v.show(root.tile)
	}
	v.roots, v.open = nil, true
	v.recount()
	e.registry.Placed(v.id)
	e.ledger.MarkPeak()
	return v.writeTable()
}

// bindRoots gives memory to the roots of a sparse texture, and reports whether that was free. It may unlock.
func (t *tiling) bindRoots(v *virtual) (bound bool, err error) {
	e, req := t.e, v.rootRequest()
	place := v.sparse.place // its own for the while, as the texture may be released
	v.sparse.place = alloc.Allocation{}
	if !place.Placed() {
		search := e.mustSearch()
		err = search.place(&place, &req, 0, 0)
	}
	ready := err == nil && !v.ended && e.alloc.Ready(&place)
	if ready {
		err = e.core.Note(e.alloc.Commit(&place, &req, driver.Object{}))
	}
	if v.ended {
		e.destroy(&backing{place: place})
		return false, nil
	}
	v.sparse.place = place
	if v.recount(); err != nil || !ready {
		return false, err
	}
	if v.tail > 0 {
		mem, _ := place.Memory()
		t.binds = append(t.binds, driver.Bind{Texture: v.sparse.object, Tail: true, Memory: mem.Handle, Offset: place.Offset()})
	}
	for tile := 0; v.layout.Tail == v.layout.Levels && tile < v.layout.Roots(); tile++ {
		t.binds = append(t.binds, v.bindOf(tile, &place, v.tail+uint64(tile)*driver.TileBytes))
	}
	err = t.bind()
	return err == nil && !v.ended, err
}

// openNow takes one step toward a texture being open, waiting if need be. It may unlock.
func (t *tiling) openNow(v *virtual) error {
	e := t.e
	if !v.layout.Sparse {
		if _, _, err := e.awaitObject(v.pool.atlas, false); err != nil {
			return cmp.Or(errors.Unwrap(err), err) // the program does not know the atlas by name
		}
	}
	for try := range 2 {
		t.freeOrphans()
		if err := t.open(v); err != nil || v.open || v.ended {
			return err
		}
		if try == 0 {
			if err := cmp.Or(t.drain(), e.poll()); err != nil {
				return err
			}
		}
	}
	return e.reclaimOrPending()
}

// stale reports whether the slot has since become an orphan.
func (l *leavingSlot) stale() bool {
	s := &l.owner.pool.slots[l.id]
	return s.owner != l.owner || s.state != slotLeaving
}

// flush frees the slots that no frame can read, fills those that were chosen, and writes the tables. It may unlock.
func (t *tiling) flush() error {
	e, due := t.e, 0
	for ; due < t.fenced && t.leaving.At(due).serial <= t.reached; due++ {
		if l := t.leaving.At(due); !l.stale() && l.owner.layout.Sparse {
			t.binds = append(t.binds, l.owner.bindOf(int(l.owner.pool.slots[l.id].tile), nil, 0))
		}
	}
	for _, r := range t.filling {
		if s := &r.owner.pool.slots[r.slot]; s.sheet != nil {
			t.binds = append(t.binds, r.owner.bindOf(r.tile, &s.sheet.place, uint64(s.index)*driver.TileBytes))
		}
	}
	if err := t.bind(); err != nil {
		t.undoArrivals()
		return err
	}
	for t.fenced -= due; due > 0; due-- {
		if l := t.leaving.Pop(); !l.stale() {
			l.owner.pool.vacate(l.id)
		}
	}
	for _, r := range t.filling {
		if v := r.owner; !r.ended {
			v.upload(r.piece, r.slot, r.payload)
			r.payload = transfer.Payload{}
			v.show(r.tile)
			v.pool.setNeeded(r.slot, true)
			v.resident++
			delete(v.failed, r.tile)
			t.endRead(r)
			e.streaming.unsettled = true
		}
	}
	t.filling = slices.Delete(t.filling, 0, len(t.filling))
	t.loaded = slices.DeleteFunc(t.loaded, func(r *tileRead) bool { return r.ended })
	for _, v := range t.virtuals {
		if err := v.writeTable(); err != nil {
			return err
		}
	}
	return t.fence()
}

// fence submits, if tiles or sheets need a serial to wait for. It may unlock.
func (t *tiling) fence() error {
	emptied := func(sh *sheet) bool { return sh.bound == 0 && sh.unbound == 0 }
	count := t.leaving.Len()
	if t.fenced == count && !slices.ContainsFunc(t.closing, emptied) {
		return nil
	}
	serial, err := t.e.submit(false)
	if err != nil {
		return err
	}
	for ; t.fenced < count; t.fenced++ {
		t.leaving.At(t.fenced).serial = serial
	}
	for _, sh := range t.closing {
		if emptied(sh) {
			sh.unbound = serial
		}
	}
	return nil
}

// progress notes a serial that the device has reached. It returns the first epoch that may not
// retire, as tiles are still bound to a sheet that was released in it, or else 0.
func (t *tiling) progress(serial uint64) timeline.Epoch {
	t.reached = max(t.reached, serial)
	if len(t.closing) == 0 {
		return 0
	}
	t.closing = slices.DeleteFunc(t.closing, func(sh *sheet) bool { return sh.unbound != 0 && sh.unbound <= t.reached })
	if len(t.closing) == 0 {
		return 0
	}
	return t.closing[0].epoch
}

// drain waits until no tile is leaving, and the device has done the unbinding. It may unlock.
func (t *tiling) drain() error {
	e := t.e
	for t.leaving.Len()+len(t.closing) > 0 {
		if err := t.flush(); err != nil {
			return err
		}
		serial, err := e.submit(false)
		if err != nil {
			return err
		}
		e.mu.Unlock()
		err = e.drv.Wait(serial, e.opts.Timeout)
		e.mu.Lock()
		if err != nil {
			return e.core.Note(err)
		}
		t.progress(serial)
	}
	return nil
}
