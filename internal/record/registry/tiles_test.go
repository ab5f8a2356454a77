package registry

import (
	"bytes"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

const tileBytes = 64 << 10

func addTexture(r *Registry, name string, side, layers int, traits trace.Traits, bytes uint64) ID {
	_, id := r.Add(Label{Name: name}, new(stack.Trace))
	res := r.Resource(id)
	res.Spec = driver.Spec{
		Shape: driver.Array, Format: pixel.RGBA8, Width: uint32(side), Height: uint32(side), Depth: 1, Layers: uint32(layers),
		Levels: uint8(pixel.MaxLevels(side, side, 1)), Samples: 1, Size: uint64(side * side * layers * 4), ViewFormats: [3]pixel.Format{pixel.R32UI},
	}
	res.Traits, res.Where = traits, trace.Where{Bytes: bytes, InVRAM: true, Resident: true}
	r.Placed(id)
	return id
}

func addVirtual(t testing.TB, r *Registry, side, layers int, sparse bool) (ID, *pagetable.Layout) {
	levels := pixel.MaxLevels(side, side, 1)
	l, err := pagetable.New(pagetable.Desc{Format: pixel.RGBA8, Width: side, Height: side, Layers: layers, Levels: levels, Sparse: sparse, Tail: levels - 7})
	if err != nil {
		t.Fatal(err)
	}
	id := addTexture(r, "terrain", side, layers, 0, 0)
	r.MakeVirtual(id, l, false)
	return id, l
}

func described(r *Registry) *report.Snapshot {
	s := new(report.Snapshot)
	r.Describe(s, true)
	return s
}

func TestSlotsOfAnAtlasCountOnce(t *testing.T) {
	var r Registry
	r.MakeAtlas(addTexture(&r, "atlas", 512, 1, trace.Internal, 16*tileBytes), 16)
	id, l := addVirtual(t, &r, 512, 2, false)
	r.Resource(id).Block = 3
	first, _ := l.Span(0)
	for _, tile := range []int{0, 1, 2, 3, first + 3, first + 4, first + 17} {
		r.SetResident(id, tile, true)
	}
	r.SetWanted(id, first+3, true)
	r.SetWanted(id, first+9, true)
	r.EndFrame(report.Sample{Frame: 2 * longIdle})
	s := described(&r)
	atlas, terrain := s.Resources[0], s.Resources[1]
	if atlas.Bytes != 9*tileBytes || *atlas.Atlas != (report.Atlas{Size: 16 * tileBytes, Slots: 16, FreeSlots: 9}) || terrain.Bytes != 7*tileBytes || terrain.Block != 0 {
		t.Errorf("the atlas is %+v with %+v, and the texture has %d bytes", atlas, atlas.Atlas, terrain.Bytes)
	}
	want := report.TileLevel{Columns: 4, Rows: 4, Resident: 3, Wanted: 2, Missing: 1, Runs: "3 2 12 1"}
	if got := terrain.Virtual.Levels[0]; got != want || terrain.ResidentLevels != 8 {
		t.Errorf("level 0 is %+v, and %d levels are whole", got, terrain.ResidentLevels)
	}
	if len(s.Findings) != 0 || len(s.Leaks) != 1 || s.Leaks[0].Count != 1 || s.Leaks[0].Bytes != terrain.Bytes {
		t.Errorf("findings %+v, leaks %+v", s.Findings, s.Leaks)
	}
	var text strings.Builder
	_ = s.WriteText(&text)
	for _, want := range []string{"atlas (the 9 free of 16 slots in 1.0 MiB)", "terrain (virtual, of 2.0 MiB: 5 tiles in the atlas, 1 more wanted)"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
}

func TestTilesFoldToWhatIsLive(t *testing.T) {
	var (
		r                    Registry
		early, late, earlier bytes.Buffer
	)
	r.Record(&trace.Sink{Writer: &early}, &report.Snapshot{})
	r.Record(&trace.Sink{Writer: &earlier, Version1: true}, &report.Snapshot{})
	r.MakeAtlas(addTexture(&r, "atlas", 4096, 1, trace.Internal, 1024*tileBytes), 1024)
	random := rand.New(rand.NewPCG(1, 2))
	var ids [2]ID
	var layouts [2]*pagetable.Layout
	for step := range 4000 {
		which := step % 2
		if step%1000 < 2 {
			if step > 1 {
				r.Release(r.Resource(ids[which]).holders)
			}
			ids[which], layouts[which] = addVirtual(t, &r, 2048, 2, which == 0)
		}
		id, l := ids[which], layouts[which]
		r.SetWanted(id, random.IntN(l.Count()), random.IntN(2) == 0)
		r.SetResident(id, random.IntN(l.Count()), random.IntN(3) > 0)
		if l.Sparse {
			r.Resource(id).Bytes = uint64(r.virtuals[id].resident.count()) * tileBytes
		}
		if step == 3500 {
			r.Record(&trace.Sink{Writer: &late}, &report.Snapshot{})
		}
		if step%70 == 0 {
			r.EndFrame(report.Sample{Frame: uint64(step/70 + 1)})
		}
	}
	r.EndTrace(true)
	live := described(&r).Resources
	for name, log := range map[string]*bytes.Buffer{"from the start": &early, "begun late": &late} {
		s, err := FoldTrace(log)
		if err != nil {
			t.Fatal(err)
		}
		for i := range min(len(live), len(s.Resources)) {
			s.Resources[i].ID = live[i].ID // each trace numbers its own
		}
		if !reflect.DeepEqual(s.Resources, live) {
			t.Errorf("the trace %s differs", name)
		}
	}

	// An earlier release takes any other version or event for damage.
	if version := earlier.Bytes()[len("resmgr trace\n")]; version != 1 {
		t.Errorf("version %d", version)
	}
	reader, _ := trace.NewReader(&earlier)
	var f Fold
	err := reader.Each(func(e *trace.Event) error {
		if e.Kind > trace.Rewrite || e.Spec.ViewFormats[0] != 0 {
			t.Fatalf("version 1 has %+v", e)
		}
		return f.Apply(e)
	})
	total := func(rows []report.Resource) (bytes uint64) {
		for _, row := range rows {
			bytes += row.Bytes
		}
		return bytes
	}
	if got := total(f.Snapshot(true).Resources); err != nil || got != total(live) {
		t.Errorf("version 1 has %d bytes of %d: %v", got, total(live), err)
	}
}

func TestImpossibleTilesAreDamage(t *testing.T) {
	for want, write := range map[string]func(*trace.Writer){
		"beyond the texture's": func(w *trace.Writer) { w.Flips(trace.Wants, 0, []trace.Flip{{Word: 1 << 30, Bits: 1}}) },
		"not virtual":          func(w *trace.Writer) { w.Flips(trace.Tiles, 2, []trace.Flip{{Bits: 1}}) },
		"twice":                func(w *trace.Writer) { w.Virtual(0, trace.Tiling{}) },
		"no slots":             func(w *trace.Writer) { w.Atlas(2, 0) },
		"sides are from":       func(w *trace.Writer) { w.Virtual(2, trace.Tiling{}) },
	} {
		var (
			r   Registry
			log bytes.Buffer
		)
		r.Record(&trace.Sink{Writer: &log}, &report.Snapshot{})
		addVirtual(t, &r, 512, 1, false)
		addTexture(&r, "huge", 1<<17, 1, 0, 0)
		write(r.log.Writer)
		r.EndTrace(true)
		if _, err := FoldTrace(&log); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// flight has 100,000 tiles resident and wanted. Each frame then exchanges 64 of them.
func flight(t testing.TB, log io.Writer) (frame func()) {
	const tiles = 100_000
	r := new(Registry)
	id, l := addVirtual(t, r, 65536, 1, true)
	set := func(tile int, on bool) {
		r.SetWanted(id, tile%l.Count(), on)
		r.SetResident(id, tile%l.Count(), on)
	}
	for tile := range tiles {
		set(tile, true)
	}
	r.Record(&trace.Sink{Writer: log}, &report.Snapshot{})
	oldest := 0
	return func() {
		for range 64 {
			set(oldest, false)
			set(oldest+tiles, true)
			oldest++
		}
		r.EndFrame(report.Sample{Frame: uint64(oldest / 64)})
	}
}

func TestATraceOfTilesFollowsWhatChanged(t *testing.T) {
	var log bytes.Buffer
	frame := flight(t, &log)
	start := log.Len()
	for range 100 {
		frame()
	}
	each := (log.Len() - start) / 100
	if t.Logf("%d bytes at the start, and %d in a frame", start, each); start > 40<<10 || each > 128 {
		t.Fail()
	}
}

func BenchmarkRecordingTiles(b *testing.B) {
	frame := flight(b, io.Discard)
	for b.Loop() {
		frame()
	}
}
