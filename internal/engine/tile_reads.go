package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
)

const (
	mostReads   = 1024 // of one texture at once, which bounds the RAM and goroutines that a Source can hold
	burstFrames = 3    // over which the tiles of a new view are uploaded, unless the profile limits uploads
	tableRAM    = 16 << 10
)

// ReadPiece fills dst with the tightly packed texels of a region of one level and layer. Several calls run at once.
type ReadPiece func(dst []byte, r Region) error

// PiecesOf reads pieces from a Source that has all of a texture.
func PiecesOf(src Source, spec driver.Spec) ReadPiece {
	blockWidth, blockHeight, blockBytes := spec.Format.Block()
	return func(dst []byte, r Region) error {
		pitch, rows, _ := spec.Level(r.Level).Rows(spec.Format)
		at := spec.LevelOffset(r.Level) + (uint64(r.Layer)*rows+uint64(r.Y/blockHeight))*pitch + uint64(r.X/blockWidth*blockBytes)
		run := (r.Width + blockWidth - 1) / blockWidth * blockBytes
		if uint64(run) == pitch {
			run = len(dst)
		}
		for row := range slices.Chunk(dst, run) {
			if err := stream.Read(src, row, at); err != nil {
				return err
			}
			at += pitch
		}
		return nil
	}
}

func (v *virtual) pieceSize(p pagetable.Piece) uint64 {
	return driver.Region{Width: uint32(p.Width), Height: uint32(p.Height), Depth: 1, Layers: 1}.Size(v.spec.Format)
}

// readPiece runs without the lock.
func (v *virtual) readPiece(dst []byte, p pagetable.Piece) error {
	err := v.read(dst, Region{Level: p.Level, Layer: p.Layer, Layers: 1, X: p.X, Y: p.Y, Width: p.Width, Height: p.Height, Depth: 1})
	if err != nil {
		return fmt.Errorf("level %d, layer %d, at %d, %d: %w", p.Level, p.Layer, p.X, p.Y, err)
	}
	return nil
}

// tileRead is a tile on its way from its Source. It takes a slot only when it has arrived.
type tileRead struct {
	owner   *virtual
	tile    int
	piece   pagetable.Piece
	payload transfer.Payload
	load    stream.Load
	slot    slotID

	claimed bool // it counts on a slot, until it is given up on
	loaded  bool // the Source has returned
	ended   bool
}

func (r *tileRead) slow() bool { return !r.loaded && r.load.Overdue() > 0 }

func (r *tileRead) unclaim() {
	if v := r.owner; r.claimed {
		r.claimed, v.claims, v.pool.claims = false, v.claims-1, v.pool.claims-1
	}
}

// startReads starts to read the missing tiles that have room: the coarsest first, and the textures in turns. It may unlock.
func (t *tiling) startReads() error {
	virtuals, all := t.virtuals, 0
	for _, v := range virtuals {
		v.starved = v.starved && !v.open
	}
	for more := true; more; {
		more = false
		for _, v := range virtuals {
			if v.ended || !v.open || v.lacking == 0 || v.starved {
				continue
			}
			started, err := t.startRead(v)
			if err != nil {
				return err
			}
			more = more || started
		}
	}
	for _, v := range virtuals {
		all += v.claims
	}
	if t.burst = max(t.burst, all); all == 0 {
		t.burst = 0
	}
	t.e.streaming.startSoon()
	return nil
}

// mayRead reports whether a texture may hold RAM for one more tile. It takes at most half of what there is.
func (t *tiling) mayRead(v *virtual) bool {
	ram, held := &t.e.ledger.RAM, uint64(len(v.reads))*v.pool.slotBytes
	if limit := t.e.ledger.Profile.UploadPerFrame; len(v.reads) >= mostReads || limit != 0 && uint64(v.claims)*v.pool.slotBytes > framesOnTheWay*limit {
		return false
	}
	return ram.Warns() || held+v.pool.slotBytes+tableRAM <= ram.Room()
}

// startRead starts to read a texture's next missing tile, and reports whether there was room. It may unlock.
func (t *tiling) startRead(v *virtual) (started bool, err error) {
	e := t.e
	if len(v.reads) == 0 && !t.mayRead(v) {
		e.relieveRAM(v.pool.slotBytes+tableRAM, e.ledger.RAM.Room)
	}
	if v.ended {
		return false, nil
	}
	if !t.mayRead(v) {
		v.starved = v.claims == 0 && !e.transfers.Behind() && len(t.loaded) == 0
		return false, nil
	}
	room, err := t.roomInCategory(v)
	if room {
		room, err = t.roomInPool(v, 1)
	}
	if err != nil || v.ended || v.lacking == 0 || !room || !t.mayRead(v) {
		t.starve(v, !room)
		return false, err
	}
	v.cursor = v.missing.Next(v.cursor, v.layout.Count())
	r := &tileRead{owner: v, tile: v.cursor, claimed: true}
	for r.piece = range v.layout.Pieces(r.tile) {
		break // only a root has more
	}
	if r.payload, err = e.transfers.InRAM(v.pieceSize(r.piece)); err != nil {
		return false, e.core.Note(err)
	}
	v.reads[r.tile] = r
	v.claims, v.pool.claims, t.reading = v.claims+1, v.pool.claims+1, t.reading+1
	v.Reached(r.tile)
	v.recount()
	dst := r.payload.Bytes
	e.streaming.unstarted = append(e.streaming.unstarted, func() {
		v.loader.Start(&r.load, func() error { return v.readPiece(dst, r.piece) }, func(err error) { t.answer(r, err) })
	})
	return true, nil
}

// answer takes the lock, on the goroutine of a read whose Source has returned. That may be long after Close.
func (t *tiling) answer(r *tileRead, err error) {
	e, v := t.e, r.owner
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil && r.claimed && e.core.Broken == nil {
		t.stage(r)
	}
	r.loaded = true
	t.reading--
	t.changes++
	select {
	case t.answered <- struct{}{}:
	default:
	}
	switch {
	case v.ended:
		t.endRead(r)
		e.closeHostMemory()
	case err != nil && !errors.Is(err, stream.ErrCancelled):
		t.fail(r, err)
		t.endRead(r)
	case err != nil || !r.claimed: // one that answers after all is read again, within the budget
		if v.failed[r.tile] {
			v.failed[r.tile] = false
		}
		t.endRead(r)
	default:
		t.loaded = append(t.loaded, r)
	}
}

// stage moves a tile that has been read to staging, if that has room, to spare the render thread a copy. It may unlock.
// It is not read straight into staging, which a Source that stalls would block.
func (t *tiling) stage(r *tileRead) {
	e, read := t.e, r.payload.Bytes
	staged, ok := e.transfers.InRing(uint64(len(read)), &r.owner.spec)
	if !ok {
		return
	}
	_ = e.core.Unlocked(func() error { // Close waits for it
		copy(staged.Bytes, read)
		return nil
	})
	e.transfers.Discard(r.payload)
	r.payload = staged
}

// fail bars a tile from being read for a while. That is the texture's finding, and not the frame's error.
func (t *tiling) fail(r *tileRead, cause error) {
	v := r.owner
	v.failed[r.tile], v.failure = true, cause
	if v.failedAt == 0 {
		v.failedAt = t.e.streaming.tick
	}
}

// endRead frees what a read holds, once its Source has returned.
func (t *tiling) endRead(r *tileRead) {
	if r.ended {
		return
	}
	v := r.owner
	t.e.transfers.Discard(r.payload)
	r.payload, r.ended = transfer.Payload{}, true
	r.unclaim()
	if delete(v.reads, r.tile); !v.ended {
		v.Reached(r.tile)
		v.recount()
	}
}

// giveUpOnSources gives up on each read that is overdue by more than some time. Those of released textures hold RAM too.
func (t *tiling) giveUpOnSources(after time.Duration) {
	for _, v := range t.virtuals {
		t.giveUpOnReads(v, after)
	}
	t.abandoned = slices.DeleteFunc(t.abandoned, func(r *tileRead) bool {
		hangs := !r.loaded && r.load.Overdue() > after
		if hangs {
			t.e.transfers.WriteOff(&r.payload)
		}
		return hangs || r.loaded
	})
}

// giveUpOnReads takes a texture's overdue reads as failed. Their RAM can no longer be used, so it stops counting.
func (t *tiling) giveUpOnReads(v *virtual, after time.Duration) {
	if v.claims == 0 {
		return
	}
	for _, r := range v.reads {
		if r.claimed && !r.loaded && r.load.Overdue() > after {
			t.fail(r, fmt.Errorf("its source has not answered in %v: %w", after, driver.ErrTimeout))
			t.e.transfers.WriteOff(&r.payload)
			r.unclaim()
			v.recount()
		}
	}
}

// awaitAnswer waits for some time at most, until any Source returns. It may unlock.
func (t *tiling) awaitAnswer(most time.Duration) {
	t.e.streaming.startGoroutines()
	t.e.mu.Unlock()
	defer t.e.mu.Lock()
	select {
	case <-t.answered:
	case <-time.After(most):
	}
}

// awaitReads cancels all reads, and waits until a deadline for those that have begun. It may unlock.
func (t *tiling) awaitReads(deadline time.Time) {
	for _, v := range t.virtuals {
		for _, r := range v.reads {
			r.load.Cancel()
		}
	}
	for t.reading > 0 && time.Now().Before(deadline) {
		t.awaitAnswer(time.Until(deadline))
	}
}

// chooseArrivals gives slots to the tiles that have been read, within the frame's allowance. It may unlock.
func (t *tiling) chooseArrivals() error {
	e := t.e
	allowance := e.streaming.uploadAllowance()
	if e.ledger.Profile.UploadPerFrame == 0 {
		allowance = max(allowance, uint64(t.burst)*driver.TileBytes/burstFrames)
	}
	// A sheet may have gone since its slots were counted on.
	for i := range len(t.loaded) {
		if r := t.loaded[i]; !r.ended && r.owner.pool.surplus() < 0 {
			room, err := t.roomInPool(r.owner, 0)
			if err != nil {
				return err
			}
			if !room {
				t.endRead(r)
			}
		}
	}
	bytes := e.streaming.uploaded
	for _, r := range t.loaded {
		v, size := r.owner, uint64(len(r.payload.Bytes))
		if r.ended || len(v.pool.free) <= v.pool.owed || v.slotOf[r.tile] != noSlot {
			continue
		}
		if bytes += size; bytes > allowance && len(t.filling) > 0 {
			break
		}
		r.slot, t.filling = v.pool.take(v, r.tile), append(t.filling, r)
	}
	return nil
}

// undoArrivals leaves the chosen tiles for a later round.
func (t *tiling) undoArrivals() {
	for _, r := range t.filling {
		if !r.ended {
			r.owner.pool.vacate(r.slot)
		}
	}
	t.filling = slices.Delete(t.filling, 0, len(t.filling))
}
