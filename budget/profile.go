// Package budget describes how much memory a program may use on a target device.
package budget

// Profile is a target's set of budgets. The zero Profile stands for the
// device's own size.
type Profile struct {
	Name        string
	Description string
	// Source says where the figures come from, and how sure they are.
	Source string
	// Layout names the layout of package sim that is most like the target.
	Layout string

	// VRAM limits the blocks taken from device-local heaps.
	VRAM Budget
	// RAM limits the blocks taken from other heaps, and copies of content in RAM.
	RAM Budget
}

// Budget is one limit.
type Budget struct {
	// Limit is in bytes. Zero means the device's own size for VRAM, and no limit for RAM.
	Limit uint64
	// AtLimit says what happens to a request that does not fit.
	AtLimit Action
}

// Action is what happens at a budget's limit.
type Action uint8

const (
	// Fail refuses the request.
	Fail Action = iota
	// Warn grants it; reports then show that the budget was overspent.
	Warn
)
