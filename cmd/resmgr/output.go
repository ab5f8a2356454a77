package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/resmgr/resmgr/internal/base/whole"
)

// reserveResult is called before a long job, so that a bad path fails at once. It returns nil for no path.
func reserveResult(path string) (*whole.File, error) {
	if path == "" {
		return nil, nil
	}
	return whole.Create(path, 0o666)
}

// output is a file that is of use while it grows, as a trace is. It is opened before a long job, but keeps
// what it held until there is something to write. A nil output is none.
type output struct {
	file             *os.File
	created, written bool
}

func reserveOutput(path string) (*output, error) {
	if path == "" {
		return nil, nil
	}
	_, err := os.Lstat(path)
	o := &output{created: errors.Is(err, fs.ErrNotExist)}
	if o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
		return nil, err
	}
	return o, nil
}

func (o *output) Write(p []byte) (int, error) {
	if !o.written {
		o.written = true
		if info, err := o.file.Stat(); err == nil && info.Mode().IsRegular() {
			if err := o.file.Truncate(0); err != nil {
				return 0, err
			}
		}
	}
	return o.file.Write(p)
}

// discard removes an ordinary file, but no link such as /dev/stdout, so that an earlier job's result cannot pass for this one's.
func discard(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(path)
	}
}

func (o *output) close() {
	if o == nil {
		return
	}
	if o.created && !o.written {
		discard(o.file.Name())
	}
	_ = o.file.Close() // every write has been checked
}
