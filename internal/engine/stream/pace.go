package stream

const (
	reboundTicks = 2   // a stream that is used this soon after an eviction pauses
	forgiveTicks = 600 // after so long without a pause, its strikes are forgotten
	maxStrikes   = 6
	manyStrikes  = 4
)

// Pace keeps streams from taking memory from each other in turns. One that loses
// levels that it was using may not grow for a while, and for longer each time.
// Ticks count from 1, and 0 means never.
type Pace struct {
	UsedAt, ShrunkAt uint64
	// Outbid says that it has taken levels from streams in use again and again, and was
	// still refused. It takes no more for as long as it is used in every tick.
	Outbid bool

	pausedUntil uint64
	strikes     uint8 // pauses in a row
}

// Use records the first use in a tick.
func (p *Pace) Use(tick uint64) {
	if p.ShrunkAt > p.UsedAt {
		if tick-p.ShrunkAt <= reboundTicks {
			p.Pause(tick)
		} else {
			p.strikes = 0
		}
	}
	p.Outbid = p.Outbid && p.UsedAt+1 == tick
	p.UsedAt = tick
}

// Pause keeps the stream from growing, for twice as long as the last time.
func (p *Pace) Pause(tick uint64) {
	if tick > p.pausedUntil+forgiveTicks {
		p.strikes = 0
	}
	p.pausedUntil = tick + 4<<p.strikes
	p.strikes = min(p.strikes+1, maxStrikes)
}

// Paused reports whether the stream may not grow yet.
func (p *Pace) Paused(tick uint64) bool { return p.pausedUntil > tick }

// GivesOften reports whether the stream has had to pause many times in a row.
func (p *Pace) GivesOften() bool { return p.strikes >= manyStrikes }

// Resume lets the stream grow and take levels again.
func (p *Pace) Resume() { p.pausedUntil, p.Outbid = 0, false }
