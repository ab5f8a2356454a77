package report

import (
	"fmt"
	"strings"
)

// Sizes says what the sizes behind a verdict rest on, and how far off they may be.
type Sizes struct {
	// Basis is "driver" if a real driver gave them, "measured" if they are from a
	// model that was compared with one, and else "unverified".
	Basis string `json:"basis"`
	// Driver names that driver. It is empty if they are unverified.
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
	case "driver":
		return "from the driver itself: " + s.Driver
	case "measured":
		return fmt.Sprintf("modelled on %s; may be off by %s%%", s.Driver, margin)
	}
	return fmt.Sprintf("an unverified estimate; may be off by %s%%", margin)
}
