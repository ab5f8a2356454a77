package lock

import (
	"io"
	"sync"
)

// Writer takes bytes under a Lock, and writes them, in order, once that is released.
type Writer struct {
	lock   *Lock
	to     io.Writer
	failed func(error)

	mu     sync.Mutex // guards the next two
	queued []byte
	err    error

	writing sync.Mutex // held by the one who writes; guards spare
	spare   []byte
}

// NewWriter returns a Writer that calls failed, without the lock, at the first error of to.
func NewWriter(l *Lock, to io.Writer, failed func(error)) *Writer {
	return &Writer{lock: l, to: to, failed: failed}
}

// Write needs the lock. It returns the error of an earlier write, if there was one.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return 0, w.err
	}
	w.queued = append(w.queued, p...)
	w.lock.After(w)
	return len(p), nil
}

// Do writes what is queued.
func (w *Writer) Do() {
	if err := w.drain(); err != nil {
		w.failed(err)
	}
}

// A buffer that one burst has grown beyond this is not kept.
const maxSpare = 1 << 20

func (w *Writer) drain() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.mu.Lock()
	data := w.queued
	w.queued = w.spare
	w.mu.Unlock()

	var err error
	if len(data) > 0 {
		_, err = w.to.Write(data)
	}
	w.spare = data[:0]
	if cap(data) > maxSpare {
		w.spare = nil
	}
	if err != nil {
		w.mu.Lock()
		w.err, w.queued = err, nil
		w.mu.Unlock()
	}
	return err
}
