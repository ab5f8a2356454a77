package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// accusations has a line for each leak, duplicate and finding.
func accusations(s *report.Snapshot) (all []string) {
	add := func(what string, names []string, count int, stack []report.Frame) {
		all = append(all, fmt.Sprintf("%s %s ×%d %s:%d", what, strings.Join(slices.Sorted(slices.Values(names)), "+"), count, filepath.Base(stack[0].File), stack[0].Line))
	}
	for _, l := range s.Leaks {
		add("leaked "+map[bool]string{true: "retain of "}[l.Retained]+string(l.Kind), l.Names, l.Count, l.Stack)
	}
	for _, d := range s.Duplicates {
		add(map[bool]string{true: "shared "}[d.Shared]+string(d.Kind), d.Names, d.Copies, d.Stack)
	}
	for _, f := range s.Findings {
		add(string(f.Kind), f.Names, f.Count, f.Stack)
	}
	slices.Sort(all)
	return all
}

// planting is a long run of sound resources, with faults planted among them.
type planting struct {
	*rig
	rng     *rand.Rand
	serial  uint64
	inUse   []resmgr.Resource // used until the end, and released then
	leaked  []resmgr.Resource // used until the end
	unused  []resmgr.Resource // released at the end
	running []string          // what must be reported while it runs
	atExit  []string
}

func (f *planting) fresh(size int) []byte {
	f.serial++
	return noise(f.serial, size)
}

// expect says what is to be reported for a line: while the program runs, or at its exit, or both.
func (f *planting) expect(what string, line int, lists ...*[]string) {
	for _, list := range lists {
		*list = append(*list, fmt.Sprintf("%s planted_test.go:%d", what, line))
	}
}

func (f *planting) keep(res resmgr.Resource, err error) {
	f.ok(err)
	f.inUse = append(f.inUse, res)
}

func (f *planting) leak(res resmgr.Resource, err error) {
	f.ok(err)
	f.leaked = append(f.leaked, res)
}

// sound makes a resource in one of the ways that come near a fault and are none.
func (f *planting) sound() resmgr.Resource {
	name := fmt.Sprint("sound ", f.serial)
	switch f.rng.IntN(4) {
	case 0:
		desc := square(name, 4)
		desc.Immutable = f.rng.IntN(2) == 0
		return f.texture(desc, f.fresh(64))
	case 1:
		b := f.buffer(name, f.fresh(64))
		heir, err := f.RetainBuffer(b)
		f.ok(errors.Join(err, f.Release(b)))
		return heir
	case 2:
		b := f.buffer(name, f.fresh(64))
		f.ok(errors.Join(f.WriteBuffer(b, 0, f.fresh(32)), f.WriteBuffer(b, 0, f.fresh(32))))
		return b
	}
	return f.buffer(name, f.fresh(16+f.rng.IntN(200)))
}

func (f *planting) faults() []func() {
	run, exit := &f.running, &f.atExit
	buffer := func(name string) resmgr.BufferDesc {
		return resmgr.BufferDesc{Name: name, Size: 64, Usage: resmgr.Vertex}
	}
	twins := func(name, what string, immutable bool, lists ...*[]string) func() {
		return func() {
			a, b, pixels := square(name+" a", 8), square(name+" b", 8), f.fresh(256)
			a.Immutable, b.Immutable = immutable, immutable
			f.keep(f.NewTexture(a, pixels))
			f.keep(f.NewTexture(b, pixels))
			f.expect(what, thisLine()-1, lists...)
		}
	}
	return []func(){
		func() {
			f.leak(f.NewTexture(square("hero", 8), f.fresh(256)))
			f.expect("leaked texture hero ×1", thisLine()-1, exit)
		},
		func() {
			f.leak(f.NewBuffer(buffer("mesh"), f.fresh(64)))
			f.expect("leaked buffer mesh ×1", thisLine()-1, exit)
		},
		func() {
			_, err := f.Allocator().Alloc(device.Requirements{Size: 100, TypeBits: 255}, device.AllocOptions{Name: "raw"})
			f.expect("leaked memory raw ×1", thisLine()-1, exit)
			f.ok(err)
		},
		func() {
			f.leak(f.TrackTexture(square("swapchain", 16)))
			f.expect("leaked texture swapchain ×1", thisLine()-1, exit)
		},
		func() {
			b := f.buffer("retained", f.fresh(64))
			f.keep(b, nil)
			f.keep(f.RetainBuffer(b))
			f.leak(f.RetainBuffer(b))
			f.expect("leaked retain of buffer retained ×1", thisLine()-1, exit)
		},
		twins("shared", "shared content shared a+shared b ×1", true, run),
		twins("copied", "content copied a+copied b ×2", false, run, exit),
		func() {
			desc := buffer("mirrored")
			desc.Evictable = true
			f.keep(f.NewBuffer(desc, f.fresh(64)))
			f.expect("ram+vram mirrored ×2", thisLine()-1, run)
		},
		func() {
			b, err := f.NewBuffer(buffer("rewritten"), nil)
			f.expect("reupload rewritten ×3", thisLine()-1, run, exit)
			f.keep(b, err)
			for data := range slices.Values(slices.Repeat([][]byte{f.fresh(64)}, 3)) {
				f.ok(f.WriteBuffer(b, 0, data))
			}
		},
		func() {
			data := f.fresh(64)
			f.ok(f.Release(f.buffer("remade", data)))
			f.keep(f.NewBuffer(buffer("remade"), data))
			f.expect("reupload remade ×2", thisLine()-1, run, exit)
		},
		func() {
			b, err := f.NewBuffer(buffer("spare"), f.fresh(64))
			f.expect("never-used spare ×1", thisLine()-1, run, exit)
			f.ok(err)
			f.unused = append(f.unused, b)
		},
		func() {
			desc := buffer("menu")
			desc.Movable = true
			b, err := f.NewBuffer(desc, f.fresh(64))
			f.expect("idle menu ×1", thisLine()-1, run)
			f.ok(errors.Join(err, f.use(b)))
			f.unused = append(f.unused, b)
		},
		func() {
			level, b := handles.NewScope("level"), f.buffer("map", f.fresh(64))
			f.keep(f.RetainBuffer(b))
			f.expect("outlived-scope map ×1", thisLine()-1, run)
			f.ok(errors.Join(level.Hold(f.Owned(b)), level.End()))
		},
	}
}

func TestPlantedFaultsAreFoundAndNothingElse(t *testing.T) {
	testenv.Heavy(t)
	const sound, loading, frames = 10000, 100, 2000
	path := filepath.Join(t.TempDir(), "run.trace")
	f := &planting{rig: simRig(t, resmgr.Options{TraceFile: path}), rng: rand.New(rand.NewPCG(8, 2))}
	planted := map[int][]func(){}
	for _, plant := range f.faults() {
		at := f.rng.IntN(loading)
		planted[at] = append(planted[at], plant)
	}
	var passing []resmgr.Resource
	var growing int
	for frame := range frames {
		f.ok(f.BeginFrame())
		for _, plant := range planted[frame] {
			plant()
		}
		// A level is loaded, and then others come and go.
		for i := 0; frame < loading && i < (sound-2*frames)/loading; i++ {
			f.keep(f.sound(), nil)
		}
		for range 2 {
			passing = append(passing, f.sound())
			if f.ok(f.use(passing[len(passing)-1])); len(passing) > 50 {
				f.ok(f.Release(passing[0]))
				passing = passing[1:]
			}
		}
		if frame%20 == 0 {
			f.keep(f.NewBuffer(resmgr.BufferDesc{Name: "spark", Size: 64}, nil))
			growing = thisLine() - 1
		}
		if frame%100 == 99 {
			for _, res := range slices.Concat(f.inUse, f.leaked) {
				f.ok(f.use(res))
			}
		}
		f.ok(f.EndFrame())
	}
	f.expect("growing spark ×100", growing, &f.running)
	f.expect("growing spark ×99", growing, &f.atExit) // as of the last check

	compare := func(when string, s *report.Snapshot, want []string) {
		t.Helper()
		if got := accusations(s); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s:\n%s\nwant\n%s", when, strings.Join(got, "\n"), strings.Join(slices.Sorted(slices.Values(want)), "\n"))
		}
	}
	compare("running", f.Snapshot(), f.running)
	recorded, err := os.ReadFile(path)
	f.ok(err)
	compare("running, in the trace", foldSoFar(t, recorded), f.running)

	for _, res := range slices.Concat(f.inUse, f.unused, passing) {
		f.ok(f.Release(res))
	}
	wantError(t, f.Close(), resmgr.ErrLeaked)
	compare("at exit", f.Snapshot(), f.atExit)
	recorded, err = os.ReadFile(path)
	f.ok(err)
	folded, err := registry.FoldTrace(bytes.NewReader(recorded))
	f.ok(err)
	compare("at exit, in the trace", folded, f.atExit)
}
