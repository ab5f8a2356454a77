package check

import (
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// pictureOf returns a PNG with alpha, or of RGB, or grey.
func pictureOf(channels, side int, seed byte) *fstest.MapFile {
	if channels == 1 {
		grey := image.NewGray(image.Rect(0, 0, side, side))
		grey.Pix[0] = seed
		return &fstest.MapFile{Data: fixture.PNG(grey)}
	}
	im := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := 3; channels == 3 && i < len(im.Pix); i += 4 {
		im.Pix[i] = 255
	}
	im.Pix[0] = seed
	return &fstest.MapFile{Data: fixture.PNG(im)}
}

func totalOf(s *report.Snapshot) (bytes uint64) {
	for _, r := range s.Resources {
		bytes += r.Bytes
	}
	return bytes
}

// advised returns the advice for the working directory, each as its kind and changes. It holds each to its promise, by
// pasting its rules into the profile and, if load is set, by loading under that.
func advised(t *testing.T, profile string, load bool) (all []string) {
	t.Helper()
	parse := func(text string) budget.Profile {
		p, err := budget.ParseProfile([]byte(text))
		must(t, err)
		return p
	}
	before := judgeFolder(t, ".", parse(profile))
	for _, a := range before.Advice {
		var changes []string
		for _, c := range a.Changes {
			f, _ := pixel.ParseFormat(c.Format) // it is empty if only the size changes
			changes = append(changes, fmt.Sprintf("%s=%s/%d", c.Name, strings.Replace(shortName(f), "Format(0)", "", 1), c.Width))
		}
		slices.Sort(changes)
		all = append(all, fmt.Sprint(a.Kind, " ", a.Fits, " ", changes))

		p := parse(profile + "\n" + a.Rules)
		after := judgeFolder(t, ".", p)
		if saves := totalOf(before) - min(totalOf(after), totalOf(before)); after.Fits != a.Fits || saves != a.Saves {
			t.Errorf("%v; but with its rules it fits: %t, and saves %d\n%s", a, after.Fits, saves, a.Rules)
		}
		if load && a.Fits {
			if counted, loaded, err := made(t, after, p); err != nil || !slices.Equal(counted, loaded) {
				t.Errorf("%v: %v\ncounted %s\nloaded %s", a, err, counted, loaded)
			}
		}
	}
	return all
}

func TestAdviceKeepsItsPromise(t *testing.T) {
	const scene = `{"asset":{"version":"2.0"},"images":[{"uri":"base.png"},{"uri":"bumps.png"},{"uri":"orm.png"},{"uri":"%s"}],
"textures":[{"source":0},{"source":1},{"source":2},{"source":3}],"materials":[
{"pbrMetallicRoughness":{"baseColorTexture":{"index":0},"metallicRoughnessTexture":{"index":2}},"normalTexture":{"index":1},"occlusionTexture":{"index":2}},
{"alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorTexture":{"index":3}}}]}`
	room := fstest.MapFS{
		"r.gltf":   {Data: fmt.Appendf(nil, scene, fixture.DataURI(pictureOf(4, 128, 4).Data))},
		"base.png": pictureOf(4, 128, 1), "bumps.png": pictureOf(3, 128, 2), "orm.png": pictureOf(3, 128, 3),
	}
	lone := fstest.MapFS{"mask.png": pictureOf(1, 128, 1), "rock_n.png": pictureOf(3, 128, 2), "wall.png": pictureOf(3, 128, 3), "copy.png": pictureOf(3, 128, 3)}
	dds := fstest.MapFS{"a.dds": {Data: fixture.DDS(98, 128, 128, 1, 1, false, make([]byte, 128*128))}}
	for name, c := range map[string]struct {
		files         fstest.MapFS
		formats, more string
		kib           int
		want          string
	}{
		"by slot":       {room, "bc", "", 100, "[compress true [r.gltf#base.png=bc1_rgb/128 r.gltf#bumps.png=bc5/128 r.gltf#images[3]=bc7/128 r.gltf#orm.png=bc7/128]]"},
		"larger blocks": {room, "astc", "", 80, "[compress true [r.gltf#base.png=astc_6x6/128 r.gltf#bumps.png=astc_6x6/128 r.gltf#images[3]=astc_6x6/128 r.gltf#orm.png=astc_6x6/128]]"},
		"lone images":   {lone, "bc", "", 60, "[compress true [copy.png=bc1_rgb/128 mask.png=bc4/128 rock_n.png=bc5/128]]"},
		"then sizes":    {lone, "bc", "", 40, "[combined true [copy.png=bc1_rgb/128 mask.png=bc4/128 rock_n.png=bc5/64]]"},
		"never enough":  {dds, "bc", "", 1, "[drop-mips false [a.dds=/64]]"},
		"lacking":       {dds, "astc", "", 90, "[compress true [a.dds=astc_4x4/128]]"},
		"too large":     {dds, "bc", "max_texture_size = 32", 90, "[drop-mips true [a.dds=/32]]"},
		"a rule's own":  {lone, "bc", "[[rules]]\nmatch = 'mask.png'\nformat = 'astc_4x4'", 900, "[compress true [mask.png=bc4/128]]"},
		// The rule for the first also matches the second, whose alpha it would lose.
		"one name twice": {fstest.MapFS{"a.png": pictureOf(3, 256, 1), "ui/a.png": pictureOf(4, 64, 2)}, "bc", "", 90, "[compress true [a.png=bc1_rgb/256]]"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.files)
			profile := fmt.Sprintf("formats = [%q]\ncategories.textures = '%d KiB'\n%s", c.formats, c.kib, c.more)
			if got := fmt.Sprint(advised(t, profile, true)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestASkyIsNotShrunkWhereBC6HFitsIt(t *testing.T) {
	enter(t, fstest.MapFS{"sky.hdr": {Data: radiance(2048)}})
	if got := fmt.Sprint(advised(t, "extends = 'steam-deck'\nvram.limit = '8 MiB'", false)); got != "[compress true [sky.hdr=bc6h/2048]]" {
		t.Error(got)
	}
}

func TestNamesInRulesStayLiteral(t *testing.T) {
	names := []string{"[ab].png", "{a,b}.png", "}'.png", "é ♻\u202e.png"}
	if runtime.GOOS != "windows" {
		names = append(names, "*.png", "?.png", "q\"\n[[rules]]\x1b.png", `b\s.png`)
	}
	files := fstest.MapFS{"a.png": pictureOf(4, 4, 0)}
	for i, name := range names {
		files[name] = pictureOf(3, 64, byte(i+1))
	}
	enter(t, files)
	profile := "categories.textures = '1 KiB'"
	p, err := budget.ParseProfile([]byte(profile))
	must(t, err)
	advised(t, profile, false)
	s := judgeFolder(t, ".", p)
	pasted, err := budget.ParseProfile([]byte(s.Advice[0].Rules))
	must(t, err)
	for _, f := range judgeFolder(t, ".", pasted).Files {
		if strings.Contains(f.Format, "ASTC_8x8") == (f.Name == "a.png") || len(pasted.Rules) != 2 {
			t.Errorf("%q is %s under\n%s", f.Name, f.Format, s.Advice[0].Rules)
		}
	}
}

func TestAdviceOnGeometryIsWhatAnExportSaves(t *testing.T) {
	const vertices, indices = 4096, 24576
	mesh := func(position, normal, index int, sizes ...int) fstest.MapFS {
		p, n, i := sizes[0]*vertices, sizes[1]*vertices, sizes[2]*indices
		return fstest.MapFS{"m.glb": {Data: fixture.GLB(fmt.Sprintf(`{"asset":{"version":"2.0"},
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1},"indices":2}]}],
"accessors":[{"bufferView":0,"componentType":%d,"count":4096,"type":"VEC3"},{"bufferView":1,"componentType":%d,"count":4096,"type":"VEC3"},
{"bufferView":2,"componentType":%d,"count":24576,"type":"SCALAR"}],"buffers":[{"byteLength":%d}],
"bufferViews":[{"buffer":0,"byteLength":%d,"byteStride":%d},{"buffer":0,"byteOffset":%d,"byteLength":%d,"byteStride":%d},{"buffer":0,"byteOffset":%d,"byteLength":%d}]}`,
			position, normal, index, p+n+i, p, sizes[0], p, n, sizes[1], p+n, i), make([]byte, p+n+i))}}
	}
	const i8, u16, u32, float = 5120, 5123, 5125, 5126
	for kib, exported := range map[uint64]fstest.MapFS{150: mesh(float, float, u16, 12, 12, 2), 100: mesh(u16, i8, u16, 8, 4, 2)} {
		p := budget.Profile{Categories: []budget.Category{{Name: "geometry", Budget: budget.Budget{Limit: kib << 10}}}}
		enter(t, mesh(float, float, u32, 12, 12, 4))
		before := judgeFolder(t, ".", p)
		enter(t, exported)
		after, a := judgeFolder(t, ".", p), before.Advice[0]
		if c := a.Changes[0]; a.Kind != report.Geometry || !a.Fits || !after.Fits || a.Saves != totalOf(before)-totalOf(after) || !c.Indices16 || c.Quantise != (kib == 100) {
			t.Errorf("%+v; the export takes %d bytes of %d", a, totalOf(after), totalOf(before))
		}
	}
}

func TestAdviceShrinksWhatIsOverTheDevicesLargestSide(t *testing.T) {
	strip := func(width, height int) *fstest.MapFile {
		return &fstest.MapFile{Data: fixture.PNG(fixture.Noise(width, height, 3))}
	}
	enter(t, fstest.MapFS{"wide.png": strip(40000, 4), "tall.png": strip(4, 20000), "fine.png": strip(16384, 4)})
	if got := advised(t, "layout = 'steam-deck'\n[vram]\nlimit = '1 GiB'\n", false); len(got) != 1 || !strings.HasSuffix(got[0], " true [tall.png=/2 wide.png=/10000]") {
		t.Errorf("the advice is %q", got)
	}
}
