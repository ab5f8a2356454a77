// Package report holds the state of GPU memory as plain data, a Snapshot, and
// writes it as text or JSON. All sizes are bytes.
package report

// Schema is the version of the JSON format that this package writes.
const Schema = 1

// Snapshot is everything known about a program's GPU memory at one moment.
type Snapshot struct {
	Schema  int    `json:"schema"`
	Device  Device `json:"device"`
	Profile string `json:"profile"`
	// Fits is true if no budget has ever been above its limit.
	Fits       bool        `json:"fits"`
	Frame      uint64      `json:"frame"` // frames ended so far
	Budgets    []Budget    `json:"budgets"`
	Heaps      []Heap      `json:"heaps"`
	Resources  []Resource  `json:"resources"`  // largest first
	Duplicates []Duplicate `json:"duplicates"` // largest first
	Leaks      []Leak      `json:"leaks"`      // largest first; empty until the program has ended its use
	Transfers  Transfers   `json:"transfers"`
}

// Device names the GPU.
type Device struct {
	Name string `json:"name"`
	API  string `json:"api"` // "vulkan", "opengl" or "sim"
}

// Budget is a limit and its use. "vram" counts whole blocks of device-local
// heaps; "ram" counts blocks of other heaps, and copies of content in RAM.
type Budget struct {
	Name  string `json:"name"`
	Limit uint64 `json:"limit"` // zero: no limit
	Used  uint64 `json:"used"`
	Peak  uint64 `json:"peak"`
}

// Heap is the use of one of the device's pools of memory.
type Heap struct {
	Size        uint64 `json:"size"`
	DeviceLocal bool   `json:"device_local"`
	Blocks      int    `json:"blocks"`   // allocations from the driver
	Reserved    uint64 `json:"reserved"` // in those blocks
	Used        uint64 `json:"used"`     // by resources and staging, and by released ones that await a fence
	Staging     uint64 `json:"staging"`  // the part of Used that transfers and per-frame data pass through
	LargestFree uint64 `json:"largest_free"`
	// Fragmentation is 1 - LargestFree/(Reserved-Used), or 0 with nothing free.
	Fragmentation float64 `json:"fragmentation"`
	// The driver's own estimates of what the whole process may use and uses, or zero.
	DriverBudget uint64 `json:"driver_budget"`
	DriverUsage  uint64 `json:"driver_usage"`
}

// Kind is what a resource is.
type Kind string

// The kinds of resource.
const (
	Texture Kind = "texture"
	Buffer  Kind = "buffer"
	Memory  Kind = "memory"
)

// Place is where a resource's content is.
type Place string

// The places.
const (
	VRAM Place = "vram"
	RAM  Place = "ram"
	Disk Place = "disk"
)

// Resource is one texture or buffer. One that is shared stands once.
type Resource struct {
	Name         string   `json:"name"`
	Aliases      []string `json:"aliases"` // the other names under which it is shared
	Kind         Kind     `json:"kind"`
	Category     string   `json:"category"`
	Where        Place    `json:"where"`
	Bytes        uint64   `json:"bytes"`         // what the device takes
	Estimated    bool     `json:"estimated"`     // the API does not tell Bytes
	ContentBytes uint64   `json:"content_bytes"` // all levels, tightly packed

	// These are zero for all but a texture.
	Format         string `json:"format"` // as pixel.Format's String gives it
	Width          int    `json:"width"`
	Height         int    `json:"height"`
	Depth          int    `json:"depth"`
	Layers         int    `json:"layers"`
	Faces          int    `json:"faces"`
	Samples        int    `json:"samples"`
	Levels         int    `json:"levels"`
	ResidentLevels int    `json:"resident_levels"`
}

// DuplicateKind says in what way data is there twice.
type DuplicateKind string

// SameContent is the kind of resources that were made from the same bytes.
const SameContent DuplicateKind = "content"

// Duplicate is one piece of data that the program supplied more than once.
type Duplicate struct {
	Kind   DuplicateKind `json:"kind"`
	Names  []string      `json:"names"`
	Bytes  uint64        `json:"bytes"`  // of one copy
	Copies int           `json:"copies"` // how many the device holds; all but one are waste
	Shared bool          `json:"shared"` // held once
}

// Leak is the handles of one kind that one line made and nothing released.
type Leak struct {
	Kind  Kind     `json:"kind"`
	Names []string `json:"names"` // distinct, largest first
	Count int      `json:"count"`
	Bytes uint64   `json:"bytes"`
	Stack []Frame  `json:"stack"` // that line first, then its callers
}

// Frame is one call in a stack.
type Frame struct {
	Func string `json:"func"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Transfers counts the bytes that have passed between host and device.
type Transfers struct {
	Uploaded  uint64 `json:"uploaded"`
	ReadBack  uint64 `json:"read_back"`
	Redundant uint64 `json:"redundant"` // uploaded while the device held the same content
	Moved     uint64 `json:"moved"`     // copied within the device, to defragment it
}
