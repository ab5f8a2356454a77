package daemon

import (
	"io"
	"strings"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// What one client's trace may cost.
const (
	maxChunk      = 2 << 20
	maxHandles    = 1 << 18
	maxTileWords  = 1 << 18
	maxHeaps      = 256
	maxText       = 512
	maxStackBytes = 32 << 20
	frameCost     = 64 // besides its text
)

// history is what a client's trace says is alive.
type history struct {
	live    atomic.Int64
	frames  atomic.Uint64
	stirred atomic.Bool // the client's use has changed since this was last cleared
	vram    uint64      // at the last frame

	fold       registry.Fold
	stackBytes int
	ended      bool
	full       bool // it met a bound, and stays as it was then
	broken     bool
}

func clip(s string) string {
	if len(s) <= maxText {
		return s
	}
	return strings.Clone(s[:maxText])
}

// follow applies a trace until it ends.
func (h *history) follow(in io.Reader) error {
	r, err := trace.NewReader(in)
	if err != nil {
		return err
	}
	r.MaxChunk = maxChunk
	return r.Each(func(e *trace.Event) error {
		if h.admit(e); h.full {
			return nil
		}
		if err := h.fold.Apply(e); err != nil {
			return r.Damaged("%v", err)
		}
		if e.Kind == trace.Frame || e.Kind == trace.State {
			h.live.Store(int64(h.fold.Live()))
		}
		return nil
	})
}

// admit counts an event against the bounds, and cuts its texts to them.
func (h *history) admit(e *trace.Event) {
	switch e.Kind {
	case trace.Create, trace.Share, trace.Retain:
		e.Name, e.Category, h.full = clip(e.Name), clip(e.Category), h.full || h.fold.Live() >= maxHandles
	case trace.Redefine:
		e.Name, e.Category = clip(e.Name), clip(e.Category)
	case trace.Activity:
		e.Counts.Failure, e.Counts.Elsewhere = clip(e.Counts.Failure), report.Place(clip(string(e.Counts.Elsewhere)))
	case trace.Block:
		e.Block.Pool, e.Block.Heap, h.full = clip(e.Block.Pool), min(e.Block.Heap, maxHeaps), h.full || h.fold.Blocks() >= maxHandles
	case trace.Thumbnail:
		e.Text = ""
	case trace.Outlive:
		e.Text = clip(e.Text)
	case trace.Stack:
		h.stackBytes += 4 * frameCost
		for _, f := range e.Frames {
			h.stackBytes += frameCost + len(f.Func) + len(f.File)
		}
		h.full = h.full || h.stackBytes > maxStackBytes
	case trace.Virtual, trace.Atlas, trace.Tiles, trace.Wants:
		h.full = h.full || h.fold.TileWords() >= maxTileWords
	case trace.Frame:
		h.frames.Store(e.Sample.Frame)
		if e.Sample.VRAM != h.vram {
			h.vram = e.Sample.VRAM
			h.stirred.Store(true)
		}
	case trace.End:
		h.ended = true
	}
}
