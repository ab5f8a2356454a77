package host_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/resmgr/resmgr/host"
	"github.com/resmgr/resmgr/report"
)

const (
	arena = 16 << 10
	slot  = 96
)

type allocator interface {
	host.Allocator
	Stats() report.Allocator
	Close() error
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, target error, words ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got %v, want %v", err, target)
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Fatalf("%q is not in: %v", w, err)
		}
	}
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

func freeList(fit host.Strategy) func(host.Options) (allocator, error) {
	return func(o host.Options) (allocator, error) { return host.NewFreeList(arena, fit, o) }
}

var kinds = map[string]func(host.Options) (allocator, error){
	"linear": func(o host.Options) (allocator, error) { return host.NewLinear(arena, o) },
	"stack":  func(o host.Options) (allocator, error) { return host.NewStack(arena, o) },
	"frame":  func(o host.Options) (allocator, error) { return host.NewFrame(arena, o) },
	"double": func(o host.Options) (allocator, error) { return host.NewDoubleFrame(arena, o) },
	"ring":   func(o host.Options) (allocator, error) { return host.NewRing(arena, o) },
	"slots":  func(o host.Options) (allocator, error) { return host.NewSlotPool(slot, arena/slot, o) },
	"heap":   func(o host.Options) (allocator, error) { return host.NewHeap(arena, o) },
	"tlsf":   freeList(host.TLSF),
	"first":  freeList(host.FirstFit),
	"best":   freeList(host.BestFit),
	"next":   freeList(host.NextFit),
}

func onEach(t *testing.T, test func(t *testing.T, kind string, a allocator)) {
	for kind, open := range kinds {
		t.Run(kind, func(t *testing.T) {
			a := must(open(host.Options{Name: kind}))
			defer a.Close()
			test(t, kind, a)
		})
	}
}

type block struct {
	mem          []byte
	serial, turn int
}

func (b block) content() []byte { return bytes.Repeat([]byte{byte(b.serial)}, len(b.mem)) }

type marker struct {
	host.Marker
	serial int
}

// model knows what must be live, and that each live byte is as it was written.
type model struct {
	*testing.T
	rng     *rand.Rand
	a       allocator
	via     host.Allocator // a, or a wrapper of it
	live    []block
	markers []marker
	serial  int
	turn    int
	want    report.Allocator
}

func (m *model) counted(b block) uint64 {
	if _, pool := m.a.(*host.SlotPool); pool {
		return slot
	}
	return uint64(len(b.mem))
}

// end drops blocks from the model, before the allocator does.
func (m *model) end(gone func(block) bool) {
	m.live = slices.DeleteFunc(m.live, func(b block) bool {
		if !gone(b) {
			return false
		}
		if !bytes.Equal(b.mem, b.content()) {
			m.Fatalf("allocation %d was overwritten", b.serial)
		}
		m.want.Used -= m.counted(b)
		return true
	})
}

func (m *model) alloc() {
	size, align := 1+m.rng.IntN(1<<m.rng.IntN(12)), 1<<m.rng.IntN(8)
	if _, pool := m.a.(*host.SlotPool); pool {
		size, align = 1+size%48, min(align, 32)
	} else if m.rng.IntN(100) == 0 {
		align = 8192
	}
	mem, err := m.via.Alloc(size, align)
	if err != nil {
		wantError(m.T, err, host.ErrFull)
		m.want.Failures++
		return
	}
	if len(mem) != size || cap(mem) != size || address(mem)%uintptr(align) != 0 {
		m.Fatalf("%d bytes aligned to %d came as %d of %d at %#x", size, align, len(mem), cap(mem), address(mem))
	}
	if _, ring := m.a.(*host.Ring); ring {
		// It says how many it recycled. They must be the oldest, and cover all that is overlapped.
		oldest := len(m.live) + 1 - int(m.a.Stats().Live)
		for _, b := range m.live[:oldest] {
			m.want.Used -= m.counted(b)
		}
		m.live = m.live[oldest:]
	}
	for _, b := range m.live {
		if address(b.mem) < address(mem)+uintptr(size) && address(mem) < address(b.mem)+uintptr(len(b.mem)) {
			m.Fatalf("a new allocation overlaps allocation %d", b.serial)
		}
	}
	m.serial++
	b := block{mem, m.serial, m.turn}
	copy(mem, b.content())
	m.live = append(m.live, b)
	m.want.Used, m.want.Total, m.want.Allocs = m.want.Used+m.counted(b), m.want.Total+m.counted(b), m.want.Allocs+1
	m.want.Peak = max(m.want.Peak, m.want.Used)
}

func (m *model) free() {
	b, newest := m.live[m.rng.IntN(len(m.live))], m.live[len(m.live)-1]
	if _, stack := m.a.(*host.Stack); stack {
		if b.serial != newest.serial {
			wantError(m.T, m.via.Free(b.mem), host.ErrBadFree, "newer")
		}
		b = newest
		m.markers = slices.DeleteFunc(m.markers, func(k marker) bool { return k.serial >= b.serial })
	}
	if len(b.mem) > 1 {
		wantError(m.T, m.via.Free(b.mem[1:]), host.ErrBadFree)
	}
	m.end(func(o block) bool { return o.serial == b.serial })
	ok(m.T, m.via.Free(b.mem[:0]))
	wantError(m.T, m.via.Free(b.mem), host.ErrBadFree, "already free")
}

func (m *model) freeTogether() {
	switch a := m.a.(type) {
	case *host.Frame:
		m.turn++
		m.end(func(b block) bool { return a.Stats().Kind == "frame" || b.turn < m.turn-1 })
		ok(m.T, a.Turn())
	case interface {
		Mark() host.Marker
		Rewind(host.Marker) error
		Reset() error
	}:
		switch n := len(m.markers); {
		case m.rng.IntN(8) == 0:
			m.end(func(block) bool { return true })
			m.markers = nil
			ok(m.T, a.Reset())
		case n > 0 && m.rng.IntN(2) == 0:
			k := m.markers[n-1]
			m.end(func(b block) bool { return b.serial > k.serial })
			m.markers = m.markers[:n-1]
			ok(m.T, a.Rewind(k.Marker))
		default:
			m.markers = append(m.markers, marker{a.Mark(), m.serial})
		}
	case *host.Ring:
		if m.rng.IntN(8) == 0 {
			m.end(func(block) bool { return true })
			ok(m.T, a.Reset())
		}
	}
}

func play(t *testing.T, a allocator, via host.Allocator) {
	_, guarded := via.(*host.Guard)
	m := &model{T: t, rng: rand.New(rand.NewPCG(7, 7)), a: a, via: via}
	for step := range 1500 {
		// The first half fills it, and the second drains it.
		switch n, allocs := m.rng.IntN(100), 75-step/750*35; {
		case n < 3:
			m.freeTogether()
		case n < allocs || len(m.live) == 0:
			m.alloc()
		default:
			m.free()
		}
		got, want := a.Stats(), m.want
		want.Name, want.Kind, want.Size, want.Live = got.Name, got.Kind, got.Size, uint64(len(m.live))
		want.FreeRanges, want.LargestFree, want.Fragmentation = got.FreeRanges, got.LargestFree, got.Fragmentation
		if got != want && !guarded {
			t.Fatalf("step %d:\n got %+v\nwant %+v", step, got, want)
		}
	}
	for len(m.live) > 0 {
		m.free()
	}
	if guarded {
		ok(t, via.(*host.Guard).Close())
	}
	ok(t, a.Close())
}

func TestModel(t *testing.T) {
	for kind, open := range kinds {
		run := func(name string, opts host.Options, wrap func(host.Allocator) host.Allocator) {
			t.Run(kind+"/"+name, func(t *testing.T) {
				a := must(open(opts))
				play(t, a, wrap(a))
			})
		}
		bare := func(a host.Allocator) host.Allocator { return a }
		run("pages", host.Options{}, bare)
		run("odd buffer, locked", host.Options{Buffer: make([]byte, arena+64)[3:]}, func(a host.Allocator) host.Allocator { return host.NewLocked(a) })
		if kind == "ring" {
			continue
		}
		run("guarded", host.Options{}, func(a host.Allocator) host.Allocator { return host.NewGuard(a, 1000) })
		source := must(host.NewStack(3*arena, host.Options{}))
		run("growing in a stack", host.Options{From: source, MaxSize: math.MaxInt}, bare)
		ok(t, source.Close())
	}
}

func TestModelOfPoolInFrameInLinear(t *testing.T) {
	linear := must(host.NewLinear(4*arena, host.Options{Name: "level"}))
	frame := must(host.NewFrame(arena, host.Options{Name: "frame", From: linear}))
	for range 2 {
		pool := must(host.NewSlotPool(slot, 8, host.Options{From: frame, MaxSize: arena}))
		play(t, pool, pool)
		ok(t, frame.Turn())
	}

	pool := must(host.NewSlotPool(slot, 8, host.Options{From: frame}))
	b := must(pool.Alloc(slot, 1))
	ok(t, frame.Turn())
	wantError(t, pool.Free(b), host.ErrClosed, `"frame" took back`)

	pool = must(host.NewSlotPool(slot, 8, host.Options{From: frame}))
	ok(t, linear.Reset())
	for _, a := range []allocator{pool, frame} {
		_, err := a.Alloc(1, 1)
		wantError(t, err, host.ErrClosed, "took back")
		ok(t, a.Close())
	}
	ok(t, linear.Close())
}
