package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/engine/wanted"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
)

const (
	atlasSide        = 4096 // the texels across a layer, which every device allows
	defaultAtlasMost = 256 << 20
)

// Tiling says how a virtual texture gets its tiles.
type Tiling struct {
	Repeat, Atlas bool
	Read          ReadPiece
}

// rootPiece is a part of a root, which has been read.
type rootPiece struct {
	tile int
	pagetable.Piece
	payload transfer.Payload
}

// CreateVirtual makes a virtual texture, whose texels c describes as an array. It reads only the roots.
func (e *Engine) CreateVirtual(c *Creation, how Tiling) (registry.Handle, error) {
	v := &virtual{
		spec: c.Spec, priority: int(c.Traits.Priority), read: how.Read, atlasAsked: how.Atlas,
		loader: stream.NewLoader(min(max(runtime.GOMAXPROCS(0)/2, loadsAtOnce), 8)),
		reads:  map[int]*tileRead{}, failed: map[int]bool{},
	}
	e.mu.Lock()
	e.core.Leave()
	defer e.endCreate(c)
	if err := e.buildVirtual(c, v, how.Repeat); err != nil {
		e.undo(&v.sparse)
		e.letGo(v)
		return registry.Handle{}, e.core.NoteCreate(registry.KindOf(&v.spec), c.Label.Name, err)
	}
	return c.handle, nil
}

// buildVirtual gets all that a virtual texture needs, and then builds its table as the resource. It may unlock.
func (e *Engine) buildVirtual(c *Creation, v *virtual, repeat bool) (err error) {
	if e.core.Broken != nil {
		return e.core.Broken
	}
	s := &v.spec
	desc := pagetable.Desc{Format: s.Format, Width: int(s.Width), Height: int(s.Height), Layers: int(s.Layers), Levels: int(s.Levels), Repeat: repeat}
	if v.layout, err = pagetable.New(desc); err != nil {
		return invalid("virtual texture", "%v", err)
	}
	if !v.atlasAsked {
		if err = e.trySparse(v, c.Label.Name); err != nil {
			return err
		}
	}
	count := v.layout.Count()
	if v.feedback, err = e.addFeedbackReader((count+31)/32, v.showFeedback); err != nil {
		return err
	}
	if v.layout.Sparse {
		err = e.placeRoots(v)
	} else {
		err = e.joinAtlas(v, c)
	}
	if err != nil {
		return err
	}
	category := e.core.Category(e.ledger.Category(c.Label.Category))
	if need := v.rootBytes() + 4*uint64(count); category.DeniesNew(need) && !e.evictionsSuffice(category, need) {
		return e.refuse(category, need)
	}
	if err = e.readRoots(v); err != nil {
		return err
	}

	e.mu.Unlock()
	v.table, v.wanted = pagetable.NewTable(v.layout, 32*v.feedback.First()), wanted.NewSet(v.layout)
	v.requests, v.missing, v.slotOf = wanted.NewBits(count), wanted.NewBits(count), make([]slotID, count)
	e.mu.Lock()
	v.tableSpec = driver.Spec{
		Size: uint64(len(v.table.Bytes())), Format: pagetable.TableFormat, Width: uint32(v.table.Width), Height: uint32(v.table.Height),
		Depth: 1, Layers: 1, Levels: 1, Samples: 1, Usage: driver.Sampled, Shape: driver.Flat,
	}
	c.Spec, c.virtual = v.tableSpec, v
	return e.build(c, v.table.Bytes(), nil)
}

// trySparse gives a texture a sparse object and its pool, if the device and the profile can take it. It may unlock.
func (e *Engine) trySparse(v *virtual, name string) error {
	sparser, ok := e.drv.(driver.Sparser)
	if admitted := e.core.Admits(&v.spec) == nil; !ok || e.info.SparseSpace == 0 || !admitted {
		return nil
	}
	e.mu.Unlock()
	e.alloc.EmptyTrash() // which may hold address space
	object, needs, err := sparser.CreateSparse(v.spec)
	if err == nil && e.info.Labels && name != "" {
		e.drv.Label(object, name)
	}
	e.mu.Lock()
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return err
	}
	v.sparse.object = object
	desc := v.layout.Desc
	desc.Sparse, desc.Tail = true, needs.TailLevel
	if v.layout, err = pagetable.New(desc); err != nil {
		return invalid("virtual texture", "%v", err)
	}
	v.needs, v.tail = needs.Tile, (needs.Tail.Size+driver.TileBytes-1)/driver.TileBytes*driver.TileBytes
	if v.needs.Size = v.tail; v.tail > 0 {
		v.needs.Types, v.needs.Align = needs.Tile.Types&needs.Tail.Types, max(needs.Tile.Align, needs.Tail.Align)
	}
	if needs.TailLevel >= desc.Levels {
		v.needs.Size += uint64(v.layout.Roots()) * driver.TileBytes
	}
	v.pool = e.tiling.sparsePool(needs.Tile.Types)
	v.pool.users++
	return nil
}

func (v *virtual) rootRequest() alloc.Request {
	return alloc.Request{Needs: v.needs, Class: alloc.Tail, Texture: true, Later: true, Awaited: v.awaited[0]}
}

// placeRoots finds memory for a sparse texture's roots, unless only evictions can make room. It may unlock.
func (e *Engine) placeRoots(v *virtual) error {
	req, place := v.rootRequest(), &v.sparse.place
	e.widenLeaseFor(&req)
	for {
		err := e.place(place, &req)
		switch {
		case err == nil && e.alloc.Ready(place) && !e.info.RenderThreadOnly:
			return e.alloc.Commit(place, &req, driver.Object{})
		case outOfRoom(err) && e.evictionsSuffice(&e.ledger.VRAM, req.Size):
			return nil
		case !e.core.Lease.Rescue(err):
			return err
		}
	}
}

// joinAtlas gives a texture slots for its roots in the atlas of its format, which it makes if there is none. It may unlock.
func (e *Engine) joinAtlas(v *virtual, c *Creation) error {
	t := &e.tiling
	e.mu.Unlock()
	t.makingAtlas.Lock()
	defer t.makingAtlas.Unlock()
	e.mu.Lock()
	if e.core.Broken != nil {
		return e.core.Broken
	}
	p, roots := t.atlasOf(v.spec.Format), v.layout.Roots()
	if p == nil {
		var err error
		if p, err = e.makeAtlas(v.layout, c); err != nil {
			return fmt.Errorf("the atlas for %v (see Options.AtlasSize): %w", v.spec.Format, err)
		}
	}
	v.pool = p
	p.users, p.roots, p.owed = p.users+1, p.roots+roots, p.owed+roots
	if p.roots > p.size {
		return fmt.Errorf("its coarsest level takes %s for life, and the atlas for %v has %s left of %s; give it more Levels, or raise Options.AtlasSize: %w",
			bytesize.Format(uint64(roots)*p.slotBytes), v.spec.Format, bytesize.Format(uint64(max(p.size-p.roots+roots, 0))*p.slotBytes),
			bytesize.Format(uint64(p.size)*p.slotBytes), ledger.ErrOverBudget)
	}
	return nil
}

// makeAtlas makes the atlas for a layout's format, as a resource that the program never sees. It may unlock.
func (e *Engine) makeAtlas(l *pagetable.Layout, like *Creation) (*tilePool, error) {
	if lease := e.core.Lease; lease != nil { // the atlas cannot grow with the lease
		lease.Widen(cmp.Or(e.opts.AtlasSize, min(2*defaultAtlasMost, e.ledger.VRAM.Most())), false)
	}
	slotBytes := driver.Region{Width: uint32(l.TileWidth), Height: uint32(l.TileHeight), Depth: 1, Layers: 1}.Size(l.Format)
	size := cmp.Or(e.opts.AtlasSize, min(e.capacity()/2, defaultAtlasMost, e.info.Limits.MaxAllocationSize/2))
	grid := pagetable.FitGrid(int(max(size/slotBytes, 1)), atlasSide/l.TileWidth, atlasSide/l.TileHeight)
	c := &Creation{At: like.At, Label: registry.Label{Name: fmt.Sprint("atlas of ", l.Format)}, internal: true}
	c.Spec = driver.Spec{
		Size: uint64(grid.Count()) * slotBytes, Format: l.Format, Width: uint32(grid.Across * l.TileWidth), Height: uint32(grid.Down * l.TileHeight),
		Depth: 1, Layers: uint32(grid.Layers), Levels: 1, Samples: 1, Usage: driver.Sampled, Shape: driver.Array,
	}
	defer e.abandon(c)
	if err := e.build(c, nil, nil); err != nil {
		return nil, err
	}
	holder, _ := e.registry.Get(c.handle) // it has just been published
	e.registry.MakeAtlas(holder.Resource, grid.Count())
	p := e.tiling.addPool(slotBytes)
	p.atlas, p.atlasID, p.atlasSpec, p.grid = c.handle, holder.Resource, c.Spec, grid
	p.addSlots(nil, grid.Count())
	return p, nil
}

// readRoots reads the roots into RAM, on the creating goroutine. It may unlock.
func (e *Engine) readRoots(v *virtual) error {
	for tile := range v.layout.Roots() {
		for piece := range v.layout.Pieces(tile) {
			payload, err := e.payloadInRAM(v.pieceSize(piece))
			if err != nil {
				return err
			}
			v.roots = append(v.roots, rootPiece{tile, piece, payload})
			e.mu.Unlock()
			err = stream.Guarded(func() error { return v.readPiece(payload.Bytes, piece) })
			e.mu.Lock()
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// letGo gives up what a virtual texture holds from its creation on, whether or not that has succeeded.
func (e *Engine) letGo(v *virtual) {
	for _, root := range v.roots {
		e.transfers.Discard(root.payload)
	}
	v.roots = nil
	if v.feedback != nil {
		e.removeFeedbackReader(v.feedback)
	}
	p := v.pool
	if p == nil {
		return
	}
	if !v.layout.Sparse {
		if p.roots -= v.layout.Roots(); !v.open {
			p.owed -= v.layout.Roots()
		}
	}
	if p.users--; p.users == 0 {
		e.tiling.closePool(p)
	}
}
