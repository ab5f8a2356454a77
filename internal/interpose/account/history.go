package account

import (
	"time"

	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

const (
	// A program that ends no frame for so long is sampled by the clock.
	frameless    = 100 * time.Millisecond
	samplePeriod = time.Millisecond
)

// history is the run over time, by the clock of its events.
type history struct {
	start, now, sampled, framed time.Duration
	frames                      uint64
	transfers                   report.Transfers
	uploadedBefore              uint64 // this frame
	changed                     bool   // since the last state was recorded
	unsampled                   bool
}

// At says when the next event happened, in nanoseconds of the monotonic clock.
func (b *Books) At(nanos uint64) {
	now := max(time.Duration(nanos), b.now)
	if b.start == 0 {
		b.start, b.sampled = now, now
	}
	if b.unsampled && now-b.sampled >= samplePeriod && b.betweenFrames(now) {
		b.sample()
	}
	b.now = now
}

func (h *history) betweenFrames(now time.Duration) bool {
	return h.frames == 0 || now-h.framed >= frameless
}

// EndFrame counts a present or a swap.
func (b *Books) EndFrame() {
	t := &b.transfers
	t.LastFrame, b.uploadedBefore = t.Uploaded-b.uploadedBefore, t.Uploaded
	t.PeakFrame = max(t.PeakFrame, t.LastFrame)
	b.frames, b.framed = b.frames+1, b.now
	if b.sample(); b.changed && b.registry.StateDue(b.frames) {
		b.registry.RecordState(b.head())
		b.changed = false
	}
}

func (b *Books) sample() {
	l := b.ledger
	b.recordMemory()
	b.registry.EndFrame(report.Sample{
		Frame: b.frames, Micros: uint64((b.now - b.start).Microseconds()),
		VRAM: l.VRAM.TakeHigh(), RAM: l.RAM.TakeHigh(), Uploaded: b.transfers.Uploaded, ReadBack: b.transfers.ReadBack,
	})
	b.sampled, b.unsampled = b.now, false
}

// recordMemory brings the trace's blocks and use up to date.
func (b *Books) recordMemory() {
	for _, k := range b.stirred {
		state := trace.BlockState{Block: report.Block{ID: k.id}}
		if k.stirred = false; b.blocks[k.id] != nil {
			state = b.stateOf(k)
		}
		b.registry.RecordBlock(&state)
	}
	clear(b.stirred)
	b.stirred = b.stirred[:0]
	b.registry.RecordCharged(b.ledger.VRAM.Used(), b.ledger.RAM.Used())
	b.ledger.Told()
}

// charge replaces one amount in a budget by another.
func (p *Process) charge(inVRAM bool, from, to uint64) {
	b := p.Books
	if from != to && b.now-b.sampled >= 10*samplePeriod && b.betweenFrames(b.now) {
		b.sample() // so that a chart shows a step after a pause, and not a slope
	}
	l, a := b.ledger, b.account(inVRAM)
	a.Refund(from)
	a.Charge(to)
	if inVRAM {
		p.vram += to - from
	}
	l.MarkPeak()
	b.changed, b.unsampled = true, true
}
