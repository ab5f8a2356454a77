//go:build linux && (amd64 || arm64)

package interpose_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/interpose"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/report"
)

func glScenes(tb testing.TB) string { return glFixture(tb, "glscene", "LINKED", "-lGL", "-lEGL") }

func (b build) glScene(t *testing.T, opt interpose.Options, scene string) outcome {
	t.Helper()
	opt.Env = llvmpipe
	return b.watch(t, opt, append([]string{glScenes(t)}, strings.Fields(scene)...)...)
}

func resourceNamed(t *testing.T, all []report.Resource, name string) report.Resource {
	t.Helper()
	i := slices.IndexFunc(all, func(r report.Resource) bool { return r.Name == name })
	if i < 0 {
		t.Fatalf("%q is not among %+v", name, all)
	}
	return all[i]
}

func TestGLLevelsAndSamplesAreTheDrivers(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		for scene, objects := range map[string]int{"levels": 7, "es levels": 4, "samples": 8, "es samples": 4} {
			o := b.glScene(t, interpose.Options{}, scene)
			var got []string
			for _, r := range o.ok(t).Resources {
				got = append(got, fmt.Sprintln(r.Name, r.Bytes))
			}
			if slices.Sort(got); len(got) != objects || !slices.Equal(got, slices.Sorted(strings.Lines(o.stdout))) {
				t.Errorf("%s: the report has %q, and the driver\n%s", scene, got, o.stdout)
			}
		}
	})
}

func TestGLEnforceGoesByTheDriversLevelsAndSamples(t *testing.T) {
	for _, scene := range []string{"tight", "es tight"} {
		o := plain.glScene(t, interpose.Options{Enforce: true, Profile: limited(5 << 20)}, scene)
		if s := o.ok(t); o.stdout != "0 505\n" || len(s.Findings) != 1 || s.Findings[0].Bytes != 256*384*4*4 {
			t.Errorf("%s: errors %q, findings %+v", scene, o.stdout, s.Findings)
		}
	}
}

func TestGLRefillAfterInvalidateIsNotRedundant(t *testing.T) {
	s := plain.glScene(t, interpose.Options{}, "invalidate").ok(t)
	var names []string
	for _, d := range s.Duplicates {
		names = append(names, d.Names...)
	}
	if !slices.Equal(names, []string{"texture", "buffer"}) || s.Transfers.Redundant != 4096+2048 {
		t.Errorf("%d bytes are redundant, in %q", s.Transfers.Redundant, names)
	}
}

// traced returns the report of a scene, which its trace must give too.
func (b build) traced(t *testing.T, opt interpose.Options, scene string) *report.Snapshot {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "run.trace"))
	check(t, err)
	opt.Trace = file
	live := b.glScene(t, opt, scene).ok(t)
	check(t, file.Close())
	folded, err := reportfile.Open(file.Name())
	check(t, err)
	var want, got strings.Builder
	check(t, live.WriteJSON(&want))
	check(t, folded.WriteJSON(&got))
	if want.String() != got.String() {
		t.Errorf("the run gave\n%s\nand its trace\n%s", &want, &got)
	}
	return live
}

func TestGLLives(t *testing.T) {
	life := func(usage string, made, lastUsed uint64) *report.Life {
		l := &report.Life{Made: made, LastUsed: lastUsed}
		if usage != "" {
			l.Usage = []string{usage}
		}
		return l
	}
	eachBuild(t, func(t *testing.T, b build) {
		for _, scene := range []string{"lives", "es lives"} {
			s := b.traced(t, interpose.Options{}, scene)
			all := s.Resources
			for _, l := range s.Leaks {
				all = append(all, l.Objects...)
			}
			for name, want := range map[string]*report.Life{
				"intro vertices": life("vertex", 1, 2), "intro indices": life("index", 1, 2), "level vertices": life("vertex", 1, 6),
				"unused": life("", 1, 0), "logo": life("sampled", 1, 3), "bound once": life("sampled", 1, 6), "late": life("sampled", 5, 6),
				"shadow": life("render target", 1, 4), "depth": life("render target", 1, 4), "camera": life("uniform", 1, 6), "scratch": life("vertex", 1, 0),
			} {
				if got := resourceNamed(t, all, name).Life; !reflect.DeepEqual(got, want) {
					t.Errorf("%s: %s has %+v, want %+v", scene, name, got, want)
				}
			}
		}
	})
}

func TestGLThumbnails(t *testing.T) {
	red, blue := color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 0, 255, 255}
	eachBuild(t, func(t *testing.T, b build) {
		s := b.traced(t, interpose.Options{Thumbnails: true}, "pictures")
		for name, painted := range map[string]image.Rectangle{"rows": image.Rect(0, 0, 64, 64), "bc1": image.Rect(0, 0, 64, 64), "atlas": image.Rect(32, 0, 64, 32)} {
			picture, err := png.Decode(bytes.NewReader(resourceNamed(t, s.Resources, name).Life.Thumbnail))
			if err != nil || picture.Bounds().Max != painted.Max {
				t.Fatalf("%s: %v, %v", name, picture, err)
			}
			for i := range painted.Max.X * painted.Max.Y {
				at, want := image.Pt(i%painted.Max.X, i/painted.Max.X), color.NRGBA{}
				if at.In(painted) {
					want = []color.NRGBA{red, blue}[2*at.Y/painted.Max.Y]
				}
				if got := color.NRGBAModel.Convert(picture.At(at.X, at.Y)); got != want {
					t.Fatalf("%s has %v at %v, want %v", name, got, at, want)
				}
			}
		}
		if resourceNamed(t, s.Resources, "blank").Life.Thumbnail != nil {
			t.Error("a texture that was given nothing has a thumbnail")
		}
	})
	for _, r := range plain.glScene(t, interpose.Options{}, "pictures").ok(t).Resources {
		if r.Life.Thumbnail != nil {
			t.Errorf("%s has a thumbnail that was not asked for", r.Name)
		}
	}
}
