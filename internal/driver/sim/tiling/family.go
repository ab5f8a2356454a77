// Package tiling works out how much memory each family of GPUs takes for a resource.
//
// A GPU does not store a texture row by row. It pads each level to tiles, packs
// the smallest levels together, and adds metadata for compression. A Family
// follows those rules, so it holds for any shape.
package tiling

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
)

// Size is what a resource takes. Bytes need not be a multiple of Align.
type Size struct {
	Bytes, Align     uint64
	PrefersDedicated bool
}

// Family is the rules of GPUs that lay memory out alike.
type Family struct {
	// Name is stored in layout files, so it never changes.
	Name string
	// Texture sizes a well-formed texture of any of Formats, even one that the family's GPUs lack.
	Texture func(driver.Spec) Size
	// Buffer sizes a buffer. A device's limits on offsets may raise the alignment.
	Buffer func(bytes uint64, usage driver.Usage) Size
	// AllocationUnit is what the driver rounds an allocation up to.
	AllocationUnit uint64
}

// Families lists every family, the generic one first.
func Families() []*Family {
	return []*Family{
		Generic,
		AMDVanGogh,
		AMDNavi21,
		IntelGen9,
		IntelGen12,
		NVIDIA,
		Adreno650,
		Adreno740,
		BroadcomV3D,
		MaliBifrost,
	}
}

// Find returns the family of a name, or nil.
func Find(name string) *Family {
	all := Families()
	if i := slices.IndexFunc(all, func(f *Family) bool { return f.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func roundUp(n, to uint64) uint64 { return (n + to - 1) / to * to }
