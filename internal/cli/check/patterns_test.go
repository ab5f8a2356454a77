package check

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/pixel"
)

// keepsAlpha makes the PNG encoder write an alpha channel that it does not need.
type keepsAlpha struct{ *image.NRGBA }

func (keepsAlpha) Opaque() bool { return false }

func TestAdviceLooksAtTheTexelsOfAPicture(t *testing.T) {
	picture := func(last ...byte) *fstest.MapFile {
		im := image.NewNRGBA(image.Rect(0, 0, 64, 64))
		im.Pix = append(slices.Repeat([]byte{9, 9, 9, 255}, 64*64-1), last...)
		return &fstest.MapFile{Data: fixture.PNG(keepsAlpha{im})}
	}
	enter(t, fstest.MapFS{"grey.png": picture(7, 7, 7, 255), "opaque.png": picture(7, 7, 8, 255), "veil.png": picture(7, 7, 7, 254)})
	got := fmt.Sprint(advised(t, "formats = ['bc']\ncategories.textures = '1 KiB'", false))
	if want := "[compress false [grey.png=bc4/64 opaque.png=bc1_rgb/64 veil.png=bc7/64]]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestGreyWithAlphaIsNotItsRGBATwinInTwoChannels(t *testing.T) {
	// No encoder of Go's writes grey with alpha. Its row is as long as that of one grey texel of 16 bits.
	two := fixture.PNG(&image.Gray16{Pix: []byte{70, 200}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)})
	two[24], two[25] = 8, 4
	binary.BigEndian.PutUint32(two[29:], crc32.ChecksumIEEE(two[12:29]))
	four := fixture.PNG(&image.NRGBA{Pix: []byte{70, 70, 70, 200}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)})
	enter(t, fstest.MapFS{"two.png": {Data: two}, "four.png": {Data: four}})
	p := budget.Profile{Rules: []budget.Rule{{Match: []string{"*"}, Channels: 2}}}
	s := judgeFolder(t, ".", p)
	if counted, loaded, err := made(t, s, p); err != nil || !slices.Equal(counted, loaded) || len(s.Resources) != 2 {
		t.Errorf("%v\ncounted %s\nloaded %s", err, counted, loaded)
	}
}

// The first release took any format in a rule, as one that the user's own tools make.
func TestAFormatWithNoEncoderIsWarnedOf(t *testing.T) {
	enter(t, fstest.MapFS{"a.png": pictureOf(3, 8, 1)})
	p := budget.Profile{Rules: []budget.Rule{{Match: []string{"*"}, Format: pixel.BC6HSigned}}}
	r, err := Load(nil, []string{"."}, Options{Profiles: []budget.Profile{p}, Progress: func(string, int, int) {}})
	if must(t, err); !strings.Contains(fmt.Sprint(r.Warnings), "the loader has no encoder") {
		t.Errorf("got %q", r.Warnings)
	}
	if s := judgeFolder(t, ".", p); !s.Fits {
		t.Errorf("it does not fit: %+v", s.Findings)
	}
}

func TestAdviceWritesPatternsForFoldersAndSlots(t *testing.T) {
	files := fstest.MapFS{"art/logo.png": pictureOf(4, 32, 1)}
	var images, textures, materials []string
	for i := range 30 {
		files[fmt.Sprintf("art/%d/wall.png", i)] = pictureOf(3, 32, byte(1+i))
		files[fmt.Sprintf("art/%d/wall_n.png", i)] = pictureOf(3, 32, byte(101+i))
	}
	for i := range 3 {
		images = append(images, fmt.Sprintf(`{"uri":%q}`, fixture.DataURI(pictureOf(3, 32, byte(201+i)).Data)))
		textures = append(textures, fmt.Sprintf(`{"source":%d}`, i))
		materials = append(materials, fmt.Sprintf(`{"emissiveTexture":{"index":%d}}`, i))
	}
	files["room.gltf"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"asset":{"version":"2.0"},"images":[%s],"textures":[%s],"materials":[%s]}`,
		strings.Join(images, ","), strings.Join(textures, ","), strings.Join(materials, ","))}
	enter(t, files)
	const profile = "formats = ['bc']\ncategories.textures = '120 KiB'"
	advised(t, profile, true)
	p, err := budget.ParseProfile([]byte(profile))
	must(t, err)
	pasted, err := budget.ParseProfile([]byte(judgeFolder(t, ".", p).Advice[0].Rules))
	must(t, err)
	var got []string
	for _, r := range pasted.Rules {
		got = append(got, fmt.Sprint(r.Match, r.Slots, shortName(r.Format)))
	}
	want := []string{"[room.gltf] [emissive]bc1_rgb", "[*.png] []bc1_rgb", "[art/**/*_n.png] []bc5", "[art/logo.png] []bc7"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
