package gltf

import (
	"math"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/formats"
)

// opaqueSlots are those whose alpha glTF gives no meaning.
var opaqueSlots = []string{"metallicroughness", "normal", "occlusion", "emissive", "clearcoat", "clearcoatnormal", "clearcoatroughness", "transmission", "thickness"}

// noteUses tells each image how materials use it.
func (p *parser) noteUses() error {
	for _, m := range p.out.Materials {
		for name, slot := range m.Slots {
			im, key := &p.out.Images[slot.Image], formats.SlotKey(name)
			if at, found := slices.BinarySearch(im.Slots, key); !found {
				im.Slots = slices.Insert(im.Slots, at, key)
			}
			opaque := slices.Contains(opaqueSlots, key) || key == "basecolor" && m.AlphaMode == "OPAQUE"
			im.AlphaUsed = im.AlphaUsed || !opaque
		}
	}
	for _, im := range p.out.Images {
		for i := range im.Fallbacks {
			im.Fallbacks[i].Slots, im.Fallbacks[i].AlphaUsed = im.Slots, im.AlphaUsed
		}
	}
	return nil
}

// quantisedBytes is what an element of floats takes under KHR_mesh_quantization, padded to four bytes as glTF requires.
var quantisedBytes = map[string]int64{"POSITION": 8, "NORMAL": 4, "TANGENT": 4, "TEXCOORD": 4, "COLOR": 4, "WEIGHTS": 4}

// Savings is how many bytes less a buffer would take if the scene were exported in other ways.
type Savings struct {
	Indices    int64 // with 16 bits wherever a primitive has few enough vertices
	Attributes int64 // with floats quantised
}

// Savings returns those of each buffer.
func (s *Scene) Savings() []Savings {
	all := make([]Savings, len(s.Buffers))
	// Accessors may name the same bytes, which can be saved only once.
	seen := map[place]bool{}
	first := func(st *Stream) bool {
		at := place{st.Buffer, st.Offset}
		again := seen[at]
		seen[at] = true
		return !again
	}
	for _, mesh := range s.Meshes {
		for _, p := range mesh {
			// The largest index restarts a strip, so it names no vertex.
			if st := p.Indices; st != nil && st.ComponentType == typeUint32 && st.vertices <= math.MaxUint16 && first(st) {
				all[st.Buffer].Indices += 2 * int64(st.Count)
			}
			for _, streams := range append([]map[string]*Stream{p.Attributes}, p.Targets...) {
				for name, st := range streams {
					kind, _, _ := strings.Cut(name, "_")
					if to := quantisedBytes[kind]; to != 0 && st.ComponentType == typeFloat32 && first(st) {
						all[st.Buffer].Attributes += max(4*int64(st.Components)-to, 0) * int64(st.Count)
					}
				}
			}
		}
	}
	for i, saved := range all {
		if saved.Indices+saved.Attributes >= s.Buffers[i].Size { // its accessors overlap
			all[i] = Savings{}
		}
	}
	return all
}
