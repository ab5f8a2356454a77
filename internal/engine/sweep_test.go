package engine_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/internal/engine/spill"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
)

var (
	sweepEvery = flag.Bool("sweep.every", false, "have TestSweep try every fault at every call, which takes minutes")
	sweepOnly  = flag.Int("sweep.n", 0, "have TestSweep try this call alone")
)

var sweeps = []struct {
	name string
	fault
}{
	{"out-of-memory-once", fault{site: driverCall, err: device.ErrOutOfMemory}},
	{"out-of-memory-until-lifted", fault{site: driverCall, err: device.ErrOutOfMemory, lasts: true}},
	{"driver-error-once", fault{site: driverCall, err: errInjected}},
	{"driver-error-for-good", fault{site: driverCall, err: errInjected, lasts: true, forGood: true}},
	{"device-lost", fault{site: driverCall, err: device.ErrLost, lasts: true, forGood: true}},
	{"fence-late", fault{site: fence, err: device.ErrTimeout, lasts: true}},
	{"fence-never", fault{site: fence, err: device.ErrTimeout, lasts: true, forGood: true}},
	{"read-once", fault{site: fileRead, err: errInjected}},
	{"read-until-lifted", fault{site: fileRead, err: errInjected, lasts: true}},
	{"spill-once", fault{site: spillWrite, err: errInjected}},
	{"spill-until-lifted", fault{site: spillWrite, err: errInjected, lasts: true}},
}

// target is a device to sweep.
type target struct {
	name    string
	layout  string                          // of a simulator, which each run opens anew
	open    func(testing.TB) *device.Device // or a real device, which all runs share
	unified bool
	queues  bool // the simulator has a transfer queue
	samples int  // the runs of each sweep, without -sweep.every
}

var targets = []target{
	{name: "discrete", samples: 30},
	{name: "unified", layout: "like:mali-g52", unified: true, samples: 30},
	{name: "queues", queues: true, samples: 20},
	{name: "vulkan", open: testdev.Vulkan, samples: 2},
	{name: "opengl", open: testdev.OpenGL, samples: 3},
}

// TestSweep runs one workload again and again, each time with a fault at another call.
func TestSweep(t *testing.T) {
	testenv.Heavy(t)
	for _, target := range targets {
		t.Run(target.name, func(t *testing.T) {
			for _, s := range sweeps {
				t.Run(s.name, func(t *testing.T) {
					running := watchForHangs(t)
					// In a bubble the workload can wait until every other goroutine rests, and time is its own.
					synctest.Test(t, func(t *testing.T) { target.sweep(t, s.fault, running) })
				})
			}
		})
	}
}

// watchForHangs ends the tests, with every stack, if one run takes minutes.
func watchForHangs(t *testing.T) *atomic.Int64 {
	running, ticker, done := new(atomic.Int64), time.NewTicker(2*time.Minute), make(chan struct{})
	t.Cleanup(func() { close(done) })
	go func() {
		defer ticker.Stop()
		for last := int64(-1); ; last = running.Load() {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			if running.Load() == last {
				debug.SetTraceback("all")
				panic(fmt.Sprintf("%s hangs at -sweep.n=%d", t.Name(), last))
			}
		}
	}()
	return running
}

func (tg target) sweep(t *testing.T, f fault, running *atomic.Int64) {
	var shared *device.Device
	if tg.open != nil {
		shared = tg.open(t)
	}
	dir := t.TempDir()
	clean := tg.run(t, shared, dir, fault{})
	if clean.failed {
		return
	}
	calls := int(clean.calls[f.site].Load())
	first, last, stride := 1, calls, max(calls/tg.samples, 1)
	switch {
	case *sweepOnly != 0:
		first, last = *sweepOnly, *sweepOnly
	case *sweepEvery:
		stride = 1
	default:
		first += len(t.Name()) % stride // so that sweeps of one site try different calls
	}
	var runs, struck, failed int
	for f.n = first; f.n <= last && failed < 3; f.n += stride {
		running.Store(int64(f.n))
		r := tg.run(t, shared, dir, f)
		if runs++; r.struck.Load() {
			struck++
		}
		if r.failed {
			failed++
		}
	}
	t.Logf("%d calls, %d runs, %d with a fault", calls, runs, struck)
	if struck == 0 {
		t.Error("no fault struck")
	}
}

// trial is one run of the workload.
type trial struct {
	*resmgr.Manager
	*injector
	acknowledged
	t       *testing.T
	unified bool
	spy     *drivertest.Spy
	gpu     *faultyGPU
	failed  bool
	fences  []uint64 // by frame, the first serial that could follow it
}

func (r *trial) errorf(format string, args ...any) {
	r.t.Helper()
	if !r.failed { // what follows the first is seldom news
		r.t.Errorf("-sweep.n=%d: %s", r.n, fmt.Sprintf(format, args...))
		if *sweepOnly != 0 && r.Manager != nil {
			s := r.Snapshot()
			r.t.Logf("%+v", s.Budgets)
			for _, res := range s.Resources {
				r.t.Logf("%q: %d bytes, in %s", res.Name, res.Bytes, res.Where)
			}
		}
	}
	r.failed = true
}

// holdings are what the process has that a run must give back. A goroutine that is left fails the bubble.
type holdings struct{ files, mapped int }

func measureHoldings() holdings {
	synctest.Wait()
	files, _ := os.ReadDir("/proc/self/fd") // other systems go without
	return holdings{len(files), hostmem.Mapped()}
}

func (tg target) run(t *testing.T, dev *device.Device, dir string, f fault) *trial {
	r := &trial{t: t, injector: &injector{fault: f}, unified: tg.unified}
	before := measureHoldings()
	if tg.open == nil {
		var err error
		if dev, err = sim.Open(sim.Options{Layout: tg.layout, Latency: 2, TransferQueue: tg.queues}); err != nil {
			t.Fatal(err)
		}
	}
	r.on((*driver.Device)(dev).Driver(), filepath.Join(dir, "sweep.trace"))
	if tg.open == nil {
		if err := dev.Close(); err != nil {
			r.errorf("%v", err)
		}
	}
	// The runtime and real drivers open files and map memory at first use, which is in the run with no fault.
	after := measureHoldings()
	if f.n != 0 && (after.files > before.files || after.mapped > before.mapped) || r.open.Load() != 0 {
		r.errorf("the process had %+v and now has %+v, and %d files of the workload's", before, after, r.open.Load())
	}
	return r
}

func (r *trial) on(drv driver.Driver, trace string) {
	defer func() {
		if p := recover(); p != nil {
			panic(fmt.Sprintf("-sweep.n=%d: %v", r.n, p))
		}
	}()
	r.gpu = &faultyGPU{Driver: drv, injector: r.injector}
	r.gpu.passed, _ = drv.Completed() // the run before has left it idle
	r.spy = drivertest.NewSpy(r.gpu)
	r.spy.Fail(func(string, int) error { return r.at(driverCall) })
	dev := (*device.Device)(driver.NewDevice(r.spy))

	var err error
	r.Manager, err = resmgr.New(dev, resmgr.Options{
		Profile: r.profile(sweepVRAM), BlockSize: 32 * KiB, StagingSize: 32 * KiB, TraceFile: trace, TraceReleases: true, Report: io.Discard,
		FeedbackSize: 4 * KiB,
	})
	if r.allowed(err) {
		watchLock(r.Manager, r.spy)
		inside(r.Manager).OpenSpillWith(func() (spill.File, error) {
			if err := r.at(spillWrite); err != nil {
				return nil, err
			}
			r.open.Add(1)
			return &faultySpill{injector: r.injector}, nil
		})
		r.workload()
		r.finish(dev)
		if s, err := reportfile.Open(trace); err != nil || s.CutOff {
			r.errorf("the trace is not whole: %v", err)
		}
	}
	r.lift()
	if err := dev.Close(); err != nil {
		r.errorf("closing the device: %v", err)
	}
	if c := r.spy.Counts(); c.LiveBlocks != 0 || c.LiveObjects != 0 {
		r.errorf("left on the device: %+v", c)
	}
}

func (r *trial) lift() {
	if err := r.gpu.lift(); err != nil {
		r.errorf("the work that was held back: %v", err)
	}
}

// finish closes the Manager, amid the fault if that is for good, and else once all has been read back.
func (r *trial) finish(dev *device.Device) {
	if !r.forGood || !r.struck.Load() {
		r.lift()
		r.readAllBack()
		r.worksAgain()
		r.letAllGo()
		if err := r.Close(); err != nil {
			r.errorf("Close: %v", err)
		}
		return
	}
	r.endOthers()
	err := r.Close()
	if leaks := len(r.items) > 0; !errors.Is(err, r.err) || leaks && !errors.Is(err, resmgr.ErrLeaked) {
		r.errorf("Close gave %v", err)
	}
	if err := dev.Close(); errors.Is(err, r.err) == errors.Is(r.err, device.ErrLost) {
		r.errorf("closing the device amid the fault gave %v", err)
	}
}

// allowed reports whether a call succeeded. If not, the fault must explain it.
func (r *trial) allowed(err error) bool {
	r.t.Helper()
	// A resource that could not be evicted or released takes room that the workload counts on.
	crowded := errors.Is(err, resmgr.ErrOverBudget) || errors.Is(err, resmgr.ErrPending)
	if err != nil && (!r.struck.Load() || r.lifted.Load() || !errors.Is(err, r.err) && !crowded) {
		r.errorf("%v", err)
	}
	return err == nil
}

// did is allowed, and then holds the Manager's books against the driver's.
func (r *trial) did(err error) bool {
	r.t.Helper()
	synctest.Wait()
	if err := inside(r.Manager).Validate(); err != nil {
		r.errorf("%v", err)
	}
	// A check at the end would be too late: SetProfile counts the categories anew.
	if held, charged := inside(r.Manager).CategoryCharges(); held != charged {
		r.errorf("the categories hold %d bytes, and their resources were charged %d", held, charged)
	}
	c := r.spy.Counts()
	if blocks, vram, ram := inside(r.Manager).Made(); blocks != c.LiveBlocks || vram != c.DeviceBytes || ram != c.HostBytes || c.PeakDeviceBytes > sweepVRAM {
		r.errorf("the Manager has %d blocks, %d bytes of vram and %d of ram, and the driver %+v", blocks, vram, ram, c)
	}
	if _, finished := r.Frame(); finished > 0 && r.fences[finished-1] > r.gpu.passed {
		r.errorf("frame %d is said to have finished, but no fence has followed it", finished-1)
	}
	return r.allowed(err)
}

const sweepVRAM = 640 * KiB

// counted is a category that refuses nothing. It shows whether a create that failed has been refunded.
const counted = "props"

func (r *trial) profile(vram uint64) budget.Profile {
	p := budget.Profile{
		Name: "sweep", VRAM: budget.Budget{Limit: vram}, RAM: budget.Budget{Limit: 192 * KiB},
		Categories: []budget.Category{
			{Name: "world", Budget: budget.Budget{Limit: 256 * KiB}},
			{Name: counted, Budget: budget.Budget{Limit: 256 * KiB, AtLimit: budget.Warn}},
		},
	}
	if r.unified {
		p.Unified, p.VRAM.Limit, p.RAM.Limit = vram, 0, 0
	}
	return p
}
