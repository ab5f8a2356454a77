//go:build cgo

package main

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/resmgr/resmgr"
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

// resource is the public types that are a handle and nothing else.
type resource interface {
	resmgr.Texture | resmgr.Buffer | resmgr.Tracked | device.ID
}

// This does not compile unless they are.
var _, _, _, _ [unsafe.Sizeof(registry.Handle{})]byte = [unsafe.Sizeof(resmgr.Texture{})]byte{}, [unsafe.Sizeof(resmgr.Buffer{})]byte{},
	[unsafe.Sizeof(resmgr.Tracked{})]byte{}, [unsafe.Sizeof(device.ID{})]byte{}

func kindOf(h handle) kind { return kind(h >> kindShift) }

func kindFor[R resource]() kind {
	switch any((*R)(nil)).(type) {
	case *resmgr.Texture:
		return textureKind
	case *resmgr.Buffer:
		return bufferKind
	case *resmgr.Tracked:
		return trackedKind
	}
	return allocationKind
}

func pack[R resource](s *handleSpace, r R) handle {
	return handle(s.pack(kindFor[R](), *(*registry.Handle)(unsafe.Pointer(&r))))
}

func unpack[R resource](s *handleSpace, bits handle) R {
	h := s.unpack(kindFor[R](), uint64(bits))
	return *(*R)(unsafe.Pointer(&h))
}

func (s *handleSpace) texture(h handle) resmgr.Texture { return unpack[resmgr.Texture](s, h) }
func (s *handleSpace) buffer(h handle) resmgr.Buffer   { return unpack[resmgr.Buffer](s, h) }

// resource serves the calls that take a texture, a buffer or a tracked object alike, and see only the handle in it.
func (s *handleSpace) resource(bits handle) resmgr.Tracked {
	h := s.unpack(min(max(kindOf(bits), textureKind), trackedKind), uint64(bits))
	return *(*resmgr.Tracked)(unsafe.Pointer(&h))
}

func (s *handleSpace) packAllocation(al *device.Allocation) uint64 { return uint64(pack(s, al.ID)) }

// allocation returns one that has its ID alone, which is all that an Allocator's methods read.
func (s *handleSpace) allocation(bits uint64) device.Allocation {
	return device.Allocation{ID: unpack[device.ID](s, handle(bits))}
}
