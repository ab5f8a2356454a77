package daemon_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/pixel"
)

const (
	mib      = 1 << 20
	poolSize = 48 * mib
	patience = 30 * time.Second
)

// TestMain lets the test binary play a daemon or a client.
func TestMain(m *testing.M) {
	var err error
	switch role := os.Getenv("TEST_ROLE"); role {
	case "":
		_ = os.Unsetenv("RESMGR_SOCKET")
		os.Exit(m.Run())
	case "daemon":
		err = playDaemon()
	default:
		err = playClient(role)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func configFor(socket string, capacity uint64) daemon.Config {
	return daemon.Config{Socket: socket, Capacity: capacity, ReportDir: filepath.Join(filepath.Dir(socket), "reports"), Grace: patience, Log: slog.New(slog.DiscardHandler)}
}

func playDaemon() error {
	capacity, _ := strconv.ParseUint(os.Getenv("TEST_CAPACITY"), 10, 64)
	d, err := daemon.Listen(configFor(os.Getenv("RESMGR_SOCKET"), capacity))
	if err != nil {
		return err
	}
	if path := os.Getenv("TEST_ECHO"); path != "" {
		l, err := net.Listen("unix", path)
		if err != nil {
			return err
		}
		go echo(l)
	}
	go func() { _, _ = io.Copy(io.Discard, os.Stdin); _ = d.Close() }()
	fmt.Println("ok")
	return d.Serve()
}

// playClient draws textures that would fill the pool. It answers each line of its input with "ok".
func playClient(kind string) error {
	var dev *device.Device
	var err error
	if kind == "vulkan" {
		dev, err = vulkan.Open(vulkan.Options{Validate: true, OnMessage: func(message string) { fmt.Println(message) }})
	} else {
		dev, err = sim.Open(sim.Options{Latency: 1, NoContent: true})
	}
	if err != nil {
		return err
	}
	m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard})
	textures := make([]resmgr.Texture, 144)
	for i := 0; i < len(textures) && err == nil; i++ {
		textures[i], err = m.NewTexture(resmgr.TextureDesc{Name: "tile", Format: pixel.RGBA8, Width: 256, Height: 256, Levels: resmgr.AllLevels, Evictable: true}, nil)
		if errors.Is(err, resmgr.ErrOverBudget) && os.Getenv("TEST_RETRY") != "" {
			time.Sleep(10 * time.Millisecond)
			i, err = i-1, nil
		}
	}
	frame := func() error {
		err := m.BeginFrame()
		for i := 0; i < len(textures) && err == nil; i++ {
			_, err = m.UseTexture(textures[i])
		}
		return errors.Join(err, m.EndFrame())
	}
	lines := make(chan string)
	go func() {
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			lines <- in.Text()
		}
		close(lines)
	}()
	var ticks <-chan time.Time
	for answer := true; err == nil; {
		if answer {
			fmt.Println("ok")
		}
		select {
		case <-ticks:
			answer, err = false, frame()
		case line := <-lines:
			switch answer = true; line {
			case "run":
				ticks = time.Tick(10 * time.Millisecond)
			case "pause":
				ticks = nil
			case "frame":
				err = frame()
			case "focus":
				err = m.SetSharingPriority(2)
			case "leak":
				for i := 0; i < 500 && err == nil; i++ {
					_, err = m.NewBuffer(resmgr.BufferDesc{Name: "last", Size: 256, Usage: resmgr.Vertex}, nil)
				}
				err = errors.Join(err, frame())
			default:
				return nil
			}
		}
	}
	return err
}

type process struct {
	*exec.Cmd
	tb  testing.TB
	in  io.Writer
	out *bufio.Scanner
}

// newSocket is shorter than a path in tb.TempDir, which may be too long for one.
func newSocket(tb testing.TB) string {
	dir, err := os.MkdirTemp("", "resmgr")
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, "s")
}

func start(tb testing.TB, socket, role string, env ...string) *process {
	tb.Helper()
	p := launch(tb, socket, role, env...)
	p.expectOK()
	return p
}

func launch(tb testing.TB, socket, role string, env ...string) *process {
	tb.Helper()
	p := &process{Cmd: exec.Command(os.Args[0]), tb: tb}
	p.Env, p.Stderr = append(append(os.Environ(), "TEST_ROLE="+role, "RESMGR_SOCKET="+socket, "TEST_CAPACITY="+strconv.Itoa(poolSize)), env...), os.Stderr
	in, err := p.StdinPipe()
	must(tb, err)
	out, err := p.StdoutPipe()
	must(tb, errors.Join(err, p.Start()))
	p.in, p.out = in, bufio.NewScanner(out)
	tb.Cleanup(p.kill)
	return p
}

func (p *process) kill() { _, _ = p.Process.Kill(), p.Wait() }

func (p *process) expectOK() {
	p.tb.Helper()
	defer time.AfterFunc(patience, func() { _ = p.Process.Kill() }).Stop()
	if !p.out.Scan() || p.out.Text() != "ok" {
		p.tb.Fatalf("a process says %q", p.out.Text())
	}
}

func tell(line string, all ...*process) {
	for _, p := range all {
		fmt.Fprintln(p.in, line)
	}
	for _, p := range all {
		p.tb.Helper()
		p.expectOK()
	}
}

func serve(tb testing.TB, config daemon.Config) *daemon.Daemon {
	d, err := daemon.Listen(config)
	must(tb, err)
	go func() { _ = d.Serve() }()
	tb.Cleanup(func() { _ = d.Close() })
	return d
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// status also checks what must hold at every moment.
func status(tb testing.TB, socket string) *wire.Status {
	tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s, err := daemon.FetchStatus(ctx, socket)
	must(tb, err)
	for _, p := range s.Pools {
		if p.Leased+p.Awaited > p.Capacity {
			tb.Fatalf("leases exceed the pool: %+v", s)
		}
	}
	return s
}

func until(tb testing.TB, socket, what string, done func(*wire.Status) bool) *wire.Status {
	tb.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		if s := status(tb, socket); done(s) {
			return s
		} else if time.Now().After(deadline) {
			tb.Fatalf("waited in vain for %s: %+v", what, s)
		}
	}
}

// leases is true once the clients have these many MiB, and keep within them.
func leases(want ...uint64) func(*wire.Status) bool {
	return func(s *wire.Status) bool {
		ok := len(s.Clients) == len(want)
		for i := 0; ok && i < len(want); i++ {
			c := s.Clients[i]
			ok = c.Lease == want[i]*mib && c.State != wire.Shrinking
		}
		return ok
	}
}
