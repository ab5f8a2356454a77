package files

import (
	"bytes"
	"errors"
	"io"
)

// stream gives random access to a file that has none, such as one in a zip
// archive. It keeps what it has read, and reads no further than it is asked to.
type stream struct {
	from io.Reader
	read bytes.Buffer
}

func (s *stream) ReadAt(p []byte, offset int64) (int, error) {
	// One byte more reaches the end of the file, where an archive checks its sum.
	// Every read of the last byte asks again, as a caller may have passed over the error.
	if lacking := offset + int64(len(p)) + 1 - int64(s.read.Len()); lacking > 0 {
		// Growing by doubling would take four times as much. An offset is not trusted, as the file may be shorter.
		s.read.Grow(int(min(lacking, int64(len(p)))) + 1 + bytes.MinRead)
		if _, err := io.CopyN(&s.read, s.from, lacking); err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	return bytes.NewReader(s.read.Bytes()).ReadAt(p, offset)
}
