package vulkan_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/pixel"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// application stands for a renderer's own device.
func application(t *testing.T) vulkan.Handles {
	h, err := vulkan.HandlesOf(testdev.Vulkan(t))
	check(t, err)
	return h
}

func attach(t *testing.T, h vulkan.Handles) *device.Device {
	dev, err := vulkan.Attach(h)
	check(t, err)
	t.Cleanup(func() { check(t, dev.Close()) })
	return dev
}

func manage(t *testing.T, dev *device.Device) *resmgr.Manager {
	m, err := resmgr.New(dev, resmgr.Options{AlwaysStage: true})
	check(t, err)
	t.Cleanup(func() { check(t, m.Close()) })
	return m
}

func roundTrip(t *testing.T, m *resmgr.Manager) {
	want := []byte("four")
	b, err := m.NewBuffer(resmgr.BufferDesc{Size: 4}, want)
	check(t, err)
	if got, err := m.ReadBuffer(b); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %q, %v", got, err)
	}
	check(t, m.Release(b))
}

func TestAttachedConformance(t *testing.T) {
	h := application(t)
	drivertest.Run(t, func(t *testing.T) driver.Driver {
		dev, err := vulkan.Attach(h)
		check(t, err)
		return (*driver.Device)(dev).Driver()
	})
}

func TestCloseLeavesTheApplicationsObjects(t *testing.T) {
	h := application(t)
	h.GetInstanceProcAddr, h.QueueLock = nil, nil
	for range 2 {
		t.Run("", func(t *testing.T) {
			dev := attach(t, h)
			roundTrip(t, manage(t, dev))
			if got, err := vulkan.HandlesOf(dev); err != nil || got.Device != h.Device || got.GetInstanceProcAddr == nil || got.QueueLock == nil {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

type countingLock struct {
	sync.Mutex
	taken int
}

func (l *countingLock) Lock() {
	l.Mutex.Lock()
	l.taken++
}

func TestEachSubmitTakesTheLock(t *testing.T) {
	h, lock := application(t), new(countingLock)
	h.QueueLock = lock
	dev, spy := testdev.Spy(attach(t, h))
	roundTrip(t, manage(t, dev))
	if submits := spy.Counts().Submits; submits == 0 || lock.taken != submits {
		t.Errorf("the lock was taken %d times for %d submits", lock.taken, submits)
	}
}

func TestFeaturesThatAreOffAreNamed(t *testing.T) {
	h := application(t)
	has := h.Features
	all := manage(t, attach(t, h))
	h.Features = vulkan.Features{}
	none := manage(t, attach(t, h))
	for _, c := range []struct {
		feature string
		present bool
		desc    resmgr.TextureDesc
	}{
		{"textureCompressionBC", has.TextureCompressionBC, resmgr.TextureDesc{Format: pixel.BC7SRGB}},
		{"imageCubeArray", has.ImageCubeArray, resmgr.TextureDesc{Format: pixel.RGBA8, Cube: true, Layers: 2}},
		{"shaderStorageImageMultisample", has.ShaderStorageImageMultisample,
			resmgr.TextureDesc{Format: pixel.RGBA8, Samples: 4, Usage: resmgr.RenderTarget | resmgr.Storage}},
	} {
		c.desc.Width, c.desc.Height = 8, 8
		if !c.present {
			continue
		}
		if _, err := none.NewTexture(c.desc, nil); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), c.feature) {
			t.Errorf("without %s: got %v", c.feature, err)
		}
		tex, err := all.NewTexture(c.desc, nil)
		check(t, err)
		check(t, all.Release(tex))
	}
}

func TestBadHandles(t *testing.T) {
	good := application(t)
	cases := map[string]func(*vulkan.Handles){
		"Instance: it is zero":            func(h *vulkan.Handles) { *h = vulkan.Handles{} },
		"PhysicalDevice: it is zero":      func(h *vulkan.Handles) { h.PhysicalDevice = 0 },
		".Device: it is zero":             func(h *vulkan.Handles) { h.Device = 0 },
		"Queue: it is zero":               func(h *vulkan.Handles) { h.Queue = 0 },
		"the same handle as Device":       func(h *vulkan.Handles) { h.Queue = h.Device },
		"none of the instance's GPUs":     func(h *vulkan.Handles) { h.Device, h.PhysicalDevice = h.PhysicalDevice, h.Device },
		"SparseQueue: it is the same":     func(h *vulkan.Handles) { h.SparseQueue = h.Queue },
		"QueueFamily: it is 99":           func(h *vulkan.Handles) { h.QueueFamily = 99 },
		"APIVersion: it is 1.0.0, and 1.": func(h *vulkan.Handles) { h.APIVersion = 0 },
	}
	if !good.Features.TextureCompressionASTCLDR {
		cases["does not have textureCompressionASTC_LDR"] = func(h *vulkan.Handles) { h.Features.TextureCompressionASTCLDR = true }
	}
	for want, spoil := range cases {
		h := good
		spoil(&h)
		if dev, err := vulkan.Attach(h); dev != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestHandlesOfOtherDevices(t *testing.T) {
	closed := attach(t, application(t))
	check(t, closed.Close())
	for want, dev := range map[string]*device.Device{"no device": nil, "closed": closed, "sim": testdev.Sim(t, sim.Options{})} {
		if _, err := vulkan.HandlesOf(dev); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAttachMemoryServesAnAllocatorAlone(t *testing.T) {
	h := application(t)
	h.Queue = 0
	dev, err := vulkan.AttachMemory(h, vulkan.MemoryOptions{})
	check(t, err)
	if _, err := resmgr.New(dev, resmgr.Options{}); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "queue") {
		t.Errorf("a Manager got %v", err)
	}
	a, err := device.NewAllocator(dev, device.AllocatorOptions{})
	check(t, err)
	al, err := a.Alloc(device.Requirements{Size: 64, TypeBits: ^uint32(0)}, device.AllocOptions{})
	check(t, errors.Join(err, a.Free(al), a.Close(), dev.Close()))

	h.Device = 0
	if _, err := vulkan.AttachMemory(h, vulkan.MemoryOptions{}); err == nil || !strings.Contains(err.Error(), "Device: it is zero") {
		t.Errorf("got %v", err)
	}
}
