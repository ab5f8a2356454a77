// Package drm reads what the Linux kernel says of GPU memory: each card's from
// sysfs, and each program's from the fdinfo of its DRM descriptors.
//
// A size is nil where the kernel does not give it, which is not the same as
// zero. A buffer that programs share counts in each, so their sizes have no
// meaningful sum.
package drm

import "io/fs"

// Usage is one reading. Its lists are never nil.
type Usage struct {
	Cards    []Card    `json:"cards"`
	Programs []Program `json:"programs"`
	// Hidden counts the processes whose descriptors this user may not see.
	Hidden int `json:"hidden"`
}

// Card is a GPU whose driver gives the size or the use of its VRAM.
type Card struct {
	Name string `json:"name"`
	// Device is the bus address, as in Program.
	Device string  `json:"device"`
	Total  *uint64 `json:"total,omitempty"`
	Used   *uint64 `json:"used,omitempty"`
	// The part that the CPU can map is inside Total and Used.
	VisibleTotal *uint64 `json:"visible_total,omitempty"`
	VisibleUsed  *uint64 `json:"visible_used,omitempty"`
}

// Program is what one process holds on one device.
type Program struct {
	PID    int    `json:"pid"`
	Name   string `json:"name"`
	Driver string `json:"driver"`
	// Device is empty for a GPU that is not on PCI.
	Device  string   `json:"device"`
	Regions []Region `json:"regions"`
}

// Region is a kind of memory, under the driver's own name for it.
type Region struct {
	Name string `json:"name"`
	// Total includes buffers that have no memory behind them yet.
	Total     *uint64 `json:"total,omitempty"`
	Resident  *uint64 `json:"resident,omitempty"`
	Shared    *uint64 `json:"shared,omitempty"`
	Purgeable *uint64 `json:"purgeable,omitempty"`
	Active    *uint64 `json:"active,omitempty"`
}

// Read looks in root's proc and sys, and leaves out what the processes in
// except hold. Where neither folder exists, the result is empty.
func Read(root fs.FS, except []int) Usage {
	programs, hidden := readPrograms(root, except)
	return Usage{Cards: readCards(root), Programs: programs, Hidden: hidden}
}
