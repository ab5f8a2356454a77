// Package sim opens a simulated GPU: a device in RAM with the heaps, memory
// types and limits of a real one. It needs no driver and no cgo, and gives the
// same answers on every machine. It keeps only the pages that were written.
//
// It refuses what Vulkan forbids, and the device's Close returns every such refusal.
//
// # Sizes
//
// Each layout names a family, whose rules say how its GPU pads and aligns a
// resource and rounds an allocation. docs/check.md gives each one's measured error.
// With no family it follows generic rules, which are typical of hardware and exact for none:
//
//   - A buffer is aligned to 16 bytes, or to the layout's uniform or storage
//     alignment if its usage calls for that and it is larger.
//   - Each slice of each level of a texture is padded to tiles of 8×8 blocks,
//     times its samples. Three-channel texels take the room of four.
//   - A texture is aligned to 512 bytes; to 4 KiB from a size of 16 KiB; and
//     to 64 KiB from 1 MiB, or if it is a render target.
//   - A size is a multiple of its alignment.
//   - A render target of 4 MiB or more prefers dedicated memory.
//   - Lazily allocated memory takes transient render targets only.
//
// Every layout has device addresses, and none reports a memory budget.
//
// # Formats
//
// A built-in layout has the formats, features and texture limits of its GPU, and
// refuses the rest. The default device, a file that lists none, and a name that
// starts with "like:" can sample every format of package pixel. There a side has at
// most 16,384 texels (2,048 in a volume), and a texture at most 2,048 layers and 8 samples.
//
// # Layout files
//
// A layout file is JSON, in Vulkan's terms, and `resmgr calibrate` writes one.
// It must have "heaps", "types" and "limits".
//
//	{
//	  "name": "A handheld",
//	  "source": "where the figures come from",
//	  "heaps": [{"size": 4294967296, "deviceLocal": true}],
//	  "types": [{"heap": 0, "flags": ["DEVICE_LOCAL", "HOST_VISIBLE", "HOST_COHERENT"]}],
//	  "limits": {
//	    "bufferImageGranularity": 1024,
//	    "nonCoherentAtomSize": 64,
//	    "maxMemoryAllocationCount": 4096,
//	    "maxMemoryAllocationSize": 1073741824,
//	    "minUniformBufferOffsetAlignment": 256,
//	    "minStorageBufferOffsetAlignment": 16
//	  },
//	  "integrated": true,
//	  "allocationUnit": 4096,
//	  "sparseAddressSpaceSize": 4294967296,
//	  "sizes": {"family": "amd-vangogh", "driver": "the one it was compared with", "error": 0.01},
//	  "textureLimits": {"maxImageDimension2D": 8192, "maxImageDimension3D": 2048, "maxImageArrayLayers": 256},
//	  "formats": [
//	    {"features": "sampled filter mips storage target volume 4x", "names": ["R8G8B8A8_UNORM"]},
//	    {"features": "sampled filter", "names": ["BC7_*", "ASTC_*"]}
//	  ]
//	}
//
// "integrated" says that every heap is the system's RAM. A host heap that is larger than
// the device-local ones then counts as vram too. A file that does not say is a discrete
// card, unless it has a second device-local heap, which the host can map, and its largest
// device-local heap is at most 512 MiB, or at most 2 GiB and no larger than that second one.
//
// "allocationUnit" is the power of two that an allocation is rounded up to. The default is the family's.
//
// "sparseAddressSpaceSize" is 0, or left out, for a GPU without sparse residency, whose virtual textures take
// an atlas. The default device has 1 TiB. The layouts of AMD and NVIDIA, the Iris Xe and the Quest 3
// have what their drivers report, and the others have none.
//
// Sizes with no "driver" are an unverified estimate, and "error" is a fraction of
// a level's size. A later group of formats outranks an earlier one. The other
// features are 2x, 8x, 16x and multisampled-storage.
//
// The other flags are HOST_CACHED, LAZILY_ALLOCATED, PROTECTED,
// DEVICE_COHERENT_AMD and DEVICE_UNCACHED_AMD.
package sim

import (
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
)

// Options choose the device. The zero value is a discrete GPU of 8 GiB.
type Options struct {
	_ [0]func() // not comparable, so that it can gain any field

	// Layout is one of Layouts, or the path of a layout file. With "like:" before
	// it, it stands in for a similar GPU: its sizes are unverified, and it has every format.
	Layout string
	// Latency is how far the device runs behind: a submit is carried out only
	// when this many later ones have been made, or when it is waited for.
	Latency int
	// NoContent keeps no bytes but those written to mapped memory, so that a
	// scene far larger than RAM can be measured. The device's copies give zeros.
	NoContent bool
	// Boundless heaps never run out, nor does the count of allocations, so that
	// a scene too large for the layout can be measured whole.
	Boundless bool
	// TransferQueue adds a queue for uploads, which runs in no order with the main one. The
	// device refuses any use of a resource that has not been passed from the one to the other.
	TransferQueue bool
}

// Open makes a simulated device.
func Open(o Options) (*device.Device, error) {
	d, err := simdriver.Open(simdriver.Options{
		Layout: o.Layout, Latency: o.Latency, NoContent: o.NoContent, Boundless: o.Boundless, TransferQueue: o.TransferQueue,
	})
	if err != nil {
		return nil, err
	}
	return (*device.Device)(driver.NewDevice(d)), nil
}

// Layouts returns the names of the built-in layouts, sorted. Each has what a
// real GPU's driver reported, most of them to the Vulkan Hardware Database.
func Layouts() []string { return simdriver.Layouts() }
