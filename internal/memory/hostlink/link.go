// Package hostlink is what a Manager knows of the allocators of package host.
//
// An allocator has no lock, so nothing here reads one. It publishes copies of its
// statistics to its Entry, and a snapshot reads those.
package hostlink

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// Link is the allocators of one Manager. The public host.Owner is defined as
// this type, so programs see no field of it. The Core's lock guards it.
type Link struct {
	core    *memory.Core
	open    []*Entry // oldest first
	turning []*Entry // the render thread's, so that a turn allocates nothing
	leaks   []leak   // of those that have closed
	stacks  stack.Table
}

// New returns a Link with no allocators.
func New(c *memory.Core) *Link { return &Link{core: c} }

// Entry is one allocator.
type Entry struct {
	link    *Link
	name    string
	made    stack.ID
	turn    func() error
	charged uint64

	mu    sync.Mutex // taken last, and apart from the Core's so that publishing waits for no create
	stats report.Allocator
}

type leak struct {
	name  string
	made  stack.ID
	count int
	bytes uint64
}

// Open enters an allocator. If turn is not nil, it is called at the end of each frame.
func (l *Link) Open(stats report.Allocator, made *stack.Trace, turn func() error) (*Entry, error) {
	if l.core == nil {
		return nil, memory.Invalid("Owner", "it does not come from a Manager")
	}
	l.core.Mu.Lock()
	defer l.core.Mu.Unlock()
	if l.core.Closed() {
		return nil, memory.ErrClosed
	}
	e := &Entry{link: l, name: stats.Name, made: l.stacks.Intern(made), turn: turn, stats: stats}
	l.open = append(l.open, e)
	return e, nil
}

// Charge counts size bytes against the ram budget while take gets them.
func (e *Entry) Charge(size uint64, take func() error) error {
	if err := e.reserve(size); err != nil {
		return err
	}
	err := take()
	c := e.link.core
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if err != nil {
		e.refund(size)
	} else {
		c.Ledger.MarkPeak()
	}
	return err
}

func (e *Entry) reserve(size uint64) error {
	c := e.link.core
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.Closed() {
		return memory.ErrClosed
	}
	ram := &c.Ledger.RAM
	if ram.Denies(size) {
		c.Alloc.Trim()
	}
	if ram.Denies(size) {
		return e.link.refuse(size)
	}
	ram.Charge(size)
	e.charged += size
	return nil
}

func (e *Entry) refund(size uint64) {
	e.link.core.Ledger.RAM.Refund(size)
	e.charged -= size
}

// refuse names allocators among the largest holders.
func (l *Link) refuse(size uint64) error {
	const most = 3
	r := l.core.Ledger.RAM.Refuse(size)
	err := l.core.Note(r)
	for _, e := range l.open {
		if e.charged > 0 {
			r.Holders = append(r.Holders, ledger.Holder{Name: e.name, Bytes: e.charged})
		}
	}
	slices.SortStableFunc(r.Holders, func(a, b ledger.Holder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	r.Holders = r.Holders[:min(len(r.Holders), most)]
	return err
}

// Publish sets what snapshots show.
func (e *Entry) Publish(stats *report.Allocator) {
	e.mu.Lock()
	e.stats = *stats
	e.mu.Unlock()
}

func (e *Entry) published() report.Allocator {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.stats
}

// Close refunds the allocator, which leaked so many allocations and bytes.
func (e *Entry) Close(count, bytes uint64) {
	l := e.link
	l.core.Mu.Lock()
	defer l.core.Mu.Unlock()
	e.refund(e.charged)
	l.open = slices.DeleteFunc(l.open, func(o *Entry) bool { return o == e })
	if count == 0 {
		return
	}
	i := slices.IndexFunc(l.leaks, func(k leak) bool { return k.made == e.made && k.name == e.name })
	if i < 0 {
		i, l.leaks = len(l.leaks), append(l.leaks, leak{name: e.name, made: e.made})
	}
	l.leaks[i].count++
	l.leaks[i].bytes += bytes
}

// Turn ends a frame for every frame allocator. Render thread, without the lock:
// an allocator that grows takes it while it holds its own.
func (l *Link) Turn() (err error) {
	l.core.Mu.Lock()
	for _, e := range l.open {
		if e.turn != nil {
			l.turning = append(l.turning, e)
		}
	}
	l.core.Mu.Unlock()
	for _, e := range l.turning {
		err = errors.Join(err, e.turn())
	}
	clear(l.turning)
	l.turning = l.turning[:0]
	return err
}

// Charged returns the bytes that count against the ram budget. It needs the lock.
func (l *Link) Charged() (bytes uint64) {
	for _, e := range l.open {
		bytes += e.charged
	}
	return bytes
}

// Describe adds the allocators to a snapshot and, at exit, their leaks. It needs the lock.
func (l *Link) Describe(s *report.Snapshot, atExit bool) {
	leaks := slices.Clone(l.leaks)
	for _, e := range l.open {
		stats := e.published()
		s.Allocators = append(s.Allocators, stats)
		leaks = append(leaks, leak{e.name, e.made, 1, stats.Size})
	}
	slices.SortStableFunc(s.Allocators, func(a, b report.Allocator) int { return cmp.Compare(b.Size, a.Size) })
	if atExit {
		s.Leaks = append(s.Leaks, l.byLine(leaks)...)
	}
}

// byLine groups leaks by the line that made their allocators.
func (l *Link) byLine(leaks []leak) (groups []report.Leak) {
	slices.SortStableFunc(leaks, func(a, b leak) int { return cmp.Compare(b.bytes, a.bytes) })
	lines := map[report.Frame]int{}
	for _, k := range leaks {
		var line report.Frame
		frames := l.stacks.Frames(k.made)
		if len(frames) > 0 {
			line = frames[0]
		}
		i, ok := lines[line]
		if !ok {
			i, lines[line] = len(groups), len(groups)
			groups = append(groups, report.Leak{Kind: report.HostAllocator, Stack: frames})
		}
		g := &groups[i]
		g.Count, g.Bytes = g.Count+k.count, g.Bytes+k.bytes
		if !slices.Contains(g.Names, k.name) {
			g.Names = append(g.Names, k.name)
		}
	}
	return groups
}
