package files

import (
	"io/fs"
	"maps"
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
		now[ref] = Stamp{}
		if _, info, err := t.find(ref); err == nil {
			now[ref] = stampOf(info)
		}
	}
	return now
}

// Changed reports whether any of the files differs from its stamp.
func (t *Tree) Changed(old Stamps) bool { return !maps.Equal(old, t.Restamp(old)) }
