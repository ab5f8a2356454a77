package engine_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/engine/spill"
)

// fileWatch counts the bytes that reach one of a Manager's files, and fails the test if any come under the lock.
type fileWatch struct {
	t       *testing.T
	name    string
	manager *atomic.Pointer[resmgr.Manager]
	bytes   atomic.Int64
	drain   func() // set by pipe; it returns once all that was written has been seen
}

func (w *fileWatch) Write(p []byte) (int, error) {
	if m := w.manager.Load(); m != nil && !w.t.Failed() && !inside(m).LockIsFree() {
		w.t.Errorf("%s is written under the lock", w.name)
	}
	w.bytes.Add(int64(len(p)))
	return len(p), nil
}

// pipe returns the path of a named pipe that leads to the watch. The pipe holds only one page and
// is read in small pieces, so a larger write cannot end before the watch has seen its beginning.
func (w *fileWatch) pipe() string {
	path := filepath.Join(w.t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		w.t.Fatal(err)
	}
	// While the pipe has this writer, opening it does not wait and reading it does not end.
	held, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		w.t.Fatal(err)
	}
	from, err := os.Open(path)
	if err != nil {
		w.t.Fatal(err)
	}
	if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, held.Fd(), syscall.F_SETPIPE_SZ, 1); errno != 0 {
		w.t.Fatal(errno)
	}
	var reader sync.WaitGroup
	w.drain = func() {
		_ = held.Close()
		reader.Wait()
	}
	reader.Go(func() {
		defer from.Close()
		_, _ = io.CopyBuffer(w, struct{ io.Reader }{from}, make([]byte, 512))
	})
	return path
}

type watchedSpill struct {
	*os.File
	watch *fileWatch
}

func (s watchedSpill) WriteAt(p []byte, offset int64) (int, error) {
	_, _ = s.watch.Write(p)
	return s.File.WriteAt(p, offset)
}

func TestNoFileIsWrittenUnderTheLock(t *testing.T) {
	var manager atomic.Pointer[resmgr.Manager]
	watch := func(name string) *fileWatch { return &fileWatch{t: t, name: name, manager: &manager} }
	spilled, traced, reported, found := watch("the spill file"), watch("the trace"), watch("the report file"), watch("the findings")
	opts := limited(2 * MiB)
	opts.Profile.RAM.Limit = 2 * MiB
	opts.TraceFile, opts.ReportFile, opts.Report = traced.pipe(), reported.pipe(), found
	m, err := resmgr.New(testdev.Sim(t, sim.Options{}), opts)
	r := &rig{Manager: m, t: t}
	r.ok(err)
	manager.Store(m)
	inside(m).OpenSpillWith(func() (spill.File, error) {
		_, _ = spilled.Write(nil)
		file, err := os.CreateTemp(t.TempDir(), "")
		return watchedSpill{file, spilled}, err
	})

	// Content is spilled both when newer content takes its RAM and when it is read back for an eviction.
	for range 16 {
		tex := r.tiles(1, evictable("tile", 256))[0].Texture
		r.ok(errors.Join(r.WaitResident(tex), r.WriteTexture(tex, resmgr.Region{Width: 1, Height: 1}, make([]byte, 4), 0)))
		r.frame()
	}
	for i := range 200 { // long names make for writes that are larger than a pipe
		r.buffer(fmt.Sprintf("%0500d", i), make([]byte, 4))
	}
	r.frame()
	wantError(t, r.Close(), resmgr.ErrLeaked)
	traced.drain()
	reported.drain()
	for w, least := range map[*fileWatch]int{spilled: MiB, traced: 64 * KiB, reported: 64 * KiB, found: 1} {
		if w.bytes.Load() < int64(least) {
			t.Errorf("%s got only %d bytes", w.name, w.bytes.Load())
		}
	}
}
