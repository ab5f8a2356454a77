package check

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/base/glob"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// rules applies a profile to files.
type rules struct {
	profile budget.Profile
	matched []bool // by rule
	workDir string
	// device is nil until a level is judged, and where the profile alone knows the target's formats.
	device driver.Driver
}

func newRules(p budget.Profile) *rules {
	dir, _ := os.Getwd() // without it, absolute paths are matched whole
	return &rules{profile: p, matched: make([]bool, len(p.Rules)), workDir: dir}
}

// of returns the sum of the rules that match any of the paths.
func (r *rules) of(paths ...string) (sum budget.Rule) {
	matches := func(rule budget.Rule, path string) bool {
		// The folders above the project must not match, however the path was written.
		if filepath.IsAbs(path) && inside(r.workDir, path) {
			path, _ = filepath.Rel(r.workDir, path)
		}
		return glob.Match(rule.Match, path)
	}
	for i, rule := range r.profile.Rules {
		if slices.ContainsFunc(paths, func(path string) bool { return matches(rule, path) }) {
			r.matched[i] = true
			sum.Category, sum.Format, sum.Ignore = cmp.Or(rule.Category, sum.Category), cmp.Or(rule.Format, sum.Format), sum.Ignore || rule.Ignore
		}
	}
	return sum
}

// idle names the rules that have matched nothing, but for those that ignore: they can only err on the safe side.
func (r *rules) idle() (globs []string) {
	for i, rule := range r.profile.Rules {
		if !r.matched[i] && !rule.Ignore {
			globs = append(globs, rule.Match[0])
		}
	}
	return globs
}

// has reports whether the target samples a format in the shape of a part.
func (r *rules) has(p *loader.Part, f pixel.Format) bool {
	allowed := compression{r.profile.Formats}.allows(f)
	if !allowed || r.device == nil {
		return allowed
	}
	spec := driver.Spec{Format: f, Usage: driver.Sampled, Width: 64, Height: 64, Layers: 1}
	if p.Depth > 1 {
		spec.Shape, spec.Depth = driver.Volume, 2
	}
	return f.Valid() && simdriver.Makes(r.device, spec)
}

// loaded returns the format that the loader would give a part on the target.
func (r *rules) loaded(p *loader.Part) pixel.Format {
	if i := slices.IndexFunc(p.Targets, func(f pixel.Format) bool { return r.has(p, f) }); i >= 0 {
		return p.Targets[i]
	}
	filters := func(f pixel.Format) bool { return r.has(p, f) && (r.device == nil || driver.Filters(r.device, f)) }
	if p.Substitute != 0 && !filters(p.Format) && filters(p.Substitute) {
		return p.Substitute
	}
	return p.Format
}

// choose returns the first of a texture's images whose format the target has.
func (r *rules) choose(p part) part {
	usable := func(p part) bool { return r.has(p.Part, r.loaded(p.Part)) }
	if i := slices.IndexFunc(p.fallbacks, usable); i >= 0 && !usable(p) {
		return p.fallbacks[i]
	}
	return p
}

// ship returns a part of the asset at path as the target would hold it and, if
// that is not what a plain load makes, what it is computed from.
func (r *rules) ship(path string, p *loader.Part) (desc resmgr.TextureDesc, computedFrom string) {
	rule := r.of(slices.Compact([]string{filepath.ToSlash(path), p.File})...)
	desc, computedFrom = p.TextureDesc, p.Encoding
	desc.Category, desc.Format = cmp.Or(rule.Category, desc.Category), r.loaded(p)
	if picture := desc.Format != 0 && p.FileFormat == ""; picture && rule.Format != 0 {
		if desc.Format = inColourSpace(rule.Format, !p.Linear); desc.Format != p.Format {
			computedFrom = p.Container
		}
	}
	return desc, computedFrom
}

// inColourSpace returns the sRGB or the linear form of a format, if it has both.
func inColourSpace(f pixel.Format, srgb bool) pixel.Format {
	if f.SRGB() == srgb {
		return f
	}
	if twin, err := pixel.ParseFormat(swapColourSpace.Replace(f.String())); err == nil {
		return twin
	}
	return f
}

var swapColourSpace = strings.NewReplacer("_SRGB", "_UNORM", "_UNORM", "_SRGB")
