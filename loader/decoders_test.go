package loader_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/host/jobs"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

func lacksDecoder(t *testing.T, m *resmgr.Manager, files fstest.MapFS, name string, words ...string) {
	t.Helper()
	_, err := loader.LoadFS(m, files, name, loader.Options{})
	if refused(t, m, err, words...); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("%v is not errors.ErrUnsupported", err)
	}
}

func TestDraco(t *testing.T) {
	m := onSim(t)
	lacksDecoder(t, m, fixture.Draco(false), "scene.gltf", "meshes[0].primitives[0] uses KHR_draco_mesh_compression", "-tags draco", "Decoders.Draco")
	calls, last := 0, uint32(0)
	opts := loader.Options{Decoders: loader.Decoders{Draco: func(indices []uint32, attributes []loader.DracoAttribute, src []byte) error {
		calls++
		copy(indices, []uint32{2, 1, last})
		for _, a := range attributes {
			for v, size := 0, 4*a.Components; v < 3; v++ {
				copy(a.Data[v*size:], src[20*v+12*(a.ID-7):][:size])
			}
		}
		return nil
	}}}
	last = 3
	_, err := loader.LoadFS(m, fixture.Draco(false), "scene.gltf", opts)
	refused(t, m, err, "index 2 is 3, out of range")

	calls, last = 0, 0
	a := keep(t, must(loader.LoadFS(m, fixture.Draco(false), "scene.gltf", opts)))
	want := slices.Concat(fixture.Pack[float32](0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0), fixture.Pack[uint16](2, 1, 0, 0))
	if got := must(m.ReadBuffer(a.Buffers[0].Handle)); !bytes.Equal(got, want) || calls != 1 {
		t.Errorf("%d calls gave %v, want %v", calls, got, want)
	}
	verify(t, m, a)
	checkTriangle(t, m, keep(t, must(loader.LoadFS(m, fixture.Draco(true), "scene.gltf", loader.Options{}))))
}

func TestMeshopt(t *testing.T) {
	m := onSim(t)
	broken := loader.Decoders{Meshopt: func(_, _ []byte, _ int, _, _ string) error { panic(io.ErrNoProgress) }}
	_, err := newLoader(t, m, fixture.Meshopt(false), loader.Options{Decoders: broken}).Scene("scene.gltf", loader.Request{}).Wait()
	if !errors.As(err, new(*jobs.PanicError)) {
		t.Errorf("a decoder that panics gives %v", err)
	}
	var modes []string
	opts := loader.Options{Decoders: loader.Decoders{Meshopt: func(dst, src []byte, _ int, mode, filter string) error {
		modes = append(modes, mode, filter)
		copy(dst, src)
		return nil
	}}}
	checkTriangle(t, m, keep(t, must(loader.LoadFS(m, fixture.Meshopt(false), "scene.gltf", opts))))
	if !slices.Equal(modes, []string{"ATTRIBUTES", "NONE", "TRIANGLES", "NONE"}) {
		t.Errorf("the decoder was given %q", modes)
	}
	checkTriangle(t, m, keep(t, must(loader.LoadFS(m, fixture.Meshopt(true), "scene.gltf", loader.Options{}))))
}

func TestBasisAndBlockFormats(t *testing.T) {
	blocks := fixture.Noise(8, 1, 3).Pix
	decoders := loader.Decoders{
		Basis: func(dst []byte, _ pixel.Format, ktx2 []byte) error { copy(dst, ktx2[len(ktx2)-32:]); return nil },
		Blocks: func(dst []byte, _ pixel.Format, src []byte, _ pixel.Format, _, _ int) error {
			copy(dst, src)
			return nil
		},
	}
	plain := []pixel.Format{pixel.RGBA8, pixel.RGBA8SRGB}
	for _, c := range []struct {
		extension, option string
		file              []byte
		decoded           pixel.Format
	}{
		{"KHR_texture_basisu", "", fixture.UASTC(8, 4, blocks), pixel.ETC2RGBA8SRGB},
		{"MSFT_texture_dds", "Decoders.Blocks", fixture.DDS(98, 8, 4, 1, 1, false, blocks), pixel.RGBA8SRGB},
	} {
		scene := func(fallback string) fstest.MapFS {
			files := fixture.Triangle(`"source":0,`, fallback+`"extensions":{"`+c.extension+`":{"source":2}},`, `"bumps"}`, `"bumps"},{"uri":"better"}`)
			files["better"] = &fstest.MapFile{Data: c.file}
			return files
		}
		m := limited(t, resmgr.Options{Profile: budget.Profile{Formats: append(plain, pixel.ETC2RGBA8SRGB)}})
		if c.option != "" {
			lacksDecoder(t, m, scene(""), "scene.gltf", "better", c.option)
			lacksDecoder(t, m, scene(""), "better", c.option)

			a := keep(t, must(loader.LoadFS(m, scene(`"source":0,`), "scene.gltf", loader.Options{})))
			if shows(t, m, a.Textures[0].Handle, fixture.Colour.Pix); len(a.Warnings) != 2 {
				t.Errorf("%s: warnings are %q", c.extension, a.Warnings)
			}
		}
		a := keep(t, must(loader.LoadFS(m, scene(`"source":0,`), "scene.gltf", loader.Options{Decoders: decoders})))
		h := a.Textures[0].Handle
		if f := must(m.DescribeTexture(h)).Format; f != c.decoded || !bytes.HasPrefix(must(m.ReadTexture(h, 0)), blocks) {
			t.Errorf("%s: %v, want %v with the decoder's bytes", c.extension, f, c.decoded)
		}
		verify(t, m, a)
	}
}

func TestACubeArrayReachesTheDevice(t *testing.T) {
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		m, content := manager(t, dev), fixture.Noise(12*(16+4), 1, 5).Pix
		a := keep(t, must(loader.LoadFS(m, fstest.MapFS{"sky": {Data: fixture.DDS(98, 8, 8, 2, 2, true, content)}}, "sky", loader.Options{})))
		if d := must(m.DescribeTexture(a.Textures[0].Handle)); !d.Cube || d.Layers != 2 || d.Levels != 2 || d.Format != pixel.BC7 {
			t.Errorf("descriptor: %+v", d)
		}
		if got := must(m.ReadTexture(a.Textures[0].Handle, 1)); !bytes.Equal(got[176:], content[len(content)-16:]) {
			t.Error("the last face of level 1 is not the file's last block")
		}
		verify(t, m, a)
	})
}

func TestLoadDecodesWithinTheRAMBudget(t *testing.T) {
	// The file serves as colour and as data, and the budget has room to decode one.
	files := fixture.Triangle()
	files["my colour.png"].Data = fixture.DDS(98, 512, 512, 1, 1, false, make([]byte, 512*512))
	m := limited(t, resmgr.Options{StagingSize: 256 << 10, Profile: budget.Profile{RAM: budget.Budget{Limit: 2 << 20}, Formats: []pixel.Format{pixel.RGBA8}}})
	var running atomic.Int32
	keep(t, must(loader.LoadFS(m, files, "scene.gltf", loader.Options{Workers: 4, OnCreate: m.Flush, Decoders: loader.Decoders{
		Blocks: func(_ []byte, _ pixel.Format, _ []byte, _ pixel.Format, _, _ int) error {
			defer running.Add(-1)
			if running.Add(1) > 1 {
				return errors.New("two are decoded at once")
			}
			time.Sleep(20 * time.Millisecond)
			return nil
		},
	}})))
}
