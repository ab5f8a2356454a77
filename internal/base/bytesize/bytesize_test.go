package bytesize

import (
	"math"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for in, want := range map[string]uint64{
		"1": 1, "010": 10, "010.5k": 10752, "12 bytes": 12, "1_000": 1000, "1,048,576": 1 << 20, "1,024.5 KiB": 1049088,
		"512m": 512 << 20, " 512 MiB ": 512 << 20, "512\u00a0mib": 512 << 20, "512Mi": 512 << 20, "1k": 1024, "1kB": 1000,
		"1.5GB": 1_500_000_000, "1,5 GiB": 3 << 29, "0,125g": 1 << 27, ".5G": 1 << 29, "1.1 KiB": 1126,
		"4.35 GB": 4_350_000_000, "4294967552": 1<<32 + 256, "15 EiB": 15 << 60, "18446744073709551615": math.MaxUint64,
	} {
		if got, err := Parse(in); got != want || err != nil {
			t.Errorf("%q: got %d, %v; want %d", in, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for want, inputs := range map[string][]string{
		"is zero":         {"0", "0 GiB", "0.0001k"},
		"is negative":     {"-1", "-2 GiB"},
		"is ambiguous":    {"1,500 MB", "1,024"},
		"add a unit":      {"1.5", "2.0", "1,5", "0.5 B"},
		"unknown unit":    {"5 Mbit", "3 gigs"},
		"64 bits":         {"16 EiB", "18446744073709551616"},
		"is not a number": {"", "GiB", "1e9", "0x10", "1.2.3g", "1 000 MB", "50%", "1/2 g", "1.000,5 MB", "_1"},
	} {
		for _, in := range inputs {
			if got, err := Parse(in); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %d, %v; want %q", in, got, err, want)
			}
		}
	}
}

func TestFormat(t *testing.T) {
	for n, want := range map[uint64]string{0: "0 B", 1023: "1023 B", 1536: "1.5 KiB", 1<<20 - 1: "1.0 MiB", 5 << 30: "5.0 GiB", math.MaxUint64: "16.0 EiB"} {
		if got := Format(n); got != want {
			t.Errorf("%d: got %q, want %q", n, got, want)
		}
	}
}
