// Package apirecord holds what the project promises against the records in api/.
// A record has one promise on each line, worded so that a break makes a line
// untrue, while an addition only adds lines. It is for tests.
package apirecord

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	update = flag.Bool("update-api", false, "add to the records in api/ what they lack")
	reset  = flag.Bool("reset-api", false, "rewrite the records in api/, dropping promises; only before the first release")
)

// mode is how far a record may be changed.
type mode int

const (
	readOnly mode = iota
	addLines
	rewrite
)

// Check fails the test unless the record of that name has exactly these lines.
func Check(t *testing.T, name string, lines []string) {
	t.Helper()
	how := readOnly
	if *reset {
		how = rewrite
	} else if *update {
		how = addLines
	}
	if err := reconcile(filepath.Join(Root(t), "api", name), lines, how); err != nil {
		t.Error(err)
	}
}

// Root returns the module's folder.
func Root(t *testing.T) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}

func reconcile(path string, lines []string, how mode) error {
	if how == rewrite {
		return write(path, lines)
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	recorded := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
	broken, added := without(recorded, lines), without(lines, recorded)
	switch name := "api/" + filepath.Base(path); {
	case len(broken) > 0:
		return fmt.Errorf("%s promises what is no longer so; bring it back:\n%s%s", name, list("-", broken), list("+", added))
	case len(added) == 0:
		return nil
	case how == readOnly:
		return fmt.Errorf("%s lacks these lines; if they are to be promised for good, run `make api`:\n%s", name, list("+", added))
	}
	return write(path, lines)
}

func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func list(mark string, lines []string) string {
	var s strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&s, "%s %s\n", mark, line)
	}
	return s.String()
}

func write(path string, lines []string) error {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}
