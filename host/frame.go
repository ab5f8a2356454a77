package host

// Frame is a linear allocator for what lasts one frame or, if it is double, two.
// With an Owner, the Manager's EndFrame turns it, so it belongs to the render
// thread unless it is Locked.
type Frame struct{ bump }

// NewFrame returns an allocator of size bytes, whose allocations end at the next turn.
func NewFrame(size int, opts Options) (*Frame, error) { return newFrame("frame", size, opts, false) }

// NewDoubleFrame returns an allocator whose allocations outlast one turn, so that
// each frame can read what the one before wrote. Each frame has half of size.
func NewDoubleFrame(size int, opts Options) (*Frame, error) {
	return newFrame("double-frame", size, opts, true)
}

func newFrame(kind string, size int, opts Options, double bool) (*Frame, error) {
	f := new(Frame)
	f.recycles = true
	// The Owner may call for a turn as soon as it has heard of the allocator.
	f.shared.Lock()
	defer f.shared.Unlock()
	if err := f.init(f, kind, size, opts, f.turnForOwner); err != nil {
		return nil, err
	}
	if double {
		f.lane, f.previous = newLane(f.mem[:size/2]), newLane(f.mem[size/2:])
	}
	return f, nil
}

// Free ends an allocation early, but gives no room back. It is optional.
func (f *Frame) Free(b []byte) error { return f.punch(b) }

// Turn ends a frame, for an allocator that has no Owner to do so. With
// ErrCorrupt, from a Guard, it has still turned.
func (f *Frame) Turn() error {
	if f.previous.mem != nil {
		f.lane, f.previous = f.previous, f.lane
	}
	return f.rewind(f.origin())
}

func (f *Frame) turnForOwner() error {
	f.shared.Lock()
	defer f.shared.Unlock()
	if f.closed != nil {
		return nil
	}
	return f.Turn()
}
