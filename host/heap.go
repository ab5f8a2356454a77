package host

import "github.com/resmgr/resmgr/report"

// Heap is a TLSF free list with the calls of C, whose results are aligned to 16.
//
// It trades room for speed, as malloc does. Sizes up to 64 KiB are rounded up, by
// at most an eighth or to a multiple of 16, and up to an eighth of the heap waits
// unmerged for the next request of the same size. Both give way before a request fails.
type Heap struct{ freeList }

// NewHeap returns a heap of size bytes.
func NewHeap(size int, opts Options) (*Heap, error) {
	h := new(Heap)
	if err := h.init("heap", size, TLSF, opts); err != nil {
		return nil, err
	}
	h.shelves, h.most = new([classes]shelf), size/8
	return h, nil
}

// Alloc is Malloc with any alignment. See [Allocator].
func (h *Heap) Alloc(size, align int) ([]byte, error) {
	if uint(size-1) >= largestClass || uint(align-1) >= commonAlign || align&(align-1) != 0 || h.shelves == nil {
		return h.freeList.Alloc(size, align)
	}
	class, room := classOf(size)
	r, s := &h.regions[0], &h.shelves[class%classes]
	if s.count == 0 {
		if r.align >= commonAlign {
			if got, ok := r.tlsf.Alloc(room, commonAlign); ok {
				return h.enter(got, 0, class, uintptr(got.Offset), size), nil
			}
		}
		return h.search(size, align)
	}
	s.count--
	e := &h.live.entries[s.entries[s.count]]
	e.size = size
	h.cached -= int(room)
	b := piece(r.mem, uintptr(e.taken.Offset), size)
	if h.add(size) {
		h.publish()
	}
	return b, nil
}

// Free gives an allocation back. Unlike C's, it refuses nil. See [Allocator].
func (h *Heap) Free(b []byte) error {
	link := h.live.find(b)
	if link == nil || h.live.entries[*link].size == 0 || h.loans.has(b) {
		return h.badFree(b)
	}
	e := &h.live.entries[*link]
	s, cached := &h.shelves[e.class%classes], h.cached+int(e.taken.Size)
	if e.class == 0 || s.count >= shelfDepth || cached > h.most {
		return h.release(link)
	}
	s.entries[s.count] = *link
	s.count++
	h.remove(e.size)
	e.size, h.cached = 0, cached
	return nil
}

// Stats merges all that is free, returns the statistics, and publishes them to the Owner.
func (h *Heap) Stats() report.Allocator {
	h.drain()
	return h.base.Stats()
}

// Malloc returns size bytes, with whatever they last held.
func (h *Heap) Malloc(size int) ([]byte, error) { return h.Alloc(size, commonAlign) }

// Calloc returns n × size zero bytes.
func (h *Heap) Calloc(n, size int) ([]byte, error) {
	total, ok := product(n, size)
	if !ok {
		return nil, h.invalid("size", "%d × %d bytes is not positive, or overflows", n, size)
	}
	b, err := h.Malloc(total)
	clear(b)
	return b, err
}

// Realloc changes the size of an allocation, and keeps as much of its content as
// fits. The result replaces b; if there is an error, b is as it was. With a nil b
// it is Malloc. To grow it needs room for both sizes at once; shrinking cannot fail.
func (h *Heap) Realloc(b []byte, size int) ([]byte, error) {
	if b == nil {
		return h.Malloc(size)
	}
	if err := h.admit(size, commonAlign); err != nil {
		return nil, err
	}
	link := h.live.find(b)
	if link == nil || h.live.entries[*link].size == 0 || h.loans.has(b) {
		return nil, h.badFree(b)
	}
	e := &h.live.entries[*link]
	r := &h.regions[e.region]
	offset := e.addr - address(r.mem)
	room := int(e.taken.Offset+e.taken.Size) - int(offset)
	// A move is worth its copy if it frees half the range, and is sure to find a place.
	if size <= room && (size >= room/2 || r.tlsf.Stats().LargestFree < uint64(size)+commonAlign) {
		h.resize(e.size, size)
		e.size = size
		return piece(r.mem, offset, size), nil
	}
	old := piece(r.mem, offset, e.size)
	moved, err := h.Malloc(size)
	if err != nil {
		return nil, err
	}
	copy(moved, old)
	return moved, h.Free(old)
}
