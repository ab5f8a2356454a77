package uastc

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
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

// corpusImages returns the first level of each UASTC file that matches a pattern.
func corpusImages(tb testing.TB, patterns ...string) (images []image) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(testenv.Corpus(tb, pattern))
		for _, path := range paths {
			file, err := os.ReadFile(path)
			if err != nil {
				tb.Fatal(err)
			}
			field := func(at int) int { return int(binary.LittleEndian.Uint32(file[at:])) }
			const uastcModel, zstdScheme = 166, 2
			if file[field(48)+12] != uastcModel {
				continue
			}
			data := file[field(80):][:field(88)]
			if field(44) == zstdScheme {
				if data, err = zstd.DecodeTo(nil, data); err != nil {
					tb.Fatal(err)
				}
			}
			images = append(images, image{strings.TrimSuffix(filepath.Base(path), ".ktx2"), field(20), field(24), data})
		}
	}
	if len(images) == 0 {
		tb.Fatalf("the corpus has no UASTC in %v", patterns)
	}
	return images
}

// compare checks images of one size in every target. The reference gets them as one, since it is slow to start.
func compare(t *testing.T, images []image) {
	all := image{width: images[0].width}
	for _, im := range images {
		all.height += im.height
		all.blocks = append(all.blocks, im.blocks...)
	}
	for _, c := range compared {
		rest := all.job(c.format).Transcode(t)
		for _, im := range images {
			got := im.transcode(t, c.format, redAndAlpha)
			want := rest[:len(got)]
			rest = rest[len(got):]
			if c.format == pixel.RGBA8 || c.format == pixel.ASTC4x4 {
				if !bytes.Equal(got, want) {
					t.Errorf("%s: %v differs from the reference's", im.name, c.format)
				}
				continue
			}
			rgba := im.transcode(t, pixel.RGBA8, redAndAlpha)
			ours, theirs := psnr(im.decode(t, got, c.format), rgba, c.channels), psnr(im.decode(t, want, c.format), rgba, c.channels)
			report := t.Logf
			if ours < theirs-0.5 {
				report = t.Errorf
			}
			report("%s: %v has %.2f dB, and the reference's %.2f", im.name, c.format, ours, theirs)
		}
	}
}

func TestEveryModeMatchesTheReference(t *testing.T) {
	var images []image
	for _, index := range everyMode() {
		images = append(images, randomImage(96, index))
	}
	compare(t, images)
}

func TestCorpusMatchesTheReference(t *testing.T) {
	// Blocks are independent, so a sample of a file's is an image too.
	const side = 192
	random := rand.New(rand.NewPCG(19, 0))
	var samples []image
	for _, im := range corpusImages(t, "textures/*uastc*.ktx2", "basis/*uastc*.ktx2", "scenes/StainedGlassLamp/*.ktx2") {
		sample := image{im.name, side, side, nil}
		for range side * side / 16 {
			sample.blocks = append(sample.blocks, im.blocks[random.IntN(len(im.blocks)/blockBytes)*blockBytes:][:blockBytes]...)
		}
		samples = append(samples, sample)
	}
	compare(t, samples)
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
				b.ReportMetric(float64(im.job(c.format).Time(b, 8))/float64(best), "×reference")
			})
		}
	}
	b.Run("random", func(b *testing.B) { run(b, randomImage(192, everyMode()...)) })
	b.Run("corpus", func(b *testing.B) {
		for _, im := range corpusImages(b, "textures/color_grid_uastc*.ktx2", "scenes/*/*glass_basecolor-alpha.ktx2", "scenes/*/*grill_normal.ktx2", "scenes/*/*base_occlusion*.ktx2") {
			b.Run(im.name, func(b *testing.B) { run(b, im) })
		}
	})
}
