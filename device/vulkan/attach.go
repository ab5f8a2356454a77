package vulkan

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	vkdriver "github.com/resmgr/resmgr/internal/driver/vulkan"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// Handles are a Vulkan device and what it was made with. The handles are plain
// integers, so they can come from any binding. Set the fields by name: there may be more.
type Handles struct {
	// GetInstanceProcAddr is the C function through which the instance was made.
	// If it is nil, that of the system's loader is used.
	GetInstanceProcAddr unsafe.Pointer

	Instance, PhysicalDevice, Device uintptr
	// Queue is where resmgr submits its transfers and fences: the queue that the
	// application draws on. QueueFamily is its family, which can do graphics.
	Queue       uintptr
	QueueFamily uint32

	// TransferQueue, unless it is zero, is a second queue, of TransferFamily. It takes
	// the content of new resources and of streaming, from a goroutine of resmgr's.
	// It needs Features.TimelineSemaphore.
	TransferQueue  uintptr
	TransferFamily uint32
	// SparseQueue is a queue that can do sparse binding, for a GPU on which QueueFamily cannot. It may be
	// TransferQueue. With no queue that can bind, virtual textures take an atlas.
	SparseQueue uintptr
	// OtherFamilies are those of the application's other queues, such as one for async
	// compute. A resource with the usage resmgr.Concurrent is open to them all.
	OtherFamilies []uint32

	// APIVersion is the apiVersion of the instance's VkApplicationInfo, as Vulkan
	// packs it. It is at least 1.1, which is 1<<22 | 1<<12.
	APIVersion uint32
	// Features and Extensions are what the device enabled. resmgr needs none of
	// them, and uses none that is left out. It reads the driver's budget if
	// Extensions has VK_EXT_memory_budget, and names objects if it has the
	// instance's VK_EXT_debug_utils. Sharing memory takes VK_KHR_external_memory_fd or _win32.
	Features   Features
	Extensions []string

	// SeparateBuffers gives each buffer a VkBuffer of its own, which debuggers can
	// name and robust buffer access can bound. Otherwise most are ranges of one
	// VkBuffer for each block, and cost no Vulkan call to create or destroy.
	SeparateBuffers bool

	// QueueLock is held around each submit to any of the queues. It may be nil if only
	// the render thread uses Queue and SparseQueue, and the application never uses TransferQueue, as
	// vkDeviceWaitIdle does. Do not hold it while calling resmgr.
	QueueLock sync.Locker
}

// Features are the features of a Vulkan device that decide which
// resources can be made, and how. One that needs one that is off gets an error that
// names it and wraps errors.ErrUnsupported. Set the fields by name: there may be more.
type Features struct {
	TextureCompressionBC          bool
	TextureCompressionETC2        bool
	TextureCompressionASTCLDR     bool
	ImageCubeArray                bool
	ShaderStorageImageMultisample bool
	// MultisampleArrayImage belongs to VK_KHR_portability_subset. On a GPU
	// without that extension it is always on.
	MultisampleArrayImage bool
	// BufferDeviceAddress is that of Vulkan 1.2, or of VK_KHR_buffer_device_address.
	// With it, all memory that can hold a buffer is allocated so that it can have an address.
	BufferDeviceAddress bool
	// MemoryPriority belongs to VK_EXT_memory_priority. Without it priorities are ignored.
	MemoryPriority bool
	// TimelineSemaphore is that of Vulkan 1.2, or of VK_KHR_timeline_semaphore.
	// TransferQueue, Await and Submitted need it.
	TimelineSemaphore bool
	// HostImageCopy belongs to VK_EXT_host_image_copy, here with Vulkan 1.3 or later. With it, a GPU
	// that is not discrete gets the content of sampled textures with no staging, if that costs it no speed.
	HostImageCopy bool
	// SparseResidency stands for both sparseBinding and sparseResidencyImage2D. Without it, virtual textures take an atlas.
	SparseResidency bool
}

// Attach shares a device that the application made. The application's objects
// must outlive the Device, whose Close leaves them as they are.
//
// Attach refuses what Vulkan lets it check. It cannot tell a destroyed handle
// from a live one, or which family a queue came from.
func Attach(h Handles) (*device.Device, error) { return wrap(vkdriver.Attach(h.inner())) }

// MemoryOptions are what AttachMemory takes beyond Handles.
type MemoryOptions struct {
	_ [0]func() // not comparable, so that it can gain any field

	// AllocationCallbacks, unless it is zero, is the address of the VkAllocationCallbacks for vkAllocateMemory
	// and vkFreeMemory. They are in C or pinned memory, and last until the Device is closed.
	AllocationCallbacks uintptr
}

// AttachMemory is Attach for a device.Allocator alone; resmgr.New refuses its Device. It ignores the queues,
// and takes any APIVersion. On Vulkan 1.0, memory is tied to its object, and can be shared, only if
// Extensions has VK_KHR_dedicated_allocation.
func AttachMemory(h Handles, opts MemoryOptions) (*device.Device, error) {
	return wrap(vkdriver.AttachMemory(h.inner(), opts.AllocationCallbacks))
}

func (h *Handles) inner() vkdriver.Handles {
	return vkdriver.Handles{
		GetInstanceProcAddr: h.GetInstanceProcAddr,
		Instance:            h.Instance, PhysicalDevice: h.PhysicalDevice, Device: h.Device, Queue: h.Queue, QueueFamily: h.QueueFamily,
		APIVersion: h.APIVersion, Features: vk.Features(h.Features), Extensions: h.Extensions, QueueLock: h.QueueLock,
		SeparateBuffers: h.SeparateBuffers,
		TransferQueue:   h.TransferQueue, TransferFamily: h.TransferFamily, OtherFamilies: h.OtherFamilies, SparseQueue: h.SparseQueue,
	}
}

// HandlesOf returns the Vulkan objects behind a device from Open or Attach, with
// GetInstanceProcAddr and QueueLock always set. Those of Open last until the
// device's Close: destroy what you made from them first.
func HandlesOf(dev *device.Device) (Handles, error) {
	d, err := acquire(dev)
	if err != nil {
		return Handles{}, err
	}
	defer (*driver.Device)(dev).Release()
	h := d.Handles()
	return Handles{
		GetInstanceProcAddr: h.GetInstanceProcAddr,
		Instance:            h.Instance, PhysicalDevice: h.PhysicalDevice, Device: h.Device, Queue: h.Queue, QueueFamily: h.QueueFamily,
		APIVersion: h.APIVersion, Features: Features(h.Features), Extensions: h.Extensions, QueueLock: h.QueueLock,
		SeparateBuffers: h.SeparateBuffers,
		TransferQueue:   h.TransferQueue, TransferFamily: h.TransferFamily, OtherFamilies: h.OtherFamilies, SparseQueue: h.SparseQueue,
	}, nil
}

// ours is what a Vulkan driver has beyond others. Its type exists only with cgo.
type ours interface {
	Handles() vkdriver.Handles
	Await(semaphore, value uint64) error
	Signalled() (semaphore, value uint64, err error)
}

// acquire returns a device's driver. If it succeeds, the device's Release must follow.
func acquire(dev *device.Device) (ours, error) {
	d, err := (*driver.Device)(dev).Acquire()
	if err != nil {
		return nil, fmt.Errorf("vulkan: %w", err)
	}
	if d, ok := d.(ours); ok {
		return d, nil
	}
	(*driver.Device)(dev).Release()
	return nil, fmt.Errorf("vulkan: the %s device %q is not from Open or Attach", d.Info().API, d.Info().Name)
}
