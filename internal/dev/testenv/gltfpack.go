package testenv

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Packed returns the path of what `gltfpack -cc` makes of a scene: quantised geometry in meshopt's streams.
func Packed(tb testing.TB, scene string) string {
	tb.Helper()
	Program(tb, "gltfpack")
	packed := filepath.Join(tb.TempDir(), "packed.glb")
	if out, err := exec.Command("gltfpack", "-cc", "-i", scene, "-o", packed).CombinedOutput(); err != nil {
		tb.Fatalf("gltfpack: %v\n%s", err, out)
	}
	return packed
}
