package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/base/glob"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/pixel"
)

const geometryNote = `# No rule changes geometry: export it again as listed (KHR_mesh_quantization; gltfpack does both).
# Draco and meshopt alone save no VRAM, since they are decoded before the upload.
`

// paste writes the rules that turn the level's items into wanted, and returns the
// inventory that a profile with those rules gives, so that advice promises only that.
func (a *adviser) paste(wanted []item) (toml string, inv *inventory) {
	byName := map[string]*item{}
	for i, f := range a.files {
		byName[f.Name] = &wanted[a.holders[i]]
	}
	toml = a.selectFiles(wanted)
	inv, err := a.under(toml)
	// A glob matches the end of a path, so the rule for a.png reaches ui/a.png too. Later rules put that right.
	for round := 0; err == nil && round < 3; round++ {
		var reached []string
		for i, f := range inv.files {
			if is, want := &inv.items[inv.holders[i]], byName[f.Name]; want != nil && (is.Format != want.Format || is.side() != want.side()) {
				reached = append(reached, f.Name)
			}
		}
		if len(reached) == 0 {
			break
		}
		slices.SortStableFunc(reached, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		for _, name := range reached {
			w := byName[name].wish
			w.format, w.maxSize = byName[name].Format, byName[name].side()
			toml += w.toml(nil, a.literal(name))
		}
		inv, err = a.under(toml)
	}
	if err != nil {
		same := *a.inventory
		same.items = wanted
		return "# A profile cannot name so many files, or such long ones. Write rules for their folders or slots.\n", &same
	}

	note := ""
	for i := range inv.items {
		if want := byName[inv.items[i].Name]; want != nil && (want.narrowed || want.quantised) {
			inv.items[i], note = *want, geometryNote
		}
	}
	return note + toml, inv
}

// under returns the level's inventory with more rules at the end of the profile.
func (a *adviser) under(toml string) (*inventory, error) {
	v, p := *a.view, a.profile
	if toml != "" {
		more, err := budget.ParseProfile([]byte(toml))
		if err != nil {
			return nil, err
		}
		p.Rules = slices.Concat(p.Rules, more.Rules)
	}
	v.rules = newRules(p)
	v.device = a.device
	return v.inventory(), nil
}

// literal returns the glob for a path, or for a resource's name.
func (r *rules) literal(name string) string { return glob.Quote(shipping.Relative(r.workDir, name)) }

// toml returns the wish as a rule.
func (w wish) toml(slots []string, globs ...string) string {
	out := "[[rules]]\nmatch = " + list(globs) + "\n"
	if len(slots) > 0 {
		out += "slots = " + list(slots) + "\n"
	}
	if w.format != 0 {
		out += "format = " + quote(shortName(w.format)) + "\n"
	}
	if w.maxSize != 0 {
		out += fmt.Sprintf("max_size = %d\n", w.maxSize)
	}
	if w.linear {
		out += "linear = true\n"
	}
	if w.convert {
		out += "convert = true\n"
	}
	return out
}

// list returns one string alone, and several as an array.
func list(all []string) string {
	if len(all) == 1 {
		return quote(all[0])
	}
	out := "[\n"
	for _, s := range all {
		out += "  " + quote(s) + ",\n"
	}
	return out + "]"
}

// quote returns a TOML string, in which nothing is left that a terminal would act on.
func quote(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch c := string(r); {
		case r == '"' || r == '\\':
			out.WriteString(`\` + c)
		case text.EscapeWhole(c) != c:
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteString(c)
		}
	}
	return `"` + out.String() + `"`
}

// shortName returns what a person would write in a profile.
func shortName(f pixel.Format) string {
	f = shipping.InColourSpace(f, false)
	if w, h, _ := f.Block(); strings.HasPrefix(f.String(), "ASTC") {
		return fmt.Sprintf("astc_%dx%d", w, h)
	}
	return cmp.Or(map[pixel.Format]string{
		pixel.BC1RGB: "bc1_rgb", pixel.BC1: "bc1", pixel.BC3: "bc3", pixel.BC4: "bc4", pixel.BC5: "bc5", pixel.BC6H: "bc6h", pixel.BC7: "bc7",
		pixel.ETC2RGB8: "etc2_rgb", pixel.ETC2RGBA8: "etc2_rgba", pixel.EACR11: "eac_r11", pixel.EACRG11: "eac_rg11",
		pixel.R8: "r8", pixel.RG8: "rg8", pixel.RGBA8: "rgba8", pixel.R16: "r16", pixel.RGBA16F: "rgba16f",
	}[f], f.String())
}
