package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	library "github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// transcript is what a process has written so far.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, p...)
	return len(p), nil
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.text)
}

// await returns the first match of a pattern, once there is one.
func await(t *testing.T, read func() string, pattern string) string {
	t.Helper()
	re := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		got := read()
		if match := re.FindString(got); match != "" {
			return match
		}
		if time.Now().After(deadline) {
			t.Fatalf("no %q in:\n%s", pattern, got)
		}
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// daemonHome is a folder for daemons to run in.
type daemonHome struct {
	*testing.T
	dir, socket string
}

func newDaemonHome(t *testing.T) daemonHome {
	t.Parallel()
	dir, err := os.MkdirTemp("", "resmgr") // short, as a socket's path must be
	succeed(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return daemonHome{t, dir, filepath.Join(dir, "s")}
}

func (h daemonHome) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.Context(), "resmgr", append(args, "--socket", h.socket)...)
	cmd.Dir, cmd.Env = h.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0", "TERM=xterm", "XDG_STATE_HOME="+h.dir)
	return cmd
}

func (h daemonHome) daemon(args ...string) (*exec.Cmd, *transcript) {
	cmd, log := h.command(append([]string{"daemon"}, args...)...), new(transcript)
	cmd.Stderr = log
	succeed(h.T, cmd.Start())
	h.Cleanup(func() { _ = cmd.Wait() })
	await(h.T, func() string { return h.status("json")() + log.String() }, `"pid": `+strconv.Itoa(cmd.Process.Pid))
	return cmd, log
}

func (h daemonHome) status(format string) func() string {
	return func() string {
		var out bytes.Buffer
		run([]string{"status", "--socket", h.socket, "--format", format}, &out, &out)
		return out.String()
	}
}

// join starts a client that runs frames until the test ends.
func (h daemonHome) join(name string) {
	dev, err := sim.Open(sim.Options{})
	succeed(h.T, err)
	m, err := library.New(dev, library.Options{Sharing: &library.Sharing{Socket: h.socket, Name: name, Priority: 3}})
	succeed(h.T, err)
	var frames sync.WaitGroup
	frames.Go(func() {
		for h.Context().Err() == nil && m.BeginFrame() == nil && m.EndFrame() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	})
	h.Cleanup(func() {
		frames.Wait()
		succeed(h.T, m.Close())
		succeed(h.T, dev.Close())
	})
}

func TestDaemonServesReloadsAndStops(t *testing.T) {
	h := newDaemonHome(t)
	setLimit := func(limit string) {
		succeed(t, os.WriteFile(filepath.Join(h.dir, "p.toml"), []byte("name = \"p\"\n[vram]\nlimit = \""+limit+"\"\n"), 0o666))
	}
	setLimit("64 MiB")
	cmd, log := h.daemon("--profile", "p.toml", "--listen", "0", "--log-format", "json")
	h.join("game")
	await(t, h.status("text"), `of 64.0 MiB leased to 1 client.*\n.*\n +`+strconv.Itoa(os.Getpid())+` +3 .* game\n`)

	resp, err := http.Get(await(t, log.String, `http://127\.0\.0\.1:\d+/`) + "metrics")
	succeed(t, err)
	defer resp.Body.Close()
	metrics, err := io.ReadAll(resp.Body)
	succeed(t, err)
	if !regexp.MustCompile(`resmgr_client_priority{.*name="game".*} 3`).Match(metrics) {
		t.Errorf("the client is not in:\n%s", metrics)
	}

	second := h.command("daemon")
	if out, _ := second.CombinedOutput(); second.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte(h.socket)) {
		t.Errorf("a second daemon: %v: %s", second.ProcessState, out)
	}

	setLimit("96 MiB")
	succeed(t, cmd.Process.Signal(syscall.SIGHUP))
	await(t, h.status("text"), "of 96.0 MiB leased")
	setLimit("plenty")
	succeed(t, cmd.Process.Signal(syscall.SIGHUP))
	await(t, log.String, `"ERROR".*reload failed.*plenty`)
	var status wire.Status
	succeed(t, json.Unmarshal([]byte(h.status("json")()), &status))
	if status.Capacity != 96<<20 || status.Counters.Reloads != 1 {
		t.Errorf("after a bad profile: %+v", status)
	}

	succeed(t, cmd.Process.Signal(syscall.SIGTERM))
	succeed(t, cmd.Wait())
	if _, err := os.Stat(h.socket); err == nil {
		t.Error("the socket is still there")
	}
	for line := range strings.Lines(log.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("the log has %q", line)
		}
	}
}

// terminal opens a pseudo-terminal, and returns its two ends.
func terminal(t *testing.T) (keyboard, tty *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	succeed(t, err)
	succeed(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	succeed(t, err)
	tty, err = os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	succeed(t, err)
	t.Cleanup(func() { tty.Close(); keyboard.Close() })
	return keyboard, tty
}

func TestTopFollowsDaemonsAndRestoresTheTerminal(t *testing.T) {
	for _, end := range []string{"q", "SIGTERM"} {
		t.Run(end, func(t *testing.T) {
			h := newDaemonHome(t)
			keyboard, tty := terminal(t)
			before, err := unix.IoctlGetTermios(int(tty.Fd()), unix.TCGETS)
			succeed(t, err)
			top, screen := h.command("top", "--interval", "50ms"), new(transcript)
			top.Stdin, top.Stdout, top.Stderr = tty, tty, tty
			go func() { _, _ = io.Copy(screen, keyboard) }()
			succeed(t, top.Start())
			await(t, screen.String, "no daemon is running")
			for range 2 {
				daemon, _ := h.daemon()
				await(t, screen.String, "daemon "+strconv.Itoa(daemon.Process.Pid)+",")
				succeed(t, daemon.Process.Signal(os.Interrupt))
				succeed(t, daemon.Wait())
				await(t, screen.String, "(?s)daemon "+strconv.Itoa(daemon.Process.Pid)+",.*no daemon is running")
			}
			succeed(t, unix.IoctlSetWinsize(int(tty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 5, Col: 15}))
			await(t, screen.String, "resmgr top: ret[\x1b\r]")
			if end == "q" {
				_, err = keyboard.WriteString("q")
			} else {
				err = top.Process.Signal(syscall.SIGTERM)
			}
			succeed(t, err)
			succeed(t, top.Wait())
			await(t, screen.String, `\[\?25h.\[\?1049l$`)
			if after, err := unix.IoctlGetTermios(int(tty.Fd()), unix.TCGETS); err != nil || *after != *before {
				t.Errorf("the terminal was %+v, and is %+v (%v)", before, after, err)
			}
		})
	}
}
