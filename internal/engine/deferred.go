package engine

import (
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/engine/transfer"
)

// A write to a stream that lacks levels is deferred: it waits in RAM until they are back.
// Bringing them back takes RAM too. So that deferred writes can never hold the very memory
// that they wait for, the ram budget keeps room on standby for the largest such load.

// loadSize returns the RAM that making the stream whole can take.
func (s *streamed) loadSize() uint64 {
	if s.blank {
		return 0
	}
	return s.Offset(s.Floor)
}

// deferredPayload reserves the RAM for a deferred write, if the stream can still be brought back afterwards.
func (st *streaming) deferredPayload(s *streamed, size uint64) (transfer.Payload, error) {
	e := st.e
	// On unified memory the writes also compete with the stream's place, and evictions make the room for both.
	if e.ledger.Profile.Unified != 0 && e.ledger.VRAM.Action == budget.Evict {
		need := size + max(st.largestRestore, s.loadSize()+s.cost)
		if most := e.capacity() + e.spill.Held(); need > most {
			return transfer.Payload{}, e.transfers.Blame(e.ledger.VRAM.Refuse(need), need-most)
		}
	}
	ram := &e.ledger.RAM
	if more := s.loadSize() - min(s.loadSize(), ram.Standby()); ram.DeniesStandby(size + more) {
		refusal := ram.Refuse(size + more)
		refusal.Advice = "it is evicted, and must pass through RAM whole before it can be written; pin it, or raise the limit"
		return transfer.Payload{}, e.transfers.Blame(refusal, size+more-ram.Room())
	}
	payload, err := e.transfers.InRAM(size)
	if err == nil {
		st.keepStandby(s) // at once, since the lock is released before the write is added
	}
	return payload, err
}

// deferWrite keeps a write until the stream is whole.
func (st *streaming) deferWrite(s *streamed, w transfer.Write) {
	st.e.registry.Activity(s.id).Uploaded += uint64(len(w.Payload.Bytes))
	st.e.transfers.Append(&s.deferred, w)
	st.countDeferring(s, true)
	st.wish(s, 1)
}

// applyDeferred queues the deferred writes of a stream that has become whole.
func (st *streaming) applyDeferred(s *streamed) {
	if !s.deferred.Empty() {
		st.e.transfers.Splice(&st.resourceOf(s).writes, &s.deferred)
		st.forgetContent(s)
		s.mayOverdraw = false
	}
}

func (st *streaming) countDeferring(s *streamed, deferring bool) {
	switch {
	case deferring == s.deferring:
		return
	case deferring:
		st.deferring++
		st.keepStandby(s)
	default:
		st.deferring--
		st.endStandby()
	}
	s.deferring = deferring
}

func (st *streaming) keepStandby(s *streamed) {
	ram := &st.e.ledger.RAM
	ram.SetStandby(max(ram.Standby(), s.loadSize()))
	st.largestRestore = max(st.largestRestore, s.loadSize()+s.cost)
}

// lostStandby reports whether a new ram limit leaves no room to bring back a stream that has deferred writes.
func (st *streaming) lostStandby(s *streamed) bool {
	ram := &st.e.ledger.RAM
	return !s.deferred.Empty() && ram.Limit() != 0 && ram.Used()+s.loadSize() > ram.Limit()
}

// endStandby gives the room back, if no write is deferred any more.
func (st *streaming) endStandby() {
	if st.deferring == 0 {
		st.e.ledger.RAM.SetStandby(0)
		st.largestRestore = 0
	}
}
