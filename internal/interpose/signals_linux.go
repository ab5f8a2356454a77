package interpose

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// signals are those that would end or disturb this process, and are meant for the child.
type signals struct {
	caught  chan os.Signal
	witness witness
}

func catchSignals() *signals {
	s := &signals{caught: make(chan os.Signal, 16)}
	for _, sig := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM} {
		if !signal.Ignored(sig) { // else the child would cease to ignore it, as under nohup
			signal.Notify(s.caught, sig)
		}
	}
	s.witness.start()
	return s
}

func (s *signals) release() {
	s.witness.stop()
	signal.Stop(s.caught)
}

// forward passes signals on until the child has ended, but for those that it has had already.
func (s *signals) forward(child *os.Process, ended <-chan struct{}) {
	for {
		select {
		case sig := <-s.caught:
			toGroup := s.witness.diedOf(sig)
			if group, _ := unix.Getpgid(child.Pid); !toGroup || group != unix.Getpgrp() {
				_ = child.Signal(sig) // it may just have ended
			}
		case <-ended:
			return
		}
	}
}

// witness tells a signal to the whole process group, as from a terminal, from one to this process alone: package
// signal hides the sender. It is a cat in the same group, which the kernel signals first, since it is younger.
type witness struct {
	cat  *exec.Cmd // nil if there is none to be had, and then every signal is passed on
	to   io.Writer
	from io.Reader
}

func (w *witness) start() {
	path, err := exec.LookPath("cat")
	if err != nil {
		path = "/bin/cat"
	}
	cat := exec.Command(path)
	to, toErr := cat.StdinPipe()
	from, fromErr := cat.StdoutPipe()
	if toErr == nil && fromErr == nil && cat.Start() == nil {
		_ = unix.Prlimit(cat.Process.Pid, unix.RLIMIT_CORE, new(unix.Rlimit), nil) // else SIGQUIT leaves a core
		w.cat, w.to, w.from = cat, to, from
	}
}

// diedOf reports whether the witness has had the signal too, and replaces one that is dead.
func (w *witness) diedOf(sig os.Signal) bool {
	if w.cat == nil {
		return false
	}
	_ = w.cat.Process.Signal(unix.SIGCONT) // it may have been stopped with the group, and this process continued alone
	echo := []byte{'\n'}
	_, _ = w.to.Write(echo) // if it fails, so does the read
	if _, err := io.ReadFull(w.from, echo); err == nil {
		return false
	}
	dead := w.cat
	w.cat = nil
	w.start()
	_ = dead.Wait() // its state has the status
	return dead.ProcessState != nil && dead.ProcessState.Sys().(syscall.WaitStatus).Signal() == sig
}

func (w *witness) stop() {
	if w.cat != nil {
		_ = w.cat.Process.Kill()
		_ = w.cat.Wait() // it tells of the kill
	}
}

// DieBy ends this process by a signal, as the child ended, so that a shell or a script sees the same. It leaves no core.
func DieBy(sig int) {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	// The default action is all zeros. Package signal would leave the runtime's handler, which prints goroutines.
	var action [8]uint64
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), unix.Signal(sig))
}
