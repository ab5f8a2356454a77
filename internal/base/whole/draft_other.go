//go:build !linux && !windows

package whole

import (
	"errors"
	"io/fs"
	"os"
)

func openUnnamed(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func link(*os.File, string) error { return errors.ErrUnsupported }

func inherit(draft *os.File, old fs.FileInfo) { _ = draft.Chmod(old.Mode().Perm()) }

// inUse is false, since here an open file can be replaced.
func inUse(error) bool { return false }
