package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// peakVariable makes this test binary the command, which then prints its status
// in /proc. A child's rusage would not do: it starts at its parent's peak.
const peakVariable = "RESMGR_TEST_PEAK"

func init() {
	if os.Getenv(peakVariable) != "" {
		code := runApart(os.Args[1:])
		status, _ := os.ReadFile("/proc/self/status")
		fmt.Fprintf(os.Stderr, "%s", status)
		os.Exit(code)
	}
}

// apart runs the command in a process of its own.
func apart(tb testing.TB, status int, args ...string) (stderr string, took time.Duration, peakMiB float64) {
	tb.Helper()
	cmd := exec.Command(os.Args[0], args...)
	var out strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), peakVariable+"=1", "GORACE=atexit_sleep_ms=0"), &out
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		tb.Fatalf("%v, want status %d\n%s", err, status, &out)
	}
	took = time.Since(start)
	kib, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(out.String())[1])
	if err != nil {
		tb.Fatal(err)
	}
	stderr, _, _ = strings.Cut(out.String(), "Name:\t")
	return stderr, took, float64(kib) / 1024
}

func TestTinyFileThatClaimsToBeHuge(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.dds")
	if err := os.WriteFile(path, dds(65536, 200-128, ""), 0o600); err != nil {
		t.Fatal(err)
	}
	// The race detector's own memory is measured apart.
	_, _, idle := apart(t, 0, "version")
	stderr, _, peak := apart(t, 2, "check", path, "--verify")
	if !regexp.MustCompile(`error: .*huge\.dds: .*(65,?536|needs 2147483648 bytes)`).MatchString(stderr) || peak > max(50, idle+20) {
		t.Errorf("a peak of %.0f MiB\n%s", peak, stderr)
	}
}

// BenchmarkCheckScale compares 10,000 textures with 1,000. All have one shape and
// differ only at their ends, so every one must be read whole.
func BenchmarkCheckScale(b *testing.B) {
	for ext, file := range map[string]func(seed string) []byte{
		"dds": func(seed string) []byte { return dds(256, 256*256/2, seed) },
		"png": func(seed string) []byte {
			img := image.NewNRGBA(image.Rect(0, 0, 128, 128))
			copy(img.Pix[len(img.Pix)-len(seed):], seed)
			var out bytes.Buffer
			if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, img); err != nil {
				b.Fatal(err)
			}
			return out.Bytes()
		},
	} {
		b.Run(ext, func(b *testing.B) {
			all := b.TempDir()
			for i := range 10_000 {
				path := filepath.Join(all, strconv.Itoa(i/1000), fmt.Sprint(i, ".", ext))
				if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
					b.Fatal(err)
				}
				if err := os.WriteFile(path, file(strconv.Itoa(i)), 0o600); err != nil {
					b.Fatal(err)
				}
			}
			var few, many time.Duration
			var most float64
			for b.Loop() {
				_, small, _ := apart(b, 0, "check", filepath.Join(all, "0"), "--format", "json")
				_, large, peak := apart(b, 0, "check", all, "--format", "json")
				few, many, most = few+small, many+large, max(most, peak)
			}
			b.ReportMetric(many.Seconds()/float64(b.N), "s/10000")
			b.ReportMetric(float64(many)/float64(few), "x-1000")
			b.ReportMetric(most, "peak-MiB")
		})
	}
}
