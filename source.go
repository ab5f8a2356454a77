package resmgr

import (
	"errors"
	"fmt"
	"io"
)

// Source gives a resource's content, laid out as NewTexture or NewBuffer takes
// it. It is an io.ReaderAt, so a file, a section of one or a bytes.Reader will do.
//
// Creating the resource reads all of the content, in one call, on the creating
// goroutine. An Evictable resource keeps its Source, and reads levels from it again
// on other goroutines, so keep it readable and unchanged for the resource's life.
type Source interface {
	ReadAt(p []byte, offset int64) (n int, err error)
}

var errNilSource = invalid("Source", "it is nil")

// readSource fills dst, with the lock released.
func (m *Manager) readSource(src Source, dst []byte) error {
	m.mu.Unlock()
	defer m.mu.Lock() // also if the Source panics
	return readAt(src, dst, 0)
}

func readAt(src Source, dst []byte, offset uint64) error {
	n, err := src.ReadAt(dst, int64(offset))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("reading its source: %w", err)
	case n != len(dst):
		return fmt.Errorf("its source gave %d of %d bytes: %w", n, len(dst), io.ErrUnexpectedEOF)
	}
	return nil
}
