package account

import (
	"time"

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
	vram, ram                   uint64 // the highest since the last sample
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
	b.registry.EndFrame(report.Sample{
		Frame: b.frames, Micros: uint64((b.now - b.start).Microseconds()),
		VRAM: max(b.vram, l.VRAM.Used()), RAM: max(b.ram, l.RAM.Used()), Uploaded: b.transfers.Uploaded, ReadBack: b.transfers.ReadBack,
	})
	b.sampled, b.vram, b.ram, b.unsampled = b.now, 0, 0, false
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
	b.vram, b.ram, b.changed, b.unsampled = max(b.vram, l.VRAM.Used()), max(b.ram, l.RAM.Used()), true, true
}
