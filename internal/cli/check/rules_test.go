package check

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// enter makes files the content of the working directory.
func enter(t *testing.T, files fstest.MapFS) {
	t.Chdir(t.TempDir())
	must(t, os.CopyFS(".", files))
}

func radiance(side int) []byte {
	return append(fmt.Appendf(nil, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", side, side), slices.Repeat([]byte{90, 80, 70, 130}, side*side)...)
}

// made loads what a report has counted, as a program with that profile would, and describes the resources and duplicates of both.
func made(t *testing.T, s *report.Snapshot, p budget.Profile) (counted, loaded []string, err error) {
	m, err := resmgr.New(testdev.Sim(t, sim.Options{Layout: p.Layout}), resmgr.Options{Profile: p, Report: io.Discard, StagingSize: 256 << 10})
	must(t, err)
	defer m.Close()
	var paths []string
	for _, f := range s.Files {
		path, _, _ := strings.Cut(f.Name, "#")
		paths = append(paths, path)
	}
	for _, path := range distinct(paths) {
		if _, err := loader.Load(m, path, loader.Options{Rules: p.Rules, OnCreate: m.Flush}); err != nil {
			return nil, nil, err
		}
	}
	list := func(s *report.Snapshot) (all []string) {
		for _, r := range s.Resources {
			all = append(all, fmt.Sprintln(r.Name, r.Category, r.Format, r.Width, r.Height, r.Depth, r.Layers, r.Faces, r.Levels, r.ContentBytes, r.Bytes))
		}
		for _, d := range s.Duplicates {
			all = append(all, fmt.Sprintln(d.Kind, slices.Sorted(slices.Values(d.Names)), d.Bytes, d.Copies, d.Shared))
		}
		return slices.Sorted(slices.Values(all))
	}
	return list(s), list(m.Snapshot()), nil
}

func TestCheckCountsWhatLoadMakes(t *testing.T) {
	noise := func(n int, seed byte) []byte { return fixture.Noise(n, 1, seed).Pix[:n] }
	deep := &image.Gray16{Pix: noise(2*17*17, 3), Stride: 34, Rect: image.Rect(0, 0, 17, 17)}
	solid := make([]byte, 64) // four blocks of UASTC's mode for one colour
	for i := range 4 {
		copy(solid[16*i:], []byte{0x17 | byte(i)<<5, 0x55, 0xaa, 0x33})
	}
	files := fixture.Triangle(`"source":1}`, `"source":1,"extensions":{"KHR_texture_basisu":{"source":2}}}`, `"bumps"}`, `"bumps"},{"uri":"basis.ktx2"}`)
	delete(files, "scene.glb")
	delete(files, "embedded.gltf")
	for name, data := range map[string][]byte{
		"a/photo.jpg": fixture.JPEG(fixture.Noise(30, 20, 4)),
		"a/deep.png":  fixture.PNG(deep),
		"b/deep.png":  fixture.PNG(deep),
		"b/sky.hdr":   radiance(12),
		"a/cube.dds":  fixture.DDS(29, 8, 8, 4, 1, true, noise(6*4*85, 5)),
		"b/bc1.dds":   fixture.DDS(72, 16, 16, 3, 1, false, noise(8*21, 6)),
		"a/flat.dds":  fixture.DDS(77, 16, 8, 1, 2, false, noise(2*16*8, 7)),
		"b/half.ktx2": fixture.KTX2(uint32(pixel.RGBA16F), 8, 4, 0, 0, 1, 0, 0, noise(8*32, 8)),
		"basis.ktx2":  fixture.UASTC(8, 8, solid),
	} {
		files[name] = &fstest.MapFile{Data: data}
	}
	enter(t, files)

	r, fitted := rand.New(rand.NewPCG(19, 2)), 0
	for i := range 36 {
		p, err := budget.LoadProfile([]string{"steam-deck", "mobile-low", "switch"}[i%3])
		must(t, err)
		formats := slices.DeleteFunc([]pixel.Format{
			pixel.BC1, pixel.BC4, pixel.BC5, pixel.BC6H, pixel.BC7, pixel.ASTC6x6, pixel.ETC2RGBA8, pixel.EACR11, pixel.RGBA8, pixel.RGBA16F,
		}, func(f pixel.Format) bool { return !slices.Contains(p.Formats, f) })
		for range 1 + r.IntN(4) {
			rule := budget.Rule{
				Match: []string{[]string{"*", "a", "b/**", "*.{png,ktx2}", "scene.gltf#*"}[r.IntN(5)]}, Slots: [][]string{nil, nil, {"normal"}, {"base_color", "occlusion"}}[r.IntN(4)],
				Category: []string{"x", "y"}[r.IntN(2)], MaxSize: []int{0, 0, 5, 8}[r.IntN(4)],
				NoMips: r.IntN(4) == 0, Linear: r.IntN(4) == 0, Convert: r.IntN(3) == 0,
			}
			if rule.Channels = r.IntN(5); rule.Channels > 2 {
				rule.Channels, rule.Format = 0, formats[r.IntN(len(formats))]
			}
			p.Rules = append(p.Rules, rule)
		}
		p.Rules = append(p.Rules, budget.Rule{Match: []string{"*"}, Decompress: i%2 == 0, NoMips: i%2 != 0 && i%5 == 0, Category: "z"})
		if i%4 < 2 {
			p.Rules[len(p.Rules)-1].Match = []string{"*.dds"}
		}
		s := judgeFolder(t, ".", p)
		counted, loaded, err := made(t, s, p)
		if s.Fits != (err == nil) || err != nil && !errors.Is(err, errors.ErrUnsupported) || len(s.Failed) > 0 || !slices.Equal(counted, loaded) {
			t.Fatalf("%s, %+v\nfits: %t, %v; Load: %v\ncounted %s\nloaded %s", p.Name, p.Rules, s.Fits, s.Failed, err, counted, loaded)
		}
		if s.Fits {
			fitted++
		}
	}
	if fitted < 27 {
		t.Errorf("only %d were compared", fitted)
	}
}

func TestVerifyFollowsTheRules(t *testing.T) {
	enter(t, fstest.MapFS{"a.png": {Data: fixture.PNG(fixture.Noise(16, 16, 1))}})
	with := func(r budget.Rule) budget.Profile {
		r.Match = []string{"*"}
		return budget.Profile{Rules: []budget.Rule{r}}
	}
	profiles := []budget.Profile{with(budget.Rule{Format: pixel.BC4, NoMips: true}), with(budget.Rule{Format: pixel.ASTC6x6})}
	res, err := Load(testdev.Sim(t, sim.Options{Layout: "steam-deck"}), []string{"."}, Options{Profiles: profiles, Verify: true, Progress: func(string, int, int) {}})
	must(t, err)
	if v := res.Verified; v.Bytes != 128+4*341 || len(v.Impossible)+len(v.Mismatches) > 0 || !strings.Contains(fmt.Sprint(res.Warnings), "ASTC_6x6") {
		t.Errorf("%+v, %q", v, res.Warnings)
	}
}

func TestAdviceAsksForNothingThatTheLoaderCannotMake(t *testing.T) {
	enter(t, fstest.MapFS{"a.ktx2": {Data: fixture.KTX2(uint32(pixel.ETC2RGB8A1), 256, 256, 0, 0, 1, 1, 0, make([]byte, 32<<10))}})
	if s := judgeFolder(t, ".", budget.Profile{MaxTextureSize: 128}); s.Fits || len(s.Advice) > 0 {
		t.Errorf("fits: %t, with the advice %+v", s.Fits, s.Advice)
	}
}

func TestAnImageAsColourAndAsDataIsADuplicateWhereTheManagerSaysSo(t *testing.T) {
	const bc1SRGB = 72
	noise := fixture.Noise(16, 16, 1)
	png, dds := fixture.PNG(noise), fixture.DDS(bc1SRGB, 8, 8, 1, 1, false, noise.Pix[:32])
	uastc, err := os.ReadFile("../../../loader/internal/basis/testdata/uastc.ktx2")
	must(t, err)
	for name, c := range map[string]struct {
		file      []byte
		rule      budget.Rule
		duplicate bool
	}{
		"blocks":           {dds, budget.Rule{}, true},
		"blocks, encoded":  {dds, budget.Rule{Format: pixel.BC7, Convert: true}, true},
		"blocks, scaled":   {dds, budget.Rule{Format: pixel.BC7, Convert: true, MaxSize: 4}, false},
		"ASTC, decoded":    {fixture.KTX2(uint32(pixel.ASTC4x4SRGB), 4, 4, 0, 0, 1, 1, 0, astcBlock(t, noise.Pix[:64])), budget.Rule{Format: pixel.RGBA8, Convert: true}, false},
		"generated mips":   {fixture.KTX2(uint32(pixel.RGBA8SRGB), 16, 16, 0, 0, 1, 0, 0, noise.Pix), budget.Rule{}, false},
		"Basis":            {uastc, budget.Rule{}, true},
		"flat picture":     {fixture.PNG(image.NewGray(noise.Rect)), budget.Rule{}, true},
		"picture":          {png, budget.Rule{}, false},
		"picture, no mips": {png, budget.Rule{NoMips: true}, true},
		"picture, encoded": {png, budget.Rule{NoMips: true, Format: pixel.BC7}, true},
		"picture, floats":  {png, budget.Rule{NoMips: true, Format: pixel.RGBA16F}, false},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, fstest.MapFS{"image": {Data: c.file}, "both.gltf": {Data: []byte(`{"asset": {"version": "2.0"}, "images": [{"uri": "image"}], "textures": [{"source": 0}],
				"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "occlusionTexture": {"index": 0}}]}`)}})
			c.rule.Match, c.rule.Category = []string{"*"}, "textures"
			p := budget.Profile{Rules: []budget.Rule{c.rule}}
			s := judgeFolder(t, "both.gltf", p)
			counted, loaded, err := made(t, s, p)
			if err != nil || !slices.Equal(counted, loaded) || len(s.Duplicates) > 0 != c.duplicate {
				t.Errorf("%v\ncounted %s\nloaded %s", err, counted, loaded)
			}
		})
	}
}

func TestEqualBytesOfTwoFormatsDifferOnceConverted(t *testing.T) {
	const bc1, bc4 = 71, 80
	data := fixture.Noise(8, 1, 1).Pix
	enter(t, fstest.MapFS{"a.dds": {Data: fixture.DDS(bc1, 8, 8, 1, 1, false, data)}, "b.dds": {Data: fixture.DDS(bc4, 8, 8, 1, 1, false, data)}})
	p := budget.Profile{Rules: []budget.Rule{{Match: []string{"*"}, Category: "textures", Format: pixel.BC7, Convert: true}}}
	s := judgeFolder(t, ".", p)
	if counted, loaded, err := made(t, s, p); err != nil || !slices.Equal(counted, loaded) || len(s.Resources) != 2 {
		t.Errorf("%v\ncounted %s\nloaded %s", err, counted, loaded)
	}
}

func astcBlock(t *testing.T, texels []byte) []byte {
	block := make([]byte, 16)
	must(t, blocks.Encode(block, pixel.ASTC4x4, texels, pixel.RGBA8, 4, 4))
	return block
}
