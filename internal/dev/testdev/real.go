package testdev

import (
	"errors"
	"testing"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// Vulkan opens a real device, with the validation layer on. Any message from it fails the test.
func Vulkan(tb testing.TB) *device.Device {
	tb.Helper()
	return VulkanWith(tb, vulkan.Options{})
}

// VulkanWith is Vulkan with further options.
func VulkanWith(tb testing.TB, o vulkan.Options) *device.Device {
	tb.Helper()
	o.Validate, o.OnMessage = true, func(message string) { tb.Errorf("Vulkan: %s", message) }
	dev, err := vulkan.Open(o)
	if err != nil {
		testenv.Missing(tb, "a Vulkan driver with the validation layer", err)
	}
	closeAtEnd(tb, dev)
	return dev
}

// OpenGL opens a headless context, with debug output on. Any message from it
// fails the test. The test's goroutine becomes the render thread, which those of
// its subtests are not, and can have only one such device.
func OpenGL(tb testing.TB) *device.Device {
	tb.Helper()
	dev, err := opengl.Open(opengl.Options{Debug: true, OnMessage: func(message string) { tb.Errorf("OpenGL: %s", message) }})
	if errors.Is(err, opengl.ErrNoDriver) {
		testenv.Missing(tb, "an OpenGL driver with EGL", err)
	} else if err != nil {
		tb.Fatal(err)
	}
	closeAtEnd(tb, dev)
	return dev
}

// Each runs a test on a simulated device that is two submits behind, and on each real one.
// In a process that runs on one of realdriver's drivers, it runs on Vulkan alone.
func Each(t *testing.T, test func(t *testing.T, dev *device.Device)) {
	t.Helper()
	if realdriver.Current() != "" {
		t.Run("vulkan", func(t *testing.T) { test(t, Vulkan(t)) })
		return
	}
	t.Run("sim", func(t *testing.T) { test(t, Sim(t, sim.Options{Latency: 2})) })
	t.Run("vulkan", func(t *testing.T) { test(t, Vulkan(t)) })
	t.Run("opengl", func(t *testing.T) { test(t, OpenGL(t)) })
}
