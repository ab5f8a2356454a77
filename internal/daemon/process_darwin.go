package daemon

import "golang.org/x/sys/unix"

// The states of a process in sys/proc.h.
const (
	stateStopped = 4
	stateZombie  = 5
)

func credentials(fd uintptr) (peer, error) {
	cred, err := unix.GetsockoptXucred(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return peer{}, err
	}
	pid, err := unix.GetsockoptInt(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return peer{PID: pid, UID: int(cred.Uid)}, err
}

func (p peer) liveness() liveness {
	switch info, err := unix.SysctlKinfoProc("kern.proc.pid", p.PID); {
	case err != nil || info.Proc.P_stat == stateZombie:
		return gone
	case info.Proc.P_stat == stateStopped:
		return suspended
	}
	return alive
}
