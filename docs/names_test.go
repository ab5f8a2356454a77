package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// readSources returns the repository's Go and C by path. As it reads
// every file, go test's cache of results notices a change to any.
func readSources(t *testing.T) map[string]string {
	t.Helper()
	sources := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(testenv.Root()), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir() && slices.Contains([]string{".git", "bin", "build", "dist", "docs"}, name):
			return fs.SkipDir
		case !e.IsDir() && slices.Contains([]string{".go", ".c", ".h"}, path.Ext(name)):
			sources[name] = readFile(t, name)
		}
		return nil
	}))
	return sources
}

// names is what the manual may mention.
type names struct {
	api, cli, makefile string // each starts with a newline
	sources            map[string]string
}

func readNames(t *testing.T) names {
	t.Helper()
	return names{"\n" + readFile(t, "api/go.txt"), "\n" + readFile(t, "api/cli.txt"), "\n" + readFile(t, "Makefile"), readSources(t)}
}

var (
	codeSpan      = regexp.MustCompile("`([^`]+)`")
	commandName   = regexp.MustCompile(`^[a-z]+$`)
	qualifiedName = regexp.MustCompile(`^(\w+)\.([A-Z]\w*)`)
	testName      = regexp.MustCompile(`\b(?:Test|Benchmark|Fuzz)[A-Z]\w*`)
	benchFlag     = regexp.MustCompile(`-bench[ =]'?\^?([A-Z]\w*)`)
	pageName      = regexp.MustCompile(`\bdocs/[\w-]+\.md\b`)
)

// unknown returns what a piece of code in a sentence names, and the repository lacks.
func (n names) unknown(span string) (faults []string) {
	lacks := func(text, line, what string) {
		if !strings.Contains(text, line) {
			faults = append(faults, what)
		}
	}
	switch words := append(strings.Fields(span), "", ""); {
	case words[0] == "resmgr" && commandName.MatchString(words[1]):
		command := "resmgr " + words[1]
		lacks(n.cli, "\n"+command+"\n", command)
		for _, word := range words[2:] {
			if word == "--" {
				break
			} else if flag, _, _ := strings.Cut(word, "="); strings.HasPrefix(flag, "--") {
				lacks(n.cli, "\n"+command+" "+flag+":", command+" "+flag)
			}
		}
	case words[0] == "make" && words[1] != "":
		lacks(n.makefile, "\n"+words[1]+":", "make "+words[1])
	}
	// A name after one of our packages or types, such as sim.Options or Options.Timeout.
	if q := qualifiedName.FindStringSubmatch(span); q != nil && regexp.MustCompile(`(?m)^(\S*[/.])?`+q[1]+`\.[A-Z]`).MatchString(n.api) {
		lacks(n.api, q[0]+":", q[0])
	}
	tests := testName.FindAllString(span, -1)
	if b := benchFlag.FindStringSubmatch(span); b != nil {
		tests = append(tests, b[1])
	}
	for _, test := range tests {
		if !n.declares(test) {
			faults = append(faults, test)
		}
	}
	return faults
}

// declares takes a function's name or, as -bench does, a part of a benchmark's.
func (n names) declares(test string) bool {
	declaration := regexp.MustCompile(`func (` + test + `|Benchmark\w*` + test + `\w*)\(`)
	for _, source := range n.sources {
		if strings.Contains(source, test) && declaration.MatchString(source) {
			return true
		}
	}
	return false
}

func TestProseNamesWhatExists(t *testing.T) {
	n := readNames(t)
	for _, p := range readPages(t) {
		for _, span := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
			for _, name := range n.unknown(span[1]) {
				t.Errorf("%s: there is no %s", p.name, name)
			}
		}
	}
}

func TestUnknownNamesAreFound(t *testing.T) {
	n := readNames(t)
	for span, want := range map[string]string{
		"resmgr chek a":                   "[resmgr chek]",
		"resmgr run --enforc -- game --x": "[resmgr run --enforc]",
		"make tea":                        "[make tea]",
		"sim.Opens(x)":                    "[sim.Opens]",
		"Options.Time":                    "[Options.Time]",
		"go test -bench Gone .":           "[Gone]",
		"FuzzKTX":                         "[FuzzKTX]",
	} {
		if got := fmt.Sprint(n.unknown(span)); got != want {
			t.Errorf("%s: got %s, want %s", span, got, want)
		}
	}
}

func TestCommentsNamePagesThatExist(t *testing.T) {
	for name, source := range readSources(t) {
		for _, page := range pageName.FindAllString(source, -1) {
			if _, err := os.Stat(path.Base(page)); err != nil {
				t.Errorf("%s: there is no %s", name, page)
			}
		}
	}
}

func TestEveryVariableAndCommandIsListed(t *testing.T) {
	n, page := readNames(t), readFile(t, "docs/cli.md")
	listed := regexp.MustCompile(`RESMGR_[A-Z_*]+`).FindAllString(page, -1)
	variable := regexp.MustCompile(`"(RESMGR_[A-Z_]+)`)
	for name, source := range n.sources {
		if strings.HasPrefix(name, "internal/dev/") {
			continue // The rigs for tests are no part of the product.
		}
		for _, v := range variable.FindAllStringSubmatch(source, -1) {
			if !slices.ContainsFunc(listed, func(pattern string) bool { ok, _ := path.Match(pattern, v[1]); return ok }) {
				t.Errorf("docs/cli.md lacks %s, of %s", v[1], name)
			}
		}
	}
	for _, command := range regexp.MustCompile(`(?m)^resmgr (\w+)$`).FindAllStringSubmatch(n.cli, -1) {
		if !regexp.MustCompile("`(resmgr )?" + command[1] + "[ `]").MatchString(page) {
			t.Errorf("docs/cli.md lacks the command %s", command[1])
		}
	}
}

func TestEveryFieldOfAReportIsListed(t *testing.T) {
	page := readFile(t, "docs/report.md")
	for _, field := range regexp.MustCompile(`(?m)^(report\.\S+): .*json:"(\w+)`).FindAllStringSubmatch(readFile(t, "api/go.txt"), -1) {
		if !strings.Contains(page, "`"+field[2]+"`") && !strings.Contains(page, "`"+field[2]+"[]`") {
			t.Errorf("docs/report.md lacks %s, of %s", field[2], field[1])
		}
	}
}
