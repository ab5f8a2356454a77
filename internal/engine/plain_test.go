package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
)

// These tests are of the short path, which resources with no content and no traits take.

func plainRig(t *testing.T, opts resmgr.Options) *rig {
	r := simRig(t, opts)
	r.SkipWarmUp()
	return r
}

func (r *rig) plainBuffer(size uint64) resmgr.Buffer {
	r.t.Helper()
	b, err := r.NewBuffer(resmgr.BufferDesc{Name: "plain", Size: size, Usage: resmgr.Vertex}, nil)
	r.ok(err)
	return b
}

// plainMakers each make something of a size that is a multiple of 16 KiB, and return how to release it.
var plainMakers = map[string]func(m *resmgr.Manager, size uint64) (release func() error, err error){
	"buffers": func(m *resmgr.Manager, size uint64) (func() error, error) {
		b, err := m.NewBuffer(resmgr.BufferDesc{Size: size, Usage: resmgr.Vertex}, nil)
		return func() error { return m.Release(b) }, err
	},
	"textures": func(m *resmgr.Manager, size uint64) (func() error, error) {
		desc := square("", 64)
		desc.Layers = int(size / (16 * KiB))
		tex, err := m.NewTexture(desc, nil)
		return func() error { return m.Release(tex) }, err
	},
	"memory": func(m *resmgr.Manager, size uint64) (func() error, error) {
		al, err := m.Allocator().Alloc(device.Requirements{Size: size, TypeBits: ^uint32(0), Linear: true}, device.AllocOptions{})
		return func() error { return m.Allocator().Free(al) }, err
	},
}

func TestPlainCreatesTakeNoSharedLock(t *testing.T) {
	for name, create := range plainMakers {
		t.Run(name, func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the goroutine keeps to one lane
			m, err := resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{Report: io.Discard})
			if err != nil {
				t.Fatal(err)
			}
			defer m.Close()
			next, done := make(chan int), make(chan error, 1)
			defer close(next)
			go func() {
				_, err := create(m, 16*KiB) // it keeps the block from becoming empty
				for pairs := range next {
					for release := (func() error)(nil); pairs > 0 && err == nil; pairs-- {
						if release, err = create(m, 16*KiB); err == nil {
							err = release()
						}
					}
					done <- err
				}
			}()
			await := func(pairs int) {
				next <- pairs
				select {
				case err := <-done:
					if err != nil {
						t.Error(err)
					}
				case <-time.After(time.Minute):
					t.Error("a create or a release waits for the lock")
				}
			}
			await(600)
			inside(m).HoldLock(func() { await(1000) })
		})
	}
}

// All that fit when one goroutine makes them must fit however many share the work, and no more.
func TestLimitIsExactAmongManyGoroutines(t *testing.T) {
	const size, goroutines = 64 * KiB, 16
	for name, create := range plainMakers {
		t.Run(name, func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
			opts := limited(32 * MiB)
			opts.StagingSize = MiB
			fill := func(r *rig) (count int) {
				for ; ; count++ {
					if _, err := create(r.Manager, size); err != nil {
						wantError(t, err, resmgr.ErrOverBudget)
						return count
					}
				}
			}
			alone := opts
			alone.TraceReleases = true // which has no short path
			most := fill(simRig(t, alone))

			r := plainRig(t, opts)
			// Each token is the right to have one. A goroutine releases what any other made.
			tokens := make(chan func() error, most)
			for range most {
				tokens <- func() error { return nil }
			}
			var wg sync.WaitGroup
			for g := range uint64(goroutines) {
				wg.Go(func() {
					rng := rand.New(rand.NewPCG(g, 1))
					for range 30 {
						count := 1 + rng.IntN(most/goroutines)
						for range count {
							if err := (<-tokens)(); err != nil {
								t.Error(err)
							}
						}
						for range count {
							release, err := create(r.Manager, size)
							if err != nil {
								t.Errorf("with fewer than %d alive: %v", most, err)
								release = func() error { return nil }
							}
							tokens <- release
						}
					}
				})
			}
			wg.Wait()
			if extra := fill(r); extra != 0 || most < 400 {
				t.Errorf("%d fit, and then %d more", most, extra)
			}
		})
	}
}

func TestOneGapInALaneGoesToAnother(t *testing.T) {
	for name, create := range plainMakers {
		r := plainRig(t, limited(32*MiB))
		var releases []func() error
		for release, err := create(r.Manager, 64*KiB); err == nil; release, err = create(r.Manager, 64*KiB) {
			releases = append(releases, release)
		}
		for i := 0; i+1 < len(releases); i += 50 {
			r.ok(releases[i]())
			_, err := create(r.Manager, 64*KiB) // this has the block lent again
			r.ok(errors.Join(err, releases[i+1]()))
			r.ChangeLane()
			if _, err := create(r.Manager, 64*KiB); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
	}
}

func TestRoomThatALaneHoldsGoesToAnyCreate(t *testing.T) {
	for _, used := range []bool{false, true} {
		r := plainRig(t, limited(64*MiB))
		var all []resmgr.Resource
		for range 700 {
			all = append(all, r.plainBuffer(64*KiB))
		}
		if used {
			r.frame(all...)
		}
		r.ok(r.BeginFrame())
		for _, b := range all {
			r.ok(r.Release(b))
		}
		r.ok(r.EndFrame())
		r.ok(r.BeginFrame())
		// It takes a block of its own, and may wait for the frame before but not for this one.
		r.ok(r.use(r.texture(square("large", 3400), nil)))
		r.ok(r.EndFrame())
	}
}

func TestPlainMemoryIsReusedOnlyAfterItsFrame(t *testing.T) {
	onEach(t, limited(64*MiB), func(t *testing.T, r *rig) {
		r.SkipWarmUp()
		type place struct{ object, offset uint64 }
		rng, live := rand.New(rand.NewPCG(1, 1)), make([]resmgr.Buffer, 50)
		releasedIn, places := map[place]uint64{}, map[resmgr.Buffer]place{}
		var warm int
		for frame := range 200 {
			r.ok(r.BeginFrame())
			current, finished := r.Frame()
			for range 20 {
				b := &live[rng.IntN(len(live))]
				if at, ok := places[*b]; ok {
					r.ok(r.Release(*b))
					releasedIn[at] = current
				}
				*b = r.plainBuffer(16 * KiB)
				n, err := r.UseBuffer(*b)
				r.ok(err)
				at := place{n.Buffer | uint64(n.Name), n.Offset}
				if last, reused := releasedIn[at]; reused && last >= finished {
					t.Fatalf("%+v was released in frame %d, and is reused with %d finished", at, last, finished)
				}
				places[*b] = at
			}
			r.ok(r.EndFrame())
			if frame == 50 {
				warm = r.spy.Counts().Allocations
			}
		}
		if c := r.spy.Counts(); c.Allocations > warm+1 || c.LiveObjects > 200 {
			t.Errorf("after %d blocks when warm: %+v", warm, c)
		}
	})
}

func TestPlainResourcesServeEveryCall(t *testing.T) {
	onEach(t, limited(64*MiB), func(t *testing.T, r *rig) {
		r.SkipWarmUp()
		for i := range uint64(8) {
			b, tex, data := r.plainBuffer(4*KiB), r.texture(square("plain", 32), nil), noise(i, 4*KiB)
			var before resmgr.NativeBuffer
			if i&1 != 0 {
				r.frame(b, tex)
				before, _ = r.UseBuffer(b)
			}
			r.ok(r.WriteBuffer(b, 0, data))
			r.ok(r.WriteTexture(tex, resmgr.Region{Width: 32, Height: 32}, data, 0))
			r.holds(b, data)
			r.holds(tex, data)
			if after, _ := r.UseBuffer(b); i&1 != 0 && after != before {
				t.Errorf("the native object was %+v, and is %+v", before, after)
			}

			unwritten := r.plainBuffer(KiB)
			r.frame(unwritten)
			for _, res := range []resmgr.Resource{b, tex, unwritten} {
				r.ok(r.Release(res))
				r.plainBuffer(KiB) // it may take the slot
				wantError(t, r.Release(res), handles.ErrStaleHandle, "released")
				wantError(t, r.use(res), handles.ErrStaleHandle)
			}
		}
	})
}

// A Spy would hide the driver's call that destroys and creates at once. The validation layer sees what is left over.
func TestPlainTexturesComeAndGoOnVulkan(t *testing.T) {
	m, err := resmgr.New(testdev.Vulkan(t), resmgr.Options{Report: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	r := rig{Manager: m, Inside: inside(m), t: t}
	r.SkipWarmUp()
	for frame := range 30 {
		r.ok(m.BeginFrame())
		for i := range 20 {
			tex := r.texture(square("plain", 8<<(i%4)), nil)
			if frame%3 != 0 {
				r.ok(r.use(tex))
			}
			r.ok(m.Release(tex))
		}
		r.ok(m.EndFrame())
	}
	r.ok(m.Close())
}

// Whatever field of a descriptor differs, the short path must not take it for one that it knows.
func TestPlainTextureIsAsDescribed(t *testing.T) {
	ordinary, short := simRig(t, resmgr.Options{TraceReleases: true}), plainRig(t, resmgr.Options{})
	base := square("plain", 16)
	for field := range reflect.TypeOf(base).Fields() {
		for _, n := range []int{-1, 1, 2, 4, 64, 1 << 7, 1<<16 + 16} {
			desc := base
			switch v := reflect.ValueOf(&desc).Elem().FieldByIndex(field.Index); {
			case field.Name == "AllocateNext": // it is an address
			case v.CanInt():
				v.SetInt(int64(n))
			case v.CanUint():
				v.SetUint(uint64(n))
			case v.Kind() == reflect.Bool:
				v.SetBool(true)
			case v.Kind() == reflect.Array:
				desc.ViewFormats[0] = pixel.RGBA8SRGB
			}
			describe := func(r *rig) string {
				var tex resmgr.Texture
				var err error
				for _, d := range []resmgr.TextureDesc{base, desc, desc} {
					tex, err = r.NewTexture(d, nil)
				}
				got, _ := r.DescribeTexture(tex)
				return fmt.Sprint(got, err != nil)
			}
			if got, want := describe(short), describe(ordinary); got != want {
				t.Errorf("with %s of %d: %s, not %s", field.Name, n, got, want)
			}
		}
	}
}

func TestPlainHandleOfAnotherManagerIsForeign(t *testing.T) {
	a, b := plainRig(t, resmgr.Options{}), plainRig(t, resmgr.Options{})
	for range 3 {
		b.plainBuffer(KiB)
		wantError(t, b.Release(a.plainBuffer(KiB)), handles.ErrStaleHandle, "foreign")
	}
}

func TestPlainResourcesAreReportedAndTraced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace")
	r := plainRig(t, resmgr.Options{TraceFile: path})
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i := range 1000 {
				if b := r.plainBuffer(KiB); i%100 != 0 {
					r.ok(r.Release(b))
				}
			}
		})
	}
	for range 20 {
		b := r.plainBuffer(KiB)
		r.frame(b)
		r.ok(r.Release(b))
	}
	wg.Wait()
	live := r.Snapshot()
	r.ok(r.Flush())
	recorded, err := os.ReadFile(path)
	r.ok(err)
	sameSnapshot(t, foldSoFar(t, recorded), live)
	wantError(t, r.Close(), resmgr.ErrLeaked)
	if text := r.report.String(); len(live.Resources) != 40 || !strings.Contains(text, "buffers: plain") || !strings.Contains(text, "plain_test.go") {
		t.Errorf("%d are alive, and the report is:\n%s", len(live.Resources), text)
	}
}

func TestNewProfileBindsTheShortPath(t *testing.T) {
	r := plainRig(t, limited(64*MiB))
	desc := resmgr.BufferDesc{Category: "meshes", Size: 64 * KiB, Usage: resmgr.Vertex}
	for range 16 {
		_, err := r.NewBuffer(desc, nil)
		r.ok(err)
		r.texture(square("wide", 128), nil)
	}
	p := limited(64 * MiB).Profile
	p.MaxTextureSize, p.Categories = 64, []budget.Category{{Name: "Meshes", Budget: budget.Budget{Limit: MiB}}}
	r.ok(r.SetProfile(p))
	_, err := r.NewBuffer(desc, nil)
	wantError(t, err, resmgr.ErrOverBudget)
	_, err = r.NewTexture(square("wide", 128), nil)
	wantError(t, err, errors.ErrUnsupported)
}

func TestCloseWaitsForPlainCreatesInTheDriver(t *testing.T) {
	r := plainRig(t, resmgr.Options{})
	var wg sync.WaitGroup
	var made atomic.Int32
	r.spy.Fail(func(call string, n int) error {
		if call == "Create" && n%7 == 0 {
			time.Sleep(time.Millisecond)
		}
		return nil
	})
	for range 4 {
		wg.Go(func() {
			var err error
			for release := (func() error)(nil); err == nil; made.Add(1) {
				if release, err = plainMakers["textures"](r.Manager, 16*KiB); err == nil && made.Load()%3 != 0 {
					err = release()
				}
			}
			if !errors.Is(err, resmgr.ErrClosed) {
				t.Error(err)
			}
		})
	}
	for made.Load() < 100 && !t.Failed() {
		time.Sleep(time.Millisecond)
	}
	wantError(t, r.Close(), resmgr.ErrLeaked)
	if c := r.spy.Counts(); c.LiveBlocks+c.LiveObjects != 0 {
		t.Errorf("as Close returns: %+v", c)
	}
	wg.Wait()
}

func TestHeapFollowsThePlainBuffersAlive(t *testing.T) {
	testenv.Heavy(t)
	const count = 200_000
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	m, err := resmgr.New(testdev.Vulkan(t), resmgr.Options{Report: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	r, all := rig{Manager: m, t: t}, make([]resmgr.Buffer, count)
	before := heap()
	for i := range all {
		all[i] = r.plainBuffer(256)
	}
	r.frame()
	live := (heap() - before) / count
	for _, b := range slices.Backward(all) {
		r.ok(m.Release(b))
	}
	for range 300 {
		r.frame()
	}
	if left := (heap() - before) / count; live > 320 || left > 64 {
		t.Errorf("a buffer takes %d bytes, of which %d stay", live, left)
	}
	runtime.KeepAlive(all)
}

func TestOrdinaryCreateReplacesAPlainObject(t *testing.T) {
	r := plainRig(t, resmgr.Options{})
	r.texture(square("keeper", 128), nil)
	for i := range uint64(4) {
		r.ok(r.Release(r.texture(square("plain", 128), nil)))
		pixels := noise(i, 64*KiB)
		r.holds(r.texture(square("filled", 128), pixels), pixels) // the simulator refuses it beside the old object
	}
}

// onLanes runs goroutines that create at the same time, and so in lanes of their own.
func onLanes(goroutines int, work func()) {
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(work)
	}
	wg.Wait()
}

func TestManyLanesWasteLittle(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	r := plainRig(t, limited(8<<30))
	before, _ := r.Budgets()
	onLanes(16, func() {
		live := make([]resmgr.Buffer, 64)
		for i := range 2000 {
			if i >= len(live) {
				r.ok(r.Release(live[i%len(live)]))
			}
			live[i%len(live)] = r.plainBuffer(256)
		}
	})
	// The first block is 16 MiB, and each further lane's 1 MiB. Goroutines that find no block at once may open a few more.
	if vram, _ := r.Budgets(); vram.Peak-before.Used > 48*MiB {
		t.Errorf("256 KiB of buffers took %d MiB", (vram.Peak-before.Used)/MiB)
	}
}

func TestPlainTraceSurvivesUnloadsAndALateStart(t *testing.T) {
	testenv.Heavy(t)
	m, err := resmgr.New(testdev.Sim(t, sim.Options{NoContent: true}), resmgr.Options{Report: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	r := rig{Manager: m, Inside: inside(m), t: t}
	for range 1000 {
		r.plainBuffer(256)
	}
	var recorded bytes.Buffer
	r.Record(&trace.Sink{Writer: &recorded})
	r.plainBuffer(256)
	onLanes(2, func() {
		for level := range 3 {
			all := make([]resmgr.Buffer, 18_000+2000*level) // more than a lane keeps pages for
			for i := range all {
				all[i] = r.plainBuffer(256)
			}
			for _, b := range all {
				r.ok(r.Release(b))
			}
		}
	})
	r.ok(r.Flush())
	if folded := foldSoFar(t, recorded.Bytes()); len(folded.Resources) != 1001 {
		t.Errorf("the trace has %d alive", len(folded.Resources))
	}
}

func TestAFirstSnapshotLeavesLittleGarbage(t *testing.T) {
	const n = 30_000
	r := plainRig(t, resmgr.Options{})
	made := make([]resmgr.Buffer, n)
	for i := range made {
		made[i] = r.plainBuffer(256)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows := r.Snapshot().Resources
	runtime.ReadMemStats(&after)
	// A row and the entries of all tables take about 800 bytes.
	if each := (after.TotalAlloc - before.TotalAlloc) / n; len(rows) != n || each > 1200 {
		t.Errorf("%d rows took %d bytes each", len(rows), each)
	}
	for _, b := range made {
		r.ok(r.Release(b))
	}
}
