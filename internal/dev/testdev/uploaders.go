package testdev

import (
	"testing"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/driver"
)

// EachUploading is Each for devices that have driver.Uploaders. The system's lavapipe
// has none, so Vulkan takes part only in a process that runs on one of realdriver's drivers.
func EachUploading(t *testing.T, test func(t *testing.T, dev *device.Device)) {
	t.Helper()
	if realdriver.Current() == "" {
		t.Run("sim", func(t *testing.T) { test(t, Sim(t, sim.Options{Latency: 2, TransferQueue: true})) })
		t.Run("opengl", func(t *testing.T) { test(t, sharedOpenGL(t)) })
		return
	}
	t.Run("vulkan", func(t *testing.T) {
		dev := uploadingVulkan(t)
		if (*driver.Device)(dev).Driver().Uploaders() == (driver.Uploaders{}) {
			t.Fatalf("%s has no way to upload but its main queue", realdriver.Current())
		}
		test(t, dev)
	})
}

// uploadingVulkan goes without validation on SwiftShader, since Debian's layer is older than host image copy.
func uploadingVulkan(t *testing.T) *device.Device {
	t.Helper()
	o := vulkan.Options{TransferQueue: true, HostImageCopy: true}
	if realdriver.Current() != "swiftshader" {
		return VulkanWith(t, o)
	}
	dev, err := vulkan.Open(o)
	if err != nil {
		t.Fatal(err)
	}
	closeAtEnd(t, dev)
	return dev
}
