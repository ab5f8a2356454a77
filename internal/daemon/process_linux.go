package daemon

import (
	"bytes"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

func credentials(fd uintptr) (peer, error) {
	cred, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return peer{}, err
	}
	return peer{PID: int(cred.Pid), UID: int(cred.Uid)}, nil
}

func (p peer) liveness() liveness {
	if p.PID <= 0 {
		return unknown
	}
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/stat")
	state := bytes.LastIndexByte(stat, ')') + 2
	switch {
	case err != nil && errors.Is(unix.Kill(p.PID, 0), unix.ESRCH):
		return gone
	case err != nil || state >= len(stat):
		return alive
	case stat[state] == 'Z' || stat[state] == 'X':
		return gone
	case stat[state] == 'T' || stat[state] == 't':
		return suspended
	}
	return alive
}
