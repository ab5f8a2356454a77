package report

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// Virtual is which tiles of a virtual texture are resident.
type Virtual struct {
	Sparse     bool `json:"sparse"` // and else its tiles are in the atlas of its format
	TileWidth  int  `json:"tile_width"`
	TileHeight int  `json:"tile_height"`
	// Levels has those above the tail, from level 0. The tail is always resident.
	Levels []TileLevel `json:"levels"`
}

// TileLevel is the tiles of one level of a virtual texture, in all its layers.
type TileLevel struct {
	Columns  int `json:"columns"`
	Rows     int `json:"rows"`
	Resident int `json:"resident"`
	Wanted   int `json:"wanted"`  // by the program, at this moment
	Missing  int `json:"missing"` // wanted, and not resident
	// Runs counts tiles that are absent and resident in turn, with spaces between: "3 2" is the fourth and the fifth.
	// Tiles are in order of layer, then row, then column, and those after the last run are absent.
	Runs string `json:"runs"`
}

// Atlas is the texture that holds the tiles of one format where there is no sparse binding.
// Each slot that is in use counts in the Bytes of its virtual texture.
type Atlas struct {
	Size      uint64 `json:"size"` // all that the device takes for it
	Slots     int    `json:"slots"`
	FreeSlots int    `json:"free_slots"`
}

// tileNote explains why a resource's bytes are not those of its shape.
func (r *Resource) tileNote() string {
	switch {
	case r.Atlas != nil:
		return fmt.Sprintf(" (the %d free of %s in %s)", r.Atlas.FreeSlots, text.Count(r.Atlas.Slots, "slot"), bytesize.Format(r.Atlas.Size))
	case r.Virtual == nil:
		return ""
	}
	resident, missing, path := 0, 0, "in the atlas"
	for _, l := range r.Virtual.Levels {
		resident, missing = resident+l.Resident, missing+l.Missing
	}
	if r.Virtual.Sparse {
		path = "bound sparsely"
	}
	if missing > 0 {
		path += fmt.Sprintf(", %d more wanted", missing)
	}
	return fmt.Sprintf(" (virtual, of %s: %s %s)", bytesize.Format(r.ContentBytes), text.Count(resident, "tile"), path)
}
