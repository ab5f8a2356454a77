package resmgr

import "github.com/resmgr/resmgr/report"

// Pressure says that vram, or a category, was short in the frame that is beginning.
type Pressure struct {
	VRAM report.Budget
	// Evicted is the bytes that were evicted since the frame before.
	Evicted uint64
	// Degraded is how many resources that frame used at less than the level they want.
	Degraded int
	// Excess is how far vram stays above its limit with all evicted that can be.
	// Only releasing resources brings it down.
	Excess uint64

	short bool // a wish was refused
}

// takePressure returns what there is to tell since it was last called.
func (m *Manager) takePressure() (p Pressure, pressed bool) {
	p, m.streams.pressure = m.streams.pressure, Pressure{}
	p.VRAM, p.Excess = m.ledger.VRAM.Describe(), m.ledger.VRAM.Excess()
	return p, p.short || p.Evicted+p.Excess > 0
}
