package files

import (
	"errors"
	"io/fs"
)

// Stamp tells one version of a file from another. That of a missing file is zero.
type Stamp struct{ size, modified int64 }

func stampOf(info fs.FileInfo) Stamp { return Stamp{info.Size(), info.ModTime().UnixNano()} }

// Stamps holds the stamps of files, by the refs that Open takes.
type Stamps map[string]Stamp

// Restamp returns the present stamps of the same files.
func (t *Tree) Restamp(old Stamps) Stamps {
	now := make(Stamps, len(old))
	for ref := range old {
		now[ref], _ = t.stamp(ref) // one that cannot be looked at is as good as missing
	}
	return now
}

// Stamp returns that of the file as it was opened.
func (f *File) Stamp() Stamp { return f.stamp }

// Changed reports whether the file is known to have been written since it was opened.
func (f *File) Changed() bool {
	info, err := f.file.Stat()
	return err == nil && stampOf(info) != f.stamp
}

var errChanging = errors.New("it changed while it was read")

// Unchanged returns nil if each file is known to match its stamp.
func (r *Reader) Unchanged(old Stamps) error {
	for ref, stamp := range old {
		now, err := r.tree.stamp(ref)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			r.Failed = true
			return err
		}
		if now != stamp {
			return errChanging
		}
	}
	return nil
}

func (t *Tree) stamp(ref string) (Stamp, error) {
	_, info, err := t.find(ref)
	if err != nil {
		return Stamp{}, err
	}
	return stampOf(info), nil
}
