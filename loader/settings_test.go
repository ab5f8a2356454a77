package loader_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

func under(rules ...budget.Rule) loader.Options { return loader.Options{Rules: rules} }

func TestAHeightmapBecomesR16WithoutMips(t *testing.T) {
	testenv.Heavy(t)
	heights := image.NewGray16(image.Rect(0, 0, 4097, 4097))
	heights.SetGray16(4096, 4096, color.Gray16{Y: 0x1234})
	path := filepath.Join(onDisk(t, fstest.MapFS{"heightmap.png": {Data: fixture.PNG(heights)}}), "heightmap.png")
	opts, m := under(budget.Rule{Channels: 1, NoMips: true}), onSim(t)
	if p := must(loader.Inspect(path, opts)).Parts[0]; p.Format != pixel.R16 || p.Levels != 1 || p.Size>>20 != 32 {
		t.Errorf("inspected as %v, with %d levels of %d bytes", p.Format, p.Levels, p.Size)
	}
	got := must(m.ReadTexture(keep(t, must(loader.Load(m, path, opts))).Textures[0].Handle, 0))
	if len(got) != 2*4097*4097 || !bytes.HasSuffix(got, []byte{0, 0, 0x34, 0x12}) {
		t.Errorf("%d bytes, which end in %x", len(got), got[len(got)-4:])
	}
}

func TestSettingsMakeTheRightTexels(t *testing.T) {
	pair := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	copy(pair.Pix, []byte{0, 10, 20, 255, 255, 30, 40, 255})
	picture := fixture.PNG(pair)
	deep := image.NewGray16(image.Rect(0, 0, 1, 1))
	deep.SetGray16(0, 0, color.Gray16{Y: 0x8080})
	chain := fixture.KTX2(uint32(pixel.RG8), 2, 1, 0, 0, 1, 2, 0, []byte{1, 2, 3, 4}, []byte{5, 6})
	flat := fixture.KTX2(uint32(pixel.BGRA8), 2, 1, 0, 0, 1, 1, 0, []byte{1, 2, 3, 4, 3, 4, 5, 6})
	red := fixture.DDS(71, 4, 4, 1, 1, false, []byte{0, 0xf8, 0, 0, 0, 0, 0, 0})
	for name, c := range map[string]struct {
		file   []byte
		rule   budget.Rule
		format pixel.Format
		want   []byte // all levels
		warns  bool
	}{
		"scaled in linear light": {picture, budget.Rule{MaxSize: 1}, pixel.RGBA8SRGB, []byte{188, 22, 32, 255}, false},
		"scaled as data":         {picture, budget.Rule{MaxSize: 1, Linear: true}, pixel.RGBA8, []byte{128, 20, 30, 255}, false},
		"two channels":           {picture, budget.Rule{Channels: 2}, pixel.RG8, []byte{0, 10, 255, 30, 128, 20}, false},
		"data in 16 bits":        {picture, budget.Rule{Format: pixel.RG16, NoMips: true}, pixel.RG16, fixture.Pack[uint16](0, 10*257, 0xffff, 30*257), false},
		"packed":                 {picture, budget.Rule{Format: pixel.RGB565, Linear: true, NoMips: true}, pixel.RGB565, fixture.Pack[uint16](2<<5|2, 31<<11|7<<5|5), false},
		"deep colour":            {fixture.PNG(deep), budget.Rule{Format: pixel.RGBA8}, pixel.RGBA8SRGB, []byte{128, 128, 128, 255}, false},
		"a level dropped":        {chain, budget.Rule{MaxSize: 1}, pixel.RG8, []byte{5, 6}, false},
		"a file's channels":      {chain, budget.Rule{Channels: 1}, pixel.R8, []byte{1, 3, 5}, false},
		"a file's own format":    {chain, budget.Rule{Format: pixel.BC7, NoMips: true}, pixel.RG8, []byte{1, 2, 3, 4}, false},
		"no level to drop":       {flat, budget.Rule{MaxSize: 1}, pixel.BGRA8, []byte{1, 2, 3, 4, 3, 4, 5, 6}, true},
		"a file scaled":          {flat, budget.Rule{MaxSize: 1, Convert: true, Format: pixel.RGBA8}, pixel.RGBA8, []byte{4, 3, 2, 5}, false},
		"blocks scaled":          {red, budget.Rule{MaxSize: 1, Convert: true, Format: pixel.RGBA16F}, pixel.RGBA16F, fixture.Pack[uint16](0x3c00, 0, 0, 0x3c00), false},
	} {
		m := onSim(t)
		a := keep(t, must(loader.LoadFS(m, fstest.MapFS{"image": {Data: c.file}}, "image", under(c.rule))))
		got := must(io.ReadAll(io.NewSectionReader(a.Textures[0].Source, 0, 1<<10)))
		if f := must(m.DescribeTexture(a.Textures[0].Handle)).Format; f != c.format || !bytes.Equal(got, c.want) || c.warns != (len(a.Warnings) > 0) {
			t.Errorf("%s: %v, %v, %q; want %v, %v", name, f, got, a.Warnings, c.format, c.want)
		}
		verify(t, m, a)
	}
}

func TestEncodedPicturesLookAlikeAndStream(t *testing.T) {
	ramp := image.NewNRGBA(image.Rect(0, 0, 50, 30))
	for i := range 50 * 30 {
		copy(ramp.Pix[4*i:], []byte{byte(i % 50 * 2), byte(i%50 + 100), 60, 255})
	}
	files, m := fstest.MapFS{"ramp.png": {Data: fixture.PNG(ramp)}}, onSim(t)
	want := must(m.ReadTexture(keep(t, must(loader.LoadFS(m, files, "ramp.png", under()))).Textures[0].Handle, 1))
	for _, f := range []pixel.Format{pixel.BC1RGBSRGB, pixel.BC7SRGB, pixel.ETC2RGBA8SRGB, pixel.ASTC6x6SRGB} {
		tex := keep(t, must(loader.LoadFS(m, files, "ramp.png", under(budget.Rule{Format: f, MaxSize: 32})))).Textures[0]
		got := make([]byte, len(want))
		check(t, blocks.Decode(got, pixel.RGBA8SRGB, must(m.ReadTexture(tex.Handle, 0)), f, 25, 15))
		if !slices.EqualFunc(got, want, func(a, b byte) bool { return max(a, b)-min(a, b) <= 12 }) {
			t.Errorf("%v decodes to %v, want about %v", f, got[:16], want[:16])
		}
		whole := must(io.ReadAll(io.NewSectionReader(tex.Source, 0, 1<<20)))
		for at := 0; at+37 <= len(whole); at += 29 {
			part := make([]byte, 37)
			if must(tex.Source.ReadAt(part, int64(at))); !bytes.Equal(part, whole[at:at+37]) {
				t.Fatalf("%v: the bytes at %d differ from those of a whole read", f, at)
			}
		}
	}
}

func TestALoaderSharesAndReloadsUnderItsRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, d := onSim(t), &disk{files: fixture.Triangle()}
		opts := under(budget.Rule{Slots: []string{"base_color"}, MaxSize: 4}, budget.Rule{Match: []string{"scene.gltf"}, Category: "level"})
		opts.Watch = time.Second
		l := newLoader(t, m, d, opts)
		scene, lone := must(l.Scene("scene.gltf", loader.Request{}).Wait()), l.Texture("my colour.png", loader.Request{Category: "level"})
		check(t, lone.Wait())
		widths := func(inScene, alone int) {
			t.Helper()
			a, b := must(m.DescribeTexture(scene.Textures[0].Handle)), must(m.DescribeTexture(lone.Handle))
			if a.Width != inScene || b.Width != alone || a.Category != "level" {
				t.Errorf("the scene's is %d wide in %q, and the lone one %d; want %d and %d", a.Width, a.Category, b.Width, inScene, alone)
			}
		}
		widths(4, 8)
		d.write("my colour.png", fixture.PNG(fixture.Noise(24, 4, 9)))
		time.Sleep(10 * time.Second)
		synctest.Wait()
		widths(3, 24)
		verify(t, m, scene)
		check(t, errors.Join(scene.Release(), lone.Release()))
	})
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	m, dir := onSim(t), onDisk(t, fixture.Triangle())
	for want, rule := range map[string]budget.Rule{
		"Options.Rules[0]: channels is 3": {Channels: 3},
		"max_size is -1":                  {MaxSize: -1},
		`unknown slot "albedo"`:           {Slots: []string{"albedo"}, NoMips: true},
		"no encoder for BC5_SNORM_BLOCK":  {Format: pixel.BC5SNorm},
		"to R8G8B8_SRGB":                  {Format: pixel.RGB8},
	} {
		_, err := loader.Load(m, filepath.Join(dir, "scene.gltf"), under(rule))
		refused(t, m, err, want)
		_, inspected := loader.Inspect(filepath.Join(dir, "scene.gltf"), under(rule))
		if _, started := loader.New(m, fixture.Triangle(), under(budget.Rule{})); started == nil || rule.Format == 0 && inspected == nil {
			t.Errorf("%+v: New gives %v, and Inspect %v", rule, started, inspected)
		}
	}
}

func TestTexturesStreamUnderTheirRules(t *testing.T) {
	m, files := limited(t, resmgr.Options{StagingSize: 256 << 10, Profile: budget.Profile{VRAM: budget.Budget{Limit: 1 << 20}}}), fstest.MapFS{}
	opts := under(budget.Rule{MaxSize: 256}, budget.Rule{Match: []string{"[0-2]"}, Format: pixel.BGRA8, Convert: true})
	opts.Evictable, opts.OnCreate = true, m.Flush
	var handles []resmgr.Texture
	var want [][]byte
	for i := range 6 {
		chain := fixture.Noise(349525, 1, byte(i)).Pix
		files[fmt.Sprint(i)] = &fstest.MapFile{Data: fixture.DDS(28, 512, 512, 10, 1, false, chain)}
		handles = append(handles, keep(t, must(loader.LoadFS(m, files, fmt.Sprint(i), opts))).Textures[0].Handle)
		second := chain[4*512*512:][:4*256*256]
		for at := 0; i <= 2 && at < len(second); at += 4 {
			second[at], second[at+2] = second[at+2], second[at]
		}
		want = append(want, second)
	}
	for n := range 12 {
		check(t, errors.Join(m.BeginFrame(), m.EndFrame(), m.BeginFrame(), m.WaitResident(handles[n%6])))
		shows(t, m, handles[n%6], want[n%6])
		check(t, m.EndFrame())
	}
	if m.Snapshot().Transfers.Evicted == 0 {
		t.Error("nothing was evicted")
	}
}

func TestOnlyARuleWithSlotsPicksTheTargetOfBasis(t *testing.T) {
	solid := slices.Repeat(append([]byte{0x17, 0x55, 0xaa, 0x33}, make([]byte, 12)...), 4)
	files, slot := offering("KHR_texture_basisu", fixture.UASTC(8, 8, solid)), []string{loader.BaseColorSlot}
	for want, rule := range map[pixel.Format]budget.Rule{
		pixel.BC7SRGB:     {Format: pixel.BC1RGB},
		pixel.BC1RGBSRGB:  {Format: pixel.BC1RGB, Slots: slot},
		pixel.ASTC8x8SRGB: {Format: pixel.ASTC8x8, Slots: slot},
		pixel.BC4:         {Channels: 1},
	} {
		m := onSim(t)
		a := keep(t, must(loader.LoadFS(m, files, "scene.gltf", under(rule))))
		if f := must(m.DescribeTexture(a.Textures[0].Handle)).Format; f != want {
			t.Errorf("%+v gives %v, want %v", rule, f, want)
		}
		verify(t, m, a)
	}
}

func TestASkyKeepsItsBrightnessAsBC6H(t *testing.T) {
	hdr := append([]byte("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 4\n"), slices.Repeat([]byte{128, 64, 32, 137}, 16)...)
	m, files := onSim(t), fstest.MapFS{"sky.hdr": {Data: hdr}}
	level := func(f pixel.Format) []byte {
		return must(m.ReadTexture(keep(t, must(loader.LoadFS(m, files, "sky.hdr", under(budget.Rule{Format: f})))).Textures[0].Handle, 0))
	}
	want, got := level(pixel.RGBA16F), make([]byte, 16*8)
	check(t, blocks.Decode(got, pixel.RGBA16F, level(pixel.BC6H), pixel.BC6H, 4, 4))
	for i, about := range []uint16{0x5c00, 0x5800, 0x5400} { // 256, 128 and 64
		for _, texel := range [][]byte{want, got} {
			if half := binary.LittleEndian.Uint16(texel[2*i:]); max(half, about)-min(half, about) > 32 {
				t.Errorf("channel %d is %#x, want about %#x", i, half, about)
			}
		}
	}
}

func TestTheTwoChannelsOfGreyWithAlpha(t *testing.T) {
	// No encoder of Go's writes this type. Its row is as long as that of one grey texel of 16 bits.
	texel := image.NewGray16(image.Rect(0, 0, 1, 1))
	copy(texel.Pix, []byte{70, 200})
	file := fixture.PNG(texel)
	file[24], file[25] = 8, 4
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	m := onSim(t)
	a := keep(t, must(loader.LoadFS(m, fstest.MapFS{"font.png": {Data: file}}, "font.png", under(budget.Rule{Channels: 2}))))
	shows(t, m, a.Textures[0].Handle, []byte{70, 200})
}
