package loader_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

func TestCorpusAgreesWithItsIndex(t *testing.T) {
	testenv.Heavy(t)
	index := strings.Split(strings.TrimSpace(string(must(os.ReadFile(testenv.Corpus(t, "scenes", "INDEX.tsv"))))), "\n")
	for _, line := range index[1:] {
		row := strings.Split(line, "\t")
		file, required, hashes := row[0], row[6], row[7]
		number := func(column int) int { return must(strconv.Atoi(row[column])) }
		primitives, bufferBytes, images, imageBytes := number(2), number(3), number(4), number(5)
		t.Run(filepath.Dir(file), func(t *testing.T) {
			m := onSim(t)
			if required == "KHR_texture_basisu" { // the index has the size as RGBA8
				m, required = limited(t, resmgr.Options{Profile: budget.Profile{Formats: []pixel.Format{pixel.RGBA8, pixel.RGBA8SRGB}}}), "-"
			}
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

// Each file of each scene is cut in turn.
func TestCorpusScenesCutShort(t *testing.T) {
	testenv.Heavy(t)
	for _, path := range must(filepath.Glob(testenv.Corpus(t, "scenes", "*", "*.gl*"))) {
		m, main, files := onSim(t), filepath.Base(path), fstest.MapFS{}
		for _, e := range must(os.ReadDir(filepath.Dir(path))) {
			if e.Type().IsRegular() {
				files[e.Name()] = &fstest.MapFile{Data: must(os.ReadFile(filepath.Join(filepath.Dir(path), e.Name())))}
			}
		}
		for name, f := range files {
			whole := f.Data
			for i := range 50 {
				f.Data = whole[:len(whole)*i/50]
				if filepath.Ext(name) != ".bin" && !loader.Recognizes(name) {
					continue
				}
				_, err := loader.LoadFS(m, files, main, loader.Options{})
				refused(t, m, err, main)
			}
			f.Data = whole
		}
	}
}

func TestCorpusTexturesReachTheManager(t *testing.T) {
	m, made := onSim(t), 0
	check(t, filepath.WalkDir(testenv.Corpus(t, "textures"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !loader.Recognizes(path) {
			return err
		}
		a, err := loader.Load(m, path, loader.Options{})
		if errors.Is(err, errors.ErrUnsupported) && strings.Contains(err.Error(), "Options.Decoders.") {
			return nil
		} else if err != nil {
			t.Error(err)
			return nil
		}
		made++
		verify(t, m, a)
		return errors.Join(a.Release(), m.Flush())
	}))
	if t.Log(made, "textures"); made == 0 {
		t.Error("none was loaded")
	}
}
