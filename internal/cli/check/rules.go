package check

import (
	"fmt"
	"os"
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/internal/formats/shipping"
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

// of returns the sum of the rules for a file as a whole.
func (r *rules) of(path string) shipping.Settings {
	return r.settings(shipping.Subject{Paths: []string{path}})
}

func (r *rules) settings(s shipping.Subject) shipping.Settings {
	return shipping.Match(r.profile.Rules, r.workDir, s, r.matched)
}

// idle names the rules that have matched nothing, but for those that ignore: they can only err on the safe side.
func (r *rules) idle() (globs []string) {
	for i, rule := range r.profile.Rules {
		if !r.matched[i] && !rule.Ignore {
			globs = append(globs, slices.Concat(rule.Match, rule.Slots)[0])
		}
	}
	return globs
}

// allows reports whether the profile lists a format, or lists none.
func (r *rules) allows(f pixel.Format) bool {
	return r.profile.Formats == nil || slices.Contains(r.profile.Formats, f)
}

// has reports whether the target samples a format in the shape of a source.
func (r *rules) has(s *shipping.Source, f pixel.Format) bool {
	if allowed := r.allows(f); !allowed || r.device == nil {
		return allowed
	}
	return r.makes(s, f, smallestSide, smallestSide)
}

func (r *rules) overProfileLimit(it *item) bool {
	return r.profile.MaxTextureSize != 0 && it.side() > r.profile.MaxTextureSize
}

// overDeviceLimit reports whether the device refuses a texture for its width or height alone.
func (r *rules) overDeviceLimit(it *item) bool {
	return r.device != nil && !r.makes(it.source, it.Format, it.Width, it.Height) && r.makes(it.source, it.Format, smallestSide, smallestSide)
}

func (r *rules) makes(s *shipping.Source, f pixel.Format, width, height int) bool {
	spec := driver.Spec{Format: f, Usage: driver.Sampled, Width: uint32(width), Height: uint32(height), Layers: 1}
	if s.Depth > 1 {
		spec.Shape, spec.Depth = driver.Volume, 2
	}
	return f.Valid() && simdriver.Makes(r.device, spec)
}

func (r *rules) target(s *shipping.Source) shipping.Target {
	return shipping.Target{
		Has:     func(f pixel.Format) bool { return r.has(s, f) },
		Filters: func(f pixel.Format) bool { return r.device == nil || driver.Filters(r.device, f) },
	}
}

// shipped is a part as the target would hold it.
type shipped struct {
	part
	settings shipping.Settings
	plan     shipping.Plan
}

// ship plans the first of a texture's images that the target can take as it is,
// or else the first that it can take decompressed, or else the first.
func (r *rules) ship(p part) (best shipped) {
	for i, p := range append([]part{p}, p.fallbacks...) {
		s := shipped{part: p, settings: r.settings(p.shipping.Subject)}
		s.plan = p.shipping.Plan(s.settings, r.target(p.shipping))
		switch usable := s.plan.Format == 0 || r.has(p.shipping, s.plan.Format); {
		case usable && !s.plan.Lacked.Compressed():
			return s
		case i == 0, usable && best.plan.Lacked == 0:
			best = s
		}
	}
	return best
}

// choose returns the image of a texture that counts.
func (r *rules) choose(p part) part {
	if len(p.fallbacks) == 0 {
		return p
	}
	return r.ship(p).part
}

// computedFrom names what the part's size is computed from, if its format is not that of a plain load.
func (s *shipped) computedFrom() string {
	if s.plan.Ruled && s.plan.Format != s.Format && s.Targets == nil {
		return s.Container
	}
	return s.Encoding
}

// warnings tells of the settings that an asset cannot meet.
func (r *rules) warnings(a *asset) (all []string) {
	for _, p := range a.parts {
		s := r.ship(p)
		if s.plan.Warning != "" {
			all = append(all, s.Name+": "+s.plan.Warning)
		}
		if s.shipping.Refusal == nil {
			continue
		}
		if err := s.shipping.Refusal(s.plan); err != nil {
			all = append(all, fmt.Sprintf("%s counts as %v, which your own tools must make: %v", s.Name, s.plan.Format, err))
		}
	}
	return all
}
