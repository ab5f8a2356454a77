//go:build linux && cgo

package soak

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const mib = 1 << 20

// A gauge is a figure that must not grow by more than its slack.
type gauge struct {
	name  string
	slack float64
	read  func(*sample) float64
}

var gauges = []gauge{
	{"RSS", 8, func(s *sample) float64 { return float64(s.rss) / mib }},
	{"heap", 1, func(s *sample) float64 { return float64(s.heap) / mib }},
	{"malloc", 3, func(s *sample) float64 { return float64(s.malloc) / mib }},
	{"goroutines", 2, func(s *sample) float64 { return float64(s.goroutines) }},
	{"files", 1, func(s *sample) float64 { return float64(s.files) }},
	{"spill", 2, func(s *sample) float64 { return float64(s.spill) / mib }},
	{"VRAM", 2, func(s *sample) float64 { return float64(s.driver.DeviceBytes) / mib }},
	{"mapped", 1, func(s *sample) float64 { return float64(s.driver.HostBytes) / mib }},
	{"objects", 100, func(s *sample) float64 { return float64(s.driver.LiveObjects) }},
	{"daemon-RSS", 2, func(s *sample) float64 { return float64(s.daemonRSS) / mib }},
	{"daemon-files", 1, func(s *sample) float64 { return float64(s.daemonFiles) }},
}

// ends returns a gauge's medians over the second quarter of the samples and over the last. The first is warm-up.
func (g *gauge) ends(samples []sample) (early, late float64) {
	median := func(samples []sample) float64 {
		var values []float64
		for i := range samples {
			values = append(values, g.read(&samples[i]))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	quarter := len(samples) / 4
	return median(samples[quarter : 2*quarter]), median(samples[len(samples)-quarter:])
}

// growth describes each gauge that is not flat.
func growth(samples []sample) (grown []string) {
	for _, g := range gauges {
		if early, late := g.ends(samples); late > early+g.slack {
			grown = append(grown, fmt.Sprintf("%s grew from %.2f to %.2f, by more than %v", g.name, early, late, g.slack))
		}
	}
	return grown
}

func TestGrowthIsToldFromWarmUpAndNoise(t *testing.T) {
	for name, c := range map[string]struct {
		set  func(s *sample, i int)
		want string
	}{
		"a warm-up":               {func(s *sample, i int) { s.rss = uint64(min(i, 4)) * 50 * mib }, ""},
		"a spike":                 {func(s *sample, i int) { s.rss = uint64(i/19) * 50 * mib }, ""},
		"a byte in four calls":    {func(s *sample, i int) { s.heap = uint64(i) * 125_000 }, "heap"},
		"two bytes in each call":  {func(s *sample, i int) { s.rss = uint64(i) * 1_000_000 }, "RSS"},
		"a late step":             {func(s *sample, i int) { s.daemonRSS = uint64(i/16) * 3 * mib }, "daemon-RSS"},
		"a goroutine in a sample": {func(s *sample, i int) { s.goroutines = i }, "goroutines"},
		"a file in a sample":      {func(s *sample, i int) { s.files = i }, "files"},
		"a block in a sample":     {func(s *sample, i int) { s.driver.DeviceBytes = uint64(i) * 256 << 10 }, "VRAM"},
	} {
		samples := make([]sample, sampleCount)
		for i := range samples {
			c.set(&samples[i], i)
		}
		if got, _, _ := strings.Cut(strings.Join(growth(samples), ""), " "); got != c.want {
			t.Errorf("%s: %q grew, want %q", name, got, c.want)
		}
	}
}
