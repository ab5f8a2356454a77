package loader

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// source makes a resource's content from its files. It is safe for concurrent use.
type source struct {
	origin *origin
	name   string
	again  func(r *reading, p []byte, offset int64) (int, error)
	// first is what the load has open or has decoded, only while the resource is being created.
	first atomic.Pointer[readFunc]
}

type readFunc func(p []byte, offset int64) (int, error)

func (f readFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	if first := s.first.Load(); first != nil {
		return (*first)(p, offset)
	}
	r := s.origin.read()
	defer r.close()
	n, err := s.again(r, p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("reading %s again: %w", s.name, err)
	}
	return n, err
}

func readFrom(content, p []byte, offset int64) (int, error) {
	return bytes.NewReader(content).ReadAt(p, offset)
}

// latestSource is the source of whatever was last swapped in behind a handle.
type latestSource struct{ atomic.Pointer[io.ReaderAt] }

func (l *latestSource) set(s io.ReaderAt) { l.Store(&s) }

func (l *latestSource) ReadAt(p []byte, offset int64) (int, error) {
	return (*l.Load()).ReadAt(p, offset)
}
