package file

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

const (
	// A page keeps fewer frames if their changes take more bytes than this, but no fewer than fewestFrames.
	historyBytes = 6 << 20
	fewestFrames = 32
)

var errTooLong = errors.New("the history is too long")

// HasHistory reports whether a file is a trace, and no pipe, which cannot be read again.
func HasHistory(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, 64)
	n, _ := io.ReadFull(f, head)
	return trace.Recognizes(head[:n])
}

// OpenHistory reads every frame of a file that HasHistory, for a page that opens at a moment.
func OpenHistory(path string, at Moment) (*page.History, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	h, err := readHistory(f, at, historyBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return h, nil
}

// readHistory keeps fewer frames until they fit. A try ends as soon as it is too long, and how far it came tells how many the next keeps.
func readHistory(in io.ReadSeeker, at Moment, most int) (*page.History, error) {
	top, err := findPeak(in)
	if err != nil {
		return nil, err
	}
	widest := max(top.allSamples/fewestFrames, 1)
	for stride := 1; stride < widest; {
		h, err := everyNth(in, at, top, stride, most)
		if !errors.Is(err, errTooLong) {
			return h, err
		}
		stride *= max(2, 3*top.allSamples/(2*stride*h.Len())+1)
	}
	return everyNth(in, at, top, widest, math.MaxInt)
}

// everyNth keeps one frame in stride, and those that have a name. It may take most bytes.
func everyNth(in io.ReadSeeker, at Moment, top peak, stride, most int) (*page.History, error) {
	h, p := &page.History{Stride: stride, Shown: -1, Foot: -1}, registry.NewReplay()
	p.Changes()
	var high report.Sample
	err := tour(in, p, top, func(here *stop) error {
		if here.peak && here.inside || here.end {
			here.VRAM, here.RAM = p.Charged()
		}
		high.Micros, high.VRAM, high.RAM = here.Micros, max(high.VRAM, here.VRAM), max(high.RAM, here.RAM)
		shown := h.Shown < 0 && (at.is(here) || at == End && here.peak && top.watched)
		if here.samples%stride != 0 && here.samples != top.allSamples && !shown && !here.peak && !here.foot {
			return nil
		}
		if shown {
			h.Shown = h.Len()
		}
		if here.peak {
			h.Peak = h.Len()
		}
		if here.foot {
			h.Foot = h.Len()
		}
		err := h.Add(&page.Step{Changes: p.Changes(), Moment: here.moment(p), Sample: high, Head: p.Head()})
		if high = (report.Sample{}); h.Size() > most {
			return errTooLong
		}
		return err
	})
	h.Stacks = p.Stacks()
	return h, err
}
