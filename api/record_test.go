package api

import (
	"go/build"
	"go/doc"
	"go/importer"
	"go/token"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
)

func TestRecordOfSymbols(t *testing.T) {
	packages := public(t)
	args := []string{"-export", "-json=ImportPath,Export"}
	for _, s := range packages {
		args = append(args, s.dir)
	}
	compiled := map[string]string{}
	for _, p := range goList(t, nil, args...) {
		compiled[p.ImportPath] = p.Export
	}
	from := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var all []string
	for path := range compiled {
		if packages[label(path)] == nil {
			continue
		}
		pkg, err := from.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		lines, err := apirecord.Symbols(label(path), pkg)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, lines...)
	}
	slices.Sort(all)
	apirecord.Check(t, "go.txt", all)
}

// One record serves every platform only while the public packages are the same on all.
func TestPublicFilesAreUnconditional(t *testing.T) {
	contexts := []build.Context{
		{GOOS: "linux", GOARCH: "amd64", CgoEnabled: true, BuildTags: []string{"opengl", "purego"}},
		{GOOS: "windows", GOARCH: "386"},
		{GOOS: "darwin", GOARCH: "arm64"},
	}
	for name, s := range public(t) {
		for _, file := range s.files {
			if slices.ContainsFunc(contexts, func(c build.Context) bool {
				built, err := c.MatchFile(s.dir, file)
				return err != nil || !built
			}) {
				t.Errorf("%s of package %s is not in every build; move it to an internal package", file, name)
			}
		}
	}
}

func TestPublicPackagesHaveAnExampleThatRuns(t *testing.T) {
	for name, s := range public(t) {
		if !slices.ContainsFunc(doc.Examples(s.tests...), func(e *doc.Example) bool { return e.Output != "" }) {
			t.Errorf("package %s has no Example with an output", name)
		}
	}
}
