package check

import (
	"slices"

	"github.com/resmgr/resmgr/pixel"
)

// remedy is a way to make an item smaller.
type remedy interface {
	// apply takes one step, or reports false if there is none left.
	apply(*item) bool
	// required reports whether the profile rules the item out for a reason that this remedy can remove.
	required(*item) bool
}

type sharing struct{}

func (sharing) required(*item) bool { return false }

func (sharing) apply(it *item) bool {
	if it.gone || it.repeats == "" {
		return false
	}
	it.gone = true
	return true
}

// compression stores textures in one of formats; nil allows any.
type compression struct{ formats []pixel.Format }

// blockFormats keep every channel of their key, at the best quality of each family.
var blockFormats = map[pixel.Format][]pixel.Format{
	pixel.R8:        {pixel.BC4, pixel.EACR11},
	pixel.RG8:       {pixel.BC5, pixel.EACRG11, pixel.ASTC4x4},
	pixel.RGBA8:     {pixel.BC7, pixel.ASTC4x4, pixel.ETC2RGBA8, pixel.BC3},
	pixel.RGBA8SRGB: {pixel.BC7SRGB, pixel.ASTC4x4SRGB, pixel.ETC2RGBA8SRGB, pixel.BC3SRGB},
}

func (c compression) allows(f pixel.Format) bool {
	return c.formats == nil || slices.Contains(c.formats, f)
}

func (c compression) required(it *item) bool { return it.texture() && !c.allows(it.Format) }

func (c compression) apply(it *item) bool {
	i := slices.IndexFunc(blockFormats[it.Format], c.allows)
	// Few devices have compressed volumes.
	if i < 0 || it.gone || it.Depth > 1 {
		return false
	}
	it.Format = blockFormats[it.Format][i]
	return true
}

// dropping takes off top levels; maxSide is the profile's largest texture, or zero.
type dropping struct{ maxSide int }

// smallestSide is where advice stops: a texture below it saves little, and shows nothing.
const smallestSide = 64

func (d dropping) required(it *item) bool { return d.maxSide != 0 && it.side() > d.maxSide }

func (d dropping) apply(it *item) bool {
	if it.gone || it.side() < 2*smallestSide && !d.required(it) {
		return false
	}
	it.Width, it.Height, it.Depth = pixel.LevelExtent(it.Width, 1), pixel.LevelExtent(it.Height, 1), pixel.LevelExtent(it.Depth, 1)
	it.Levels = max(it.Levels-1, 1)
	it.dropped++
	return true
}
