// Package replay plays a trace on another device and profile, and says whether
// it would have fitted. docs/check.md says what is modelled.
package replay

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/cli/margin"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Latency keeps a simulated GPU behind, so that released memory waits for the frames in flight.
const Latency = 8

// Released memory is retired after so many releases, however long a frame is.
const mostReleases = 4096

type player struct {
	Result
	m     *resmgr.Manager
	core  *memory.Core // m's
	judge judge

	fold   registry.Fold // the program's own handles, which checks each event
	made   map[registry.ID]*made
	group  *aliasGroup // that the last event added to
	frame  uint64      // frames that the program has ended
	tick   uint64      // rises with each round of streaming
	inside bool        // a frame is open

	virtuals []*made // those that were made, oldest first
	releases int     // since memory was last retired
}

// Play replays a trace, as far as it goes. An error means a damaged trace or a failed device.
func Play(in io.Reader, dev *device.Device, profile budget.Profile) (_ *Result, err error) {
	r, err := trace.NewReader(in)
	if err != nil {
		return nil, err
	}
	(*driver.Device)(dev).SetOwnProfile()
	(*driver.Device)(dev).SetAlone()
	p := &player{made: map[registry.ID]*made{}, tick: 1, judge: newJudge(profile)}
	defer func() {
		if p.m == nil {
			return
		}
		// What the program leaked is not the replay's fault.
		if closed := p.m.Close(); !errors.Is(closed, resmgr.ErrLeaked) {
			err = errors.Join(err, closed)
		}
	}()
	err = r.Each(func(e *trace.Event) error {
		id, _ := p.fold.Named(e.Slot)
		if err := p.fold.Apply(e); err != nil {
			return r.Damaged("%v", err)
		}
		err := p.start(dev, e)
		if err == nil {
			err = p.play(e, id)
		}
		if errors.Is(err, resmgr.ErrInvalid) {
			return r.Damaged("%v", err)
		} else if err != nil {
			return fmt.Errorf("frame %d: %w", p.frame, err)
		}
		p.Events++
		return nil
	})
	if err == nil {
		err = p.start(dev, new(trace.Event)) // there may have been no event
	}
	if err != nil {
		return nil, err
	}
	return p.finish(dev)
}

// start makes the Manager, if there is none, with the option that a trace's first event may give.
func (p *player) start(dev *device.Device, first *trace.Event) (err error) {
	if p.m != nil {
		return nil
	}
	// The feedback buffer is never made, but its size limits how many tiles there can be.
	opts := resmgr.Options{Profile: p.judge.strict, Report: io.Discard, FeedbackSize: 16 << 20}
	if first.Kind == trace.AtlasSize {
		opts.AtlasSize = first.Value
	}
	if p.m, err = resmgr.New(dev, opts); err != nil {
		return err
	}
	p.core, _ = (*memory.Front)(p.m.Allocator()).Core()
	p.observe()
	return nil
}

// play takes an event, and the resource that its handle named before it.
func (p *player) play(e *trace.Event, id registry.ID) error {
	if e.Kind != trace.Create {
		p.group = nil
	}
	switch e.Kind {
	case trace.Create:
		id, _ = p.fold.Named(e.Slot)
		p.made[id] = &made{spec: e.Spec, evictable: e.Traits&trace.Evictable != 0}
		return p.create(p.made[id], e)
	case trace.Redefine:
		return p.redefine(p.made[id], e)
	case trace.Virtual:
		return p.createVirtual(p.made[id], id, e.Tiling)
	case trace.Wants:
		if v := p.made[id].virtual; v != nil {
			v.changed = true
		}
	case trace.Tiles:
		if p.frame == 0 && !p.inside { // a program without frames has flushed
			return p.streamTiles()
		}
	case trace.Release, trace.Rebind:
		return p.letGo(id)
	case trace.Use:
		return p.use(p.made[id])
	case trace.Steer:
		return p.steer(p.made[id], e)
	case trace.Frame:
		if e.Sample.Frame == p.frame { // a sample between frames
			return nil
		}
		err := p.begin()
		if err == nil {
			err = p.streamTiles()
		}
		if err == nil {
			err = p.retire()
		}
		p.countTileUses()
		p.takeLargest()
		p.frame = max(e.Sample.Frame, p.frame+1)
		return err
	}
	return nil
}

// begin opens a frame if none is open. A trace has only the ends of frames, so
// each is opened as late as can be, at its first use.
func (p *player) begin() error {
	if p.inside {
		return nil
	}
	err := p.round(p.m.BeginFrame)
	p.inside = err == nil
	return err
}

// retire ends the open frame, or else flushes.
func (p *player) retire() error {
	if p.releases = 0; !p.inside {
		return p.round(p.m.Flush)
	}
	p.inside = false
	return p.try(p.m.EndFrame)
}

// round makes a call that streams, under the profile's own limits so that it evicts.
func (p *player) round(call func() error) error {
	p.tick++
	if err := p.enforce(true); err != nil {
		return err
	}
	return p.try(call)
}

// letGo follows handles that have ceased to name a resource.
func (p *player) letGo(id registry.ID) error {
	res := p.made[id]
	if !p.fold.Alive(id) {
		delete(p.made, id)
		p.takeLargest()
		err := p.release(res)
		if p.releases++; err == nil && p.releases >= mostReleases {
			return p.retire()
		}
		return err
	}
	for slot := range res.pins {
		if now, alive := p.fold.Named(slot); !alive || now != id {
			if err := p.unpin(res, slot); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *player) unpin(res *made, slot uint32) error {
	if delete(res.pins, slot); len(res.pins) > 0 {
		return nil
	}
	return p.m.Unpin(res.handle)
}

// prepareUse gets to where the program could ask for a native object.
func (p *player) prepareUse(res *made) (err error) {
	if p.frame > 0 {
		err = p.begin()
	} else if res.evictable && res.used == p.tick {
		// Without frames, a second Use is recorded only after a Flush.
		err = p.retire()
	}
	return err
}

func (p *player) use(res *made) error {
	if res.handle == nil {
		return nil
	}
	if err := p.prepareUse(res); err != nil {
		return err
	}
	first := res.used != p.tick
	res.used = p.tick
	return p.tryOn(res, func() (err error) {
		switch h := res.handle.(type) {
		case resmgr.Buffer:
			_, err = p.m.UseBuffer(h)
		case resmgr.Texture:
			if res.virtual != nil {
				_, err = p.m.UseVirtual(h)
				return err
			}
			var native resmgr.NativeTexture
			if native, err = p.m.UseTexture(h); err == nil && res.evictable && first {
				p.Streaming.countUse(p.frame, int(native.Level)-res.hint)
			}
		}
		return err
	})
}

func (p *player) steer(res *made, e *trace.Event) error {
	if res.handle == nil || !res.evictable {
		return nil
	}
	switch e.Steering {
	case trace.Hint:
		if t, ok := res.handle.(resmgr.Texture); ok {
			res.hint = int(min(e.Value, uint64(res.spec.Levels)))
			return p.m.Hint(t, res.hint)
		}
	case trace.Prefetch:
		return p.m.Prefetch(res.handle)
	case trace.Pin:
		if res.pins == nil {
			res.pins = map[uint32]bool{}
		}
		res.pins[e.Slot] = true
		return p.tryOn(res, func() error { return p.m.Pin(res.handle) })
	case trace.Unpin:
		return p.unpin(res, e.Slot)
	case trace.WaitResident:
		return p.tryOn(res, func() error { return p.m.WaitResident(res.handle) })
	}
	return nil
}

// tryOn is try for a call on a resource that may still wait for memory, or have been denied it.
func (p *player) tryOn(res *made, call func() error) error {
	err := p.try(call)
	switch {
	case errors.Is(err, resmgr.ErrPending):
		p.Streaming.LateUses++
		return nil
	case errors.Is(err, resmgr.ErrOverBudget):
		return nil // try has counted it
	case errors.Is(err, device.ErrOutOfMemory):
		p.reject(res.name, err)
		return nil
	}
	return err
}

func (p *player) finish(dev *device.Device) (*Result, error) {
	// Whatever waits for evictions has yet to be charged.
	if err := p.retire(); err != nil {
		return nil, err
	}
	p.takeLargest()
	s := p.m.Snapshot()
	r := p.Result
	r.Schema, r.Device, r.Profile, r.Frames, r.CutOff = 1, s.Device, s.Profile, p.frame, !p.fold.Ended()
	r.Streaming.Evicted, r.Streaming.Moved, r.Streaming.Restored = s.Transfers.Evicted, s.Transfers.Moved, p.judge.restored
	r.Fits = r.FirstOver == nil && r.RejectedCount == 0
	// Larger sizes would only evict more, until what cannot be evicted is over the limit.
	var kept []report.Budget
	for _, b := range r.Budgets {
		kept = append(kept, report.Budget{Name: b.Name, Category: b.Category, Limit: b.Limit, Peak: b.kept})
	}
	r.Sizes = margin.Of(dev, kept, s.Reserved)
	return &r, nil
}
