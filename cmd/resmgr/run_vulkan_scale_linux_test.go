package main

import (
	"os/exec"
	"path/filepath"
	"testing"
)

const mbPerMiB = 1.048576

// BenchmarkVulkanCrowd gives the peak memory of `run` for a program that leaks 100,000 objects.
func BenchmarkVulkanCrowd(b *testing.B) {
	program := filepath.Join(b.TempDir(), "vkcontent")
	if out, err := exec.Command("gcc", "-g", "-o", program, "../../internal/interpose/testdata/vkcontent.c", "-lvulkan").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, step := range []string{"samplers", "views", "buffers"} {
		b.Run(step, func(b *testing.B) {
			var most float64
			for b.Loop() {
				_, _, peak := apart(b, 1, "run", "--fail-on", "leak", "--", program, step)
				most = max(most, peak)
			}
			b.ReportMetric(most*mbPerMiB, "peak-MB")
		})
	}
}
