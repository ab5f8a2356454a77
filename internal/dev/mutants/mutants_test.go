package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func TestEveryMutantStillApplies(t *testing.T) {
	for _, m := range mutants {
		if _, err := m.mutate(testenv.Root()); err != nil {
			t.Errorf("%s: %v; bring table.go up to date", m.name, err)
		}
		for _, pkg := range m.packages {
			if tests, _ := filepath.Glob(filepath.Join(testenv.Root(), pkg, "*_test.go")); len(tests) == 0 {
				t.Errorf("%s: %s has no tests", m.name, pkg)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	testenv.Heavy(t)
	root := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":          "module toy\n",
		"toy.go":          "package toy\nconst Tested, Untested = 1, 2\n",
		"toy_test.go":     "package toy\nimport \"testing\"\nfunc TestToy(t *testing.T) { if Tested != 1 { t.Fail() } }\n",
		"red/red_test.go": "package red\nimport \"testing\"\nfunc TestRed(t *testing.T) { t.Fail() }\n",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	err := tryAll(&out, root, []mutant{
		{"tested", "toy.go", "1", "3", []string{"."}},
		{"untested", "toy.go", "2", "3", []string{"."}},
		{"broken", "toy.go", "1", "one", []string{"."}},
		{"outdated", "toy.go", "4", "3", []string{"."}},
		{"red", "toy.go", "2", "3", []string{"./red"}},
	})
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"tested caught by TestToy in .",
		"untested SURVIVED",
		"broken NO VERDICT: the tests of . did not build", "undefined: one",
		`outdated NO VERDICT: "4" stands 0 times`,
		"red NO VERDICT: TestRed fails without the bug too",
		"1 of 5 caught",
	} {
		if err == nil || !strings.Contains(got, want) {
			t.Errorf("got %v, and no %q in\n%s", err, want, &out)
		}
	}
}
