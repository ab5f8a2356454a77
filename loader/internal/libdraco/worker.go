//go:build draco && linux && cgo

package libdraco

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"
)

const idleFor = time.Second

// worker is a process that runs worker.cc. One goroutine owns it, unless it is idle.
type worker struct {
	process *exec.Cmd
	socket  *os.File
	expiry  *time.Timer // while it is idle
}

var idle struct {
	sync.Mutex
	workers []*worker
}

// inLibrary reports whether this code may be absent from the executable, which must then not be run again.
var inLibrary = sync.OnceValue(func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-buildmode" && s.Value != "exe" && s.Value != "pie"
	})
})

func startWorker() (*worker, error) {
	if inLibrary() {
		return nil, fmt.Errorf("package draco works only in an executable; in a library, set Options.Decoders.Draco: %w", errors.ErrUnsupported)
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	// Only a file that does not block can have a deadline.
	err = syscall.SetNonblock(ends[0], true)
	ours, theirs := os.NewFile(uintptr(ends[0]), "draco"), os.NewFile(uintptr(ends[1]), "draco")
	defer theirs.Close()
	process := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"resmgr-draco"}, Stdin: theirs,
		Env: []string{"RESMGR_DRACO_WORKER=1", "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")},
		// In a group of its own, it is spared the Ctrl-C that the program may handle.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &worker{process: process, socket: ours}, nil
}

// takeIdle returns the worker that was used last, so that the others expire. It returns nil if none is idle.
func takeIdle() *worker {
	idle.Lock()
	defer idle.Unlock()
	for len(idle.workers) > 0 {
		last := len(idle.workers) - 1
		w := idle.workers[last]
		idle.workers = idle.workers[:last]
		if w.expiry.Stop() {
			return w
		}
	}
	return nil
}

func (w *worker) rest() {
	idle.Lock()
	defer idle.Unlock()
	idle.workers = append(idle.workers, w)
	w.expiry = time.AfterFunc(idleFor, func() {
		idle.Lock()
		idle.workers = slices.DeleteFunc(idle.workers, func(other *worker) bool { return other == w })
		idle.Unlock()
		w.stop()
	})
}

// stop ends the process, and says how it ended.
func (w *worker) stop() string {
	_ = w.process.Process.Kill() // it may have ended already
	err := w.process.Wait()
	w.socket.Close()
	if state := w.process.ProcessState; state != nil && state.Sys().(syscall.WaitStatus).Signal() == syscall.SIGPROF {
		return "it took far longer than a mesh of this size needs"
	}
	return fmt.Sprint(err)
}
