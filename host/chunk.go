package host

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/memory"
)

// pageAlign is what every system's pages are aligned to.
const pageAlign = 4096

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// padding is the distance from addr up to a multiple of align.
func padding(addr uintptr, align int) int { return int(-addr & uintptr(align-1)) }

// piece is mem[offset:offset+size:offset+size], which the caller has checked.
func piece(mem []byte, offset uintptr, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(mem)), offset)), size)
}

// product returns n × size, or false if that is not a positive int.
func product(n, size int) (int, bool) {
	return n * size, n > 0 && size > 0 && n <= math.MaxInt/size
}

// anyAlign is the alignment of the first chunk of an allocator that can do with any.
func anyAlign(opts Options) int {
	if opts.Buffer != nil {
		return 1
	}
	return commonAlign
}

// start opens the allocator and draws its first chunk.
func (b *base) start(self variant, kind string, size, align int, opts Options, turn func() error) ([]byte, error) {
	if err := b.open(self, kind, size, opts, turn); err != nil {
		return nil, err
	}
	mem, err := b.draw(size, align)
	if err != nil {
		return nil, b.abandon(err)
	}
	return mem, nil
}

// enlarge has take get at least need more bytes, in multiples of unit, and returns
// how many. If doubling is refused it asks for less, so that the limit of a budget
// or a source can be reached. Beyond MaxSize it returns a bare ErrFull.
func (b *base) enlarge(need uint, unit int, take func(size int) error) (int, error) {
	room := b.opts.MaxSize - b.size
	if room -= room % unit; need > uint(room) {
		return 0, ErrFull
	}
	for size := min(max(int(need), b.size), room); ; size = max(size/2/unit*unit, int(need)) {
		if err := take(size); err == nil || uint(size) == need {
			return size, err
		}
	}
}

// grow draws a further chunk that holds a request.
func (b *base) grow(size, align, unit int) (mem []byte, err error) {
	need := uint(size) + uint(max(align-pageAlign, 0))
	_, err = b.enlarge(need, unit, func(size int) (err error) {
		if b.closed == nil {
			mem, err = b.draw(size, min(align, pageAlign))
		}
		return err
	})
	if b.closed != nil { // a Ring made room by recycling an older chunk
		b.size, b.chunks = 0, nil
		return nil, b.closed
	}
	if err != nil {
		return nil, b.refuse(size, err)
	}
	return mem, nil
}

// draw adds a chunk. align is at most pageAlign.
func (b *base) draw(size, align int) (mem []byte, err error) {
	err = b.charge(size, func() (err error) {
		switch buffer := b.opts.Buffer; {
		case buffer != nil:
			pad := padding(address(buffer), align)
			if size > len(buffer)-pad {
				return memory.Invalid("Buffer", "its %d bytes do not hold %d at a multiple of %d", len(buffer), size, align)
			}
			mem = buffer[pad : pad+size : pad+size]
		case b.opts.From != nil:
			mem, err = b.opts.From.Alloc(size, align)
		default:
			mem, err = hostmem.Map(uint64(size))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if b.chunks = append(b.chunks, mem); b.source != nil && b.closed == nil {
		if b.source.loans.add(mem, b); len(b.chunks) == 1 {
			b.source.tenants.add(b)
		}
	}
	return mem, nil
}

// charge counts the size bytes that take gets.
func (b *base) charge(size int, take func() error) (err error) {
	if b.entry != nil && (b.source == nil || !b.source.paid) {
		err = b.entry.Charge(uint64(size), take)
	} else {
		err = take()
	}
	if err != nil {
		return b.about(err)
	}
	b.size += size
	return nil
}

// giveBack frees the newest chunk first, as a Stack needs.
func (b *base) giveBack() (err error) {
	for _, mem := range slices.Backward(b.chunks) {
		if b.opts.From != nil {
			err = errors.Join(err, b.opts.From.Free(mem))
		} else if b.opts.Buffer == nil {
			hostmem.Unmap(mem)
		}
	}
	return err
}
