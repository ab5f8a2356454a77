package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkGLCrowd gives the peak memory of `run` with 100,000 live objects, and how much more that is than with a dozen.
func BenchmarkGLCrowd(b *testing.B) {
	scenes := filepath.Join(b.TempDir(), "glscene")
	if out, err := exec.Command("gcc", "-g", "-o", scenes, "../../internal/interpose/testdata/glscene.c", "-lGL", "-lEGL").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	_, _, few := apart(b, 0, "run", "--", scenes, "lives")
	var most float64
	for b.Loop() {
		shown, _, peak := apart(b, 0, "run", "--", scenes, "crowd")
		if most = max(most, peak); !strings.Contains(shown, "in 100002 resources") {
			b.Fatalf("the report lacks the objects:\n%s", shown)
		}
	}
	b.ReportMetric(most*mbPerMiB, "peak-MB")
	b.ReportMetric((most-few)*mbPerMiB, "objects-MB")
}
