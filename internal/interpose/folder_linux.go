package interpose

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const (
	folderPattern  = "resmgr-run-*"
	folderVariable = wire.RunFolderVariable
)

// folder is where a run's processes make their rings. It is locked while the run lasts.
type folder struct {
	path string
	lock *os.File
}

func newFolder() (*folder, error) {
	// The first is in RAM, where rings cost no writes to a disk.
	parent := os.Getenv("XDG_RUNTIME_DIR")
	if parent == "" || unix.Access(parent, unix.W_OK) != nil {
		parent = os.TempDir()
	}
	parent, err := filepath.Abs(parent)
	f := new(folder)
	if err == nil {
		removeAbandoned(parent)
		f.path, err = os.MkdirTemp(parent, folderPattern)
	}
	if err == nil {
		f.lock, err = lockFolder(f.path)
	}
	if err != nil {
		return nil, fmt.Errorf("making a folder for the program's events: %w", err)
	}
	return f, nil
}

func lockFolder(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// remove has no result: what it leaves, a later run removes.
func (f *folder) remove() {
	_ = os.RemoveAll(f.path)
	f.lock.Close()
}

// removeAbandoned removes the folders of runs that were killed. A young one may not have its lock yet.
func removeAbandoned(parent string) {
	manifests, _ := filepath.Glob(filepath.Join(parent, folderPattern, manifestName))
	for _, manifest := range manifests {
		path := strings.TrimSuffix(manifest, "/"+manifestName)
		if info, err := os.Lstat(manifest); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if held, err := lockFolder(path); err == nil {
			(&folder{path, held}).remove()
		}
	}
}

// anyDescendant reports whether some process still has a run's folder in its environment.
func anyDescendant(folder string) bool {
	mark := []byte(folderVariable + "=" + folder + "\x00")
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if env, _ := os.ReadFile(path); bytes.Contains(env, mark) {
			return true
		}
	}
	return false
}
