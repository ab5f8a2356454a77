package host

// Linear puts each allocation after the one before, and gets room back only by
// Rewind and Reset. It is the fastest allocator. What is left at Close is no leak.
type Linear struct{ bump }

// NewLinear returns a linear allocator of size bytes.
func NewLinear(size int, opts Options) (*Linear, error) {
	l := new(Linear)
	l.recycles = true
	if err := l.init(l, "linear", size, opts, nil); err != nil {
		return nil, err
	}
	return l, nil
}

// Free ends an allocation, in any order, but gives no room back. It is optional.
func (l *Linear) Free(b []byte) error { return l.punch(b) }

// Mark returns the present point, for Rewind.
func (l *Linear) Mark() Marker { return l.mark() }

// Rewind frees all that was allocated since m. It is ErrInvalid if the allocator
// has since gone back beyond m. With ErrCorrupt, from a Guard, it has still rewound.
func (l *Linear) Rewind(m Marker) error { return l.rewind(m) }

// Reset rewinds to the beginning, in constant time.
func (l *Linear) Reset() error { return l.rewind(l.origin()) }
