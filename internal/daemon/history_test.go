package daemon

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// followed returns the history of a trace whose stack 0 is known.
func followed(write func(*trace.Writer)) (*history, error) {
	var file bytes.Buffer
	w := trace.NewWriter(&trace.Sink{Writer: &file})
	w.Stack(0, nil)
	write(w)
	w.Flush()
	h := new(history)
	return h, h.follow(&file)
}

func define(w *trace.Writer, kind trace.Kind, slot uint32, label string) {
	w.Define(kind, slot, label, label, 0, &driver.Spec{Shape: driver.Buffer, Size: 16}, 0, 0, &trace.Where{Bytes: 16, InVRAM: true})
}

func TestAHistoryStopsAtItsBoundOfHandles(t *testing.T) {
	for name, c := range map[string]struct {
		oneMore func(*trace.Writer)
		full    bool
		live    int
	}{
		"none":   {func(*trace.Writer) {}, false, maxHandles - 1},
		"create": {func(w *trace.Writer) { define(w, trace.Create, maxHandles, "") }, true, maxHandles},
		"share":  {func(w *trace.Writer) { w.Share(maxHandles, 0, "", "", 0) }, true, maxHandles},
		"retain": {func(w *trace.Writer) { w.Retain(maxHandles, 0, 0) }, true, maxHandles},
	} {
		h, err := followed(func(w *trace.Writer) {
			define(w, trace.Create, 0, "")
			for slot := uint32(1); slot < maxHandles; slot++ {
				w.Retain(slot, 0, 0)
			}
			c.oneMore(w)
			w.Simple(trace.Release, 1)
			w.Frame(&report.Sample{Frame: 7})
			w.Simple(trace.End, 0)
		})
		if err != nil || h.full != c.full || h.fold.Live() != c.live {
			t.Errorf("%s: full is %v with %d handles, want %v with %d: %v", name, h.full, h.fold.Live(), c.full, c.live, err)
		}
		if h.frames.Load() != 7 || !h.ended {
			t.Errorf("%s: frames and the end must still be seen, and are %d and %v", name, h.frames.Load(), h.ended)
		}
	}
}

func TestAHistoryStopsAtItsBoundOfTiles(t *testing.T) {
	flips := make([]trace.Flip, maxTileWords*3/4)
	for i := range flips {
		flips[i] = trace.Flip{Word: uint32(i), Bits: 1}
	}
	spec := driver.Spec{Shape: driver.Array, Format: pixel.RGBA8, Width: 65536, Height: 65536, Depth: 1, Layers: 64, Levels: 1, Samples: 1}
	for _, released := range []bool{false, true} {
		h, err := followed(func(w *trace.Writer) {
			for slot := range uint32(2) {
				w.Define(trace.Create, slot, "", "", 0, &spec, trace.Tiled, 0, new(trace.Where))
				w.Virtual(slot, trace.Tiling{})
				w.Flips(trace.Wants, slot, flips)
				if released {
					w.Simple(trace.Release, slot)
				}
			}
		})
		if err != nil || h.full == released || h.fold.TileWords() > maxTileWords+1024 {
			t.Errorf("released %v: full is %v with %d words: %v", released, h.full, h.fold.TileWords(), err)
		}
	}
}

func TestAHistoryCutsLongTexts(t *testing.T) {
	long := strings.Repeat("x", maxText+1)
	for name, write := range map[string]func(*trace.Writer){
		"create":    func(w *trace.Writer) { define(w, trace.Create, 1, long) },
		"redefine":  func(w *trace.Writer) { define(w, trace.Redefine, 0, long) },
		"share":     func(w *trace.Writer) { w.Share(1, 0, long, long, 0) },
		"failure":   func(w *trace.Writer) { w.Activity(0, &trace.Counts{Failure: long}) },
		"elsewhere": func(w *trace.Writer) { w.Activity(0, &trace.Counts{Elsewhere: report.Place(long)}) },
		"scope":     func(w *trace.Writer) { w.Text(trace.Outlive, 0, long) },
	} {
		h, err := followed(func(w *trace.Writer) {
			define(w, trace.Create, 0, "short")
			write(w)
		})
		var kept strings.Builder
		if err := errors.Join(err, h.fold.Snapshot(true).WriteJSON(&kept)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !strings.Contains(kept.String(), long[:maxText]) || strings.Contains(kept.String(), long) {
			t.Errorf("%s: the report should have the first %d bytes, and no more:\n%s", name, maxText, &kept)
		}
	}
}

func TestAHistoryRefusesALongChunk(t *testing.T) {
	_, err := followed(func(w *trace.Writer) { w.Text(trace.State, 0, "{}"+strings.Repeat(" ", maxChunk)) })
	if !errors.Is(err, trace.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
