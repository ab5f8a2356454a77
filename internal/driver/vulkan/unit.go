//go:build cgo

package vulkan

import (
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// A GPU maps memory in pages of one of these sizes, or of one between.
const (
	smallPage = 4 << 10
	largePage = 64 << 10
)

// allocationUnit finds what the driver rounds an allocation up to. Vulkan has no
// query for that, so it allocates one byte and watches the driver's own count. If
// there is no count, or something else moves it meanwhile, it assumes large pages.
func (d *Driver) allocationUnit() uint64 {
	if d.config.GPU.Kind == vk.CPU {
		return 0
	}
	usable := d.types &^ d.lazy
	if !d.budgets || usable == 0 {
		return largePage
	}
	typ := bits.TrailingZeros32(usable)
	heaps := make([]driver.HeapBudget, len(d.info.Heaps))
	usage := func() (total uint64) {
		d.Budgets(heaps)
		for _, h := range heaps {
			total += h.Usage
		}
		return total
	}
	before := usage()
	mem, err := d.device.Allocate(driver.Request{Type: typ, Size: 1})
	if err != nil {
		return largePage
	}
	unit := usage() - before
	d.device.Free(mem.Handle)
	if usage() != before || unit < smallPage || unit > largePage || bits.OnesCount64(unit) != 1 {
		return largePage
	}
	return unit
}
