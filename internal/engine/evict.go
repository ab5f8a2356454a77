package engine

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/spill"
)

// shrink makes a stream give up its levels above top. It may unlock.
//
// It gives up more if there is no room for the smaller object. The result is the bytes that
// will come back, which are none if the resource changed or could not be saved meanwhile.
func (st *streaming) shrink(s *streamed, top int) (freed uint64, err error) {
	e := st.e
	if !s.stored() {
		if err := st.save(s); err != nil || s.ended || !s.stored() {
			return 0, err
		}
	}
	version := s.version
	var next backing
	for ; top < s.Floor; top++ {
		if err := st.makeLevels(s, top, &next); err != nil || s.ended {
			return 0, err
		}
		if next.object.Handle != 0 {
			break
		}
	}
	fresh := true
	if top == s.Floor && s.Tailed {
		next, s.tail = s.tail, backing{}
		fresh = next.object.Handle == 0 || !s.tailMade
		if next.object.Handle == 0 {
			err = st.makeTail(s, &next)
		}
		if s.ended {
			return 0, nil
		}
		if next.object.Handle == 0 {
			s.tail = next
			return 0, err
		}
	}
	if s.version != version || s.pins > 0 {
		st.discardLevels(s, top, next)
		return 0, nil
	}

	old := e.install(s.id, next, top, fresh)
	if st.resourceOf(s).state != lost {
		st.rest(s)
	}
	freed = old.place.Size()
	if top < s.Floor {
		freed -= min(next.place.Size(), freed-1)
	} else {
		st.ranking.Evicted(s.id)
	}
	if s.copy != nil {
		e.spill.Favour(s.copy)
	}
	s.ShrunkAt, st.everEvicted = st.tick, true
	st.pressure.Evicted += freed
	e.transfers.Totals.Evicted += freed
	e.registry.Activity(s.id).Evictions++
	return freed, st.dropEvicted(old)
}

// makeTail makes the object of a stream's tail. It may unlock.
// If the driver refuses, it tries a second place, in the least block that will do. The first is kept until that has worked.
func (st *streaming) makeTail(s *streamed, tail *backing) error {
	hasPlace := tail.place.Placed() && st.e.alloc.Ready(&tail.place)
	if err := st.makeLevels(s, s.Floor, tail); err != nil || s.ended || !hasPlace || tail.object.Handle != 0 {
		return err
	}
	var second backing
	err := st.makeLevels(s, s.Floor, &second)
	if s.ended || second.object.Handle != 0 {
		st.e.destroy(tail)
		*tail = second
	}
	return err
}

// makeLevels makes the object of a stream's levels from top on. It may unlock.
// It uses b's place, which it keeps, or else one that is free now. With no room there is no object and no error.
func (st *streaming) makeLevels(s *streamed, top int, b *backing) error {
	e := st.e
	req, spec := s.request(top, e.registry.Name(s.id)), s.Spec.From(top)
	req.Later, req.Quiet, req.NoSpill = false, true, true
	req.KeepPlace = b.place.Placed() // the budget may have no room to take it again
	req.PrefersDedicated = req.PrefersDedicated || top == s.Floor && !req.KeepPlace
	place := func() bool { return e.alloc.Place(&b.place, &req) == nil }
	// A tail may pass the ceiling, or nothing could be evicted to get below that.
	placed := b.place.Placed() || place() || top == s.Floor && e.ledger.VRAM.PastCeiling(place)
	if !placed || !e.alloc.Ready(&b.place) {
		return nil
	}
	if err := e.makeFor(e.refTo(s.id), b, &req, &spec); !errors.Is(err, driver.ErrOutOfMemory) {
		return err
	}
	return nil
}

// discardLevels undoes makeLevels. A tail keeps its place and its object, since dedicated memory cannot take another.
func (st *streaming) discardLevels(s *streamed, top int, b backing) {
	if top < s.Floor {
		st.e.destroy(&b)
		return
	}
	s.tail = b
}

// dropEvicted frees the backing that a resource was evicted from. It may unlock.
// A frame that needs the memory cannot wait for its own end. It has not used the backing, so it waits for the GPU.
func (st *streaming) dropEvicted(old backing) error {
	e := st.e
	if !e.timeline.InFrame {
		e.retire(old)
		return nil
	}
	serial, err := e.submit(false)
	if err == nil {
		err = e.await(serial)
	}
	if err != nil {
		e.retire(old)
		return err
	}
	e.destroy(&old)
	return e.poll()
}

// save reads a stream back into a copy, waiting for the GPU. It may unlock.
// If no copy can be kept, the stream becomes unsaved, and that is no error of the caller's.
func (st *streaming) save(s *streamed) error {
	e, version := st.e, s.version
	saved, diskErr := e.spill.Add(s.Spec.Size)
	var deviceErr error
	if diskErr == nil {
		if !s.ended { // else its ID may be another resource's by now
			deviceErr = st.readInto(s, saved, &diskErr)
		}
		if deviceErr == nil && diskErr == nil && !s.ended && s.version == version {
			s.copy = saved
			e.registry.Activity(s.id).ReadBack += s.Spec.Size
			e.ledger.MarkPeak()
			return nil
		}
		e.spill.Release(saved)
	}
	if diskErr != nil && !s.ended {
		st.unsaved = append(st.unsaved, s)
		e.registry.Activity(s.id).Failure = "it stays in VRAM, as it could not be saved: " + diskErr.Error()
		e.setState(s.id, unsaved)
		st.recount(s)
	}
	return e.core.Note(deviceErr)
}

// readInto fills a copy with all of a whole stream. It may unlock.
// It returns the device's error, and sets diskErr to the copy's.
func (st *streaming) readInto(s *streamed, saved *spill.Copy, diskErr *error) error {
	e := st.e
	e.spill.Retain(saved)
	defer e.spill.Release(saved)
	e.commitWrites(s.id)
	if _, err := e.submit(false); err != nil || s.ended {
		return err
	}
	res := st.resourceOf(s)
	res.transferred = e.timeline.Open()
	op := driver.Op{Kind: driver.OpCopy, Src: res.object, Spec: s.Spec, Size: s.Spec.Size}
	for level, start := 0, uint64(0); start < s.Spec.Size; level, start = level+1, start+op.Size {
		if op.Src.Texture {
			op.Kind, op.Region = driver.OpDownload, s.Spec.Level(level)
			op.Size = op.Region.Size(s.Spec.Format)
		}
		err := e.transfers.Read(op, func(piece []byte, offset uint64) {
			if *diskErr == nil {
				*diskErr = saved.Fill(piece, start+offset)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// retrySaving lets the unsaved streams be evicted again, and reports whether there were any.
func (st *streaming) retrySaving() (some bool) {
	for _, s := range st.unsaved {
		if !s.ended {
			st.e.registry.Activity(s.id).Failure = ""
			st.rest(s)
			some = true
		}
	}
	st.unsaved = nil
	return some
}
