package drivertest

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

// Counts is what has crossed a Spy. Calls counts every call but Info, failed
// or not; the others count what succeeded.
type Counts struct {
	Allocations int // ever made, dedicated ones included
	LiveBlocks  int
	LiveObjects int
	Submits     int
	Ops         int
	Calls       int
	// Uploads is the objects that the transfer queue has released, or the Filler has filled.
	Uploads int

	DeviceBytes     uint64 // in device-local heaps
	PeakDeviceBytes uint64
	HostBytes       uint64 // in the others
}

// Spy is a driver that passes calls on to another, counts them, and can fail them.
type Spy struct {
	inner driver.Driver

	mu       sync.Mutex // never held during a call of inner or hook
	counts   Counts
	blocks   map[uint64]driver.Request
	budgets  []driver.HeapBudget
	used     []uint64 // by heap
	labels   map[driver.Object]string
	hook     func(call string, n int) error
	fallible int
	watcher  atomic.Pointer[func(call string)]
}

var _ driver.Driver = (*Spy)(nil)

// NewSpy wraps d.
func NewSpy(d driver.Driver) *Spy {
	return &Spy{inner: d, blocks: map[uint64]driver.Request{}, labels: map[driver.Object]string{}, used: make([]uint64, len(d.Info().Heaps))}
}

// Counts returns the counts so far.
func (s *Spy) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// Fail has hook asked before every call that can fail, but for Close, which
// must always reach the driver. It is given the method's name and the call's
// number, from 1 after each Fail; an error from it is returned in place of the
// call. It runs on the caller's goroutine, and may block. Nil removes it.
func (s *Spy) Fail(hook func(call string, n int) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook, s.fallible = hook, 0
}

// Watch has watcher told of every call but Info, before it is made, on the caller's goroutine.
func (s *Spy) Watch(watcher func(call string)) { s.watcher.Store(&watcher) }

func (s *Spy) watch(call string) {
	if watcher := s.watcher.Load(); watcher != nil {
		(*watcher)(call)
	}
}

// SetBudgets has the Spy answer Budgets itself, from now on; nil gives that back
// to the driver. Each Usage is what the rest of the process holds: as a real
// driver does, the Spy adds the memory that is allocated through it.
func (s *Spy) SetBudgets(heaps []driver.HeapBudget) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.budgets = slices.Clone(heaps)
}

// Labels returns the names of the live objects that have one, sorted.
func (s *Spy) Labels() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Values(s.labels))
}

// Requests returns what each live block was asked for with, by its handle.
func (s *Spy) Requests() map[uint64]driver.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.blocks)
}

func (s *Spy) enter(call string) error {
	s.watch(call)
	s.mu.Lock()
	s.counts.Calls++
	s.fallible++
	hook, n := s.hook, s.fallible
	s.mu.Unlock()
	if hook == nil {
		return nil
	}
	return hook(call, n)
}

func (s *Spy) count(change func(*Counts)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.counts)
}

// total returns the count of bytes that a request belongs to.
func (s *Spy) total(req driver.Request) *uint64 {
	if in := s.inner.Info(); in.Heaps[in.Types[req.Type].Heap].DeviceLocal {
		return &s.counts.DeviceBytes
	}
	return &s.counts.HostBytes
}

func (s *Spy) allocated(m driver.Memory, req driver.Request, objects int) {
	total := s.total(req)
	s.count(func(c *Counts) {
		s.blocks[m.Handle] = req
		*total += req.Size
		s.used[s.inner.Info().Types[req.Type].Heap] += req.Size
		c.Allocations++
		c.LiveBlocks++
		c.LiveObjects += objects
		c.PeakDeviceBytes = max(c.PeakDeviceBytes, c.DeviceBytes)
	})
}

// Info implements driver.Driver.
func (s *Spy) Info() *driver.Info { return s.inner.Info() }

// Needs implements driver.Driver.
func (s *Spy) Needs(spec driver.Spec) (driver.Needs, error) {
	if err := s.enter("Needs"); err != nil {
		return driver.Needs{}, err
	}
	return s.inner.Needs(spec)
}

// Allocate implements driver.Driver.
func (s *Spy) Allocate(req driver.Request) (driver.Memory, error) {
	if err := s.enter("Allocate"); err != nil {
		return driver.Memory{}, err
	}
	m, err := s.inner.Allocate(req)
	if err == nil {
		s.allocated(m, req, 0)
	}
	return m, err
}

// Span implements driver.Spanner.
func (s *Spy) Span(m driver.Memory, req driver.Request) (driver.WholeBuffer, error) {
	inner, ok := s.inner.(driver.Spanner)
	if !ok {
		return m.Whole, nil
	}
	if err := s.enter("Span"); err != nil {
		return driver.WholeBuffer{}, err
	}
	return inner.Span(m, req)
}

// Export implements driver.Exporter, for a driver that does.
func (s *Spy) Export(m driver.Memory, t driver.HandleType) (uintptr, error) {
	if err := s.enter("Export"); err != nil {
		return 0, err
	}
	return s.inner.(driver.Exporter).Export(m, t)
}

// Free implements driver.Driver.
func (s *Spy) Free(m driver.Memory) {
	s.watch("Free")
	// Counted first: once it is freed, another goroutine may be given the same handle.
	s.mu.Lock()
	req, known := s.blocks[m.Handle]
	delete(s.blocks, m.Handle)
	s.mu.Unlock()
	total := s.total(req)
	s.count(func(c *Counts) {
		c.Calls++
		if known {
			*total -= req.Size
			s.used[s.inner.Info().Types[req.Type].Heap] -= req.Size
			c.LiveBlocks--
		}
	})
	s.inner.Free(m)
}

// Create implements driver.Driver.
func (s *Spy) Create(spec driver.Spec, in driver.Memory, offset, size uint64) (driver.Object, error) {
	if err := s.enter("Create"); err != nil {
		return driver.Object{}, err
	}
	o, err := s.inner.Create(spec, in, offset, size)
	if err == nil {
		s.count(func(c *Counts) { c.LiveObjects++ })
	}
	return o, err
}

// CreateDedicated implements driver.Driver.
func (s *Spy) CreateDedicated(spec driver.Spec, req driver.Request) (driver.Object, driver.Memory, error) {
	if err := s.enter("CreateDedicated"); err != nil {
		return driver.Object{}, driver.Memory{}, err
	}
	o, m, err := s.inner.CreateDedicated(spec, req)
	if err == nil {
		s.allocated(m, req, 1)
	}
	return o, m, err
}

// View implements driver.Driver.
func (s *Spy) View(texture driver.Object, spec driver.Spec, v driver.View) (driver.Object, error) {
	if err := s.enter("View"); err != nil {
		return driver.Object{}, err
	}
	o, err := s.inner.View(texture, spec, v)
	if err == nil {
		s.count(func(c *Counts) { c.LiveObjects++ })
	}
	return o, err
}

// Destroy implements driver.Driver.
func (s *Spy) Destroy(objects []driver.Object) {
	s.watch("Destroy")
	s.count(func(c *Counts) {
		c.Calls++
		c.LiveObjects -= len(objects)
		for _, o := range objects {
			delete(s.labels, o)
		}
	})
	s.inner.Destroy(objects)
}

// Label implements driver.Driver.
func (s *Spy) Label(o driver.Object, name string) {
	s.watch("Label")
	s.count(func(c *Counts) {
		c.Calls++
		s.labels[o] = name
	})
	s.inner.Label(o, name)
}

// Budgets implements driver.Driver.
func (s *Spy) Budgets(heaps []driver.HeapBudget) bool {
	s.watch("Budgets")
	var set bool
	s.count(func(c *Counts) {
		c.Calls++
		if set = s.budgets != nil; set {
			clear(heaps)
			copy(heaps, s.budgets)
			for i, used := range s.used {
				heaps[i].Usage += used
			}
		}
	})
	return set || s.inner.Budgets(heaps)
}

// Flush implements driver.Driver.
func (s *Spy) Flush(in driver.Memory, offset, size uint64) error {
	if err := s.enter("Flush"); err != nil {
		return err
	}
	return s.inner.Flush(in, offset, size)
}

// Invalidate implements driver.Driver.
func (s *Spy) Invalidate(in driver.Memory, offset, size uint64) error {
	if err := s.enter("Invalidate"); err != nil {
		return err
	}
	return s.inner.Invalidate(in, offset, size)
}

// Submit implements driver.Driver.
func (s *Spy) Submit(ops []driver.Op) (uint64, error) {
	if err := s.enter("Submit"); err != nil {
		return 0, err
	}
	serial, err := s.inner.Submit(ops)
	if err == nil {
		s.count(func(c *Counts) {
			c.Submits++
			c.Ops += len(ops)
		})
	}
	return serial, err
}

// Completed implements driver.Driver.
func (s *Spy) Completed() (uint64, error) {
	if err := s.enter("Completed"); err != nil {
		return 0, err
	}
	return s.inner.Completed()
}

// Wait implements driver.Driver.
func (s *Spy) Wait(serial uint64, timeout time.Duration) error {
	if err := s.enter("Wait"); err != nil {
		return err
	}
	return s.inner.Wait(serial, timeout)
}

// Close implements driver.Driver.
func (s *Spy) Close() error {
	s.count(func(c *Counts) { c.Calls++ })
	return s.inner.Close()
}
