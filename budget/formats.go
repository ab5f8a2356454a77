package budget

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// shortNames are what programmers call the usual formats, with no separator.
var shortNames = withASTC(map[string]pixel.Format{
	"bc1": pixel.BC1, "bc1rgb": pixel.BC1RGB, "bc2": pixel.BC2, "bc3": pixel.BC3, "bc4": pixel.BC4, "bc5": pixel.BC5, "bc6h": pixel.BC6H, "bc7": pixel.BC7,
	"dxt1": pixel.BC1, "dxt3": pixel.BC2, "dxt5": pixel.BC3,
	"etc2rgb": pixel.ETC2RGB8, "etc2rgba": pixel.ETC2RGBA8, "eacr11": pixel.EACR11, "eacrg11": pixel.EACRG11,
	"r8": pixel.R8, "rg8": pixel.RG8, "rgba8": pixel.RGBA8, "bgra8": pixel.BGRA8,
	"r16": pixel.R16, "rg16": pixel.RG16, "rgba16": pixel.RGBA16,
	"r16f": pixel.R16F, "rg16f": pixel.RG16F, "rgba16f": pixel.RGBA16F,
	"r32f": pixel.R32F, "rg32f": pixel.RG32F, "rgba32f": pixel.RGBA32F,
	"d16": pixel.D16, "d24s8": pixel.D24S8, "d32f": pixel.D32F,
})

func withASTC(names map[string]pixel.Format) map[string]pixel.Format {
	for _, f := range formats.Members("astc") {
		if w, h, _ := f.Block(); !f.SRGB() {
			names[fmt.Sprintf("astc%dx%d", w, h)] = f
		}
	}
	return names
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// format reads one format's name. others are further words to suggest.
func (n *node) format(others []string) (pixel.Format, error) {
	if f, ok := shortNames[separators.Replace(strings.ToLower(n.value))]; ok {
		return f, nil
	}
	f, err := pixel.ParseFormat(n.value)
	if err == nil {
		return f, nil
	}
	if formats.Members(n.value) != nil {
		return 0, n.errorf(`%s: %q is a family; name one format, such as "bc7", "etc2_rgba" or "astc_6x6"`, n.path, n.value)
	}
	names := slices.Concat(others, slices.Sorted(maps.Keys(shortNames)))
	for _, f := range pixel.Formats() {
		names = append(names, f.String())
	}
	if near, ok := text.Nearest(n.value, names); ok {
		return 0, n.errorf("%s: unknown format %q; did you mean %q?", n.path, n.value, near)
	}
	if len(others) > 0 {
		return 0, n.errorf("%s: %w, or a family: bc, etc2, astc, uncompressed", n.path, err)
	}
	return 0, n.errorf("%s: %w", n.path, err)
}

func formatInto(dst *pixel.Format) func(*node) error {
	return func(n *node) (err error) {
		*dst, err = n.format(nil)
		return err
	}
}

func (p *Profile) readFormats(n *node) error {
	if n.kind == unstable.String && strings.EqualFold(n.value, "all") {
		p.Formats = nil
		return nil
	}
	if n.kind != unstable.Array || len(n.children) == 0 {
		return n.errorf(`formats must be a list, such as ["bc", "astc"] or ["uncompressed"], or else "all"`)
	}
	var all []pixel.Format
	for _, e := range n.children {
		members := formats.Members(e.value)
		if members == nil {
			f, err := e.format(formats.Names())
			if err != nil {
				return err
			}
			members = []pixel.Format{f}
		}
		all = append(all, members...)
	}
	// Targets differ in their compressed formats, so a list of those alone does not rule out the rest.
	if !slices.ContainsFunc(all, func(f pixel.Format) bool { return !f.Compressed() }) {
		all = append(all, formats.Members(formats.Uncompressed)...)
	}
	slices.Sort(all)
	p.Formats = slices.Compact(all)
	return nil
}
