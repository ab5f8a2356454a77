package loader_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
)

// must unwraps a result that the test cannot go on without.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// manager fails the test if anything is left at its end.
func manager(tb testing.TB, dev *device.Device) *resmgr.Manager {
	m := must(resmgr.New(dev, resmgr.Options{Report: io.Discard}))
	tb.Cleanup(func() { check(tb, m.Close()) })
	return m
}

func onSim(tb testing.TB) *resmgr.Manager { return manager(tb, testdev.Sim(tb, sim.Options{})) }

// keep releases an asset at the test's end.
func keep(tb testing.TB, a *loader.Asset) *loader.Asset {
	tb.Cleanup(func() { check(tb, a.Release()) })
	return a
}

func onDisk(tb testing.TB, files fstest.MapFS) string {
	dir := tb.TempDir()
	check(tb, os.CopyFS(dir, files))
	return dir
}

// verify compares what the device holds with what the sources give.
func verify(t *testing.T, m *resmgr.Manager, a *loader.Asset) {
	t.Helper()
	same := func(name string, src resmgr.Source, held []byte) {
		again := make([]byte, len(held)+1)
		if n, err := src.ReadAt(again, 0); !errors.Is(err, io.EOF) || !bytes.Equal(again[:n], held) {
			t.Errorf("%s: the source gives %d bytes (%v) that differ from the device's %d", name, n, err, len(held))
		}
	}
	for _, tex := range a.Textures {
		var held []byte
		for level := range must(m.DescribeTexture(tex.Handle)).Levels {
			held = append(held, must(m.ReadTexture(tex.Handle, level))...)
		}
		same(tex.Name, tex.Source, held)
	}
	for _, b := range a.Buffers {
		same(b.Name, b.Source, must(m.ReadBuffer(b.Handle)))
	}
}

func TestSceneInEachContainer(t *testing.T) {
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		m := manager(t, dev)
		for _, name := range []string{"scene.gltf", "embedded.gltf", "scene.glb"} {
			a := must(loader.LoadFS(m, fixture.Triangle(), name, loader.Options{}))
			verify(t, m, a)
			checkTriangle(t, m, a)
			check(t, a.Release())
			if err := a.Release(); !errors.Is(err, resmgr.ErrStaleHandle) {
				t.Errorf("a second release gives %v", err)
			}
		}
	})
}

func checkTriangle(t *testing.T, m *resmgr.Manager, a *loader.Asset) {
	if len(a.Draws) != 1 || len(a.Buffers) != 1 || len(a.Textures) != 3 || len(a.Warnings) != 0 {
		t.Fatalf("asset: %+v", a)
	}
	d, box := a.Draws[0], loader.Bounds{Min: [3]float32{10, 0, 0}, Max: [3]float32{12, 4, 0}}
	if d.Name != "leaf" || d.Mode != loader.Triangles || d.VertexCount != 3 || d.IndexCount != 3 || d.Bounds != box || a.Bounds != box ||
		d.World != [16]float32{0: 2, 5: 2, 10: 2, 12: 10, 15: 1} {
		t.Errorf("draw: %+v", d)
	}
	buffer := a.Buffers[0].Handle
	got := []loader.Stream{d.Attributes["POSITION"], d.Attributes["TEXCOORD_0"], *d.Indices}
	if want := []loader.Stream{
		{Buffer: buffer, Offset: 0, Stride: 20, Type: loader.Float32, Components: 3},
		{Buffer: buffer, Offset: 12, Stride: 20, Type: loader.Float32, Components: 2},
		{Buffer: buffer, Offset: 64, Stride: 2, Type: loader.Uint16, Components: 1},
	}; !slices.Equal(got, want) {
		t.Errorf("streams are %+v, want %+v", got, want)
	}
	if got := must(m.ReadBuffer(buffer)); !bytes.Equal(got, slices.Concat(fixture.Vertices, fixture.Pack[uint16](0, 0, 2, 1, 0, 0))) {
		t.Errorf("the buffer holds %v, want only the vertices and widened indices", got)
	}

	mat := a.Materials[d.Material]
	if mat.AlphaMode != loader.Mask || mat.AlphaCutoff != 0.5 || !mat.DoubleSided || mat.Metallic != 0.25 || mat.Roughness != 1 || mat.BaseColor != [4]float32{1, 1, 1, 1} {
		t.Errorf("material: %+v", mat)
	}
	colour, normal, occlusion := mat.Slots[loader.BaseColorSlot], mat.Slots[loader.NormalSlot], mat.Slots[loader.OcclusionSlot]
	if colour.Sampler != (loader.Sampler{MagFilter: loader.Nearest, MinFilter: loader.LinearMipmapLinear, WrapS: loader.ClampToEdge, WrapT: loader.Repeat}) ||
		colour.Transform != [6]float32{1, 0, 0, 1, 0, 0} || normal.Scale != 0.5 || occlusion.UVSet != 1 || colour.Texture == occlusion.Texture {
		t.Errorf("slots: %+v", mat.Slots)
	}
	if !bytes.Equal(must(m.ReadTexture(colour.Texture, 0)), fixture.Colour.Pix) || !bytes.Equal(must(m.ReadTexture(normal.Texture, 0)), fixture.Normal.Pix) {
		t.Error("level 0 is not the image with straight alpha")
	}
}

func resources(m *resmgr.Manager) (list []string) {
	for _, r := range m.Snapshot().Resources {
		list = append(list, strings.TrimSpace(fmt.Sprintln(r.Name, r.Category, r.Format)))
	}
	slices.Sort(list)
	return list
}

func TestNamesCategoriesAndFormats(t *testing.T) {
	for _, c := range []struct {
		file string
		opts loader.Options
		want []string
	}{
		{"scene.gltf", loader.Options{}, []string{
			"scene.gltf#geometry geometry",
			"scene.gltf#images[1] bumps textures R8G8B8A8_UNORM",
			"scene.gltf#my colour.png (linear) textures R8G8B8A8_UNORM",
			"scene.gltf#my colour.png textures R8G8B8A8_SRGB",
		}},
		{"my colour.png", loader.Options{}, []string{"my colour.png textures R8G8B8A8_SRGB"}},
		{"jpeg.png", loader.Options{Category: "ui", Linear: true}, []string{"jpeg.png ui R8G8B8A8_UNORM"}},
	} {
		m, files := onSim(t), fixture.Triangle()
		files["jpeg.png"] = &fstest.MapFile{Data: fixture.JPEG(fixture.Colour)}
		verify(t, m, keep(t, must(loader.LoadFS(m, files, c.file, c.opts))))
		if got := resources(m); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestScenesShareIdenticalContent(t *testing.T) {
	m := onSim(t)
	for range 2 {
		keep(t, must(loader.Load(m, filepath.Join(onDisk(t, fixture.Triangle()), "scene.gltf"), loader.Options{})))
	}
	snap := m.Snapshot()
	if len(snap.Resources) != 4 || len(snap.Duplicates) != 4 {
		t.Fatalf("%d resources and %d duplicates, want 4 of each", len(snap.Resources), len(snap.Duplicates))
	}
	for _, d := range snap.Duplicates {
		if !d.Shared || len(d.Names) != 2 || d.Names[0] == d.Names[1] {
			t.Errorf("duplicate: %+v", d)
		}
	}
}

func TestSourcesReadTheFilesAgain(t *testing.T) {
	dir, m := onDisk(t, fixture.Triangle()), onSim(t)
	t.Chdir(dir)
	a := keep(t, must(loader.Load(m, "scene.gltf", loader.Options{})))
	if want := []string{"scene.gltf", "my colour.png", "mesh.bin"}; !slices.Equal(a.Files, want) {
		t.Errorf("files are %q, want %q", a.Files, want)
	}
	t.Chdir(t.TempDir())
	verify(t, m, a)
	part := make([]byte, 8)
	if _, err := a.Textures[0].Source.ReadAt(part, 12); err != nil || !bytes.Equal(part, fixture.Colour.Pix[12:20]) {
		t.Errorf("a part: %v, %v", part, err)
	}

	check(t, os.WriteFile(filepath.Join(dir, "my colour.png"), fixture.PNG(fixture.Noise(9, 9, 0)), 0o600))
	if _, err := a.Textures[0].Source.ReadAt(part, 0); err == nil || !strings.Contains(err.Error(), "changed from 8×4") {
		t.Errorf("after the image changed: %v", err)
	}
	check(t, os.Remove(filepath.Join(dir, "mesh.bin")))
	if _, err := a.Buffers[0].Source.ReadAt(part, 0); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("after the buffer went: %v", err)
	}
}

func TestLeaksPointAtTheCaller(t *testing.T) {
	m := must(resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{Report: io.Discard}))
	must(loader.LoadFS(m, fixture.Triangle(), "scene.glb", loader.Options{}))
	if err := m.Close(); !errors.Is(err, resmgr.ErrLeaked) {
		t.Fatalf("Close gives %v", err)
	}
	leaks := m.Snapshot().Leaks
	if len(leaks) == 0 {
		t.Fatal("no leak is listed")
	}
	for _, leak := range leaks {
		if !strings.HasSuffix(leak.Stack[0].Func, t.Name()) {
			t.Errorf("%v leak at %+v", leak.Names, leak.Stack)
		}
	}
}

func TestRecognizes(t *testing.T) {
	for name, want := range map[string]bool{"a/b.glTF": true, "b.glb": true, "c.PNG": true, "d.jpg": true, "e.jpeg": true, "f.bin": false, "png": false} {
		if loader.Recognizes(name) != want {
			t.Errorf("Recognizes(%q) is not %v", name, want)
		}
	}
}
