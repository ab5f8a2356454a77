package gltf

import (
	"fmt"
	"maps"
	"slices"
)

// Primitive is one draw of a mesh. It has a POSITION attribute.
type Primitive struct {
	Mode       int
	Material   int // in Scene.Materials
	Attributes map[string]*Stream
	Targets    []map[string]*Stream
	Indices    *Stream // or nil
}

type streamKey struct {
	accessor integer
	indices  bool
	draco    *dracoMesh
}

func (p *parser) readMeshes() error {
	p.out.Meshes = make([][]Primitive, len(p.Meshes))
	for m, mesh := range p.Meshes {
		for i := range mesh.Primitives {
			field := fmt.Sprintf("meshes[%d].primitives[%d]", m, i)
			if _, ok := mesh.Primitives[i].Attributes["POSITION"]; !ok {
				p.warn(field + " has no POSITION, and is left out")
				continue
			}
			out, err := p.primitive(field, &mesh.Primitives[i])
			if err != nil {
				return err
			}
			p.out.Meshes[m] = append(p.out.Meshes[m], out)
		}
	}
	return nil
}

func (p *parser) primitive(field string, in *primitive) (out Primitive, err error) {
	const triangles, lastMode = 4, 6
	mode := or(in.Mode, triangles)
	if mode < 0 || mode > lastMode {
		return out, fmt.Errorf("%s.mode is %d, out of range: it must be 0 to %d", field, mode, lastMode)
	}
	out.Mode = int(mode)
	if out.Material, err = p.materialIndex(field, in.Material); err != nil {
		return out, err
	}
	d, err := p.draco(field, in)
	if err != nil {
		return out, err
	}
	position, err := p.stream(field+".attributes.POSITION", in.Attributes["POSITION"], false, d)
	if err != nil {
		return out, err
	}
	if position.Components != 3 {
		return out, fmt.Errorf("%s.attributes.POSITION: %s is not a VEC3", field, position.field)
	}
	if !position.isPosition {
		position.isPosition = true
		err = p.scan(position)
	}
	if err == nil {
		out.Attributes, err = p.attributes(field+".attributes", in.Attributes, position.Count, d)
	}
	if err != nil {
		return out, err
	}
	for t, target := range in.Targets {
		streams, err := p.attributes(fmt.Sprintf("%s.targets[%d]", field, t), target, position.Count, nil)
		if err != nil {
			return out, err
		}
		out.Targets = append(out.Targets, streams)
	}
	if in.Indices != nil {
		out.Indices, err = p.indices(field, *in.Indices, position.Count, d)
	}
	return out, err
}

func (p *parser) scan(s *Stream) error {
	b := p.out.Buffers[s.Buffer]
	b.scans = append(b.scans, s)
	// Scans count as yield, since any number of accessors may cover one view.
	return p.yield(s.field, int64(s.Count))
}

func (p *parser) attributes(field string, in map[string]integer, vertices int, d *dracoMesh) (map[string]*Stream, error) {
	out := make(map[string]*Stream, len(in))
	for _, name := range slices.Sorted(maps.Keys(in)) {
		s, err := p.stream(field+"."+name, in[name], false, d)
		if err != nil {
			return nil, err
		}
		if s.Count < vertices {
			return nil, fmt.Errorf("%s.%s: %s.count is %d, but the primitive has %d vertices", field, name, s.field, s.Count, vertices)
		}
		out[name] = s
	}
	return out, nil
}

func (p *parser) indices(field string, i integer, vertices int, d *dracoMesh) (*Stream, error) {
	s, err := p.stream(field+".indices", i, true, d)
	if err != nil {
		return nil, err
	}
	first := s.vertices == 0
	if first || vertices < s.vertices {
		s.vertices, s.primitive = vertices, field
	}
	if first {
		err = p.scan(s)
	}
	return s, err
}

// stream places an accessor: with its whole view if a GPU can read it as it lies, and else unpacked.
func (p *parser) stream(from string, i integer, indices bool, d *dracoMesh) (*Stream, error) {
	key := streamKey{accessor: i, indices: indices}
	if d != nil {
		if _, ok := d.parts[i]; ok {
			key.draco = d
		}
	}
	if s := p.streams[key]; s != nil {
		return s, nil
	}
	a, e, err := p.accessor(from, i)
	if err != nil {
		return nil, err
	}
	if key.draco != nil {
		e.draco, e.part = d, d.parts[i]
	}
	shape := shapes[a.Type]
	s := &Stream{
		field: e.field, Count: int(e.count), Normalized: a.Normalized,
		ComponentType: int(a.ComponentType), Components: int(shape.rows * shape.columns),
	}
	stride := alignUp(e.size, 4)
	asItLies := e.stride%4 == 0
	if indices {
		if !unsigned(a.ComponentType) || s.Components != 1 {
			return nil, fmt.Errorf("%s: %s is not a SCALAR of an unsigned integer type", from, e.field)
		}
		// Vulkan has 8-bit indices only by extension.
		stride, s.ComponentType = max(e.size, 2), max(s.ComponentType, typeUint16)
		asItLies = e.stride == stride && e.size == stride
	}
	asItLies = asItLies && e.draco == nil && a.BufferView != nil && a.Sparse == nil && int64(a.ByteOffset)%componentSizes[a.ComponentType] == 0

	var at place
	if asItLies {
		at, err = p.placeView(e.field, a.BufferView)
		at.offset, stride = at.offset+int64(a.ByteOffset), e.stride
	} else {
		at, err = p.add(e.field, piece{dense: e, stride: stride}, e.count*stride)
	}
	s.Buffer, s.Offset, s.Stride = at.buffer, at.offset, int(stride)
	p.streams[key] = s
	return s, err
}

func (p *parser) placeView(from string, i *integer) (place, error) {
	if at, ok := p.viewPlaces[*i]; ok {
		return at, nil
	}
	span, _, err := p.viewSpan(from, i)
	if err != nil {
		return place{}, err
	}
	at, err := p.add(fmt.Sprintf("bufferViews[%d]", *i), piece{view: span}, span.Length)
	p.viewPlaces[*i] = at
	return at, err
}
