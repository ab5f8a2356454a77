package device

import (
	"errors"
	"math"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// Requirements is what Vulkan says that an object needs: its
// VkMemoryRequirements and VkMemoryDedicatedRequirements.
type Requirements struct {
	Size     uint64
	Align    uint64 // need not be a power of two; 0 means 1
	TypeBits uint32

	RequiresDedicated, PrefersDedicated bool
	// Buffer or Image is the VkBuffer or VkImage, for memory that turns out
	// dedicated. Leave both zero for memory that several objects will alias.
	Buffer, Image uint64
	// Linear says that the memory is for buffers and linear images only, so that it
	// need not be padded to bufferImageGranularity. Giving Buffer implies it.
	Linear bool
}

// AllocOptions says what memory is for. The zero value is memory for the GPU alone.
type AllocOptions struct {
	_ [0]func() // not comparable, so that it can gain any field

	Name     string
	Category string
	Placement

	// UserData comes back in every Allocation that describes this one, such as in a Move.
	UserData uintptr

	// Pool, if set, gives the memory, and Placement is ignored.
	Pool *Pool
	// Upper takes it from the top of a Linear pool's block, as the second of two stacks.
	Upper bool
	// Strategy is TLSF, FirstFit or BestFit. The last two are slower, and take the oldest block that has
	// room. A pool with a Strategy other than TLSF keeps to its own.
	Strategy Strategy
	// Priority, from 0 to 1, tells the driver how much to keep a dedicated block in
	// VRAM, where it can be told. Zero is its default.
	Priority float32
	// Movable lets Defragment offer to move the allocation.
	Movable bool
	// NoNewBlock fails with ErrOutOfMemory sooner than ask the driver for memory.
	NoNewBlock bool
	// WithinDriverBudget fails likewise sooner than pass the driver's own budget
	// for the heap (VK_EXT_memory_budget), where it gives one.
	WithinDriverBudget bool

	// Each of the following gives the allocation a block of its own. For the first
	// two, create the object with the type of handle in its external-memory create info.

	// Export lets Allocator.Export share the memory by that type of handle.
	Export HandleType
	// Import takes the memory from another's export. All of its Size is charged to the budget.
	Import *Shared
	// AllocateNext is the address of a chain for VkMemoryAllocateInfo's pNext, in C or pinned
	// memory. A structure in it takes the place of the one of its type that resmgr would give.
	AllocateNext uintptr
}

// Allocation is a range of device memory. It is freed once; after that it, and
// every copy of it, is stale.
type Allocation struct {
	Memory       uint64 // the VkDeviceMemory to bind, at Offset
	Offset, Size uint64
	Type         int // the memory type's index
	Flags        MemoryFlags
	Dedicated    bool
	// Mapped is the range's bytes if it is HostVisible, until it is freed. Blocks stay mapped, so
	// never call vkMapMemory on Memory. With the option Unmapped it is nil.
	Mapped    []byte
	BlockSize uint64 // of all of Memory
	UserData  uintptr
	// ID is all that the Allocator reads of an Allocation, so it is enough to keep that.
	ID ID
}

// ID names an allocation for life, wherever it moves. It is comparable, and holds no pointer.
type ID struct{ handle registry.Handle }

func (al *Allocation) handle() registry.Handle { return al.ID.handle }

// Alloc returns memory that meets the requirements.
func (a *Allocator) Alloc(needs Requirements, opts AllocOptions) (al Allocation, _ error) {
	var req lane.Request
	stack.Capture(&req.At)
	c := a.shared()
	if c.Lanes.Open() && allocatePlain(c, &needs, &opts, &req, &al) {
		return al, nil
	}
	return allocateLocked(c, &needs, &opts, &req.At)
}

// allocatePlain takes the short path, if the request is plain and that has room.
func allocatePlain(c *memory.Core, needs *Requirements, opts *AllocOptions, req *lane.Request, al *Allocation) bool {
	plain := opts.Pool == nil && !opts.Movable && opts.Required|opts.Preferred == 0 && (opts.Access < Lazy || opts.Access == Exact) &&
		opts.Strategy == TLSF && !opts.external()
	if !plain || needs.check(opts) != nil {
		return false
	}
	req.Label, req.Spec.Size = registry.Label{Name: opts.Name, Category: opts.Category}, needs.Size
	req.Kind, req.Intent, req.UserData = memory.RawKind(needs.optimal()), intents[opts.Access], opts.UserData
	needs.fill(&req.Needs)
	var made lane.Made
	if !c.Lanes.Create(req, &made) {
		return false
	}
	loan := made.Loan
	al.Memory, al.Offset, al.Size, al.ID.handle = loan.Memory.Handle, made.Offset, needs.Size, made.Handle
	al.Type, al.Flags, al.BlockSize, al.UserData = loan.Type, MemoryFlags(loan.Flags), loan.Size, opts.UserData
	if mapped := loan.Memory.Mapped; mapped != nil {
		al.Mapped = mapped[al.Offset : al.Offset+al.Size : al.Offset+al.Size]
	}
	return true
}

func allocateLocked(c *memory.Core, needs *Requirements, opts *AllocOptions, at *stack.Trace) (Allocation, error) {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	h, err := allocate(c, needs, opts, at)
	if err != nil {
		return Allocation{}, memory.About(report.Memory, opts.Name, err)
	}
	return describe(c, h), nil
}

func (n *Requirements) optimal() bool { return !n.Linear && n.Buffer == 0 }

func (n *Requirements) fill(needs *driver.Needs) {
	needs.Size, needs.Align, needs.Types = n.Size, max(n.Align, 1), n.TypeBits
	needs.RequiresDedicated, needs.PrefersDedicated = n.RequiresDedicated, n.PrefersDedicated
}

func (n *Requirements) check(opts *AllocOptions) error {
	switch {
	case n.Size == 0:
		return memory.Invalid("Size", "memory cannot be 0 bytes long")
	case n.Align > math.MaxUint32:
		return memory.Invalid("Align", "%d is above 4 GiB", n.Align)
	case n.Buffer != 0 && n.Image != 0:
		return memory.Invalid("Buffer and Image", "dedicated memory is for one object")
	case opts.Movable && opts.Pool != nil:
		return memory.Invalid("Pool", "Movable memory cannot be in a custom pool")
	case opts.Strategy > BestFit:
		return memory.Invalid("Strategy", "that of one allocation is TLSF, FirstFit or BestFit, not %d", opts.Strategy)
	case opts.Upper && opts.Pool == nil:
		return memory.Invalid("Upper", "it needs a Linear pool")
	}
	return checkPriority(opts.Priority)
}

func checkPriority(p float32) error {
	if p >= 0 && p <= 1 {
		return nil
	}
	return memory.Invalid("Priority", "%v is not between 0 and 1", p)
}

var fits = [...]alloc.Fit{TLSF: alloc.QuickFit, FirstFit: alloc.FirstFit, BestFit: alloc.BestFit}

func allocate(c *memory.Core, needs *Requirements, opts *AllocOptions, at *stack.Trace) (h registry.Handle, err error) {
	if err := c.Bindable(); err != nil {
		return h, err
	}
	if err := needs.check(opts); err != nil {
		return h, err
	}
	req := alloc.Request{
		Texture: needs.optimal(), Priority: opts.Priority, NoNewBlock: opts.NoNewBlock, Upper: opts.Upper,
		WithinDriverBudget: opts.WithinDriverBudget, Fit: fits[opts.Strategy], Untied: needs.Buffer|needs.Image == 0,
	}
	needs.fill(&req.Needs)
	if opts.Movable {
		req.Class = alloc.MovableRaw
	}
	if opts.external() {
		if err := opts.setExternal(c, &req, needs.Buffer|needs.Image != 0); err != nil {
			return h, err
		}
	}
	preferred := req.Types
	if opts.Pool != nil {
		req.Pool, err = (*memory.Pool)(opts.Pool).In(c)
	} else {
		req.Intent, req.Types, preferred, err = opts.resolve(c, req.Types)
	}
	if err != nil {
		return h, err
	}
	label, object := registry.Label{Name: opts.Name, Category: opts.Category}, driver.Object{Handle: needs.Buffer | needs.Image, Texture: needs.Image != 0}
	allowed := req.Types
	for req.Types = preferred; ; req.Types = allowed {
		h, err = c.AllocateRaw(label, &req, object, opts.UserData, at)
		if req.Types == allowed || !errors.Is(err, ErrOutOfMemory) {
			return h, err
		}
	}
}

func describe(c *memory.Core, h registry.Handle) Allocation {
	place, size, _ := c.Raw(h)
	mem, typ := place.Memory()
	al := Allocation{
		Memory: mem.Handle, Offset: place.Offset(), Size: size, Type: typ,
		Flags: MemoryFlags(c.Info.Types[typ].Flags), Dedicated: place.Dedicated(),
		BlockSize: place.BlockSize(), UserData: c.UserData(h), ID: ID{h},
	}
	if mapped := place.Mapped(); mapped != nil {
		al.Mapped = mapped[:size:size]
	}
	return al
}
