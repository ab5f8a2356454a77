package daemon

import (
	"net"
	"os"

	"golang.org/x/sys/windows"
)

func lockFile(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if windows.LockFileEx(windows.Handle(f.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, new(windows.Overlapped)) != nil {
		_ = f.Close()
		return nil, ErrRunning
	}
	return f, nil
}

// listenPrivately leaves access to the list that the socket inherits from its folder.
func listenPrivately(path string) (net.Listener, error) { return net.Listen("unix", path) }
