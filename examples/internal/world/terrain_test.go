package world

import (
	"errors"
	"io"
	"testing"
	"testing/iotest"
)

func TestTerrainReadsAlikeInAnyPieces(t *testing.T) {
	source, whole := terrain{lane: 2, row: 7, side: 16}, make([]byte, chainSize(16))
	if n, err := source.ReadAt(whole, 0); n != len(whole) || err != nil {
		t.Fatalf("read %d of %d bytes: %v", n, len(whole), err)
	}
	if err := iotest.TestReader(io.NewSectionReader(source, 0, int64(len(whole))), whole); err != nil {
		t.Error(err)
	}
	if n, err := source.ReadAt(make([]byte, 8), int64(len(whole)-3)); n != 3 || !errors.Is(err, io.EOF) {
		t.Errorf("a read past the end gives %d bytes and %v, want 3 and EOF", n, err)
	}
}
