package basis

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/reference"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

// inReference returns the format of the reference's to compare with, or zero.
// three.js builds it without EAC for ETC1S, so there BC4 and BC5 set the bar.
func inReference(to pixel.Format) pixel.Format {
	switch to {
	case pixel.R8, pixel.RG8:
		return 0
	case pixel.EACR11:
		return pixel.BC4
	case pixel.EACRG11:
		return pixel.BC5
	}
	return to
}

// compare leaves the other targets of UASTC to that package's tests.
func compare(t *testing.T, s sample, all bool) {
	// The reference leaves channels where they are stored, but for those of BC5, which it takes from red and alpha.
	s.GreenInAlpha = false
	formats := []pixel.Format{pixel.RGBA8}
	if all = all && !s.UASTC; all {
		formats = append(formats, pixel.BC1, pixel.BC3, pixel.BC4, pixel.BC5, pixel.BC7, pixel.ASTC4x4, pixel.ETC2RGB8, pixel.ETC2RGBA8)
	}
	made := reference.Basis{File: s.data}.TranscodeEach(t, formats...)
	texels, want := s.transcode(t, pixel.RGBA8), made[pixel.RGBA8]
	if s.Depth > 1 {
		want = want[:len(texels)]
	}
	if !bytes.Equal(texels, want) {
		t.Fatal("RGBA8 differs from the reference's")
	}
	if !all {
		return
	}
	for _, to := range targets[1:] {
		theirs, want := inReference(to.format), texels
		if s.GreenInAlpha = to.channels == 2; theirs == 0 || s.GreenInAlpha && s.slices() == 1 {
			continue
		}
		if s.GreenInAlpha {
			want = s.transcode(t, pixel.RGBA8)
		}
		got := psnr(s.texels(t, s.transcode(t, to.format), to.format), want, to.channels)
		bar := psnr(s.texels(t, made[theirs], theirs), want, to.channels)
		if t.Logf("%s: %v has %.2f dB, and the reference's %v %.2f", s.name, to.format, got, theirs, bar); got < bar-0.5 {
			t.Errorf("%v falls short", to.format)
		}
	}
}

func TestFixturesMatchTheReference(t *testing.T) {
	compare(t, open(t, "testdata/large.ktx2"), false)
	eachFixture(t, func(t *testing.T, s sample) {
		t.Parallel()
		compare(t, s, true)
	})
}

const lamp = "scenes/StainedGlassLamp/StainedGlassLamp_"

var everyTarget = flag.Bool("every-target", false, "compare large files too in every target")

func TestCorpusMatchesTheReference(t *testing.T) {
	reference.Node(t, nil, "--version") // skips before the corpus is transcoded
	for _, pattern := range []string{"basis/*.basis", "basis/*.ktx2", "textures/*basis.ktx2", "textures/*uastc*.ktx2", lamp + "*_emissive.ktx2", lamp + "*_basecolor*.ktx2"} {
		paths, _ := filepath.Glob(testenv.Corpus(t, pattern))
		if len(paths) == 0 {
			t.Errorf("the corpus has no %s", pattern)
		}
		for _, path := range paths {
			s := open(t, path)
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				compare(t, s, s.Width < 512 || strings.HasSuffix(s.name, "grill_emissive.ktx2") || *everyTarget)
			})
		}
	}
}

// BenchmarkETC1S times the best pass over a whole file, with its codebook, on one thread here and in the reference, and on all.
func BenchmarkETC1S(b *testing.B) {
	for _, path := range []string{"textures/color_grid_basis.ktx2", lamp + "base_basecolor.ktx2", lamp + "grill_basecolor-alpha.ktx2"} {
		s := open(b, testenv.Corpus(b, path))
		for _, to := range targets {
			if inReference(to.format) != to.format || to.channels == 2 && s.slices() == 1 {
				continue
			}
			b.Run(strings.TrimPrefix(s.name, "StainedGlassLamp_")+"/"+to.format.String(), func(b *testing.B) {
				s.GreenInAlpha = to.channels == 2
				content := s.room(to.format)
				pass := func(workers int) time.Duration {
					start := time.Now()
					if err := s.read(content, 0, to.format, workers); err != nil {
						b.Fatal(err)
					}
					return time.Since(start)
				}
				var one, all []time.Duration
				for b.Loop() {
					one, all = append(one, pass(1)), append(all, pass(runtime.GOMAXPROCS(0)))
				}
				best := slices.Min(one).Seconds()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(len(s.room(pixel.R8)))/1e6/best, "Mtexel/s")
				b.ReportMetric(best/slices.Min(all).Seconds(), "×all-workers")
				if os.Getenv("RESMGR_NPM") != "" {
					b.ReportMetric(reference.Basis{File: s.data, To: to.format}.Time(b, 20).Seconds()/best, "×reference")
				}
			})
		}
	}
}
