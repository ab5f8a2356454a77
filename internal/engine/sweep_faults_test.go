package engine_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"testing/fstest"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
)

// site is a kind of call that a sweep can fail.
type site int

const (
	driverCall site = iota
	fence           // of a submit
	fileRead        // an open, stat or read of a file, a Source or the spill file
	spillWrite      // or the making of that file
	sites
)

var errInjected = errors.New("an injected fault")

// fault is what goes wrong in one run. The zero fault is none.
type fault struct {
	site    site
	n       int // the first call that fails, from 1
	err     error
	lasts   bool // all later calls fail too
	forGood bool // and still do when the Manager closes
}

// injector counts a run's calls, and fails them as its fault says.
type injector struct {
	fault
	calls  [sites]atomic.Int64
	struck atomic.Bool
	lifted atomic.Bool
	open   atomic.Int64 // files
}

func (in *injector) at(s site) error {
	if in.lifted.Load() {
		return nil
	}
	if n := int(in.calls[s].Add(1)); s != in.site || in.n == 0 || n < in.n || n > in.n && !in.lasts {
		return nil
	}
	in.struck.Store(true)
	return in.err
}

// read spoils the bytes of a read that fails, as io.ReaderAt allows.
func (in *injector) read(from io.ReaderAt, p []byte, offset int64) (int, error) {
	if err := in.at(fileRead); err != nil {
		clear(p)
		return len(p) / 2, err
	}
	return from.ReadAt(p, offset)
}

// faultyGPU holds back all work from the submit whose fence is not to signal. That
// work runs once the fault is lifted, and so shows what was freed or reused too soon.
type faultyGPU struct {
	driver.Driver
	*injector
	passed      uint64 // the serial of the last submit that was not held
	waited      uint64
	held        [][]driver.Op
	boundBefore uint64                     // the serial that follows the last binds
	binds       map[uint64][][]driver.Bind // that are held back, by the serial that they come before

	uploads atomic.Uint64 // the last serial of the transfer queue
	stuckAt atomic.Uint64 // its first whose fence does not signal, or 0
	others  uint64        // the last serial of the simulator's other queue
}

func (g *faultyGPU) Submit(ops []driver.Op) (uint64, error) {
	if g.at(fence) != nil {
		g.held = append(g.held, slices.Clone(ops))
		return g.submitted(), nil //nolint:nilerr // a hung GPU takes work like any other
	}
	serial, err := g.Driver.Submit(ops)
	g.passed = max(g.passed, serial)
	return serial, err
}

func (g *faultyGPU) CreateSparse(s driver.Spec) (driver.Object, driver.SparseNeeds, error) {
	return g.Driver.(driver.Sparser).CreateSparse(s)
}

func (g *faultyGPU) Bind(binds []driver.Bind) error {
	if len(g.held) == 0 {
		g.boundBefore = g.passed + 1
		return g.Driver.(driver.Sparser).Bind(binds)
	}
	if g.binds == nil {
		g.binds = map[uint64][][]driver.Bind{}
	}
	g.binds[g.submitted()+1] = append(g.binds[g.submitted()+1], slices.Clone(binds))
	return nil
}

func (g *faultyGPU) submitted() uint64 { return g.passed + uint64(len(g.held)) }

func (g *faultyGPU) Wait(serial uint64, timeout time.Duration) error {
	if len(g.held) > 0 && serial > g.passed {
		return driver.ErrTimeout
	}
	g.waited = max(g.waited, serial)
	return g.Driver.Wait(serial, timeout)
}

// Completed keeps a real device two submits behind too, so that every run makes the same calls.
func (g *faultyGPU) Completed() (uint64, error) {
	serial := max(g.waited, g.passed-min(g.passed, 2))
	return serial, g.Driver.Wait(serial, time.Minute)
}

func (g *faultyGPU) lift() (err error) {
	g.lifted.Store(true)
	for ; len(g.held) > 0 && err == nil; g.held = g.held[1:] {
		g.passed, err = g.Driver.Submit(g.held[0])
		for _, binds := range g.binds[g.passed+1] {
			err = errors.Join(err, g.Driver.(driver.Sparser).Bind(binds))
		}
	}
	return err
}

// Work on a lost device has ended, which the driver underneath does not know.
func (g *faultyGPU) endLostWork() {
	if g.struck.Load() && errors.Is(g.err, driver.ErrDeviceLost) {
		if g.boundBefore > g.passed {
			g.passed, _ = g.Driver.Submit(nil)
		}
		_ = g.Driver.Wait(g.passed, time.Minute) // if this fails, the driver complains of what is destroyed next
		if q := g.Driver.Uploaders().Queue; q != nil {
			_ = q.Wait(g.uploads.Load(), time.Minute)
		}
		if gpu, ok := g.Driver.(*simdriver.Driver); ok {
			_ = gpu.WaitOther(g.others)
		}
	}
}

func (g *faultyGPU) Destroy(objects []driver.Object) { g.endLostWork(); g.Driver.Destroy(objects) }
func (g *faultyGPU) Free(m driver.Memory)            { g.endLostWork(); g.Driver.Free(m) }

// Close leaves the driver to its owner.
func (g *faultyGPU) Close() error { return nil }

func (g *faultyGPU) Uploaders() driver.Uploaders {
	u := g.Driver.Uploaders()
	if u.Queue != nil {
		u.Queue = faultyTransfers{g, u.Queue}
	}
	return u
}

// faultyTransfers is a transfer queue whose fences can fail to signal. The simulator does not run what nobody waits for.
type faultyTransfers struct {
	gpu   *faultyGPU
	inner driver.Queue
}

func (q faultyTransfers) Submit(ops []driver.Op) (uint64, error) {
	serial, err := q.inner.Submit(ops)
	if err != nil {
		return 0, err
	}
	if q.gpu.uploads.Store(serial); q.gpu.at(fence) != nil {
		q.gpu.stuckAt.CompareAndSwap(0, serial)
	}
	return serial, nil
}

func (q faultyTransfers) Wait(serial uint64, timeout time.Duration) error {
	if stuck := q.gpu.stuckAt.Load(); stuck != 0 && serial >= stuck && !q.gpu.lifted.Load() {
		return driver.ErrTimeout
	}
	return q.inner.Wait(serial, timeout)
}

type faultySource struct {
	*injector
	content io.ReaderAt
}

func (s faultySource) ReadAt(p []byte, offset int64) (int, error) {
	return s.read(s.content, p, offset)
}

type faultyFS struct {
	*injector
	mu    sync.Mutex
	files fstest.MapFS
}

func (f *faultyFS) write(name string, data []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.files[name] = &fstest.MapFile{Data: data, ModTime: time.Now()}
}

func (f *faultyFS) Stat(name string) (fs.FileInfo, error) {
	if err := f.at(fileRead); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.files.Stat(name)
}

func (f *faultyFS) Open(name string) (fs.File, error) {
	if err := f.at(fileRead); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := f.files.Open(name)
	if err != nil {
		return nil, err
	}
	f.open.Add(1)
	return faultyFile{file, faultySource{f.injector, file.(io.ReaderAt)}}, nil
}

type faultyFile struct {
	fs.File
	faultySource
}

func (f faultyFile) Close() error {
	f.open.Add(-1)
	return f.File.Close()
}

// faultySpill is a spill file in RAM. A write that fails gets half way.
type faultySpill struct {
	*injector
	mu    sync.Mutex
	bytes []byte
}

func (f *faultySpill) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.read(bytes.NewReader(f.bytes), p, offset)
}

func (f *faultySpill) WriteAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := f.at(spillWrite)
	if err != nil {
		p = p[:len(p)/2]
	}
	f.bytes = append(f.bytes, make([]byte, max(int(offset)+len(p)-len(f.bytes), 0))...)
	return copy(f.bytes[offset:], p), err
}

func (f *faultySpill) Close() error {
	f.open.Add(-1)
	return nil
}
