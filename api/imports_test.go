package api

import (
	"slices"
	"strings"
	"testing"
)

// Importing a package is enough to link its variables and all that they reach, so the imports decide a program's size.
func TestAProgramPaysOnlyForWhatItImports(t *testing.T) {
	parts := map[string][]string{
		"Vulkan":        {"internal/driver/vulkan/..."},
		"OpenGL":        {"internal/driver/gl/...", "github.com/go-gl/..."},
		"the simulator": {"internal/driver/sim/..."},
		"the loader":    {"loader/...", "image/...", "golang.org/x/image/...", "github.com/klauspost/compress/..."},
		"AVIF":          {"github.com/gen2brain/...", "github.com/tetratelabs/...", "github.com/ebitengine/..."},
		"Draco":         {"loader/internal/libdraco"},
		"HTTP":          {"net/http/...", "crypto/tls"},
		"templates":     {"text/template", "html/template"},
		"the command":   {"internal/cli/...", "internal/interpose/...", "github.com/spf13/...", "internal/driver/gl/nolibgl"},
	}
	for name, want := range map[string]string{
		".":                "",
		"examples/minimal": "Vulkan",
		"device/opengl":    "OpenGL",
		"device/sim":       "the simulator",
		"loader":           "the loader",
		"loader/avif":      "AVIF, the loader",
		"report/view":      "HTTP",
	} {
		var got []string
		imports := goList(t, []string{"CGO_ENABLED=1"}, "-tags=opengl,draco", "-json=ImportPath", "./"+name)
		for part, patterns := range parts {
			if slices.ContainsFunc(imports, func(p listed) bool { return place(patterns, label(p.ImportPath)) >= 0 }) {
				got = append(got, part)
			}
		}
		slices.Sort(got)
		if linked := strings.Join(got, ", "); linked != want {
			t.Errorf("%s links %q, want %q", name, linked, want)
		}
	}
}
