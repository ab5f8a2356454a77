package interpose

import (
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/interpose/stream"
)

// source is a ring that is being read.
type source struct {
	ring    *stream.Ring
	process *process
	done    chan struct{} // closed once all of it is in the books

	// As of its last Fetch.
	last, lost bool
	err        error
}

// add needs ringsMu.
func (w *watcher) add(ring *stream.Ring) {
	s := &source{ring: ring, process: &process{watcher: w, ring: ring, pid: ring.PID, standing: standing{freeing: map[uint32]uint64{}}}, done: make(chan struct{})}
	w.sources = append(w.sources, s)
	w.running.Go(func() {
		for !closed(s.done) {
			if ring.Wait(poll) {
				select {
				case w.asked <- struct{}{}:
				default:
				}
			}
		}
		_ = ring.Close() // nothing was written through its descriptor
	})
}

// read reads the rings until the run ends.
func (w *watcher) read() {
	tick := time.NewTicker(poll)
	defer tick.Stop()
	for stopping := false; !stopping; {
		select {
		case <-w.stop:
			stopping = true
			w.ringsMu.Lock()
			w.stopped = true
			w.ringsMu.Unlock()
		case <-w.asked:
		case <-tick.C:
		}
		w.readAll(stopping)
		w.mu.Lock()
		w.lease.update()
		w.mu.Unlock()
	}
}

// readAll enters all events so far in order of time, and a process's end right after its last. So what one
// process gives up is free for the next, however soon that follows.
func (w *watcher) readAll(stopping bool) {
	w.ringsMu.Lock()
	sources := slices.Clone(w.sources)
	w.ringsMu.Unlock()
	for _, s := range sources {
		s.last, s.lost = stopping || s.ring.Ended(), s.ring.Lost()
		s.err = s.ring.Fetch()
	}
	for len(sources) > 0 {
		var (
			next     *source
			earliest uint64
		)
		sources = slices.DeleteFunc(sources, func(s *source) bool {
			at, pending := s.ring.Pending()
			if pending && (next == nil || at < earliest) {
				next, earliest = s, at
			} else if !pending && (s.last || s.lost || s.err != nil) {
				w.end(s)
			}
			return !pending
		})
		if next != nil {
			w.mu.Lock()
			w.work.Add(1)
			next.err = next.ring.Next(next.process.take)
			w.mu.Unlock()
		}
	}
}

func (w *watcher) end(s *source) {
	switch {
	case s.err != nil:
		w.lose(fmt.Sprintf("process %d is no longer watched: %v", s.ring.PID, s.err))
	case s.lost:
		w.lose(fmt.Sprintf("process %d went on unwatched, since resmgr had stalled: the report ends there", s.ring.PID))
	}
	w.mu.Lock()
	s.process.end()
	w.ownTime += s.ring.OwnTime()
	w.mu.Unlock()

	w.ringsMu.Lock()
	defer w.ringsMu.Unlock()
	w.sources = slices.DeleteFunc(w.sources, func(other *source) bool { return other == s })
	close(s.done)
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
