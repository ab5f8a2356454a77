//go:build linux && (amd64 || arm64)

package interpose_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/resmgr/resmgr/internal/interpose"
)

// BenchmarkDraws gives what the interposers add to a frame that is nothing but binds and small draws. A clock would take
// longer than they do for each, so this compares frames in which the driver has no work, with them and without.
func BenchmarkDraws(b *testing.B) {
	b.Run("opengl", func(b *testing.B) { benchmarkDraws(b, glScenes(b)) })
	b.Run("vulkan", func(b *testing.B) { benchmarkDraws(b, fixture(b, "vkcontent", "-lvulkan")) })
}

func benchmarkDraws(b *testing.B, program string) {
	var frame, added float64
	for b.Loop() {
		cmd := exec.Command(program, "draws")
		cmd.Env = append(os.Environ(), llvmpipe...)
		alone, err := cmd.Output()
		check(b, err)
		watched := plain.watch(b, interpose.Options{Env: llvmpipe}, cmd.Args...)
		watched.ok(b)
		var busy, idle, watchedBusy, watchedIdle float64
		_, err = fmt.Sscan(string(alone)+watched.stdout, &busy, &idle, &watchedBusy, &watchedIdle)
		check(b, err)
		frame, added = frame+busy, added+watchedIdle-idle
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(frame/float64(b.N), "µs/frame")
	b.ReportMetric(added/float64(b.N), "own-µs/frame")
	b.ReportMetric(100*added/frame, "%-of-frame")
}
