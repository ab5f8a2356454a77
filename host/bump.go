package host

import (
	"cmp"
	"errors"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// A lane is chunks that fill in order, and what has been allocated in them.
type lane struct {
	mem     []byte   // stretches[at].mem
	next    uintptr  // the first free offset in mem
	records []record // its capacity ends where Alloc must next publish, or backing does
	total   uint64   // bytes ever allocated

	backing   []record // of records
	at        int
	stretches []stretch
	freed     uint64 // bytes, of total
	holes     int    // records that were freed singly
	dropped   uint64 // records that there have been, and are no more
}

// A record is one allocation. Within a stretch they are in order of offset.
type record struct {
	offset uintptr
	size   int    // 0 once it is freed
	total  uint64 // lane.total just after it, which tells it from any later record in its place
}

// A stretch is a chunk in a lane.
type stretch struct {
	mem   []byte
	first int // the index of its first record
}

func newLane(mem []byte) lane { return lane{mem: mem, stretches: []stretch{{mem: mem}}} }

// keep leaves the first n records, and lets the fast path add a period's more.
func (l *lane) keep(n int) { l.records = l.backing[:n:min(cap(l.backing), n+publishPeriod)] }

func (l *lane) used() uint64 { return l.total - l.freed }

// find returns the index of the live record that starts at addr, or -1.
func (l *lane) find(addr uintptr) int {
	if l.mem == nil {
		return -1
	}
	end := len(l.records)
	for _, s := range slices.Backward(l.stretches[:l.at+1]) {
		if extentOf(s.mem).holds(addr) {
			i, ok := slices.BinarySearchFunc(l.records[s.first:end], addr-address(s.mem), func(r record, offset uintptr) int {
				return cmp.Compare(r.offset, offset)
			})
			if ok && l.records[s.first+i].size != 0 {
				return s.first + i
			}
		}
		end = s.first
	}
	return -1
}

// bump is the allocator behind Linear, Stack and Frame. What can be worked out
// later is left out of Alloc: the counts, and the peak, which only a free can end.
type bump struct {
	lane
	previous lane // of a double Frame
	peak     uint64
	base
}

func (b *bump) init(self variant, kind string, size int, opts Options, turn func() error) error {
	mem, err := b.start(self, kind, size, anyAlign(opts), opts, turn)
	if err == nil {
		b.lane = newLane(mem)
		b.publish()
	}
	return err
}

// Alloc takes the bytes after the newest allocation. See [Allocator].
func (b *bump) Alloc(size, align int) ([]byte, error) {
	return inlineAlloc(func() ([]byte, error) {
		offset := b.next + uintptr(padding(address(b.mem)+b.next, align))
		end, n := uint64(offset)+uint64(size), len(b.records)
		if !sound(size, align) || end > uint64(len(b.mem)) || uint(n) >= uint(cap(b.records)) {
			return b.allocSlowly(size, align)
		}
		mem, total := b.mem, b.total+uint64(size)
		b.records[:cap(b.records)][n] = record{offset, size, total}
		b.records, b.next, b.total = b.records[:n+1], uintptr(end), total
		return piece(mem, offset, size), nil
	})
}

func (b *bump) allocSlowly(size, align int) ([]byte, error) {
	if err := b.admit(size, align); err != nil {
		return nil, err
	}
	fits := func(mem []byte) bool { return size <= len(mem)-padding(address(mem), align) }
	if rest := len(b.mem) - int(b.next); size > rest-padding(address(b.mem)+b.next, align) {
		later := b.at + 1
		i := slices.IndexFunc(b.stretches[later:], func(s stretch) bool { return fits(s.mem) })
		if i < 0 {
			mem, err := b.grow(size, max(align, commonAlign), 1)
			if err != nil {
				return nil, err
			}
			i, b.stretches = len(b.stretches)-later, append(b.stretches, stretch{mem: mem})
		}
		// The chunks that are passed over stay ahead, for smaller requests.
		b.stretches[later], b.stretches[later+i] = b.stretches[later+i], b.stretches[later]
		b.stretches[later].first = len(b.records)
		b.at, b.mem, b.next = later, b.stretches[later].mem, 0
	}
	b.backing = slices.Grow(b.backing[:len(b.records)], 1)
	b.keep(len(b.records))
	defer b.publish()
	return b.Alloc(size, align)
}

// left is the room ahead. Padding, singly freed allocations and the other lane are none of it.
func (b *bump) left() uint64 {
	n := len(b.mem) - int(b.next)
	for _, s := range b.stretches[b.at+1:] {
		n += len(s.mem)
	}
	return uint64(n)
}

func (b *bump) markPeak() { b.peak = max(b.peak, b.used()+b.previous.used()) }

// punch frees an allocation, but not its room.
func (b *bump) punch(mem []byte) error {
	for _, l := range [...]*lane{&b.lane, &b.previous} {
		if i := l.find(address(mem)); i >= 0 && cap(mem) > 0 && !b.loans.has(mem) {
			b.markPeak()
			l.freed += uint64(l.records[i].size)
			l.records[i].size = 0
			l.holes++
			return nil
		}
	}
	return b.badFree(mem)
}

// cut drops all but the first depth records, and leaves next at the given place.
func (b *bump) cut(depth, at int, next uintptr) {
	b.markPeak()
	if depth == 0 {
		b.freed, b.holes = b.total, 0
	} else {
		for _, r := range b.records[depth:] {
			if b.freed += uint64(r.size); r.size == 0 {
				b.holes--
			}
		}
	}
	b.dropped += uint64(len(b.records) - depth)
	b.keep(depth)
	b.next = next
	if at != b.at {
		b.at, b.mem = at, b.stretches[at].mem
	}
}

// Marker is a point in the life of a Linear or Stack.
type Marker struct {
	of        *bump
	depth, at int
	next      uintptr
	total     uint64
}

func (b *bump) mark() Marker { return Marker{b, len(b.records), b.at, b.next, b.total} }

// origin is the marker of an empty allocator.
func (b *bump) origin() Marker { return Marker{of: b} }

func (b *bump) check(m Marker) error {
	switch {
	case b.unusable() != nil:
		return b.unusable()
	case m.of != b:
		return b.invalid("Marker", "it is not one of this allocator's")
	case m.depth > len(b.records) || m.depth > 0 && b.records[m.depth-1].total > m.total:
		return b.invalid("Marker", "it is stale: what lay before it has been freed")
	}
	return nil
}

// rewind frees all that came after a marker. It does so even if a tenant has a complaint.
func (b *bump) rewind(m Marker) (err error) {
	if err := b.check(m); err != nil {
		return err
	}
	if len(b.tenants.all()) > 0 {
		for i := b.at; i >= m.at; i-- {
			e := extentOf(b.stretches[i].mem)
			if i == m.at {
				e.start += m.next
			}
			err = errors.Join(err, b.tenants.evict(e))
		}
	}
	b.cut(m.depth, m.at, m.next)
	b.publish()
	return err
}

func (b *bump) count(s *report.Allocator) {
	b.markPeak()
	s.Peak = b.peak
	for _, l := range [...]*lane{&b.lane, &b.previous} {
		s.Used += l.used()
		s.Total += l.total
		s.Live += uint64(len(l.records) - l.holes)
		s.Allocs += uint64(len(l.records)) + l.dropped
	}
}

func (b *bump) forget() {
	b.markPeak()
	for _, l := range [...]*lane{&b.lane, &b.previous} {
		*l = lane{total: l.total, freed: l.total, dropped: l.dropped + uint64(len(l.records))}
	}
}
