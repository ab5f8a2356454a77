package loader_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// disk is a file system that can be changed and held up while a Loader reads it.
type disk struct {
	mu     sync.Mutex
	files  fstest.MapFS
	opened []string
	hold   chan struct{} // if set, opening waits until it is closed
	faulty string        // "open" or "read": the call that fails
}

var errFaulty = errors.New("the disk is faulty")

type faultyFile struct{ fs.File }

func (faultyFile) ReadAt([]byte, int64) (int, error) { return 0, errFaulty }

func (d *disk) fail(call string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.faulty = call
}

func (d *disk) Open(name string) (fs.File, error) {
	if d.hold != nil {
		<-d.hold
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.opened = append(d.opened, name)
	if d.faulty == "open" {
		return nil, errFaulty
	}
	file, err := d.files.Open(name)
	if err == nil && d.faulty == "read" {
		file = faultyFile{file}
	}
	return file, err
}

func (d *disk) Stat(name string) (fs.FileInfo, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.files.Stat(name)
}

func (d *disk) write(name string, data []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files[name] = &fstest.MapFile{Data: data, ModTime: time.Now()}
}

func newLoader(t *testing.T, m *resmgr.Manager, fsys fs.FS, opts loader.Options) *loader.Loader {
	if opts.OnDone == nil {
		opts.OnDone = func(string, error) {}
	}
	l := must(loader.New(m, fsys, opts))
	t.Cleanup(func() { check(t, l.Close()) })
	return l
}

func shows(t *testing.T, m *resmgr.Manager, tex resmgr.Texture, want []byte) {
	t.Helper()
	if got := must(m.ReadTexture(tex, 0)); !bytes.Equal(got, want) {
		t.Fatalf("the texture shows %.16x, want %.16x", got, want)
	}
}

func loaded(m *resmgr.Manager) []string {
	return slices.DeleteFunc(resources(m), func(r string) bool { return strings.HasPrefix(r, "loader placeholder") })
}

var grey = []byte{128, 128, 128, 255}

func TestAPlaceholderIsNoFinding(t *testing.T) {
	var findings bytes.Buffer
	m := must(resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{Report: &findings}))
	d := &disk{files: fixture.Triangle(), hold: make(chan struct{})}
	l := newLoader(t, m, d, loader.Options{})
	check(t, l.Texture("cancelled.png", loader.Request{Placeholder: loader.Placeholder{Cube: true}}).Release())
	close(d.hold)
	load := l.Texture("my colour.png", loader.Request{})
	check(t, load.Wait())
	own := must(m.NewTexture(resmgr.TextureDesc{Format: pixel.RGBA8, Width: 8, Height: 8}, nil))
	for range 130 {
		check(t, m.BeginFrame())
		must(m.UseTexture(load.Handle))
		check(t, m.EndFrame())
	}
	check(t, m.ReplaceTexture(own, must(m.NewTexture(resmgr.TextureDesc{Format: pixel.RGBA8, Width: 64, Height: 64}, nil))))
	check(t, errors.Join(m.Release(own), load.Release(), l.Close(), m.Close()))
	if strings.Contains(findings.String(), "not used") {
		t.Errorf("Close reports:\n%s", &findings)
	}
}

func TestAPlaceholderStandsIn(t *testing.T) {
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		var findings bytes.Buffer
		m := must(resmgr.New(dev, resmgr.Options{Report: &findings}))
		d := &disk{files: fixture.Triangle(), hold: make(chan struct{})}
		var failures atomic.Int32
		l := must(loader.New(m, d, loader.Options{OnDone: func(_ string, err error) {
			if err != nil {
				failures.Add(1)
			}
		}}))
		a, b := l.Texture("my colour.png", loader.Request{}), l.Texture("./my colour.png", loader.Request{})
		gone := l.Texture("gone.dds", loader.Request{Placeholder: loader.Placeholder{Color: [4]uint8{1, 2, 3, 4}, Cube: true}})
		shows(t, m, b.Handle, grey)
		close(d.hold)
		check(t, errors.Join(a.Release(), b.Wait()))
		shows(t, m, b.Handle, fixture.Colour.Pix)
		if err := gone.Wait(); !errors.Is(err, fs.ErrNotExist) || failures.Load() != 1 || len(d.opened) != 1 {
			t.Errorf("%v, with %d failures reported and %q opened", err, failures.Load(), d.opened)
		}
		shows(t, m, gone.Handle, bytes.Repeat([]byte{1, 2, 3, 4}, 6))

		scene := must(l.Scene("scene.glb", loader.Request{}).Wait())
		verify(t, m, scene)
		checkTriangle(t, m, scene)
		check(t, errors.Join(b.Release(), l.Close(), scene.Release(), gone.Release(), m.Close()))
		if strings.Contains(findings.String(), "placeholder") {
			t.Errorf("Close reports:\n%s", &findings)
		}
		if err := l.Texture("late.png", loader.Request{}).Wait(); !errors.Is(err, context.Canceled) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestUrgencyAndCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, d := onSim(t), &disk{files: fixture.Triangle(), hold: make(chan struct{})}
		for i, name := range []string{"first", "low", "high", "raised", "dropped"} {
			d.write(name, fixture.PNG(fixture.Noise(4, 4, byte(i))))
		}
		l := newLoader(t, m, d, loader.Options{Workers: 1})
		loads := []*loader.TextureLoad{l.Texture("first", loader.Request{})}
		synctest.Wait()
		for i, name := range []string{"raised", "low", "high", "raised"} {
			loads = append(loads, l.Texture(name, loader.Request{Urgency: i}))
		}
		dropped, scene := l.Texture("dropped", loader.Request{Urgency: 9}), l.Scene("scene.glb", loader.Request{Urgency: 9})
		check(t, errors.Join(dropped.Release(), scene.Release()))
		if _, err := scene.Wait(); !errors.Is(err, context.Canceled) || !errors.Is(dropped.Wait(), context.Canceled) {
			t.Errorf("cancelled loads end with %v and %v", err, dropped.Wait())
		}
		close(d.hold)
		for _, load := range loads {
			check(t, errors.Join(load.Wait(), load.Release()))
		}
		if want := []string{"first", "raised", "high", "low"}; !slices.Equal(d.opened, want) {
			t.Errorf("opened %q, want %q", d.opened, want)
		}
	})
}

func TestUnloadingKeepsWhatIsShared(t *testing.T) {
	m, files := onSim(t), fixture.Triangle()
	files["other.gltf"] = fixture.Triangle(`"bufferView":2,`, `"uri":"my colour.png",`)["scene.gltf"]
	l := newLoader(t, m, files, loader.Options{})
	one, again, other := l.Scene("scene.gltf", loader.Request{}), l.Scene("scene.gltf", loader.Request{}), l.Scene("other.gltf", loader.Request{})
	must(one.Wait())
	kept := must(other.Wait())
	check(t, one.Release())
	checkTriangle(t, m, must(again.Wait()))
	check(t, again.Release())
	if verify(t, m, kept); len(loaded(m)) != 3 {
		t.Errorf("the other scene alone holds %q", loaded(m))
	}
	if check(t, kept.Release()); len(loaded(m)) != 0 {
		t.Errorf("%q are left", loaded(m))
	}
}

// The Manager's Close fails the test if any of these leaves a handle.
func TestScenesThatFailOrAreDroppedLeaveNothing(t *testing.T) {
	m, files := onSim(t), fixture.Triangle()
	files["bad.gltf"] = fixture.Triangle(`"bufferView":2,`, `"bufferView":0,`)["scene.gltf"]
	for i := range 200 {
		l := must(loader.New(m, files, loader.Options{OnDone: func(string, error) {}}))
		bad, dropped := l.Scene("bad.gltf", loader.Request{}), l.Scene("embedded.gltf", loader.Request{})
		l.Scene("scene.gltf", loader.Request{})
		time.Sleep(time.Duration(i%20) * 20 * time.Microsecond)
		if check(t, dropped.Release()); i%2 == 0 {
			if _, err := bad.Wait(); err == nil || !strings.Contains(err.Error(), "bad.gltf: images[1]") {
				t.Fatalf("got %v", err)
			}
		}
		check(t, errors.Join(l.Close(), m.Flush()))
	}
}

func TestBackgroundLeaksPointAtTheCaller(t *testing.T) {
	m := must(resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{Report: io.Discard}))
	l := must(loader.New(m, fixture.Triangle(), loader.Options{}))
	must(l.Scene("scene.glb", loader.Request{}).Wait())
	check(t, errors.Join(l.Texture("my colour.png", loader.Request{}).Wait(), l.Close()))
	if err := m.Close(); !errors.Is(err, resmgr.ErrLeaked) || len(m.Snapshot().Leaks) != 3 {
		t.Fatalf("Close gives %v, with %+v", err, m.Snapshot().Leaks)
	}
	for _, leak := range m.Snapshot().Leaks {
		if !strings.HasSuffix(leak.Stack[0].Func, t.Name()) {
			t.Errorf("%v leak at %+v", leak.Names, leak.Stack)
		}
	}
}

func limited(t *testing.T, opts resmgr.Options) *resmgr.Manager {
	opts.Report, opts.Profile.Name = io.Discard, "test"
	m := must(resmgr.New(testdev.Sim(t, sim.Options{}), opts))
	t.Cleanup(func() { check(t, m.Close()) })
	return m
}

func TestATightRAMBudget(t *testing.T) {
	// Each is 1 MiB once decompressed, and the budget has room for two beside staging.
	files := fstest.MapFS{"huge": {Data: fixture.DDS(28, 1024, 1024, 1, 1, false, make([]byte, 4<<20))}}
	for i := range 12 {
		files[fmt.Sprint(i)] = &fstest.MapFile{Data: fixture.DDS(98, 512, 512, 1, 1, false, fixture.Noise(256, 256, byte(i)).Pix)}
	}
	for _, frames := range []bool{false, true} {
		const limit = 3 << 20
		m := limited(t, resmgr.Options{StagingSize: 256 << 10, Profile: budget.Profile{RAM: budget.Budget{Limit: limit}, Formats: []pixel.Format{pixel.RGBA8}}})
		var held atomic.Int64
		l := newLoader(t, m, files, loader.Options{Workers: 8, Decoders: loader.Decoders{
			Blocks: func(dst []byte, _ pixel.Format, src []byte, _ pixel.Format, _, _ int) error {
				defer held.Add(-int64(len(dst) + len(src)))
				if n := held.Add(int64(len(dst) + len(src))); n > limit {
					t.Errorf("%d bytes are in flight", n)
				}
				time.Sleep(time.Millisecond)
				copy(dst, src)
				return nil
			},
		}})
		var loads []*loader.TextureLoad
		for i := range 12 {
			loads = append(loads, l.Texture(fmt.Sprint(i), loader.Request{}))
		}
		time.Sleep(20 * time.Millisecond) // queued uploads fill the budget
		for _, load := range slices.Backward(loads) {
			for waiting := frames; waiting; {
				select {
				case <-load.Done():
					waiting = false
				case <-time.After(time.Millisecond):
					check(t, errors.Join(m.BeginFrame(), m.EndFrame()))
				}
			}
			check(t, errors.Join(load.Wait(), load.Release()))
		}
		huge := l.Texture("huge", loader.Request{})
		if err := huge.Wait(); !errors.Is(err, resmgr.ErrOverBudget) {
			t.Errorf("a texture larger than the budget gives %v", err)
		}
		check(t, huge.Release())
	}
}

func TestWaitGivesUpOnRAMThatCannotBeFreed(t *testing.T) {
	m := limited(t, resmgr.Options{StagingSize: 256 << 10, Profile: budget.Profile{VRAM: budget.Budget{Limit: 8 << 20}, RAM: budget.Budget{Limit: 3 << 20}}})
	l := newLoader(t, m, fstest.MapFS{"a": {Data: fixture.DDS(28, 512, 512, 1, 1, false, make([]byte, 1<<20))}}, loader.Options{})
	old := must(m.NewBuffer(resmgr.BufferDesc{Size: 7 << 20}, nil))
	check(t, m.BeginFrame())
	must(m.UseBuffer(old))
	check(t, m.Release(old))
	pending := must(m.NewBuffer(resmgr.BufferDesc{Size: 2 << 20}, make([]byte, 2<<20)))
	load := l.Texture("a", loader.Request{})
	if err := load.Wait(); !errors.Is(err, resmgr.ErrOverBudget) {
		t.Errorf("got %v", err)
	}
	check(t, errors.Join(m.EndFrame(), load.Release(), m.Release(pending)))
}

func TestTexturesStreamFromTheirFiles(t *testing.T) {
	m, files := limited(t, resmgr.Options{StagingSize: 256 << 10, Profile: budget.Profile{VRAM: budget.Budget{Limit: 4 << 20}}}), fstest.MapFS{}
	l := newLoader(t, m, files, loader.Options{Evictable: true, Priority: 1})
	for i := range 6 {
		files[fmt.Sprint(i)] = &fstest.MapFile{Data: fixture.DDS(28, 512, 512, 10, 1, false, fixture.Noise(349525, 1, byte(i)).Pix)}
	}
	files["0"].Data = fixture.PNG(fixture.Noise(512, 512, 0))
	var loads []*loader.TextureLoad
	for i := range 6 {
		loads = append(loads, l.Texture(fmt.Sprint(i), loader.Request{Priority: 2}))
		check(t, loads[i].Wait())
	}
	for n := range 12 {
		h := loads[n%6].Handle
		check(t, errors.Join(m.BeginFrame(), m.EndFrame(), m.BeginFrame(), m.WaitResident(h)))
		shows(t, m, h, fixture.Noise(512, 512, byte(n%6)).Pix)
		check(t, m.EndFrame())
	}
	for _, load := range loads {
		if d := must(m.DescribeTexture(load.Handle)); !d.Evictable || d.Priority != 2 {
			t.Errorf("descriptor: %+v", d)
		}
		check(t, load.Release())
	}
}

func TestHotReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, d := onSim(t), &disk{files: fixture.Triangle()}
		reports := make(chan error, 16)
		l := newLoader(t, m, d, loader.Options{Watch: time.Second, OnDone: func(_ string, err error) { reports <- err }})
		scene, late := must(l.Scene("scene.gltf", loader.Request{}).Wait()), l.Texture("late.png", loader.Request{})
		if late.Wait() == nil || <-reports != nil || <-reports == nil {
			t.Fatal("the scene should load, and the missing file should not")
		}
		change := func(name string, data []byte, want string) {
			t.Helper()
			d.write(name, data)
			time.Sleep(10 * time.Second)
			if synctest.Wait(); len(reports) == 0 {
				t.Fatalf("%s was not reloaded", name)
			}
			for len(reports) > 0 {
				if err := <-reports; !strings.Contains(fmt.Sprint(err), want) {
					t.Fatalf("%s: got %v, want %q", name, err, want)
				}
			}
		}
		const fine = "<nil>"
		picture := fixture.Noise(16, 2, 9)
		png := fixture.PNG(picture)
		change("late.png", png, fine)
		shows(t, m, late.Handle, picture.Pix)

		colour := scene.Materials[0].Slots[loader.BaseColorSlot].Texture
		change("my colour.png", png[:len(png)/2], "my colour.png")
		shows(t, m, colour, fixture.Colour.Pix)
		change("my colour.png", png, fine)
		shows(t, m, colour, picture.Pix)

		normal := fixture.Noise(2, 2, 7)
		bin := slices.Concat(fixture.Pack[float32](5), d.files["mesh.bin"].Data[4:64], fixture.PNG(normal), make([]byte, 64))
		before := must(m.ReadBuffer(scene.Buffers[0].Handle))
		change("mesh.bin", bin[:70], "cut off")
		change("mesh.bin", append(bin[:90:90], make([]byte, len(bin)-90)...), "images[1]")
		if !bytes.Equal(must(m.ReadBuffer(scene.Buffers[0].Handle)), before) {
			t.Error("a half-written file changed the geometry")
		}
		change("mesh.bin", bin, fine)
		shows(t, m, scene.Materials[0].Slots[loader.NormalSlot].Texture, normal.Pix)
		if verify(t, m, scene); !bytes.HasPrefix(must(m.ReadBuffer(scene.Buffers[0].Handle)), bin[:60]) {
			t.Error("the geometry is not the new one")
		}

		change("scene.gltf", fixture.Triangle(`"indices":2,`, ``)["scene.gltf"].Data, "load it again")
		fresh := must(l.Scene("scene.gltf", loader.Request{}).Wait())
		if fresh.Draws[0].Indices != nil {
			t.Error("a new load shares the old layout")
		}
		check(t, errors.Join(scene.Release(), fresh.Release(), late.Release()))
	})
}

func TestHotReloadOutlastsAFaultyDisk(t *testing.T) {
	for _, call := range []string{"open", "read"} {
		for _, name := range []string{"lone.png", "mesh.bin"} {
			synctest.Test(t, func(t *testing.T) {
				m, d := onSim(t), &disk{files: fixture.Triangle()}
				reports := make(chan error, 64)
				l := newLoader(t, m, d, loader.Options{Watch: time.Second, OnDone: func(_ string, err error) { reports <- err }})
				scene := must(l.Scene("scene.gltf", loader.Request{}).Wait())
				d.write("lone.png", fixture.PNG(fixture.Colour))
				lone := l.Texture("lone.png", loader.Request{})
				check(t, errors.Join(lone.Wait(), <-reports, <-reports))
				time.Sleep(time.Millisecond) // for the next write to have another time
				toldOnce := func(want error) {
					t.Helper()
					time.Sleep(10500 * time.Millisecond)
					if synctest.Wait(); len(reports) != 1 {
						t.Fatalf("%s of %s: %d reports, want one of %v", call, name, len(reports), want)
					}
					if err := <-reports; !errors.Is(err, want) {
						t.Fatalf("%s of %s: got %v, want %v", call, name, err, want)
					}
				}
				picture, bin := fixture.Noise(16, 2, 9), slices.Concat(fixture.Pack[float32](5), d.files["mesh.bin"].Data[4:])
				d.fail(call)
				d.write(name, map[string][]byte{"lone.png": fixture.PNG(picture), "mesh.bin": bin}[name])
				toldOnce(errFaulty)
				d.fail("")
				toldOnce(nil)
				if name != "mesh.bin" {
					shows(t, m, lone.Handle, picture.Pix)
				} else if !bytes.HasPrefix(must(m.ReadBuffer(scene.Buffers[0].Handle)), bin[:60]) {
					t.Error("the geometry is not the new one")
				}
				check(t, errors.Join(scene.Release(), lone.Release()))
			})
		}
	}
}
