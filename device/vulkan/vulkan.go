// Package vulkan gives a device on Vulkan 1.1 or later: [Attach] shares a
// renderer's, and [Open] makes a headless one. [AttachMemory] serves an Allocator alone, on Vulkan 1.0 too.
//
// The Vulkan loader is found at run time, so a build needs cgo and a C compiler,
// but no Vulkan SDK. Without cgo the package still builds, and every call gives
// [ErrNoDriver].
package vulkan

import (
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	vkdriver "github.com/resmgr/resmgr/internal/driver/vulkan"
)

// ErrNoDriver means that the machine has no Vulkan loader or no usable GPU, or
// that the program was built without cgo. Test for it with errors.Is.
var ErrNoDriver = vkdriver.ErrNoDriver

// Options say how to open a device. The zero value takes the best GPU.
type Options struct {
	// GPU is part of the name of the GPU to use, in any letter case. Of several
	// that match, the first in the order of GPUs is taken.
	GPU string
	// Validate turns on the Khronos validation layer, with its checks of
	// synchronization. Open fails if the layer is not installed.
	Validate bool
	// Labels gives Vulkan's objects the names of their resources, for debuggers
	// and profilers, where the loader has VK_EXT_debug_utils. It implies
	// SeparateBuffers. Validate alone names only what has an object of its own.
	Labels bool
	// SeparateBuffers is as in Handles.
	SeparateBuffers bool
	// TransferQueue asks for timeline semaphores, and for Handles.TransferQueue
	// from a family that cannot draw. A GPU that has none opens without it.
	TransferQueue bool
	// HostImageCopy asks for Features.HostImageCopy. A GPU that lacks it opens
	// without it, as does one under Validate with a layer older than 1.3.258.
	HostImageCopy bool
	// OnMessage gets each validation warning and error, one at a time and on any
	// goroutine, the last of them before the device's Close returns. It must not
	// call into resmgr or Vulkan. If it is nil, they go to standard error.
	OnMessage func(string)
}

// Open makes a headless device, with an instance and a queue of its own. It
// enables the GPU's compressed formats, cube arrays, multisampled storage, sparse residency, stores
// from fragment shaders, device addresses, memory priorities, memory budget and
// external memory, where it has them.
func Open(o Options) (*device.Device, error) {
	return wrap(vkdriver.Open(vkdriver.Options(o)))
}

func wrap(d driver.Driver, err error) (*device.Device, error) {
	if err != nil {
		return nil, err
	}
	return (*device.Device)(driver.NewDevice(d)), nil
}

// GPUs names the GPUs that Open can use, best first: discrete, integrated,
// virtual, and then software. If there is none, the error is ErrNoDriver.
func GPUs() ([]string, error) { return vkdriver.GPUs() }
