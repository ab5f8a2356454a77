//go:build linux

package interpose_test

import (
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/interpose"
)

// BenchmarkOverhead gives the time spent inside the interposers, setting up included, as a part of the
// time from the program's first frame to its last.
func BenchmarkOverhead(b *testing.B) {
	for name, line := range map[string]string{
		"vkcube":          "vkcube --c 1000 --present_mode 0",
		"glmark2":         "glmark2 -s 200x200 -b texture:duration=0.5 -b buffer:duration=0.5",
		"glmark2-subdata": "glmark2 -s 200x200 -b buffer:duration=1:update-method=subdata",
	} {
		b.Run(name, func(b *testing.B) {
			command := strings.Fields(line)
			need(b, command[0])
			var own, drawing, frames float64
			for b.Loop() {
				o := timed.watch(b, interpose.Options{Env: []string{display(b)}}, command...)
				s := o.ok(b)
				var first, last uint64
				for _, sample := range s.Timeline {
					if sample.Frame > 0 && first == 0 {
						first = sample.Micros
					}
					if sample.Frame < s.Frame {
						last = sample.Micros
					}
				}
				own, drawing, frames = own+float64(o.OwnTime.Microseconds()), drawing+float64(last-first), frames+float64(s.Frame)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(drawing/frames, "µs/frame")
			b.ReportMetric(own/frames, "own-µs/frame")
			b.ReportMetric(100*own/drawing, "%-of-frame")
		})
	}
}
