package engine

import (
	"errors"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// With Options.Bindless, the program sees native objects change in BeginFrame alone. So nothing is evicted or moved
// at any other time. What must change at once, as by a Replace, is held back: the handle shows its old object until then.

// frozen reports whether the objects that the program has had must stay as they are.
func (e *Engine) frozen() bool {
	return e.opts.Bindless && e.natives.held.anyShown && e.rendering != beginFrameCall
}

// heldBack is the changes that the next BeginFrame will show.
type heldBack struct {
	anyShown bool // some resource has been handed out
	shown    map[registry.Handle]Native
	specs    map[uint64]*driver.Spec // of their resources, by the objects' serials
	released []backing               // those of them that would have been retired
}

// holdBack has a handle go on showing a resource's object, which is about to change, if that is to be done.
func (e *Engine) holdBack(h registry.Handle, id registry.ID) {
	held := &e.natives.held
	if _, already := held.shown[h]; already || !e.frozen() || e.resources[id].serial == 0 {
		return
	}
	if held.shown == nil {
		held.shown, held.specs = map[registry.Handle]Native{}, map[uint64]*driver.Spec{}
	}
	var n Native
	e.describeNative(id, &n)
	spec := e.registry.Resource(id).Spec
	held.shown[h], held.specs[n.Serial] = n, &spec
}

// inherit has a new handle show what another does.
func (n *natives) inherit(from, to registry.Handle) {
	if old, ok := n.held.shown[from]; ok {
		n.held.shown[to] = old
	}
}

// showChanges ends what holdBack began.
func (e *Engine) showChanges() {
	held := &e.natives.held
	held.shown, held.specs = nil, nil
	for _, b := range held.released {
		e.retire(b)
	}
	held.released = nil
}

// pendingUntilFrame is an ErrPending for what only BeginFrame can make room for.
type pendingUntilFrame struct{ refusal error }

func (pendingUntilFrame) Error() string {
	return "it needs room, and with Options.Bindless only BeginFrame evicts: try again in a later frame"
}

func (pendingUntilFrame) Is(target error) bool { return target == ErrPending }

// unlessFrozen turns a lack of room into an ErrPending, if the next rounds may evict for it.
func (e *Engine) unlessFrozen(err error) error {
	if !e.frozen() || !outOfRoom(err) || e.ledger.VRAM.Evictable() == 0 || errors.Is(err, ErrPending) {
		return err
	}
	if refusal, ok := errors.AsType[*ledger.Refusal](err); ok && refusal.Budget == e.ledger.RAM.Name && e.ledger.Profile.Unified == 0 {
		return err // evictions free no RAM
	}
	return pendingUntilFrame{err}
}

// How long demands last.
const (
	retryTicks = 60 // of a call that gave ErrPending, unless it succeeds sooner
	markTicks  = 4  // of a resource that is marked as used, and has no object
)

// demand pins a stream for some ticks, in place of a call that would have evicted for it.
// A mere wish would not do: the textures in use need not make way for it, and a hint would cut it short.
func (e *Engine) demand(s *streamed, ticks uint64) error {
	st := &e.streaming
	if s.demandedUntil == 0 {
		if err := e.addPin(s); err != nil {
			return e.core.Note(err)
		}
		st.demanded = append(st.demanded, s)
	}
	s.demandedUntil = max(s.demandedUntil, st.tick+ticks)
	return nil
}

// endDemands takes away the pins of the demands that are over.
func (e *Engine) endDemands() {
	st := &e.streaming
	st.demanded = slices.DeleteFunc(st.demanded, func(s *streamed) bool {
		if !s.ended && s.demandedUntil <= st.tick {
			s.demandedUntil = 0
			e.dropPin(s)
		}
		return s.ended || s.demandedUntil == 0
	})
}
