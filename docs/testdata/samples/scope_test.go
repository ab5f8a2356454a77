// Package samples has the names that the manual's Go takes for granted. docs/samples_test.go adds the samples.
package samples

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// A program that uses a Manager.
var (
	dev             *device.Device
	m               *resmgr.Manager
	albedo, scratch resmgr.Texture
	visible         []resmgr.Texture
	scene           *loader.Asset
	sounds          handles.Store[string]
	waves           = sounds.Add("waves")
	pixels          = make([]byte, 64*64*4)
	file            = bytes.NewReader(make([]byte, 6<<20))
	assets          = os.DirFS("assets")
)

type Particle struct{ Position, Velocity, Color [4]float32 }

// A renderer's own objects.
var (
	window                                 *glfw.Window
	instance, gpu, vkDevice, graphicsQueue uintptr
	graphicsFamily, apiVersion             uint32
	enabledExtensions                      []string
	queueMutex                             sync.Mutex
)

// A program that uses an Allocator.
var (
	a                       *device.Allocator
	size, alignment, buffer uint64 = 4096, 256, 0
	typeBits                uint32 = 1
	needs                          = device.Requirements{Size: size, Align: alignment, TypeBits: typeBits}
	data                           = []byte("particles")
)

func TestMain(m *testing.M) {
	runtime.LockOSThread()
	err := glfw.Init()
	if err == nil {
		window, err = glfw.CreateWindow(64, 64, "samples", nil, nil)
	}
	if err == nil {
		window.MakeContextCurrent()
		err = gl.Init()
		glfw.DetachCurrentContext()
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// setUp gives the names new values. Samples are excerpts, so what they leave open is no fault.
func setUp(t *testing.T) {
	var err error
	dev, err = vulkan.Open(vulkan.Options{Validate: true, OnMessage: func(message string) { t.Errorf("validation: %s", message) }})
	check(t, err)
	h, err := vulkan.HandlesOf(dev)
	check(t, err)
	instance, gpu, vkDevice, graphicsQueue = h.Instance, h.PhysicalDevice, h.Device, h.Queue
	graphicsFamily, apiVersion, enabledExtensions = h.QueueFamily, h.APIVersion, h.Extensions

	m, err = resmgr.New(dev, resmgr.Options{Report: io.Discard})
	check(t, err)
	t.Cleanup(func() { _ = m.Close() })
	a, scene = m.Allocator(), loadLevel(t, m, "harbor")
	for _, texture := range []*resmgr.Texture{&albedo, &scratch} {
		*texture, err = m.NewTexture(resmgr.TextureDesc{Format: pixel.RGBA8, Width: 64, Height: 64}, pixels)
		check(t, err)
	}
}

func loadLevel(t *testing.T, m *resmgr.Manager, name string) *loader.Asset {
	level, err := loader.Load(m, "levels/"+name+".glb", loader.Options{})
	check(t, err)
	return level
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
