//go:build cgo

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// folderFS is the files under an absolute path, which no link can lead out of. It keeps nothing open between
// calls: Sources read from it long after their Loader has closed, and Windows cannot remove a folder that is open.
type folderFS string

// folderAt fails unless path is a folder, and keeps to that one if the program changes its directory.
func folderAt(path string) (fs.FS, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if runtime.GOOS == "windows" {
		path, err = filepath.Abs(path)
	} else if !filepath.IsAbs(path) {
		var dir string
		dir, err = os.Getwd()
		path = dir + "/" + path // Abs would take ".." before the links that it follows
	}
	return folderFS(path), err
}

func (f folderFS) Open(name string) (fs.File, error) { return inRoot(f, name, fs.FS.Open) }

func (f folderFS) Stat(name string) (fs.FileInfo, error) { return inRoot(f, name, fs.Stat) }

func inRoot[T any](f folderFS, name string, call func(fs.FS, string) (T, error)) (none T, err error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return none, err
	}
	defer root.Close()
	return call(root.FS(), name)
}
