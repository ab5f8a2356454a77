package check

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func folderOf(t *testing.T, files map[string][]byte) string {
	dir := t.TempDir()
	for name, data := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func plainDDS(side uint32, seed byte) []byte {
	const dxgiRGBA8 = 28
	return fixture.DDS(dxgiRGBA8, side, side, 1, 1, false, slices.Repeat([]byte{seed}, int(4*side*side)))
}

// sceneOf returns a scene of so many triangles, with a material for each image.
func sceneOf(triangles int, images ...string) []byte {
	var uris, textures, materials []string
	for i, name := range images {
		uris, textures = append(uris, fmt.Sprintf(`{"uri": %q}`, name)), append(textures, fmt.Sprintf(`{"source": %d}`, i))
		materials = append(materials, fmt.Sprintf(`{"normalTexture": {"index": %d}}`, i))
	}
	return fixture.GLB(fmt.Sprintf(`{"asset": {"version": "2.0"}, "buffers": [{"byteLength": %[1]d}], "bufferViews": [{"buffer": 0, "byteLength": %[1]d}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "count": %d, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0]}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "images": [%s], "textures": [%s], "materials": [%s]}`,
		36*triangles, 3*triangles, strings.Join(uris, ","), strings.Join(textures, ","), strings.Join(materials, ",")), make([]byte, 36*triangles))
}

// reallyLoads reports whether a Manager under the profile takes the files in this order.
func reallyLoads(t *testing.T, p budget.Profile, dir string, names []string) bool {
	m, err := resmgr.New(testdev.Sim(t, sim.Options{Layout: p.Layout, NoContent: true}), resmgr.Options{Profile: p, Report: io.Discard})
	must(t, err)
	defer m.Close()
	for _, name := range names {
		_, err := loader.Load(m, filepath.Join(dir, name), loader.Options{Rules: p.Rules, OnCreate: m.Flush})
		if errors.Is(err, resmgr.ErrOverBudget) {
			return false
		}
		must(t, err)
	}
	return true
}

func findingOf(s *report.Snapshot, kind report.FindingKind) *report.Finding {
	if i := slices.IndexFunc(s.Findings, func(f report.Finding) bool { return f.Kind == kind }); i >= 0 {
		return &s.Findings[i]
	}
	return nil
}

// The least limit under which check says "fits" is sought, and real loads are tried on both sides of it.
func TestCheckAgreesWithLoadAtTheBoundary(t *testing.T) {
	const step = 16 << 10
	levels := map[string]map[string][]byte{
		"a picture":      {"a.png": fixture.PNG(fixture.Noise(200, 120, 1))},
		"a texture file": {"a.ktx2": fixture.KTX2(uint32(pixel.RGBA16F), 300, 300, 0, 0, 1, 1, 0, make([]byte, 8*300*300))},
		"three sizes":    {"a.dds": plainDDS(256, 1), "b.dds": plainDDS(512, 2), "c.dds": plainDDS(384, 3)},
		"a copy":         {"a.dds": plainDDS(384, 1), "b.dds": plainDDS(384, 1)},
		"geometry":       {"a.glb": sceneOf(30_000, "x.dds"), "x.dds": plainDDS(64, 1)},
		"two scenes":     {"a.glb": sceneOf(1, "x.dds", "y.dds"), "b.glb": sceneOf(2, "z.dds"), "x.dds": plainDDS(512, 1), "y.dds": plainDDS(448, 2), "z.dds": plainDDS(384, 3)},
	}
	profiles := map[string]func(uint64) budget.Profile{
		"unified, uncached": func(n uint64) budget.Profile { return budget.Profile{Layout: "mali-g52", Unified: n} },
		"unified, reserved": func(n uint64) budget.Profile {
			return budget.Profile{Layout: "apple-m1", Unified: n + 1<<20, Reserved: []budget.Reservation{{Name: "engine", Bytes: 1 << 20, RAM: true}}}
		},
		"ram of a card": func(n uint64) budget.Profile {
			return budget.Profile{Layout: "amd-rx6800xt", RAM: budget.Budget{Limit: n}}
		},
		"ram of an APU": func(n uint64) budget.Profile {
			return budget.Profile{Layout: "steam-deck", RAM: budget.Budget{Limit: n}}
		},
	}
	for level, files := range levels {
		dir, names := folderOf(t, files), slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name >= "x" })
		for target, limited := range profiles {
			t.Run(level+" in "+target, func(t *testing.T) {
				least := step * uint64(4+sort.Search(512, func(n int) bool { return judgeFolder(t, dir, limited(step*uint64(4+n))).Fits }))
				if s := judgeFolder(t, dir, limited(least-step)); level != "geometry" && findingOf(s, report.Unloadable) == nil {
					t.Errorf("at %d it does not fit at rest: %+v", least-step, s.Budgets)
				}
				for _, limit := range []uint64{least - step, least, 2 * least} {
					p, loading, failing := limited(limit), 0, 0
					for _, order := range permutations(names) {
						if reallyLoads(t, p, dir, order) {
							loading++
						} else {
							failing++
						}
					}
					s := judgeFolder(t, dir, p)
					if ordered := findingOf(s, report.LoadOrder) != nil; s.Fits != (loading > 0) || ordered != (loading > 0 && failing > 0) {
						t.Errorf("at %d, %d orders load and %d fail, but fits is %t, with %+v", limit, loading, failing, s.Fits, s.Findings)
					}
				}
			})
		}
	}
}

func TestTheAdvisedOrderAndChangesLoad(t *testing.T) {
	dir := folderOf(t, map[string][]byte{"a.dds": plainDDS(384, 1), "b.dds": plainDDS(512, 2)})
	p := budget.Profile{Layout: "apple-m1", Unified: 2400 << 10}
	f := findingOf(judgeFolder(t, dir, p), report.LoadOrder)
	if f == nil || filepath.Base(f.Names[0]) != "b.dds" || !reallyLoads(t, p, dir, []string{"b.dds", "a.dds"}) {
		t.Errorf("got %+v", f)
	}

	p.Unified = 1900 << 10
	s := judgeFolder(t, dir, p)
	i := slices.IndexFunc(s.Advice, func(a report.Advice) bool { return a.Fits })
	if findingOf(s, report.Unloadable) == nil || i < 0 {
		t.Fatalf("got %+v, %+v", s.Findings, s.Advice)
	}
	pasted, err := budget.ParseProfile([]byte(s.Advice[i].Rules))
	must(t, err)
	p.Rules = pasted.Rules
	if !reallyLoads(t, p, dir, []string{"a.dds", "b.dds"}) {
		t.Errorf("it does not load after %+v", s.Advice[i])
	}

	// A limit that only warns refuses no load.
	p = budget.Profile{RAM: budget.Budget{Limit: 64 << 10, AtLimit: budget.Warn}}
	if s := judgeFolder(t, dir, p); !s.Fits || !reallyLoads(t, p, dir, []string{"a.dds", "b.dds"}) {
		t.Errorf("got %+v", s.Findings)
	}
}

func TestSharedImagesCountInEachScene(t *testing.T) {
	dir := folderOf(t, map[string][]byte{
		"a.glb": sceneOf(1, "x.dds", "y.dds", "copy.dds"), "b.glb": sceneOf(2, "x.dds"),
		"x.dds": plainDDS(64, 1), "y.dds": plainDDS(128, 2), "copy.dds": plainDDS(128, 2), "alone.dds": plainDDS(32, 3),
	})
	s := judgeFolder(t, dir, budget.Profile{})
	size := func(part string) uint64 {
		return s.Resources[slices.IndexFunc(s.Resources, func(r report.Resource) bool { return strings.HasSuffix(r.Name, part) })].Bytes
	}
	if len(s.Scenes) != 2 {
		t.Fatalf("got %+v", s.Scenes)
	}
	x, y, a, b := size("#x.dds"), size("#y.dds"), s.Scenes[0], s.Scenes[1]
	if a.Resources != 3 || a.Textures != x+y || a.Geometry == 0 || a.Bytes != x+y+a.Geometry || a.Own != y+a.Geometry ||
		filepath.Base(b.Path) != "b.glb" || b.Textures != x || b.Own != b.Geometry {
		t.Errorf("got %+v, where x has %d and y %d", s.Scenes, x, y)
	}
}

func TestEqualBytesOfAnotherFormatOrShapeAreHeldTwice(t *testing.T) {
	const bc1, bc1SRGB, bc4 = 71, 72, 80
	blocks := make([]byte, 32)
	s := judgeFolder(t, folderOf(t, map[string][]byte{
		"x.dds": fixture.DDS(bc1SRGB, 8, 8, 1, 1, false, blocks), "grey.dds": fixture.DDS(bc4, 8, 8, 1, 1, false, blocks),
		"wide.dds": fixture.DDS(bc1, 16, 4, 1, 1, false, blocks),
		"both.gltf": []byte(`{"asset": {"version": "2.0"}, "images": [{"uri": "x.dds"}], "textures": [{"extensions": {"MSFT_texture_dds": {"source": 0}}}],
			"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "occlusionTexture": {"index": 0}}]}`),
	}), budget.Profile{Categories: []budget.Category{{Name: "textures", Budget: budget.Budget{Limit: 64}}}})
	shares := slices.ContainsFunc(s.Advice, func(a report.Advice) bool { return a.Kind == report.Share })
	if len(s.Resources) != 4 || len(s.Duplicates) != 1 || s.Duplicates[0].Copies != 4 || s.Duplicates[0].Shared || s.Fits || shares {
		t.Errorf("got %d resources, %+v and %+v", len(s.Resources), s.Duplicates, s.Advice)
	}
	if colour, data := s.Files[0], s.Files[1]; !strings.Contains(colour.Format, "SRGB") || !strings.Contains(data.Format, "UNORM") {
		t.Errorf("got %+v and %+v", colour, data)
	}
}

// sparse writes a file whose head is followed by so many zeros.
func sparse(t *testing.T, name string, head []byte, zeros uint64) (dir string) {
	dir = folderOf(t, map[string][]byte{name: head})
	must(t, os.Truncate(filepath.Join(dir, name), int64(len(head))+int64(zeros)))
	return dir
}

func TestALargeTextureNeedsItsSizeToSpare(t *testing.T) {
	size, err := pixel.RGBA8.TextureSize(4096, 4096, 1, 1, 13)
	must(t, err)
	dir := sparse(t, "a.dds", fixture.DDS(28, 4096, 4096, 13, 1, false, nil), size)
	for limit, loads := range map[uint64]bool{141 << 20: false, 175 << 20: true} {
		p := budget.Profile{Layout: "apple-m1", Unified: limit}
		s := judgeFolder(t, dir, p)
		if f := findingOf(s, report.Unloadable); s.Fits != loads || reallyLoads(t, p, dir, []string{"a.dds"}) != loads || !loads && !strings.Contains(f.Detail, "85.3 MiB") {
			t.Errorf("in %d MiB: fits is %t, with %+v", limit>>20, s.Fits, s.Findings)
		}
	}
}

func TestAnASTCFileCounts(t *testing.T) {
	dir := sparse(t, "terrain.astc", []byte("\x13\xab\xa1\x5c\x04\x04\x01\x00\x10\x00\x00\x10\x00\x01\x00\x00"), 16<<20)
	if s := judgeFolder(t, dir, budget.Profile{Layout: "apple-m1", VRAM: budget.Budget{Limit: 1 << 20}}); s.Fits || s.Resources[0].ContentBytes != 16<<20 {
		t.Errorf("fits is %t, with %+v", s.Fits, s.Resources)
	}
}
