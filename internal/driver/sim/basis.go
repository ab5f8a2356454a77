package sim

// Basis is what a layout's sizes rest on. The zero value is an unverified estimate by the generic family.
type Basis struct {
	// Family names the rules of package tiling that give the sizes.
	Family string
	// Driver is the real driver that they were found to agree with, or empty if there is none.
	Driver string
	// Error is how far a level's memory was from that driver's at worst, as a fraction of the simulated size.
	// Where the GPU ships with another driver than that one, it is an allowance instead.
	// With no Driver, it is the error on a driver that the family does not fit, and can only widen the margin.
	Error float64
}

const (
	// leastMargin is the error that the tests allow a family. It also leaves room for other versions of a driver.
	leastMargin = 0.02
	// UnverifiedMargin covers the generic family's worst error on AMD's and Intel's drivers, which a test measures.
	UnverifiedMargin = 0.55
)

// Margin is how far off a total may be, as a fraction of it.
func (b Basis) Margin() float64 {
	if b.Driver == "" {
		return max(b.Error, UnverifiedMargin)
	}
	return max(b.Error, leastMargin)
}

// Basis returns what the device's sizes rest on.
func (d *Driver) Basis() Basis { return d.basis }
