package lock

import (
	"errors"
	"slices"
	"testing"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type counter struct{ done int }

func (c *counter) Do() { c.done++ }

func TestAChoreIsDoneOnceAtTheNextUnlock(t *testing.T) {
	var l Lock
	chores := make([]counter, 6)
	l.Lock()
	for i := range 2 * len(chores) {
		l.After(&chores[i%len(chores)])
	}
	for _, want := range []int{0, 1, 1} {
		if slices.ContainsFunc(chores, func(c counter) bool { return c.done != want }) {
			t.Fatalf("the chores were done %v times, want %d", chores, want)
		}
		l.Unlock()
		l.Lock()
	}
}

func TestWriterWritesInOrderWithoutTheLock(t *testing.T) {
	var l Lock
	var got []byte
	w := NewWriter(&l, writerFunc(func(p []byte) (int, error) {
		if !l.TryLock() {
			t.Fatal("it writes under the lock")
		}
		defer l.Unlock()
		got = append(got, p...)
		return len(p), nil
	}), func(err error) { t.Error(err) })
	for _, words := range [][]string{{"a", "b"}, {"c"}, {"d", "e"}} {
		l.Lock()
		for _, word := range words {
			if _, err := w.Write([]byte(word)); err != nil {
				t.Fatal(err)
			}
		}
		l.Unlock()
	}
	if string(got) != "abcde" {
		t.Errorf("it wrote %q", got)
	}
}

func TestWriterReportsItsFirstErrorAndStops(t *testing.T) {
	var l Lock
	var reported []error
	full := errors.New("the disk is full")
	w := NewWriter(&l, writerFunc(func([]byte) (int, error) { return 0, full }), func(err error) { reported = append(reported, err) })
	for i, want := range []error{nil, full, full} {
		l.Lock()
		if _, err := w.Write([]byte("x")); !errors.Is(err, want) {
			t.Errorf("write %d: got %v, want %v", i, err, want)
		}
		l.Unlock()
	}
	if !slices.Equal(reported, []error{full}) {
		t.Errorf("it reported %v", reported)
	}
}
