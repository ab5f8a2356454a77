package host

// Heap is a TLSF free list with the calls of C. What they return is aligned to 16.
type Heap struct{ freeList }

// NewHeap returns a heap of size bytes.
func NewHeap(size int, opts Options) (*Heap, error) {
	h := new(Heap)
	if err := h.init("heap", size, TLSF, opts); err != nil {
		return nil, err
	}
	return h, nil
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
	if link == nil {
		return nil, h.badFree(b)
	}
	e := &h.live.entries[*link]
	r := &h.regions[e.region]
	offset := e.addr - address(r.mem)
	room := int(e.taken.Offset+e.taken.Size) - int(offset)
	// A move is worth its copy if it frees half the range, and is sure to find a place.
	if size <= room && (size > room/2 || r.tlsf.Stats().LargestFree < uint64(size)+commonAlign) {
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
