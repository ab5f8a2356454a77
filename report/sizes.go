package report

import (
	"fmt"
	"strings"
)

// SizeBasis names what sizes rest on.
type SizeBasis string

// The bases of sizes.
const (
	// FromDriver sizes were given by a real driver.
	FromDriver SizeBasis = "driver"
	// Measured sizes are from a model that was found to agree with a real driver.
	Measured SizeBasis = "measured"
	// Unverified sizes are from a model that was compared with no driver, or did not agree with it.
	Unverified SizeBasis = "unverified"
)

// Sizes says what the sizes behind a verdict rest on, and how far off they may be.
type Sizes struct {
	Basis SizeBasis `json:"basis"`
	// Driver names the real driver. It is empty if they are unverified.
	Driver string `json:"driver"`
	// Margin is how far off a level's total may be, as a fraction of it.
	Margin float64 `json:"margin"`
	// WithinMargin names the budgets that are kept by less than the margin, and so may not be on the target.
	WithinMargin []string `json:"within_margin"`
}

// String says it in one line for people, but for WithinMargin.
func (s *Sizes) String() string {
	margin := strings.TrimSuffix(fmt.Sprintf("%.1f", 100*s.Margin), ".0")
	switch s.Basis {
	case FromDriver:
		return "from the driver itself: " + s.Driver
	case Measured:
		return fmt.Sprintf("modelled on %s; may be off by %s%%", s.Driver, margin)
	default:
		return fmt.Sprintf("an unverified estimate; may be off by %s%%", margin)
	}
}
