// Package files opens an asset's files, and keeps those that a scene refers to
// inside the asset root.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Tree is an asset's main file and the root that its references stay in.
// It does not change, and holds nothing open.
type Tree struct {
	fsys fs.FS  // nil for the operating system's files
	main string // as the caller named it

	// The main file, its folder and the root; absolute if fsys is nil.
	start, dir, root string
}

// OnDisk returns the tree of a path. An empty root means the path's folder.
func OnDisk(name, root string) (*Tree, error) {
	// Absolute paths keep sources readable after a change of working directory.
	abs, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	t := &Tree{main: name, start: abs, dir: filepath.Dir(abs), root: filepath.Dir(abs)}
	if root != "" {
		if t.root, err = filepath.Abs(root); err != nil {
			return nil, err
		}
	}
	return t, t.checkRoot()
}

// InFS is OnDisk for names in fsys.
func InFS(fsys fs.FS, name, root string) (*Tree, error) {
	if fsys == nil {
		return nil, errors.New("the file system is nil")
	}
	name, root = filepath.ToSlash(name), filepath.ToSlash(root) // on Windows, programs write backslashes
	t := &Tree{fsys: fsys, main: name, start: path.Clean(name), dir: path.Dir(name), root: path.Dir(name)}
	if root != "" {
		t.root = path.Clean(root)
	}
	return t, t.checkRoot()
}

func (t *Tree) checkRoot() error {
	if !within(t.root, t.dir) {
		return fmt.Errorf("it lies outside the asset root %q that Options.Root names", t.root)
	}
	return nil
}

func within(root, name string) bool {
	rel, err := filepath.Rel(root, name)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

func (t *Tree) join(dir, ref string) string {
	if t.fsys != nil {
		return path.Join(dir, ref)
	}
	return filepath.Join(dir, ref)
}

// locate returns the name under which to open ref, a relative path with
// slashes; the empty ref is the main file.
func (t *Tree) locate(ref string) (string, error) {
	if ref == "" {
		return t.start, nil
	}
	name := t.join(t.dir, ref)
	how := "it leaves"
	inside := within(t.root, name)
	if inside && t.fsys == nil {
		root, err := filepath.EvalSymlinks(t.root)
		if err != nil {
			return "", err
		}
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return "", err
		}
		how, inside = "a symbolic link leads out of", within(root, name)
	}
	if !inside {
		return "", fmt.Errorf("%s the asset root %q, which is the scene's folder unless Options.Root names a wider one", how, t.root)
	}
	return name, nil
}

// File is an open file.
type File struct {
	*io.SectionReader
	// Path names the file the way that the caller named the main one.
	Path  string
	file  fs.File
	stamp Stamp
	// Streamed says that the file has no random access, so all that precedes a read is read too, and kept.
	Streamed bool
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// Name returns what names ref's file alike in every Tree of one file system.
func (t *Tree) Name(ref string) string {
	if ref == "" {
		return t.start
	}
	return t.join(t.dir, ref)
}

// Open opens the main file if ref is empty, and else the file at that relative path.
func (t *Tree) Open(ref string) (*File, error) {
	f, err := t.open(ref)
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		// The caller names the file, and in the user's own words.
		err = pe.Err
	}
	return f, err
}

// spelling is a ref as the file system has it, and the name to open it by.
type spelling struct{ ref, name string }

// find forgives a name that was written on one system and is stored in another Unicode form.
func (t *Tree) find(ref string) (s spelling, info fs.FileInfo, err error) {
	for _, s.ref = range slices.Compact([]string{ref, norm.NFC.String(ref), norm.NFD.String(ref)}) {
		if s.name, err = t.locate(s.ref); err == nil {
			info, err = fs.Stat(t.system(), s.name)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return s, info, err
}

func (t *Tree) system() fs.FS {
	if t.fsys == nil {
		return disk{}
	}
	return t.fsys
}

func (t *Tree) open(ref string) (*File, error) {
	found, info, err := t.find(ref)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder, not a file")
	case !info.Mode().IsRegular(): // opening a named pipe would wait for ever
		return nil, errors.New("it is not a regular file")
	}
	file, err := t.system().Open(found.name)
	if err != nil {
		return nil, err
	}
	var at io.ReaderAt
	switch file := file.(type) {
	case *os.File:
		at = parallel{file}
	case io.ReaderAt:
		at = file
	default:
		at = &stream{from: file}
	}
	f := &File{SectionReader: io.NewSectionReader(at, 0, info.Size()), Path: t.main, file: file, stamp: stampOf(info)}
	_, f.Streamed = at.(*stream)
	if ref != "" {
		f.Path = t.join(filepath.ToSlash(filepath.Dir(t.main)), found.ref)
	}
	return f, nil
}

// disk takes the operating system's paths, which os.DirFS refuses.
type disk struct{}

func (disk) Open(name string) (fs.File, error)     { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
