package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	library "github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/base/whole"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

const million = 1_000_000

func propName(path string, i int) string {
	return fmt.Sprintf("%s/district%d/prop%d.mesh", filepath.Base(path), i/10_000, i%10_000)
}

// scaleCommands are programs that apart can run beside resmgr's own commands. Each writes a file of a million
// resources, which have names of their own and are never released.
var scaleCommands = map[string]func(path string) error{
	"million-json": millionJSON, "million-live": millionLive, "million-trace": millionTrace, "million-watched": millionWatched,
}

func runApart(args []string) int {
	command := scaleCommands[args[0]]
	if command == nil {
		return run(args, os.Stdout, os.Stderr)
	}
	if err := command(args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	return 0
}

func millionJSON(path string) error {
	stack := []report.Frame{{Func: "main.load", File: "level.go", Line: 7}}
	s := &report.Snapshot{Resources: make([]report.Resource, million), Stacks: [][]report.Frame{stack}}
	s.Leaks = []report.Leak{{Kind: report.Buffer, Names: make([]string, million), Count: million, Stack: stack}}
	for i := range s.Resources {
		s.Resources[i] = report.Resource{Name: propName(path, i), Category: "geometry", Kind: report.Buffer, Where: report.VRAM, Bytes: 256, Offset: uint64(i) << 8}
		s.Leaks[0].Names[i] = s.Resources[i].Name
	}
	return whole.Write(path, 0o600, s.WriteJSON)
}

func millionLive(path string) error {
	m, err := millionBuffers(path, "")
	if err != nil {
		return err
	}
	return whole.Write(path, 0o600, m.Snapshot().WriteJSON)
}

func millionTrace(path string) error {
	_, err := millionBuffers(path, path)
	return err
}

func millionBuffers(path, traceFile string) (*library.Manager, error) {
	dev, err := sim.Open(sim.Options{})
	if err != nil {
		return nil, err
	}
	m, err := library.New(dev, library.Options{Report: io.Discard, TraceFile: traceFile})
	for i := 0; i < million && err == nil; i++ {
		_, err = m.NewBuffer(library.BufferDesc{Name: propName(path, i), Category: "geometry", Size: uint64(64 + i%7*64), Usage: library.Vertex}, nil)
		if i%10_000 == 9_999 {
			err = errors.Join(err, m.BeginFrame(), m.EndFrame())
		}
	}
	return m, err
}

// millionWatched writes a trace like that of `resmgr run`, which is read twice and has each object's life.
func millionWatched(path string) error {
	return whole.Write(path, 0o600, func(out io.Writer) error {
		w := trace.NewWriter(&trace.Sink{Writer: out, Failed: func(error) {}})
		w.Stack(0, []report.Frame{{Func: "load", File: "level.c", Line: 7}})
		for i := range million {
			at := trace.Where{Bytes: uint64(64 + i%7*64), InVRAM: true, Resident: true}
			w.Define(trace.Create, uint32(i), propName(path, i), "", 0, &driver.Spec{Size: at.Bytes}, trace.Watched|trace.Tracked, 0, &at)
			w.Lived(uint32(i), trace.Life{Usage: trace.Vertex, Made: 1, LastUsed: 1})
		}
		w.Simple(trace.Fullest, 0)
		w.Frame(&report.Sample{Frame: 1})
		w.Text(trace.State, 0, `{"schema": 1, "frame": 1, "run": {"command": ["game"], "ended": "exit status 0"}}`)
		w.Simple(trace.End, 0)
		w.Flush()
		return nil
	})
}

// BenchmarkMillionResources gives the peak RSS of each job, in a process of its own. The two runs
// have no name in common, which is the worst case for diff.
func BenchmarkMillionResources(b *testing.B) {
	measure := func(b *testing.B, name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			var most float64
			for b.Loop() {
				_, _, peak := apart(b, 0, args...)
				most = max(most, peak)
			}
			b.ReportMetric(most*(1<<20)/1e6, "peak-MB")
		})
	}
	measure(b, "WriteJSON", "million-json", filepath.Join(b.TempDir(), "new"))
	measure(b, "Manager", "million-live", filepath.Join(b.TempDir(), "new"))
	for _, input := range []string{"json", "trace", "watched"} {
		b.Run(input, func(b *testing.B) {
			old, now := filepath.Join(b.TempDir(), "old"), filepath.Join(b.TempDir(), "new")
			apart(b, 0, "million-"+input, old)
			apart(b, 0, "million-"+input, now)
			for _, format := range convertFormats {
				measure(b, "report-"+format, "report", now, "--format", format)
			}
			measure(b, "diff", "diff", old, now, "--format", "json")
		})
	}
}
