//go:build cgo

package vulkan

import (
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// Validation is off: calling 1.1 on this instance is the application's mistake, which Attach must name.
func TestAttachNamesAnInstanceOlderThanItsAPIVersion(t *testing.T) {
	loader, err := load(vk.LibraryNames())
	if err != nil {
		testenv.Missing(t, "a Vulkan loader", err)
	}
	handle, destroyInstance, err := loader.CreateInstance(vk.InstanceConfig{Version: 1 << 22})
	if err != nil {
		testenv.Missing(t, "a Vulkan driver", err)
	}
	defer destroyInstance()
	instance, err := loader.Instance(handle, vk.Version11)
	if err != nil {
		t.Fatal(err)
	}
	defer instance.Unload()
	gpus, err := instance.GPUs()
	if len(gpus) == 0 {
		testenv.Missing(t, "a GPU for Vulkan", err)
	}
	gpu := gpus[0]
	gpu.Features = vk.Features{}
	family := uint32(graphicsFamily(gpu))
	device, destroyDevice, err := gpu.CreateDevice(family)
	if err != nil {
		t.Fatal(err)
	}
	defer destroyDevice()

	// Attach gives up before it uses the queue.
	_, err = Attach(Handles{Instance: handle, PhysicalDevice: gpu.Handle(), Device: device, Queue: 1, QueueFamily: family, APIVersion: vk.Version11})
	if want := "APIVersion: it is 1.1.0, but the instance was made for Vulkan 1.0"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
