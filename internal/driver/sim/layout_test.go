package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
)

func TestBuiltInLayoutsMatchTheCorpus(t *testing.T) {
	files, err := filepath.Glob(testenv.Corpus(t, "devices", "*.json"))
	if err != nil || len(files) != len(builtIn)-1 { // Skylake's is from its driver.
		t.Fatalf("%d files for %d layouts: %v", len(files), len(builtIn), err)
	}
	for _, file := range files {
		want, err := findLayout(file)
		got := builtIn[strings.TrimSuffix(filepath.Base(file), ".json")]
		got.backing, got.gpu = ownMemory, gpu{} // The reports say neither.
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v\n got %+v\nwant %+v", file, err, got, want)
		}
	}
}

const goodLayout = `{
"heaps": [{"size": 4096, "deviceLocal": true}],
"types": [{"heap": 0, "flags": ["DEVICE_LOCAL", "HOST_VISIBLE"]}],
"limits": {"bufferImageGranularity": 1, "nonCoherentAtomSize": 2, "maxMemoryAllocationCount": 3,
  "maxMemoryAllocationSize": 5, "minUniformBufferOffsetAlignment": 8, "minStorageBufferOffsetAlignment": 16}}`

func writeLayout(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "mine.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLayoutFile(t *testing.T) {
	got, err := findLayout(writeLayout(t, "\xef\xbb\xbf"+goodLayout))
	want := layout{"mine.json", "", []heap{{4096, true}}, []memoryType{{0, local | visible}}, limits{1, 2, 3, 5, 8, 16}, ownMemory, gpu{}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhichLayoutFilesAreIntegrated(t *testing.T) {
	const private, mappable = `"DEVICE_LOCAL"`, `"DEVICE_LOCAL", "HOST_VISIBLE"`
	type localHeap struct {
		mib   uint64
		flags string
	}
	for _, c := range []struct {
		field string
		heaps []localHeap
		want  bool
	}{
		{"", []localHeap{{64, private}}, false},
		{"", []localHeap{{256, mappable}}, false},
		{"", []localHeap{{1024, private}}, false},
		{"", []localHeap{{768, private}, {256, mappable}}, false},
		{"", []localHeap{{2048, private}, {256, mappable}}, false},
		{"", []localHeap{{256, private}, {256, private}}, false},
		{"", []localHeap{{4096, private}, {4096, mappable}}, false},
		{"", []localHeap{{256, private}, {256, mappable}}, true},
		{"", []localHeap{{512, private}, {256, mappable}}, true},
		{"", []localHeap{{512, private}, {512, mappable}}, true},
		{"", []localHeap{{1024, mappable}, {1024, private}}, true},
		{"", []localHeap{{2048, private}, {2048, mappable}}, true},
		{`"integrated": true,`, []localHeap{{4096, private}}, true},
		{`"integrated": false,`, []localHeap{{256, private}, {256, mappable}}, false},
	} {
		heaps, types := `{"size": 8589934592, "deviceLocal": false}`, `{"heap": 0, "flags": ["HOST_VISIBLE"]}`
		for i, h := range c.heaps {
			heaps += fmt.Sprintf(`, {"size": %d, "deviceLocal": true}`, h.mib<<20)
			types += fmt.Sprintf(`, {"heap": %d, "flags": [%s]}`, i+1, h.flags)
		}
		_, limits, _ := strings.Cut(goodLayout, `"limits"`)
		path := writeLayout(t, fmt.Sprintf(`{%s "heaps": [%s], "types": [%s], "limits"%s`, c.field, heaps, types, limits))
		for _, name := range []string{path, similarPrefix + path} {
			if got := openLayout(t, name).Info().Integrated; got != c.want {
				t.Errorf("%s with %s %v: integrated is %t", name, c.field, c.heaps, got)
			}
		}
	}
}

func TestAFilesAllocationUnitOutranksItsFamilys(t *testing.T) {
	for field, want := range map[string]uint64{"": 64 << 10, `"allocationUnit": 1,`: 100, `"allocationUnit": 4096,`: 4096} {
		file := strings.NewReplacer(`"heaps"`, field+`"sizes": {"family": "intel-gen12"}, "heaps"`, "4096", "1048576", ": 5,", ": 1048576,").Replace(goodLayout)
		d := openLayout(t, writeLayout(t, file))
		if _, err := d.Allocate(driver.Request{Size: 100}); err != nil || d.used[0] != want {
			t.Errorf("with %q, 100 bytes take %d, want %d: %v", field, d.used[0], want, err)
		}
	}
}

func TestBadLayoutFiles(t *testing.T) {
	for _, c := range [][3]string{
		{goodLayout, "", "not JSON: line 1"},
		{goodLayout, "[]", "the top level: want an object"},
		{goodLayout, "null", "the top level: want an object"},
		{goodLayout, strings.Repeat(" ", maxLayoutFile+1), "too large"},
		{"16}}", "16}", "not JSON: line 5"},
		{`"heaps"`, `"heap"`, "heap: unknown field; the fields are name, source, heaps"},
		{`"heaps"`, `"name": 3, "heaps"`, "name: want a string, not 3"},
		{`{"size": 4096, "deviceLocal": true}`, "", "heaps: want 1 to 16 entries, not 0"},
		{"4096", `"4 GiB"`, `heaps[0].size: want a positive whole number, not "4 GiB"`},
		{"4096", "-1", "heaps[0].size: want a positive whole number, not -1"},
		{"4096", "0", "heaps[0].size: want a positive whole number, not 0"},
		{`, "deviceLocal": true`, "", "heaps[0].deviceLocal: missing"},
		{"true", "false", "types[0].flags: DEVICE_LOCAL must agree"},
		{`"heap": 0`, `"heap": 1`, "types[0].heap: no heap has index 1"},
		{`"heap": 0`, `"heap": -1`, "types[0].heap: no heap has index -1"},
		{"HOST_VISIBLE", "VISIBLE", `types[0].flags[1]: unknown flag "VISIBLE"`},
		{"HOST_VISIBLE", "HOST_CACHED", "need HOST_VISIBLE"},
		{`, "HOST_VISIBLE"`, "", "types: no ordinary type is HOST_VISIBLE"},
		{`"HOST_VISIBLE"`, `"PROTECTED"`, "types: no ordinary type is DEVICE_LOCAL"},
		{`"types": [`, `"types": [` + strings.Repeat("{},", 32), "types: want 1 to 32 entries, not 33"},
		{`Size": 2`, `Size": 48`, "limits.nonCoherentAtomSize: want a power of two"},
		{`"maxMemoryAllocationCount": 3,`, "", "limits.maxMemoryAllocationCount: missing"},
		{`"heaps"`, `"sizes": {"family": "amd-vangog"}, "heaps"`, `sizes.family: unknown family "amd-vangog"; did you mean "amd-vangogh"?`},
		{`"heaps"`, `"sizes": {"family": "generic", "driver": "mine"}, "heaps"`, "sizes.error: missing"},
		{`"heaps"`, `"sizes": {"family": "generic", "error": -1}, "heaps"`, "sizes.error: want a fraction"},
		{`"heaps"`, `"textureLimits": {"maxImageDimension2D": 4294967296}, "heaps"`, "textureLimits.maxImageDimension2D: want at most 65536"},
		{`"heaps"`, `"integrated": "yes", "heaps"`, `integrated: want true or false, not "yes"`},
		{`"heaps"`, `"allocationUnit": 3000, "heaps"`, "allocationUnit: want a power of two"},
		{`"heaps"`, `"allocationUnit": 0, "heaps"`, "allocationUnit: want a positive whole number"},
		{`"heaps"`, `"formats": [], "heaps"`, "formats: want 1 to"},
		{`"heaps"`, `"formats": [{"features": "blend", "names": ["*"]}], "heaps"`, `formats[0].features: unknown feature "blend"`},
		{`"heaps"`, `"formats": [{"features": "sampled", "names": ["BC9*"]}], "heaps"`, `formats[0].names[0]: no format matches "BC9*"`},
	} {
		path := writeLayout(t, strings.Replace(goodLayout, c[0], c[1], 1))
		if _, err := Open(Options{Layout: path}); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want the path and %q", err, c[2])
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]Options{
		`did you mean "steam-deck"?`: {Layout: "steamdeck"},
		"apple-m1, intel-iris-xe":    {Layout: "playstation"},
		"layout gone.json: ":         {Layout: "gone.json"},
		"not a regular file":         {Layout: t.TempDir()},
		"Latency of -1":              {Latency: -1},
	} {
		if _, err := Open(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}
