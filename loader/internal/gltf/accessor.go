package gltf

import (
	"errors"
	"fmt"
	"math"
)

// Component types, which are OpenGL's.
const (
	typeInt8    = 5120
	typeUint8   = 5121
	typeInt16   = 5122
	typeUint16  = 5123
	typeUint32  = 5125
	typeFloat32 = 5126
)

var componentSizes = map[integer]int64{typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeUint32: 4, typeFloat32: 4}

var shapes = map[string]struct{ rows, columns int64 }{
	"SCALAR": {1, 1}, "VEC2": {2, 1}, "VEC3": {3, 1}, "VEC4": {4, 1}, "MAT2": {2, 2}, "MAT3": {3, 3}, "MAT4": {4, 4},
}

func unsigned(t integer) bool { return t == typeUint8 || t == typeUint16 || t == typeUint32 }

func alignUp(n, to int64) int64 { return (n + to - 1) / to * to }

// elements is a checked accessor: where its values lie.
type elements struct {
	field               string
	count, size, stride int64
	base                Span // of no length if the accessor has no view

	overrides, indexSize int64
	indices, values      Span

	draco *dracoMesh // if set, it gives the values in place of base
	part  int        // of draco
}

// accessor checks the accessor that a field refers to.
func (p *parser) accessor(from string, i integer) (*accessor, *elements, error) {
	a, err := pick(p.Accessors, "accessors", from, &i)
	if err != nil {
		return nil, nil, err
	}
	e, err := p.elements(fmt.Sprintf("accessors[%d]", i), a)
	return a, e, err
}

// numbers reads an accessor that the CPU needs. If a decoder is missing, compressed ones are zeros.
func (p *parser) numbers(from string, i integer, shape string) ([]float64, error) {
	a, e, err := p.accessor(from, i)
	if err != nil {
		return nil, err
	}
	if a.Type != shape {
		return nil, fmt.Errorf("%s: %s is not a %s", from, e.field, shape)
	}
	size := componentSizes[a.ComponentType]
	count := e.count * e.size / size
	if err := p.yield(e.field, 8*count); err != nil {
		return nil, err
	}
	data, out := make([]byte, count*size), make([]float64, count)
	if err := e.unpack(data, e.size, p.store); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	for k := range count {
		out[k] = float64(floatAt(data[k*size:], int(a.ComponentType), a.Normalized))
	}
	return out, nil
}

func (p *parser) elements(field string, a *accessor) (*elements, error) {
	component, shape := componentSizes[a.ComponentType], shapes[a.Type]
	switch {
	case component == 0:
		return nil, fmt.Errorf("%s.componentType is %d, which glTF does not define", field, a.ComponentType)
	case shape.rows == 0:
		return nil, fmt.Errorf("%s.type is %.20q, which glTF does not define", field, a.Type)
	case a.Count < 1 || a.Count > math.MaxInt32:
		return nil, fmt.Errorf("%s.count is %d, out of range: it must be 1 to %d", field, a.Count, math.MaxInt32)
	}
	e := &elements{field: field, count: int64(a.Count), size: component * shape.rows}
	if shape.columns > 1 {
		e.size = alignUp(e.size, 4) * shape.columns
	}
	var err error
	if a.BufferView != nil {
		if e.base, e.stride, err = p.run(field, a.viewRef, e.count, e.size, true); err != nil {
			return nil, err
		}
	}
	s := a.Sparse
	if s == nil {
		return e, nil
	}
	if s.Count < 1 || s.Count > a.Count {
		return nil, fmt.Errorf("%s.sparse.count is %d, out of range: the accessor has %d elements", field, s.Count, a.Count)
	}
	if !unsigned(s.Indices.ComponentType) {
		return nil, fmt.Errorf("%s.sparse.indices.componentType is %d, not an unsigned integer type", field, s.Indices.ComponentType)
	}
	e.overrides, e.indexSize = int64(s.Count), componentSizes[s.Indices.ComponentType]
	if e.indices, _, err = p.run(field+".sparse.indices", s.Indices.viewRef, e.overrides, e.indexSize, false); err != nil {
		return nil, err
	}
	e.values, _, err = p.run(field+".sparse.values", s.Values, e.overrides, e.size, false)
	return e, err
}

// run returns the span and stride of count elements in a view. Sparse data is
// tightly packed, whatever its view says.
func (p *parser) run(field string, ref viewRef, count, size int64, strided bool) (Span, int64, error) {
	span, stride, err := p.viewSpan(field, ref.BufferView)
	if err != nil {
		return span, 0, err
	}
	if stride == 0 || !strided {
		stride = size
	}
	if stride < size {
		return span, 0, fmt.Errorf("%s has elements of %d bytes, but bufferViews[%d].byteStride is %d", field, size, *ref.BufferView, stride)
	}
	offset, length := int64(ref.ByteOffset), (count-1)*stride+size
	if offset < 0 || offset+length > span.Length {
		return span, 0, fmt.Errorf("%s: byteOffset %d and count %d (%d bytes) are out of range: bufferViews[%d] has %d bytes",
			field, offset, count, length, *ref.BufferView, span.Length)
	}
	return span.slice(offset, length), stride, nil
}

// unpack writes the elements to dst, which is zeroed, one each stride bytes.
// The zeros between them also widen little-endian integers.
func (e *elements) unpack(dst []byte, stride int64, s *Store) error {
	if e.draco != nil {
		if err := e.unpackDraco(dst, stride, s); err != nil {
			return err
		}
	} else if e.base.Length > 0 {
		src, err := s.Read(e.base)
		if err != nil {
			return err
		}
		for i := range e.count {
			copy(dst[i*stride:], src[i*e.stride:][:e.size])
		}
	}
	if e.overrides == 0 {
		return nil
	}
	indices, err := s.Read(e.indices)
	if err != nil {
		return err
	}
	values, err := s.Read(e.values)
	if err != nil {
		return err
	}
	for k := range e.overrides {
		i := uintAt(indices[k*e.indexSize:], e.indexSize)
		if i >= e.count {
			return fmt.Errorf("%s.sparse.indices[%d] is %d, out of range: the accessor has %d elements", e.field, k, i, e.count)
		}
		copy(dst[i*stride:], values[k*e.size:][:e.size])
	}
	return nil
}

func uintAt(b []byte, size int64) int64 {
	switch size {
	case 1:
		return int64(b[0])
	case 2:
		return int64(le.Uint16(b))
	}
	return int64(le.Uint32(b))
}

// floatAt reads a component as a vertex shader would see it.
func floatAt(b []byte, componentType int, normalized bool) float32 {
	var v, most float32
	switch componentType {
	case typeFloat32:
		return math.Float32frombits(le.Uint32(b))
	case typeInt8:
		v, most = float32(int8(b[0])), math.MaxInt8
	case typeUint8:
		v, most = float32(b[0]), math.MaxUint8
	case typeInt16:
		v, most = float32(int16(le.Uint16(b))), math.MaxInt16
	case typeUint16:
		v, most = float32(le.Uint16(b)), math.MaxUint16
	default:
		v, most = float32(le.Uint32(b)), math.MaxUint32
	}
	if normalized {
		return max(v/most, -1)
	}
	return v
}
