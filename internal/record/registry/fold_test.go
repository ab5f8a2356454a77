package registry

import (
	"bytes"
	"io"
	"runtime"
	"testing"

	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// churn records a program that keeps 100 resources alive, in four events a step.
func churn(w io.Writer, steps int) {
	var r Registry
	r.Record(&trace.Sink{Writer: w}, &report.Snapshot{})
	var live [100]*Holder
	for i := range steps {
		if old := live[i%100]; old != nil {
			r.Release(old)
		}
		h, id := r.Add(Label{Name: "mesh"}, new(stack.Trace))
		r.Resource(id).Spec.Size = 64
		r.Placed(id)
		r.SetContent(id, dedup.FromBits([3]uint64{uint64(i), 1, 64}), nil)
		r.Used(id)
		if live[i%100], _ = r.Get(h); i%50 == 0 {
			r.EndFrame(report.Sample{Frame: uint64(i/50 + 1), VRAM: uint64(i)})
		}
	}
	r.EndTrace(true)
}

// watcher samples the live heap as a trace is read.
type watcher struct {
	io.Reader
	read int
	peak uint64
}

func heap() uint64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return m.HeapAlloc
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if w.read>>20 != (w.read+n)>>20 {
		w.peak = max(w.peak, heap())
	}
	w.read += n
	return n, err
}

func TestFoldingAMillionEventsFollowsWhatIsAlive(t *testing.T) {
	var log bytes.Buffer
	churn(&log, 250_000)
	size, before, w := log.Len(), heap(), &watcher{Reader: &log}
	s, err := FoldTrace(w)
	if err != nil || len(s.Resources) != 100 || len(s.Timeline) > maxSamples || s.Timeline[len(s.Timeline)-1].Frame != 5000 {
		t.Fatalf("%v, %+v", err, s)
	}
	grew := w.peak - min(before, w.peak)
	if t.Logf("a trace of %d bytes is folded in %d", size, grew); w.peak == 0 || grew > 1<<20 {
		t.Fail()
	}
}

func TestVerdictOfATraceThatWasCutOff(t *testing.T) {
	for used, want := range map[uint64]bool{100: true, 101: false} {
		var (
			log bytes.Buffer
			r   Registry
		)
		r.Record(&trace.Sink{Writer: &log}, &report.Snapshot{Fits: true, Budgets: []report.Budget{{Name: "vram", Limit: 100}}})
		r.EndFrame(report.Sample{Frame: 1, VRAM: used})
		r.EndFrame(report.Sample{Frame: 2})
		if s, err := FoldTrace(&log); err != nil || s.Fits != want {
			t.Errorf("with %d of 100 bytes after the last state: %+v, %v", used, s, err)
		}
	}
	if s, err := FoldTrace(bytes.NewReader([]byte("resmgr trace\n\x01"))); err != nil || !s.Fits || !s.CutOff {
		t.Errorf("with no state, and so no budget to overspend: %+v, %v", s, err)
	}
}

func FuzzFold(f *testing.F) {
	var log bytes.Buffer
	churn(&log, 3)
	f.Add(log.Bytes())
	f.Add(log.Bytes()[len("resmgr trace\n")+13:])
	f.Fuzz(func(_ *testing.T, data []byte) {
		_, _ = FoldTrace(bytes.NewReader(data))
		// As a chunk that was cut off, the events pass without a checksum.
		if s, err := FoldTrace(bytes.NewReader(append([]byte("resmgr trace\n\x01\x00\x00\x00\x01\xff\xff\xff\xfe\x00\x00\x00\x00"), data...))); err == nil {
			_ = s.WriteText(io.Discard)
		}
	})
}
