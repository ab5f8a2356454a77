package stream

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Source gives a resource's content.
type Source = io.ReaderAt

// Read fills dst from a Source.
func Read(src Source, dst []byte, offset uint64) error {
	n, err := src.ReadAt(dst, int64(offset))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("reading its source: %w", err)
	case n != len(dst):
		return fmt.Errorf("its source gave %d of %d bytes: %w", n, len(dst), io.ErrUnexpectedEOF)
	}
	return nil
}

// Patience is how long a load may take before others stop waiting for it.
const Patience = 100 * time.Millisecond

// Loader runs loads on goroutines, a few at a time. A load that has become slow
// no longer counts among those few, so a Source that hangs holds up no other.
type Loader struct{ turns chan struct{} }

// NewLoader returns a Loader that runs so many loads at once.
func NewLoader(atOnce int) Loader { return Loader{make(chan struct{}, atOnce)} }

// Load is one reading. Its methods are safe from any goroutine.
type Load struct {
	slowSince atomic.Pointer[time.Time]
	cancelled atomic.Bool
}

// ErrCancelled is the result of a load that was cancelled before its turn.
var ErrCancelled = errors.New("the load was cancelled")

// Start runs read for a zero Load when its turn comes, and then done with the result.
func (l Loader) Start(load *Load, read func() error, done func(error)) {
	go func() {
		l.turns <- struct{}{}
		endTurn := sync.OnceFunc(func() { <-l.turns })
		began := time.Now()
		timer := time.AfterFunc(Patience, func() {
			load.slowSince.Store(&began)
			endTurn()
		})
		err := ErrCancelled
		if !load.cancelled.Load() {
			err = Guarded(read)
		}
		timer.Stop()
		endTurn()
		done(err)
	}()
}

// Guarded turns a panic, which the program could not recover on this goroutine, into an error.
func Guarded(read func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("its source panicked: %v", p)
		}
	}()
	return read()
}

// Cancel keeps a load that has yet to have its turn from reading. Its done is still called.
func (l *Load) Cancel() { l.cancelled.Store(true) }

// Overdue returns how long ago a slow load began to read, and 0 for any other.
func (l *Load) Overdue() time.Duration {
	if began := l.slowSince.Load(); began != nil {
		return time.Since(*began)
	}
	return 0
}
