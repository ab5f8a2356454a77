package driver

// OpenGL is the Info.API whose objects are names.
const OpenGL = "opengl"

// Info describes a device.
type Info struct {
	Name    string
	API     string // "vulkan", "opengl" or "sim"
	Version string // of the API and the driver, for people
	Heaps   []Heap
	Types   []MemoryType
	Limits  Limits
	// AllocationUnit is what the driver rounds the size of an allocation up to: a power of two, or 0 if it does not round.
	AllocationUnit uint64
	// SparseSpace is the bytes of address space that all sparse textures share, or 0 if the device makes none.
	SparseSpace uint64

	// Integrated says that the GPU has no memory of its own: every heap is the system's RAM.
	Integrated bool
	// RenderThreadOnly confines memory and objects to the render thread, as OpenGL does.
	RenderThreadOnly bool
	// MemoryOnly says that the driver has no queue and makes no objects, so it can serve an Allocator and no Manager.
	MemoryOnly bool
	// Addresses says that buffers can be Addressed.
	Addresses bool
	// NoLastingMaps says that the mapped memory of a buffer that programs can use is a copy, which only Flush and Invalidate keep in step.
	NoLastingMaps bool
	// Shares has the types of handle by which memory can be exported and imported.
	Shares HandleType
	// Labels says that objects can be named for debuggers.
	Labels bool
	// Boundless heaps give more than their size, so that a scene too large for
	// a device can still be measured on its layout.
	Boundless bool
}

// Heap is a device's pool of memory.
type Heap struct {
	Size        uint64
	DeviceLocal bool
}

// MemoryType is one way to use a heap.
type MemoryType struct {
	Heap  int
	Flags MemoryFlags
}

// MemoryFlags has the values of VkMemoryPropertyFlags.
type MemoryFlags uint32

// The properties of a memory type.
const (
	DeviceLocal MemoryFlags = 1 << iota
	HostVisible
	HostCoherent
	HostCached
	LazilyAllocated
	Protected
	DeviceCoherent
	DeviceUncached
)

// Limits are a device's rules for memory. None is zero.
type Limits struct {
	Granularity       uint64 // bufferImageGranularity
	Atom              uint64 // nonCoherentAtomSize
	MaxAllocations    uint64
	MaxAllocationSize uint64
	UniformAlign      uint64
	StorageAlign      uint64
}
