package api

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
)

// matches takes a label, or one with "/..." for the package and all below it.
func matches(pattern, name string) bool {
	top, below := strings.CutSuffix(pattern, "/...")
	return name == top || below && strings.HasPrefix(name, top+"/")
}

// place returns the index of the first pattern that matches, or -1.
func place(patterns []string, name string) int {
	return slices.IndexFunc(patterns, func(p string) bool { return matches(p, name) })
}

// layers returns the names in the first column of the table of packages, in order.
func layers(t *testing.T) (patterns []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(apirecord.Root(t), "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	quoted := regexp.MustCompile("`[^`]+`")
	for _, cell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(section, -1) {
		for _, name := range quoted.FindAllString(cell, -1) {
			patterns = append(patterns, strings.Trim(name, "`"))
		}
	}
	return patterns
}

func misplaced(patterns []string, tree map[string]*source) (faults []string) {
	for _, p := range patterns {
		if !strings.HasSuffix(p, "/...") && tree[p] == nil {
			faults = append(faults, p+" is listed, but is no package")
		}
	}
	for name, s := range tree {
		at := place(patterns, name)
		if at < 0 {
			faults = append(faults, name+" is not listed")
			continue
		}
		for imported := range s.imports {
			if place(patterns, imported) > at {
				faults = append(faults, fmt.Sprintf("%s imports %s, which is listed after it", name, imported))
			}
		}
	}
	slices.Sort(faults)
	return faults
}

func TestImportsRunOneWay(t *testing.T) {
	for _, fault := range misplaced(layers(t), readTree(t)) {
		t.Errorf("docs/architecture.md: %s", fault)
	}
}

func TestMisplacedPackagesAreFound(t *testing.T) {
	got := misplaced([]string{"low", "gone", "high/..."}, map[string]*source{
		"low":    {imports: map[string]bool{"fmt": true, "high/a": true}},
		"high":   {imports: map[string]bool{"low": true, "high/a": true}},
		"high/a": {},
		"higher": {},
	})
	want := []string{"gone is listed, but is no package", "higher is not listed", "low imports high/a, which is listed after it"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// What the loader asks of the Manager, a loader that a user writes can ask too.
func TestLoaderUsesPublicCalls(t *testing.T) {
	apart := []string{"internal/record/digest", "internal/base/hostmem", "internal/formats", "internal/formats/blocks", "internal/formats/shipping"} // none reaches a Manager
	for name, s := range readTree(t) {
		for imported := range s.imports {
			if matches("loader/...", name) && matches("internal/...", imported) && !slices.Contains(apart, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestOnlyBackEndsTouchC(t *testing.T) {
	programs := []string{"capi", "internal/interpose/...", "examples/...", "bench/...", "internal/dev/soak", "internal/dev/realdriver/arm64"}
	mayCall := append([]string{"internal/driver/vulkan/vk", "internal/driver/gl/...", "loader/internal/libdraco"}, programs...)
	mayLink := append([]string{
		"internal/driver/vulkan", "device/vulkan", "device/opengl", "internal/dev/testdev", "internal/cli/opendevice", "cmd/resmgr", "loader/draco",
	}, mayCall...)

	tree := readTree(t)
	usesC := map[string]bool{"C": true}
	for _, p := range goList(t, []string{"CGO_ENABLED=1"}, "-tags=opengl", "-json=ImportPath,Standard,CgoFiles", "./...") {
		if len(p.CgoFiles) > 0 && !p.Standard && tree[label(p.ImportPath)] == nil {
			usesC[p.ImportPath] = true
		}
	}
	var links func(name string) bool
	links = func(name string) bool {
		if _, known := usesC[name]; !known && tree[name] != nil {
			usesC[name] = false
			for imported := range tree[name].imports {
				usesC[name] = usesC[name] || links(imported)
			}
		}
		return usesC[name]
	}
	for name, s := range tree {
		for imported := range s.imports {
			allowed := mayLink
			if tree[imported] == nil {
				allowed = mayCall
			}
			if links(imported) && place(allowed, name) < 0 {
				t.Errorf("%s needs C, since it imports %s", name, imported)
			}
		}
	}
	if !links("device/vulkan") || !links("examples/internal/glrender") {
		t.Error("the back ends' own use of C was not seen")
	}
}
