//go:build linux && cgo

package soak

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/report"
)

// A sample is taken between cycles, with the GPU idle and the garbage collected.
// Free pages are given back first: glibc keeps tens of megabytes of them, in an arena for each thread.
type sample struct {
	ops                  int64
	cpu                  time.Duration
	rss, heap, daemonRSS uint64
	malloc               uint64
	spill                int64
	goroutines           int
	files, daemonFiles   int
	driver               drivertest.Counts
	transfers            report.Transfers
	daemon               wire.Counters
}

func (r *run) sample() (s sample, err error) {
	s.ops, s.driver, s.transfers = r.work.total(), r.spy.Counts(), r.m.Snapshot().Transfers
	debug.FreeOSMemory()
	s.malloc = settleMalloc()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	s.heap, s.goroutines = memory.HeapAlloc, runtime.NumGoroutine()

	files, daemonFiles := openFiles(os.Getpid()), openFiles(r.daemon.pid)
	s.files, s.daemonFiles = len(files), len(daemonFiles)
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, r.spillDir) {
			if info, err := os.Stat(file); err == nil {
				s.spill += info.Size()
			}
		}
	}
	var usage syscall.Rusage
	err = errors.Join(syscall.Getrusage(syscall.RUSAGE_SELF, &usage), readRSS(os.Getpid(), &s.rss), readRSS(r.daemon.pid, &s.daemonRSS))
	s.cpu = time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	status, statusErr := r.daemon.status()
	if statusErr == nil {
		s.daemon = status.Counters
	}
	return s, errors.Join(err, statusErr)
}

// lacksSince lists what should have happened since an earlier sample, and has not.
func (s *sample) lacksSince(before *sample) (lacking []string) {
	for name, happened := range map[string]bool{
		"evictions": s.transfers.Evicted > before.transfers.Evicted, "moves": s.transfers.Moved > before.transfers.Moved,
		"grants": s.daemon.Grants > before.daemon.Grants, "shrinks": s.daemon.Shrinks > before.daemon.Shrinks, "spills": s.spill > 0,
	} {
		if !happened {
			lacking = append(lacking, name)
		}
	}
	return lacking
}

func openFiles(pid int) []string {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is sound
	return files
}

func readRSS(pid int, rss *uint64) error {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return err
	}
	var size, pages uint64
	_, err = fmt.Sscan(string(statm), &size, &pages)
	*rss = pages * uint64(os.Getpagesize())
	return err
}

func heading() string {
	line := "sizes are in MiB, and CPU is µs for an operation\noperations     CPU"
	for _, g := range gauges {
		line += fmt.Sprintf("  %7s", g.name)
	}
	return line
}

// row is a line under heading. Its CPU time is that since the sample before.
func (s *sample) row(before *sample) string {
	line := fmt.Sprintf("%10d  %6.1f", s.ops, float64((s.cpu-before.cpu).Microseconds())/float64(s.ops-before.ops))
	for _, g := range gauges {
		line += fmt.Sprintf("  %*.4g", max(len(g.name), 7), g.read(s))
	}
	return line
}
