//go:build cgo

package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

const installHint = "install the GPU's Vulkan driver, or Mesa's software one (on Debian, mesa-vulkan-drivers)"

// Open makes a headless device on the system's Vulkan, and drives it.
func Open(o Options) (driver.Driver, error) {
	d, err := open(vk.LibraryNames(), o)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// GPUs names the GPUs that Open can use, best first.
func GPUs() ([]string, error) {
	var made teardown
	defer made.run()
	gpus, err := findGPUs(vk.LibraryNames(), Options{}, &made)
	return names(gpus), err
}

// teardown undoes steps, last first.
type teardown []func()

func (t *teardown) add(undo func()) { *t = append(*t, undo) }

func (t *teardown) run() {
	for _, undo := range slices.Backward(*t) {
		undo()
	}
}

func open(libraries []string, o Options) (_ *Driver, err error) {
	var made teardown
	defer func() {
		if err != nil {
			made.run()
		}
	}()
	gpus, err := findGPUs(libraries, o, &made)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(gpus, func(g *vk.GPU) bool { return strings.Contains(strings.ToLower(g.Name), strings.ToLower(o.GPU)) })
	if i < 0 {
		return nil, fmt.Errorf("vulkan: no GPU has %q in its name; the GPUs are %q", o.GPU, names(gpus))
	}
	gpu := gpus[i]
	family := uint32(graphicsFamily(gpu))
	families := []uint32{family}
	gpu.Features.TimelineSemaphore = gpu.Features.TimelineSemaphore && o.TransferQueue
	gpu.Features.HostImageCopy = gpu.Features.HostImageCopy && o.HostImageCopy
	if gpu.Features.HostImageCopy && o.Validate { // a layer that is older than the extension would give the driver wrong handles
		layers, _ := gpu.Instance.Loader.Layers()
		gpu.Features.HostImageCopy = layers[vk.ValidationLayer] >= vk.VersionHostImageCopy
	}
	transfer, sparse := transferFamily(gpu), sparseFamily(gpu, family)
	transfers := transfer >= 0 && gpu.Features.TimelineSemaphore
	if transfers {
		families = append(families, uint32(transfer))
	}
	if sparse >= 0 && !slices.Contains(families, uint32(sparse)) {
		families = append(families, uint32(sparse))
	}
	handle, destroy, err := gpu.CreateDevice(families...)
	if err != nil {
		return nil, fmt.Errorf("vulkan: opening %s: %w", gpu.Name, err)
	}
	made.add(destroy)
	in := gpu.Instance
	device, err := gpu.Device(handle, gpu.Features, in.Labels)
	if err != nil {
		return nil, err
	}
	made.add(device.Unload)
	h := Handles{
		GetInstanceProcAddr: in.Loader.Pointer(), Instance: in.Handle(), PhysicalDevice: gpu.Handle(), Device: handle,
		Queue: device.Queue(family), QueueFamily: family, APIVersion: in.Version, Features: gpu.Features,
		Extensions: gpu.DeviceExtensions(), SeparateBuffers: o.SeparateBuffers || o.Labels,
	}
	if transfers {
		h.TransferQueue, h.TransferFamily = device.Queue(families[1]), families[1]
	}
	if sparse >= 0 {
		h.SparseQueue = device.Queue(uint32(sparse))
	}
	if in.Labels {
		h.Extensions = append(h.Extensions, vk.DebugUtils)
	}
	return New(Config{GPU: gpu, Device: device, Handles: h, OnClose: made.run})
}

func load(libraries []string) (vk.Loader, error) {
	loader, err := vk.Load(libraries...)
	if err != nil {
		return 0, fmt.Errorf("%w: %w; %s", ErrNoDriver, err, installHint)
	}
	return loader, nil
}

// findGPUs makes an instance and returns its usable GPUs, best first: at least one.
func findGPUs(libraries []string, o Options, made *teardown) ([]*vk.GPU, error) {
	loader, err := load(libraries)
	if err != nil {
		return nil, err
	}
	config, err := configure(loader, o)
	if err != nil {
		return nil, err
	}
	handle, destroy, err := loader.CreateInstance(config)
	if err != nil {
		return nil, startError("creating an instance", err)
	}
	made.add(destroy)
	instance, err := loader.Instance(handle, config.Version)
	if err != nil {
		return nil, err
	}
	made.add(instance.Unload)
	instance.Labels = config.Labels
	all, err := instance.GPUs()
	if err != nil {
		return nil, startError("listing GPUs", err)
	}
	return rank(all)
}

// startError knows the results with which loaders say that they found no driver or no GPU.
func startError(doing string, err error) error {
	if errors.Is(err, vk.ErrIncompatibleDriver) || errors.Is(err, vk.ErrInitialization) {
		return fmt.Errorf("%w: %s gave %w; %s", ErrNoDriver, doing, err, installHint)
	}
	return fmt.Errorf("vulkan: %s: %w", doing, err)
}

func configure(loader vk.Loader, o Options) (vk.InstanceConfig, error) {
	c := vk.InstanceConfig{Version: min(loader.Version(), vk.Version13), Validate: o.Validate}
	if c.Version < vk.Version11 {
		return c, fmt.Errorf("%w: the loader has version %s, and 1.1 is needed", ErrNoDriver, vk.VersionString(c.Version))
	}
	extensions, err := loader.Extensions("")
	if err != nil {
		return c, startError("listing extensions", err)
	}
	c.Portability = slices.Contains(extensions, vk.PortabilityEnumeration)
	c.Labels = o.Validate || o.Labels && slices.Contains(extensions, vk.DebugUtils)
	if o.Validate {
		layers, err := loader.Layers()
		if err != nil {
			return c, startError("listing layers", err)
		}
		if _, ok := layers[vk.ValidationLayer]; !ok {
			return c, fmt.Errorf("vulkan: validation needs the layer %s: install the Vulkan SDK, or on Debian vulkan-validationlayers", vk.ValidationLayer)
		}
	}
	// Without Validate, the environment may still have turned the layer on.
	if o.Validate || o.OnMessage != nil && slices.Contains(extensions, vk.DebugUtils) {
		var mu sync.Mutex
		c.OnMessage = func(text string) {
			mu.Lock()
			defer mu.Unlock()
			if o.OnMessage != nil {
				o.OnMessage(text)
			} else {
				fmt.Fprintln(os.Stderr, "vulkan:", text)
			}
		}
	}
	return c, nil
}

// rank keeps the GPUs that will do. Among those of one kind it keeps the
// loader's order, which follows the user's choice of GPU.
func rank(all []*vk.GPU) ([]*vk.GPU, error) {
	if len(all) == 0 {
		return nil, fmt.Errorf("%w: the loader found no GPU; %s", ErrNoDriver, installHint)
	}
	gpus := slices.DeleteFunc(slices.Clone(all), func(g *vk.GPU) bool { return g.Version < vk.Version11 || graphicsFamily(g) < 0 })
	if len(gpus) == 0 {
		return nil, fmt.Errorf("%w: none of %q has Vulkan 1.1 and a graphics queue", ErrNoDriver, names(all))
	}
	worth := map[uint32]int{vk.DiscreteGPU: 3, vk.IntegratedGPU: 2, vk.VirtualGPU: 1}
	slices.SortStableFunc(gpus, func(a, b *vk.GPU) int { return cmp.Compare(worth[b.Kind], worth[a.Kind]) })
	return gpus, nil
}

func graphicsFamily(g *vk.GPU) int {
	return slices.IndexFunc(g.Queues, func(flags uint32) bool { return flags&vk.QueueGraphics != 0 })
}

// transferFamily finds the family that copies and does nothing else, which is a GPU's copy engine, or else one that computes.
func transferFamily(g *vk.GPU) int {
	const sparseOrProtected = vk.QueueSparse | 0x10
	const drawsOrComputes = vk.QueueGraphics | vk.QueueCompute
	if i := slices.IndexFunc(g.Queues, func(flags uint32) bool { return flags&^sparseOrProtected == vk.QueueTransfer }); i >= 0 {
		return i
	}
	return slices.IndexFunc(g.Queues, func(flags uint32) bool { return flags&drawsOrComputes == vk.QueueCompute })
}

// sparseFamily finds a family that binds tiles, if the main one cannot.
func sparseFamily(g *vk.GPU, main uint32) int {
	if !g.Features.SparseResidency || g.Queues[main]&vk.QueueSparse != 0 {
		return -1
	}
	return slices.IndexFunc(g.Queues, func(flags uint32) bool { return flags&vk.QueueSparse != 0 })
}

func names(gpus []*vk.GPU) []string {
	var list []string
	for _, g := range gpus {
		list = append(list, g.Name)
	}
	return list
}
