package files

import (
	"bytes"
	"testing"
)

func TestAStreamHoldsALargeReadOnce(t *testing.T) {
	const size = 1 << 20
	s := &stream{from: bytes.NewBuffer(make([]byte, size))}
	if n, err := s.ReadAt(make([]byte, size), 0); n != size || s.read.Cap() > size*5/4 {
		t.Errorf("read %d bytes (%v), and holds %d", n, err, s.read.Cap())
	}
}
