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

// file is an asset to load.
type file struct {
	path string
	root string // the named folder in which it was found; empty if it was itself named
}

// finder turns the paths of a command line into the files to load.
type finder struct {
	seen    map[string]bool // files and folders, by identity; it also ends loops of links
	files   []file
	skipped []string // found in folders, and not assets
	failed  []error
}

// find lists each file once, scenes before images, so that the images that
// scenes use are known by the time that they come up alone. Within each, the
// order is sorted, and so owes nothing to that of the arguments.
func find(paths []string) *finder {
	f := &finder{seen: map[string]bool{}}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if !f.visit(path, "") {
			f.failed = append(f.failed, fmt.Errorf("%s: the folder holds no scene or image", path))
		}
	}
	rank := func(path string) int {
		if ext := strings.ToLower(filepath.Ext(path)); ext == ".gltf" || ext == ".glb" {
			return 0
		}
		return 1
	}
	slices.SortFunc(f.files, func(a, b file) int {
		return cmp.Or(rank(a.path)-rank(b.path), cmp.Compare(a.path, b.path))
	})
	return f
}

// visit reports whether path led to an asset or a failure. A file that is named
// outright is loaded whatever its extension.
func (f *finder) visit(path, root string) bool {
	named := root == ""
	info, err := os.Stat(path)
	if !named && (err != nil || !info.IsDir()) && !loader.Recognizes(path) {
		f.skipped = append(f.skipped, path)
		return false
	}
	if err != nil {
		f.fail(path, err)
		return true
	}
	id := identity(path)
	if f.seen[id] {
		return named || !info.IsDir()
	}
	f.seen[id] = true
	switch {
	case info.IsDir():
		return f.walk(path, cmp.Or(root, path))
	case info.Mode().IsRegular():
		f.files = append(f.files, file{filepath.Clean(path), root})
	default:
		// Opening a pipe may block for good.
		f.fail(path, errors.New("not a regular file"))
	}
	return true
}

func (f *finder) walk(dir, root string) (found bool) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.fail(dir, err)
		found = true
	}
	for _, e := range entries {
		// Such as .git, and the ._name.png that macOS leaves on other file systems.
		if !strings.HasPrefix(e.Name(), ".") && f.visit(filepath.Join(dir, e.Name()), root) {
			found = true
		}
	}
	return found
}

func (f *finder) fail(path string, err error) {
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err
	}
	f.failed = append(f.failed, fmt.Errorf("%s: %w", path, err))
}

// identity is one string for all the paths that lead to a file.
func identity(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}
