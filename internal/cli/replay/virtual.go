package replay

import (
	"errors"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// virtual follows a virtual texture. Only what the program asked for is replayed: the target decides what is resident.
type virtual struct {
	category string
	priority int8

	recorded, replayed registry.ID       // in the fold, and in the Manager's registry
	layout             *pagetable.Layout // on the target, whose tail may start at another level

	wanted  []resmgr.Region // runs of tiles
	changed bool            // the program has since asked for others
}

func (p *player) createVirtual(res *made, id registry.ID, t trace.Tiling) error {
	v, s := res.virtual, &res.spec
	if v == nil {
		return nil
	}
	desc := resmgr.VirtualDesc{
		Name: res.name, Category: v.category, Priority: v.priority, Format: s.Format,
		Width: int(s.Width), Height: int(s.Height), Layers: int(s.Layers), Levels: int(s.Levels), Repeat: t.Repeat,
		Atlas: t.AtlasAsked || driver.Admits(&p.judge.profile, s) != nil,
		Read:  func([]byte, resmgr.Region) error { return nil },
	}
	ruledOut := driver.Admits(&p.judge.profile, &driver.Spec{Shape: s.Shape, Format: s.Format}) // an atlas takes any size
	switch err := p.try(func() error { return res.keep(p.m.NewVirtualTexture(desc)) }); {
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, device.ErrOutOfMemory), errors.Is(err, resmgr.ErrOverBudget):
		ruledOut = err
	case err != nil:
		return err
	default:
		p.core.Mu.Lock()
		v.replayed, v.layout = p.core.Registry.NewestVirtual()
		p.core.Mu.Unlock()
		v.recorded, p.virtuals = id, append(p.virtuals, res)
	}
	if ruledOut != nil {
		p.reject(res.name, ruledOut)
	}
	return nil
}

// listWanted turns the tiles that the program asks for into regions, each as much of a row as it can be.
func (v *virtual) listWanted(fold *registry.Fold) {
	layout, tiles := fold.Wanted(v.recorded)
	v.wanted, v.changed = v.wanted[:0], false
	last := -1
	for tile := range tiles {
		for piece := range layout.Pieces(tile) {
			if tile == last+1 && piece.X > 0 {
				v.wanted[len(v.wanted)-1].Width += piece.Width
				continue
			}
			v.wanted = append(v.wanted, resmgr.Region{
				Level: piece.Level, Layer: piece.Layer, Layers: 1, X: piece.X, Y: piece.Y, Width: piece.Width, Height: piece.Height, Depth: 1,
			})
		}
		last = tile
	}
}

// streamTiles asks for what the program does, and waits for the tiles that have room, so that no result depends on timing.
func (p *player) streamTiles() error {
	for _, res := range p.virtuals {
		v := res.virtual
		if v.changed {
			v.listWanted(&p.fold)
		}
		for _, r := range v.wanted {
			if err := p.m.Request(res.handle.(resmgr.Texture), r); err != nil {
				return err
			}
		}
	}
	for _, res := range p.virtuals {
		if len(res.virtual.wanted) == 0 {
			continue
		}
		// Tiles make do with the room that there is, so they get none from limits that only warn.
		if err := p.enforce(true); err != nil {
			return err
		}
		err := p.m.WaitResident(res.handle)
		if err != nil && !errors.Is(err, resmgr.ErrOverBudget) && !errors.Is(err, resmgr.ErrPending) && !errors.Is(err, device.ErrOutOfMemory) {
			return err
		}
		p.observe()
	}
	return nil
}

// countTileUses counts a frame's use of each virtual texture, by its tile that lacks the most levels.
func (p *player) countTileUses() {
	if len(p.virtuals) == 0 {
		return
	}
	p.core.Mu.Lock()
	defer p.core.Mu.Unlock()
	for _, res := range p.virtuals {
		v, worst := res.virtual, 0
		for _, r := range v.wanted {
			for tile := range v.layout.Covering(r.Level, r.Layer, r.X, r.Y, r.Width, r.Height) {
				lacking := 0
				for ; tile >= v.layout.Roots() && !p.core.Registry.Resident(v.replayed, tile); tile = v.layout.Parent(tile) {
					lacking++
				}
				worst = max(worst, lacking)
			}
		}
		if len(v.wanted) > 0 {
			p.Streaming.countUse(p.frame, worst)
		}
	}
}
