//go:build cgo

package main

import (
	"math"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// kind is what a resource's handle names.
type kind uint64

const (
	textureKind kind = iota + 1
	bufferKind
	trackedKind
	allocationKind
)

// From the top, a resource's handle has 3 bits of kind, 1 for the table, 28 for the slot and 32 for the generation.
const (
	kindShift  = 61
	tableShift = 60
	indexShift = 32
	indexMask  = 1<<28 - 1

	// Few slots ever reach this generation.
	worn = 1 << 24
)

// A handleSpace packs the handles of one Manager or Allocator into 64 bits, with no table of its own. Which owner
// a handle has does not fit. Instead each space adds its own salt to the generation, so that another's handle is stale in it.
type handleSpace struct {
	salt    uint32
	tables  [2]atomic.Uint32 // the numbers of the registry's table and of the lanes'
	hasWorn atomic.Bool
}

var spaces atomic.Uint32

func newHandleSpace() *handleSpace { return &handleSpace{salt: spaces.Add(1) * 0x9e3779b1} }

func (s *handleSpace) pack(k kind, h registry.Handle) uint64 {
	key, index := registry.PartsOf(h)
	if key == 0 {
		return 0
	}
	table := index / registry.OutsideBit
	if s.tables[table].Load() == 0 {
		s.tables[table].Store(uint32(key >> 32))
	}
	if uint32(key) >= worn && !s.hasWorn.Load() {
		s.hasWorn.Store(true)
	}
	return uint64(k)<<kindShift | uint64(table)<<tableShift | uint64(index&indexMask)<<indexShift | uint64(uint32(key)+s.salt)
}

// unpack gives a handle of no table for bits that cannot be this space's, so that the error calls them foreign.
func (s *handleSpace) unpack(k kind, bits uint64) registry.Handle {
	table, generation := uint32(bits>>tableShift&1), uint32(bits)-s.salt
	number := s.tables[table].Load()
	switch {
	case bits == 0:
		return registry.Handle{}
	case kind(bits>>kindShift) != k || number == 0 || generation >= worn && !s.hasWorn.Load():
		return registry.HandleFrom(math.MaxUint64, 0)
	}
	return registry.HandleFrom(uint64(number)<<32|uint64(generation), table*registry.OutsideBit|uint32(bits>>indexShift&indexMask))
}

// An Allocation keeps its handle from Go programs, which have no use for it.
var handleOffset = func() uintptr {
	field, _ := reflect.TypeFor[device.Allocation]().FieldByNameFunc(func(name string) bool { return name == "handle" || name == "ID" })
	if field.Type == nil {
		panic("an Allocation has no handle")
	}
	return field.Offset
}()

func handleIn(al *device.Allocation) *registry.Handle {
	return (*registry.Handle)(unsafe.Add(unsafe.Pointer(al), handleOffset))
}

func (s *handleSpace) packAllocation(al *device.Allocation) uint64 {
	return s.pack(allocationKind, *handleIn(al))
}

// allocation returns one that has its handle alone, which is all that an Allocator's methods read.
func (s *handleSpace) allocation(bits uint64) (al device.Allocation) {
	*handleIn(&al) = s.unpack(allocationKind, bits)
	return al
}
