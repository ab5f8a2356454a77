package loader_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/loader"
)

// refused checks that a load failed with all of words in its error, and left nothing.
func refused(t *testing.T, m *resmgr.Manager, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Fatalf("got %v, want an error with %q", err, w)
		}
	}
	if left := resources(m); len(left) != 0 {
		t.Fatalf("%v left %q", err, left)
	}
}

func TestBadFiles(t *testing.T) {
	m := onSim(t)
	for _, c := range [][3]string{
		{"scene.gltf", "", "is empty"},
		{"scene.gltf", "PK\x03\x04", "not a glTF scene or an image"},
		{"scene.gltf", fixture.Pointer, "Git LFS pointer"},
		{"scene.gltf", "glTF\x01\x00\x00\x00 and the rest", "version 1"},
		{"mesh.bin", fixture.Pointer, "Git LFS pointer"},
		{"my colour.png", fixture.Pointer, "Git LFS pointer"},
		{"my colour.png", "\xabKTX 20\xbb", "KTX2"},
		{"my colour.png", string(fixture.LyingPNG(65536, 65536)), "65536×65536"},
		{"my colour.png", string(fixture.LyingPNG(4, 5)), "cannot be decoded"},
	} {
		files := fixture.Triangle()
		files[c[0]].Data = []byte(c[1])
		_, err := loader.LoadFS(m, files, "scene.gltf", loader.Options{})
		refused(t, m, err, "scene.gltf", c[0], c[2])
	}
	_, err := loader.Load(m, t.TempDir(), loader.Options{})
	refused(t, m, err, "is a folder")
}

func TestMissingFiles(t *testing.T) {
	m := onSim(t)
	for _, name := range []string{"scene.gltf", "mesh.bin", "my colour.png"} {
		files := fixture.Triangle()
		delete(files, name)
		_, err := loader.Load(m, filepath.Join(onDisk(t, files), "scene.gltf"), loader.Options{})
		if refused(t, m, err, "scene.gltf", name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v is not fs.ErrNotExist", err)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	m, files := onSim(t), fixture.Triangle()
	files["photo.jpg"] = &fstest.MapFile{Data: fixture.JPEG(fixture.Noise(20, 20, 0))}
	for name, f := range files {
		main, whole := name, f.Data
		if name == "mesh.bin" || name == "my colour.png" {
			main = "scene.gltf"
		}
		for n := range whole {
			f.Data = whole[:n]
			_, err := loader.LoadFS(m, files, main, loader.Options{})
			refused(t, m, err, main, name)
		}
		f.Data = whole
	}
}

func TestTheManagersRefusalUndoesTheLoad(t *testing.T) {
	files := fixture.Triangle()
	// The device's limit is 16,384 texels a side.
	files["my colour.png"].Data = fixture.PNG(fixture.Noise(16385, 1, 0))
	m := manager(t, testdev.Sim(t, sim.Options{}))
	_, err := loader.LoadFS(m, files, "scene.gltf", loader.Options{})
	refused(t, m, err, "my colour.png", "16385")
}

func TestURIsStayInTheRoot(t *testing.T) {
	m := onSim(t)
	for _, uri := range []string{"../mesh.bin", "%2e%2e%2fmesh.bin", `..\\mesh.bin`, "a/../../mesh.bin"} {
		files := fixture.Triangle("mesh.bin", uri)
		files["level/scene.gltf"], files["level/my colour.png"] = files["scene.gltf"], files["my colour.png"]
		dir := onDisk(t, files)
		path := filepath.Join(dir, "level", "scene.gltf")

		_, err := loader.Load(m, path, loader.Options{})
		refused(t, m, err, "buffers[0].uri", "leaves the asset root", "Options.Root")
		_, err = loader.LoadFS(m, files, "level/scene.gltf", loader.Options{})
		refused(t, m, err, "leaves the asset root")
		_, err = loader.Load(m, path, loader.Options{Root: filepath.Join(dir, "other")})
		refused(t, m, err, "outside the asset root")

		a := must(loader.Load(m, path, loader.Options{Root: dir}))
		if got := a.Files[2]; got != filepath.Join(dir, "mesh.bin") {
			t.Errorf("the buffer's path is %q", got)
		}
		check(t, a.Release())
		check(t, must(loader.LoadFS(m, files, "level/scene.gltf", loader.Options{Root: "."})).Release())
	}
}

func TestLinksStayInTheRoot(t *testing.T) {
	if testenv.Wine() {
		t.Skip("Wine only pretends to make symbolic links")
	}
	m, files := onSim(t), fixture.Triangle()
	files["level/scene.gltf"], files["level/my colour.png"] = files["scene.gltf"], files["my colour.png"]
	dir := onDisk(t, files)
	if err := os.Symlink(filepath.Join(dir, "mesh.bin"), filepath.Join(dir, "level", "mesh.bin")); err != nil {
		t.Skip("symbolic links cannot be made here:", err)
	}
	path := filepath.Join(dir, "level", "scene.gltf")
	_, err := loader.Load(m, path, loader.Options{})
	refused(t, m, err, "a symbolic link leads out of the asset root")
	check(t, must(loader.Load(m, path, loader.Options{Root: dir})).Release())
}

func TestSloppyNamesInAZip(t *testing.T) {
	m := onSim(t)
	for uri, stored := range map[string]string{
		"%E2%9D%A4.bin": "❤.bin", "100%.bin": "100%.bin", "./a b+c#.bin": "a b+c#.bin", `sub\\m.bin`: "sub/m.bin", "caf\u00e9.bin": "cafe\u0301.bin",
	} {
		files := fixture.Triangle("mesh.bin", uri, "{", "\ufeff\n{")
		files[stored] = files["mesh.bin"]
		var packed bytes.Buffer
		w := zip.NewWriter(&packed)
		check(t, errors.Join(w.AddFS(files), w.Close()))
		archive := must(zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len())))
		a := must(loader.LoadFS(m, archive, "scene.gltf", loader.Options{}))
		if verify(t, m, a); a.Files[2] != stored {
			t.Errorf("%q led to %q, want %q", uri, a.Files[2], stored)
		}
		check(t, a.Release())
	}
}
