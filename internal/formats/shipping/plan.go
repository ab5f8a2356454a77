package shipping

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Source is what a file's header, and the scene that uses it, tell of a resource.
type Source struct {
	// TextureDesc is what it becomes with no settings. A buffer has no Format.
	resmgr.TextureDesc
	Subject Subject
	// Picture is set for a source image such as PNG, which Linear marks as data.
	Picture, Linear bool
	// Grey says that its colours are equal, and Opaque that it has no alpha that a material reads.
	Grey, Opaque bool
	// GreyAlpha says that it stores those two channels, which a format of two then keeps.
	GreyAlpha bool
	// Scan, if set, decodes a picture once to find Grey and Opaque where its header cannot tell.
	Scan func() (grey, opaque bool)
	// Refusal, if set, returns why the loader cannot make a plan of it, or nil.
	Refusal func(Plan) error
	// Targets is set for Basis. It lists what that is transcoded to, best first, as data or as the file says.
	Targets func(data bool) []pixel.Format
	// Substitute, if set, gives the format for a target that cannot sample and filter another, or zero.
	Substitute func(pixel.Format) pixel.Format
	// Narrow is a buffer's size with 16-bit indices where they suffice, and Quantised with quantised attributes too.
	Narrow, Quantised uint64
}

// Hidden carries a Source in a public type, to which it adds no exported name.
type Hidden struct{ source *Source }

// Hide wraps s for embedding.
func Hide(s *Source) Hidden { return Hidden{s} }

func (h Hidden) reveal() *Source { return h.source }

// Of returns the Source that part embeds, or nil.
func Of(part interface{ reveal() *Source }) *Source { return part.reveal() }

// Target tells which formats can be sampled in a source's shape, and which filtered.
type Target struct{ Has, Filters func(pixel.Format) bool }

// Plan is what a Source becomes, and how.
type Plan struct {
	resmgr.TextureDesc
	// Data says that settings have the file's values read as they are stored, not as sRGB colour.
	Data bool
	// Read is the format that the file is decoded or transcoded to, from which Format is made.
	Read pixel.Format
	// Dropped is how many times it is halved, which may be more than it has levels to drop.
	Dropped int
	// Ruled says that a rule has named the format.
	Ruled bool
	// Lacked, unless zero, is the format that it would have if the target could use that.
	Lacked pixel.Format
	// Warning tells of a setting that cannot be met.
	Warning string
}

// Plan applies settings on a target. The format that it gives may be one that the target lacks.
func (s *Source) Plan(set Settings, t Target) Plan {
	p := Plan{TextureDesc: s.TextureDesc}
	p.Category = cmp.Or(set.Category, p.Category)
	if s.Format == 0 {
		return p
	}
	p.reshape(set)
	wanted := s.wanted(set, t)
	narrows := set.Channels != 0 && (s.Targets != nil || !s.Format.Compressed())
	p.Data = set.Linear || narrows || slices.Contains(dataFormats, wanted)
	colour := !p.Data && (s.Format.SRGB() || s.Picture && !s.Linear)

	var targets []pixel.Format
	if p.Read = InColourSpace(s.Format, colour); s.Targets != nil {
		targets = s.Targets(p.Data)
		p.Read = first(targets, t.Has, targets[0])
	}
	switch p.Format = p.Read; {
	case wanted != 0:
		p.Format, p.Ruled = InColourSpace(wanted, colour), true
	case narrows:
		p.Format = withChannels(p.Read, set.Channels)
	}
	p.replace(s, set, t)

	scaled := p.Dropped >= s.Levels
	switch {
	case slices.Contains(targets, p.Format) && !scaled:
		p.Read = p.Format
	case p.Read.Compressed() && (p.Format != p.Read || scaled) && targets == nil:
		p.Read = formats.Plain(p.Read)
	case targets != nil:
		p.Read = InColourSpace(pixel.RGBA8, colour)
	}
	return p
}

func (p *Plan) reshape(set Settings) {
	for set.MaxSize != 0 && max(p.Width, p.Height) > set.MaxSize {
		if p.Levels == 1 && !set.Convert {
			p.Warning = fmt.Sprintf("it stays %d×%d, above max_size %d, as the file has no smaller level; export it with mips, or add convert = true",
				p.Width, p.Height, set.MaxSize)
			break
		}
		p.Width, p.Height, p.Depth = pixel.LevelExtent(p.Width, 1), pixel.LevelExtent(p.Height, 1), pixel.LevelExtent(p.Depth, 1)
		p.Levels = max(p.Levels-1, 1)
		p.Dropped++
	}
	if set.NoMips {
		p.Levels = 1
	}
}

// wanted returns the format that the settings name for this kind of file, or zero.
func (s *Source) wanted(set Settings, t Target) pixel.Format {
	switch {
	case set.Format != 0 && (s.Picture || set.Convert):
		return set.Format
	case s.Targets == nil:
		return 0
	case set.BasisFormat != 0:
		return set.BasisFormat
	case set.Channels == 1:
		return first([]pixel.Format{pixel.BC4, pixel.EACR11}, t.Has, pixel.R8)
	case set.Channels == 2:
		return first([]pixel.Format{pixel.BC5, pixel.EACRG11}, t.Has, pixel.RG8)
	}
	return 0
}

// replace changes a format that the target cannot use to one that it can, where the settings allow that.
func (p *Plan) replace(s *Source, set Settings, t Target) {
	filters := func(f pixel.Format) bool { return t.Has(f) && t.Filters(f) }
	switch f := p.Format; {
	case f.Compressed():
		if set.Decompress && !t.Has(f) && t.Has(formats.Plain(f)) {
			p.Format, p.Lacked = formats.Plain(f), f
		}
	case !p.Ruled && !set.KeepFormats && s.Substitute != nil:
		if to := s.Substitute(f); to != 0 && !filters(f) && filters(to) {
			p.Format, p.Lacked = to, f
		}
	}
}

// first returns the first of the formats that is usable, or else last.
func first(list []pixel.Format, usable func(pixel.Format) bool, last pixel.Format) pixel.Format {
	if i := slices.IndexFunc(list, usable); i >= 0 {
		return list[i]
	}
	return last
}

// dataFormats have one or two channels and no sRGB form, so nobody keeps colour in them.
var dataFormats = []pixel.Format{pixel.BC4, pixel.BC5, pixel.EACR11, pixel.EACRG11, pixel.R16, pixel.RG16}

// withChannels returns the format of a depth like f's that has at most n channels, or else f.
func withChannels(f pixel.Format, n int) pixel.Format {
	for _, family := range [][]pixel.Format{
		{pixel.R8, pixel.RG8, pixel.RGBA8, pixel.BGRA8},
		{pixel.R8SNorm, pixel.RG8SNorm, pixel.RGBA8SNorm},
		{pixel.R16, pixel.RG16, pixel.RGBA16},
		{pixel.R16SNorm, pixel.RG16SNorm, pixel.RGBA16SNorm},
		{pixel.R16F, pixel.RG16F, pixel.RGBA16F},
		{pixel.R32F, pixel.RG32F, pixel.RGBA32F},
	} {
		if slices.Index(family, f) >= n {
			return family[n-1]
		}
	}
	return f
}

// InColourSpace returns the sRGB or the linear form of a format, if it has both.
func InColourSpace(f pixel.Format, srgb bool) pixel.Format {
	if twin := twins()[f]; twin != 0 && f.SRGB() != srgb {
		return twin
	}
	return f
}

var twins = sync.OnceValue(func() map[pixel.Format]pixel.Format {
	all := map[pixel.Format]pixel.Format{}
	for _, f := range pixel.Formats() {
		if !f.SRGB() {
			continue
		}
		if linear, err := pixel.ParseFormat(strings.Replace(f.String(), "_SRGB", "_UNORM", 1)); err == nil {
			all[f], all[linear] = linear, f
		}
	}
	return all
})
