package gltf

import (
	"maps"
	"slices"
)

// SameLayout reports whether the draws and slots of one scene can use the buffers and images of the other.
func (s *Scene) SameLayout(o *Scene) bool {
	return slices.EqualFunc(s.Buffers, o.Buffers, func(a, b *Buffer) bool { return a.Size == b.Size }) &&
		slices.EqualFunc(s.Images, o.Images, sameImage) &&
		slices.EqualFunc(s.Meshes, o.Meshes, func(a, b []Primitive) bool { return slices.EqualFunc(a, b, samePrimitive) })
}

func sameImage(a, b Image) bool {
	return a.Name == b.Name && a.Linear == b.Linear && a.Embedded == b.Embedded && slices.EqualFunc(a.Fallbacks, b.Fallbacks, sameImage)
}

func samePrimitive(a, b Primitive) bool {
	return a.Mode == b.Mode && sameStream(a.Indices, b.Indices) &&
		sameStreams(a.Attributes, b.Attributes) && slices.EqualFunc(a.Targets, b.Targets, sameStreams)
}

func sameStreams(a, b map[string]*Stream) bool { return maps.EqualFunc(a, b, sameStream) }

func sameStream(a, b *Stream) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Buffer == b.Buffer && a.Offset == b.Offset && a.Stride == b.Stride && a.Count == b.Count &&
		a.ComponentType == b.ComponentType && a.Components == b.Components && a.Normalized == b.Normalized
}
