package sim

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/driver"
)

// These have the fields of the driver's types, and allow the table of layouts to omit their names.
type (
	heap       driver.Heap
	memoryType driver.MemoryType
	limits     driver.Limits
)

// A layout is a device's heaps, memory types and limits, and its kind of GPU.
type layout struct {
	name, source string
	heaps        []heap
	types        []memoryType
	limits       limits
	gpu          gpu
}

// A gpu is what a layout says of textures. The zero value knows nothing, and allows everything.
type gpu struct {
	basis   Basis
	formats func() Formats
	limits  TextureLimits
}

// similarPrefix makes the layout named after it stand in for a GPU that is only similar. It lends
// its heaps and its family, but neither its measured accuracy nor its formats and texture limits.
const similarPrefix = "like:"

// Layouts returns the names of the built-in layouts, sorted.
func Layouts() []string { return slices.Sorted(maps.Keys(builtIn)) }

// findLayout prefers a built-in name to a file of that name.
func findLayout(name string) (layout, error) {
	if name == "" {
		return standard, nil
	}
	if similar, ok := strings.CutPrefix(name, similarPrefix); ok {
		l, err := findLayout(similar)
		l.name, l.gpu = "a GPU like "+l.name, gpu{basis: Basis{Family: l.gpu.basis.Family}}
		return l, err
	}
	if l, ok := builtIn[name]; ok {
		return l, nil
	}
	if _, err := os.Stat(name); err != nil && !strings.ContainsAny(name, `./\`) {
		return layout{}, fmt.Errorf("layout %q is neither built in nor a file: %s", name, text.Suggest(name, Layouts()))
	}
	l, err := readLayout(name)
	if err != nil {
		return layout{}, fmt.Errorf("layout %s: %w", name, err)
	}
	return l, nil
}

func (l layout) info() driver.Info {
	in := driver.Info{Name: l.name, API: "sim", Version: "simulated", Limits: driver.Limits(l.limits)}
	for _, h := range l.heaps {
		in.Heaps = append(in.Heaps, driver.Heap(h))
	}
	// No discrete GPU of today is so small, so such a heap is a piece of RAM that is set aside.
	in.Integrated = !slices.ContainsFunc(l.heaps, func(h heap) bool { return h.DeviceLocal && h.Size > 1<<30 })
	for _, t := range l.types {
		in.Types = append(in.Types, driver.MemoryType(t))
	}
	return in
}
