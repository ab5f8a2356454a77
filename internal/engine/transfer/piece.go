package transfer

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// cutPiece returns the part of an operation that starts done bytes into it, and has at most limit.
func cutPiece(whole *driver.Op, done, limit uint64) driver.Op {
	op := *whole
	op.Size = min(whole.Size-done, limit)
	if op.Kind != driver.OpCopy {
		op.Region = nextPiece(whole.Region, op.Spec.Format, done, op.Size)
		op.Size = op.Region.Size(op.Spec.Format)
	}
	return op
}

// nextPiece returns the largest box of at most limit bytes that starts done
// bytes into a region's tightly packed content: whole slices, else whole rows,
// else a part of one row. limit is at least one block.
func nextPiece(r driver.Region, f pixel.Format, done, limit uint64) driver.Region {
	w, h, b := r.Plane.Of(f).Block()
	blockWidth, blockHeight, blockBytes := uint32(w), uint32(h), uint64(b)
	rowBytes, rows, slices := r.Rows(f)
	slice, row, column := done/rowBytes/rows, done/rowBytes%rows, done%rowBytes

	p, count := r, uint64(1)
	switch {
	case column == 0 && row == 0 && limit >= rowBytes*rows:
		count = min(limit/(rowBytes*rows), slices-slice)
	case column == 0 && limit >= rowBytes:
		p.Y += uint32(row) * blockHeight
		p.Height = min(uint32(limit/rowBytes)*blockHeight, r.Y+r.Height-p.Y)
	default:
		p.Y += uint32(row) * blockHeight
		p.Height = min(blockHeight, r.Y+r.Height-p.Y)
		p.X += uint32(column/blockBytes) * blockWidth
		p.Width = min(uint32(limit/blockBytes)*blockWidth, r.X+r.Width-p.X)
	}
	// A texture has layers or depth, never both.
	if r.Depth > 1 {
		p.Z, p.Depth = r.Z+uint32(slice), uint32(count)
	} else {
		p.Layer, p.Layers = r.Layer+uint32(slice), uint32(count)
	}
	return p
}

// pieceLimit returns a limit of at most so many bytes under which the pieces of a whole level keep to a grain, or 0 if there is none.
func pieceLimit(level driver.Region, f pixel.Format, most uint64, grain *driver.Grain) uint64 {
	rowBytes, rows, _ := level.Rows(f)
	slicesAtOnce := uint64(1) // no grain joins layers
	if level.Depth > 1 {
		slicesAtOnce = uint64(grain.Depth)
	}
	slab, band := rowBytes*rows*slicesAtOnce, rowBytes*uint64(grain.Height)
	switch {
	case level.Size(f) <= most:
		return most
	case slab != 0 && slab <= most:
		return most / slab * slab
	case slicesAtOnce == 1 && band != 0:
		return most / band * band
	}
	return 0
}
