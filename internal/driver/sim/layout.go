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
	backing      backing
	gpu          gpu
}

// A backing is what a device's heaps do not tell about the memory behind them.
type backing struct {
	integrated bool
	unit       uint64 // what an allocation is rounded up to, or 0 to leave that to the family
}

var (
	ownMemory = backing{}
	systemRAM = backing{integrated: true}
)

// A gpu is what a layout says of textures. The zero value knows nothing, and allows every texture that is not sparse.
type gpu struct {
	basis   Basis
	formats func() Formats
	limits  TextureLimits
	// sparseSpace is 0 unless the GPU is known to have sparse residency, with standard tiles.
	sparseSpace uint64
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
	in := driver.Info{Name: l.name, API: "sim", Version: "simulated", Limits: driver.Limits(l.limits), Integrated: l.backing.integrated}
	in.SparseSpace = l.gpu.sparseSpace
	for _, h := range l.heaps {
		in.Heaps = append(in.Heaps, driver.Heap(h))
	}
	for _, t := range l.types {
		in.Types = append(in.Types, driver.MemoryType(t))
	}
	return in
}

// looksIntegrated guesses for a file that does not say. It takes only the heaps that AMD's APUs show for one, since
// a discrete card that is mistaken for an APU would count the host's RAM as its own, and fit what it cannot hold.
func (l layout) looksIntegrated() bool {
	const smallCarveOut, largeCarveOut = 512 << 20, 2 << 30
	var size uint64 // of the largest device-local heap
	for _, h := range l.heaps {
		if h.DeviceLocal {
			size = max(size, h.Size)
		}
	}
	// Of two equal heaps either may be listed first, so each mappable one is tried as the second.
	for _, t := range l.types {
		if t.Flags&(local|visible) != local|visible {
			continue
		}
		for i, h := range l.heaps {
			if i == t.Heap || !h.DeviceLocal || h.Size != size {
				continue
			}
			if size <= smallCarveOut || size <= largeCarveOut && l.heaps[t.Heap].Size == size {
				return true
			}
		}
	}
	return false
}
