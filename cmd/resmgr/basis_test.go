package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func TestCorpusBasisVerifiesOnVulkan(t *testing.T) {
	needVulkan(t)
	t.Parallel()
	_, stderr := resmgr(t, 0, "check", testenv.Corpus(t, "basis"), "--device", "vulkan", "--verify", "--validate", "--format", "json")
	for _, want := range []string{"compared 7 textures", "all match.", "Validation gave 0 messages."} {
		if !strings.Contains(stderr, want) {
			t.Errorf("no %q in\n%s", want, stderr)
		}
	}
}

// A verified file was loaded under the name that was counted, so both have taken the same image.
func TestBasisWithAFallbackIsCountedAsItLoads(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"rgb.ktx2": "KTX2", "hdr.ktx2": "PNG"} {
		data, err := os.ReadFile(filepath.Join(testenv.Root(), "loader", "internal", "basis", "testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		files := fixture.Triangle(`"source":0,`, `"source":0,"extensions":{"KHR_texture_basisu":{"source":2}},`, `"bumps"}`, `"bumps"},{"uri":"better.ktx2"}`)
		files["better.ktx2"] = &fstest.MapFile{Data: data}
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		stdout, _ := resmgr(t, 0, "check", filepath.Join(dir, "scene.gltf"), "--verify", "--format", "json")
		found := false
		for _, f := range readReport(t, stdout).Files {
			if strings.HasSuffix(f.Format, "SRGB") || strings.HasSuffix(f.Format, "SRGB_BLOCK") {
				if found = true; f.Container != want || !f.Verified {
					t.Errorf("with %s, the colour is %+v", name, f)
				}
			}
		}
		if !found {
			t.Errorf("with %s, no colour is counted", name)
		}
	}
}
