// Package driver is the narrow interface between resmgr and a graphics API. A
// driver carries out what it is told and decides nothing: it keeps no budget,
// picks no memory type, and may assume that its arguments are valid.
package driver

import (
	"errors"
	"time"
)

// Errors that a driver wraps, and that the layers above act on.
var (
	ErrOutOfMemory = errors.New("the driver is out of memory")
	ErrDeviceLost  = errors.New("the device is lost")
	ErrTimeout     = errors.New("the device did not finish its work in time")
)

// CloseTimeout bounds the wait of a Driver's Close.
const CloseTimeout = 30 * time.Second

// Driver is one device of one graphics API.
type Driver interface {
	// Info, Uploaders and Needs are safe from any goroutine.

	// Info never changes.
	Info() *Info
	// Uploaders never changes either.
	Uploaders() Uploaders
	// Needs says what memory a resource would take. For one that the device
	// cannot make, the error names the format, usage or limit in the way and
	// wraps errors.ErrUnsupported.
	Needs(Spec) (Needs, error)

	// These are safe from any goroutine, at the same time, unless
	// Info.RenderThreadOnly. One that fails leaves nothing behind.

	// Allocate makes a block, which resources of any usage can be bound to.
	Allocate(Request) (Memory, error)
	// Free ends a block, or the memory of CreateDedicated, once its objects are destroyed.
	Free(Memory)
	// Create makes a resource in the size bytes at offset, which satisfy its
	// Needs. The first operation on a texture is OpInit, unless it is Aliased.
	Create(spec Spec, in Memory, offset, size uint64) (Object, error)
	// CreateDedicated makes a resource together with memory that is its alone.
	CreateDedicated(Spec, Request) (Object, Memory, error)
	// Destroy ends objects that no submitted work refers to any more.
	Destroy([]Object)
	// Label names an object for debuggers. It is called only if Info.Labels.
	Label(Object, string)
	// Budgets fills in the driver's present estimate for each heap, as it gives
	// it, and reports false if it gives none.
	Budgets([]HeapBudget) bool
	// Flush shows host writes to the device, and Invalidate device writes to
	// the host. They are for mapped memory that is not HostCoherent; the range
	// is whole atoms, or ends with the memory.
	Flush(in Memory, offset, size uint64) error
	Invalidate(in Memory, offset, size uint64) error

	// The rest are called on the render thread only.

	// View makes a further view of a texture, which Destroy ends. For one that the device
	// cannot make, the error names the cause and wraps errors.ErrUnsupported.
	View(texture Object, spec Spec, v View) (Object, error)
	// Submit queues the operations and a fence, and returns the fence's serial:
	// 1, 2, 3 and so on. The operations act as if run one by one, after all
	// earlier work on the queue, the application's included, and before all
	// later work; once the fence is reached the host can see their results.
	// With no operations it only places the fence. It never waits for the
	// device. If it fails, nothing was queued. It does not keep ops.
	Submit(ops []Op) (uint64, error)
	// Completed returns the highest serial reached, without waiting.
	Completed() (uint64, error)
	// Wait returns once the serial is reached, or with ErrTimeout or ErrDeviceLost.
	Wait(serial uint64, timeout time.Duration) error
	// Close waits for submitted work and ends what the driver itself made. After
	// CloseTimeout it gives ErrTimeout instead, ends nothing, and can be called again.
	Close() error
}

// Predictor is a Driver that often knows a buffer's Needs without asking, and
// gives them faster than a Spec and a Needs can be passed by value. It is safe from any goroutine.
type Predictor interface {
	// PredictBuffer returns needs that are like, but for its Size. If it cannot tell, like is nil.
	PredictBuffer(bytes uint64, usage Usage) (size uint64, like *Needs)
}

// Spanner is a Driver whose WholeBuffers cost something, so that a block can start Bare.
type Spanner interface {
	// Span makes the WholeBuffer of a Bare block, which Free must then be given
	// as part of the Memory. It is safe from any goroutine.
	Span(Memory, Request) (WholeBuffer, error)
}

// Recycler is a Driver for which one call costs less than two.
type Recycler interface {
	// Recycle is Destroy, and then Create of an object that is not Borrowed. It is safe from any goroutine.
	Recycle(dead []Object, spec Spec, memory, offset, size uint64) (Object, error)
}

// Mapper is a Driver that can map a HostVisible block which was not requested mapped. It is safe from any goroutine.
type Mapper interface {
	// Map maps all of a block of that size, which is not mapped now. Free ends a mapping too.
	Map(mem Memory, size uint64) ([]byte, error)
	Unmap(Memory)
}

// Request asks for memory.
type Request struct {
	Type int // index into Info.Types
	Size uint64
	Map  bool // keep it mapped; the type is HostVisible
	// Bare lets a Spanner leave out the WholeBuffer.
	Bare bool
	// Priority is from 0 to 1, and 0 is the driver's default. It is ignored by a
	// device without memory priorities.
	Priority float32
	// For makes Allocate's memory dedicated to an application's own object, of
	// which only Handle and Texture are set.
	For Object
	// External is nil for ordinary memory. It is ignored by a device that is not Vulkan's.
	External *External
}

// HeapBudget is how much of a heap the process may use, and uses. A Budget of 0 is unknown.
type HeapBudget struct{ Budget, Usage uint64 }

// Memory is one allocation from the driver.
type Memory struct {
	Handle uint64 // a VkDeviceMemory or a GL buffer name; from Allocate, never zero
	Mapped []byte // all of it, if it was requested mapped
	Whole  WholeBuffer
}

// WholeBuffer is a buffer of every usage that starts where a block does, and
// ends with it. It is zero if the block has none. Its ranges are buffers that
// cost the driver nothing, so a caller may take them without Create, and drop them without Destroy.
type WholeBuffer struct{ Handle, Address, Size uint64 }

// Serves reports whether a resource at an offset of the block can be a Range.
func (w *WholeBuffer) Serves(spec *Spec, offset uint64) bool {
	return spec.Shape == Buffer && !spec.Aliased && spec.VulkanUsage == 0 && offset+spec.Size <= w.Size
}

// Range returns what Create does for a buffer that w Serves.
func (w *WholeBuffer) Range(usage Usage, offset uint64) Object {
	var address uint64
	if usage&Addressed != 0 {
		address = w.Address + offset
	}
	return Object{Handle: w.Handle, View: address, Offset: offset, Borrowed: true}
}

// Needs is what a resource requires of its memory.
type Needs struct {
	Size, Align       uint64
	Types             uint32 // bit i set: Info.Types[i] will do
	RequiresDedicated bool
	PrefersDedicated  bool
	Estimated         bool // the API does not tell the size
}

// Object is a native texture or buffer. Its handles are integers, never
// pointers: a driver may return any bits, and the Go runtime checks pointers.
type Object struct {
	Handle  uint64 // a VkImage, VkBuffer or GL name; never zero
	View    uint64 // a VkImageView of the whole texture, if its usage has one; or an Addressed buffer's address
	Offset  uint64 // where a buffer starts in Handle
	Layout  uint32 // a texture's resting VkImageLayout, or its GL target
	Texture bool
	// Borrowed says that Handle is a WholeBuffer's, so there is nothing to destroy or label.
	Borrowed bool
	// IsView says that it came from View. On Vulkan, Handle is then the texture's, and only View is its own.
	IsView bool
	// Sparse says that it came from CreateSparse.
	Sparse bool
}
