package docs

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names a page's headings as GitHub does.
func (p page) anchors() (names []string) {
	for _, h := range heading.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func brokenLinks(p page, pages []page) (faults []string) {
	for _, l := range link.FindAllStringSubmatch(p.prose, -1) {
		if strings.Contains(l[1], "://") {
			continue
		}
		file, anchor, _ := strings.Cut(l[1], "#")
		target := p.name
		if file != "" {
			target = path.Join(path.Dir(p.name), file)
		}
		i := slices.IndexFunc(pages, func(p page) bool { return p.name == target })
		if _, err := os.Stat(filepath.Join(testenv.Root(), target)); err != nil {
			faults = append(faults, "there is no "+target)
		} else if anchor != "" && (i < 0 || !slices.Contains(pages[i].anchors(), anchor)) {
			faults = append(faults, fmt.Sprintf("%s has no heading #%s", target, anchor))
		}
	}
	return faults
}

func TestLinksResolve(t *testing.T) {
	pages := readPages(t)
	for _, p := range pages {
		for _, fault := range brokenLinks(p, pages) {
			t.Errorf("%s: %s", p.name, fault)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	p := page{name: "docs/cli.md", prose: "## What `is` it?\n[a](#what-is-it) [b](../LICENSE) [c](gone.md) [d](cli.md#what)"}
	want := []string{"there is no docs/gone.md", "docs/cli.md has no heading #what"}
	if got := brokenLinks(p, []page{p}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(readFile(t, "README.md"), "\n## Manual\n")
	for _, p := range readPages(t) {
		if p.name != "README.md" && !strings.Contains(table, "("+p.name+")") {
			t.Errorf("the README's table lacks %s", p.name)
		}
	}
}
