package host

import (
	"errors"
	"fmt"
	"sync"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/hostlink"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

const (
	maxAlign      = 1 << 30
	commonAlign   = 16   // suits every Go type, and SSE
	publishPeriod = 4096 // calls
)

// variant is what differs between allocators, off their fast paths.
type variant interface {
	// count fills in all but the name, kind, size and failures.
	count(*report.Allocator)
	// forget frees every allocation, and leaves the fast paths nothing to work with.
	forget()
}

// base is what every allocator has: a name, memory, and perhaps an Owner.
type base struct {
	self     variant
	kind     string
	opts     Options
	entry    *hostlink.Entry
	closed   error
	failures uint64
	stats    report.Allocator // here, so that counting allocates nothing
	recycles bool             // allocations need no free, so none is a leak

	size   int
	chunks [][]byte // as they were drawn
	source *base    // behind opts.From, if that is of this package
	paid   bool     // a budget counts the memory

	shared  sync.Mutex // held by a Locked, and by an Owner's turn
	tenants tenants
	loans   loans
}

// open checks the options and enters the allocator with its Owner. It has no memory yet.
func (b *base) open(self variant, kind string, size int, opts Options, turn func() error) (err error) {
	b.self, b.kind, b.opts = self, kind, opts
	switch {
	case size <= 0:
		return b.invalid("size", "%d is not positive", size)
	case opts.MaxSize != 0 && opts.MaxSize < size:
		return b.invalid("MaxSize", "%d is below the first size, %d", opts.MaxSize, size)
	case opts.Buffer != nil && (opts.From != nil || opts.MaxSize != 0):
		return b.invalid("Buffer", "it excludes From and MaxSize")
	}
	b.opts.MaxSize = max(opts.MaxSize, size)
	b.source, _ = behind(opts.From)
	b.paid = opts.Owner != nil || b.source != nil && b.source.paid
	if opts.Owner != nil {
		var made stack.Trace
		stack.Capture(&made)
		if b.entry, err = (*hostlink.Link)(opts.Owner).Open(report.Allocator{Name: opts.Name, Kind: kind}, &made, turn); err != nil {
			return b.about(err)
		}
	}
	return nil
}

// abandon undoes an open whose first memory was refused.
func (b *base) abandon(err error) error {
	b.closed = err
	if b.entry != nil {
		b.entry.Close(0, 0)
	}
	return err
}

// unusable returns why the allocator can do nothing, if so.
func (b *base) unusable() error {
	if b.self == nil {
		return memory.Invalid("allocator", "it is a zero value; make it with its New function")
	}
	return b.closed
}

// Stats returns the statistics of this moment, and publishes them to the Owner.
func (b *base) Stats() report.Allocator {
	if b.self == nil {
		return report.Allocator{}
	}
	b.stats = report.Allocator{Name: b.opts.Name, Kind: b.kind, Size: uint64(b.size), Failures: b.failures}
	b.self.count(&b.stats)
	if b.entry != nil {
		b.entry.Publish(&b.stats)
	}
	return b.stats
}

func (b *base) publish() {
	if b.entry != nil {
		b.Stats()
	}
}

// Close gives back all the memory. If allocations are live, other than those of a
// Linear, Frame or Ring, the error matches ErrLeaked. A second Close does nothing.
func (b *base) Close() error {
	if b.unusable() != nil {
		return nil //nolint:nilerr // closed is a state, and no failure of this call
	}
	var leaked error
	s := b.Stats()
	if b.recycles {
		s.Live = 0
	} else if s.Live > 0 {
		leaked = b.about(fmt.Errorf("%w: it was closed with %s (%s)", ErrLeaked, text.Count(int(s.Live), "live allocation"), bytesize.Format(s.Used)))
	}
	return errors.Join(leaked, b.end(closedError("it is closed"), s.Live, s.Used, true))
}

// end closes the allocator, with a leak of so many allocations and bytes.
func (b *base) end(why error, count, bytes uint64, giveBack bool) error {
	b.closed = b.about(why)
	b.self.forget()
	err := b.tenants.evict(everywhere)
	if b.source != nil {
		b.source.tenants.remove(b)
		b.source.loans.remove(b)
	}
	if giveBack {
		err = errors.Join(err, b.giveBack())
	}
	if b.entry != nil {
		b.entry.Close(count, bytes)
	}
	b.size, b.chunks, b.entry, b.opts.Buffer = 0, nil, nil, nil
	return err
}

type closedError string

func (e closedError) Error() string        { return string(e) }
func (e closedError) Is(target error) bool { return target == ErrClosed }

func (b *base) about(err error) error {
	return memory.About(report.Kind(b.kind+" allocator"), b.opts.Name, err)
}

func (b *base) invalid(what, format string, args ...any) error {
	return b.about(memory.Invalid(what, format, args...))
}

// sound reports whether a request could ever be met.
func sound(size, align int) bool {
	return size > 0 && uint(align-1) < maxAlign && align&(align-1) == 0
}

func unsound(size, align int) error {
	if size <= 0 {
		return memory.Invalid("size", "%d is not positive", size)
	}
	return memory.Invalid("alignment", "%d is not a power of two up to 2^30", align)
}

// admit returns why a request cannot be tried, if so.
func (b *base) admit(size, align int) error {
	err := b.unusable()
	if err == nil && !sound(size, align) {
		return b.about(unsound(size, align))
	}
	return err
}

// refuse counts a request of size bytes that found no room, and says why. A cause
// of ErrFull is the allocator's own limit; any other came from its source.
func (b *base) refuse(size int, cause error) error {
	b.failures++
	s := b.Stats()
	if cause != ErrFull { //nolint:errorlint // a source's ErrFull is wrapped, and has its own figures
		return cause
	}
	left, scattered := s.Size-s.Used, ""
	if a, ok := b.self.(interface{ left() uint64 }); ok {
		left = a.left()
	}
	if s.FreeRanges > 1 {
		scattered = fmt.Sprintf(", and its largest free range has %s", bytesize.Format(s.LargestFree))
	}
	return b.about(fmt.Errorf("%w: no room for %s, with %s left and %s of %s in %s%s; free some or make it larger", ErrFull,
		bytesize.Format(uint64(size)), bytesize.Format(left), bytesize.Format(s.Used), bytesize.Format(s.Size),
		text.Count(int(s.Live), "allocation"), scattered))
}

// badFree says why no allocation starts where mem does.
func (b *base) badFree(mem []byte) error {
	if err := b.unusable(); err != nil {
		return err
	}
	why := "the memory is not this allocator's"
	if cap(mem) == 0 {
		why = "the slice is nil or has no capacity"
	}
	for _, chunk := range b.chunks {
		if extentOf(chunk).holds(address(mem)) {
			why = "it is already free, or is not the start of an allocation"
		}
	}
	if b.loans.has(mem) {
		why = "it belongs to an allocator that draws from this one; free it there"
	}
	return b.about(fmt.Errorf("%w: %s", ErrBadFree, why))
}
