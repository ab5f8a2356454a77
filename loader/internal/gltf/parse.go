// Package gltf parses glTF 2.0 into plain data: where each image lies, how to
// assemble the geometry, and what to draw. It knows no device.
//
// Every index and range that a result depends on is checked first. Errors name
// the field; the caller names the scene. Animations and cameras are not read.
package gltf

import (
	"errors"
	"fmt"
	"maps"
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
}

type parser struct {
	*document
	out   Scene
	store *Store
	bin   *Span

	bufferSpans map[integer]Span
	imageSpans  map[integer]Span
	images      map[imageKey]int
	viewPlaces  map[integer]place
	streams     map[streamKey]*Stream
	bindPoses   map[integer]matrix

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
		viewPlaces: map[integer]place{}, streams: map[streamKey]*Stream{}, bindPoses: map[integer]matrix{},
	}
	for _, step := range []func() error{p.checkExtensions, p.readMaterials, p.readMeshes, p.readNodes} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	// A copy, so that the result does not keep the document alive.
	scene := p.out
	return &scene, nil
}

func (p *parser) warn(text string) { p.out.Warnings = append(p.out.Warnings, text) }

// decoders names what each compression extension needs. Whether the scene has
// a fallback is judged where the extension is used.
var decoders = map[string]string{
	"KHR_draco_mesh_compression": "a Draco decoder",
	"EXT_meshopt_compression":    "a meshopt decoder",
	"KHR_meshopt_compression":    "a meshopt decoder",
	"KHR_texture_basisu":         "a Basis Universal (KTX2) transcoder",
	"EXT_texture_webp":           "a WebP decoder",
	"EXT_texture_avif":           "an AVIF decoder",
	"MSFT_texture_dds":           "a DDS reader",
}

// harmless starts the names of extensions that are honoured, or that change no resource.
var harmless = []string{
	"KHR_materials_", "KHR_texture_transform", "KHR_mesh_quantization", "KHR_lights_", "EXT_lights_",
	"KHR_xmp", "KHR_animation_pointer",
}

func (p *parser) checkExtensions() error {
	for i, name := range p.ExtensionsRequired {
		known := slices.ContainsFunc(harmless, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if !known && decoders[name] == "" {
			return fmt.Errorf("extensionsRequired[%d]: the scene requires %.100q, which the loader does not implement: %w", i, name, errors.ErrUnsupported)
		}
	}
	if slices.Contains(p.ExtensionsUsed, "EXT_mesh_gpu_instancing") {
		p.warn("EXT_mesh_gpu_instancing is ignored: each node is drawn once")
	}
	return nil
}

// needsDecoder returns the error for an object that has no plain data, if a
// compression extension is the reason.
func needsDecoder(field string, ext extensions) error {
	for _, name := range slices.Sorted(maps.Keys(ext)) {
		if need := decoders[name]; need != "" {
			return fmt.Errorf("%s uses %s and has no fallback: that needs %s, which the loader lacks; export the scene without it: %w",
				field, name, need, errors.ErrUnsupported)
		}
	}
	return nil
}

// bufferSpan returns the bytes of the buffer that a view lies in.
func (p *parser) bufferSpan(viewField string, v *view) (Span, error) {
	b, err := pick(p.Buffers, "buffers", viewField+".buffer", v.Buffer)
	if err != nil {
		return Span{}, err
	}
	if span, ok := p.bufferSpans[*v.Buffer]; ok {
		return span, nil
	}
	field := fmt.Sprintf("buffers[%d]", *v.Buffer)
	var span Span
	switch {
	case b.ByteLength < 1:
		return span, fmt.Errorf("%s.byteLength is %d, not positive", field, b.ByteLength)
	case b.URI != "":
		if span, err = p.store.resolve(field, b.URI); err != nil {
			return span, err
		}
	case *v.Buffer == 0 && p.bin != nil:
		span = *p.bin
		span.Field = field
	default:
		if err := needsDecoder(viewField, v.Extensions); err != nil {
			return span, err
		}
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
	p.bufferSpans[*v.Buffer] = span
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
	span, err := p.bufferSpan(field, v)
	switch {
	case err != nil:
	case v.ByteOffset < 0 || v.ByteLength < 1 || int64(v.ByteOffset+v.ByteLength) > span.Length:
		err = fmt.Errorf("%s: byteOffset %d and byteLength %d are out of range: %s has %d bytes", field, v.ByteOffset, v.ByteLength, span.Field, span.Length)
	case v.ByteStride < 0 || v.ByteStride > 252:
		err = fmt.Errorf("%s.byteStride is %d, out of range: the most is 252", field, v.ByteStride)
	}
	return span.slice(int64(v.ByteOffset), int64(v.ByteLength)), int64(v.ByteStride), err
}
