package loader

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/texels"
	"github.com/resmgr/resmgr/pixel"
)

// ownRules checks the rules and copies them, since a Loader and Sources outlast the call that gave them.
func (o *Options) ownRules() error {
	o.Rules = slices.Clone(o.Rules)
	for i := range o.Rules {
		r := &o.Rules[i]
		if r.Match, r.Slots = slices.Clone(r.Match), slices.Clone(r.Slots); len(r.Match) == 0 {
			r.Match = []string{"*"}
		}
		if err := (budget.Profile{Rules: o.Rules[i : i+1]}).Validate(); err != nil {
			return fmt.Errorf("Options.Rules[%d]: %w", i, err)
		}
	}
	return nil
}

// fileOf returns the path of an image's own file, or else of the scene.
func (o *origin) fileOf(image gltf.Image) string {
	if image.Span.Path == "" || image.Embedded {
		return o.name
	}
	return filepath.ToSlash(filepath.Join(filepath.Dir(o.name), image.Span.Path))
}

func (o *origin) subject(image gltf.Image) shipping.Subject {
	return shipping.Subject{Paths: slices.Compact([]string{o.name, o.fileOf(image)}), Name: o.partName(image.Name), Slots: image.Slots}
}

func (o *origin) bufferSubject(name string) shipping.Subject {
	return shipping.Subject{Paths: []string{o.name}, Name: name}
}

// settings sums the rules for a resource, and the options that say the same.
func (o *origin) settings(s shipping.Subject) shipping.Settings {
	var workDir string
	if len(o.opts.Rules) > 0 && filepath.IsAbs(o.name) {
		workDir, _ = os.Getwd() // without it, the path is matched whole
	}
	set := shipping.Match(o.opts.Rules, workDir, s, nil)
	set.Category, set.KeepFormats, set.Ignore = cmp.Or(o.opts.Category, set.Category), o.opts.KeepFormats, false
	set.Decompress = set.Decompress || o.opts.Decompress || o.opts.Decoders.Blocks != nil
	return set
}

// imageSettings returns the settings of an image and of each of its fallbacks.
func (o *origin) imageSettings(image gltf.Image) (all []shipping.Settings) {
	for _, c := range choices(image) {
		all = append(all, o.settings(o.subject(c)))
	}
	return all
}

func (o *origin) bufferCategory(name string) string {
	return cmp.Or(o.settings(o.bufferSubject(name)).Category, "geometry")
}

// imageSource describes an image for a plan.
func (o *origin) imageSource(image gltf.Image, hd texels.Header) *shipping.Source {
	s := &shipping.Source{
		TextureDesc: o.textureDesc(image, hd), Subject: o.subject(image), Substitute: texels.Substitute,
		Picture: hd.Payload == 0, Linear: image.Linear || hd.Container == sniff.HDR,
		Grey: hd.Channels == 1, GreyAlpha: hd.Channels == 2, Opaque: hd.Channels%2 == 1 || len(image.Slots) > 0 && !image.AlphaUsed,
	}
	if hd.Basis.Kind != texels.NotBasis {
		s.Grey, s.Opaque = hd.Basis.Channels == 1, s.Opaque || hd.Basis.Channels%2 == 1
		s.Targets = func(data bool) []pixel.Format {
			basis := hd.Basis
			basis.SRGB = basis.SRGB && !data
			return basis.Targets()
		}
	}
	return s
}

// plan says what an image becomes on the Manager's device or, without one, where every format can be used.
func (o *origin) plan(s *shipping.Source) shipping.Plan {
	all := func(pixel.Format) bool { return true }
	target := shipping.Target{Has: all, Filters: all}
	if o.m != nil {
		target.Filters = o.m.Filters
		target.Has = func(f pixel.Format) bool { return o.has(s.TextureDesc, f) }
	}
	return s.Plan(o.settings(s.Subject), target)
}

// has asks about a small texture, so that only the format and the kind of shape can be refused.
func (o *origin) has(desc resmgr.TextureDesc, f pixel.Format) bool {
	desc.Format, desc.Width, desc.Height, desc.Depth, desc.Levels = f, 64, 64, min(desc.Depth, 2), 1
	return o.m.Supports(desc) == nil
}
