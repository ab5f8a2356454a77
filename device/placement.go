package device

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// Access says who reads and writes memory, from which its type is chosen.
type Access uint8

const (
	// GPUOnly memory is in VRAM, or elsewhere if that is full.
	GPUOnly Access = iota
	// Upload memory is mapped, for the host to write in order, and outside VRAM if possible.
	Upload
	// Readback memory is mapped, and cached if possible.
	Readback
	// Dynamic memory is mapped, and in VRAM if any of that can be, even a small BAR heap.
	Dynamic
	// Lazy memory is for transient attachments: lazily allocated if possible, else GPUOnly.
	Lazy
	// Exact memory is of the first type that TypeBits allows, whatever its flags. It alone reaches
	// protected and device-coherent types, whose features the device must have enabled.
	Exact
)

var intents = [...]alloc.Intent{GPUOnly: alloc.GPUOnly, Upload: alloc.Upload, Readback: alloc.Readback, Dynamic: alloc.Dynamic, Lazy: alloc.Lazy, Exact: alloc.Exact}

// MemoryFlags has the values of VkMemoryPropertyFlags.
type MemoryFlags uint32

// The properties of a memory type.
const (
	DeviceLocal     MemoryFlags = 0x1
	HostVisible     MemoryFlags = 0x2
	HostCoherent    MemoryFlags = 0x4
	HostCached      MemoryFlags = 0x8
	LazilyAllocated MemoryFlags = 0x10
)

// Placement chooses a memory type. Access is enough for most memory.
type Placement struct {
	Access Access
	// Required flags rule out the types that lack any. The types that also have
	// all Preferred flags are tried first.
	Required, Preferred MemoryFlags
}

// resolve narrows typeBits to the types that are allowed, and those to try first.
func (p Placement) resolve(c *memory.Core, typeBits uint32) (intent alloc.Intent, allowed, preferred uint32, err error) {
	if int(p.Access) >= len(intents) {
		return 0, 0, 0, memory.Invalid("Access", "%d is none of this package's", p.Access)
	}
	intent, allowed, preferred = intents[p.Access], typeBits, typeBits
	if p.Required|p.Preferred != 0 {
		if (p.Required|p.Preferred)&LazilyAllocated != 0 && p.Access != Exact {
			intent = alloc.Lazy
		}
		for i, t := range c.Info.Types {
			if p.Required&^MemoryFlags(t.Flags) != 0 {
				allowed &^= 1 << i
			}
			if (p.Required|p.Preferred)&^MemoryFlags(t.Flags) != 0 {
				preferred &^= 1 << i
			}
		}
	}
	if c.Alloc.BestType(intent, preferred) < 0 {
		if preferred = allowed; c.Alloc.BestType(intent, allowed) < 0 {
			err = fmt.Errorf("none of memory types %#b has the access and flags %#b that it requires: %w", typeBits, p.Required, errors.ErrUnsupported)
		}
	}
	return intent, allowed, preferred, err
}

// MemoryType returns the index of the type that Alloc would try first.
func (a *Allocator) MemoryType(typeBits uint32, p Placement) (int, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return memoryType(c, typeBits, p)
}

func memoryType(c *memory.Core, typeBits uint32, p Placement) (int, error) {
	if err := c.Bindable(); err != nil {
		return 0, err
	}
	intent, _, preferred, err := p.resolve(c, typeBits)
	if err != nil {
		return 0, err
	}
	return c.Alloc.BestType(intent, preferred), nil
}
