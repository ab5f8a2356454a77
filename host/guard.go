package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/record/stack"
)

const (
	canarySize = 16
	canaryByte = 0xfd
	freshByte  = 0xcd
	poisonByte = 0xdd
)

// Guard finds writes outside the live allocations of the allocator that it wraps,
// and names where the allocation was made. It is for debugging.
//
// An allocation has a canary of 16 bytes after it, and one of 16 bytes or its
// alignment before, which the slots of a SlotPool must have room for. New memory
// is filled with 0xCD. Freed memory is filled with 0xDD and kept in quarantine, so
// that a later write or a second free is seen.
//
// Damage is reported once, as ErrCorrupt, by the first call that looks: Free, Check,
// Close, an Alloc that ends a quarantine, or the allocator's own reset, rewind or turn.
// A Free that reports it has still freed.
type Guard struct {
	inner  Allocator
	source *base  // behind inner, if that is of this package
	stack  *Stack // source, if it is one: frees must reach it in order
	closed bool

	known      map[uintptr]*guarded // live or in quarantine, by the address that the program has
	order      []*guarded           // on a Stack, those that are live
	quarantine fifo.Queue[*guarded]
	held, most int // bytes in quarantine
	serial     uint64
	stacks     stack.Table
}

type guarded struct {
	whole       []byte // nil once the allocator has it back
	front, size int
	serial      uint64
	made, ended stack.ID
	freed       bool
}

func (a *guarded) data() []byte { return a.whole[a.front : a.front+a.size : a.front+a.size] }

// NewGuard wraps a. Up to quarantine bytes are held back from reuse, and fewer
// when a is full. On a Stack they are held only until the next Alloc.
func NewGuard(a Allocator, quarantine int) *Guard {
	g := &Guard{inner: a, most: quarantine, known: map[uintptr]*guarded{}}
	if g.source, _ = behind(a); g.source != nil {
		g.source.tenants.add(g)
		g.stack, _ = g.source.self.(*Stack)
	}
	return g
}

var errGuardClosed = closedError("the guard is closed")

func (g *Guard) about(err error) error {
	if g.source == nil {
		return fmt.Errorf("guard: %w", err)
	}
	return g.source.about(err)
}

// Alloc allocates between canaries. See [Allocator].
func (g *Guard) Alloc(size, align int) ([]byte, error) {
	front := max(align, canarySize)
	switch {
	case g.closed:
		return nil, g.about(errGuardClosed)
	case g.inner == nil:
		return nil, errNoAllocator
	case !sound(size, align):
		return nil, g.about(unsound(size, align))
	case size > math.MaxInt-front-canarySize:
		return nil, g.about(fmt.Errorf("%w: no room for %d bytes and their canaries", ErrFull, size))
	}
	if g.stack != nil {
		if err := g.release(0); err != nil {
			return nil, err
		}
	}
	whole, err := g.inner.Alloc(front+size+canarySize, align)
	if err != nil && g.held > 0 && !errors.Is(err, ErrInvalid) && !errors.Is(err, ErrCorrupt) {
		if err = g.release(0); err == nil {
			whole, err = g.inner.Alloc(front+size+canarySize, align)
		}
	}
	if err != nil {
		return nil, err
	}
	g.serial++
	a := &guarded{whole: whole, front: front, size: size, serial: g.serial, made: g.here()}
	paint(whole, canaryByte)
	paint(a.data(), freshByte)
	if g.known[address(a.data())] = a; g.stack != nil {
		g.order = append(g.order, a)
	}
	return a.data(), nil
}

func (g *Guard) here() stack.ID {
	var trace stack.Trace
	stack.Capture(&trace)
	return g.stacks.Intern(&trace)
}

// Free checks the canaries, poisons the memory and puts it in quarantine. See [Allocator].
func (g *Guard) Free(b []byte) error {
	a := g.known[address(b)]
	switch {
	case g.closed:
		return g.about(errGuardClosed)
	case g.source != nil && g.source.closed != nil:
		return g.source.closed
	case g.source != nil && g.source.loans.has(b):
		return g.source.badFree(b)
	case a == nil || cap(b) == 0:
		return g.about(fmt.Errorf("%w: it is already free, or is not an allocation of this guard", ErrBadFree))
	case a.freed:
		return g.about(fmt.Errorf("%w: it is already free%s", ErrBadFree, g.history(a)))
	}
	if g.stack != nil {
		if g.order[len(g.order)-1] != a {
			return g.stack.outOfOrder()
		}
		g.order = g.order[:len(g.order)-1]
		// Clean-ups must see the content, and not the poison.
		g.stack.unwind(max(g.stack.find(address(a.whole)), 0))
	}
	err := g.inspect(a)
	a.freed, a.ended = true, g.here()
	paint(a.data(), poisonByte)
	g.quarantine.Push(a)
	g.held += len(a.whole)
	return errors.Join(err, g.release(max(g.most, 0)))
}

// release frees the oldest in quarantine, until at most keep bytes are left.
func (g *Guard) release(keep int) (err error) {
	for g.quarantine.Len() > 0 && (g.held > keep || (*g.quarantine.At(0)).whole == nil) {
		if a := g.quarantine.Pop(); a.whole != nil {
			whole := a.whole
			err = errors.Join(err, g.drop(a), g.inner.Free(whole))
		}
	}
	return err
}

// belowQuarantine returns a depth of the Stack, less the newest allocations that the
// program has freed. A marker above those would go stale when their quarantine ends.
func (g *Guard) belowQuarantine(depth int) int {
	for i := range g.quarantine.Len() {
		if a := *g.quarantine.At(i); a.whole != nil && depth > 0 && g.stack.find(address(a.whole)) == depth-1 {
			depth--
		}
	}
	return depth
}

// drop looks at an allocation for the last time.
func (g *Guard) drop(a *guarded) error {
	err := g.inspect(a)
	if a.freed {
		g.held -= len(a.whole)
	}
	delete(g.known, address(a.data()))
	a.whole = nil
	return err
}

func (g *Guard) evicted(e extent) (err error) {
	for _, a := range g.oldestFirst(e) {
		data := a.data()
		err = errors.Join(err, g.drop(a))
		paint(data, poisonByte)
	}
	g.order = slices.DeleteFunc(g.order, func(a *guarded) bool { return a.whole == nil })
	return err
}

func (g *Guard) oldestFirst(e extent) []*guarded {
	// A Ring evicts one allocation at a time, which is found without a search.
	for front := uintptr(canarySize); front <= maxAlign && e.holds(e.start+front); front *= 2 {
		if a := g.known[e.start+front]; a != nil && extentOf(a.whole) == e {
			return []*guarded{a}
		}
	}
	all := slices.DeleteFunc(slices.Collect(maps.Values(g.known)), func(a *guarded) bool { return !e.holds(address(a.whole)) })
	slices.SortFunc(all, func(a, b *guarded) int { return cmp.Compare(a.serial, b.serial) })
	return all
}

// Check looks at every canary and all the quarantine.
func (g *Guard) Check() (err error) {
	for _, a := range g.oldestFirst(everywhere) {
		err = errors.Join(err, g.inspect(a))
	}
	return err
}

// Close checks everything and empties the quarantine. If allocations are live,
// other than those of a Linear, Frame or Ring, the error matches ErrLeaked and names where
// they were made. The allocator that it wraps stays open, and is closed after it.
func (g *Guard) Close() error {
	if g.closed {
		return nil
	}
	err := errors.Join(g.Check(), g.release(0))
	if g.source == nil || !g.source.recycles {
		err = errors.Join(err, g.leaks())
	}
	if g.source != nil {
		g.source.tenants.remove(g)
	}
	g.closed, g.known, g.order = true, nil, nil
	return err
}

func (g *Guard) leaks() (err error) {
	live := g.oldestFirst(everywhere)
	counts := map[stack.ID]int{}
	for _, a := range live {
		counts[a.made]++
	}
	for _, a := range live {
		if n := counts[a.made]; n > 0 {
			err = errors.Join(err, g.about(fmt.Errorf("%w: %s%s", ErrLeaked, text.Count(n, "allocation"), g.history(a))))
			delete(counts, a.made)
		}
	}
	return err
}

// inspect reports damage, and repairs it so that it is reported once.
func (g *Guard) inspect(a *guarded) (err error) {
	look := func(what string, from, to int, want byte) {
		part := a.whole[from:to]
		if i := slices.IndexFunc(part, func(b byte) bool { return b != want }); i >= 0 {
			err = errors.Join(err, g.about(fmt.Errorf("%w: %s at offset %d of an allocation of %d bytes%s",
				ErrCorrupt, what, from+i-a.front, a.size, g.history(a))))
			paint(part, want)
		}
	}
	look("underrun", 0, a.front, canaryByte)
	look("overrun", a.front+a.size, len(a.whole), canaryByte)
	if a.freed {
		look("write after free", a.front, a.front+a.size, poisonByte)
	}
	return err
}

func (g *Guard) history(a *guarded) string {
	var s strings.Builder
	write := func(title string, id stack.ID) {
		s.WriteString(title)
		for _, f := range g.stacks.Frames(id) {
			fmt.Fprintf(&s, "\n    %s\n        %s", f.Func, text.Site(f.File, f.Line))
		}
	}
	if write("\n  allocated at", a.made); a.freed {
		write("\n  freed at", a.ended)
	}
	return s.String()
}

func paint(b []byte, value byte) {
	b[0] = value
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}
