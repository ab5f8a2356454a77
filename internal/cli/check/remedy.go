package check

import (
	"path"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/pixel"
)

// remedy is a way to make an item smaller.
type remedy interface {
	// apply takes one step, or reports false if there is none left. Of all
	// items, the steps that do less harm are taken first.
	apply(*item) (harm int, ok bool)
	// required reports whether the target rules the item out for a reason that this remedy can remove.
	required(*item) bool
}

// wish is the rule that advice has for an item.
type wish struct {
	format          pixel.Format
	maxSize         int
	linear, convert bool
}

func (w wish) rule() budget.Rule {
	return budget.Rule{Format: w.format, MaxSize: w.maxSize, Linear: w.linear, Convert: w.convert}
}

func (r *rules) planWith(it item, w wish) shipping.Plan {
	set := it.settings
	set.Add(w.rule())
	return it.source.Plan(set, r.target(it.source))
}

// with returns a texture as it would be under one more rule.
func (r *rules) with(it item, w wish) item {
	plan := r.planWith(it, w)
	it.TextureDesc, it.dropped, it.wish = plan.TextureDesc, plan.Dropped, w
	return it
}

// loadable reports whether the loader can make a texture under one more rule.
func (r *rules) loadable(it item, w wish) bool {
	return it.source.Refusal == nil || it.source.Refusal(r.planWith(it, w)) == nil
}

// use is what a texture holds, as far as that decides its format.
type use int

// Of two uses from grey on, the formats of the later suit both.
const (
	unknownUse use = iota // such as integers or signed values, which advice leaves as they are
	hdr
	deepGrey
	grey
	twoChannels
	opaqueColour
	opaqueData
	withAlpha
)

// ladders gives each use its formats, from the best to the smallest. Of each rung, the first that the target has is taken.
var ladders = map[use][][]pixel.Format{
	hdr:          {{pixel.BC6H, pixel.RGBA16F}},
	deepGrey:     {{pixel.R16}, {pixel.BC4, pixel.EACR11, pixel.R8}},
	grey:         {{pixel.BC4, pixel.EACR11, pixel.R8}, {pixel.ASTC6x6}, {pixel.ASTC8x8}},
	twoChannels:  {{pixel.BC5, pixel.EACRG11, pixel.ASTC4x4, pixel.RG8}, {pixel.ASTC6x6}},
	opaqueColour: {{pixel.BC1RGB, pixel.ASTC4x4, pixel.ETC2RGB8, pixel.BC7, pixel.ETC2RGBA8, pixel.RGBA8}, {pixel.ASTC6x6}, {pixel.ASTC8x8}},
	opaqueData:   {{pixel.BC7, pixel.ASTC4x4, pixel.ETC2RGB8, pixel.ETC2RGBA8, pixel.RGBA8}, {pixel.BC1RGB, pixel.ASTC6x6}, {pixel.ASTC8x8}},
	withAlpha:    {{pixel.BC7, pixel.ASTC4x4, pixel.ETC2RGBA8, pixel.BC3, pixel.RGBA8}, {pixel.ASTC6x6}, {pixel.ASTC8x8}},
}

// useOf judges by the format that a texture has under the rules so far, its slots, its header and its name.
func useOf(s *shipping.Source, now pixel.Format) use {
	from, slots := shipping.InColourSpace(s.Format, false), s.Subject.Slots
	either := func(formats ...pixel.Format) bool {
		return slices.Contains(formats, from) || slices.Contains(formats, shipping.InColourSpace(now, false))
	}
	only := func(names ...string) bool {
		return len(slots) > 0 && !slices.ContainsFunc(slots, func(slot string) bool { return !slices.Contains(names, slot) })
	}
	deep, floats := from == pixel.R16 || from == pixel.RGBA16, from == pixel.RGBA16F || from == pixel.RGBA32F || from == pixel.BC6H
	known := []pixel.Format{pixel.R8, pixel.RG8, pixel.RGBA8, pixel.BGRA8, pixel.RG16}
	switch {
	case floats && !either(pixel.R16F, pixel.R32F, pixel.RG16F, pixel.RG32F):
		return hdr
	case !deep && !slices.Contains(known, from) && (!from.Compressed() || strings.Contains(from.String(), "_SNORM") || from == pixel.BC6HSigned):
		return unknownUse
	// glTF reads these slots from the red channel alone.
	case either(pixel.R8, pixel.R16, pixel.R16F, pixel.BC4, pixel.EACR11), only("occlusion", "clearcoat", "transmission", "iridescence"), s.Grey && len(slots) == 0:
		if deep {
			return deepGrey
		}
		return grey
	case either(pixel.RG8, pixel.RG16, pixel.RG16F, pixel.BC5, pixel.EACRG11), only("normal", "clearcoatnormal"), len(slots) == 0 && s.Picture && namedAsNormals(s.Name):
		return twoChannels
	case !s.Opaque && from != pixel.BC1RGB && from != pixel.ETC2RGB8:
		return withAlpha
	case now.SRGB() || s.Picture && !s.Linear:
		return opaqueColour
	}
	return opaqueData
}

// namedAsNormals follows the custom of ending a normal map's name so.
func namedAsNormals(name string) bool {
	stem := strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	return slices.ContainsFunc([]string{"normal", "normals", "normalmap", "_n", "_nrm", "_nor", "_norm"}, func(end string) bool { return strings.HasSuffix(stem, end) })
}

// and returns a use whose formats suit both, for content that is shared.
func (u use) and(other use) use {
	switch {
	case u == other:
		return u
	case min(u, other) <= hdr:
		return unknownUse
	case min(u, other) == twoChannels: // normals suffer most from the smaller formats
		return max(u, other, opaqueData)
	}
	return max(u, other)
}

// compression gives textures the next smaller format that suits their use, or one that the target has for one that it lacks.
type compression struct{ *rules }

func (c compression) required(it *item) bool { return it.texture() && !c.has(it.source, it.Format) }

func (c compression) apply(it *item) (harm int, ok bool) {
	lacking := c.required(it)
	for harm, rung := range ladders[it.use] {
		for _, f := range rung {
			w := it.wish
			w.format, w.convert = f, !it.picture
			// These uses are data, which a format with an sRGB form must be told.
			w.linear = it.use <= twoChannels && shipping.InColourSpace(f, true) != f && !it.source.Linear
			if !c.loadable(*it, w) {
				continue
			}
			changed := c.with(*it, w)
			// Few devices have compressed volumes.
			if changed.Format.Compressed() != f.Compressed() || !c.has(it.source, changed.Format) || f.Compressed() && it.Depth > 1 {
				continue
			}
			if lacking || changed.size() < it.size() {
				*it = changed
				return harm, true
			}
			break
		}
	}
	return 0, false
}

// dropping halves textures.
type dropping struct{ *rules }

// smallestSide is where advice stops: a texture below it saves little, and shows nothing.
const smallestSide = 64

func (d dropping) required(it *item) bool {
	return d.overProfileLimit(it) || it.texture() && d.overDeviceLimit(it)
}

func (d dropping) apply(it *item) (harm int, ok bool) {
	if it.side() < 2*smallestSide && !d.required(it) {
		return 0, false
	}
	w := it.wish
	w.maxSize = it.side() / 2
	if it.dropped+1 >= it.source.Levels && it.use != unknownUse {
		w.format, w.convert = it.Format, true // the file has no smaller level
	}
	// What the loader cannot make as it is, the user's own tools make, and they can make it smaller.
	if !d.loadable(*it, w) && d.loadable(*it, it.wish) {
		return 0, false
	}
	changed := d.with(*it, w)
	if ok = changed.side() < it.side(); ok {
		*it = changed
	}
	return 0, ok
}

// requantising has geometry exported again: with 16-bit indices, which loses nothing, and then with quantised attributes.
type requantising struct{}

func (requantising) required(*item) bool { return false }

func (requantising) apply(it *item) (harm int, ok bool) {
	switch s := it.source; {
	case it.texture():
	case s.Narrow < it.bufferSize:
		it.bufferSize, it.narrowed = s.Narrow, true
		return 0, true
	case s.Quantised < it.bufferSize:
		it.bufferSize, it.quantised = s.Quantised, true
		return 1, true
	}
	return 0, false
}
