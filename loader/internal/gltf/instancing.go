package gltf

import "fmt"

const instancingExtension = "EXT_mesh_gpu_instancing"

// copies returns where a node's mesh stands, relative to the node. It gives at most limit places.
func (p *parser) copies(field string, n *node, limit int) ([]matrix, error) {
	body := n.Extensions[instancingExtension]
	if body == nil {
		return []matrix{identity}, nil
	}
	field += ".extensions." + instancingExtension
	var ext struct{ Attributes map[string]integer }
	if err := decodeJSON(field, body, &ext); err != nil {
		return nil, err
	}
	var t, r, s []float64
	count := 0
	for _, part := range []struct {
		name, shape string
		into        *[]float64
	}{{"TRANSLATION", "VEC3", &t}, {"ROTATION", "VEC4", &r}, {"SCALE", "VEC3", &s}} {
		i, ok := ext.Attributes[part.name]
		if !ok {
			continue
		}
		from := field + ".attributes." + part.name
		_, e, err := p.accessor(from, i)
		switch {
		case err != nil:
			return nil, err
		case e.count > int64(limit):
			return nil, tooManyDraws(from)
		case count != 0 && e.count != int64(count):
			return nil, fmt.Errorf("%s has %d instances, but another attribute has %d", from, e.count, count)
		}
		count = int(e.count)
		if *part.into, err = p.numbers(from, i, part.shape); err != nil {
			return nil, err
		}
	}
	out := make([]matrix, max(count, 1))
	for i := range out {
		nth := func(all []float64, size int) []float64 {
			if all == nil {
				return nil
			}
			return all[i*size:][:size]
		}
		var err error
		if out[i], err = (&node{Translation: nth(t, 3), Rotation: nth(r, 4), Scale: nth(s, 3)}).local(); err != nil {
			return nil, err
		}
	}
	return out, nil
}
