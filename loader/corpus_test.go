package loader_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/testdev"
	"github.com/resmgr/resmgr/internal/testenv"
	"github.com/resmgr/resmgr/loader"
)

func TestCorpusAgreesWithItsIndex(t *testing.T) {
	index := strings.Split(strings.TrimSpace(string(must(os.ReadFile(testenv.Corpus(t, "scenes", "INDEX.tsv"))))), "\n")
	for _, line := range index[1:] {
		row := strings.Split(line, "\t")
		file, required, hashes := row[0], row[6], row[7]
		number := func(column int) int { return must(strconv.Atoi(row[column])) }
		primitives, bufferBytes, images, imageBytes := number(2), number(3), number(4), number(5)
		t.Run(filepath.Dir(file), func(t *testing.T) {
			m := onSim(t)
			a, err := loader.Load(m, testenv.Corpus(t, "scenes", file), loader.Options{})
			if required != "-" {
				if refused(t, m, err, required, "no fallback"); !errors.Is(err, errors.ErrUnsupported) {
					t.Errorf("%v is not errors.ErrUnsupported", err)
				}
				return
			}
			check(t, err)
			keep(t, a)
			total := 0
			for _, r := range m.Snapshot().Resources {
				if r.Kind == "texture" {
					total += int(r.ContentBytes)
				}
			}
			if len(a.Draws) != primitives || len(a.Textures) != images || total != imageBytes || len(a.Warnings) != 0 {
				t.Errorf("%d draws, %d textures of %d bytes, warnings %q; want %d, %d of %d", len(a.Draws), len(a.Textures), total, a.Warnings, primitives, images, imageBytes)
			}
			// Alignment adds a little.
			if len(a.Buffers) != 1 || int(a.Buffers[0].Size) > bufferBytes+256 {
				t.Errorf("buffers are %+v, want one of at most %d bytes", a.Buffers, bufferBytes)
			}
			for _, path := range a.Files[1:] {
				sum := sha256.Sum256(must(os.ReadFile(path)))
				if loader.Recognizes(path) && !strings.Contains(hashes, fmt.Sprintf("%x", sum[:4])) {
					t.Errorf("%s is not one of the scene's images", path)
				}
			}
		})
	}
}

func TestCorpusOnVulkan(t *testing.T) {
	m := manager(t, testdev.Vulkan(t))
	for _, file := range []string{"Fox/Fox.glb", "SimpleSparseAccessor/SimpleSparseAccessor.gltf", "Box With Spaces/Box With Spaces.gltf"} {
		verify(t, m, keep(t, must(loader.Load(m, testenv.Corpus(t, "scenes", file), loader.Options{}))))
	}
}

// BenchmarkLamp sets a whole load, with mips and upload, beside only decoding
// the same images one after another with the standard library.
func BenchmarkLamp(b *testing.B) {
	path := testenv.Corpus(b, "scenes", "LightsPunctualLamp", "LightsPunctualLamp.gltf")
	m := manager(b, testdev.Vulkan(b))
	var loading, decoding time.Duration
	for b.Loop() {
		start := time.Now()
		a := must(loader.Load(m, path, loader.Options{}))
		check(b, m.WaitIdle())
		loading += time.Since(start)
		check(b, errors.Join(a.Release(), m.WaitIdle()))

		start = time.Now()
		for _, file := range a.Files[1:] {
			if loader.Recognizes(file) {
				_, _, err := image.Decode(bytes.NewReader(must(os.ReadFile(file))))
				check(b, err)
			}
		}
		decoding += time.Since(start)
	}
	b.ReportMetric(loading.Seconds()/decoding.Seconds(), "load/decode")
}
