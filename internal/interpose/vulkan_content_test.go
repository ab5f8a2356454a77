//go:build linux

package interpose_test

import (
	"bytes"
	"image/color"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/report"
)

const pictureBytes = 64 * 64 * 4 // of vkcontent's images and buffers

// leaking runs a step of vkcontent without validation, which would tell of its leaks.
func (b build) leaking(t *testing.T, step string) *report.Snapshot {
	t.Helper()
	need(t, "vulkaninfo")
	return b.watch(t, interpose.Options{}, fixture(t, "vkcontent", "-lvulkan"), step).ok(t)
}

// valid runs one that must leak nothing, and of which validation must have nothing to say.
func (b build) valid(t *testing.T, step string) *report.Snapshot {
	t.Helper()
	need(t, "vulkaninfo")
	o := b.watch(t, interpose.Options{Env: []string{validation}, Thumbnails: true}, fixture(t, "vkcontent", "-lvulkan"), step)
	s := o.ok(t)
	if o.stdout+o.stderr != "" || len(s.Leaks)+len(s.Run.AliveAtExit)+len(s.Findings) > 0 {
		t.Errorf("%s%s%s", o.stdout, o.stderr, text(t, s))
	}
	return s
}

func rowOf(t *testing.T, s *report.Snapshot, name string) report.Resource {
	t.Helper()
	i := slices.IndexFunc(s.Resources, func(r report.Resource) bool { return r.Name == name })
	if i < 0 {
		t.Fatalf("there is no %q in\n%s", name, text(t, s))
	}
	return s.Resources[i]
}

func notChecked(s *report.Snapshot, words string) int {
	for _, u := range s.Run.NotChecked {
		if strings.Contains(u.What, words) {
			return u.Count
		}
	}
	return -1
}

func TestVulkanDuplicatesHoweverTheyAreStaged(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		s := b.valid(t, "alike")
		var got []string
		for _, d := range s.Duplicates {
			got = append(got, string(d.Kind)+": "+strings.Join(slices.Sorted(slices.Values(d.Names)), ", "))
		}
		want := []string{
			"content: a packed, a padded, a second form", "content: b copied, b inline, b second form, b secondary", "content: c packed, c padded",
			"content: d at once, d by layer", "content: e mipmapped, e mipmapped too",
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		if want := uint64(15*pictureBytes + 2*pictureBytes/8); s.Transfers.Uploaded != want {
			t.Errorf("%d bytes were uploaded, want %d", s.Transfers.Uploaded, want)
		}
	})
}

func TestVulkanWhatTheGPUMayWriteIsNoDuplicate(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		s := b.valid(t, "unlike")
		if len(s.Duplicates) > 0 || notChecked(s, "may write") != 6 || notChecked(s, "on the device") != 10 || notChecked(s, "share their memory") != 2 ||
			!strings.Contains(text(t, s), "Not checked\n") {
			t.Error(text(t, s))
		}
	})
	if s := plain.valid(t, "late"); len(s.Duplicates) > 0 || notChecked(s, "staged after") != 2 {
		t.Error(text(t, s))
	}
}

func TestVulkanReuploadsOfAResubmittedCommandBuffer(t *testing.T) {
	s := plain.valid(t, "again")
	if d := s.Duplicates; len(d) != 1 || d[0].Kind != report.Reupload || d[0].Names[0] != "same" || d[0].Copies != 5 || d[0].Bytes != pictureBytes ||
		markAt(t, d[0].Stack) != "again" || s.Transfers.Uploaded != 9*pictureBytes || s.Transfers.Redundant != 4*pictureBytes {
		t.Error(text(t, s))
	}
}

func TestVulkanReadBack(t *testing.T) {
	s := plain.valid(t, "fetch")
	if s.Transfers.ReadBack != pictureBytes+4096 || s.Transfers.Uploaded != 0 || rowOf(t, s, "picture").ReadBack != pictureBytes {
		t.Error(text(t, s))
	}
}

func TestVulkanUsageLastUseAndThumbnail(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		s := b.valid(t, "use")
		for name, want := range map[string]report.Life{
			"bound texture": {Usage: []string{"sampled", "copy source", "copy target"}, LastUsed: 1},
			"idle texture":  {Usage: []string{"sampled", "copy source", "copy target"}},
			"bound buffer":  {Usage: []string{"vertex", "copy target"}, LastUsed: 1},
			"idle buffer":   {Usage: []string{"vertex", "copy target"}},
		} {
			if got := rowOf(t, s, name).Life; !slices.Equal(got.Usage, want.Usage) || got.Made != 1 || got.LastUsed != want.LastUsed {
				t.Errorf("%s: %+v", name, got)
			}
		}
		picture, err := png.Decode(bytes.NewReader(rowOf(t, s, "bound texture").Life.Thumbnail))
		check(t, err)
		above, below := color.NRGBAModel.Convert(picture.At(5, 31)), color.NRGBAModel.Convert(picture.At(5, 32))
		if above != (color.NRGBA{255, 0, 0, 255}) || below != (color.NRGBA{0, 0, 255, 255}) {
			t.Errorf("the thumbnail is %v above and %v below", above, below)
		}
	})
}

func TestVulkanUseThroughTemplatesCopiesAndPushes(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		s := b.valid(t, "describe")
		for _, name := range []string{
			"by template", "copied", "pushed first", "pushed second", "pushed by template first", "pushed by template second",
			"idle gap", "idle replaced", "idle in another set",
		} {
			if frame := rowOf(t, s, name).Life.LastUsed; (frame == 0) != strings.HasPrefix(name, "idle") {
				t.Errorf("%q was last used in frame %d", name, frame)
			}
		}
	})
}

func TestVulkanImagesThatAreOnlyPartlyAlike(t *testing.T) {
	if s := plain.valid(t, "partly"); len(s.Duplicates) > 0 || s.Transfers.Redundant > 0 {
		t.Errorf("%d bytes are redundant\n%s", s.Transfers.Redundant, text(t, s))
	}
}

func TestVulkanALeakKeepsItsSizeWhenItsMemoryIsFreed(t *testing.T) {
	s := plain.leaking(t, "orphan")
	if l := marks(t, s.Leaks)["orphan"]; len(s.Leaks) != 1 || l.Bytes != 12*mib || !strings.Contains(text(t, s), "1 leak, 12.0 MiB never released") {
		t.Error(text(t, s))
	}
}

func TestVulkanAliasedBytesAreBoundOnce(t *testing.T) {
	if s := plain.valid(t, "alias"); rowOf(t, s, "shared").Bytes != 48*mib {
		t.Error(text(t, s))
	}
}

func TestVulkanSparseBinds(t *testing.T) {
	realdriver.On(t, "navi21", func(t *testing.T) {
		s := plain.valid(t, "sparse")
		const tiles = 5 * 64 << 10
		for name, want := range map[string]uint64{"bytes": 3 * mib, "tiles": tiles, "pages": 13*mib - tiles} {
			if got := rowOf(t, s, name).Bytes; got != want {
				t.Errorf("%s has %d bytes, want %d", name, got, want)
			}
		}
	})
}

func TestVulkanSmallObjectsLeakAtTheirLines(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		s := b.leaking(t, "small")
		got := map[string]int{}
		for mark, l := range marks(t, s.Leaks) {
			if got[mark] = l.Count; string(l.Kind) != mark {
				t.Errorf("the %s is called a %s", mark, l.Kind)
			}
		}
		want := map[string]int{"descriptor pool": 100, "query pool": 1, "command pool": 1, "image view": 1, "pipeline": 2, "sampler": 3}
		if out := text(t, s); !maps.Equal(got, want) || !slices.Contains(s.Run.Objects, report.ObjectCount{Kind: "sampler", Made: 5, Destroyed: 2, Peak: 5}) ||
			!strings.Contains(out, "  100 descriptor pools: ") || !strings.Contains(out, "  1 image view: window\n") || strings.Contains(out, "No leaks") {
			t.Error(out)
		}
	})
}
