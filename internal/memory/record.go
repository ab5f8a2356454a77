package memory

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/internal/memory/lock"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// While no frame ends, events reach the trace's file this often.
const flushPeriod = 100 * time.Millisecond

// Outputs names the files that a Core writes. The environment outranks them.
type Outputs struct{ Trace, Report string }

var fromEnvironment atomic.Int32

// withEnvironment gives a second Core of one process files of its own: game.2.trace.
func (o Outputs) withEnvironment() Outputs {
	env := Outputs{os.Getenv("RESMGR_TRACE"), os.Getenv("RESMGR_REPORT")}
	if env == (Outputs{}) {
		return o
	}
	n := fromEnvironment.Add(1)
	for _, path := range []*string{&env.Trace, &env.Report} {
		if ext := filepath.Ext(*path); *path != "" && n > 1 {
			*path = fmt.Sprintf("%s.%d%s", strings.TrimSuffix(*path, ext), n, ext)
		}
		*path = strings.ReplaceAll(*path, "%p", strconv.Itoa(os.Getpid()))
	}
	return Outputs{cmp.Or(env.Trace, o.Trace), cmp.Or(env.Report, o.Report)}
}

// Start opens the outputs and makes the lease bind, once Describe can be called. It takes the lock.
// A trace that cannot be written is a warning, now or later, and never stops the program.
func (c *Core) Start(o Outputs) {
	o = o.withEnvironment()
	warn := func(err error) {
		c.Mu.Lock()
		defer c.Mu.Unlock()
		fmt.Fprintf(c.warnings, "resmgr: the trace ends here, and the program goes on: %v\n", err)
	}
	var traceFile *os.File
	if o.Trace != "" {
		var err error
		if traceFile, err = os.Create(o.Trace); err != nil {
			warn(err)
		}
	}
	c.Mu.Lock()
	defer c.Mu.Unlock()
	c.outputs, c.started = o, frameClock()
	origin := uint64(monotonic().Microseconds())
	c.Registry.Clock = func() trace.Clock {
		return trace.Clock{Origin: origin, Micros: uint64(frameClock().Sub(c.started).Microseconds())}
	}
	if traceFile != nil {
		c.traceFile, c.traceOut = traceFile, lock.NewWriter(&c.Mu, traceFile, warn)
		c.Record(&trace.Sink{Writer: c.traceOut, Failed: func(error) {}}) // traceOut has warned
		c.flusher = time.AfterFunc(flushPeriod, c.flushTrace)
	}
	if c.Lease != nil {
		c.Lease.Keep()
	}
}

// closeTrace closes the trace's file, once finish has ended the trace. It runs without the lock.
func (c *Core) closeTrace() {
	if c.traceFile != nil {
		c.flusher.Stop()
		c.traceOut.Do()
		_ = c.traceFile.Close() // every write has been checked
	}
}

// flushTrace keeps the trace of a program that is loading, or hangs, useful if that is killed.
func (c *Core) flushTrace() {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if !c.Registry.Recording() {
		return
	}
	if !c.framed {
		c.Registry.FlushTrace()
	}
	c.framed = false
	c.flusher.Reset(flushPeriod)
}

// Record starts a trace to a sink, from all that is alive now. It needs the lock.
func (c *Core) Record(sink *trace.Sink) {
	c.Registry.Record(sink, c.head(false))
	c.Alloc.Watch(true)
	c.Ledger.OnChange = c.recordMemory
	c.recordMemory()
	c.Registry.FlushTrace()
}

// recordMemory brings the trace's blocks and use up to date. That is done when a frame ends
// and whenever the use of vram has changed, so a trace has even a peak inside a frame.
func (c *Core) recordMemory() {
	c.Alloc.Changes(c.Registry.RecordBlock)
	c.Registry.RecordCharged(c.Ledger.VRAM.Used(), c.Ledger.RAM.Used())
	if c.Ledger.Told(); !c.Registry.Recording() {
		c.Alloc.Watch(false)
		c.Ledger.OnChange = nil
	}
}

// EndFrame counts a frame. It needs the lock.
func (c *Core) EndFrame(frame uint64, t *report.Transfers) {
	c.crashed = false // it has recovered
	c.framed = true
	defer c.Lanes.SetFrame(uint32(frame))
	if c.Ledger.OnChange != nil {
		c.recordMemory()
	}
	c.Registry.EndFrame(report.Sample{
		Frame: frame, Micros: uint64(frameClock().Sub(c.started).Microseconds()), VRAM: c.Ledger.VRAM.TakeHigh(), RAM: c.Ledger.RAM.TakeHigh(),
		Uploaded: t.Uploaded, ReadBack: t.ReadBack, Moved: t.Moved, Evicted: t.Evicted,
	})
	if c.Registry.StateDue(frame) {
		c.Registry.RecordState(c.head(false))
	}
}

// finish takes the snapshot at exit and ends the trace. It needs the lock.
func (c *Core) finish() *report.Snapshot {
	s := c.snapshot(true)
	s.CutOff = c.crashed
	c.Registry.EndTrace(!c.crashed)
	return s
}

// publish writes the findings, and the report file if there is one.
func (c *Core) publish(s *report.Snapshot) error {
	err := s.WriteFindings(c.report)
	if c.outputs.Report != "" {
		err = errors.Join(err, reportfile.Save(c.outputs.Report, s))
	}
	return err
}

// ReportNow gives the report of a program that is about to end without Close,
// and says why. A goroutine that has crashed may hold the lock, so it waits only so long.
func (c *Core) ReportNow(why string) {
	for deadline := time.Now().Add(2 * time.Second); !c.Mu.TryLock(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			fmt.Fprintf(c.report, "resmgr: %s, and the Manager is stuck, so there is no report\n", why)
			return
		}
	}
	if c.Closed() {
		c.Mu.Unlock()
		return
	}
	s := c.snapshot(true)
	s.CutOff, c.crashed = true, true
	c.Mu.Unlock()
	fmt.Fprintf(c.report, "resmgr: %s\n", why)
	if err := c.publish(s); err != nil {
		fmt.Fprintf(c.report, "resmgr: %v\n", err)
	}
}
