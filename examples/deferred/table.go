//go:build cgo

package main

import (
	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/hall"
)

const (
	slotsPerMaterial = len(hall.Material{})
	tableSlots       = hall.Materials * slotsPerMaterial
)

// table is the descriptors of all materials. A texture keeps its slot for life, while the Manager
// evicts, streams and moves it. No slot is ever empty, since an evicted texture keeps its smallest levels.
type table struct {
	m         *resmgr.Manager
	pageSlots int // in one descriptor set: all, or one material's where the GPU cannot index them
	slots     []slot
	slotOf    map[resmgr.Texture]int
	visible   []resmgr.Texture
	// Each frame in flight has a copy, so no descriptor is written while the GPU may read it.
	copies [framesInFlight]tableCopy
}

type slot struct {
	texture resmgr.Texture
	level   int // its hint, and the first level of its view
}

type tableCopy struct {
	pages []descriptorSet
	stale []int // the slots to write when this copy's turn comes
}

func (t *table) create(g *gpu, p *passes, m *resmgr.Manager, materials []hall.Material) error {
	t.m, t.slotOf = m, map[resmgr.Texture]int{}
	for _, material := range materials {
		for _, texture := range material {
			t.slotOf[texture] = len(t.slots)
			t.markStale(len(t.slots))
			t.slots = append(t.slots, slot{texture: texture})
		}
	}
	for i := range t.copies {
		t.copies[i].pages = g.newSets(p.page, len(t.slots)/t.pageSlots)
	}
	return g.err
}

func (t *table) markStale(slot int) {
	for i := range t.copies {
		t.copies[i].stale = append(t.copies[i].stale, slot)
	}
}

// steer takes the finest level that the next frame needs of each material, or -1 if it needs none.
func (t *table) steer(levels []int) error {
	t.visible = t.visible[:0]
	for i := range t.slots {
		s, level := &t.slots[i], levels[i/slotsPerMaterial]
		if level < 0 {
			continue
		}
		t.visible = append(t.visible, s.texture)
		if level != s.level {
			if err := t.m.Hint(s.texture, level); err != nil {
				return err
			}
			s.level = level
			t.markStale(i)
		}
	}
	return nil
}

// invalidate takes the textures that Changed lists.
func (t *table) invalidate(changed []resmgr.Texture) {
	for _, texture := range changed {
		if slot, ok := t.slotOf[texture]; ok {
			t.markStale(slot)
		}
	}
}

// update writes a copy's stale slots. It peeks, since being in the table is no reason for a texture to stay in VRAM.
func (t *table) update(g *gpu, turn int) error {
	c := &t.copies[turn]
	for _, i := range c.stale {
		// A view from the hinted level is sampled alike whether or not finer ones are
		// resident. So the picture does not change when they are evicted.
		native, err := t.m.PeekView(t.slots[i].texture, resmgr.View{Level: t.slots[i].level})
		if err != nil {
			return err
		}
		g.writeImage(c.pages[i/t.pageSlots], 0, i%t.pageSlots, sampledImage, native)
	}
	c.stale = c.stale[:0]
	return nil
}
