// Package whole writes a file whole or not at all. The bytes go to a draft, which takes the file's place
// once it is complete, so a full disk or a kill leaves what was there before.
package whole

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

// File is on its way to a path. A pipe, a device or an open descriptor such as /dev/stdout
// cannot be replaced, and gets the bytes as they come.
type File struct {
	path   string // as it was given
	target string // what the draft replaces, past any links; empty if there is no draft
	draft  string // the draft's name, while it has one
	file   *os.File
	out    *bufio.Writer
}

// Write makes a file of what write gives. perm is as for Create.
func Write(path string, perm fs.FileMode, write func(io.Writer) error) error {
	f, err := Create(path, perm)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

// Create fails if the path cannot be written, and else changes nothing there. A new file
// gets perm, less the umask, and one that exists keeps its own. The caller must Close.
func Create(path string, perm fs.FileMode) (*File, error) {
	f := &File{path: path}
	if err := f.open(perm); err != nil {
		f.Close()
		return nil, f.failure("open", err)
	}
	f.out = bufio.NewWriterSize(f.file, 64<<10)
	return f, nil
}

func (f *File) open(perm fs.FileMode) error {
	old, err := os.Stat(f.path)
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || f.path == "") {
		return err
	}
	target, err := follow(f.path)
	if err != nil {
		return err
	}
	if target == "" || old != nil && !old.Mode().IsRegular() {
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	f.target = target
	if old == nil {
		return f.openDraft(filepath.Dir(target), perm)
	}
	if err := retry(inUse, func() error { return writable(target) }); err != nil {
		return err
	}
	if err = f.openDraft(filepath.Dir(target), 0o600); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return f.openDraft(os.TempDir(), 0o600)
	} else if err == nil {
		inherit(f.file, old)
	}
	return err
}

// writable refuses a read-only file, which a rename would not mind.
func writable(path string) error {
	probe, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = probe.Close()
	}
	return err
}

// retry repeats do while it fails with an error that may pass, for about half a second in all.
func retry(mayPass func(error) bool, do func() error) error {
	const longestPause = 256 * time.Millisecond
	err := do()
	for pause := time.Millisecond; err != nil && mayPass(err) && pause <= longestPause; pause *= 2 {
		time.Sleep(pause)
		err = do()
	}
	return err
}

var descriptors = regexp.MustCompile(`^/(dev|proc/.+)/fd$`)

// follow returns the name that a path's links lead to, which need not exist, or "" if they lead to an open descriptor.
func follow(path string) (string, error) {
	for range 255 {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil || descriptors.MatchString(dir) {
			return "", err
		}
		if path, err = os.Readlink(filepath.Join(dir, name)); err != nil {
			return filepath.Join(dir, name), nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path // Join would take ".." before the links that it follows
		}
	}
	return "", syscall.ELOOP
}

func draftName(dir string) string { return filepath.Join(dir, ".resmgr-"+rand.Text()) }

func (f *File) openDraft(dir string, perm fs.FileMode) (err error) {
	if f.file, err = openUnnamed(dir, perm); err == nil {
		return nil
	}
	name := draftName(dir)
	if f.file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm); err == nil {
		f.draft = name
	}
	return err
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.out.Write(p)
	return n, f.failure("write", err)
}

// Commit puts what was written at the path, unless a Write has failed.
func (f *File) Commit() error { return f.failure("write", f.commit()) }

func (f *File) commit() error {
	if err := f.out.Flush(); err != nil || f.target == "" {
		return err
	}
	if err := f.file.Sync(); err != nil { // some file systems tell only now that they are full
		return err
	}
	if f.draft == "" {
		name := draftName(filepath.Dir(f.file.Name()))
		if err := link(f.file, name); err != nil {
			return err
		}
		f.draft = name
	}
	if err := f.file.Close(); err != nil {
		return err
	}
	if filepath.Dir(f.draft) != filepath.Dir(f.target) { // the target's folder took no draft, so it takes no rename
		return f.overwrite()
	}
	err := retry(inUse, func() error { return os.Rename(f.draft, f.target) })
	if inUse(err) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) {
		return f.overwrite()
	}
	return err
}

// overwrite is for a file that may be written but not replaced: it is in another's folder, or mounted into a container,
// or on Windows another program keeps it open.
func (f *File) overwrite() error {
	from, err := os.Open(f.draft)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(f.target, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return cmp.Or(err, to.Close())
}

// Close drops what has not been committed.
func (f *File) Close() {
	_ = f.file.Close() // Commit has checked all that counts
	if f.draft != "" {
		_ = os.Remove(f.draft)
	}
}

// failure names the user's path in an error, and not the draft.
func (f *File) failure(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: f.path, Err: cmp.Or(errors.Unwrap(err), err)}
}
