package budget_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/budget"
)

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func ignoring(pattern string) string { return "[[rules]]\nignore = true\nmatch = '" + pattern + "'\n" }

func TestLimits(t *testing.T) {
	const category, reservation = "categories.c%d = '1 KiB'\n", "reserved.r%d = '1 KiB'\n"
	for name, c := range map[string]struct{ text, want string }{
		"size":                 {strings.Repeat("#", 1<<20+1), "limit of 1 MiB"},
		"a dotted key":         {"\n" + strings.Repeat("a.", 200_000) + "a = 1", "profile:2: keys and lists are nested above the limit of 16 deep"},
		"a dotted heading":     {"[" + strings.Repeat("a.", 200_000) + "a]", "limit of 16 deep"},
		"lists":                {"a = " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "limit of 16 deep"},
		"tables":               {"a = " + strings.Repeat("{a = ", 5000) + "1" + strings.Repeat("}", 5000), "limit of 16 deep"},
		"a long list":          {"a = [" + strings.Repeat("1,", 200_000) + "]", "limit of 10000 values"},
		"40,000 categories":    {"[categories]\n" + numbered("c%d = '1 KiB'\n", 40_000), "limit of 10000 values"},
		"most categories":      {numbered(category, 1024), ""},
		"a category more":      {numbered(category, 1025), "1025 categories are above the limit of 1024"},
		"a reservation more":   {numbered(reservation, 1025), "1025 reservations are above the limit of 1024"},
		"most patterns":        {ignoring(strings.Repeat("{a,b}", 12)), ""},
		"a pattern more":       {ignoring(strings.Repeat("{a,b}", 12)) + ignoring("a"), "limit of 4096 patterns"},
		"braces":               {ignoring(strings.Repeat("{*,*}", 200) + "x"), "limit of 4096 patterns"},
		"braces within braces": {ignoring("{a," + strings.Repeat("{*,*}", 30) + "}"), "limit of 4096 patterns"},
		"a long pattern":       {ignoring(strings.Repeat("a", 1025)), "profile:3: rules.match: a pattern is above the limit of 1024 bytes"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := budget.ParseProfile([]byte(c.text))
		runtime.ReadMemStats(&after)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %q", name, err, c.want)
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 100<<20 {
			t.Errorf("%s: allocated %d MiB", name, taken>>20)
		}
	}
}

func TestLimitOfExtends(t *testing.T) {
	dir, base := t.TempDir(), "ps4"
	for files := 1; files <= 17; files++ {
		path := filepath.Join(dir, fmt.Sprint(files, ".toml"))
		if err := os.WriteFile(path, []byte("extends = '"+base+"'"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := budget.LoadProfile(path)
		if refused := err != nil && strings.Contains(err.Error(), "limit of 16 files"); refused != (files == 17) {
			t.Errorf("%d files: %v", files, err)
		}
		base = path
	}
}
