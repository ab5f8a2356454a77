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
	mem   []byte // the first chunk, which alone has a fast path
	first []bool // the part of taken that is for mem
	// free is a stack, and not a list through the slots, so that no call waits on a chain of loads.
	free []uint32

	slotSize, align int
	// An offset times inverse, rotated right by shift, is its slot if it starts one,
	// and otherwise above every slot.
	inverse uint64
	shift   int
	frees   uint64

	// taken has each slot that has ever been used. A new one is used only when no
	// other is free, so its length is the peak. free has the capacity for them all.
	taken []bool
	peak  int
	base
}

// NewSlotPool returns a pool of so many slots. They are aligned to the largest
// power of two that divides slotSize, up to 4,096.
func NewSlotPool(slotSize, slots int, opts Options) (p *SlotPool, err error) {
	p = &SlotPool{slotSize: slotSize, base: base{kind: "slot-pool", opts: opts}}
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
	return inlineAlloc(func() ([]byte, error) {
		top := len(p.free) - 1
		if top >= 0 && uint(size-1) < uint(p.slotSize) && uint(align-1) < uint(p.align) && align&(align-1) == 0 {
			if i := uint(p.free[top]); i < uint(len(p.first)) {
				b := piece(p.mem, uintptr(i)*uintptr(p.slotSize), size)
				p.first[i] = true
				p.free = p.free[:top]
				return b, nil
			}
		}
		return p.allocSlowly(size, align)
	})
}

func (p *SlotPool) allocSlowly(size, align int) ([]byte, error) {
	if err := p.admit(size, align); err != nil {
		return nil, err
	}
	if size > p.slotSize || align > p.align {
		return nil, p.invalid("request", "%d bytes aligned to %d do not fit a slot of %d aligned to %d", size, align, p.slotSize, p.align)
	}
	if len(p.free) == 0 {
		fresh := len(p.taken)
		if fresh*p.slotSize == p.size {
			if _, err := p.grow(p.slotSize, p.align, p.slotSize); err != nil {
				return nil, err
			}
		}
		p.taken, p.free = append(p.taken, false), append(slices.Grow(p.free, fresh+1), uint32(fresh))
		p.first, p.peak = p.taken[:min(fresh+1, len(p.mem)/p.slotSize)], fresh+1
		defer p.publish()
	}
	top := len(p.free) - 1
	i := p.free[top]
	p.taken[i], p.free = true, p.free[:top]
	offset, chunks := int(i)*p.slotSize, p.chunks
	for ; offset >= len(chunks[0]); chunks = chunks[1:] {
		offset -= len(chunks[0])
	}
	return piece(chunks[0], uintptr(offset), size), nil
}

// Free gives a slot back. See [Allocator].
func (p *SlotPool) Free(b []byte) error {
	return inlineFree(func() error {
		i, n := p.slotAt(p.mem, b), len(p.free)
		if i < uint64(len(p.first)) && p.first[i] && cap(b) != 0 && p.frees%publishPeriod != 0 && p.loans.none() {
			p.first[i] = false
			p.frees++
			p.free = p.free[:n+1]
			p.free[n] = uint32(i)
			return nil
		}
		return p.freeSlowly(b)
	})
}

func (p *SlotPool) freeSlowly(b []byte) error {
	before := 0 // slots in earlier chunks
	for _, mem := range p.chunks {
		slots := min(len(mem)/p.slotSize, len(p.taken)-before)
		if i := p.slotAt(mem, b); i < uint64(slots) && p.taken[before+int(i)] && cap(b) != 0 && !p.loans.has(b) {
			p.taken[before+int(i)], p.free = false, append(p.free, uint32(before+int(i)))
			if p.frees++; p.frees%publishPeriod == 1 {
				p.publish()
			}
			return nil
		}
		before += slots
	}
	return p.badFree(b)
}

func (p *SlotPool) count(s *report.Allocator) {
	slot := uint64(p.slotSize)
	s.Live = uint64(len(p.taken) - len(p.free))
	s.Allocs = p.frees + s.Live
	s.Used, s.Peak, s.Total = s.Live*slot, uint64(p.peak)*slot, s.Allocs*slot
}

func (p *SlotPool) forget() {
	p.frees += uint64(len(p.taken) - len(p.free))
	p.mem, p.first, p.taken, p.free = nil, nil, nil, nil
}
