package sim

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

func wantText(t *testing.T, when string, m driver.Memory, want string) {
	t.Helper()
	if got := string(m.Mapped[:len(want)]); got != want {
		t.Errorf("%s: got %q, want %q", when, got, want)
	}
}

func TestFullHeapIsNoFault(t *testing.T) {
	f := open(t, Options{})
	a, b := f.block(window, 200<<20), f.block(window, 56<<20)
	if _, err := f.Allocate(driver.Request{Type: window, Size: 1}); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("Allocate: got %v", err)
	}
	if _, _, err := f.CreateDedicated(buffer(16), driver.Request{Type: window, Size: 16}); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("CreateDedicated: got %v", err)
	}
	if _, err := f.Needs(buffer(math.MaxUint64)); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("Needs: got %v", err)
	}
	f.Free(a)
	f.Free(f.block(window, 200<<20))
	f.Free(b)
	f.ok(f.Close())
}

func TestOperationsRunLate(t *testing.T) {
	f := open(t, Options{Latency: 2})
	src, from := f.alone(buffer(3), system)
	dst, to := f.alone(buffer(3), system)
	copy(from.Mapped, "old")
	f.submit(copyOp(dst, src, 3))
	for want := range uint64(2) {
		wantText(t, "in flight", to, "\x00\x00\x00")
		f.submit()
		if got, err := f.Completed(); got != want || err != nil {
			t.Errorf("Completed: got %d, %v, want %d", got, err, want)
		}
		if want == 0 {
			copy(from.Mapped, "new")
		}
	}
	wantText(t, "with staging reused early", to, "new")
}

func TestRecycledRangeKeepsItsBytes(t *testing.T) {
	f := open(t, Options{})
	stage, host := f.alone(buffer(6), system)
	m := f.block(vram, 64)
	first := f.at(buffer(32), m, 0)
	copy(host.Mapped, "secret")
	f.submit(with(copyOp(first, stage, 6), func(op *driver.Op) { op.DstOffset = 16 }))
	f.Destroy([]driver.Object{first})
	clear(host.Mapped)
	f.submit(copyOp(stage, f.at(buffer(6), m, 16), 6))
	wantText(t, "a new buffer", host, "secret")
}

func TestNonCoherentMemory(t *testing.T) {
	f := open(t, Options{Layout: "mali-g52"})
	a, cachedMemory := f.alone(buffer(128), maliCached)
	b, plain := f.alone(buffer(128), 0)
	copy(cachedMemory.Mapped, "host")
	copy(cachedMemory.Mapped[64:], "lost")
	f.submit(copyOp(b, a, 128))
	wantText(t, "unflushed", plain, "\x00\x00\x00\x00")
	f.ok(f.Flush(cachedMemory, 0, 64))
	f.submit(copyOp(b, a, 128))
	wantText(t, "one atom flushed", plain, "host"+string(make([]byte, 124)))

	copy(plain.Mapped, "chip")
	f.submit(copyOp(a, b, 4))
	wantText(t, "not invalidated", cachedMemory, "host")
	f.ok(f.Invalidate(cachedMemory, 0, 128))
	wantText(t, "invalidated", cachedMemory, "chip"+string(make([]byte, 124)))
}

func TestLargeLevel(t *testing.T) {
	for _, layout := range []string{"", "mali-g52"} {
		f := open(t, Options{Layout: layout, NoContent: true, Boundless: true})
		s := with(flat(pixel.RGBA8, 1024, 1024, 0), func(s *driver.Spec) { s.Mips = true })
		stage, host := f.alone(buffer(4<<20), 1)
		copy(host.Mapped, bytes.Repeat([]byte{7}, 4<<20))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		var o driver.Object
		for range 4200 { // 22 GiB, in more blocks than the default layout allows
			o, _ = f.alone(s, 0)
			f.submit(initOp(o, s), upload(o, stage, s), driver.Op{Kind: driver.OpMips, Dst: o, Spec: s})
		}
		runtime.ReadMemStats(&after)
		if n := after.TotalAlloc - before.TotalAlloc; n > 16<<20 {
			t.Errorf("%q: the level took %d bytes of Go heap", layout, n)
		}
		f.submit(download(stage, o, s, 9))
		wantText(t, "a download", host, string(make([]byte, 16))+"\x07")
	}
}

func TestOnlyWrittenPagesAreStored(t *testing.T) {
	f := open(t, Options{})
	big, m := f.alone(buffer(4<<30), vram)
	stage, host := f.alone(buffer(1<<20), system)
	copy(host.Mapped[pageSize-2:], "span")
	f.submit(with(copyOp(big, stage, 1<<20), func(op *driver.Op) { op.DstOffset = 3 << 30 }))
	if n := len(f.blocks.get(m.Handle).pages); n != 2 {
		t.Errorf("%d pages are stored, want 2", n)
	}
	f.submit(with(copyOp(stage, big, 4), func(op *driver.Op) { op.SrcOffset = 3<<30 + pageSize - 2 }))
	wantText(t, "across pages", host, "span")
}

func TestBindsAgainstAModel(t *testing.T) {
	type bound struct {
		driver.Object
		start, end uint64
	}
	f, rng := open(t, Options{}), rand.New(rand.NewPCG(1, 2))
	m := f.block(vram, 256<<10)
	var live []bound
	for range 10000 {
		if len(live) > 0 && rng.IntN(5) == 0 {
			i := rng.IntN(len(live))
			f.Destroy([]driver.Object{live[i].Object})
			live = slices.Delete(live, i, i+1)
			continue
		}
		s, start := buffer(1+rng.Uint64N(900)), 16*rng.Uint64N(16000)
		if rng.IntN(2) == 0 {
			s, start = flat(pixel.RGBA8, 1+rng.IntN(40), 8, 1), 512*rng.Uint64N(500)
		}
		end := start + f.size(s)
		clash := slices.ContainsFunc(live, func(b bound) bool {
			if b.Texture != (s.Shape != driver.Buffer) {
				return b.start&^1023 < end && start&^1023 < b.end
			}
			return b.start < end && start < b.end
		})
		o, err := f.Create(s, m, start, end-start)
		if clash != (err != nil) {
			t.Fatalf("%s at %d: got %v, but a clash is %v", describe(&s), start, err, clash)
		}
		if err == nil {
			live = append(live, bound{o, start, end})
		}
	}
}

func TestDocumentedSizes(t *testing.T) {
	f := open(t, Options{})
	target := func(s *driver.Spec) { s.Usage = driver.RenderTarget }
	for s, want := range map[driver.Spec]driver.Needs{
		buffer(17):                                     {Size: 32, Align: 16},
		{Size: 17, Usage: driver.Uniform}:              {Size: 256, Align: 256},
		flat(pixel.R8, 1, 1, 1):                        {Size: 512, Align: 512},
		flat(pixel.RGB8, 64, 64, 1):                    {Size: 16 << 10, Align: 4 << 10},
		flat(pixel.BC7, 36, 4, 1):                      {Size: 16 * 8 * 16, Align: 512},
		flat(pixel.RGBA8, 1024, 1024, 0):               {Size: 86 << 16, Align: 64 << 10},
		with(flat(pixel.D16, 8, 8, 1), target):         {Size: 64 << 10, Align: 64 << 10},
		with(flat(pixel.RGBA8, 1024, 1024, 1), target): {Size: 4 << 20, Align: 64 << 10, PrefersDedicated: true},
	} {
		want.Types = 0b1111
		if got, err := f.Needs(s); got != want || err != nil {
			t.Errorf("%s: got %+v, %v, want %+v", describe(&s), got, err, want)
		}
	}
}

func TestSteadyWorkAllocatesNothing(t *testing.T) {
	for latency := range 4 {
		f := open(t, Options{Latency: latency})
		s := with(flat(pixel.RGBA8SRGB, 16, 16, 0), func(s *driver.Spec) { s.Mips = true })
		tex, _ := f.alone(s, vram)
		buf, _ := f.alone(buffer(1024), vram)
		stage, host := f.alone(buffer(1024), system)
		spare, brief := f.block(vram, 64), make([]driver.Object, 1)
		f.submit(initOp(tex, s))
		ops := []driver.Op{copyOp(buf, stage, 1024), upload(tex, stage, s), {Kind: driver.OpMips, Dst: tex, Spec: s}, download(buf, tex, s, 1)}
		// One run of many frames, since AllocsPerRun rounds its mean down.
		frames := func() {
			for range 100 {
				host.Mapped[0]++
				f.submit(ops...)
				brief[0] = f.at(buffer(16), spare, 0)
				f.Destroy(brief)
			}
		}
		// The count is the whole process's. What the runtime allocates beside one run is not in the other.
		if n := min(testing.AllocsPerRun(1, frames), testing.AllocsPerRun(1, frames)); n != 0 {
			t.Errorf("latency %d: %v allocations in 100 frames", latency, n)
		}
	}
}

// BenchmarkChurn replaces one of 100,000 buffers in one block.
func BenchmarkChurn(b *testing.B) {
	f, rng := open(b, Options{}), rand.New(rand.NewPCG(1, 2))
	objects := make([]driver.Object, 100000)
	m := f.block(vram, 256*uint64(len(objects)))
	for i := range objects {
		objects[i] = f.at(buffer(256), m, 256*uint64(i))
	}
	for b.Loop() {
		i := rng.IntN(len(objects))
		f.Destroy(objects[i : i+1])
		objects[i] = f.at(buffer(256), m, 256*uint64(i))
	}
}
