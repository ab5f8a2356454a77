//go:build linux && cgo

package examples

import (
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func TestMinimalReportsItsLeak(t *testing.T) {
	testenv.Heavy(t)
	needVulkan(t)
	out, status := run(t, "minimal")
	if status != 0 || !strings.Contains(out, "hero") || !strings.Contains(out, "main.go:24") {
		t.Errorf("exit status %d, and want the texture's name and line in:\n%s", status, out)
	}
}

func TestViewersDrawAlike(t *testing.T) {
	testenv.Heavy(t)
	needViewers(t)
	t.Run("tiles", func(t *testing.T) { compareViewers(t, writeFixture(t)) })
	for _, name := range []string{"LightsPunctualLamp/LightsPunctualLamp.gltf", "Fox/Fox.glb"} {
		t.Run(filepath.Dir(name), func(t *testing.T) { compareViewers(t, testenv.Corpus(t, "scenes", name)) })
	}
}

func compareViewers(t *testing.T, scene string) {
	comparePictures(t, screenshot(t, "viewer-gl", scene), screenshot(t, "viewer-vk", scene))
}

func comparePictures(t *testing.T, first, second image.Image) {
	const width, height = 400, 300
	if want := image.Rect(0, 0, width, height); first.Bounds() != want || second.Bounds() != want {
		t.Fatalf("the pictures are %v and %v, want %v", first.Bounds(), second.Bounds(), want)
	}
	background := colorAt(first, 0, 0)
	var covered, unlike int
	colors := map[rgb]bool{}
	for i := range width * height {
		a, b := colorAt(first, i%width, i/width), colorAt(second, i%width, i/width)
		colors[a] = true
		if a != background {
			covered++
		}
		if a.distance(b) > 8 {
			unlike++
		}
	}
	t.Logf("the scene covers %d pixels in %d colours, and %d differ", covered, len(colors), unlike)
	if covered < width*height/50 || len(colors) < 50 {
		t.Error("the picture is nearly blank")
	}
	if unlike > covered/50 {
		t.Error("the pictures differ")
	}
}

func screenshot(t *testing.T, program string, args ...string) image.Image {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.png")
	out, status := run(t, program, append([]string{"--validate", "--frames", "3", "--size", "400x300", "--overlay=false", "--screenshot", path}, args...)...)
	if status != 0 || !strings.HasSuffix(out, "No leaks.\nValidation messages: 0.\n") {
		t.Fatalf("%s: exit status %d:\n%s", program, status, out)
	}
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	must(t, err)
	return picture
}

func TestGLViewerRunsOnVersion33(t *testing.T) {
	testenv.Heavy(t)
	needViewers(t)
	t.Setenv("MESA_GL_VERSION_OVERRIDE", "3.3")
	t.Setenv("MESA_GLSL_VERSION_OVERRIDE", "330")
	t.Setenv("MESA_EXTENSION_OVERRIDE", "-GL_ARB_buffer_storage -GL_ARB_direct_state_access")
	compareViewers(t, writeFixture(t))
}

func TestAMessageFailsTheRun(t *testing.T) {
	needViewers(t)
	// These checks warn of things that are allowed, such as turning on debug extensions.
	t.Setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT")
	out, status := run(t, "viewer-vk", "--validate", "--frames", "1", "--size", "64x64", writeFixture(t))
	if status != 1 || !strings.Contains(out, "validation: ") || !strings.Contains(out, "No leaks.") {
		t.Errorf("exit status %d:\n%s", status, out)
	}
}

func TestViewersRefuseBadInput(t *testing.T) {
	needViewers(t)
	scene := writeFixture(t)
	tiny := filepath.Join(t.TempDir(), "tiny.toml")
	must(t, os.WriteFile(tiny, []byte("name = \"tiny\"\n[vram]\nlimit = \"16 MiB\"\n"), 0o666))
	for _, program := range []string{"viewer-gl", "viewer-vk"} {
		expect := func(t *testing.T, wantStatus int, want string, args ...string) {
			t.Helper()
			out, status := run(t, program, append(args, "--validate", "--frames", "1")...)
			if status != wantStatus || !strings.Contains(out, want) || strings.Contains(out, "validation:") || strings.Contains(out, "No leaks.") {
				t.Errorf("%s %q: exit status %d, want %d and %q in:\n%s", program, args, status, wantStatus, want, out)
			}
		}
		expect(t, 2, "SCENE is missing")
		expect(t, 2, "such as 1280x720", "--size", "0x4", scene)
		expect(t, 2, "steam-deck", "--profile", "steam-dek", scene)
		expect(t, 2, "absent.gltf", "absent.gltf")
		expect(t, 1, `budget "vram" of profile "tiny"`, "--profile", tiny, scene)
		t.Run(program+" without a display", func(t *testing.T) {
			t.Setenv("DISPLAY", "")
			expect(t, 2, "no display", scene)
		})
	}
}
