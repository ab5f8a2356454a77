package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// BenchmarkRunCrowd gives the peak resident memory of `run` with 100,000 live objects, and how much of that it has with a handful.
func BenchmarkRunCrowd(b *testing.B) {
	compile := func(name string, libraries ...string) string {
		path, source := filepath.Join(b.TempDir(), name), filepath.Join(testenv.Root(), "internal", "interpose", "testdata", name+".c")
		if out, err := exec.Command("gcc", append([]string{"-g", "-o", path, source}, libraries...)...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		return path
	}
	const mbPerMiB = 1.048576
	scenes := compile("glscene", "-lGL", "-lEGL")
	_, _, few := apart(b, 0, "run", "--", scenes, "lives")
	for api, command := range map[string][]string{"opengl": {scenes, "crowd"}, "vulkan": {compile("vkcrowd", "-lvulkan")}} {
		b.Run(api, func(b *testing.B) {
			var most float64
			for b.Loop() {
				shown, _, peak := apart(b, 0, append([]string{"run", "--"}, command...)...)
				if most = max(most, peak); !regexp.MustCompile(`in 100\d\d\d resources`).MatchString(shown) {
					b.Fatalf("the report lacks the objects:\n%s", shown)
				}
			}
			b.ReportMetric(most*mbPerMiB, "peak-MB")
			b.ReportMetric((most-few)*mbPerMiB, "objects-MB")
		})
	}
}
