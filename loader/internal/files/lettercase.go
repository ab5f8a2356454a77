package files

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// listing has a folder's names, by their folded forms.
type listing map[string][]string

func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// inOtherCase returns the path that a missing ref would open on a system that ignores letter case, if any.
func (r *Reader) inOtherCase(ref string) string {
	if ref == "" { // the main file, which the caller named
		return ""
	}
	found := "."
	for part := range strings.SplitSeq(ref, "/") {
		if part != ".." {
			names := r.list(found)[fold(part)]
			if len(names) == 0 {
				return ""
			}
			if !slices.Contains(names, part) {
				part = names[0]
			}
		}
		found = path.Join(found, part)
	}
	if norm.NFC.String(found) == norm.NFC.String(ref) { // a link that leads nowhere
		return ""
	}
	return found
}

// list reads a folder once. One that cannot be read, or lies outside the root, is empty.
func (r *Reader) list(ref string) listing {
	if names, ok := r.folders[ref]; ok {
		return names
	}
	names := listing{}
	r.folders[ref] = names
	if folder, info, err := r.tree.find(ref); err == nil && info.IsDir() {
		entries, _ := fs.ReadDir(r.tree.system(), folder.name) // a part of them still gives hints
		for _, e := range entries {
			key := fold(e.Name())
			names[key] = append(names[key], e.Name())
		}
	}
	return names
}
