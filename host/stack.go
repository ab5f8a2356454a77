package host

import "fmt"

// Stack is a linear allocator whose allocations are freed newest first, singly or
// back to a marker, and may have clean-ups.
type Stack struct {
	bump
	cleanUps []cleanUp
}

type cleanUp struct {
	record int
	run    func()
}

// NewStack returns a stack allocator of size bytes.
func NewStack(size int, opts Options) (*Stack, error) {
	s := new(Stack)
	if err := s.init(s, "stack", size, opts, nil); err != nil {
		return nil, err
	}
	return s, nil
}

// OnFree has f run just before the newest allocation is freed, by whichever call.
// Clean-ups run last first, and must not allocate from or free to this Stack.
func (s *Stack) OnFree(f func()) error {
	switch {
	case s.closed != nil:
		return s.closed
	case f == nil:
		return s.invalid("clean-up", "it is nil")
	case len(s.records) == 0:
		return s.invalid("clean-up", "there is no allocation for it to belong to")
	}
	s.cleanUps = append(s.cleanUps, cleanUp{len(s.records) - 1, f})
	return nil
}

// unwind runs the clean-ups of all but the first depth allocations.
func (s *Stack) unwind(depth int) {
	for n := len(s.cleanUps); n > 0 && s.cleanUps[n-1].record >= depth; n = len(s.cleanUps) {
		run := s.cleanUps[n-1].run
		s.cleanUps[n-1] = cleanUp{}
		s.cleanUps = s.cleanUps[:n-1]
		run()
	}
}

// Free frees the newest allocation. Any other is ErrBadFree.
func (s *Stack) Free(b []byte) error {
	if s.loans.has(b) {
		return s.badFree(b)
	}
	top := len(s.records) - 1
	if top < 0 || cap(b) == 0 || address(s.mem)+s.records[top].offset != address(b) {
		if i := s.find(address(b)); i >= 0 && cap(b) > 0 {
			return s.outOfOrder()
		}
		return s.badFree(b)
	}
	if s.unwind(top); len(s.records) <= top {
		return nil // a clean-up freed it
	}
	m := s.markAt(top)
	if s.cut(top, m.at, m.next); s.dropped%publishPeriod == 0 {
		s.publish()
	}
	return nil
}

// markAt returns the point just after the first depth allocations.
func (s *Stack) markAt(depth int) Marker {
	m := Marker{of: &s.bump, depth: depth, at: s.at}
	for m.at > 0 && s.stretches[m.at].first >= depth {
		m.at--
	}
	if depth > 0 {
		r := s.records[depth-1]
		m.next, m.total = r.offset+uintptr(r.size), r.total
	}
	return m
}

func (s *Stack) outOfOrder() error {
	return s.about(fmt.Errorf("%w: a newer allocation is still live; free that first, or rewind to a marker", ErrBadFree))
}

// Mark returns the present point, for Rewind.
func (s *Stack) Mark() Marker {
	depth := len(s.records)
	for _, t := range s.tenants.all() {
		if g, ok := t.(*Guard); ok {
			depth = g.belowQuarantine(depth)
		}
	}
	return s.markAt(depth)
}

// Rewind runs the clean-ups of all that was allocated since m, and frees it.
// Its errors are those of [Linear.Rewind].
func (s *Stack) Rewind(m Marker) error {
	if err := s.check(m); err != nil {
		return err
	}
	s.unwind(m.depth)
	return s.rewind(m)
}

// Reset rewinds to the beginning.
func (s *Stack) Reset() error { return s.Rewind(s.origin()) }

func (s *Stack) forget() {
	s.unwind(0)
	s.bump.forget()
}
