package handles_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/resmgr/resmgr/handles"
)

func ExampleStore() {
	sounds := handles.Store[string]{CleanUp: func(name string) { fmt.Println("unloading", name) }}
	level := handles.NewScope("harbor")

	waves := sounds.Add("waves")
	_ = level.Hold(sounds.Owned(waves))
	_ = handles.Adopt(sounds.Owned(waves), sounds.Owned(sounds.Add("gulls")))
	menu, _ := sounds.Retain(waves)

	_ = level.End()
	fmt.Println("the level has ended")
	_ = sounds.Release(menu)
	// Output:
	// the level has ended
	// unloading waves
	// unloading gulls
}

func logged() (*handles.Store[string], *[]string) {
	var log []string
	return &handles.Store[string]{TraceReleases: true, CleanUp: func(s string) { log = append(log, s) }}, &log
}

func ok(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestStaleHandleSaysWhereItEnded(t *testing.T) {
	s, log := logged()
	first := s.Add("v")
	second, err := s.Move(first)
	ok(t, err, s.Release(second))
	_, _, line, _ := runtime.Caller(0)
	s.Add("heir")
	for h, want := range map[handles.Handle[string]]string{first: fmt.Sprint("test.go:", line-2), second: fmt.Sprint("test.go:", line-1)} {
		_, err := s.Get(h)
		if !errors.Is(err, handles.ErrStaleHandle) || !strings.HasSuffix(err.Error(), want) || strings.Contains(err.Error(), "move") != (h == first) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if s.Release(second) == nil || !slices.Equal(*log, []string{"v"}) {
		t.Errorf("cleaned up %v", *log)
	}
}

func TestNestedScopesReleaseLastFirst(t *testing.T) {
	s, log := logged()
	hold := func(scope *handles.Scope, name string) handles.Handle[string] {
		h := s.Add(name)
		ok(t, scope.Hold(s.Owned(h)))
		return h
	}
	game := handles.NewScope("game")
	hold(game, "a")
	level, menu := game.Nest("level"), game.Nest("menu")
	hold(level, "b")
	hold(menu, "early")
	hold(game, "c")
	_, err := s.Move(hold(level, "moved out"))
	ok(t, err, menu.End(), game.Drain())
	hold(game, "after")
	ok(t, game.End(), game.End())
	if !slices.Equal(*log, []string{"early", "c", "b", "a", "after"}) || s.Len() != 1 {
		t.Errorf("cleaned up %v", *log)
	}
	for _, ended := range []*handles.Scope{level, game, game.Nest("late")} {
		if err := ended.Hold(s.Owned(s.Add("x"))); !errors.Is(err, handles.ErrEnded) {
			t.Errorf("got %v", err)
		}
	}
}

func TestScopesAndParentsForgetReleasedHandles(t *testing.T) {
	var s handles.Store[int]
	level, parent := handles.NewScope("level"), s.Add(0)
	ok(t, level.Hold(s.Owned(parent)), handles.Adopt(s.Owned(parent), s.Owned(s.Add(1))), level.Nest("inner").Hold(s.Owned(s.Add(2))))
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	before := heap()
	for range 50000 {
		h := s.Add(3)
		ok(t, level.Hold(s.Owned(h)), handles.Adopt(s.Owned(parent), s.Owned(h)), s.Release(h))
	}
	if kept := heap() - before; kept > 100<<10 || s.Len() != 3 {
		t.Errorf("%d bytes stay, with %d values alive", kept, s.Len())
	}
	if ok(t, level.End()); s.Len() != 0 {
		t.Errorf("%d values outlive the scope", s.Len())
	}
}

func TestCyclesAreRefused(t *testing.T) {
	s, log := logged()
	var numbers handles.Store[int]
	a, b, c := s.Add("a"), numbers.Add(1), s.Add("c")
	alias, err := s.Retain(a)
	ok(t, err, handles.Adopt(s.Owned(a), numbers.Owned(b)), handles.Adopt(numbers.Owned(b), s.Owned(c)))
	for _, parent := range []handles.Owned{s.Owned(a), numbers.Owned(b), s.Owned(c)} {
		if err := handles.Adopt(parent, s.Owned(alias)); !errors.Is(err, handles.ErrCycle) {
			t.Errorf("got %v", err)
		}
	}
	if err := handles.Adopt(handles.Owned{}, s.Owned(a)); !errors.Is(err, handles.ErrStaleHandle) {
		t.Errorf("got %v", err)
	}
	// Once c is moved out of the family, it can be a's parent.
	c, err = s.Move(c)
	ok(t, err, handles.Adopt(s.Owned(c), s.Owned(alias)), s.Release(a), s.Release(c))
	if !slices.Equal(*log, []string{"c", "a"}) || numbers.Len() != 0 {
		t.Errorf("cleaned up %v", *log)
	}
}

func TestEveryValueIsCleanedUpOnceAmidGoroutines(t *testing.T) {
	var cleaned [200]atomic.Int32
	s := handles.Store[int]{CleanUp: func(i int) { cleaned[i].Add(1) }}
	all := handles.NewScope("all")
	var roots []handles.Handle[int]
	for i := range cleaned {
		roots = append(roots, s.Add(i))
	}
	var wg sync.WaitGroup
	for g := range uint64(8) {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(g, 1))
			for range 300 {
				h, err := s.Retain(roots[rng.IntN(len(roots))])
				if err == nil && handles.Adopt(s.Owned(roots[rng.IntN(len(roots))]), s.Owned(h)) != nil {
					_ = all.Nest("refused").Hold(s.Owned(h))
				}
				if rng.IntN(30) == 0 {
					_ = s.Release(roots[rng.IntN(len(roots))])
				}
			}
		})
	}
	wg.Wait()
	for _, h := range roots {
		ok(t, all.Hold(s.Owned(h)))
	}
	ok(t, all.End())
	for i := range cleaned {
		if n := cleaned[i].Load(); n != 1 {
			t.Errorf("value %d was cleaned up %d times", i, n)
		}
	}
}

func TestIndices(t *testing.T) {
	x := handles.Indices{Limit: 3}
	for want := range 3 {
		if i, err := x.Alloc(); i != want || err != nil {
			t.Fatalf("got %d, %v", i, err)
		}
	}
	if _, err := x.Alloc(); !errors.Is(err, handles.ErrFull) {
		t.Errorf("got %v", err)
	}
	ok(t, x.Free(1))
	for _, i := range []int{1, -1, 3} {
		if err := x.Free(i); !errors.Is(err, handles.ErrBadFree) {
			t.Errorf("freeing %d: %v", i, err)
		}
	}
	if i, _ := x.Alloc(); i != 1 || x.Len() != 3 {
		t.Errorf("got %d, with %d taken", i, x.Len())
	}
}
