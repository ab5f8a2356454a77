// Package gltf parses glTF 2.0 into plain data: where each image lies, how to
// assemble the geometry, and what to draw. It knows no device.
//
// Every index and range that a result depends on is checked first. Errors name
// the field; the caller names the scene. Animations and cameras are not read.
package gltf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/loader/internal/sniff"
)

// Scene is a checked glTF file.
type Scene struct {
	Images    []Image // those that materials use, once for each colour space
	Materials []Material
	Meshes    [][]Primitive
	Buffers   []*Buffer
	Instances []Instance // of the default scene
	Warnings  []string
	// Missing names a decoder that the geometry needs and the Store lacks. Buffers
	// then have their decoded sizes, computed from the accessors, but cannot be built.
	Missing error
	// Encoding is the compression that Missing is about: "Draco".
	Encoding string
}

type parser struct {
	*document
	out   Scene
	store *Store
	bin   *Span

	bufferSpans  map[integer]Span
	imageSpans   map[integer]Span
	images       map[imageKey]int
	viewPlaces   map[integer]place
	streams      map[streamKey]*Stream
	skins        map[integer]*Skin
	meshoptSpans map[*view]Span

	// Bytes in the buffers seen so far, and bytes of geometry that they were made to yield.
	stored, yielded int64
}

// Parse reads the store's main file. It opens the files that the scene needs
// to check their sizes, but reads neither images nor geometry.
func Parse(store *Store) (*Scene, error) {
	doc, bin, err := readDocument(store)
	if err != nil {
		return nil, err
	}
	p := &parser{
		document: doc, store: store, bin: bin,
		bufferSpans: map[integer]Span{}, imageSpans: map[integer]Span{}, images: map[imageKey]int{},
		viewPlaces: map[integer]place{}, streams: map[streamKey]*Stream{}, skins: map[integer]*Skin{}, meshoptSpans: map[*view]Span{},
	}
	for _, step := range []func() error{p.checkExtensions, p.readMaterials, p.noteUses, p.readMeshes, p.readNodes} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	// A copy, so that the result does not keep the document alive.
	scene := p.out
	return &scene, nil
}

func (p *parser) warn(text string) { p.out.Warnings = append(p.out.Warnings, text) }

// harmless starts the names of extensions that are honoured, or that change no resource.
var harmless = []string{
	"KHR_materials_", "KHR_texture_transform", "KHR_mesh_quantization", "KHR_lights_", "EXT_lights_",
	"KHR_xmp", "KHR_animation_pointer", instancingExtension, dracoExtension,
}

func (p *parser) checkExtensions() error {
	for i, name := range p.ExtensionsRequired {
		known := slices.ContainsFunc(harmless, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if !known && !slices.Contains(meshoptExtensions, name) && !slices.Contains(imageExtensions, name) {
			return fmt.Errorf("extensionsRequired[%d]: the scene requires %.100q, which the loader does not implement: %w", i, name, errors.ErrUnsupported)
		}
	}
	return nil
}

// bufferSpan returns the bytes of the buffer that a view lies in.
func (p *parser) bufferSpan(viewField string, i *integer) (Span, error) {
	b, err := pick(p.Buffers, "buffers", viewField+".buffer", i)
	if err != nil {
		return Span{}, err
	}
	if span, ok := p.bufferSpans[*i]; ok {
		return span, nil
	}
	field := fmt.Sprintf("buffers[%d]", *i)
	var span Span
	switch {
	case b.ByteLength < 1:
		return span, fmt.Errorf("%s.byteLength is %d, not positive", field, b.ByteLength)
	case b.URI != "":
		if span, err = p.store.resolve(field, b.URI); err != nil {
			return span, err
		}
	case *i == 0 && p.bin != nil:
		span = *p.bin
		span.Field = field
	default:
		return span, fmt.Errorf("%s has no uri, and no GLB chunk holds it", field)
	}
	// A pointer may be longer than the small buffer that it stands for.
	head, err := p.store.Head(span)
	if err != nil {
		return span, err
	}
	if err := sniff.Pointer(head); err != nil {
		return span, span.Blame(err)
	}
	if span.Length < int64(b.ByteLength) {
		return span, span.Blame(fmt.Errorf("byteLength is %d, but the data is cut off after %d bytes", b.ByteLength, span.Length))
	}
	span.Length = int64(b.ByteLength)
	p.bufferSpans[*i] = span
	p.stored += span.Length
	return span, nil
}

// viewSpan returns the bytes and the stride of the view that a field refers to.
func (p *parser) viewSpan(from string, i *integer) (Span, int64, error) {
	v, err := pick(p.BufferViews, "bufferViews", from+".bufferView", i)
	if err != nil {
		return Span{}, 0, err
	}
	field := fmt.Sprintf("bufferViews[%d]", *i)
	if v.ByteStride < 0 || v.ByteStride > 252 {
		return Span{}, 0, fmt.Errorf("%s.byteStride is %d, out of range: the most is 252", field, v.ByteStride)
	}
	span, compressed, err := p.meshoptSpan(field, v)
	if !compressed {
		span, err = p.bufferRange(field, v.Buffer, v.ByteOffset, v.ByteLength)
	}
	return span, int64(v.ByteStride), err
}

func (p *parser) bufferRange(field string, buffer *integer, offset, length integer) (Span, error) {
	span, err := p.bufferSpan(field, buffer)
	if err == nil && (offset < 0 || length < 1 || int64(offset+length) > span.Length) {
		err = fmt.Errorf("%s: byteOffset %d and byteLength %d are out of range: %s has %d bytes", field, offset, length, span.Field, span.Length)
	}
	return span.slice(int64(offset), int64(length)), err
}
