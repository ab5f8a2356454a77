// Package top is the live view of a daemon in a terminal.
package top

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/resmgr/resmgr/internal/daemon/monitor"
)

// Options say what to show, and where.
type Options struct {
	In, Out  *os.File
	Fetch    func(context.Context) (*monitor.Status, error)
	Interval time.Duration
	Color    bool
}

// ErrNoTerminal says that input or output is a file or a pipe.
var ErrNoTerminal = errors.New("top needs a terminal for its input and output; in a script, use `resmgr status`")

const (
	enterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l" // the other screen, with no cursor and no wrapping
	leaveScreen = "\x1b[?7h\x1b[?25h\x1b[?1049l"
	// Not every system signals a resize, so the size is polled.
	sizeInterval = 100 * time.Millisecond
)

type reading struct {
	status *monitor.Status
	err    error
}

// Run shows the view until q is pressed or ctx ends, and restores the terminal.
// It leaves a read of In waiting.
func Run(ctx context.Context, o Options) (err error) {
	in, out := int(o.In.Fd()), int(o.Out.Fd())
	if !term.IsTerminal(in) || !term.IsTerminal(out) || os.Getenv("TERM") == "dumb" {
		return ErrNoTerminal
	}
	restore, err := allowEscapes(o.Out)
	if err != nil {
		return err
	}
	defer restore()
	saved, err := term.MakeRaw(in)
	if err != nil {
		return err
	}
	defer func() {
		_, leaveErr := o.Out.WriteString(leaveScreen)
		err = errors.Join(err, leaveErr, term.Restore(in, saved))
	}()
	if _, err := o.Out.WriteString(enterScreen); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	keys, readings := make(chan string), make(chan reading)
	go func() { readKeys(ctx, o.In, keys); cancel() }()
	go poll(ctx, o, readings)

	v := view{color: o.Color}
	ticker := time.NewTicker(sizeInterval)
	defer ticker.Stop()
	for changed := true; ; {
		if changed = v.resize(out) || changed; changed {
			if _, err := o.Out.WriteString("\x1b[H\x1b[2K" + strings.Join(v.frame(), "\r\n\x1b[2K")); err != nil {
				return err
			}
		}
		changed = true
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			changed = false
		case typed := <-keys:
			if quit := v.press(typed); quit {
				return nil
			}
		case r := <-readings:
			v.take(r)
		}
	}
}

func (v *view) resize(fd int) (changed bool) {
	columns, rows, err := term.GetSize(fd)
	if err != nil || columns <= 0 || rows <= 0 {
		columns, rows = 80, 24 // a serial line has no size
	}
	changed = columns != v.columns || rows != v.rows
	v.columns, v.rows = columns, rows
	return changed
}

// press takes all that was typed since the last time, which may be several keys.
func (v *view) press(typed string) (quit bool) {
	page, all := max(v.rows-2, 1), math.MaxInt16
	for key, step := range map[string]int{
		"\x1b[A": -1, "k": -1, "\x1b[B": 1, "j": 1, "\x1b[5~": -page, "\x1b[6~": page, " ": page, "g": -all, "G": all,
	} {
		v.scroll += step * strings.Count(typed, key)
	}
	return strings.ContainsAny(typed, "q\x03\x04") // in raw mode, Ctrl-C and Ctrl-D are keys
}

func readKeys(ctx context.Context, in io.Reader, keys chan<- string) {
	buffer := make([]byte, 256)
	for {
		n, err := in.Read(buffer)
		if err != nil {
			return
		}
		select {
		case keys <- string(buffer[:n]):
		case <-ctx.Done():
			return
		}
	}
}

// poll has a goroutine of its own, so that a stuck daemon cannot hold up the keys.
func poll(ctx context.Context, o Options, readings chan<- reading) {
	for {
		status, err := o.Fetch(ctx)
		select {
		case readings <- reading{status, err}:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(o.Interval):
		case <-ctx.Done():
			return
		}
	}
}
