package interpose

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// watcher finds the rings of a run's processes, and enters their events in the books.
type watcher struct {
	opt    *Options
	folder string

	stop      chan struct{}
	asked     chan struct{}  // some process waits to be read
	running   sync.WaitGroup // all goroutines
	work      atomic.Uint64  // rises with each event
	resolving atomic.Bool    // a stack, which may take seconds in a large program

	ringsMu sync.Mutex // guards these two, and is never held for long
	sources []*source
	stopped bool // no more will be read

	mu         lock.Lock // guards all below
	books      *account.Books
	files      symbols.Files
	lease      *lease
	incomplete bool
	ownTime    time.Duration
}

func newWatcher(opt *Options, folder string) *watcher {
	w := &watcher{
		opt: opt, folder: folder, files: symbols.Files{Skip: opt.Skip}, books: account.New(opt.Command, opt.Profile),
		stop: make(chan struct{}), asked: make(chan struct{}, 1),
	}
	w.lease = newLease(w)
	if opt.Enforce {
		w.books.Enforce(w.lease.room)
	}
	return w
}

func (w *watcher) start() {
	if w.opt.Trace != nil {
		w.books.Record(&trace.Sink{Writer: w.opt.Trace, Failed: func(err error) {
			w.opt.Warn(fmt.Sprintf("the trace ends here, and the program goes on: %v", err))
		}})
	}
	w.running.Go(w.read)
	var seen uint64
	w.every(poll, func() {
		w.discover()
		// A process that waits gives up once it sees no progress, which is right only if there is none.
		if work := w.work.Load(); work != seen || w.resolving.Load() || w.lease.waiting.Load() {
			seen = work
			w.pulse()
		}
	})
	w.every(250*time.Millisecond, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.books.Flush()
	})
}

func (w *watcher) every(period time.Duration, do func()) {
	w.running.Go(func() {
		tick := time.NewTicker(period)
		defer tick.Stop()
		for {
			select {
			case <-w.stop:
				return
			case <-tick.C:
				do()
			}
		}
	})
}

func (w *watcher) pulse() {
	w.ringsMu.Lock()
	defer w.ringsMu.Unlock()
	for _, s := range w.sources {
		s.ring.Pulse()
	}
}

// discover begins to read the rings that are new.
func (w *watcher) discover() {
	w.ringsMu.Lock()
	defer w.ringsMu.Unlock()
	if w.stopped {
		return
	}
	entries, _ := os.ReadDir(w.folder)
	for _, entry := range entries {
		path := filepath.Join(w.folder, entry.Name())
		pid, _, _ := strings.Cut(entry.Name(), ".")
		var err error
		switch filepath.Ext(path) {
		case ".failed":
			_ = os.Remove(path)
			err = fmt.Errorf("there is no room for its events in %s", filepath.Dir(w.folder))
		case ".ring":
			var ring *stream.Ring
			if ring, err = stream.Open(path); err == nil {
				w.add(ring)
			}
		}
		if err != nil {
			w.running.Go(func() { w.lose(fmt.Sprintf("process %s is not watched: %v", pid, err)) })
		}
	}
}

// stillRunning returns a process that is being watched, if there is one.
func (w *watcher) stillRunning() (pid int, ok bool) {
	w.discover()
	w.ringsMu.Lock()
	defer w.ringsMu.Unlock()
	for _, s := range w.sources {
		if !s.ring.Ended() {
			return s.ring.PID, true
		}
	}
	return 0, false
}

// finish reads what is left, and closes the books. how and killed say how the child ended.
func (w *watcher) finish(r *Result, how string, killed bool) {
	_, abandoned := w.stillRunning()
	close(w.stop)
	w.running.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.lease.end() // after the end of the trace
	w.files.Close()
	if abandoned || w.incomplete {
		how += ", and was not watched to its end"
	}
	s := w.books.Close(account.Ending{How: how, Status: r.Status, Signal: r.Signal, CutOff: killed || abandoned || w.incomplete})
	if r.Incomplete, r.OwnTime = w.incomplete, w.ownTime; s.Device.API != "" {
		r.Report = s
	}
}

func (w *watcher) lose(why string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.incomplete = true
	w.opt.Warn(why)
}
