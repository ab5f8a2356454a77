package host

import (
	"math"
	"math/bits"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// SlotPool divides its memory into equal slots, which are freed in any order and
// reused latest first. It cannot fragment.
type SlotPool struct {
	mem   []byte   // the first chunk, which alone has a fast path
	first []uint32 // the part of links that is for mem
	head  uint32   // the first free slot of those that have been used, or noSlot

	slotSize, align int
	// An offset times inverse, rotated right by shift, is its slot if it starts one,
	// and otherwise above every slot.
	inverse       uint64
	shift         int
	allocs, frees uint64

	// links has, for each slot that has ever been used, taken or the next free one.
	// A new slot is used only when no other is free, so its length is the peak.
	links []uint32
	peak  int
	base
}

const (
	taken  = math.MaxUint32
	noSlot = math.MaxUint32 - 1
)

// NewSlotPool returns a pool of so many slots. They are aligned to the largest
// power of two that divides slotSize, up to 4,096.
func NewSlotPool(slotSize, slots int, opts Options) (p *SlotPool, err error) {
	p = &SlotPool{head: noSlot, slotSize: slotSize, base: base{kind: "slot-pool", opts: opts}}
	size, ok := product(slots, slotSize)
	if !ok || slots > math.MaxInt32 {
		return nil, p.invalid("size", "%d slots of %d bytes are none, or too many", slots, slotSize)
	}
	if most, ok := product(math.MaxInt32, slotSize); ok {
		opts.MaxSize = min(opts.MaxSize, most)
	}
	p.shift = bits.TrailingZeros(uint(slotSize))
	p.align, p.inverse = min(1<<p.shift, pageAlign), inverse(uint64(slotSize>>p.shift))
	if p.mem, err = p.start(p, p.kind, size, p.align, opts, nil); err != nil {
		return nil, err
	}
	p.publish()
	return p, nil
}

// inverse returns x such that x × odd is 1, modulo 2^64. Each step doubles the right bits.
func inverse(odd uint64) uint64 {
	x := odd
	for range 5 {
		x *= 2 - odd*x
	}
	return x
}

func (p *SlotPool) slotAt(mem, b []byte) uint64 {
	return bits.RotateLeft64(uint64(address(b)-address(mem))*p.inverse, -p.shift)
}

// Alloc takes a slot. More than a slot's size or alignment is ErrInvalid. See [Allocator].
func (p *SlotPool) Alloc(size, align int) ([]byte, error) {
	i := uintptr(p.head)
	if i >= uintptr(len(p.first)) || uint(size-1) >= uint(p.slotSize) || uint(align-1) >= uint(p.align) || align&(align-1) != 0 {
		return p.allocSlowly(size, align)
	}
	link := &p.first[i]
	p.head, *link = *link, taken
	p.allocs++
	return piece(p.mem, i*uintptr(p.slotSize), size), nil
}

func (p *SlotPool) allocSlowly(size, align int) ([]byte, error) {
	if err := p.admit(size, align); err != nil {
		return nil, err
	}
	if size > p.slotSize || align > p.align {
		return nil, p.invalid("request", "%d bytes aligned to %d do not fit a slot of %d aligned to %d", size, align, p.slotSize, p.align)
	}
	if p.head == noSlot {
		if len(p.links)*p.slotSize == p.size {
			if _, err := p.grow(p.slotSize, p.align, p.slotSize); err != nil {
				return nil, err
			}
		}
		p.head, p.links = uint32(len(p.links)), append(p.links, noSlot)
		p.first, p.peak = p.links[:min(len(p.links), len(p.mem)/p.slotSize)], len(p.links)
		defer p.publish()
	}
	offset, chunks := int(p.head)*p.slotSize, p.chunks
	for ; offset >= len(chunks[0]); chunks = chunks[1:] {
		offset -= len(chunks[0])
	}
	link := &p.links[p.head]
	p.head, *link = *link, taken
	p.allocs++
	return piece(chunks[0], uintptr(offset), size), nil
}

// Free gives a slot back. See [Allocator].
func (p *SlotPool) Free(b []byte) error {
	i := p.slotAt(p.mem, b)
	if i >= uint64(len(p.first)) || p.first[i] != taken || cap(b) == 0 || p.frees%publishPeriod == 0 {
		return p.freeSlowly(b)
	}
	p.first[i], p.head = p.head, uint32(i)
	p.frees++
	return nil
}

func (p *SlotPool) freeSlowly(b []byte) error {
	c := slices.IndexFunc(p.chunks, func(mem []byte) bool { return extentOf(mem).holds(address(b)) })
	if c < 0 || cap(b) == 0 {
		return p.badFree(b)
	}
	i, before := p.slotAt(p.chunks[c], b), 0
	for _, mem := range p.chunks[:c] {
		before += len(mem)
	}
	links := p.links[before/p.slotSize:]
	if i >= uint64(len(links)) || links[i] != taken {
		return p.badFree(b)
	}
	links[i], p.head = p.head, uint32(len(p.links)-len(links))+uint32(i)
	if p.frees++; p.frees%publishPeriod == 1 {
		p.publish()
	}
	return nil
}

func (p *SlotPool) count(s *report.Allocator) {
	slot := uint64(p.slotSize)
	s.Live, s.Allocs = p.allocs-p.frees, p.allocs
	s.Used, s.Peak, s.Total = s.Live*slot, uint64(p.peak)*slot, p.allocs*slot
}

func (p *SlotPool) forget() {
	p.mem, p.first, p.links, p.head, p.frees = nil, nil, nil, noSlot, p.allocs
}
