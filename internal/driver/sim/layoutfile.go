package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/sim/tiling"
)

const (
	maxLayoutFile = 1 << 20
	maxHeaps      = 16 // VK_MAX_MEMORY_HEAPS
	maxTypes      = 32 // VK_MAX_MEMORY_TYPES
	// maxTextureLimit keeps the size of the largest texture within 64 bits.
	maxTextureLimit = 1 << 16
	maxAlign        = 1 << 30
	// maxError is generous, since a driver may give a tiny texture hundreds of times the room that a family does.
	maxError = 1_000_000
	// maxSize keeps every sum of two sizes within 64 bits.
	maxSize = 1 << 62
)

// flagNames is in the order of the bits of driver.MemoryFlags.
var flagNames = []string{
	"DEVICE_LOCAL", "HOST_VISIBLE", "HOST_COHERENT", "HOST_CACHED",
	"LAZILY_ALLOCATED", "PROTECTED", "DEVICE_COHERENT_AMD", "DEVICE_UNCACHED_AMD",
}

func readLayout(path string) (layout, error) {
	data, err := readSmallFile(path)
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err // The caller names the path.
	}
	if err != nil {
		return layout{}, err
	}
	l, err := parseLayout(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")))
	l.name = cmp.Or(l.name, filepath.Base(path))
	return l, err
}

func readSmallFile(path string) ([]byte, error) {
	st, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !st.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case st.Size() > maxLayoutFile:
		return nil, fmt.Errorf("%d bytes is too large for a layout", st.Size())
	}
	return os.ReadFile(path)
}

// A parser keeps the first error, so that the fields can be read without a check after each.
type parser struct{ err error }

// A value is a piece of JSON, nil if absent, and the way to it from the top.
type value struct {
	path string
	json json.RawMessage
}

func (p *parser) check(ok bool, v value, format string, args ...any) {
	if !ok && p.err == nil {
		p.err = fmt.Errorf("%s: %s", cmp.Or(v.path, "the top level"), fmt.Sprintf(format, args...))
	}
}

func decode[T any](p *parser, v value, want string) (out T) {
	p.check(v.json != nil, v, "missing; want %s", want)
	p.check(string(v.json) != "null" && json.Unmarshal(v.json, &out) == nil, v,
		"want %s, not %.40s", want, bytes.Join(bytes.Fields(v.json), []byte(" ")))
	return out
}

// object returns a function that gives the fields of v, which may only have the known ones.
func (p *parser) object(v value, known ...string) func(name string) value {
	fields := decode[map[string]json.RawMessage](p, v, "an object")
	field := func(name string) value { return value{strings.TrimPrefix(v.path+"."+name, "."), fields[name]} }
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		p.check(slices.Contains(known, name), field(name), "unknown field; the fields are %s", strings.Join(known, ", "))
		if p.err != nil {
			break
		}
	}
	return field
}

func (p *parser) list(v value, least, most int) []value {
	items := decode[[]json.RawMessage](p, v, "a list")
	p.check(len(items) >= least && len(items) <= most, v, "want %d to %d entries, not %d", least, most, len(items))
	var values []value
	for i, item := range items[:min(len(items), most)] {
		values = append(values, value{fmt.Sprintf("%s[%d]", v.path, i), item})
	}
	return values
}

func (p *parser) positive(v value) uint64 {
	n := decode[uint64](p, v, "a positive whole number")
	p.check(n > 0, v, "want a positive whole number, not 0")
	return min(n, maxSize)
}

func (p *parser) alignment(v value) uint64 {
	n := p.positive(v)
	p.check(bits.OnesCount64(n) == 1 && n <= maxAlign, v, "want a power of two up to %d, not %s", maxAlign, v.json)
	return n
}

func (p *parser) optionalText(v value) string {
	if v.json == nil {
		return ""
	}
	return decode[string](p, v, "a string")
}

func parseLayout(data []byte) (layout, error) {
	var top json.RawMessage
	if err := json.Unmarshal(data, &top); err != nil {
		if se, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:se.Offset], []byte("\n")), err)
		}
		return layout{}, fmt.Errorf("not JSON: %w", err)
	}
	var p parser
	field := p.object(value{json: top}, "name", "source", "heaps", "types", "limits", "integrated", "allocationUnit", "sizes", "textureLimits", "formats",
		"sparseAddressSpaceSize")
	l := layout{name: p.optionalText(field("name")), source: p.optionalText(field("source"))}
	for _, v := range p.list(field("heaps"), 1, maxHeaps) {
		h := p.object(v, "size", "deviceLocal")
		l.heaps = append(l.heaps, heap{p.positive(h("size")), decode[bool](&p, h("deviceLocal"), "true or false")})
	}
	for _, v := range p.list(field("types"), 1, maxTypes) {
		l.types = append(l.types, p.memoryType(v, l.heaps))
	}
	for _, flag := range []driver.MemoryFlags{local, visible} {
		usable := func(t memoryType) bool { return t.Flags&flag != 0 && t.Flags&((lazy|protected)|amd) == 0 }
		p.check(slices.ContainsFunc(l.types, usable), field("types"), "no ordinary type is %s", flagNames[bits.TrailingZeros32(uint32(flag))])
	}
	names := []string{
		"bufferImageGranularity", "nonCoherentAtomSize", "maxMemoryAllocationCount", "maxMemoryAllocationSize",
		"minUniformBufferOffsetAlignment", "minStorageBufferOffsetAlignment",
	}
	limit := p.object(field("limits"), names...)
	l.limits = limits{
		p.alignment(limit(names[0])), p.alignment(limit(names[1])), p.positive(limit(names[2])), p.positive(limit(names[3])),
		p.alignment(limit(names[4])), p.alignment(limit(names[5])),
	}
	if v := field("integrated"); v.json != nil {
		l.backing.integrated = decode[bool](&p, v, "true or false")
	} else if p.err == nil {
		l.backing.integrated = l.looksIntegrated()
	}
	if v := field("allocationUnit"); v.json != nil {
		l.backing.unit = p.alignment(v)
	}
	l.gpu = p.gpu(field)
	return l, p.err
}

func (p *parser) memoryType(v value, heaps []heap) memoryType {
	field := p.object(v, "heap", "flags")
	t := memoryType{Heap: decode[int](p, field("heap"), "the index of a heap")}
	p.check(t.Heap >= 0 && t.Heap < len(heaps), field("heap"), "no heap has index %d; the last has %d", t.Heap, len(heaps)-1)
	for _, f := range p.list(field("flags"), 0, len(flagNames)) {
		name := decode[string](p, f, "a string")
		if bit := slices.Index(flagNames, name); bit >= 0 {
			t.Flags |= 1 << bit
		} else {
			p.check(false, f, "unknown flag %q; the flags are %s", name, strings.Join(flagNames, ", "))
		}
	}
	if p.err != nil {
		return t
	}
	p.check(t.Flags&local != 0 == heaps[t.Heap].DeviceLocal, field("flags"), "DEVICE_LOCAL must agree with heaps[%d].deviceLocal", t.Heap)
	p.check(t.Flags&visible != 0 || t.Flags&(coherent|cached) == 0, field("flags"), "HOST_COHERENT and HOST_CACHED need HOST_VISIBLE")
	return t
}

// gpu reads the fields that describe textures, each of which is optional.
func (p *parser) gpu(field func(string) value) (g gpu) {
	if v := field("sizes"); v.json != nil {
		g.basis = p.basis(v)
	}
	if v := field("textureLimits"); v.json != nil {
		limit := p.object(v, "maxImageDimension2D", "maxImageDimension3D", "maxImageArrayLayers")
		read := func(name string) uint32 {
			n := p.positive(limit(name))
			p.check(n <= maxTextureLimit, limit(name), "want at most %d, not %d", maxTextureLimit, n)
			return uint32(n)
		}
		g.limits = TextureLimits{read("maxImageDimension2D"), read("maxImageDimension3D"), read("maxImageArrayLayers")}
	}
	if v := field("sparseAddressSpaceSize"); v.json != nil {
		g.sparseSpace = min(decode[uint64](p, v, "a whole number"), maxSize)
	}
	if v := field("formats"); v.json != nil {
		formats := p.formats(v)
		g.formats = func() Formats { return formats }
	}
	return g
}

func (p *parser) basis(v value) Basis {
	field := p.object(v, "family", "driver", "error")
	b := Basis{Family: decode[string](p, field("family"), "the name of a family"), Driver: p.optionalText(field("driver"))}
	var families []string
	for _, f := range tiling.Families() {
		families = append(families, f.Name)
	}
	p.check(slices.Contains(families, b.Family), field("family"), "unknown family %q; %s", b.Family, text.Suggest(b.Family, families))
	if b.Driver != "" || field("error").json != nil {
		b.Error = decode[float64](p, field("error"), "the measured error, such as 0.02 for 2%")
		p.check(b.Error >= 0 && b.Error <= maxError, field("error"), "want a fraction from 0 to %d, not %v", maxError, b.Error)
	}
	return b
}

func (p *parser) formats(v value) Formats {
	table := Formats{}
	for _, row := range p.list(v, 1, 2*len(allFormats)) {
		field := p.object(row, "features", "names")
		var features Features
		for name := range strings.FieldsSeq(decode[string](p, field("features"), "features between spaces")) {
			bit := slices.Index(featureNames, name)
			p.check(bit >= 0, field("features"), "unknown feature %q; the features are %s", name, strings.Join(featureNames, ", "))
			features |= 1 << max(bit, 0)
		}
		for _, name := range p.list(field("names"), 1, len(allFormats)) {
			pattern := decode[string](p, name, "a format's name")
			p.check(p.err != nil || table.set(pattern, features), name, "no format matches %q; names are Vulkan's, such as R8G8B8A8_SRGB or BC7_*", pattern)
		}
	}
	return table
}
