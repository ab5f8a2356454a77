package budget_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/resmgr/resmgr/budget"
)

const clean = "name = \"tiny\"\n[vram]\nlimit = \"1.5 GiB\"\nat_limit = \"warn\"\n[ram]\nlimit = 4096\n"

func TestSpellingsGiveOneProfile(t *testing.T) {
	want := budget.Profile{Name: "tiny", VRAM: budget.Budget{Limit: 3 << 29, AtLimit: budget.Warn}, RAM: budget.Budget{Limit: 4096}}
	var wide []byte
	for _, u := range utf16.Encode([]rune("\uFEFF" + clean)) {
		wide = binary.LittleEndian.AppendUint16(wide, u)
	}
	for name, in := range map[string]string{
		"clean":        clean,
		"schema":       "schema = 1\n" + clean,
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       string(wide),
		"letter case":  "Name = ' tiny '\n[VRAM]\nLimit = '1536m'\nAt_Limit = 'Warn'\n[Ram]\nLIMIT = 4_096",
		"inline":       "name = 'tiny'\nvram = {limit = '1,5g', at_limit = 'warn'}\nram.limit = '4k'",
	} {
		if got, err := budget.ParseProfile([]byte(in)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBadProfiles(t *testing.T) {
	for in, want := range map[string]string{
		"":                                 "sets no budget",
		"name = 'x'\n[vram]":               "sets no budget",
		"\x89PNG\r\n":                      ":1: not valid TOML",
		"[vram]\nlimit = 64 MiB":           ":2: not valid TOML",
		"[vram]\nlimit = 1\nlimit = 2":     "not valid TOML",
		"[vram]\nlimit = 1\nLimit = 2":     ":3: vram.limit is set twice",
		"\r\n[vram]\r\nlimt = 1":           `:3: unknown key "limt" under [vram]; did you mean "limit"?`,
		"# c\n[vrma]\nlimit = 1":           `:2: unknown key "vrma"; did you mean "vram"?`,
		"vram = {\"limits\" = 1}":          `:1: unknown key "limits"`,
		"textures = 1":                     "choose from schema, name,",
		"limit = 1":                        "belongs under [vram] or [ram]",
		"[vram]\nlimit = 1\nname = 'x'":    ":3: key \"name\" is under [vram]",
		"vram = '1 GiB'":                   "vram must be a table",
		"[[vram]]\nlimit = 1":              "vram must be a table",
		"name = 3":                         "name must be text",
		"name.first = 'x'":                 "name must be text",
		"[vram]\nlimit = 0":                `:2: vram.limit: size "0" is zero`,
		"[ram]\nlimit = -5":                "is negative",
		"[vram]\nlimit = 1.5":              "add a unit",
		"[vram]\nlimit = [1]":              "must be a size",
		"[vram]\nlimit = '1,500 MB'":       "is ambiguous",
		"[vram]\nat_limit = 'wran'":        `:2: vram.at_limit: unknown action "wran"; did you mean "warn"?`,
		"future = 1\nschema = 2":           ":2: the profile has schema 2",
		"schema = '1'\n[vram]\nlimit = 64": "schema must be a whole number",
	} {
		if _, err := budget.ParseProfile([]byte(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", in, err, want)
		}
	}
}

func TestBuiltIns(t *testing.T) {
	for _, name := range budget.Profiles() {
		p, err := budget.LoadProfile(strings.ToUpper(name))
		if err != nil || p.Name != name || p.Description == "" || p.Source == "" || !p.FollowDriver && (p.Layout == "" || p.VRAM.Limit|p.Unified == 0 || p.Formats == nil || p.MaxTextureSize == 0) {
			t.Errorf("%s: got %+v, %v", name, p, err)
		}
	}
	if _, err := budget.LoadProfile("steamdeck"); err == nil || !strings.Contains(err.Error(), `did you mean "steam-deck"?`) {
		t.Errorf("a misspelt name: %v", err)
	}
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "phone.toml")
	if _, err := budget.LoadProfile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if _, err := budget.LoadProfile(dir); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("a folder: %v", err)
	}
	load := func(content string) (budget.Profile, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return budget.LoadProfile(path)
	}
	if p, err := load("layout = 'gpu.json'"); err != nil || p.Name != "phone" || p.Layout != filepath.Join(dir, "gpu.json") {
		t.Errorf("got %+v, %v", p, err)
	}
	if _, err := load("\ntitle = 'x'"); err == nil || !strings.HasPrefix(err.Error(), path+":2: ") {
		t.Errorf("an unknown key: %v", err)
	}
	if _, err := load(strings.Repeat("#", 2<<20)); err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") {
		t.Errorf("a huge file: %v", err)
	}
}

func FuzzParseProfile(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte(full))
	f.Add([]byte("vram = {limit = {a = 1}}\n[a.'']\n''=1"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if strings.Contains(strings.ToLower(strings.ReplaceAll(string(data), "\x00", "")), "extends") {
			t.Skip("it would open a file")
		}
		if p, err := budget.ParseProfile(data); err != nil && !reflect.DeepEqual(p, budget.Profile{}) {
			t.Errorf("%+v came with the error %v", p, err)
		}
	})
}
