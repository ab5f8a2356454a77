package stream

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

func texture(side uint32, levels uint8, usage driver.Usage) *driver.Spec {
	s := &driver.Spec{Shape: driver.Flat, Format: pixel.RGBA8, Width: side, Height: side, Depth: 1, Layers: 1, Levels: levels, Samples: 1, Usage: usage}
	s.Size = s.LevelOffset(int(levels))
	return s
}

func TestWhatCanShrinkAndHowFar(t *testing.T) {
	for name, c := range map[string]struct {
		spec   *driver.Spec
		floor  int
		tailed bool
	}{
		"a full chain":  {texture(256, 9, 0), 3, true},
		"a short chain": {texture(256, 2, 0), 1, true},
		"one level":     {texture(256, 1, 0), 0, true},
		"all tail":      {texture(32, 6, 0), 0, true},
		"storage":       {texture(256, 9, driver.Storage), 1, false},
		"a buffer":      {&driver.Spec{Size: 100}, 1, false},
	} {
		l, shrinks := LevelsOf(c.spec)
		if l.Floor != c.floor || l.Tailed != c.tailed || shrinks != (c.floor > 0) || l.SizeFrom(l.Floor) != 0 {
			t.Errorf("%s: floor %d, tailed %t, shrinks %t", name, l.Floor, l.Tailed, shrinks)
		}
	}
}

func TestReadNoticesASourceThatChanged(t *testing.T) {
	l, _ := LevelsOf(texture(256, 9, 0))
	content := make([]byte, l.Spec.Size)
	hashes := l.Hash(content)
	dst := make([]byte, l.Offset(3)-l.Offset(1))
	content[l.Offset(1)-1]++ // in a level that is not read
	if err := l.Read(bytes.NewReader(content), dst, 1, hashes); err != nil {
		t.Error(err)
	}
	content[l.Offset(3)-1]++
	if err := l.Read(bytes.NewReader(content), dst, 1, hashes); !errors.Is(err, ErrSourceChanged) || !strings.HasPrefix(err.Error(), "level 2") {
		t.Errorf("a changed level: %v", err)
	}
	if err := l.Read(bytes.NewReader(content[:l.Offset(2)]), dst, 1, hashes); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a short source: %v", err)
	}
}

func TestAHangingLoadHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loader, results, hang := NewLoader(1), make(chan error), make(chan error)
		done := func(err error) { results <- err }
		var stuck, cancelled, panicking Load
		loader.Start(&stuck, func() error { return <-hang }, done)
		synctest.Wait()
		loader.Start(&cancelled, func() error { return nil }, done)
		cancelled.Cancel()
		began := time.Now()
		if err := <-results; !errors.Is(err, ErrCancelled) || time.Since(began) != Patience || stuck.Overdue() != Patience {
			t.Errorf("after %v, with the first %v overdue: %v", time.Since(began), stuck.Overdue(), err)
		}
		loader.Start(&panicking, func() error { panic("broken") }, done)
		if err := <-results; err == nil || !strings.Contains(err.Error(), "panicked: broken") || panicking.Overdue() != 0 {
			t.Errorf("a panic: %v", err)
		}
		close(hang)
		if err := <-results; err != nil {
			t.Errorf("the slow load: %v", err)
		}
	})
}

func TestPausesDoubleWhileAStreamRebounds(t *testing.T) {
	var p Pace
	tick := uint64(1)
	for i, c := range []struct{ unused, pause uint64 }{{1, 4}, {2, 8}, {1, 16}, {3, 0}, {1, 4}} {
		p.ShrunkAt = tick + 1
		tick = p.ShrunkAt + c.unused
		p.Use(tick)
		began := tick
		for p.Paused(tick) {
			tick++
		}
		if tick-began != c.pause {
			t.Errorf("eviction %d: a pause of %d ticks, want %d", i, tick-began, c.pause)
		}
	}
}
