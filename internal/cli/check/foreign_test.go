package check

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/fixture"
)

func words(order binary.AppendByteOrder, values ...uint32) string {
	var b []byte
	for _, v := range values {
		b = order.AppendUint32(b, v)
	}
	return string(b)
}

func exrHeader(flags uint32, channelTypes ...uint32) string {
	list := ""
	for i, channelType := range channelTypes {
		list += fmt.Sprintf("%c\x00", 'A'+i) + words(little, channelType, 0, 1, 1)
	}
	return "v/1\x01" + words(little, 2|flags) + "channels\x00chlist\x00" + words(little, uint32(len(list)+1)) + list + "\x00" +
		"dataWindow\x00box2i\x00" + words(little, 16, 1<<32-4, 0, 59, 31) + "\x00"
}

func pvrHeader(format, side, faces, levels uint32) string {
	return "PVR\x03" + words(little, 0, format, 0, 1, 0, side, side, 1, 1, faces, levels, 0)
}

var foreignFiles = []struct{ name, head, want string }{
	{"sky", exrHeader(0, 1, 1, 1), "EXR R16G16B16A16_SFLOAT 64x32, 7 levels, 21848 bytes"},
	{"sky.exr", exrHeader(0, 1, 2), "EXR R32G32B32A32_SFLOAT 64x32, 7 levels, 43696 bytes"},
	{"layers.exr", exrHeader(0, 1, 1, 1, 1, 1), "EXR"},
	{"parts.exr", exrHeader(0x1000, 1), "EXR"},
	{"cube.pvr", pvrHeader(15, 8, 6, 2), "PVR BC7_SRGB_BLOCK 8x8, 2 levels, 480 bytes"},
	{"astc.pvr", pvrHeader(31, 12, 1, 1), "PVR ASTC_6x6_SRGB_BLOCK 12x12, 1 levels, 64 bytes"},
	{"pvrtc.pvr", pvrHeader(3, 8, 1, 1), "PVR"},
	{"deep.pvr", pvrHeader(15, 8, 1, 5), "PVR"},
	{"huge.pvr", pvrHeader(15, 1<<31, 1, 1), "PVR"},
	{"a.crn", "Hx\x00\x4a........\x00\x08\x00\x04\x01\x01\x02", "CRN BC3_SRGB_BLOCK 8x4, 1 levels, 32 bytes"},
	{"a.psd", "8BPS\x00\x01......\x00\x03" + words(big, 2, 4) + "\x00\x08\x00\x03", "PSD R8G8B8A8_SRGB 4x2, 3 levels, 44 bytes"},
	{"a.obj", "qoif" + words(big, 4, 2) + "\x04\x01", "QOI R8G8B8A8_UNORM 4x2, 3 levels, 44 bytes"},
	{"a.gif", "GIF87a\x04\x00\x02\x00...", "GIF R8G8B8A8_SRGB 4x2, 3 levels, 44 bytes"},
	{"cut.qoi", "qoif\x00", "QOI"},
	{"other.psd", "some text that is as long as a header is", "PSD"},
	{"model", "Kaydara FBX Binary  \x00", "FBX"},
	{"main.obj", "\x64\x86\x03\x00", ""},
	{"notes", "DRACO is used for the meshes", ""},
}

func TestForeignFiles(t *testing.T) {
	for _, f := range foreignFiles {
		got := ""
		if kind := foreignKindOf(f.name, []byte(f.head)); kind != nil {
			got = kind.name
			if p, ok := kind.part(f.name, []byte(f.head)); ok {
				got += fmt.Sprintf(" %v %dx%d, %d levels, %d bytes", p.Format, p.Width, p.Height, p.Levels, p.Size)
			}
		}
		if got != f.want {
			t.Errorf("%s: got %q, want %q", f.name, got, f.want)
		}
	}
}

func FuzzForeignHeader(f *testing.F) {
	for _, file := range foreignFiles {
		f.Add([]byte(file.head))
	}
	f.Fuzz(func(t *testing.T, head []byte) {
		for _, kind := range foreignKinds {
			if p, ok := kind.part("a", head); ok && p.Size == 0 {
				t.Errorf("%+v has no size", p.TextureDesc)
			}
		}
	})
}

func TestAVariantThatTheLoaderLacksIsUnread(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, fixture.Triangle()))
	const bitsPerTexel, runLength = 8, 1
	rle := "BM" + words(little, 2000, 0, 1078, 40, 4, 4, 1|bitsPerTexel<<16, runLength, 0, 0, 0, 0, 0) + string(make([]byte, 2000))
	must(t, os.WriteFile(filepath.Join(dir, "icon.bmp"), []byte(rle), 0o644))
	profile, err := budget.LoadProfile("steam-deck")
	must(t, err)
	if unread := judgeFolder(t, dir, profile).Unread; len(unread) != 1 || unread[0].Kind != "BMP" {
		t.Errorf("unread: %+v", unread)
	}
}
