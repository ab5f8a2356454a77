package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/loader"
)

// file is something that a path led to. It may be no asset.
type file struct {
	path  string
	id    string // as identity gives it
	root  string // the named folder in which it was found; empty if it was itself named
	scope string // the folder that its references must stay in; empty for its own
	err   error  // why it cannot be read, or else wraps loader.ErrNotAsset
}

// finder turns the paths of a command line into files.
type finder struct {
	seen    map[string]bool // files and folders, by identity; it also ends loops of links
	files   []file
	links   []file          // met in folders, and followed last, so that a file goes by its own name if it can
	covered map[string]bool // named folders that lead to what another path has led to
}

// find lists each file once, in sorted order, which so owes nothing to that of the arguments.
func find(paths []string) *finder {
	f := &finder{seen: map[string]bool{}, covered: map[string]bool{}}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		f.visit(path, "", identity(path))
	}
	for i := 0; i < len(f.links); i++ {
		l := f.links[i]
		id, files, links := identity(l.path), len(f.files), len(f.links)
		f.visit(l.path, l.root, id)
		// A folder that is linked in from elsewhere is the root of its own scenes.
		if info, err := os.Stat(id); err == nil && info.IsDir() && !inside(identity(l.scope), id) {
			l.scope = l.path
		}
		for _, added := range [][]file{f.files[files:], f.links[links:]} {
			for j := range added {
				added[j].scope = l.scope
			}
		}
	}
	slices.SortFunc(f.files, func(a, b file) int { return cmp.Compare(a.path, b.path) })
	return f
}

func (f *finder) visit(path, root, id string) {
	info, err := os.Stat(path)
	if f.seen[id] {
		// A link back to a folder of the same search adds nothing to it.
		if root == "" || info == nil || !info.IsDir() || !inside(identity(root), id) {
			f.covered[cmp.Or(root, path)] = true
		}
		return
	}
	f.seen[id] = true
	switch {
	case err == nil && info.IsDir():
		if err = f.walk(path, cmp.Or(root, path), id); err == nil {
			return
		}
	case err == nil && info.Mode().IsRegular():
		path = clean(path)
	case root != "" && !loader.Recognizes(path):
		err = loader.ErrNotAsset
	case err == nil:
		// Opening a pipe may block for good.
		err = errors.New("not a regular file")
	}
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	f.files = append(f.files, file{path, id, root, root, err})
}

func (f *finder) walk(dir, root, id string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		switch path := filepath.ToSlash(filepath.Join(dir, e.Name())); {
		case strings.HasPrefix(e.Name(), "."):
			// Such as .git, and the ._name.png that macOS leaves on other file systems.
		case e.IsDir() || e.Type().IsRegular():
			f.visit(path, root, filepath.Join(id, e.Name()))
		default:
			f.links = append(f.links, file{path: path, root: root, scope: root})
		}
	}
	return err
}

// clean leaves slashes, as all paths here have, so that every system gives the same order and the same report.
func clean(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

func inside(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// identity is one string for all the paths that lead to a file.
func identity(path string) string {
	if path == "" {
		return ""
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}
