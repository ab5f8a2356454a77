package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// keptOpen bounds the files that a Reader holds, since a scene may name thousands.
const keptOpen = 8

// Reader reads from a Tree for one goroutine, and notes which files it opened.
type Reader struct {
	// Paths lists each file once, in the order of first use.
	Paths []string
	// Stamps has each file that was asked for, as it was the first time.
	Stamps Stamps
	// Failed says that a file was there and could not be read, which may pass.
	Failed bool

	tree *Tree
	seen map[string]bool
	open map[string]*File
	// folders has the listings that were searched for a missing file.
	folders map[string]listing
}

// NewReader returns a Reader, which must be closed.
func (t *Tree) NewReader() *Reader {
	return &Reader{Stamps: Stamps{}, tree: t, seen: map[string]bool{}, open: map[string]*File{}, folders: map[string]listing{}}
}

// Open is Tree.Open, but the result is good only until the next call.
func (r *Reader) Open(ref string) (*io.SectionReader, error) {
	if f := r.open[ref]; f != nil {
		return f.SectionReader, nil
	}
	if len(r.open) == keptOpen {
		r.Close()
	}
	f, err := r.tree.Open(ref)
	if _, stamped := r.Stamps[ref]; !stamped {
		if r.Stamps[ref] = (Stamp{}); err == nil {
			r.Stamps[ref] = f.stamp
		}
	}
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			r.Failed = true
		} else if other := r.inOtherCase(ref); other != "" {
			err = fmt.Errorf("%w, but %q differs only in letter case", err, other)
		}
		return nil, err
	}
	f.SectionReader = io.NewSectionReader(noting{f.SectionReader, &r.Failed}, 0, f.Size())
	r.open[ref] = f
	if !r.seen[f.Path] {
		r.seen[f.Path] = true
		r.Paths = append(r.Paths, f.Path)
	}
	return f.SectionReader, nil
}

// noting records a failed read where it happens, since a decoder may pass it on as damage.
type noting struct {
	file   io.ReaderAt
	failed *bool
}

func (n noting) ReadAt(p []byte, offset int64) (int, error) {
	count, err := n.file.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		*n.failed = true
	}
	return count, err
}

// Close closes the open files. They were only read, so no error matters.
func (r *Reader) Close() {
	for _, f := range r.open {
		f.Close()
	}
	clear(r.open)
}
