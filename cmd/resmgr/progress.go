package main

import (
	"fmt"
	"io"
	"time"
)

// progress is one line that is written over itself. It uses no escape
// sequence, so that it suits every terminal.
type progress struct {
	w     io.Writer // nil if it is not a terminal
	next  time.Time // when it may next be drawn
	width int       // of what stands on the line
}

const progressInterval = 100 * time.Millisecond

func newProgress(w io.Writer) *progress {
	if !isTerminal(w) {
		w = nil
	}
	return &progress{w: w}
}

func (p *progress) show(stage string, done, total int) {
	if p.w == nil || time.Now().Before(p.next) {
		return
	}
	line := fmt.Sprintf("%s: %d of %d", stage, done, total)
	p.next, p.width = time.Now().Add(progressInterval), max(p.width, len(line))
	fmt.Fprintf(p.w, "\r%-*s", p.width, line)
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.w, "\r%*s\r", p.width, "")
		p.width = 0
	}
}
