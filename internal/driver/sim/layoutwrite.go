package sim

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/driver"
)

// WriteLayout writes the layout file of a real device, with a line for each heap, type and group of formats.
func WriteLayout(w io.Writer, d driver.Driver, source string, basis Basis) error {
	info, most := d.Info(), ProbeLimits(d)
	var heaps, types, formats []string
	for _, h := range info.Heaps {
		heaps = append(heaps, fmt.Sprintf(`{"size": %d, "deviceLocal": %t}`, h.Size, h.DeviceLocal))
	}
	for _, t := range info.Types {
		var flags []string
		for bit, name := range flagNames {
			if t.Flags&(1<<bit) != 0 {
				flags = append(flags, quote(name))
			}
		}
		types = append(types, fmt.Sprintf(`{"heap": %d, "flags": [%s]}`, t.Heap, strings.Join(flags, ", ")))
	}
	table, groups := ProbeFormats(d), map[Features][]string{}
	for _, f := range slices.Sorted(maps.Keys(table)) {
		groups[table[f]] = append(groups[table[f]], quote(f.String()))
	}
	for _, features := range slices.Sorted(maps.Keys(groups)) {
		formats = append(formats, fmt.Sprintf(`{"features": "%v", "names": [%s]}`, features, strings.Join(groups[features], ", ")))
	}
	lines := func(items []string) string { return "[\n    " + strings.Join(items, ",\n    ") + "\n  ]" }
	l := info.Limits
	_, err := fmt.Fprintf(w, `{
  "name": %s,
  "source": %s,
  "heaps": %s,
  "types": %s,
  "limits": {
    "bufferImageGranularity": %d,
    "nonCoherentAtomSize": %d,
    "maxMemoryAllocationCount": %d,
    "maxMemoryAllocationSize": %d,
    "minUniformBufferOffsetAlignment": %d,
    "minStorageBufferOffsetAlignment": %d
  },
  "integrated": %t,
  "allocationUnit": %d,
  "sparseAddressSpaceSize": %d,
  "sizes": {"family": %s, "driver": %s, "error": %.4f},
  "textureLimits": {"maxImageDimension2D": %d, "maxImageDimension3D": %d, "maxImageArrayLayers": %d},
  "formats": %s
}
`, quote(info.Name), quote(source), lines(heaps), lines(types),
		l.Granularity, l.Atom, l.MaxAllocations, l.MaxAllocationSize, l.UniformAlign, l.StorageAlign,
		info.Integrated, max(info.AllocationUnit, 1), info.SparseSpace,
		quote(basis.Family), quote(basis.Driver), basis.Error, most.Side, most.VolumeSide, most.Layers, lines(formats))
	return err
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string cannot fail
	return string(quoted)
}
