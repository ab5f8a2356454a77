package loader_test

import (
	"bytes"
	"errors"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/record/digest"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func inspectFolder(t *testing.T, files fstest.MapFS) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestInspectAgreesWithLoad(t *testing.T) {
	dev, err := sim.Open(sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	dir := inspectFolder(t, fixture.Triangle())
	for _, name := range []string{"scene.gltf", "embedded.gltf", "scene.glb", "my colour.png"} {
		m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard})
		if err != nil {
			t.Fatal(err)
		}
		o, err := loader.Inspect(filepath.Join(dir, name), loader.Options{})
		a, loadErr := loader.Load(m, filepath.Join(dir, name), loader.Options{})
		if err := errors.Join(err, loadErr); err != nil {
			t.Fatal(err)
		}
		made := m.Snapshot().Resources
		if len(made) != len(o.Parts) || !slices.Equal(o.Files, a.Files) {
			t.Errorf("%s: %d parts from %q, but %d resources from %q", name, len(o.Parts), o.Files, len(made), a.Files)
		}
		for _, p := range o.Parts {
			if !slices.ContainsFunc(made, func(r report.Resource) bool {
				return r.Name == p.Name && r.Category == p.Category && r.ContentBytes == p.Size && r.Width == p.Width &&
					r.Levels == p.Levels && (r.Kind == report.Buffer || r.Format == p.Format.String())
			}) {
				t.Errorf("%+v is not among %+v", p, made)
			}
		}
		if err := errors.Join(a.Release(), m.Close()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDigestIsOfTheContent(t *testing.T) {
	picture := fixture.Noise(16, 16, 1)
	var stored bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&stored, picture); err != nil {
		t.Fatal(err)
	}
	dir := inspectFolder(t, fstest.MapFS{
		"a": {Data: fixture.PNG(picture)}, "b": {Data: append(stored.Bytes(), "a tail"...)}, "c": {Data: fixture.PNG(fixture.Noise(16, 16, 2))},
	})
	hash := func(name string) digest.Sums {
		o, err := loader.Inspect(filepath.Join(dir, name), loader.Options{})
		if err != nil {
			t.Fatal(err)
		}
		sum, err := digest.Of(o.Parts[0]).Whole()
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	if a, b, c := hash("a"), hash("b"), hash("c"); a != b || a == c {
		t.Errorf("got %x, %x and %x", a, b, c)
	}
}

func TestInspectTellsBadAssetsFromOtherFiles(t *testing.T) {
	picture, photo := fixture.PNG(fixture.Noise(16, 16, 1)), fixture.JPEG(fixture.Noise(16, 16, 1))
	for name, c := range map[string]struct {
		data     string
		notAsset bool
		says     string
	}{
		"notes.txt":    {data: "glTF is a format", notAsset: true},
		"tileset.json": {data: `{"asset": {"version": "1.1"}}`, notAsset: true},
		"art.psd":      {data: fixture.Pointer, notAsset: true, says: "Git LFS"},
		"art.png":      {data: fixture.Pointer, says: "Git LFS"},
		"scene.json":   {data: `{"nodes": [{"mesh": 3}], "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}]}`, says: "mesh"},
		"cut.dat":      {data: string(picture[:len(picture)/2])},
		"cut.jpg":      {data: string(photo[:len(photo)-40])},
	} {
		_, err := loader.Inspect(filepath.Join(inspectFolder(t, fstest.MapFS{name: {Data: []byte(c.data)}}), name), loader.Options{})
		if err == nil || errors.Is(err, loader.ErrNotAsset) != c.notAsset || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// offering is the triangle with a better image for its base colour.
func offering(extension string, image []byte) fstest.MapFS {
	files := fixture.Triangle(`"source":0,`, `"source":0,"extensions":{"`+extension+`":{"source":2}},`, `"bumps"}`, `"bumps"},{"uri":"better"}`)
	files["better"] = &fstest.MapFile{Data: image}
	return files
}

func TestInspectAndLoadChooseAlike(t *testing.T) {
	for extension, c := range map[string]struct {
		image, content []byte
		format         pixel.Format
	}{
		"MSFT_texture_dds": {fixture.DDS(98, 4, 4, 1, 1, false, fixture.Vertices[:16]), fixture.Vertices[:16], pixel.BC7SRGB},
		"EXT_texture_webp": {fixture.WebP(), []byte{1, 2, 3, 4, 1, 2, 3, 4}, pixel.RGBA8SRGB},
	} {
		m, path := onSim(t), filepath.Join(onDisk(t, offering(extension, c.image[:len(c.image)-4])), "scene.gltf")
		_, err := loader.Load(m, path, loader.Options{})
		refused(t, m, err, "better", "cut off")
		if _, err := loader.Inspect(path, loader.Options{}); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("%s: Inspect gives %v for an image that is cut off", extension, err)
		}

		path = filepath.Join(onDisk(t, offering(extension, c.image)), "scene.gltf")
		h := keep(t, must(loader.Load(m, path, loader.Options{}))).Textures[0].Handle
		shows(t, m, h, c.content)
		p := must(loader.Inspect(path, loader.Options{})).Parts[1]
		if f := must(m.DescribeTexture(h)).Format; f != c.format || p.Format != f || len(p.Fallbacks) != 1 {
			t.Errorf("%s: loaded as %v, inspected as %v with %d fallbacks; want %v with 1", extension, f, p.Format, len(p.Fallbacks), c.format)
		}
	}
}

func TestInspectSizesEncodedGeometry(t *testing.T) {
	geometry := func(files fstest.MapFS) loader.Part {
		return must(loader.Inspect(filepath.Join(onDisk(t, files), "scene.gltf"), loader.Options{})).Parts[0]
	}
	plain := geometry(fixture.Triangle())
	for _, files := range []fstest.MapFS{meshoptTriangle(), fixture.Meshopt(true)} {
		if p := geometry(files); p.Encoding != "" || p.Size != plain.Size {
			t.Errorf("%d bytes of %q, want %d that need no decoder", p.Size, p.Encoding, plain.Size)
		}
	}
}
