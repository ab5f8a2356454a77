//go:build linux && cgo

package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	server "github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

const poolSize = 16 << 20

// daemon is `resmgr daemon`, in a process of its own.
type daemon struct {
	socket string
	pid    int
}

func buildCommand(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "resmgr")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/resmgr")
	build.Dir = testenv.Root()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func startDaemon(t *testing.T, command string) *daemon {
	dir := t.TempDir()
	d, profile := &daemon{socket: filepath.Join(dir, "s")}, filepath.Join(dir, "pool.toml")
	if err := os.WriteFile(profile, fmt.Appendf(nil, "name = 'pool'\n[vram]\nlimit = '%d MiB'\n", poolSize>>20), 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	cmd := exec.Command(command, "daemon", "--socket", d.socket, "--profile", profile, "--report-dir", filepath.Join(dir, "reports"), "--log-level", "warn")
	cmd.Stderr, cmd.SysProcAttr = &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
			t.Errorf("the daemon: %v", err)
		}
		if log.Len() > 0 {
			t.Logf("the daemon's log:\n%s", &log)
		}
	})
	d.pid = cmd.Process.Pid
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if _, err := d.status(); err == nil {
			return d
		} else if time.Since(start) > time.Minute {
			t.Fatal(err)
		}
	}
}

func (d *daemon) status() (*wire.Status, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return server.FetchStatus(ctx, d.socket)
}

// sharing puts a Manager in the one pool, whatever its device.
func (d *daemon) sharing(name string, priority int) *resmgr.Sharing {
	return &resmgr.Sharing{Socket: d.socket, GPU: "soak", Name: name, Priority: priority}
}

// visit plays a rival, which takes a quarter of the pool. It closes full once it
// has that, or has failed, and leaves once leave is closed.
func (d *daemon) visit(full chan<- struct{}, leave <-chan struct{}) (err error) {
	var m *resmgr.Manager
	dev, err := sim.Open(sim.Options{})
	if err == nil {
		defer dev.Close()
		m, err = resmgr.New(dev, resmgr.Options{Sharing: d.sharing("rival", 1), StagingSize: 64 << 10, Report: io.Discard})
	}
	if err != nil {
		close(full)
		return err
	}
	var b resmgr.Buffer
	for start, again := time.Now(), true; again; {
		if err = resmgr.ErrOverBudget; m.Lease().Joined {
			b, err = m.NewBuffer(resmgr.BufferDesc{Name: "rival", Size: poolSize / 4}, nil)
		}
		select {
		case <-leave:
			again = false
		case <-time.After(time.Millisecond):
			again = errors.Is(err, resmgr.ErrOverBudget) && time.Since(start) < time.Minute
		}
	}
	close(full)
	if <-leave; err == nil {
		err = m.Release(b)
	}
	return errors.Join(err, m.Close())
}
