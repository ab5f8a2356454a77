// Package budget describes how much memory a program may use on a target device.
package budget

import (
	"fmt"

	"github.com/resmgr/resmgr/pixel"
)

// Profile is a target's set of budgets. The zero Profile stands for the
// device's own size.
type Profile struct {
	Name        string
	Description string
	// Source says where the figures come from, and how sure they are.
	Source string
	// Layout names the layout of package sim that is most like the target, or a layout file.
	// With "like:" before it, the layout stands in for a GPU that is only similar.
	Layout string

	// VRAM limits the blocks taken from device-local heaps.
	VRAM Budget
	// RAM limits the blocks taken from other heaps, and copies of content in RAM.
	RAM Budget
	// Unified, if not zero, limits the two together, on a target where they are
	// one pool. It acts as VRAM.AtLimit says.
	Unified uint64
	// FollowDriver keeps the VRAM limit within the driver's own changing budget.
	FollowDriver bool

	// Categories limit the resources whose descriptors name them.
	Categories []Category
	// Reserved is memory that is charged from the start, for what resmgr does not see.
	Reserved []Reservation

	// MaxTextureSize is the longest side of a texture, or 0 for no limit.
	MaxTextureSize int
	// Formats are those that the target can sample, or nil for all.
	Formats []pixel.Format
	// UploadPerFrame bounds the bytes that streaming uploads in one frame. Zero is
	// a quarter of the staging buffer.
	UploadPerFrame uint64

	// Rules say how files ship. `resmgr check` follows them, and so does the loader if its Options have them.
	Rules []Rule
}

// Budget is one limit.
type Budget struct {
	// Limit is in bytes. Zero means no limit for RAM; for VRAM it means Unified
	// or, without that, the device's own size.
	Limit uint64
	// AtLimit says what happens to a request that does not fit.
	AtLimit Action
}

// Category is a limit on the bytes that some resources take on the device.
type Category struct {
	Name string
	Budget
	// Percent, if Limit is zero, is the limit as a part of VRAM's, and follows it.
	Percent float64
}

// Reservation is memory that is set aside.
type Reservation struct {
	Name  string
	Bytes uint64
	RAM   bool // it is charged to RAM, not VRAM
	// InProgram says that it stands for what the program makes through resmgr and
	// files do not show, such as render targets. Only `resmgr check` charges it.
	InProgram bool
}

// Action is what happens at a budget's limit.
type Action uint8

const (
	// Evict takes memory from Evictable resources, and refuses the request only if that is not enough.
	Evict Action = iota
	// Fail refuses the request.
	Fail
	// Warn grants it; reports then show that the budget was overspent.
	Warn
)

var actions = []string{Evict: "evict", Fail: "fail", Warn: "warn"}

// String returns the word that stands for a in a profile's file.
func (a Action) String() string {
	if int(a) < len(actions) {
		return actions[a]
	}
	return fmt.Sprintf("Action(%d)", uint8(a))
}
