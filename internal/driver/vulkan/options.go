package vulkan

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// ErrNoDriver means that there is no Vulkan loader, or no GPU behind it that will do.
var ErrNoDriver = errors.New("no Vulkan driver")

// Options are those of package vulkan, which documents them.
type Options struct {
	GPU             string
	Validate        bool
	Labels          bool
	SeparateBuffers bool
	TransferQueue   bool
	HostImageCopy   bool
	OnMessage       func(string)
}

// Handles are those of package vulkan, which documents them.
type Handles struct {
	GetInstanceProcAddr                     unsafe.Pointer
	Instance, PhysicalDevice, Device, Queue uintptr
	QueueFamily                             uint32
	TransferQueue                           uintptr
	TransferFamily                          uint32
	SparseQueue                             uintptr
	OtherFamilies                           []uint32
	APIVersion                              uint32
	Features                                vk.Features
	Extensions                              []string
	SeparateBuffers                         bool
	QueueLock                               sync.Locker
}
