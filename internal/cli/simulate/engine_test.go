package simulate

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strconv"
	"testing"
)

func start(t *testing.T, scenario string, frames int, seed uint64, arena int) *Engine {
	t.Helper()
	e, err := New(Options{Scenario: scenario, Frames: frames, Seed: seed, ReportEvery: 1, Arena: arena})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func finish(t *testing.T, e *Engine) (*Result, []byte) {
	t.Helper()
	var rows bytes.Buffer
	r, err := e.Run(&rows)
	if err := errors.Join(err, e.Close()); err != nil {
		t.Fatal(err)
	}
	return r, rows.Bytes()
}

func play(t *testing.T, scenario string, frames int, seed uint64) (*Result, []byte) {
	t.Helper()
	return finish(t, start(t, scenario, frames, seed, DefaultArena))
}

func TestNoScenarioFailsAnAllocation(t *testing.T) {
	for name, particles := range map[string]uint64{"steady": 20_000, "burst": 25_000, "fragmentation": 12_000, "recovery": 12_000} {
		for frames, seed := range map[int]uint64{600: 1337, 1: 0, 2: 1, 3: 2, 37: 1 << 63, 161: 42} {
			r, _ := play(t, name, frames, seed)
			if r.Failures != 0 || r.PeakParticles != particles || len(r.Samples) != frames {
				t.Errorf("%s, %d frames: %d failures, %d particles, %d samples", name, frames, r.Failures, r.PeakParticles, len(r.Samples))
			}
			if recovered := r.FinalFreeRanges == 1 && r.FinalBlobs == 0; recovered != (name == "recovery") {
				t.Errorf("%s, %d frames: ends with %d blobs and %d free ranges", name, frames, r.FinalBlobs, r.FinalFreeRanges)
			}
		}
	}
}

func TestTheSeedDecidesTheCSV(t *testing.T) {
	for _, name := range Scenarios() {
		_, first := play(t, name, 60, 1337)
		_, again := play(t, name, 60, 1337)
		_, other := play(t, name, 60, 1338)
		if !bytes.Equal(first, again) || bytes.Equal(first, other) {
			t.Errorf("%s: the same seed is equal: %v, and another: %v", name, bytes.Equal(first, again), bytes.Equal(first, other))
		}
	}
}

func TestCSVAgreesWithSamples(t *testing.T) {
	r, data := play(t, "fragmentation", 20, 1)
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) != 21 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	s := r.Samples[19]
	want := map[string]string{
		"frame": "20", "linear_bytes": decimal(s.LinearBytes), "stack_bytes": decimal(s.StackBytes), "particles": "12000",
		"blobs": decimal(r.FinalBlobs), "blob_bytes": decimal(s.BlobBytes), "free_ranges": decimal(r.FinalFreeRanges),
		"largest_free": decimal(s.LargestFree), "allocation_failures": "0", "fragmentation": strconv.FormatFloat(s.Fragmentation, 'f', 6, 64),
	}
	for i, column := range rows[0] {
		if rows[20][i] != want[column] {
			t.Errorf("%s is %s, want %s", column, rows[20][i], want[column])
		}
	}
}

func TestRecoveryIsByExpiry(t *testing.T) {
	r, _ := play(t, "recovery", 600, 1337)
	unrelieved, _ := play(t, "fragmentation", 600, 1337)
	for i, s := range r.Samples {
		switch {
		case i < 300 && (s != unrelieved.Samples[i] || s.BlobBytes>>16 != 4<<20>>16):
			t.Fatalf("got %+v, want 4 MiB of blobs and %+v", s, unrelieved.Samples[i])
		case i >= 300 && s.Blobs > r.Samples[i-1].Blobs:
			t.Fatalf("frame %d has new blobs", s.Frame)
		}
	}
	if s := r.Samples[299]; s.FreeRanges < 20 || s.Fragmentation == 0 {
		t.Errorf("nothing to recover from at half-time: %+v", s)
	}
	if r.Samples[400].Blobs == 0 {
		t.Error("no long-lived blob outlasted half-time by 100 frames")
	}
	if s := r.Samples[598]; s.FreeRanges != 1 || s.LargestFree != DefaultArena {
		t.Errorf("not recovered before the last frame: %+v", s)
	}
}

func TestBurstsComeAndGo(t *testing.T) {
	r, _ := play(t, "burst", 151, 1)
	if before, after := r.Samples[149].Particles, r.Samples[150].Particles; before != 5_000 || after != 25_000 {
		t.Errorf("%d particles before an explosion, and %d after", before, after)
	}
}

func TestASmallArenaCountsFailures(t *testing.T) {
	for _, arena := range []int{1, 1 << 20, 4 << 20} {
		r, _ := finish(t, start(t, "fragmentation", 20, 1337, arena))
		if r.Failures < 20 || r.Failures != r.Allocators[3].Failures {
			t.Errorf("an arena of %d: %d failures, and the free list counts %d", arena, r.Failures, r.Allocators[3].Failures)
		}
	}
}

func TestDamageIsFound(t *testing.T) {
	for name, damage := range map[string]func(*Engine){
		"blob":     func(e *Engine) { e.blobs.live[0].data[63]++ },
		"particle": func(e *Engine) { e.particles.live[0].position[2]++ },
		"overlap":  func(e *Engine) { *e.particles.live[0] = *e.particles.live[1] },
		"command":  func(e *Engine) { e.scratch.commands = append(e.scratch.commands, stamped{[]byte{1, 2}, 1}) },
	} {
		e := start(t, "steady", 2, 1, DefaultArena)
		if _, err := e.step(); err != nil {
			t.Fatal(err)
		}
		damage(e)
		_, err := e.Run(nil)
		if err := errors.Join(err, e.Close()); !errors.Is(err, errDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFailedWriteEndsTheRun(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	e := start(t, "fragmentation", 1<<30, 1, DefaultArena)
	if _, err := e.Run(writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
	if err := e.Close(); err != nil {
		t.Error(err)
	}
}

func TestSteadyFramesAllocateNothing(t *testing.T) {
	e := start(t, "steady", 600, 1337, DefaultArena)
	row := make([]byte, 0, 256)
	// AllocsPerRun warms up with one call, and one run leaves no average to round down.
	allocs := testing.AllocsPerRun(1, func() {
		for range 300 {
			s, err := e.step()
			if err != nil {
				t.Fatal(err)
			}
			row = s.appendCSV(row[:0])
		}
	})
	if err := e.Close(); err != nil || allocs != 0 {
		t.Errorf("%v Go allocations in 300 frames: %v", allocs, err)
	}
}
