package files

import (
	"io"
)

// keptOpen bounds the files that a Reader holds, since a scene may name thousands.
const keptOpen = 8

// Reader reads from a Tree for one goroutine, and notes which files it opened.
type Reader struct {
	// Paths lists each file once, in the order of first use.
	Paths []string
	// Stamps has each file that was asked for, as it was the first time.
	Stamps Stamps

	tree *Tree
	seen map[string]bool
	open map[string]*File
}

// NewReader returns a Reader, which must be closed.
func (t *Tree) NewReader() *Reader {
	return &Reader{Stamps: Stamps{}, tree: t, seen: map[string]bool{}, open: map[string]*File{}}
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
		return nil, err
	}
	r.open[ref] = f
	if !r.seen[f.Path] {
		r.seen[f.Path] = true
		r.Paths = append(r.Paths, f.Path)
	}
	return f.SectionReader, nil
}

// Close closes the open files. They were only read, so no error matters.
func (r *Reader) Close() {
	for _, f := range r.open {
		f.Close()
	}
	clear(r.open)
}
