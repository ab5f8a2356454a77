package interpose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/interpose/native"
)

const (
	// A launcher may exit before the program that it has started opens the GPU.
	launchGrace = 2 * time.Second
	poll        = 10 * time.Millisecond
)

// Run runs the command to its end, and that of every process of its that uses the GPU. An error means that it did not start.
func Run(ctx context.Context, opt Options) (*Result, error) {
	cmd, err := command(&opt)
	if err != nil {
		return nil, err
	}
	folder, err := newFolder()
	if err != nil {
		return nil, err
	}
	defer folder.remove()
	if opt.Library == "" {
		if opt.Library, err = native.Find(ctx, folder.path); err != nil {
			return nil, err
		}
	}
	w := newWatcher(&opt, folder.path)
	if cmd.Env, err = environment(&opt, folder.path, w.books); err != nil {
		return nil, err
	}
	signals := catchSignals()
	defer signals.release()
	if err := cmd.Start(); err != nil {
		return nil, startError(opt.Command[0], err)
	}
	w.start()

	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its state has the status
		close(ended)
	}()
	signals.forward(cmd.Process, ended)

	r, how := new(Result), ""
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		r.Signal, r.Status, how = int(status.Signal()), 128+int(status.Signal()), fmt.Sprintf("by signal %d (%v)", status.Signal(), status.Signal())
	} else {
		r.Status, how = status.ExitStatus(), fmt.Sprintf("with status %d", status.ExitStatus())
	}
	// A shell passes on the death of its child as such a status.
	killed := r.Signal != 0 || r.Status > 128 && r.Status <= 128+int(syscall.SIGSYS)
	awaitOthers(w, signals, opt.Warn)
	w.finish(r, how, killed)
	return r, nil
}

func command(opt *Options) (*exec.Cmd, error) {
	cmd := exec.Command(opt.Command[0], opt.Command[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) { // PATH says so, and a shell would obey
		cmd.Err = nil
	}
	if cmd.Err != nil {
		return nil, startError(opt.Command[0], cmd.Err)
	}
	if _, err := os.Stat(cmd.Path); err != nil {
		return nil, startError(opt.Command[0], err)
	}
	// A nil *os.File would not be a nil Reader.
	if opt.Stdin != nil {
		cmd.Stdin = opt.Stdin
	}
	cmd.Stdout, cmd.Stderr = opt.Stdout, opt.Stderr
	return cmd, nil
}

func startError(program string, err error) error {
	info, statErr := os.Stat(program)
	why := err.Error()
	switch here := statErr == nil; {
	case errors.Is(err, exec.ErrNotFound) && here && !info.IsDir():
		why = "it is not on PATH; did you mean ./" + program + "?"
	case errors.Is(err, exec.ErrNotFound):
		why = "there is no such program on PATH"
	case errors.Is(err, fs.ErrNotExist) && here:
		why = "its interpreter or dynamic loader is missing"
	case errors.Is(err, fs.ErrNotExist):
		why = "there is no such file"
	case here && info.IsDir():
		why = "it is a folder"
	case errors.Is(err, fs.ErrPermission):
		why = "it is not executable"
	case errors.Is(err, syscall.ENOEXEC):
		why = "it is not a program for this machine, nor a script with a #! line"
	}
	return fmt.Errorf("cannot run %s: %s", text.Name(filepath.ToSlash(program)), why)
}

// awaitOthers waits for the processes that the child has left behind: to the end for those that use the GPU, and a
// little for the rest, which may be servers that never end. A signal ends the wait.
func awaitOthers(w *watcher, signals *signals, warn func(string)) {
	began, told := time.Now(), false
	for quiet := began; ; {
		// In this order, since a process may open the GPU and end between the two.
		left := time.Since(quiet) < launchGrace && anyDescendant(w.folder)
		pid, busy := w.stillRunning()
		switch {
		case !busy && !left:
			return
		case busy && !told && time.Since(began) > time.Second:
			warn(fmt.Sprintf("waiting for process %d, which still uses the GPU; interrupt to get the report now", pid))
			told = true
		case busy:
			quiet = time.Now()
		}
		select {
		case <-signals.caught:
			return
		case <-time.After(poll):
		}
	}
}
