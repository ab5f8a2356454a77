package api

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
)

// The variables by which resmgr speaks to its own processes are not promised.
var ownVariable = regexp.MustCompile(`^RESMGR_(RUN_|DRACO_WORKER$)`)

// variableUses has, for each kind of file, how it names a variable.
var variableUses = func() map[string]*regexp.Regexp {
	inC := regexp.MustCompile(`getenv\("(RESMGR_\w+)"`)
	return map[string]*regexp.Regexp{
		// A name in a list or in a message reads nothing, and must not stand in for a read that is lost.
		".go":      regexp.MustCompile(`(?:Getenv\(|LookupEnv\(|= )"(RESMGR_\w+)"`),
		".service": regexp.MustCompile(`\$\{?(RESMGR_\w+)`),
		".c":       inC, ".cc": inC, ".cpp": inC, ".h": inC, ".hpp": inC,
	}
}()

func TestRecordOfVariables(t *testing.T) {
	notProduct := []string{".git", "bench", "bin", "build", "dist", "docs", "examples", "internal/dev"}
	tree := os.DirFS(apirecord.Root(t))
	var all []string
	err := fs.WalkDir(tree, ".", func(name string, e fs.DirEntry, err error) error {
		use := variableUses[path.Ext(name)]
		switch {
		case err != nil:
			return err
		case e.IsDir() && (slices.Contains(notProduct, name) || e.Name() == "testdata"):
			return fs.SkipDir
		case e.IsDir() || use == nil || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		for _, found := range use.FindAllSubmatch(source, -1) {
			if !ownVariable.Match(found[1]) {
				all = append(all, string(found[1]))
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(all)
	apirecord.Check(t, "variables.txt", slices.Compact(all))
}
