//go:build unix

package wire

import (
	"net"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/resmgr/resmgr/internal/memory/lock"
)

func TestSendUnderALockWritesAtUnlock(t *testing.T) {
	address := &net.UnixAddr{Net: "unix", Name: filepath.Join(t.TempDir(), "s")}
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	near, err := net.DialUnix("unix", nil, address)
	if err != nil {
		t.Fatal(err)
	}
	defer near.Close()
	far, err := listener.AcceptUnix()
	if err != nil {
		t.Fatal(err)
	}
	defer far.Close()
	arrived := func() (n int) {
		raw, _ := far.SyscallConn()
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), make([]byte, 64)) })
		return max(n, 0)
	}

	c := NewConn(near, nil, MaxPayload)
	c.Under = new(lock.Lock)
	c.Under.Lock()
	if err := c.Send(KindTrace, []byte("abc")); err != nil || arrived() != 0 {
		t.Errorf("it wrote under the lock, or failed: %v", err)
	}
	c.Under.Unlock()
	if n := arrived(); n != headerSize+3 {
		t.Errorf("%d bytes had arrived when Unlock returned", n)
	}
}
