package symbols

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/resmgr/resmgr/report"
)

func load(t *testing.T, content string) (*Suppressions, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known.supp")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadSuppressions(path)
}

func TestMatch(t *testing.T) {
	names := []string{"", "atlas #2 (ui)"}
	calls := []Call{
		{Frame: report.Frame{Func: "gfx::Sky::load", File: "/src/sky.c", Line: 120}, Module: "/opt/game"},
		{Frame: report.Frame{File: "/lib/libui.so+0x12ab"}, Module: "/lib/libui.so"},
	}
	for pattern, want := range map[string]bool{
		"Sky::load": true, "sky::load": false, "^Sky": false, "^gfx::*::load$": true, "Sky$": false, "gfx*game": false,
		"sky.c:120": true, "sky.c:12": false, "sky.c:12*": true, "*.c:1": false, "sky.c$": true, "s.y.c": false,
		"^/opt/game$": true, "libui.so$": true, "libui.so+0x12ab": true, "libui.so+0x12": false, ":0": false,
		"atlas #2 (ui)": true, "atlas #3": false, "# atlas": false, "  atlas  # on purpose": true,
		"leak:Sky": true, "leak: ^atlas": true, "leak::load": false, "*": true, "": false,
	} {
		s, err := load(t, pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Match(names, calls); got != want {
			t.Errorf("%q: got %v", pattern, got)
		}
	}
	if (*Suppressions)(nil).Match(names, calls) {
		t.Error("nil matches")
	}
}

func TestEncodings(t *testing.T) {
	const crlf = "^café$\r\n\r\n# sea\r\n^sky$\r\n"
	wide := func(order binary.AppendByteOrder, s string) string {
		var data []byte
		for _, u := range utf16.Encode([]rune(s)) {
			data = order.AppendUint16(data, u)
		}
		return string(data)
	}
	for _, content := range []string{
		crlf, "\uFEFF" + crlf, strings.ReplaceAll(crlf, "\n", ""),
		wide(binary.LittleEndian, "\uFEFF"+crlf), wide(binary.BigEndian, "\uFEFF"+crlf),
		wide(binary.LittleEndian, crlf), wide(binary.BigEndian, crlf),
	} {
		s, err := load(t, content)
		if err != nil || !s.Match([]string{"café"}, nil) || !s.Match([]string{"sky"}, nil) || s.Match([]string{"# sea"}, nil) {
			t.Errorf("%q: got %v, %v", content, s, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"\x7fELF\x02\x01\x01\x00\x00":  "known.supp is not text",
		"\x00\x00\x01\x00":             "known.supp is not text",
		"sky\n\nleak:\n":               "known.supp:3: the pattern is empty",
		strings.Repeat("sky\n", 1<<19): "known.supp is larger than 1 MiB",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		if _, err := LoadSuppressions(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
