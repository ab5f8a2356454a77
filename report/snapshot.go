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
	// Fits is true if no budget has ever been above its limit, and the target can take every texture.
	// For `resmgr check`, everything must also be possible to load.
	Fits bool `json:"fits"`
	// Sizes is what a verdict of `resmgr check` rests on, and else nil.
	Sizes *Sizes `json:"sizes,omitempty"`
	// CutOff says that the program did not end its use, so that Leaks is only what was alive.
	CutOff     bool          `json:"cut_off"`
	Frame      uint64        `json:"frame"` // frames ended so far
	Budgets    []Budget      `json:"budgets"`
	Reserved   []Reservation `json:"reserved"` // parts of the budgets' use that the profile sets aside
	Heaps      []Heap        `json:"heaps"`
	Blocks     []Block       `json:"blocks"`
	Resources  []Resource    `json:"resources"`  // largest first
	Allocators []Allocator   `json:"allocators"` // of package host; largest first
	Duplicates []Duplicate   `json:"duplicates"` // largest first
	Leaks      []Leak        `json:"leaks"`      // largest first; empty until the program has ended its use
	Findings   []Finding     `json:"findings"`   // all that is neither a duplicate nor a leak
	Transfers  Transfers     `json:"transfers"`
	Stacks     [][]Frame     `json:"stacks"`        // those that made the Resources
	Timeline   []Sample      `json:"timeline"`      // at most 512, over the whole run
	Advice     []Advice      `json:"advice"`        // from `resmgr check`, if it does not fit
	Files      []File        `json:"files"`         // from `resmgr check`: what each file became, shared or not
	Scenes     []Scene       `json:"scenes"`        // from `resmgr check`; largest first
	Failed     []string      `json:"failed"`        // from `resmgr check`: why each file that is missing from the sum is so
	Unread     []Unread      `json:"unread"`        // from `resmgr check`: the assets of kinds that it cannot size
	Run        *Run          `json:"run,omitempty"` // from `resmgr run`
	// Moment is nil unless this is a chosen frame of a trace, or its peak.
	Moment *Moment `json:"moment,omitempty"`
}

// Device names the GPU.
type Device struct {
	Name string `json:"name"`
	API  string `json:"api"` // "vulkan", "opengl" or "sim"
}

// Budget is a limit and its use. "vram" counts whole blocks of device-local
// heaps; "ram" counts blocks of other heaps, copies of content in RAM and host allocators;
// "unified", where there is one, counts both.
type Budget struct {
	Name  string `json:"name"`
	Limit uint64 `json:"limit"` // zero: no limit
	Used  uint64 `json:"used"`
	Peak  uint64 `json:"peak"`
	// Category says that this is a category's limit, which counts its resources' ranges.
	Category bool `json:"category"`
}

// Reservation is memory that a profile sets aside.
type Reservation struct {
	Name   string `json:"name"`
	Budget string `json:"budget"` // "vram" or "ram"
	Bytes  uint64 `json:"bytes"`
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

// Block is one allocation from the driver.
type Block struct {
	ID        uint32 `json:"id"`   // from 1, and never reused
	Heap      int    `json:"heap"` // an index into Heaps
	Size      uint64 `json:"size"`
	Used      uint64 `json:"used"` // its resources, and what has no row: tails, staging, and what awaits a fence
	Dedicated bool   `json:"dedicated"`
	Pool      string `json:"pool"` // the name of its custom pool
}

// Sample is the state at the end of a frame, or of several.
type Sample struct {
	Frame  uint64 `json:"frame"`  // frames ended
	Micros uint64 `json:"micros"` // since the start
	// The highest use of the two budgets since the sample before.
	VRAM uint64 `json:"vram"`
	RAM  uint64 `json:"ram"`
	// As in Transfers: totals since the start.
	Uploaded uint64 `json:"uploaded"`
	ReadBack uint64 `json:"read_back"`
	Moved    uint64 `json:"moved"`
	Evicted  uint64 `json:"evicted"`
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
	// ID is the same in all snapshots of one program or of one trace, and is never reused. Files do not keep it: it is then 0.
	ID uint32 `json:"-"`

	Name         string   `json:"name"`
	Aliases      []string `json:"aliases"` // the other names under which it is shared
	Kind         Kind     `json:"kind"`
	Category     string   `json:"category"`
	Where        Place    `json:"where"`
	Bytes        uint64   `json:"bytes"`         // what the device takes
	Estimated    bool     `json:"estimated"`     // the API does not tell Bytes
	Computed     bool     `json:"computed"`      // as in File
	ContentBytes uint64   `json:"content_bytes"` // all levels, tightly packed
	Block        uint32   `json:"block"`         // the ID of the block that it is in, or 0
	Offset       uint64   `json:"offset"`        // in that block
	Stack        int      `json:"stack"`         // an index into the Snapshot's Stacks, of the call that made it
	Uploaded     uint64   `json:"uploaded"`      // to it, in all its life
	ReadBack     uint64   `json:"read_back"`
	Evictions    int      `json:"evictions"` // how often it has lost levels, or left VRAM
	// Internal says that the Manager made it for itself, as it does an atlas. It is never a leak.
	Internal bool `json:"internal,omitempty"`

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

	// Virtual is nil for all but a virtual texture, whose Bytes are those of its resident tiles.
	Virtual *Virtual `json:"virtual,omitempty"`
	// Atlas is nil for all but an atlas, whose Bytes are those of its free slots.
	Atlas *Atlas `json:"atlas,omitempty"`
	// Life is nil for all but an object of a watched program.
	Life *Life `json:"life,omitempty"`
}

// File is a texture or buffer as one file gives it. A scene has one for each of its parts.
type File struct {
	Name     string `json:"name"`
	Path     string `json:"path"`     // the image's own file, or else the scene
	Resource string `json:"resource"` // the Resource that holds it: another's, if it is shared
	Kind     Kind   `json:"kind"`
	Category string `json:"category"`

	// What it becomes, as in Resource.
	ContentBytes uint64 `json:"content_bytes"`
	Format       string `json:"format"`
	Width        int    `json:"width"`
	Height       int    `json:"height"`
	Depth        int    `json:"depth"`
	Layers       int    `json:"layers"`
	Faces        int    `json:"faces"`
	Levels       int    `json:"levels"`

	// What the file stores. All but Container are zero unless it is KTX or DDS.
	Container    string `json:"container"`
	FileFormat   string `json:"file_format"`
	FileLevels   int    `json:"file_levels"`
	PayloadBytes uint64 `json:"payload_bytes"` // once inflated, and before any widening

	// Computed says that the size is that of content which only a decoder or a
	// build step can make, and ComputedFrom names what that starts from.
	Computed     bool   `json:"computed"`
	ComputedFrom string `json:"computed_from"`
	// Verified says that the file was loaded, read back from the device, and found equal.
	Verified bool `json:"verified"`
}

// DuplicateKind says in what way data is there twice.
type DuplicateKind string

// The kinds of duplicate.
const (
	// SameContent is resources that were made from the same bytes.
	SameContent DuplicateKind = "content"
	// RAMAndVRAM is a copy in RAM, kept for eviction, of a resource that is pinned
	// or has never been short of VRAM. Making it from a Source would spare the copy.
	RAMAndVRAM DuplicateKind = "ram+vram"
	// Reupload is bytes that were sent again: written over themselves, or released
	// and made anew. Copies is how often they were sent.
	Reupload DuplicateKind = "reupload"
)

// Duplicate is one piece of data that the program supplied more than once.
type Duplicate struct {
	Kind   DuplicateKind `json:"kind"`
	Names  []string      `json:"names"`
	Bytes  uint64        `json:"bytes"`  // of one copy
	Copies int           `json:"copies"` // how many the device holds; all but one are waste
	Shared bool          `json:"shared"` // held once
	Stack  []Frame       `json:"stack"`  // of the call that made the last copy, or in a watched program sent it
	// Objects describes the first few, in a watched program. Their Stack means nothing.
	Objects []Resource `json:"objects,omitempty"`
	// Paths divides a watched program's Copies by the stack that made them, if there are several.
	Paths []Path `json:"paths,omitempty"`
}

// FindingKind says what is wrong.
type FindingKind string

// The kinds of finding.
const (
	// PingPong is a resource that was needed again soon after its eviction, Count times.
	PingPong FindingKind = "ping-pong"
	// Unavailable is a resource whose content could not be read again, or saved.
	Unavailable FindingKind = "unavailable"
	// Growing is a line whose live handles have kept rising while the program ran.
	Growing FindingKind = "growing"
	// NeverUsed is resources that lived for many frames without a Use or a read.
	NeverUsed FindingKind = "never-used"
	// Idle is resources that were used frame after frame, and have long not been.
	Idle FindingKind = "idle"
	// Outlived is retained handles that kept resources alive past the end of their scope.
	Outlived FindingKind = "outlived-scope"
	// Unsupported is a texture whose size or format the profile rules out.
	Unsupported FindingKind = "unsupported"
	// Unloadable is a resource that fits at rest, but whose content has no room in RAM on its way there.
	Unloadable FindingKind = "unloadable"
	// LoadOrder is the files that must be loaded first, in the order of Names, while RAM has room for their content.
	LoadOrder FindingKind = "load-order"
	// Refused is Count calls from one stack that `resmgr run --enforce` failed. Bytes is the most that one asked for.
	Refused FindingKind = "refused"
	// Unbound is a watched program's memory that was mostly unbound for long. Stack made what was last bound there.
	Unbound FindingKind = "unbound"
)

// Finding is something about a resource that is worth a look.
type Finding struct {
	Kind   FindingKind `json:"kind"`
	Names  []string    `json:"names"`
	Count  int         `json:"count"`
	Bytes  uint64      `json:"bytes"`
	Detail string      `json:"detail"` // for people
	Stack  []Frame     `json:"stack"`  // of the line that made the handles
	// Through is, for growth in a watched program, the calls that Stack's first went on to, innermost first.
	// Other callers go through them too, so the fault is not theirs.
	Through []Frame `json:"through,omitempty"`
}

// Leak is the handles of one kind that one line made and nothing released.
type Leak struct {
	Kind  Kind     `json:"kind"`
	Names []string `json:"names"` // distinct, largest first
	Count int      `json:"count"`
	Bytes uint64   `json:"bytes"`
	Stack []Frame  `json:"stack"` // that line first, then its callers
	// Retained says that the line retained or moved handles, and did not make their resources.
	Retained bool `json:"retained"`
	// Within is the part of Bytes that is bound to memory which is listed too, and that a sum leaves out.
	Within uint64 `json:"within,omitempty"`
	// Proven says, in a report that is CutOff, that their device or context had been destroyed.
	Proven bool `json:"proven,omitempty"`
	// Holds names, for a watched program's memory, what is still bound to it and listed too. Under
	// an allocator such as VMA those are the fault, and Stack is only the call that needed a new block.
	Holds []string `json:"holds,omitempty"`
	// Paths divides Count and Bytes by stack, largest first, if several led to the line. Stack is then the first's.
	Paths []Path `json:"paths,omitempty"`
	// Objects describes the largest few, in a watched program. Their Stack means nothing.
	Objects []Resource `json:"objects,omitempty"`
}

// Path is the part of a Leak that has one stack.
type Path struct {
	Count int     `json:"count"`
	Bytes uint64  `json:"bytes"`
	Stack []Frame `json:"stack"`
}

// Frame is one call in a stack.
type Frame struct {
	Func string `json:"func"`
	File string `json:"file"`
	Line int    `json:"line"` // 0 for native code without debug information: File is then its module and offset
}

// Transfers counts the bytes that have passed between host and device.
type Transfers struct {
	Uploaded  uint64 `json:"uploaded"`
	ReadBack  uint64 `json:"read_back"`
	Redundant uint64 `json:"redundant"` // uploaded while the device held the same content
	Moved     uint64 `json:"moved"`     // copied within the device, to defragment it
	Evicted   uint64 `json:"evicted"`   // given up by evictions
	// Bytes uploaded from one EndFrame to the next: the last time, and at most.
	LastFrame uint64 `json:"last_frame"`
	PeakFrame uint64 `json:"peak_frame"`
}
