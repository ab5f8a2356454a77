package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"

	"github.com/resmgr/resmgr/internal/base/text"
)

// resultWriter remembers a failed write, so that a cut-off result never exits 0.
type resultWriter struct {
	w   io.Writer
	err error
}

func (r *resultWriter) Write(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.w.Write(p)
	}
	return n, r.err
}

// label opens a line on standard error.
type label struct{ word, ansi string }

var (
	failure    = label{"error", "1;31"}
	warning    = label{"warning", "1;33"}
	mismatch   = label{"mismatch", "1;31"}
	unverified = label{"not verified", "1;33"}
	invalid    = label{"validation", "1;31"}
)

func (l label) paint(color bool) string {
	if color {
		return "\x1b[" + l.ansi + "m" + l.word + ":\x1b[0m"
	}
	return l.word + ":"
}

// notice prints a message that may quote a file's content. Its later lines are
// indented, so that they cannot pass for messages of their own.
func notice(w io.Writer, l label, message string) {
	lead := l.paint(isTerminal(w) && colorAllowed())
	for line := range strings.SplitSeq(strings.TrimSpace(message), "\n") {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintln(w, lead, text.Escape(line))
			lead = " "
		}
	}
}

func isTerminal(w io.Writer) bool {
	if result, ok := w.(*resultWriter); ok {
		w = result.w
	}
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func colorAllowed() bool {
	// The classic Windows console prints escape sequences as they are.
	classic := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !classic
}
