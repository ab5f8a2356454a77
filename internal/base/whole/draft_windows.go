package whole

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// openUnnamed makes a file in dir that goes with this process, though until then it has a name.
func openUnnamed(dir string, _ fs.FileMode) (*os.File, error) {
	return os.OpenFile(draftName(dir), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// link copies the file, since not all of Windows' file systems have links.
func link(f *os.File, name string) error {
	kept, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(kept, io.NewSectionReader(f, 0, math.MaxInt64))
	if err = cmp.Or(err, kept.Sync(), kept.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}

// inherit has nothing to pass on: a mode there says only whether a file can be written.
func inherit(*os.File, fs.FileInfo) {}

// inUse reports whether an error may come of another program, such as a virus scanner, having the file open.
func inUse(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
