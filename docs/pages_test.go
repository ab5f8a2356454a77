// Package docs tests the manual: it runs every block, and checks links and names.
//
// A block of sh, go or toml is run as what it is. An HTML comment on the line before a block changes that:
//
//	<!-- not run: REASON -->
//	<!-- after: COMMAND -->      the command prepares for this block of sh
//	<!-- output of: COMMAND -->  the command prints these lines, in which … stands for any text
//	<!-- input of: COMMAND -->   the command succeeds, with this block in the file $BLOCK
//	<!-- file: PATH -->          this block is that file of the repository
//	<!-- part of: PATH -->       that file has these lines, however they are indented
package docs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// The markers.
const (
	notRun   = "not run"
	after    = "after"
	outputOf = "output of"
	inputOf  = "input of"
	sameAs   = "file"
	partOf   = "part of"
)

type page struct {
	name   string // from the repository's top
	prose  string // with the lines of blocks blank
	blocks []block
}

type block struct {
	page             string
	line             int // of its first line of text
	language, text   string
	marker, argument string
}

func (b block) String() string { return fmt.Sprintf("%s:%d", b.page, b.line) }

// is reports whether the block is to be run as one of a language.
func (b block) is(language string) bool {
	return b.language == language && (b.marker == "" || b.marker == after && language == "sh")
}

var (
	fenceLine  = regexp.MustCompile("^( *)(```+|~~~+)(.*)$")
	markerLine = regexp.MustCompile(`^ *<!-- ([a-z ]+): (\S.*) -->$`)
)

func parsePage(name, text string) (page, error) {
	p, lines := page{name: name}, strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		fence := fenceLine.FindStringSubmatch(lines[i])
		if fence == nil {
			continue
		}
		b := block{page: name, line: i + 2, language: fence[3]}
		if marker := markerLine.FindStringSubmatch(lines[max(i-1, 0)]); marker != nil {
			b.marker, b.argument = marker[1], marker[2]
		}
		length := slices.Index(lines[i+1:], fence[1]+fence[2])
		if length < 0 {
			return p, fmt.Errorf("%v: the block has no end", b)
		}
		for _, line := range lines[i+1:][:length] {
			b.text += strings.TrimPrefix(line, fence[1]) + "\n"
		}
		clear(lines[i:][:length+2])
		p.blocks = append(p.blocks, b)
	}
	p.prose = strings.Join(lines, "\n")
	return p, nil
}

func readPages(t *testing.T) (pages []page) {
	t.Helper()
	names, err := filepath.Glob("*.md")
	must(t, err)
	for i := range names {
		names[i] = "docs/" + names[i]
	}
	for _, name := range append(names, "README.md") {
		p, err := parsePage(name, readFile(t, name))
		must(t, err)
		pages = append(pages, p)
	}
	return pages
}

// readFile takes a path from the repository's top.
func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), path))
	must(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var indent = regexp.MustCompile(`\n\t+`)

// unindented starts with a newline, so that only whole lines match.
func unindented(text string) string { return indent.ReplaceAllString("\n"+text, "\n") }

// checkBlock checks what takes no process, and that another test runs the rest.
func checkBlock(t *testing.T, b block) error {
	t.Helper()
	switch {
	case b.marker == notRun, b.marker == outputOf, b.marker == inputOf, b.is("sh"), b.is("go"):
		return nil
	case b.is("toml"):
		_, err := budget.ParseProfile([]byte(b.text))
		return err
	case b.marker == sameAs:
		if b.text != readFile(t, b.argument) {
			return errors.New("it differs from " + b.argument)
		}
		return nil
	case b.marker == partOf:
		if !strings.Contains(unindented(readFile(t, b.argument)), unindented(b.text)) {
			return errors.New("it is no part of " + b.argument)
		}
		return nil
	}
	return errors.New("no test runs it: give it a marker, as docs/pages_test.go describes")
}

func TestBlocks(t *testing.T) {
	for _, p := range readPages(t) {
		for _, b := range p.blocks {
			if err := checkBlock(t, b); err != nil {
				t.Errorf("%v: %v", b, err)
			}
		}
	}
}

// planted returns the one block of a text, in which ~~~ is the fence.
func planted(t *testing.T, text string) block {
	t.Helper()
	p, err := parsePage("planted.md", text)
	if err != nil || len(p.blocks) != 1 {
		t.Fatalf("%d blocks (%v) in:\n%s", len(p.blocks), err, text)
	}
	return p.blocks[0]
}

func TestBadBlocksAreFound(t *testing.T) {
	for text, want := range map[string]string{
		"~~~\nwords\n~~~": "no test runs it",
		"1. Indented:\n   ~~~cpp\n   int i;\n   ~~~": "no test runs it",
		"<!-- not run: -->\n~~~cpp\nint i;\n~~~":     "no test runs it",
		"<!-- skip: slow -->\n~~~sh\ntrue\n~~~":      "no test runs it",
		"~~~toml\n[vram]\nlimt = \"1 GiB\"\n~~~":     "limt",
		"<!-- file: go.mod -->\n~~~\nmodule x\n~~~":  "differs",
		"<!-- part of: go.mod -->\n~~~\ngo 1\n~~~":   "no part",
	} {
		if err := checkBlock(t, planted(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, text)
		}
	}
}
