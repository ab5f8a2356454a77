// Package trace is the record of a program's events as a file or stream.
// docs/traces.md describes the format.
package trace

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/report"
)

// Version is that of the format which this package writes.
const Version = 2

const magic = "resmgr trace\n"

// Kind says what an event is. The values are stored, and never change.
type Kind uint8

// The kinds of event. Slot and Other are handles, by numbers that are dense and reused.
const (
	Stack    Kind = iota + 1 // StackID stands for Frames from now on
	Create                   // Slot is the first handle on a new resource: Label, StackID, Spec, Traits and Place
	Share                    // Slot, with its Label and StackID, shares the resource of Other
	Retain                   // Slot was retained or moved from Other, at StackID
	Release                  // of Slot
	Rebind                   // Slot and its kin name the resource of Other
	Place                    // Slot's resource has a new Place
	Content                  // it was made from Hash
	Forget                   // it no longer holds that
	Activity                 // its Counts are now these
	Use                      // it was used or read; recorded at least every 128 frames, and in each for an Evictable one
	Outlive                  // Slot outlived the scope named Text
	Steer                    // Slot was given Value by the call that Steering names
	Frame                    // a frame ended, with the totals of Sample
	State                    // Text is a Snapshot in JSON, less all that other events tell
	End                      // the program closed its Manager, and what is alive has leaked
	Redefine                 // Slot and its resource now have these fields, which are Create's
	Fullest                  // a watched program holds more than at any such event before
	Rewrite                  // the call at StackID repeated a write to Slot's resource

	// Version 2 adds these.
	further   // more of the Spec and Traits of the Create or Redefine that follows, as a part of which it is read
	Virtual   // Slot's resource is a virtual texture with this Tiling
	Atlas     // it is the atlas of its format, and has Value slots
	Tiles     // the tiles in Flips have become resident, or have ceased to be
	Wants     // the program has begun to ask for the tiles in Flips, or has ceased to
	AtlasSize // Value is the Manager's option of that name; if it is set, this is the first event
	Lived     // Slot's resource, a watched program's, now has this Life
	Thumbnail // Text is a PNG file of it
	Block     // the block whose ID is Slot is now as Block says
	Charged   // the budgets' use is now the VRAM and RAM of Sample, and Block events have told every block
)

// Traits are what a descriptor says of how to keep a resource.
type Traits uint16

// The traits.
const (
	Immutable Traits = 1 << iota
	Movable
	Evictable
	Tracked // the program's own object
	Raw     // memory that the program binds objects of its own to
	Estimated
	Watched  // it is an object of a program under `resmgr run`, and takes its place's bytes
	Internal // the Manager made it for itself

	// Version 2 adds these. A mapped buffer has one of the first three.
	Upload
	Readback
	Dynamic
	Tiled // it is a virtual texture, so a Virtual event follows
)

// Tiling is what decides a virtual texture's tiles, beside its Spec.
type Tiling struct {
	Tail       uint32 // the first level of its tail
	Sparse     bool
	Repeat     bool
	AtlasAsked bool // the program ruled out sparse binding
}

// Flip is the bits that have changed in one word of a set of tiles. The tile of index n, as package
// pagetable numbers them, is bit n%64 of word n/64.
type Flip struct {
	Word uint32
	Bits uint64
}

// Steering is a call that steers residency.
type Steering uint8

// The calls. Only Hint has a value.
const (
	Hint Steering = iota
	Prefetch
	Pin
	Unpin
	WaitResident
)

// Where is a resource's place on the device.
type Where struct {
	Bytes    uint64
	Offset   uint64
	Block    uint32 // 0 for none
	InVRAM   bool
	Resident bool // its native object exists
}

// Counts is what has happened to a resource since it was made.
type Counts struct {
	Uploaded, ReadBack uint64
	Evictions          int
	PingPongs          int
	Dropped            int // levels that are not resident
	Rewrites           int // writes that repeated the one before
	Rewritten          uint64
	Failure            string // why its content cannot be read or saved
	// Elsewhere is where an evicted resource's content is, and else empty.
	Elsewhere report.Place
	// IdleCopy says that it has a copy in RAM that no eviction has needed.
	IdleCopy bool
}

// Event is one thing that happened. Its Kind says which fields count.
type Event struct {
	Kind           Kind
	Slot, Other    uint32
	StackID        uint32
	Name, Category string
	Spec           driver.Spec
	Traits         Traits
	Priority       int8
	Where          Where
	Hash           [3]uint64 // 128 bits, and the length
	Counts         Counts
	Steering       Steering
	Value          uint64
	Text           string
	Frames         []report.Frame
	Sample         report.Sample
	Tiling         Tiling
	Life           Life
	Block          BlockState
	Flips          []Flip // by rising word
}
