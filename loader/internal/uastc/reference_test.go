package uastc

import (
	"bytes"
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/reference"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

func (im image) job(to pixel.Format) reference.Basis {
	return reference.Basis{File: fixture.UASTC(uint32(im.width), uint32(im.height), im.blocks), To: to}
}

// corpusImage returns the first level of a KTX2 file that has Zstandard supercompression.
func corpusImage(tb testing.TB, path ...string) image {
	file, err := os.ReadFile(testenv.Corpus(tb, path...))
	if err != nil {
		tb.Fatal(err)
	}
	field := func(at int) int { return int(binary.LittleEndian.Uint32(file[at:])) }
	data, err := zstd.DecodeTo(nil, file[field(80):][:field(88)])
	if err != nil {
		tb.Fatal(err)
	}
	return image{strings.TrimSuffix(path[len(path)-1], ".ktx2"), field(20), field(24), data}
}

func corpusImages(tb testing.TB) []image {
	images := []image{corpusImage(tb, "textures", "color_grid_uastc_zstd.ktx2")}
	for _, name := range []string{"glass_basecolor-alpha", "grill_normal", "base_occlusion-rough-metal"} {
		im := corpusImage(tb, "scenes", "StainedGlassLamp", "StainedGlassLamp_"+name+".ktx2")
		im.name = name
		images = append(images, im)
	}
	return images
}

// compare checks each of some equal bands of the image, in every target.
func compare(t *testing.T, im image, bands int) {
	rgba := im.transcode(t, pixel.RGBA8, redAndAlpha)
	for _, c := range compared {
		got, want := im.transcode(t, c.format, redAndAlpha), im.job(c.format).Transcode(t)
		band := image{width: im.width, height: im.height / bands}
		for i := range bands {
			part := func(all []byte) []byte { return all[i*len(all)/bands : (i+1)*len(all)/bands] }
			if c.format == pixel.RGBA8 || c.format == pixel.ASTC4x4 {
				if !bytes.Equal(part(got), part(want)) {
					t.Errorf("%s, band %d: %v differs from the reference's", im.name, i, c.format)
				}
				continue
			}
			ours := psnr(band.decode(t, part(got), c.format), part(rgba), c.channels)
			theirs := psnr(band.decode(t, part(want), c.format), part(rgba), c.channels)
			report := t.Logf
			if ours < theirs-0.5 {
				report = t.Errorf
			}
			report("%s, band %d: %v has %.2f dB, and the reference's %.2f", im.name, i, c.format, ours, theirs)
		}
	}
}

func TestEveryModeMatchesTheReference(t *testing.T) {
	im := randomImage(96, everyMode()...)
	im.name = "a mode to a band"
	compare(t, im, len(everyMode()))
}

func TestCorpusMatchesTheReference(t *testing.T) {
	// Blocks are independent, so a sample of each file makes a band of one image.
	const side, count = 256, 256 * 256 / 16
	images := corpusImages(t)
	sample := image{name: "a file to a band", width: side, height: side * len(images)}
	for _, im := range images {
		step := len(im.blocks)/blockBytes/count - 1
		for i := range count {
			sample.blocks = append(sample.blocks, im.blocks[i*step*blockBytes:][:blockBytes]...)
		}
	}
	compare(t, sample, len(images))
}

// BenchmarkTranscode times the best pass over each image, on one thread, here and in the reference.
func BenchmarkTranscode(b *testing.B) {
	run := func(b *testing.B, im image) {
		for _, c := range compared {
			b.Run(c.format.String(), func(b *testing.B) {
				out, best := im.room(c.format), time.Hour
				for b.Loop() {
					start := time.Now()
					if err := Transcode(out, c.format, im.blocks, im.width, im.height, redAndAlpha); err != nil {
						b.Fatal(err)
					}
					best = min(best, time.Since(start))
				}
				b.ReportMetric(float64(im.width*im.height)/1e6/best.Seconds(), "Mtexel/s")
				if os.Getenv("RESMGR_NPM") != "" {
					b.ReportMetric(float64(im.job(c.format).Time(b, 8))/float64(best), "×reference")
				}
			})
		}
	}
	b.Run("random", func(b *testing.B) { run(b, randomImage(192, everyMode()...)) })
	b.Run("corpus", func(b *testing.B) {
		for _, im := range corpusImages(b) {
			b.Run(im.name, func(b *testing.B) { run(b, im) })
		}
	})
}
