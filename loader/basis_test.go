package loader_test

import (
	"bytes"
	"os"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

var basisFiles = os.DirFS("internal/basis/testdata")

func basisFile(name string) *fstest.MapFile {
	return &fstest.MapFile{Data: must(os.ReadFile("internal/basis/testdata/" + name))}
}

func TestBasisReachesTheDevice(t *testing.T) {
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		m := manager(t, dev)
		for name, layers := range map[string]int{"rgb.ktx2": 1, "cube.ktx2": 1, "video.ktx2": 4, "uastc.ktx2": 2, "rgba.basis": 2, "uastc.basis": 2, "volume.basis": 1} {
			a := keep(t, must(loader.LoadFS(m, basisFiles, name, loader.Options{})))
			d := must(m.DescribeTexture(a.Textures[0].Handle))
			if d.Layers != layers || d.Cube != (name == "cube.ktx2") || !d.Format.SRGB() || len(a.Warnings) > 0 != (d.Depth > 1) {
				t.Errorf("%s: %+v, with the warnings %q", name, d, a.Warnings)
			}
			verify(t, m, a)
		}
	})
}

func TestBasisComesBeforeItsFallbackAndFollowsTheProfile(t *testing.T) {
	files := fixture.Triangle(`"source":0,`, `"source":0,"extensions":{"KHR_texture_basisu":{"source":2}},`, `"bumps"}`, `"bumps"},{"uri":"better"}`)
	files["better"] = basisFile("rgba.ktx2")
	for _, want := range []pixel.Format{pixel.BC7SRGB, pixel.ETC2RGBA8SRGB, pixel.RGBA8SRGB} {
		m := limited(t, resmgr.Options{Profile: budget.Profile{Formats: []pixel.Format{pixel.RGBA8, pixel.RGBA8SRGB, want}}})
		a := keep(t, must(loader.LoadFS(m, files, "scene.gltf", loader.Options{})))
		if d := must(m.DescribeTexture(a.Textures[0].Handle)); d.Format != want || d.Width != 67 {
			t.Errorf("got %+v, want %v", d, want)
		}
		verify(t, m, a)
	}
}

// Damage to the first level shows whether reading the second transcodes it too.
func TestBasisStreamsALevelAlone(t *testing.T) {
	files := fstest.MapFS{"a.ktx2": basisFile("rgba.ktx2")}
	m := limited(t, resmgr.Options{})
	texture := keep(t, must(loader.LoadFS(m, files, "a.ktx2", loader.Options{Evictable: true}))).Textures[0]
	top, want := must(m.ReadTexture(texture.Handle, 0)), must(m.ReadTexture(texture.Handle, 1))
	data := files["a.ktx2"].Data
	copy(data[len(data)-200:], bytes.Repeat([]byte{0xff}, 200))

	got := make([]byte, len(want))
	if _, err := texture.Source.ReadAt(got, int64(len(top))); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the second level differs: %v", err)
	}
	if _, err := texture.Source.ReadAt(top, 0); err == nil {
		t.Error("the first level reads in spite of its damage")
	}
}

// The last byte is of the smallest level, which one of these loads does not even transcode.
func TestADamagedBasisFileIsRefused(t *testing.T) {
	m := onSim(t)
	for _, name := range []string{"rgba.basis", "uastc.basis"} {
		for _, opts := range []loader.Options{{}, {Evictable: true}, {Rules: []budget.Rule{{NoMips: true}}}} {
			files := fstest.MapFS{name: basisFile(name)}
			data := files[name].Data
			data[len(data)-1] ^= 1
			_, err := loader.LoadFS(m, files, name, opts)
			refused(t, m, err, name, "data fails its CRC")
			data[21] ^= 4 // the flag for alpha
			_, err = loader.LoadFS(m, files, name, opts)
			refused(t, m, err, name, "header fails its CRC")
		}
	}
}

func TestABasisFileStreamsALevelWithoutTheOthers(t *testing.T) {
	files, m := fstest.MapFS{"a.basis": basisFile("uastc.basis")}, limited(t, resmgr.Options{})
	texture := keep(t, must(loader.LoadFS(m, files, "a.basis", loader.Options{Evictable: true}))).Textures[0]
	want := must(m.ReadTexture(texture.Handle, 0))
	data := files["a.basis"].Data
	data[len(data)-1] ^= 1
	got := make([]byte, len(want))
	if _, err := texture.Source.ReadAt(got, 0); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the first level differs: %v", err)
	}
}
