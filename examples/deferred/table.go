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
	// Each frame in flight has a copy, so no descriptor is written while the GPU may read it.
	copies [framesInFlight]tableCopy
}

type slot struct {
	texture resmgr.Texture
	id      uint32 // by which the shader says what it wanted of the texture
}

type tableCopy struct {
	pages []descriptorSet
	stale []int // the slots to write when this copy's turn comes
}

func (t *table) create(g *gpu, p *passes, m *resmgr.Manager, materials []hall.Material) error {
	t.m, t.slotOf = m, map[resmgr.Texture]int{}
	for _, material := range materials {
		for _, texture := range material {
			id, err := m.FeedbackID(texture)
			if err != nil {
				return err
			}
			t.slotOf[texture] = len(t.slots)
			t.markStale(len(t.slots))
			t.slots = append(t.slots, slot{texture, id})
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

// invalidate takes the textures that Changed lists.
func (t *table) invalidate(changed []resmgr.Texture) {
	for _, texture := range changed {
		if slot, ok := t.slotOf[texture]; ok {
			t.markStale(slot)
		}
	}
}

// update writes a copy's stale slots. It peeks, since it is the shader's feedback that keeps a texture in VRAM.
func (t *table) update(g *gpu, turn int) error {
	c := &t.copies[turn]
	for _, i := range c.stale {
		native, err := t.m.PeekTexture(t.slots[i].texture)
		if err != nil {
			return err
		}
		g.writeImage(c.pages[i/t.pageSlots], 0, i%t.pageSlots, sampledImage, native)
	}
	c.stale = c.stale[:0]
	return nil
}
