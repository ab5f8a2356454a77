package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// stage starts, steers and kills the clients.
type stage struct {
	daemon   *daemon.Daemon
	programs map[string]*program
}

type program struct {
	cmd      *exec.Cmd
	input    io.WriteCloser
	priority int
}

func (s *stage) play(ctx context.Context) error {
	for _, step := range []struct {
		title, name string
		do          func(name string) error
	}{
		{"The editor starts, and is lent the pool.", "editor", s.start},
		{"The game starts, and the editor evicts to make room.", "game", s.start},
		{"The baker starts.", "baker", s.start},
		{"The game takes the focus, and a priority of 2.", "game", s.focus},
		{"The baker is killed, and its lease returns.", "baker", s.kill},
	} {
		fmt.Printf("\n%s\n", step.title)
		if err := step.do(step.name); err != nil {
			return err
		}
		if err := s.showWhenSettled(ctx); err != nil {
			return err
		}
		if err := sleep(ctx, *pause); err != nil {
			return err
		}
	}
	for _, d := range s.daemon.Status().Departures {
		fmt.Printf("\nThe %s %s holding %s, which its report lists.\n", d.Name, d.How, bytesize.Format(d.LeakedBytes))
	}
	return nil
}

func (s *stage) start(name string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "--client", name, "--device", *deviceName, fmt.Sprint("--validate=", *validate))
	cmd.Env = append(os.Environ(), "RESMGR_SOCKET="+*socket, "RESMGR_NAME=", "RESMGR_PRIORITY=", "RESMGR_MINIMUM=")
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.programs[name] = &program{cmd, input, 1}
	return nil
}

func (s *stage) focus(name string) error {
	p := s.programs[name]
	p.priority = 2
	_, err := fmt.Fprintln(p.input, p.priority)
	return err
}

func (s *stage) kill(name string) error {
	p := s.programs[name]
	if err := p.cmd.Process.Kill(); err != nil {
		return err
	}
	delete(s.programs, name)
	_ = p.cmd.Wait() // it says only that the process was killed
	return nil
}

// clear has the remaining clients close, and waits for them.
func (s *stage) clear() (err error) {
	for name, p := range s.programs {
		if failure := errors.Join(p.input.Close(), p.cmd.Wait()); failure != nil {
			err = errors.Join(err, fmt.Errorf("the %s: %w", name, failure))
		}
	}
	return err
}

func (s *stage) showWhenSettled(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 30*time.Second, errors.New("the shares did not settle"))
	defer cancel()
	var err error
	status := s.daemon.Status()
	for ; err == nil && !s.settled(status); status = s.daemon.Status() {
		err = sleep(ctx, 20*time.Millisecond)
	}
	const cells = 32
	for _, c := range status.Clients {
		lease := min(int((c.Lease*cells+pool/2)/pool), cells)
		used := min(int((c.Used*cells+pool/2)/pool), lease)
		fmt.Printf("  %-6s  priority %d  %s%s%s  lease %s, used %s\n", c.Name, c.Priority,
			strings.Repeat("█", used), strings.Repeat("▒", lease-used), strings.Repeat("·", cells-lease),
			bytesize.Format(c.Lease), bytesize.Format(c.Used))
	}
	return err
}

// settled tells whether each program has its fair share, and has put it to use.
func (s *stage) settled(status *wire.Status) bool {
	weights := 0
	for _, p := range s.programs {
		weights += p.priority
	}
	for _, c := range status.Clients {
		p := s.programs[c.Name]
		if p == nil {
			return false
		}
		const slack = pool / 50
		if fair := uint64(pool * p.priority / weights); c.Lease > fair+slack || c.Lease < fair-slack || c.Used < fair*3/4 {
			return false
		}
	}
	// A death is counted at once, and listed when its report has been written.
	return len(status.Clients) == len(s.programs) && uint64(len(status.Departures)) >= status.Counters.Died
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
