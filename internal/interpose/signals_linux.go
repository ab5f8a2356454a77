package interpose

import (
	"os"
	"os/signal"
	"unsafe"

	"golang.org/x/sys/unix"
)

// signals are those that would end or disturb this process, and are meant for the child.
type signals struct{ caught chan os.Signal }

func catchSignals() *signals {
	s := &signals{make(chan os.Signal, 16)}
	for _, sig := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM} {
		if !signal.Ignored(sig) { // else the child would cease to ignore it, as under nohup
			signal.Notify(s.caught, sig)
		}
	}
	return s
}

func (s *signals) release() { signal.Stop(s.caught) }

// forward passes signals on until the child has ended. Those of the keyboard have reached it already.
func (s *signals) forward(child *os.Process, ended <-chan struct{}) {
	for {
		select {
		case sig := <-s.caught:
			if sig != unix.SIGINT && sig != unix.SIGQUIT || !inForeground() {
				_ = child.Signal(sig) // it may just have ended
			}
		case <-ended:
			return
		}
	}
}

func inForeground() bool {
	tty, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer unix.Close(tty)
	group, err := unix.IoctlGetUint32(tty, unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// DieBy ends this process by a signal, as the child ended, so that a shell or a script sees the same. It leaves no core.
func DieBy(sig int) {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	// The default action is all zeros. Package signal would leave the runtime's handler, which prints goroutines.
	var action [8]uint64
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), unix.Signal(sig))
}
