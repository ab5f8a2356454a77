package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/report"
)

func corpusScene(t *testing.T, name string) string {
	testenv.Heavy(t)
	return testenv.Corpus(t, "scenes", name, name+".gltf")
}

func resmgr(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	if got := run(args, &out, &errOut); got != status {
		t.Fatalf("exit status %d, want %d\n%s\n%s", got, status, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func readReport(t *testing.T, stdout string) *report.Snapshot {
	t.Helper()
	snap, err := report.ReadJSON(strings.NewReader(stdout))
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func TestLampVerifiesOnVulkan(t *testing.T) {
	needVulkan(t)
	verifyLamp(t, "vulkan")
}

func verifyLamp(t *testing.T, api string) {
	lamp := corpusScene(t, "LightsPunctualLamp")
	t.Parallel()
	stdout, stderr := resmgr(t, 0, "check", lamp, "--profile", "steam-deck", "--device", api, "--verify", "--validate", "--format", "json")
	snap := readReport(t, stdout)
	var textures, texels, all uint64
	for _, r := range snap.Resources {
		all += r.ContentBytes
		if r.Kind == report.Texture {
			textures++
			texels += r.ContentBytes
		}
	}
	if textures != 7 || texels != 114_644_300 || snap.Device.API != api || !snap.Fits {
		t.Errorf("%d textures of %d bytes on %s; fits: %v", textures, texels, snap.Device.API, snap.Fits)
	}
	if snap.Transfers.ReadBack < all {
		t.Errorf("read back %d bytes of %d", snap.Transfers.ReadBack, all)
	}
	if !regexp.MustCompile(`compared 7 textures .*all match.\nValidation gave 0 messages.\n$`).MatchString(stderr) {
		t.Error(stderr)
	}
}

func TestLampOverBudget(t *testing.T) {
	lamp := corpusScene(t, "LightsPunctualLamp")
	t.Parallel()
	profile := filepath.Join(t.TempDir(), "tiny.toml")
	if err := os.WriteFile(profile, []byte("name = \"tiny\"\n[vram]\nlimit = \"64 MiB\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	stdout, _ := resmgr(t, 1, "check", lamp, "--profile", profile)
	for _, want := range []string{`DOES NOT FIT\s+budget "vram" is over by \d`, `name\n +21\.\d MiB .* 2048x2048, 12 levels .*material`} {
		if !regexp.MustCompile(want).MatchString(stdout) {
			t.Errorf("no %s in\n%s", want, stdout)
		}
	}
}

func TestCommonNormalMapIsHeldOnce(t *testing.T) {
	a, b := corpusScene(t, "NormalTangentTest"), corpusScene(t, "NormalTangentMirrorTest")
	t.Parallel()
	stdout, _ := resmgr(t, 0, "check", a, b, "--profile", "steam-deck", "--format", "json")
	snap := readReport(t, stdout)
	isNormalMap := func(name string) bool { return strings.Contains(name, "NormalTangentTest_Normal") }
	i := slices.IndexFunc(snap.Duplicates, func(d report.Duplicate) bool { return slices.ContainsFunc(d.Names, isNormalMap) })
	if i < 0 {
		t.Fatalf("the normal map is not among %+v", snap.Duplicates)
	}
	if d := snap.Duplicates[i]; !d.Shared || d.Copies != 1 || len(d.Names) != 2 {
		t.Errorf("got %+v", d)
	}
	held := slices.DeleteFunc(snap.Resources, func(r report.Resource) bool { return !isNormalMap(r.Name) })
	if len(held) != 1 {
		t.Errorf("held as %+v", held)
	}
}
