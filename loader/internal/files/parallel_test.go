package files

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"
)

var errBadSector = errors.New("a sector cannot be read")

// damaged cannot be read at one byte.
type damaged struct {
	io.ReaderAt
	bad int64
}

func (d damaged) ReadAt(p []byte, offset int64) (int, error) {
	if offset > d.bad || offset+int64(len(p)) <= d.bad {
		return d.ReaderAt.ReadAt(p, offset)
	}
	n, _ := d.ReaderAt.ReadAt(p[:d.bad-offset], offset)
	return n, errBadSector
}

func TestAReadInPartsAnswersAsOneRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(mostParts))
	const offset, size = 7, mostParts*leastPart + 3
	content := make([]byte, offset+size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	for _, end := range []int{0, offset + 1, offset + leastPart, offset + 2*leastPart + 1, offset + size - 1, offset + size} {
		for name, file := range map[string]io.ReaderAt{"cut": bytes.NewReader(content[:end]), "damaged": damaged{bytes.NewReader(content), int64(end)}} {
			got, want := make([]byte, size), make([]byte, size)
			n, err := parallel{file}.ReadAt(got, offset)
			wantN, wantErr := file.ReadAt(want, offset)
			if !bytes.Equal(got[:n], want[:wantN]) || !errors.Is(err, wantErr) {
				t.Errorf("%s at %d: read %d bytes (%v), and one read gives %d (%v)", name, end, n, err, wantN, wantErr)
			}
		}
	}
}
