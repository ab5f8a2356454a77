package tiling

// intelTileBytes is the size of a tile of any kind: one page.
const intelTileBytes = 4 << 10

// intelGrid is a rectangle of texels, of elements or of tiles.
type intelGrid struct{ w, h uint64 }

// cover returns how many cells it takes to cover the grid.
func (g intelGrid) cover(cell intelGrid) intelGrid {
	return intelGrid{roundUp(g.w, cell.w) / cell.w, roundUp(g.h, cell.h) / cell.h}
}

// yTile returns the elements in a Y tile, which is 128 bytes wide and 32 rows high.
func yTile(elementBytes uint64) intelGrid { return intelGrid{128 / elementBytes, 32} }

// intelSurface is one plane of a texture: its colours, depths or stencils, or the metadata of one of those.
//
// The hardware sees every surface as one 2D picture of elements, cut into tiles.
// Slices stand one below the other, a fixed number of rows apart, which Intel's
// manuals call QPitch. Each slice holds all its levels, so a volume's smaller
// levels take as many slices as its first.
type intelSurface struct {
	texels intelGrid // of the first level
	levels int
	slices uint64 // layers, the depth of a volume, or samples that are stored apart
	volume bool   // each slice starts on a new row of tiles

	element    intelGrid // the texels that one element stands for
	align      intelGrid // the elements that each level is padded to
	tile       intelGrid // the elements in a tile
	qPitchUnit uint64    // if not zero, the rows that QPitch is a multiple of
	pitchUnit  uint64    // if not zero, the tiles that the width is a multiple of
}

// level returns the size of a level in elements, without and with its padding.
func (s intelSurface) level(l int) (exact, padded intelGrid) {
	exact = intelGrid{max(s.texels.w>>l, 1), max(s.texels.h>>l, 1)}.cover(s.element)
	return exact, intelGrid{roundUp(exact.w, s.align.w), roundUp(exact.h, s.align.h)}
}

// slice returns the elements that a chain of levels spans. The second level lies
// below the first, and all others in a column to the right of the second.
func (s intelSurface) slice() intelGrid {
	alone, first := s.level(0)
	if s.levels <= 1 {
		return alone
	}
	_, second := s.level(1)
	var column intelGrid
	for l := 2; l < s.levels; l++ {
		_, next := s.level(l)
		column = intelGrid{max(column.w, next.w), column.h + next.h}
	}
	return intelGrid{max(first.w, second.w+column.w), first.h + max(second.h, column.h)}
}

// elements returns the size of the whole picture. The last slice is not padded to QPitch.
func (s intelSurface) elements() intelGrid {
	slice := s.slice()
	qPitch := roundUp(slice.h, max(s.align.h, s.qPitchUnit))
	if s.volume {
		qPitch = roundUp(qPitch, s.tile.h)
	}
	return intelGrid{slice.w, qPitch*(s.slices-1) + slice.h}
}

func (s intelSurface) tiles() intelGrid {
	tiles := s.elements().cover(s.tile)
	tiles.w = roundUp(tiles.w, max(s.pitchUnit, 1))
	return tiles
}

func (s intelSurface) bytes() uint64 {
	tiles := s.tiles()
	return tiles.w * tiles.h * intelTileBytes
}
