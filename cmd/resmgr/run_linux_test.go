package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
)

// runHome is a folder with the program ./play in it, and a cache that the interposers are built into.
type runHome struct {
	*testing.T
	dir string
	env []string
}

func (h runHome) command(line string) (cmd *exec.Cmd, stdout, stderr *transcript) {
	cmd, stdout, stderr = exec.CommandContext(h.Context(), "resmgr", strings.Fields("run "+line)...), new(transcript), new(transcript)
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.dir, stdout, stderr
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "XDG_RUNTIME_DIR="+h.dir, "XDG_CACHE_HOME="+filepath.Join(h.dir, "a cache"), "CC=")
	cmd.Env = append(cmd.Env, h.env...)
	return cmd, stdout, stderr
}

// want runs to the end, which must be as state says, with standard error matching a pattern. It returns standard output.
func (h runHome) want(state, pattern, line string) string {
	h.Helper()
	cmd, stdout, stderr := h.command(line)
	if err := cmd.Run(); cmd.ProcessState == nil {
		h.Fatal(err)
	}
	if cmd.ProcessState.String() != state || !regexp.MustCompile(pattern).MatchString(stderr.String()) {
		h.Errorf("run %s: %v, want %s and %q in:\n%s", line, cmd.ProcessState, state, pattern, stderr)
	}
	return stdout.String()
}

func (h runHome) write(name, content string, mode os.FileMode) {
	succeed(h.T, os.WriteFile(filepath.Join(h.dir, name), []byte(content), mode))
}

func (h runHome) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(h.dir, name))
	return string(data)
}

// waiting starts a run whose program waits at its step "read", until its input is closed.
func (h runHome) waiting(line string) (cmd *exec.Cmd, input io.Closer, stdout, stderr *transcript) {
	cmd, stdout, stderr = h.command(line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	r, w, err := os.Pipe()
	succeed(h.T, err)
	defer r.Close()
	h.Cleanup(func() { w.Close() })
	cmd.Stdin = r
	succeed(h.T, cmd.Start())
	await(h.T, stdout.String, "say")
	return cmd, w, stdout, stderr
}

func TestRun(t *testing.T) {
	needVulkan(t)
	dir, err := os.MkdirTemp("", "resmgr")
	succeed(t, err)
	defer os.RemoveAll(dir)
	source := filepath.Join(testenv.Root(), "internal", "interpose", "testdata", "vkplay.c")
	if out, err := exec.Command("gcc", "-g", "-pthread", "-o", filepath.Join(dir, "play"), source, "-lvulkan").CombinedOutput(); err != nil {
		testenv.Missing(t, "gcc and Vulkan's headers", fmt.Errorf("%w: %s", err, out))
	}
	runHome{T: t, dir: dir}.write("64.toml", "name = \"small\"\n[vram]\nlimit = \"64 MiB\"\n", 0o666)
	for _, c := range []struct {
		name string
		test func(runHome)
	}{
		{"compiler", runHome.compiler}, {"bad input", runHome.badInput}, {"status", runHome.statuses}, {"files", runHome.files},
		{"signals", runHome.signals}, {"terminal", runHome.terminal}, {"watcher gone", runHome.watcherGone}, {"daemon", runHome.daemon},
		{"perfetto", runHome.perfetto},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(runHome{T: t, dir: dir}) })
	}
}

func (h runHome) compiler() {
	bare := h
	bare.env = []string{"PATH=/nowhere", "XDG_CACHE_HOME=" + h.TempDir()}
	bare.want("exit status 2", "need a C compiler once, and there is none on PATH", "./play say")
	bare.env = []string{"CC=nocc", "XDG_CACHE_HOME=" + h.TempDir()}
	bare.want("exit status 2", `CC names "nocc"`, "./play say")
	bare.env = []string{"XDG_CACHE_HOME=", "HOME=/proc/none"}
	bare.want("exit status 0", "No leaks", "./play open close")
	h.want("exit status 0", "No leaks", "./play open close")
	bare.env = []string{"PATH=/nowhere"}
	bare.want("exit status 0", "No leaks", "./play open close")
}

func (h runHome) badInput() {
	h.write("data", "", 0o666)
	h.write("script", "#!/nowhere\n", 0o777)
	h.write("old.json", "old", 0o666)
	for line, pattern := range map[string]string{
		"":                                  "name the program",
		"--report old.json -- nothing-such": "cannot run nothing-such: there is no such program on PATH",
		"--report new.json -- ./nothing":    "no such file",
		"play":                              `did you mean \./play`,
		"./data":                            "not executable",
		"./script":                          "interpreter",
		"/":                                 "folder",
		"--enforce ./play say":              "needs a --profile",
		"--priority 0 ./play say":           `--priority: "0" is not a whole number from 1 to 1000`,
		"--minimum lots ./play say":         `--minimum: size "lots"`,
		"--minimum 9PiB ./play say":         "more than any GPU has",
		"--fail-on leaks ./play say":        `did you mean "leak"`,
		"--format pprof ./play say":         "binary",
		"--profile swich ./play say":        "switch",
		"--suppress none ./play say":        "none",
		"--report no/r.json ./play say":     "--report: .*no such file",
		"--trace x --report x ./play say":   "one file",
	} {
		if out := h.want("exit status 2", pattern, line); out != "" {
			h.Errorf("%s: the program ran", line)
		}
	}
	if _, err := os.Stat(filepath.Join(h.dir, "new.json")); h.read("old.json") != "old" || err == nil {
		h.Error("a run that did not start has changed its report's file")
	}
	h.want("exit status 0", "^warning: ./play used neither Vulkan nor OpenGL", "--report old.json ./play say")
	if h.read("old.json") != "" {
		h.Error("an earlier report stands for a run that has none")
	}
	h.want("exit status 2", "cannot judge", "--fail-on leak ./play say")
}

func (h runHome) statuses() {
	h.want("exit status 0", "5 leaks", "./play open leak close")
	h.want("exit status 1", "5 leaks", "--fail-on leak,budget ./play open leak close")
	h.want("exit status 7", "5 leaks", "--fail-on leak ./play open leak close exit=7")
	h.want("exit status 0", "alive at exit", "--fail-on leak,budget ./play open leak")
	h.want("exit status 1", "alive at exit", "-q --fail-on alive ./play open leak")
	h.want("exit status 0", "^$", "-q --profile 64.toml --fail-on leak,budget ./play open take=64 give close")
	h.want("exit status 1", `^resmgr: budget "vram" is over by 1.0 MiB`, "-q --profile 64.toml --fail-on budget ./play open take=65 give close")
	if out := h.want("exit status 1", `128.0 MiB +refused +vkAllocateMemory: vram had 64.0 MiB left\n.*vkplay.c`, "-q --profile 64.toml --enforce --fail-on budget ./play open take=128 close"); out != "128 MiB: -2\n" {
		h.Errorf("it printed %q", out)
	}
	h.write("known", "vkplay.c\n", 0o666)
	h.want("exit status 0", "No leaks\n5 objects suppressed", "--suppress known --fail-on leak ./play open leak close")
	h.want("signal: killed", `by signal 9 (?s:.*)vkplay.c:\d+ \(leak\)`, "./play open leak raise=9")
	h.want("signal: segmentation fault", `by signal 11 (?s:.*)\(main\)\n(?s:.*)pools and pipelines\n$`, "./play open leak raise=11")
	h.want("exit status 2", "no space", "--report /dev/full ./play open close")

	r, unread, err := os.Pipe()
	succeed(h.T, err)
	r.Close()
	defer unread.Close()
	for line, want := range map[string]int{"./play open close": 0, "./play open exit=7": 7, "--fail-on leak ./play open leak close": 1} {
		cmd, _, _ := h.command(line)
		cmd.Stderr = unread
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
			h.Errorf("%s, with nobody reading: %v, want %d", line, err, want)
		}
	}
}

func (h runHome) files() {
	for name, begins := range map[string]string{"r.json": "{", "r": "{", "r.txt": "Program", "r.html": "<!", "r.csv": "name", "r.pprof": "\x1f\x8b"} {
		h.write(name, strings.Repeat("old ", 1<<18), 0o666)
		h.want("exit status 0", "5 leaks", "--trace t --report "+name+" ./play open leak close")
		if got := h.read(name); !strings.HasPrefix(got, begins) || strings.HasSuffix(got, "old ") {
			h.Errorf("%s begins %.20q", name, got)
		}
	}
	h.want("exit status 0", `^\{\n(?s:.*)\}\n$`, "--format json ./play open leak close")
	for _, name := range []string{"r.json", "t"} {
		if s, err := reportfile.Open(filepath.Join(h.dir, name)); err != nil || len(s.Leaks) != 3 || len(s.Resources) != 5 {
			h.Errorf("%s: %v, %+v", name, err, s)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(h.dir, "resmgr-run-*")); len(left) > 0 {
		h.Errorf("runs have left %q", left)
	}
}

func (h runHome) signals() {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGUSR1} {
		if signal.Ignored(sig) { // as under nohup, and the program would inherit that
			continue
		}
		cmd, _, _, stderr := h.waiting("./play open leak say read")
		succeed(h.T, cmd.Process.Signal(sig))
		exit, _ := errors.AsType[*exec.ExitError](cmd.Wait())
		if exit == nil || exit.Sys().(syscall.WaitStatus).Signal() != sig || !strings.Contains(stderr.String(), "(leak)") {
			h.Errorf("%v: %v\n%s", sig, exit, stderr)
		}
	}
	// What the shell ignores or has opened, the program does too.
	cmd, stdout, _ := h.command("")
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `trap "" HUP; resmgr run sh -c './play raise=1 say >&7' 7>&1`}
	if err := cmd.Run(); err != nil || stdout.String() != "say\n" {
		h.Errorf("%v, %q", err, stdout)
	}
}

// Each signal reaches the program once: from the keyboard, sent to its group, or sent to resmgr alone.
func (h runHome) terminal() {
	for name, send := range map[string]func(keyboard *os.File, pid int) error{
		"keyboard": func(keyboard *os.File, _ int) error { _, err := keyboard.WriteString("\x03"); return err },
		"alone":    func(_ *os.File, pid int) error { return syscall.Kill(pid, syscall.SIGINT) },
		"group":    func(_ *os.File, pid int) error { return syscall.Kill(-pid, syscall.SIGTERM) },
	} {
		keyboard, tty := terminal(h.T)
		cmd, _, stderr := h.command("./play count-signals")
		cmd.Stdin, cmd.Stdout, cmd.SysProcAttr = tty, tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
		succeed(h.T, cmd.Start())
		screen := new(transcript)
		go func() { _, _ = io.Copy(screen, keyboard) }()
		await(h.T, screen.String, "on a terminal")
		succeed(h.T, send(keyboard, cmd.Process.Pid))
		await(h.T, screen.String, "signal")
		// Signals are passed on in order, so this one follows any that is passed on in error.
		succeed(h.T, cmd.Process.Signal(syscall.SIGALRM))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 41 {
			h.Errorf("%s: want 41 for one signal: %v\n%s", name, cmd.ProcessState, stderr)
		}
	}
}

// The program makes more events than its ring holds, and asks questions, while nobody listens.
func (h runHome) watcherGone() {
	const steps = "--profile 64.toml --enforce --fail-on leak ./play open take=1 say read take=2 give churn=12000 take=3 give close say-end"
	cmd, input, stdout, _ := h.waiting(steps)
	succeed(h.T, cmd.Process.Kill())
	input.Close()
	await(h.T, stdout.String, "3 MiB: 0\nsay-end")
	_ = cmd.Wait()
	left, _ := filepath.Glob(filepath.Join(h.dir, "resmgr-run-*", "*", "*", "*.json"))
	if len(left) != 1 {
		h.Fatalf("the killed run has left %q", left)
	}
	succeed(h.T, os.Chtimes(left[0], time.Time{}, time.Now().Add(-time.Hour)))

	cmd, input, stdout, stderr := h.waiting(steps)
	if _, err := os.Stat(left[0]); err == nil {
		h.Error("the next run has not removed its folder")
	}
	succeed(h.T, cmd.Process.Signal(syscall.SIGSTOP))
	input.Close()
	await(h.T, stdout.String, "3 MiB: 0\nsay-end")
	succeed(h.T, cmd.Process.Signal(syscall.SIGCONT))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "resmgr had stalled") || strings.Contains(stderr.String(), "No leaks") {
		h.Errorf("%v\n%s", cmd.ProcessState, stderr)
	}
}

func (h runHome) daemon() {
	home := daemonHome{h.T, h.dir, filepath.Join(h.dir, "resmgr.sock")}
	cmd, input, _, _ := h.waiting("./play open leak take=8 say read close")
	home.daemon()
	await(h.T, home.status("json"), `(?s)"clients": \[.*"name": "play".*"used": 12582912.*"resources": 6`)
	input.Close()
	succeed(h.T, cmd.Wait())
	await(h.T, home.status("json"), `(?s)"how": "closed".*"leaks": 6,\s*"leaked_bytes": 12582912`)
	kept, _ := filepath.Glob(filepath.Join(h.dir, "resmgr", "*", "*play*"))
	var out bytes.Buffer
	if len(kept) != 1 || run([]string{"report", kept[0]}, &out, &out) != 0 || !strings.Contains(out.String(), "(leak)") {
		h.Errorf("kept %q:\n%s", kept, &out)
	}

	// A flag outranks its variable, and with a daemon --enforce needs no profile.
	claiming := h
	claiming.env = []string{"RESMGR_NAME=baker", "RESMGR_PRIORITY=7", "RESMGR_MINIMUM=1 MiB"}
	cmd, input, _, _ = claiming.waiting("--enforce --priority 3 ./play open take=8 say read give close")
	await(h.T, home.status("json"), `(?s)"clients": \[.*"name": "baker".*"priority": 3,.*"used": 8388608.*"minimum": 1048576`)
	input.Close()
	succeed(h.T, cmd.Wait())
	// The program has each once, for a Manager of its own.
	got := claiming.want("exit status 0", "", "--minimum= --name editor printenv RESMGR_NAME RESMGR_PRIORITY RESMGR_MINIMUM")
	if got != "editor\n7\n\n" {
		h.Errorf("the program's variables are %q", got)
	}
	claiming.env = []string{"RESMGR_PRIORITY=high"}
	claiming.want("exit status 2", `RESMGR_PRIORITY: "high"`, "./play say")

	// A program with a lease of its own counts once, and so does its minimum.
	cmd, input, _, _ = h.waiting("--enforce --minimum 4096 sharer")
	var status wire.Status
	await(h.T, func() string {
		succeed(h.T, json.Unmarshal([]byte(home.status("json")()), &status))
		var seen []string
		for _, c := range status.Clients {
			seen = append(seen, fmt.Sprintf("%s: uses %t, has the buffer %t, keeps %d", c.Name, c.Used+c.Lease > 0, c.Resources > 0, c.Minimum))
		}
		slices.Sort(seen)
		return strings.Join(seen, "; ")
	}, "itself: uses true.*keeps 4096; sharer: uses false, has the buffer true, keeps 0")
	input.Close()
	succeed(h.T, cmd.Wait())
}
