package whole

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const ownDescriptors = "/proc/self/fd"

// openUnnamed makes a file in dir that goes with this process, unless link names it.
func openUnnamed(dir string, perm fs.FileMode) (*os.File, error) {
	if _, err := os.Stat(ownDescriptors); err != nil {
		return nil, err
	}
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(perm))
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), filepath.Join(dir, "draft")), nil
}

func link(f *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, filepath.Join(ownDescriptors, strconv.Itoa(int(f.Fd()))), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

// inherit gives a draft the owner and mode of the file that it replaces, as far as the user and the file system may.
func inherit(draft *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = draft.Chown(int(stat.Uid), int(stat.Gid))
	}
	_ = draft.Chmod(old.Mode().Perm())
}

// inUse is false, since here an open file can be replaced.
func inUse(error) bool { return false }
