package transfer

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer/ring"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// Payload is the bytes of a write. Its holder fills them, with or without the
// lock, and then appends or discards it. The zero Payload is empty.
type Payload struct {
	hostmem.Piece
	offset     uint64      // in the staging buffer
	ticket     ring.Ticket // 0 for a copy in RAM
	writtenOff bool
}

// Staged reports whether p lies in the staging buffer.
func (p Payload) Staged() bool { return p.ticket != 0 }

// levelsAligned reports whether every level of tightly packed content starts
// at an offset that a driver can copy from.
func levelsAligned(spec *driver.Spec) bool {
	for level := range max(int(spec.Levels)-1, 0) {
		if spec.Level(level).Size(spec.Format)%4 != 0 {
			return false
		}
	}
	return true
}

// stagingAlign suits the blocks of every format, and makes copies fast.
const stagingAlign = 48

// InRing reserves staging for size bytes of a resource's content, if it is free
// now. Levels that are packed too tightly to be copied in place are left to the
// bounce ring, which aligns each.
func (q *Queue) InRing(size uint64, spec *driver.Spec) (Payload, bool) {
	if size == spec.Size && !levelsAligned(spec) {
		return Payload{}, false
	}
	offset, t := q.ring.Reserve(size, stagingAlign)
	if t == 0 {
		return Payload{}, false
	}
	return Payload{Piece: hostmem.Piece{Bytes: q.mapped[offset : offset+size : offset+size]}, offset: offset, ticket: t}, true
}

// ErrBacklog is matched by a refusal that will not recur once the queued uploads have been submitted.
var ErrBacklog = errors.New("queued uploads hold the RAM")

type backlog struct{ error }

func (b backlog) Unwrap() error        { return b.error }
func (b backlog) Is(target error) bool { return target == ErrBacklog }

// Between two submits. The bound on bytes follows vram, from the least to the most.
const (
	maxWrites             = 1 << 19
	leastBytes, mostBytes = 64 << 20, 1 << 30
)

// Admit counts a write of the program's, or refuses it. Budgets bound creates, but
// not the records of writes, nor their bytes unless ram has a limit.
func (q *Queue) Admit(size, vram uint64) error {
	a := &q.admitted
	if a.writes == maxWrites || q.ram.Limit() == 0 && a.bytes > 0 && a.bytes+size > min(max(vram, leastBytes), mostBytes) {
		return backlog{fmt.Errorf("%w: %d writes of %s in all wait for the render thread, and no more may; call Flush or BeginFrame",
			ledger.ErrOverBudget, a.writes, bytesize.Format(a.bytes))}
	}
	a.writes, a.bytes = a.writes+1, a.bytes+size
	return nil
}

// CaughtUp starts Admit's count afresh. Submit calls it, and so must a render thread that finds nothing to submit.
func (q *Queue) CaughtUp() { q.admitted.writes, q.admitted.bytes = 0, 0 }

// InRAM reserves a copy in RAM, within the ram budget.
func (q *Queue) InRAM(size uint64) (Payload, error) { return q.InRAMWithin(size, q.ram.Room()) }

// Blame returns a refusal that lacks so many bytes, as an ErrBacklog if those will be free once the queued uploads are done.
func (q *Queue) Blame(refusal *ledger.Refusal, lacking uint64) error {
	if q.inRAM == 0 || lacking > q.inRAM+q.ram.Standby() {
		return refusal
	}
	if q.uploader != nil {
		q.uploader.refused = true
	}
	refusal.Advice = "queued uploads hold it: call Flush (outside a frame, if resources are Pending) or BeginFrame, or raise the limit"
	return backlog{refusal}
}

// InRAMWithin is InRAM for a caller that knows its room.
func (q *Queue) InRAMWithin(size, room uint64) (Payload, error) {
	if size > room && !q.ram.Warns() {
		refusal := q.ram.Refuse(size)
		refusal.Advice = "its content passes through RAM, so write it in parts, or raise the limit or StagingSize"
		return Payload{}, q.Blame(refusal, size-room)
	}
	piece, err := q.arena.Alloc(size)
	if err != nil {
		return Payload{}, err
	}
	q.ram.Charge(size)
	q.inRAM += size
	return Payload{Piece: piece}, nil
}

// HeldInRAM returns the bytes in copies in RAM.
func (q *Queue) HeldInRAM() uint64 { return q.inRAM }

// WriteOff stops counting a copy in RAM that cannot be discarded yet.
func (q *Queue) WriteOff(p *Payload) {
	if !p.writtenOff {
		q.ram.Refund(uint64(len(p.Bytes)))
		q.inRAM -= uint64(len(p.Bytes))
		p.writtenOff = true
	}
}

// Discard gives back a payload that no submit has read.
func (q *Queue) Discard(p Payload) { q.spend(p, 0) }

func (q *Queue) spend(p Payload, serial uint64) {
	switch {
	case p.ticket != 0:
		q.ring.Release(p.ticket, serial)
		q.ring.Reclaim(0)
	case p.Bytes != nil:
		q.WriteOff(&p)
		q.arena.Free(p.Piece)
	}
}
