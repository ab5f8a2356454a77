package gltf

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/sniff"
)

// maxRead bounds one image, JSON document or buffer view.
const maxRead = 1<<31 - 1

// Span says where some bytes lie. It holds none, so it may be kept after a load.
type Span struct {
	Field          string // the entry whose uri leads to them; empty for the main file
	Path           string // relative to the main file; empty for it and for data URIs
	Inline         bool   // in Field's data URI
	Offset, Length int64

	meshopt *meshoptView // if set, the span lies in what this decodes to
}

func (s Span) slice(offset, length int64) Span {
	s.Offset, s.Length = s.Offset+offset, length
	return s
}

// Blame prefixes err with the field and file that s lies in.
func (s Span) Blame(err error) error {
	switch {
	case s.Path != "":
		return fmt.Errorf("%s.uri %q: %w", s.Field, s.Path, err)
	case s.Field != "":
		return fmt.Errorf("%s: %w", s.Field, err)
	}
	return err
}

// Store reads spans, for one goroutine.
type Store struct {
	// Codecs must be the same for Parse and for reading what it returned.
	Codecs Codecs

	views  map[*meshoptView][]byte
	draco  dracoResult
	open   func(path string) (*io.SectionReader, error)
	inline map[string][]byte // decoded data URIs, by field
}

// NewStore returns a Store on open, which takes a Span's Path. What open
// returns is not used after its next call.
func NewStore(open func(path string) (*io.SectionReader, error)) *Store {
	return &Store{open: open, inline: map[string][]byte{}, views: map[*meshoptView][]byte{}}
}

// Whole returns the span of a whole file.
func (s *Store) Whole(field, path string) (Span, error) {
	span := Span{Field: field, Path: path}
	f, err := s.open(path)
	if err != nil {
		return span, span.Blame(err)
	}
	span.Length = f.Size()
	return span, nil
}

// Head returns enough of a span for package sniff.
func (s *Store) Head(span Span) ([]byte, error) {
	return s.Read(span.slice(0, min(span.Length, sniff.HeadSize)))
}

// Section returns a reader of a span, which is good for as long as the Store is.
func (s *Store) Section(span Span) *io.SectionReader {
	return io.NewSectionReader(spanReader{s, span}, 0, span.Length)
}

type spanReader struct {
	store *Store
	span  Span
}

func (r spanReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.store.readInto(p, r.span.slice(offset, int64(len(p)))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Read returns a copy of a span's bytes.
func (s *Store) Read(span Span) ([]byte, error) {
	if span.Length > maxRead {
		return nil, span.Blame(fmt.Errorf("%d bytes are over the limit of 2 GiB", span.Length))
	}
	data := make([]byte, span.Length)
	return data, s.readInto(data, span)
}

func (s *Store) readInto(dst []byte, span Span) error {
	if span.meshopt != nil {
		return s.readMeshopt(dst, span.meshopt, span.Offset)
	}
	n := 0
	if span.Inline {
		if _, ok := s.inline[span.Field]; !ok {
			// Only parsing finds a data URI again.
			if _, err := Parse(s); err != nil {
				return err
			}
		}
		data := s.inline[span.Field]
		n = copy(dst, data[min(span.Offset, int64(len(data))):])
	} else {
		f, err := s.open(span.Path)
		if err == nil {
			n, err = f.ReadAt(dst, span.Offset)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return span.Blame(err)
		}
	}
	if n < len(dst) {
		return span.Blame(fmt.Errorf("it is cut off: %d bytes are needed at byte %d, and %d are there", len(dst), span.Offset, n))
	}
	return nil
}
