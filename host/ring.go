package host

import (
	"errors"
	"sort"

	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/report"
)

// Ring is scratch memory that is never full: a new allocation takes the room of
// the oldest, freed or not. One stays intact until the ring comes round to it.
type Ring struct {
	mem     []byte
	next    int    // the offset after the newest allocation
	lap     uint64 // the position of offset 0
	records fifo.Queue[ringRecord]
	tally
	base
}

type ringRecord struct {
	position uint64 // rises for ever
	size     int    // 0 once it is freed
}

// NewRing returns a ring of size bytes. It cannot grow.
func NewRing(size int, opts Options) (r *Ring, err error) {
	r = &Ring{base: base{kind: "ring", opts: opts, recycles: true}}
	if opts.MaxSize != 0 {
		return nil, r.invalid("MaxSize", "a ring recycles, and never grows")
	}
	if r.mem, err = r.start(r, r.kind, size, anyAlign(opts), opts, nil); err != nil {
		return nil, err
	}
	r.publish()
	return r, nil
}

// Alloc takes the bytes after the newest allocation, or else the ring's first.
// It is ErrFull only for more than the ring holds. See [Allocator].
func (r *Ring) Alloc(size, align int) ([]byte, error) {
	if err := r.admit(size, align); err != nil {
		return nil, err
	}
	lap, offset := r.lap, r.next+padding(address(r.mem)+uintptr(r.next), align)
	if size > len(r.mem)-offset {
		if lap, offset = lap+uint64(len(r.mem)), padding(address(r.mem), align); size > len(r.mem)-offset {
			return nil, r.refuse(size, ErrFull)
		}
	}
	if err := r.recycle(lap + uint64(offset+size)); err != nil {
		return nil, err
	}
	r.lap, r.next = lap, offset+size
	r.records.Push(ringRecord{lap + uint64(offset), size})
	if r.add(size) {
		r.publish()
	}
	return piece(r.mem, uintptr(offset), size), nil
}

// recycle ends the allocations that lie more than a lap before end.
func (r *Ring) recycle(end uint64) (err error) {
	for r.records.Len() > 0 && r.records.At(0).position+uint64(len(r.mem)) < end {
		old := r.records.Pop()
		if old.size == 0 {
			continue
		}
		if r.remove(old.size); len(r.tenants.all()) > 0 {
			err = errors.Join(err, r.tenants.evict(extentOf(r.mem[old.position%uint64(len(r.mem)):][:old.size])))
		}
	}
	return err
}

// Free ends an allocation early, but gives no room back. It is optional.
func (r *Ring) Free(b []byte) error {
	if cap(b) == 0 || !extentOf(r.mem).holds(address(b)) || r.loans.has(b) {
		return r.badFree(b)
	}
	offset := int(address(b) - address(r.mem))
	position := r.lap + uint64(offset)
	if offset >= r.next {
		position -= uint64(len(r.mem))
	}
	i := sort.Search(r.records.Len(), func(i int) bool { return r.records.At(i).position >= position })
	if i == r.records.Len() || r.records.At(i).position != position || r.records.At(i).size == 0 {
		return r.badFree(b)
	}
	r.remove(r.records.At(i).size)
	r.records.At(i).size = 0
	return nil
}

// Reset frees everything. With ErrCorrupt, from a Guard, it has still done so.
func (r *Ring) Reset() error {
	if err := r.unusable(); err != nil {
		return err
	}
	err := r.recycle(^uint64(0))
	r.next = 0
	r.publish()
	return err
}

func (r *Ring) count(s *report.Allocator) { r.fill(s) }

func (r *Ring) forget() {
	r.mem, r.records = nil, fifo.Queue[ringRecord]{}
	r.empty()
}
