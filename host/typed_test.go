package host_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/host"
)

func TestTypedUse(t *testing.T) {
	heap := must(host.NewHeap(64, host.Options{Buffer: bytes.Repeat([]byte{9}, 65)[1:]}))
	s := must(host.Slice[uint64](heap, 4))
	if !slices.Equal(s, make([]uint64, 4)) {
		t.Errorf("not zero: %v", s)
	}
	wantError(t, host.DestroySlice(heap, s[1:]), host.ErrBadFree)
	wantError(t, host.DestroySlice(heap, s[4:]), host.ErrBadFree)
	ok(t, host.DestroySlice(heap, s[:0]))
	wantError(t, host.Destroy(heap, &s[0]), host.ErrBadFree)
	wantError(t, host.Destroy[int](heap, nil), host.ErrBadFree)
	_, err := host.New[struct{ a [2]struct{ name string } }](heap)
	wantError(t, err, host.ErrInvalid, "holds a pointer", "field a[0].name (string)", "Pool", "Dense")
	for _, n := range []int{0, -1, math.MaxInt / 4} {
		_, err = host.Slice[uint64](heap, n)
		wantError(t, err, host.ErrInvalid)
	}
	ok(t, heap.Close())
}

func TestStackRunsCleanUpsInReverse(t *testing.T) {
	s := must(host.NewStack(64, host.Options{}))
	wantError(t, s.OnFree(func() {}), host.ErrInvalid)
	var ran []int32
	push := func(n int32) *int32 {
		p := must(host.New[int32](s))
		*p = n
		ok(t, s.OnFree(func() { ran = append(ran, *p) }))
		return p
	}
	push(1)
	outer := s.Mark()
	push(2)
	inner := s.Mark()
	push(3)
	ok(t, host.Destroy(s, push(4)))
	ok(t, s.Rewind(outer))
	push(5)
	wantError(t, s.Rewind(inner), host.ErrInvalid, "stale")
	wantError(t, s.Rewind(host.Marker{}), host.ErrInvalid)
	wantError(t, s.Close(), host.ErrLeaked)
	if !slices.Equal(ran, []int32{4, 3, 2, 5, 1}) {
		t.Errorf("they ran as %v", ran)
	}
}

func TestHeap(t *testing.T) {
	h := must(host.NewHeap(1024, host.Options{Buffer: bytes.Repeat([]byte{9}, 1024)}))
	b := must(h.Calloc(5, 4))
	if !bytes.Equal(b, make([]byte, 20)) {
		t.Errorf("Calloc gave %v", b)
	}
	_, err := h.Calloc(math.MaxInt, 2)
	wantError(t, err, host.ErrInvalid)
	copy(b, "content")
	for _, size := range []int{30, 900, 2000, 400, 100, 7} {
		moved, err := h.Realloc(b, size)
		if size == 2000 {
			wantError(t, err, host.ErrFull)
			continue
		}
		if b = must(moved, err); len(b) != size || string(b[:7]) != "content" || h.Stats().Used != uint64(size) {
			t.Fatalf("at %d bytes: %q, %+v", size, b[:7], h.Stats())
		}
	}
	ok(t, h.Free(b))
	_, err = h.Realloc(b, 8)
	wantError(t, err, host.ErrBadFree)
	ok(t, h.Free(must(h.Realloc(nil, 1024))))
	ok(t, h.Close())
}

func TestHeapReusesRangesUntilItNeedsTheirRoom(t *testing.T) {
	const size = 4 << 20
	h := must(host.NewHeap(size, host.Options{}))
	live := make([][]byte, 200)
	rng := rand.New(rand.NewPCG(1, 1))
	for step := range 3000 {
		i := step % len(live)
		if b := live[i]; b != nil {
			if bytes.Count(b, []byte{byte(i)}) != len(b) {
				t.Fatalf("step %d: an allocation was overwritten", step)
			}
			ok(t, h.Free(b))
			wantError(t, h.Free(b), host.ErrBadFree)
		}
		live[i] = must(h.Malloc(1 + rng.IntN(2<<rng.IntN(17))))
		copy(live[i], bytes.Repeat([]byte{byte(i)}, len(live[i])))
	}
	for _, b := range live {
		ok(t, h.Free(b))
	}
	ok(t, h.Free(must(h.Malloc(size))))
	ok(t, h.Free(must(h.Malloc(100))))
	if s := h.Stats(); s.FreeRanges != 1 || s.LargestFree != size || s.Used != 0 || s.Live != 0 {
		t.Errorf("%+v", s)
	}
	ok(t, h.Close())
}

func TestFitsAndFragmentation(t *testing.T) {
	for fit, want := range map[host.Strategy]int{host.FirstFit: 0, host.BestFit: 3, host.TLSF: 3, host.NextFit: 5} {
		f := must(host.NewFreeList(8*64, fit, host.Options{}))
		var b [6][]byte
		for i := range b {
			b[i] = must(f.Alloc(64, 16))
		}
		for _, i := range []int{0, 1, 3, 5} {
			ok(t, f.Free(b[i]))
		}
		if s := f.Stats(); s.FreeRanges != 3 || s.LargestFree != 192 || s.Fragmentation != 0.5 {
			t.Errorf("fit %d: %+v", fit, s)
		}
		if got := must(f.Alloc(64, 16)); &got[0] != &b[want][0] {
			t.Errorf("fit %d chose offset %d", fit, address(got)-address(b[0]))
		}
		_ = f.Close()
	}
}

func TestPoolOwnsItsValues(t *testing.T) {
	var cleaned []string
	p := must(host.NewPool(1, func(s *string) { cleaned = append(cleaned, *s) }, host.Options{MaxSize: 32}))
	a := must(p.Add("a"))
	first, shared := must(p.Get(a)), must(p.Retain(a))
	scope := handles.NewScope("")
	ok(t, scope.Hold(p.Owned(must(p.Add("b")))))
	_, err := p.Add("c")
	wantError(t, err, host.ErrFull)
	ok(t, p.Release(a))
	wantError(t, p.Release(a), handles.ErrStaleHandle)
	moved := must(p.Move(shared))
	if must(p.Get(moved)) != first || len(cleaned) != 0 {
		t.Error("the value did not stay")
	}
	ok(t, scope.End())
	wantError(t, p.Close(), host.ErrLeaked, "1 live allocation")
	ok(t, p.Release(moved))
	_, err = p.Add("d")
	if wantError(t, err, host.ErrClosed); !slices.Equal(cleaned, []string{"b", "a"}) {
		t.Errorf("cleaned up %v", cleaned)
	}
}

func TestPoolTracesReleases(t *testing.T) {
	p := must(host.NewPool[int](1, nil, host.Options{TraceReleases: true}))
	h := must(p.Add(1))
	ok(t, p.Release(h))
	_, err := p.Get(h)
	wantError(t, err, handles.ErrStaleHandle, "typed_test.go:")
	ok(t, p.Close())
}

func TestDense(t *testing.T) {
	d := must(host.NewDense[int64](2, host.Options{MaxSize: 5 * 8}))
	var named []handles.Handle[int64]
	for i := range int64(5) {
		named = append(named, must(d.Insert(i)))
	}
	_, err := d.Insert(5)
	wantError(t, err, host.ErrFull)
	for i, v := range slices.Backward(d.Values()) {
		if v%3 == 1 && must(d.Remove(d.Handle(i))) != v {
			t.Errorf("the wrong value went for %d", v)
		}
	}
	for i, h := range named {
		if v, err := d.Get(h); i%3 == 1 {
			wantError(t, err, handles.ErrStaleHandle)
		} else if *v != int64(i) {
			t.Errorf("handle %d names %d", i, *v)
		}
	}
	if s := d.Stats(); !slices.Equal(d.Values(), []int64{0, 3, 2}) || s.Used != 24 || s.Peak != 40 {
		t.Errorf("%v, %+v", d.Values(), s)
	}
	wantError(t, d.Close(), host.ErrLeaked)
}
