package engine

import (
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/engine/feedback"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// This file takes what shaders and Request ask of ordinary textures as uses and hints.

const (
	unseenTicks = prefetchWishTicks // after which a texture falls to its tail, though nothing needs its room
	sweepTicks  = 60                // over which such falls are spread
)

// watching is the textures that are under feedback.
type watching struct {
	byHandle map[registry.Handle]*watch
	byID     []*watch    // nil where a word is no ordinary texture's
	inSight  []*streamed // those that are seen or new; some may have ended, or be watched no more
	closed   feedback.Clock
	swept    int // the resource that dropUnseen looked at last

	// Streaming has been asked in every frame from the observation doubtSince to the frame doubtFrame, and was in doubt.
	doubting   bool
	doubtSince feedback.Clock
	doubtFrame uint64
}

// watch puts a handle, and those that are related to it by Retain, under feedback. It follows them through a Replace.
type watch struct {
	word     feedback.Run // zero until FeedbackID
	resource registry.ID
	handles  int
}

// sighting is what a stream has while it is watched.
type sighting struct {
	feedback.Sight
	side       uint32 // the word that asks for its level 0
	watches    int
	newUntil   feedback.Clock // by then its first frame has been read back
	isNew      bool           // until then, or until it is seen
	prefetched bool           // since it was last seen
	listed     bool           // it is in inSight
	wantedAt   uint64         // the last tick in which it was listed, or waited for
}

// latest returns the last observation that is complete. What is asked now belongs to the next.
func (w *watching) latest() feedback.Clock { return feedback.Start + w.closed }

// FeedbackID returns the number by which shaders name a texture.
func (e *Engine) FeedbackID(h registry.Handle) (uint32, error) {
	e.mu.Lock()
	defer e.unlock()
	holder, err := e.working(h)
	if err != nil {
		return 0, fmt.Errorf("feedback id: %w", err)
	}
	if err := e.notVirtual(holder, "it needs no id: resmgrVirtual records its tiles"); err != nil {
		return 0, err
	}
	all := &e.watching
	if w := all.byHandle[h]; w != nil && w.word.First() != 0 {
		return w.word.First(), nil
	}
	word, err := e.reserveWords(1)
	if err != nil {
		return 0, e.about(holder, err)
	}
	w, id := e.watch(holder), word.First()
	for int(id) >= len(all.byID) {
		all.byID = append(all.byID, nil)
	}
	w.word, all.byID[id] = word, w
	return id, nil
}

// Request asks for a level of a texture, as a shader would.
func (e *Engine) Request(h registry.Handle, r Region) error {
	e.mu.Lock()
	defer e.unlock()
	holder, err := e.working(h)
	if err != nil {
		return fmt.Errorf("request: %w", err)
	}
	if v := e.resources[holder.Resource].virtual; v != nil {
		if err := v.request(r); err != nil {
			return e.about(holder, err)
		}
		return nil
	}
	// A level past the last is no mistake: the handle may show a placeholder, or have been reloaded at another size.
	if r.Level < 0 {
		return e.about(holder, invalid("Level", "%d is negative", r.Level))
	}
	e.watch(holder)
	if s := e.resources[holder.Resource].stream; s != nil {
		e.see(s, r.Level)
	} else {
		e.registry.Used(holder.Resource)
	}
	return nil
}

// watch returns a handle's watch, which it makes if there is none.
func (e *Engine) watch(holder *registry.Holder) *watch {
	all := &e.watching
	if w := all.byHandle[holder.Handle()]; w != nil {
		return w
	}
	if all.byHandle == nil {
		all.byHandle = map[registry.Handle]*watch{}
	}
	w := &watch{resource: holder.Resource}
	for relative := range holder.Relatives {
		if h := relative.Handle(); all.byHandle[h] == nil {
			all.byHandle[h] = w
			w.handles++
		}
	}
	e.attachWatch(w)
	return w
}

// shareWatch gives a handle from Retain the watch of the one that it came from.
func (e *Engine) shareWatch(from, to registry.Handle) {
	if w := e.watching.byHandle[from]; w != nil {
		e.watching.byHandle[to] = w
		w.handles++
	}
}

// moveWatch has the watch of a handle that is being replaced follow it.
func (e *Engine) moveWatch(h registry.Handle, to registry.ID) {
	if w := e.watching.byHandle[h]; w != nil && w.resource != to {
		e.detachWatch(w)
		w.resource = to
		e.attachWatch(w)
	}
}

// unwatch is for a handle that is being released.
func (e *Engine) unwatch(h registry.Handle) {
	all := &e.watching
	if len(all.byHandle) == 0 || all.byHandle[h] == nil {
		return
	}
	w := all.byHandle[h]
	delete(all.byHandle, h)
	if w.handles--; w.handles > 0 {
		return
	}
	e.detachWatch(w)
	if id := w.word.First(); id != 0 {
		all.byID[id] = nil
		e.feedback.space.Free(w.word)
	}
}

func (e *Engine) attachWatch(w *watch) {
	s := e.resources[w.resource].stream
	if s == nil {
		return
	}
	if s.sight == nil {
		s.sight = &sighting{side: feedback.Side(max(s.Spec.Width, s.Spec.Height, s.Spec.Depth))}
	}
	if s.sight.watches++; s.sight.watches == 1 {
		s.sight.isNew, s.sight.newUntil = true, e.watching.latest()+feedback.Clock(e.opts.FramesInFlight)+1
		e.listInSight(s)
		e.followSight(s)
		e.countSight(s)
	}
}

func (e *Engine) detachWatch(w *watch) {
	if s := e.resources[w.resource].stream; s != nil {
		if s.sight.watches--; s.sight.watches == 0 {
			*s.sight = sighting{side: s.sight.side, listed: s.sight.listed}
			e.followSight(s)
		}
	}
}

func (s *streamed) watched() bool { return s.sight != nil && s.sight.watches > 0 }

func (e *Engine) listInSight(s *streamed) {
	if !s.sight.listed {
		s.sight.listed = true
		e.watching.inSight = appendLive(e.watching.inSight, s)
	}
}

// see records a wish for a level of a watched stream.
func (e *Engine) see(s *streamed, level int) {
	if s.sight.Ask(min(level, s.Floor), e.watching.latest()+1) {
		s.sight.isNew, s.sight.prefetched = false, false
		e.listInSight(s)
		e.followSight(s)
		e.streaming.unsettled = true
	}
	e.countSight(s)
}

// seeUse takes a Use through a handle that is not watched as a wish for all levels, since no shader speaks for it.
func (e *Engine) seeUse(holder *registry.Holder, s *streamed) {
	if s.watched() && e.watching.byHandle[holder.Handle()] == nil {
		e.see(s, 0)
	}
}

// seePrefetch lets a Prefetch bring back a watched stream that is not seen.
func (e *Engine) seePrefetch(holder *registry.Holder, s *streamed) {
	if s.watched() && !s.sight.Seen() && !s.sight.prefetched {
		s.sight.prefetched = true
		e.followSight(s)
		e.registry.Steered(holder, trace.Prefetch, 0) // again, so that a replay has it after the hint
	}
}

// followSight sets a stream's hint by what is asked of it, but no finer than the program's own.
func (e *Engine) followSight(s *streamed) {
	hint := s.ownHint
	switch {
	case !s.Tailed || !s.watched() || s.sight.prefetched:
	case s.sight.isNew:
		hint = max(hint, s.top)
	default:
		hint = max(hint, min(s.sight.Level(), s.Floor))
	}
	if hint == s.hint {
		return
	}
	s.hint = hint
	e.traceSteering(s, trace.Hint, hint)
	if e.streaming.usedNow(s) {
		e.streaming.wish(s, useWishTicks)
	}
}

func (e *Engine) traceSteering(s *streamed, call trace.Steering, value int) {
	if e.registry.Recording() {
		holder, _ := e.registry.Get(e.registry.First(s.id))
		e.registry.Steered(holder, call, uint64(value))
	}
}

// countSight counts a stream that is seen as used in this tick. One that is new counts as
// prefetched, so that it keeps its levels while its first feedback is on the way.
func (e *Engine) countSight(s *streamed) {
	switch st := &e.streaming; {
	case st.usedNow(s):
	case s.sight.Seen():
		e.registry.Used(s.id)
		st.touch(s)
	case s.sight.isNew && s.prefetchedAt != st.tick:
		e.traceSteering(s, trace.Prefetch, 0)
		st.notePrefetch(s)
	}
}

// observe takes in the words of one frame.
func (e *Engine) observe(words []uint32, copyNumber uint64) {
	byID := e.watching.byID
	for id, word := range words[:min(len(words), len(byID))] {
		if word == 0 || byID[id] == nil || byID[id].word.In(words, copyNumber) == nil {
			continue
		}
		if resource := byID[id].resource; e.resources[resource].stream == nil {
			e.registry.Used(resource)
		} else {
			s := e.resources[resource].stream
			e.see(s, feedback.Level(word, s.sight.side))
		}
	}
	e.endObservation()
}

// endObservation lets go of the levels that are no longer asked for.
func (e *Engine) endObservation() {
	all := &e.watching
	all.closed++
	now := all.latest()
	all.inSight = slices.DeleteFunc(all.inSight, func(s *streamed) bool {
		if s.ended {
			return true
		}
		sight := s.sight
		if sight.Age(now) || sight.isNew && !now.Before(sight.newUntil) {
			sight.isNew = false
			e.followSight(s)
			e.streaming.unsettled = e.streaming.unsettled || e.streaming.wishing()
		}
		sight.listed, sight.wantedAt = sight.Seen() || sight.isNew, e.streaming.tick
		return !sight.listed
	})
}

// dropUnseen looks at a share of the resources, and takes those that are long unseen to their tails. It may unlock.
func (e *Engine) dropUnseen() error {
	all, st := &e.watching, &e.streaming
	if len(all.byHandle) == 0 {
		return nil
	}
	for range len(e.resources)/sweepTicks + 1 {
		all.swept = (all.swept + 1) % len(e.resources)
		s := e.resources[all.swept].stream
		if s == nil || !st.longUnseen(s) || !st.fallsFreely(s) || e.frozen() {
			continue
		}
		s.sight.prefetched = false // or its next Use would bring it back
		e.followSight(s)
		freed, err := st.shrink(s, s.Floor)
		st.pressure.Evicted -= min(freed, st.pressure.Evicted) // nothing was short
		if err != nil {
			return err
		}
	}
	return nil
}

func (st *streaming) longUnseen(s *streamed) bool {
	return s.watched() && !s.sight.listed && st.tick > max(s.sight.wantedAt, s.prefetchedAt)+unseenTicks
}

// fallsFreely reports whether a stream has levels above a tail, which can go with no read-back and be had again.
func (st *streaming) fallsFreely(s *streamed) bool {
	state := st.resourceOf(s).state
	return s.Tailed && (state == whole || state == partial) && s.stored() && !s.needsAll()
}

// roundWithFeedback is a round that first takes in the feedback that has arrived. It may unlock.
// What is in sight is then in use for all of the new tick, whenever the next feedback comes.
func (e *Engine) roundWithFeedback() error {
	if err := e.readFeedback(e.timeline.Finished()); err != nil {
		return err
	}
	if err := e.streaming.round(); err != nil {
		return err
	}
	for _, s := range e.watching.inSight {
		if !s.ended {
			if s.sight.isNew {
				e.followSight(s)
			}
			e.countSight(s)
		}
	}
	return nil
}

// inDoubt reports whether levels that are held may yet be let go, and so make room for a wish. A level
// that wobbles ends its doubt by returning once, so that a program which keeps asking gets an answer.
func (e *Engine) inDoubt() bool {
	all := &e.watching
	if !all.doubting || e.timeline.Ended > all.doubtFrame+1 {
		all.doubtSince = all.latest()
	}
	all.doubtFrame = e.timeline.Ended
	all.doubting = e.streaming.wishing() && slices.ContainsFunc(all.inSight, func(s *streamed) bool {
		return !s.ended && s.watched() && !s.sight.AskedSince(all.doubtSince)
	})
	return all.doubting
}
