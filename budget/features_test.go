package budget_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/pixel"
)

const full = `layout = "mali-g52"
unified = "1.5 GiB"
max_texture_size = 4096
formats = ["bc7", "R8G8B8A8_SRGB"]
upload_per_frame = "8 MiB"
[vram]
at_limit = "fail"
[categories]
geometry = "256 MiB"
[categories.textures]
limit = "37.5%"
at_limit = "warn"
[reserved.engine]
size = "0.5 GiB"
in = "ram"
[reserved.gbuffer]
width = 1920
height = 1080
format = "rgba16f"
samples = 2
count = 3
`

func wide(order binary.AppendByteOrder, s string) string {
	var b []byte
	for _, u := range utf16.Encode([]rune(s)) {
		b = order.AppendUint16(b, u)
	}
	return string(b)
}

func TestAsPeopleSaveIt(t *testing.T) {
	want := budget.Profile{
		Layout: "mali-g52", Unified: 3 << 29, VRAM: budget.Budget{AtLimit: budget.Fail}, MaxTextureSize: 4096, UploadPerFrame: 8 << 20,
		Formats: []pixel.Format{pixel.RGBA8SRGB, pixel.BC7, pixel.BC7SRGB},
		Categories: []budget.Category{
			{Name: "geometry", Budget: budget.Budget{Limit: 256 << 20}},
			{Name: "textures", Budget: budget.Budget{AtLimit: budget.Warn}, Percent: 37.5},
		},
		Reserved: []budget.Reservation{{Name: "engine", Bytes: 1 << 29, RAM: true}, {Name: "gbuffer", Bytes: 1920 * 1080 * 8 * 2 * 3, InProgram: true}},
	}
	crlf := strings.ReplaceAll(full, "\n", "\r\n")
	for name, in := range map[string]string{
		"clean":            full,
		"BOM":              "\uFEFF" + full,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(full, "\n", "\r"),
		"UTF-16 LE":        wide(binary.LittleEndian, "\uFEFF"+crlf),
		"UTF-16 BE":        wide(binary.BigEndian, "\uFEFF"+crlf),
		"UTF-16, no BOM":   wide(binary.LittleEndian, crlf),
		"upper case":       strings.ToUpper(full),
		"lower case":       strings.ToLower(full),
		"stray spaces":     strings.NewReplacer(`= "`, "\t=  \" ", "\"\n", " \" \n  ", "[", "[ ", "%", " %").Replace(full),
		"no-break spaces":  strings.ReplaceAll(full, " ", "\u00a0"),
		"decimal comma":    strings.ReplaceAll(full, ".5", ",5"),
		"arrays of tables": strings.NewReplacer("[reserved.engine]", "[[reserved]]\nname = 'engine'", "[reserved.gbuffer]", "[[reserved]]\nname = 'gbuffer'").Replace(full),
		"unified table":    strings.Replace(full, "unified =", "unified.limit =", 1),
	} {
		if got, err := budget.ParseProfile([]byte(in)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestCausesAreNamed(t *testing.T) {
	const gib = "vram.limit = '1 GiB'\n"
	for _, c := range [][2]string{
		{"unified = 1,5", ":1: not valid TOML"},
		{"unified = 8 GiB", "in quotes"},
		{"unified = “8 GiB”", "curly"},
		{"follow_driver = True", "lower case"},
		{"unified = true", "must be a size"},
		{"unified = '1,500 GB'", "is ambiguous"},
		{"extends = 'ps-4'", `:1: extends: profile "ps-4" is neither built in nor a file; did you mean "ps4"?`},
		{"max_texture_size = '4,096'", "whole number"},
		{"formats = []", "must be a list"},
		{"formats = [\n'bc',\n'atsc']", `:3: formats: unknown format "atsc"; did you mean "astc"?`},
		{"formats = ['BC7_SRGB_BLOK']", `did you mean "BC7_SRGB_BLOCK"?`},
		{"[categores]", `did you mean "categories"?`},
		{"[categories]\nui = 25", ":2: categories.ui: 25 is ambiguous"},
		{"[categories]\nui = '1,250%'", "is ambiguous"},
		{"[categories]\nui = '120%'", "up to 100"},
		{"[categories]\nui = '1%'\nUI = '2%'", ":3: categories.ui is set twice"},
		{"[categories]\nupload_per_frame = '1m'", "move it above"},
		{"[categories.ui]\nat_limit = 'warn'", "sets no limit"},
		{"[categories]\na = '60%'\nb = '50%'", "add up to 110%"},
		{gib + "categories.a = '2 GiB'", "1.0 GiB above the vram limit"},
		{gib + "categories = {a = '60%', b = '512 MiB'}", `"a" 614.4 MiB, "b" 512.0 MiB`},
		{gib + "categories.a = '768m'\nreserved.b = '512m'", "categories and reservations add up to 1.2 GiB"},
		{gib + "reserved.a = '1 GiB'", "leaves nothing of the vram limit"},
		{gib + "unified = '512m'", "above the 512.0 MiB of unified memory"},
		{"extends = 'ps4'\nreserved.engine = {size = '5g', in = 'ram'}", "leaves nothing of the unified limit"},
		{"[reserved]\nsize = '1g'", ":2: key \"size\" needs a name"},
		{"[[reserved]]\nsize = '1g'", "has no name"},
		{"[reserved.a]\nsize = '1g'\nin = 'rom'", `:3: reserved.a.in: unknown budget "rom"; did you mean "ram"?`},
		{"[reserved.a]\nwidht = 1", `:2: unknown key "widht" under [reserved.a]; did you mean "width"?`},
		{"[reserved.a]\nwidth = 1", "needs a size, or else"},
		{"[reserved.a]\nwidth = 1\nsize = 1", "keep one"},
		{"reserved.a = {width = 2147483647, height = 2147483647, format = 'r8', count = 9}", "overflows"},
	} {
		if _, err := budget.ParseProfile([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestValidate(t *testing.T) {
	huge := budget.Reservation{Bytes: 1 << 63}
	for want, p := range map[string]budget.Profile{
		"none of Evict":  {RAM: budget.Budget{AtLimit: 9}},
		"NaN%":           {Categories: []budget.Category{{Name: "a", Percent: math.NaN()}}},
		"stands twice":   {Categories: []budget.Category{{Name: "a"}, {Name: "A"}}},
		"budget's name":  {Categories: []budget.Category{{Name: "ram"}}},
		"negative":       {MaxTextureSize: -1},
		"Format(0)":      {Formats: []pixel.Format{0}},
		"leaves nothing": {Unified: 9, Reserved: []budget.Reservation{huge, huge}},
	} {
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	shares := []budget.Category{{Name: "a", Percent: 33.3}, {Name: "b", Percent: 33.3}, {Name: "c", Percent: 33.4}}
	for _, p := range []budget.Profile{{}, {Unified: 1 << 30, Categories: shares, Reserved: []budget.Reservation{{Bytes: 1}}}} {
		if err := p.Validate(); err != nil {
			t.Error(err)
		}
	}
}

func TestExtends(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"base.toml":     "extends = 'PS4'\nlayout = 'gpu.json'\ncategories = {ui = '5%', sky = '1m'}\nreserved.engine = {size = '1g', in = 'ram'}",
		"sub/game.toml": "extends = '..\\base.toml'\nmax_texture_size = 'none'\ncategories = {ui.at_limit = 'warn', sky = 'none'}\nreserved.engine = '2g'",
		"a.toml":        "extends = 'sub/b.toml'",
		"sub/b.toml":    "\nextends = '../a.toml'",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := budget.LoadProfile(filepath.Join(dir, "sub", "game.toml"))
	if err != nil || p.Name != "game" || p.Unified != 8<<30 || p.MaxTextureSize != 0 || p.Layout != filepath.Join(dir, "gpu.json") ||
		!slices.Equal(p.Categories, []budget.Category{{Name: "ui", Percent: 5, Budget: budget.Budget{AtLimit: budget.Warn}}}) ||
		!slices.Equal(p.Reserved, []budget.Reservation{{Name: "system", Bytes: 7 << 29, RAM: true}, {Name: "engine", Bytes: 2 << 30, RAM: true}}) {
		t.Errorf("got %+v, %v", p, err)
	}
	for f, want := range map[pixel.Format]bool{pixel.RGBA8: true, pixel.BC7: true, pixel.ASTC4x4: false} {
		if slices.Contains(p.Formats, f) != want {
			t.Errorf("has %v: %v", f, !want)
		}
	}
	if _, err := budget.LoadProfile(filepath.Join(dir, "a.toml")); err == nil || !strings.Contains(err.Error(), "b.toml:2: extends: a cycle") {
		t.Errorf("a cycle: %v", err)
	}
}
