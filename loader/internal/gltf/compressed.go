package gltf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/resmgr/resmgr/loader/internal/meshopt"
)

const dracoExtension = "KHR_draco_mesh_compression"

var meshoptExtensions = []string{"EXT_meshopt_compression", "KHR_meshopt_compression"}

// DracoDecoder fills the indices and attributes of one primitive.
type DracoDecoder func(src []byte, indices []uint32, attributes []DracoAttribute) error

// LinkedDraco is set by package loader/draco as the program starts, if that is linked.
var LinkedDraco DracoDecoder

// Codecs are the decoders of geometry. Any may be nil.
type Codecs struct {
	// Draco and Meshopt are the application's, and are used even where a scene has a fallback.
	Draco   DracoDecoder
	Meshopt func(dst, src []byte, stride int, mode, filter string) error
	// DefaultDraco stands in for Draco where there is no fallback, as package meshopt does for Meshopt.
	DefaultDraco DracoDecoder
}

// DracoAttribute is one attribute for a Draco decoder to fill, tightly packed.
type DracoAttribute struct {
	ID, ComponentType, Components int
	Normalized                    bool
	Data                          []byte
}

func lacksDraco(field string) error {
	return fmt.Errorf("%s uses %s and has no fallback: that needs libdraco (on Debian, libdraco-dev) and a build with -tags draco; "+
		"a program of your own must also import github.com/resmgr/resmgr/loader/draco, or set Options.Decoders.Draco: %w",
		field, dracoExtension, errors.ErrUnsupported)
}

// lack notes the first decoder that the scene cannot be built without.
func (p *parser) lack(encoding string, err error) {
	if p.out.Missing == nil {
		p.out.Missing, p.out.Encoding = err, encoding
	}
}

// meshoptView is a compressed view.
type meshoptView struct {
	field        string
	src          Span
	size, stride int64
	mode, filter string
}

// meshoptSpan returns the span of a view's decoded bytes, or false if its plain ones are to be read.
func (p *parser) meshoptSpan(field string, v *view) (Span, bool, error) {
	at := slices.IndexFunc(meshoptExtensions, func(name string) bool { return v.Extensions[name] != nil })
	if at < 0 {
		return Span{}, false, nil
	}
	name := meshoptExtensions[at]
	if span, ok := p.meshoptSpans[v]; ok {
		return span, true, nil
	}
	builtIn := p.store.Codecs.Meshopt == nil
	if builtIn {
		// A fallback needs no decoding, but it is often declared and not shipped.
		if _, err := p.bufferSpan(field, v.Buffer); err == nil {
			return Span{}, false, nil
		}
	}
	var in struct {
		Buffer                                    *integer
		ByteOffset, ByteLength, ByteStride, Count integer
		Mode, Filter                              string
	}
	from := field + ".extensions." + name
	if err := decodeJSON(from, v.Extensions[name], &in); err != nil {
		return Span{}, true, err
	}
	size, filter := int64(v.ByteLength), cmp.Or(in.Filter, "NONE")
	src, err := p.bufferRange(from, in.Buffer, in.ByteOffset, in.ByteLength)
	switch {
	case err != nil:
	case !slices.Contains([]string{"ATTRIBUTES", "TRIANGLES", "INDICES"}, in.Mode):
		err = fmt.Errorf("%s.mode is %.20q, not ATTRIBUTES, TRIANGLES or INDICES", from, in.Mode)
	case in.ByteStride < 1 || in.ByteStride > 256 || in.Count < 1 || in.Count*in.ByteStride != v.ByteLength:
		err = fmt.Errorf("%s: count %d and byteStride %d do not make the view's %d bytes", from, in.Count, in.ByteStride, v.ByteLength)
	case builtIn:
		if err = meshopt.Check(size, src.Length, int64(in.ByteStride), in.Mode, filter); err != nil {
			err = fmt.Errorf("%s: %w", from, err)
		}
	}
	if err == nil {
		err = p.yield(from, size)
	}
	span := Span{Field: field, Length: size, meshopt: &meshoptView{field, src, size, int64(in.ByteStride), in.Mode, filter}}
	if err == nil {
		p.meshoptSpans[v] = span
	}
	return span, true, err
}

// readMeshopt keeps a view that is read in parts, so that it is not decoded for each.
func (s *Store) readMeshopt(dst []byte, v *meshoptView, offset int64) error {
	if s.views[v] == nil {
		decode := s.Codecs.Meshopt
		if decode == nil {
			decode = meshopt.Decode
		}
		src, err := s.Read(v.src)
		if err != nil {
			return err
		}
		whole, inPlace := dst, int64(len(dst)) == v.size
		if !inPlace {
			whole = make([]byte, v.size)
		}
		if err := decode(whole, src, int(v.stride), v.mode, v.filter); err != nil {
			return fmt.Errorf("%s: the Meshopt decoder: %w", v.field, err)
		}
		if inPlace {
			return nil
		}
		s.views[v] = whole
	}
	copy(dst, s.views[v][offset:])
	return nil
}

// dracoMesh is a compressed primitive. Its accessors say what it decodes to.
type dracoMesh struct {
	field      string
	src        Span
	attributes []DracoAttribute // without Data
	sizes      []int64          // of each one's Data
	indices    int64
	parts      map[integer]int // by accessor: a place in attributes, or dracoIndices
}

const dracoIndices = -1

// dracoResult is a decoded dracoMesh.
type dracoResult struct {
	of         *dracoMesh
	attributes []DracoAttribute
	indices    []uint32
}

// draco returns nil for a primitive whose plain accessors are to be read.
func (p *parser) draco(field string, in *primitive) (*dracoMesh, error) {
	body := in.Extensions[dracoExtension]
	if body == nil {
		return nil, nil
	}
	if p.store.Codecs.Draco == nil {
		if p.hasPlainData(in) {
			return nil, nil
		}
		const triangleStrip = 5
		if p.store.Codecs.DefaultDraco == nil {
			p.lack("Draco", lacksDraco(field))
		} else if or(in.Mode, 0) == triangleStrip {
			p.lack("Draco", fmt.Errorf("%s is a triangle strip, but libdraco gives lists; export it as TRIANGLES: %w", field, errors.ErrUnsupported))
		}
	}
	var ext struct {
		BufferView *integer
		Attributes map[string]integer
	}
	from := field + ".extensions." + dracoExtension
	if err := decodeJSON(from, body, &ext); err != nil {
		return nil, err
	}
	src, _, err := p.viewSpan(from, ext.BufferView)
	if err != nil {
		return nil, err
	}
	// An exporter may keep sparse positions outside the stream.
	if _, ok := ext.Attributes["POSITION"]; !ok && p.isEmpty(in.Attributes["POSITION"]) {
		return nil, fmt.Errorf("%s.attributes.POSITION is missing", from)
	}
	d := &dracoMesh{field: field, src: src, parts: map[integer]int{}}
	for _, name := range slices.Sorted(maps.Keys(ext.Attributes)) {
		i, used := in.Attributes[name]
		if _, twice := d.parts[i]; !used || twice {
			continue
		}
		a, e, err := p.accessor(field+".attributes."+name, i)
		if err != nil {
			return nil, err
		}
		d.parts[i], d.sizes = len(d.attributes), append(d.sizes, e.count*e.size)
		shape := shapes[a.Type]
		d.attributes = append(d.attributes, DracoAttribute{
			ID: int(ext.Attributes[name]), ComponentType: int(a.ComponentType), Components: int(shape.rows * shape.columns), Normalized: a.Normalized,
		})
	}
	if in.Indices != nil {
		_, e, err := p.accessor(field+".indices", *in.Indices)
		if err != nil {
			return nil, err
		}
		if _, twice := d.parts[*in.Indices]; twice {
			return nil, fmt.Errorf("%s.indices: %s is also an attribute", field, e.field)
		}
		d.parts[*in.Indices], d.indices = dracoIndices, e.count
	}
	return d, nil
}

// hasPlainData keeps a compressed primitive's empty accessors from being taken for zeros.
func (p *parser) hasPlainData(in *primitive) bool {
	used := slices.Collect(maps.Values(in.Attributes))
	if in.Indices != nil {
		used = append(used, *in.Indices)
	}
	return !slices.ContainsFunc(used, p.isEmpty)
}

// isEmpty reports whether an accessor has no data of its own.
func (p *parser) isEmpty(i integer) bool {
	a, err := pick(p.Accessors, "", "", &i)
	return err == nil && a.BufferView == nil && a.Sparse == nil
}

// decodeDraco keeps the last result, since a primitive's accessors lie together.
func (s *Store) decodeDraco(d *dracoMesh) (*dracoResult, error) {
	if s.draco.of == d {
		return &s.draco, nil
	}
	decode := s.Codecs.Draco
	if decode == nil {
		decode = s.Codecs.DefaultDraco
	}
	if decode == nil {
		return nil, lacksDraco(d.field)
	}
	src, err := s.Read(d.src)
	if err != nil {
		return nil, err
	}
	r := dracoResult{d, slices.Clone(d.attributes), make([]uint32, d.indices)}
	for i, size := range d.sizes {
		r.attributes[i].Data = make([]byte, size)
	}
	if err := decode(src, r.indices, slices.Clone(r.attributes)); err != nil {
		return nil, fmt.Errorf("%s: the Draco decoder: %w", d.field, err)
	}
	s.draco = r
	return &s.draco, nil
}

func (e *elements) unpackDraco(dst []byte, stride int64, s *Store) error {
	r, err := s.decodeDraco(e.draco)
	if err != nil {
		return err
	}
	if e.part != dracoIndices {
		for i := range e.count {
			copy(dst[i*stride:], r.attributes[e.part].Data[i*e.size:][:e.size])
		}
		return nil
	}
	for i, v := range r.indices {
		switch {
		case stride == 4:
			le.PutUint32(dst[4*i:], v)
		case v > math.MaxUint16:
			return fmt.Errorf("%s: index %d is %d, too large for its componentType", e.field, i, v)
		default:
			le.PutUint16(dst[2*i:], uint16(v))
		}
	}
	return nil
}
