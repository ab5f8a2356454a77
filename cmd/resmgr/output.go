package main

import (
	"errors"
	"io/fs"
	"os"
)

// output is a file that is opened before a long job, so that a bad path fails at once, but keeps what it
// held until there is something to write. A nil output is none.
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

// plain reports whether the name is that of an ordinary file, and not a link such as /dev/stdout.
func (o *output) plain() bool {
	info, err := os.Lstat(o.file.Name())
	return err == nil && info.Mode().IsRegular()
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

// discard removes the file, so that an earlier job's result cannot pass for this one's.
func (o *output) discard() {
	if o != nil && o.plain() {
		_ = os.Remove(o.file.Name())
	}
}

func (o *output) close() {
	if o == nil {
		return
	}
	if o.created && !o.written {
		o.discard()
	}
	_ = o.file.Close() // every write has been checked
}
