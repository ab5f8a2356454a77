package handles

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func Example() {
	var sounds Table[string]
	h := sounds.Insert("rain.ogg")
	name, _ := sounds.Remove(h)
	sounds.Insert("wind.ogg") // takes the same slot
	_, err := sounds.Get(h)
	fmt.Println(name, "-", err)
	// Output: rain.ogg - stale handle: it was already released
}

func TestBadHandlesSayWhy(t *testing.T) {
	var a, b, empty Table[int]
	ha, hb := a.Insert(1), b.Insert(2)
	gone := a.Insert(3)
	if _, err := a.Remove(gone); err != nil {
		t.Fatal(err)
	}
	for want, h := range map[string]Handle[int]{"zero": {}, "foreign": hb, "released": gone} {
		if _, err := a.Remove(h); !errors.Is(err, ErrStaleHandle) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s handle: %v", want, err)
		}
		if _, err := empty.Get(h); !errors.Is(err, ErrStaleHandle) {
			t.Errorf("%s handle in an empty table: %v", want, err)
		}
	}
	if v, err := a.Get(ha); err != nil || *v != 1 || a.Len() != 1 {
		t.Errorf("the live value was harmed: %v, %v", v, err)
	}
}

func TestSlotRetiresAtItsLastGeneration(t *testing.T) {
	var tab Table[int]
	first := tab.Insert(0)
	_, _ = tab.Remove(first)
	tab.slot(0).gen = math.MaxUint32
	last := tab.Insert(1)
	if _, err := tab.Remove(last); err != nil {
		t.Fatal(err)
	}
	if next := tab.Insert(2); next == (Handle[int]{}) || next.Index() == 0 {
		t.Errorf("the retired slot gave %v", next)
	}
	for _, h := range []Handle[int]{first, last, {}} {
		if _, err := tab.Get(h); err == nil {
			t.Errorf("%v is valid", h)
		}
	}
}

func TestAgainstAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var tab Table[int]
	var issued []Handle[int]
	model := map[Handle[int]]int{}
	for i := range 20000 {
		if len(issued) == 0 || rng.IntN(3) == 0 {
			h := tab.Insert(i)
			issued, model[h] = append(issued, h), i
			continue
		}
		h := issued[rng.IntN(len(issued))]
		want, live := model[h]
		if got, err := tab.Remove(h); (err == nil) != live || got != want {
			t.Fatalf("step %d: got %d, %v; want %d, live %v", i, got, err, want, live)
		}
		delete(model, h)
	}
	n := 0
	for h, v := range tab.All() {
		if n++; model[h] != *v {
			t.Errorf("%v holds %d, want %d", h, *v, model[h])
		}
	}
	if n != len(model) || tab.Len() != n {
		t.Errorf("All gave %d and Len %d, want %d", n, tab.Len(), len(model))
	}
}
