package registry

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// tileSet holds tiles by their index, 64 to a word. It keeps no empty word, so its size follows its tiles and not the texture's.
type tileSet map[uint32]uint64

func (s tileSet) has(tile int) bool { return s[uint32(tile/64)]>>(tile%64)&1 != 0 }

func (s tileSet) flip(f trace.Flip) {
	if word := s[f.Word] ^ f.Bits; word != 0 {
		s[f.Word] = word
	} else {
		delete(s, f.Word)
	}
}

// flips returns what turns an empty set into this one.
func (s tileSet) flips() []trace.Flip {
	all := make([]trace.Flip, 0, len(s))
	for _, word := range slices.Sorted(maps.Keys(s)) {
		all = append(all, trace.Flip{Word: word, Bits: s[word]})
	}
	return all
}

// all yields the tiles in order.
func (s tileSet) all(yield func(int) bool) {
	for _, f := range s.flips() {
		for rest := f.Bits; rest != 0; rest &= rest - 1 {
			if !yield(int(f.Word)*64 + bits.TrailingZeros64(rest)) {
				return
			}
		}
	}
}

func (s tileSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// virtual is the record of a virtual texture.
type virtual struct {
	layout           *pagetable.Layout
	atlasAsked       bool
	resident, wanted tileSet
	// The changes that the trace has yet to be told. A tile that has come and gone again is in neither.
	residentFlips, wantedFlips tileSet
	unlogged                   bool
}

func (res *Resource) internal() bool { return res.Traits&trace.Internal != 0 }

// MakeVirtual says that a resource, which has been Placed, is a virtual texture with no tiles yet.
// Its Bytes are to be those of the memory that is bound to it, which leaves out its slots of an atlas.
func (r *Registry) MakeVirtual(id ID, layout *pagetable.Layout, atlasAsked bool) {
	if r.virtuals == nil {
		r.virtuals = map[ID]*virtual{}
	}
	r.Resource(id).tiled, r.newestVirtual = true, id
	r.virtuals[id] = &virtual{layout: layout, atlasAsked: atlasAsked, resident: tileSet{}, wanted: tileSet{}}
	r.logTiling(id)
}

// MakeAtlas says that a resource, which has been Placed, is the atlas of its format. Its Bytes stay those of all its slots.
func (r *Registry) MakeAtlas(id ID, slots int) {
	if r.atlases == nil {
		r.atlases = map[ID]int{}
	}
	r.Resource(id).tiled, r.atlases[id] = true, slots
	r.logTiling(id)
}

// SetResident says whether a tile is resident. A change of the texture's Bytes is recorded with it.
func (r *Registry) SetResident(id ID, tile int, on bool) {
	if v := r.virtuals[id]; v.resident.has(tile) != on {
		r.flip(id, v.resident, &v.residentFlips, tile)
	}
}

// SetWanted says whether the program asks for a tile. To begin to is a use of the texture.
func (r *Registry) SetWanted(id ID, tile int, on bool) {
	if v := r.virtuals[id]; v.wanted.has(tile) != on {
		r.flip(id, v.wanted, &v.wantedFlips, tile)
		if r.Resource(id).uses == 0 {
			r.Used(id)
		}
	}
}

func (r *Registry) flip(id ID, set tileSet, unlogged *tileSet, tile int) {
	f := trace.Flip{Word: uint32(tile / 64), Bits: 1 << (tile % 64)}
	set.flip(f)
	if !r.Recording() {
		return
	}
	if *unlogged == nil {
		*unlogged = tileSet{}
	}
	unlogged.flip(f)
	if v := r.virtuals[id]; !v.unlogged {
		v.unlogged, r.log.flipped = true, append(r.log.flipped, id)
	}
}

// NewestVirtual returns the virtual texture that has just been made, and its tiles.
func (r *Registry) NewestVirtual() (ID, *pagetable.Layout) {
	return r.newestVirtual, r.virtuals[r.newestVirtual].layout
}

// Resident reports whether a tile of a virtual texture is resident.
func (r *Registry) Resident(id ID, tile int) bool { return r.virtuals[id].resident.has(tile) }

// Wanted returns the layout of a virtual texture, and the tiles of it that the program asks for.
func (f *Fold) Wanted(id ID) (*pagetable.Layout, iter.Seq[int]) {
	v := f.registry.virtuals[id]
	return v.layout, v.wanted.all
}

// TileWords measures what the tiles cost to keep and to describe, in words of 64 tiles. Textures and atlases count as several.
func (f *Fold) TileWords() int {
	r := &f.registry
	return r.foldedWords + 16*len(r.virtuals) + 1024*len(r.atlases)
}

func (v *virtual) words() int { return len(v.resident) + len(v.wanted) }

// endTiling forgets a virtual texture or an atlas.
func (r *Registry) endTiling(id ID) {
	if v := r.virtuals[id]; v != nil {
		r.foldedWords -= v.words()
	}
	delete(r.virtuals, id)
	delete(r.atlases, id)
}

// logTiling writes the events that would have led to a virtual texture's tiles, or to an atlas.
func (r *Registry) logTiling(id ID) {
	if !r.Recording() {
		return
	}
	v, slot := r.virtuals[id], r.slot(id)
	if v == nil {
		r.log.Atlas(slot, uint32(r.atlases[id]))
		return
	}
	r.log.Virtual(slot, trace.Tiling{Tail: uint32(v.layout.Tail), Sparse: v.layout.Sparse, Repeat: v.layout.Repeat, AtlasAsked: v.atlasAsked})
	r.log.Flips(trace.Tiles, slot, v.resident.flips())
	r.log.Flips(trace.Wants, slot, v.wanted.flips())
}

func (r *Registry) logAllTiles() {
	for _, id := range r.log.flipped {
		r.logTiles(id)
	}
	r.log.flipped = r.log.flipped[:0]
}

// logTiles writes what has changed, if the resource is a virtual texture.
func (r *Registry) logTiles(id ID) {
	v := r.virtuals[id]
	if v == nil || !v.unlogged {
		return
	}
	if slot := r.slot(id); r.Recording() {
		r.log.Flips(trace.Wants, slot, v.wantedFlips.flips())
		r.log.Flips(trace.Tiles, slot, v.residentFlips.flips())
		if v.layout.Sparse {
			r.log.Place(slot, &r.Resource(id).Where)
		}
	}
	v.residentFlips, v.wantedFlips, v.unlogged = nil, nil, false
}

// applyTiles folds an event of one of the kinds that this file writes.
func (r *Registry) applyTiles(id ID, e *trace.Event) error {
	res, v := r.Resource(id), r.virtuals[id]
	if v != nil {
		defer func(before int) { r.foldedWords += v.words() - before }(v.words())
	}
	switch {
	case e.Kind == trace.Tiles && v != nil:
		return v.apply(v.resident, e.Flips)
	case e.Kind == trace.Wants && v != nil:
		return v.apply(v.wanted, e.Flips)
	case e.Kind == trace.Tiles || e.Kind == trace.Wants:
		return errors.New("a resource that is not virtual has tiles")
	case res.tiled:
		return errors.New("a texture is cut into tiles twice")
	case e.Kind == trace.Atlas && e.Value == 0:
		return errors.New("an atlas has no slots")
	case e.Kind == trace.Atlas:
		r.MakeAtlas(id, int(e.Value))
		return nil
	}
	s, t := &res.Spec, e.Tiling
	layout, err := pagetable.New(pagetable.Desc{
		Format: s.Format, Width: int(s.Width), Height: int(s.Height), Layers: int(s.Layers), Levels: int(s.Levels),
		Repeat: t.Repeat, Sparse: t.Sparse, Tail: int(t.Tail),
	})
	if err == nil {
		r.MakeVirtual(id, layout, t.AtlasAsked)
	}
	return err
}

func (v *virtual) apply(set tileSet, flips []trace.Flip) error {
	for _, f := range flips {
		if end := uint64(f.Word)*64 + uint64(bits.Len64(f.Bits)); end > uint64(v.layout.Count()) {
			return fmt.Errorf("tile %d is beyond the texture's %d", end-1, v.layout.Count())
		}
	}
	for _, f := range flips {
		set.flip(f)
	}
	return nil
}

// inAtlas returns the bytes of the slots that a resource has in the atlas of its format.
func (r *Registry) inAtlas(id ID) uint64 {
	v := r.virtuals[id]
	if v == nil || v.layout.Sparse {
		return 0
	}
	for atlas, slots := range r.atlases {
		if res := r.Resource(atlas); res.Spec.Format == v.layout.Format {
			return res.Bytes / uint64(slots) * uint64(v.resident.count())
		}
	}
	return 0
}

// describeTiles completes the row of a virtual texture or an atlas. A slot that is in use counts for its texture alone.
func (r *Registry) describeTiles(id ID, row *report.Resource) {
	if v := r.virtuals[id]; v != nil {
		row.Bytes += r.inAtlas(id)
		row.Block, row.Offset = 0, 0 // its record has those of its page table, but its bytes are in no one range
		row.Virtual = v.describe()
		row.ResidentLevels = v.layout.Levels - v.layout.Tail
		for _, l := range slices.Backward(row.Virtual.Levels) {
			if l.Resident < l.Columns*l.Rows*v.layout.Layers {
				break
			}
			row.ResidentLevels++
		}
		return
	}
	slots, used := r.atlases[id], 0
	for _, v := range r.virtuals {
		if !v.layout.Sparse && v.layout.Format == r.Resource(id).Spec.Format {
			used += v.resident.count()
		}
	}
	used = min(used, slots)
	row.Atlas = &report.Atlas{Size: row.Bytes, Slots: slots, FreeSlots: slots - used}
	row.Bytes -= row.Bytes / uint64(slots) * uint64(used)
}

func (v *virtual) describe() *report.Virtual {
	l := v.layout
	levels, runs := make([]report.TileLevel, l.Tail), make([]runLengths, l.Tail)
	for tile := range v.resident.all {
		if n := l.Level(tile); n < l.Tail {
			first, _ := l.Span(n)
			levels[n].Resident++
			runs[n].add(tile - first)
		}
	}
	for tile := range v.wanted.all {
		if n := l.Level(tile); n < l.Tail {
			levels[n].Wanted++
			if !v.resident.has(tile) {
				levels[n].Missing++
			}
		}
	}
	for n := range levels {
		levels[n].Columns, levels[n].Rows = l.Grid(n)
		levels[n].Runs = runs[n].String()
	}
	return &report.Virtual{Sparse: l.Sparse, TileWidth: l.TileWidth, TileHeight: l.TileHeight, Levels: levels}
}

// runLengths turns rising numbers into a TileLevel's Runs.
type runLengths struct {
	lengths []int
	end     int
}

func (r *runLengths) add(n int) {
	if r.lengths == nil || n != r.end {
		r.lengths = append(r.lengths, n-r.end, 0)
	}
	r.lengths[len(r.lengths)-1]++
	r.end = n + 1
}

func (r *runLengths) String() string {
	var text []byte
	for i, n := range r.lengths {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(n), 10)
	}
	return string(text)
}
