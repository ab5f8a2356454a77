//go:build linux

package interpose_test

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/report"
)

// sharedPool is a daemon with a pool of 64 MiB, and the tally of what its programs hold.
type sharedPool struct {
	*testing.T
	*daemon.Daemon
	dir string
}

func newSharedPool(t *testing.T) *sharedPool {
	dir, err := os.MkdirTemp(scratch, "") // a socket's path must be short
	check(t, err)
	p := &sharedPool{T: t, dir: dir}
	check(t, os.WriteFile(filepath.Join(dir, "tally"), make([]byte, 16), 0o600))
	p.serve()
	return p
}

func (p *sharedPool) socket() string { return filepath.Join(p.dir, "socket") }

func (p *sharedPool) serve() { p.serveOf(64 * mib) }

func (p *sharedPool) serveOf(capacity uint64) {
	d, err := daemon.Listen(daemon.Config{Socket: p.socket(), Capacity: capacity, ReportDir: p.dir, Log: slog.New(slog.DiscardHandler)})
	check(p, err)
	go func() { _ = d.Serve() }() // a failure shows in the clients
	p.Daemon = d
	p.Cleanup(func() { d.Close() })
}

// mostHeld returns the most MiB that the programs have held at one instant, by their own count.
func (p *sharedPool) mostHeld() uint64 {
	return binary.NativeEndian.Uint64([]byte(contents(p, filepath.Join(p.dir, "tally")))[8:])
}

func (p *sharedPool) await(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("still waiting until %s: %+v", what, p.Status().Clients)
		}
	}
}

func (p *sharedPool) client(name string) wire.ClientStatus {
	for _, c := range p.Status().Clients {
		if c.Name == name {
			return c
		}
	}
	return wire.ClientStatus{}
}

// tenant is a program that runs in a pool until it is told to exit.
type tenant struct {
	pool *sharedPool
	path string // of its output
	exit func() *report.Snapshot
}

func (p *sharedPool) start(opt interpose.Options, command ...string) *tenant {
	dir := p.TempDir()
	input, end, err := os.Pipe()
	check(p, err)
	output, err := os.Create(filepath.Join(dir, "output"))
	check(p, err)
	opt.Command, opt.Library, opt.Socket, opt.Stdin, opt.Stdout, opt.Stderr = command, plain.library(p), p.socket(), input, output, output
	opt.Env = slices.Concat(os.Environ(), []string{validation, "XDG_RUNTIME_DIR=" + dir}, opt.Env)
	opt.Warn = func(message string) { fmt.Fprintln(output, "warning:", message) }
	var (
		running sync.WaitGroup
		result  *interpose.Result
	)
	running.Go(func() { result, err = interpose.Run(p.Context(), opt) })
	t := &tenant{pool: p, path: output.Name()}
	t.exit = sync.OnceValue(func() *report.Snapshot {
		end.Close()
		running.Wait()
		input.Close()
		output.Close()
		check(p, err)
		// What is left is from validation, or the program's own checks.
		rest := regexp.MustCompile(`(?m)^(holds \d+|process \d+|refused|\d+ MiB: .*|heap .*|say|warning: a minimum .*)\n`).ReplaceAllString(t.output(), "")
		if result.Status != 0 || rest != "" {
			p.Errorf("status %d:\n%s", result.Status, rest)
		}
		return result.Report
	})
	p.Cleanup(func() { t.exit() })
	return t
}

func (p *sharedPool) vklease(opt interpose.Options, mode string, chunkMiB int) *tenant {
	need(p, "vulkaninfo")
	return p.start(opt, fixture(p, "vklease", "-lvulkan"), mode, strconv.Itoa(chunkMiB), filepath.Join(p.dir, "tally"))
}

func (t *tenant) output() string { return contents(t.pool, t.path) }

// last returns the number that the program has last printed after a word, or -1.
func (t *tenant) last(word string) int {
	all := regexp.MustCompile(word+` (\d+)\n`).FindAllStringSubmatch(t.output(), -1)
	if len(all) == 0 {
		return -1
	}
	n, _ := strconv.Atoi(all[len(all)-1][1]) // it is digits
	return n
}

func (t *tenant) awaitHolding(mib int) {
	t.pool.Helper()
	t.pool.await(fmt.Sprintf("a program holds %d MiB", mib), func() bool { return t.last("holds") == mib })
}

// A follower takes chunks of 2 MiB up to 90% of its budget: 56 of 64, 42 of 48, 28 of 32, and 14 of 16.
func TestAFollowerGivesWayAndGrowsBack(t *testing.T) {
	for _, enforce := range []bool{false, true} {
		t.Run(fmt.Sprint("enforce=", enforce), func(t *testing.T) {
			p := newSharedPool(t)
			game := p.vklease(interpose.Options{Enforce: enforce, Claim: interpose.Claim{Name: "game"}}, "follow", 2)
			game.awaitHolding(56)
			editor := p.vklease(interpose.Options{Enforce: enforce, Claim: interpose.Claim{Name: "editor", Priority: 3}}, "follow", 2)
			game.awaitHolding(14)
			editor.awaitHolding(42)
			if g, e := p.client("game"), p.client("editor"); g.Target/mib != 16 || e.Target/mib < 47 || e.Priority != 3 {
				t.Errorf("%+v\n%+v", g, e)
			}
			editor.exit()
			game.awaitHolding(56)
			if game.exit(); p.mostHeld() > 64 {
				t.Errorf("they held %d MiB", p.mostHeld())
			}
			p.await("both have closed", func() bool { return p.Status().Counters.Closed == 2 })
		})
	}
}

func TestAReaderLeavesOthersWhatItDoesNotUse(t *testing.T) {
	p := newSharedPool(t)
	p.start(interpose.Options{Claim: interpose.Claim{Priority: 9}}, vkplay(t), "open", "take=1", "heap", "say", "read", "give", "close")
	p.await("the reader has the pool", func() bool { return p.client("vkplay").Lease == 64*mib })
	game := p.vklease(interpose.Options{}, "follow", 2)
	p.await("the follower has most of it", func() bool { return game.last("holds") >= 44 })
}

func TestAMinimumIsKeptFromAHigherPriority(t *testing.T) {
	p := newSharedPool(t)
	game := p.vklease(interpose.Options{Claim: interpose.Claim{Minimum: 32 * mib}}, "follow", 2)
	game.awaitHolding(56)
	editor := p.vklease(interpose.Options{Claim: interpose.Claim{Priority: 100, Minimum: 48 * mib}}, "follow", 2)
	editor.awaitHolding(28)
	game.awaitHolding(28)
	if !strings.Contains(editor.output(), "warning: a minimum of 48.0 MiB cannot be met") {
		t.Error(editor.output())
	}
}

func TestGreedyProgramsNeverHoldMoreThanThePool(t *testing.T) {
	p := newSharedPool(t)
	var greedy []*tenant
	for range 3 {
		greedy = append(greedy, p.vklease(interpose.Options{Enforce: true}, "greedy", 4))
	}
	struggle := func() {
		for _, g := range greedy {
			before := len(g.output())
			p.await("each has had memory, and been refused", func() bool {
				since := g.output()[before:]
				return strings.Count(since, "refused") >= 4 && strings.Count(since, "holds") >= 4
			})
		}
	}
	struggle()
	check(t, p.Close())
	struggle()
	p.serve()
	p.await("all have rejoined", func() bool { return len(p.Status().Clients) == 3 })
	struggle()
	for _, g := range greedy {
		s := g.exit()
		if i := slices.IndexFunc(s.Findings, func(f report.Finding) bool { return f.Kind == report.Refused }); i < 0 || !strings.HasPrefix(s.Findings[i].Detail, "the lease had ") {
			t.Errorf("findings: %+v", s.Findings)
		}
	}
	if most := p.mostHeld(); most > 64 || most < 40 {
		t.Errorf("they held %d MiB of 64", most)
	}
}

func TestALeaseGrowsForWhatFitsThePool(t *testing.T) {
	p := newSharedPool(t)
	o := plain.play(t, interpose.Options{Enforce: true, Socket: p.socket(), Env: []string{validation}}, "open take=65 take=64 give take=40 heap take=25 give close")
	if o.ok(t); !regexp.MustCompile(`^65 MiB: -2\n64 MiB: 0\n40 MiB: 0\nheap \d+ \d+ budget 64 usage 40\n25 MiB: -2\n`).MatchString(o.stdout) {
		t.Error(o.stdout)
	}
}

func TestAFollowerOutlastsItsDaemon(t *testing.T) {
	p := newSharedPool(t)
	game := p.vklease(interpose.Options{Enforce: true}, "follow", 2)
	game.awaitHolding(56)
	check(t, p.Close())
	p.serve()
	editor := p.vklease(interpose.Options{Enforce: true}, "follow", 2)
	game.awaitHolding(28)
	editor.awaitHolding(28)
	check(t, p.Close())
	if game.exit(); editor.exit().Run.Refused > 1 || p.mostHeld() > 64 {
		t.Errorf("they held %d MiB", p.mostHeld())
	}
}

func TestStatusShowsTheProgramThatUsesTheGPU(t *testing.T) {
	p := newSharedPool(t)
	// The second takes more than the pool, and is not one that could shrink.
	script := `exec 3<&0; "$0" follow 1 "$2" </dev/null >/dev/null; "$1" open take=80 say read give close <&3 & echo process $!; wait`
	run := p.start(interpose.Options{}, "sh", "-c", script, fixture(t, "vklease", "-lvulkan"), vkplay(t), filepath.Join(p.dir, "tally"))
	p.await("the program is shown", func() bool { return p.client("vkplay").Used == 80*mib })
	pid := run.last("process")
	if c := p.client("vkplay"); c.PID != pid || c.State != wire.Running || len(p.Status().Clients) != 1 {
		t.Errorf("process %d: %+v", pid, p.Status().Clients)
	}
	run.exit()
	p.await("it has left", func() bool { return len(p.Status().Departures) > 0 })
	if left := p.Status().Departures; len(left) != 1 || left[0].Name != "vkplay" || left[0].PID != pid || left[0].How != wire.Closed {
		t.Errorf("process %d: %+v", pid, left)
	}
}

func TestReportedHeapsAreThoseShownToTheProgram(t *testing.T) {
	for _, enforce := range []bool{false, true} {
		o := plain.play(t, interpose.Options{Profile: limited(64 * mib), Enforce: enforce}, "open heap tidy close")
		size := o.ok(t).Heaps[0].Size
		if !strings.HasPrefix(o.stdout, fmt.Sprintf("heap %d ", size/mib)) || (size == 64*mib) != enforce {
			t.Errorf("enforced: %v; a heap of %d bytes; the program saw %s", enforce, size, o.stdout)
		}
	}
}
