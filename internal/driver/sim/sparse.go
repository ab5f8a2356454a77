package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
)

// sparse is the memory of a sparse texture. Each bound tile, and the tail, is an object in its
// block's tree, so it is held to the rules of any other tenant. Its content lies there tightly packed.
type sparse struct {
	needs driver.SparseNeeds
	space uint64 // of addresses
	bound map[tileKey]*object
}

type tileKey struct{ level, layer, x, y uint32 }

var tailKey = tileKey{level: ^uint32(0)}

func (k tileKey) String() string {
	if k == tailKey {
		return "the tail"
	}
	return fmt.Sprintf("tile (%d, %d) of level %d, layer %d", k.x, k.y, k.level, k.layer)
}

var _ driver.Sparser = (*Driver)(nil)

// CreateSparse implements driver.Sparser.
func (d *Driver) CreateSparse(s driver.Spec) (native driver.Object, needs driver.SparseNeeds, err error) {
	const call = "CreateSparse"
	err = d.locked(call, func() error {
		if err := d.info.CanBeSparse(&s, 0, 0); err != nil {
			return err
		}
		if err := d.supported(&s); err != nil {
			return fmt.Errorf("%s: %w", describe(&s), err)
		}
		if err := wellFormed(&s); err != nil {
			return d.refuse(call, err)
		}
		memory := d.laySparse(&s)
		if err := d.info.CanBeSparse(&s, memory.space, d.sparseUsed); err != nil {
			return err
		}
		d.sparseUsed += memory.space
		handle, o := d.objects.add()
		native = driver.Object{Handle: handle, View: ^handle, Layout: restingLayout(&s), Texture: true, Sparse: true}
		*o, needs = object{native: native, spec: s, sparse: memory}, memory.needs
		return nil
	})
	return native, needs, err
}

// laySparse starts the tail with the first level that is narrower or lower than a tile, and gives each layer one.
func (d *Driver) laySparse(s *driver.Spec) *sparse {
	w, h := driver.TileShape(s.Format)
	m := &sparse{bound: map[tileKey]*object{}}
	level := 0
	for ; level < int(s.Levels) && s.Level(level).Width >= w && s.Level(level).Height >= h; level++ {
		across, down := s.Tiles(level)
		m.space += uint64(across) * uint64(down) * uint64(s.Layers) * driver.TileBytes
	}
	tile := driver.Needs{Size: driver.TileBytes, Align: driver.TileBytes, Types: d.textureTypes}
	m.needs = driver.SparseNeeds{Tile: tile, Tail: tile, TailLevel: level}
	m.needs.Tail.Size = roundUp((s.Size-s.LevelOffset(level))/uint64(s.Layers), driver.TileBytes) * uint64(s.Layers)
	m.space += m.needs.Tail.Size
	return m
}

// A rebinding is one change that a Bind has made, kept so that a refusal can undo it.
type rebinding struct {
	of   *sparse
	key  tileKey
	tile *object
}

// toggle binds the tile if it is unbound, and the reverse.
func (r rebinding) toggle() {
	if b := r.tile.block; r.of.bound[r.key] == nil {
		r.of.bound[r.key], b.bound = r.tile, insert(b.bound, r.tile)
	} else {
		delete(r.of.bound, r.key)
		b.bound = remove(b.bound, r.tile)
		r.tile.left, r.tile.right = nil, nil
	}
}

// Bind implements driver.Sparser. It is stricter than the order of the queue calls for:
// a tile may not be unbound while a submit that uses it is incomplete.
func (d *Driver) Bind(binds []driver.Bind) error {
	return d.onRenderThread("Bind", func() error {
		done, seen := make([]rebinding, 0, len(binds)), make(map[rebinding]bool, len(binds))
		for i := range binds {
			r, err := d.checkRebinding(&binds[i])
			which := rebinding{of: r.of, key: r.key}
			if err == nil && seen[which] {
				err = fmt.Errorf("%v is named twice, and the binds of one call have no order", r.key)
			}
			if err != nil {
				for _, r := range slices.Backward(done) {
					r.toggle()
				}
				return d.refuse("Bind", fmt.Errorf("bind %d: %w", i, err))
			}
			r.toggle()
			done, seen[which] = append(done, r), true
		}
		next := d.queues[mainQueue].submitted + 1
		for i, r := range done {
			r.tile.block.lastUse[mainQueue], d.objects.get(binds[i].Texture.Handle).lastUse[mainQueue] = next, next
		}
		return nil
	})
}

func (d *Driver) checkRebinding(b *driver.Bind) (rebinding, error) {
	o, err := d.find(b.Texture)
	if err != nil {
		return rebinding{}, err
	} else if o.sparse == nil {
		return rebinding{}, fmt.Errorf("%s is not sparse", o)
	}
	r, needs := rebinding{of: o.sparse, key: tileKey{b.Level, b.Layer, b.X, b.Y}}, o.sparse.needs.Tile
	if b.Tail {
		r.key, needs = tailKey, o.sparse.needs.Tail
	}
	r.tile = r.of.bound[r.key]
	switch across, down := o.spec.Tiles(int(b.Level)); {
	case needs.Size == 0, !b.Tail && (b.Level >= uint32(r.of.needs.TailLevel) || b.Layer >= o.spec.Layers || b.X >= across || b.Y >= down):
		err = errors.New("there is no such part")
	case b.Memory != 0 && r.tile != nil:
		err = errors.New("it is bound already")
	case b.Memory != 0:
		r.tile, err = d.newTile(o, needs, d.blocks.get(b.Memory), b.Offset)
	case b.Tail:
		err = errors.New("only Destroy unbinds it")
	case r.tile == nil:
		err = errors.New("it is not bound")
	case d.unfinished(&r.tile.lastUse) != "":
		err = fmt.Errorf("it is in use by %s, which is not complete", d.unfinished(&r.tile.lastUse))
	}
	if err != nil {
		err = fmt.Errorf("%v of %s: %w", r.key, o, err)
	}
	return r, err
}

func (d *Driver) newTile(of *object, n driver.Needs, b *block, offset uint64) (*object, error) {
	switch {
	case b == nil:
		return nil, errNoBlock
	case b.dedicated:
		return nil, errors.New("the memory is dedicated to another resource")
	case n.Types>>b.memoryType&1 == 0:
		return nil, fmt.Errorf("it cannot be in memory type %d, only in %#b", b.memoryType, n.Types)
	case offset%n.Align != 0:
		return nil, fmt.Errorf("it must be aligned to %d, and is at %d", n.Align, offset)
	case !within(offset, n.Size, b.size):
		return nil, fmt.Errorf("%d bytes at %d pass the end of memory of %d", n.Size, offset, b.size)
	}
	tile := &object{native: of.native, spec: of.spec, label: of.label, block: b, offset: offset, size: n.Size, needed: n.Size}
	return tile, d.checkNeighbours(&of.spec, b, offset, n.Size, n.Size)
}

// unbindAll is the part of Destroy for a sparse texture.
func (d *Driver) unbindAll(m *sparse) {
	for key, tile := range m.bound {
		rebinding{m, key, tile}.toggle()
	}
	d.sparseUsed -= m.space
}

// Sample plays a shader of the frame that the next Submit ends, which reads a region of a sparse texture.
// It refuses a tile that is not bound, and none can be unbound until that submit is complete.
func (d *Driver) Sample(texture driver.Object, g driver.Region) error {
	return d.locked("Sample", func() error {
		var pieces []piece
		o, err := d.find(texture)
		if err == nil && o.sparse == nil {
			err = fmt.Errorf("%s is not sparse", o)
		}
		if err == nil {
			if err = checkRegion(&o.spec, g); err == nil {
				pieces, err = o.pieces(g)
			}
		}
		if err != nil {
			return d.refuse("Sample", err)
		}
		next := d.queues[mainQueue].submitted + 1
		o.lastUse[mainQueue] = next
		for i := range pieces {
			pieces[i].use(mainQueue, next)
		}
		return nil
	})
}

// A piece is the memory of some texels of one layer, which lie there tightly packed.
type piece struct {
	place
	holds driver.Region
}

// pieces returns the memory that a region of a sparse texture lies in.
func (o *object) pieces(g driver.Region) (all []piece, err error) {
	s, tail := &o.spec, o.sparse.needs.TailLevel
	add := func(key tileKey, skip uint64, holds driver.Region) {
		if tile := o.sparse.bound[key]; tile != nil {
			all = append(all, piece{place{tile, tile.block, tile.offset + skip}, holds})
		} else {
			err = fmt.Errorf("%v of %s is not bound", key, o)
		}
	}
	w, h := driver.TileShape(s.Format)
	for layer := g.Layer; layer < g.Layer+g.Layers; layer++ {
		if level := int(g.Level); level >= tail {
			holds := s.Level(level)
			holds.Layer, holds.Layers = layer, 1
			add(tailKey, s.LevelOffset(level)-s.LevelOffset(tail)+uint64(layer)*holds.Size(s.Format), holds)
			continue
		}
		for y := g.Y / h; y*h < g.Y+g.Height && err == nil; y++ {
			for x := g.X / w; x*w < g.X+g.Width; x++ {
				add(tileKey{g.Level, layer, x, y}, 0, s.Tile(g.Level, layer, x, y))
			}
		}
	}
	return all, err
}

// checkSparse gives its pieces to a step on a sparse texture.
func (s *step) checkSparse(id queueID) (err error) {
	o := s.dst.object
	if o.sparse == nil {
		o = s.src.object
	}
	switch {
	case id != mainQueue:
		err = fmt.Errorf("%s is sparse, so it is the main queue's alone", o)
	case s.Kind == driver.OpUpload || s.Kind == driver.OpDownload:
		s.pieces, err = o.pieces(s.Region)
	case s.Kind != driver.OpInit:
		err = fmt.Errorf("%s is sparse, so it takes only uploads and downloads", o)
	case o.sparse.needs.Tail.Size > 0 && o.sparse.bound[tailKey] == nil:
		err = fmt.Errorf("the tail of %s, which may hold metadata, is not bound before its OpInit", o)
	}
	return err
}

// copyPieces runs an upload or a download of a sparse texture.
func (s *step) copyPieces() {
	f, g := s.Spec.Format, s.Region
	bw, bh, size := f.Block()
	// at returns where a texel lies in the packed content of a region.
	at := func(in driver.Region, layer, x, y uint32) uint64 {
		pitch, rows, _ := in.Rows(f)
		return (uint64(layer-in.Layer)*rows+uint64(y-in.Y)/uint64(bh))*pitch + uint64(int(x-in.X)/bw*size)
	}
	for _, p := range s.pieces {
		in := p.holds
		x, bottom := max(g.X, in.X), min(g.Y+g.Height, in.Y+in.Height)
		run, _, _ := driver.Region{Width: min(g.X+g.Width, in.X+in.Width) - x}.Rows(f)
		for y := max(g.Y, in.Y); y < bottom; y += uint32(bh) {
			inTile, inBuffer := p.offset+at(in, in.Layer, x, y), at(g, in.Layer, x, y)
			if s.Kind == driver.OpUpload {
				p.block.copyFrom(inTile, &s.src.block.content, s.src.offset+s.SrcOffset+inBuffer, run)
			} else {
				s.dst.block.copyFrom(s.dst.offset+s.DstOffset+inBuffer, &p.block.content, inTile, run)
			}
		}
	}
}
