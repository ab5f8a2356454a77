package gltf

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func entries(n int) string { return "[" + strings.Repeat("0,", n-1) + "0]" }

func TestEmptyMaterialsAreRefusedInLittleMemory(t *testing.T) {
	text := []byte(`{"asset":{"version":"2.0"},"materials":[` + strings.Repeat("{},", 3_000_000) + "{}]}")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := build(fstest.MapFS{"scene.gltf": {Data: text}}, "scene.gltf")
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), "over the limit of 262144 materials") {
		t.Errorf("got %v", err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > uint64(len(text))+1<<20 {
		t.Errorf("%d bytes were allocated for a file of %d", used, len(text))
	}
}

func TestNodesTakeLittleMoreThanTheirOwnSize(t *testing.T) {
	testenv.Heavy(t) // the race detector makes slices.Grow allocate twice
	const nodes = 1 << 15
	text := []byte(`{"asset":{"version":"2.0"},"nodes":[` + strings.Repeat("{},", nodes-1) + "{}]}")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := build(fstest.MapFS{"scene.gltf": {Data: text}}, "scene.gltf")
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / nodes; err != nil || each > 600 {
		t.Errorf("%d bytes were allocated for each node: %v", each, err)
	}
}

func TestEachListHasItsLimit(t *testing.T) {
	places := map[string]string{
		"primitives": `{"meshes":[{"primitives":%s}]}`,
		"targets":    `{"meshes":[{"primitives":[{"targets":%s}]}]}`,
		"joints":     `{"skins":[{"joints":%s}]}`,
	}
	for _, l := range listLimits {
		place, nested := places[l.name]
		if !nested {
			place = `{"` + l.name + `":%s}`
		}
		if _, err := checkCounts(fmt.Appendf(nil, place, entries(l.most))); err != nil {
			t.Errorf("%s at the limit: %v", l.name, err)
		}
		if _, err := checkCounts(fmt.Appendf(nil, place, entries(l.most+1))); err == nil || !strings.Contains(err.Error(), l.name) {
			t.Errorf("%s over the limit: %v", l.name, err)
		}
	}
	if _, err := checkCounts([]byte(entries(maxValues + 1))); err == nil || !strings.Contains(err.Error(), "67108864 values") {
		t.Errorf("too many values: %v", err)
	}
}

func TestListsAreCountedAsTheyAreDecoded(t *testing.T) {
	for place, refused := range map[string]bool{
		`{"MATERIALS" : %s}`:                              true,
		`{"m\u0061terials":%s}`:                           true,
		`{"a":"\\","b":"\"[{","materials":%s}`:            true,
		`{"materials":[0],"materials":%s}`:                true,
		`{"extras":{"materials":%s}}`:                     false,
		`{"materials":[{"name":"%s"}]}`:                   false,
		`{"materials":[{"extras":%s}],"name":"materials"`: false,
	} {
		n := 1<<18 + 1 - strings.Count(place, "[0]")
		if _, err := checkCounts(fmt.Appendf(nil, place, entries(n))); (err != nil) != refused {
			t.Errorf("%s: got %v", place, err)
		}
	}
}
