//go:build cgo

package vulkan

import (
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// hostCopier is a driver.Filler by host image copy.
type hostCopier struct {
	d     *Driver
	mu    sync.RWMutex
	kinds map[imageKind]bool // whether it takes them; an answer never changes, as images are made by it
}

// imageKind is all that tells the create infos of plain sampled textures apart, but for their sizes.
type imageKind struct {
	format pixel.Format
	shape  driver.Shape
}

// newHostCopier returns nil where host copy is off or not worth it. To a discrete GPU's
// memory the host would write across the bus, which is the work of that GPU's copy engine.
func newHostCopier(d *Driver) *hostCopier {
	g := d.config.GPU
	if !d.config.Handles.Features.HostImageCopy || g.Kind == vk.DiscreteGPU || !g.HostCopiesTo(vk.LayoutShaderRead) {
		return nil
	}
	return &hostCopier{d: d, kinds: map[imageKind]bool{}}
}

// answer says whether a texture is taken, and whether that is settled.
func (h *hostCopier) answer(s *driver.Spec) (taken, settled bool) {
	plain := s.Usage&^driver.Concurrent == driver.Sampled && s.VulkanUsage|s.VulkanFlags == 0 && s.ViewFormats[0] == 0
	if !plain || s.Samples > 1 || s.DepthOrStencil() || formats.Planar(s.Format) || s.Aliased || s.Shared != 0 {
		return false, true
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	taken, settled = h.kinds[imageKind{s.Format, s.Shape}]
	return taken, settled
}

// settle decides on the kind of a texture that the device can make. It is taken if that costs it no speed, limit or memory type.
func (h *hostCopier) settle(s *driver.Spec) error {
	without, gpu := h.d.image(s), h.d.config.GPU
	if _, settled := h.answer(s); settled {
		return nil
	}
	with := without
	with.Usage |= vk.ImageHostCopy
	free := gpu.HostCopyIsFree(&with)
	if free {
		limits, _ := gpu.ImageLimits(&without) // an error gives limits of zero
		ours, _ := gpu.ImageLimits(&with)
		free = ours == limits
	}
	if free {
		needs, err := h.d.ask(&without)
		if err != nil {
			return err
		}
		ours, err := h.d.ask(&with)
		if err != nil {
			return err
		}
		free = ours.Types == needs.Types
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, settled := h.kinds[imageKind{s.Format, s.Shape}]; !settled {
		h.kinds[imageKind{s.Format, s.Shape}] = free
	}
	return nil
}

func (h *hostCopier) Fills(spec driver.Spec) bool {
	taken, _ := h.answer(&spec)
	return taken
}

func (h *hostCopier) Fill(texture driver.Object, spec driver.Spec, content []byte) error {
	d := h.d
	if d.lost.Load() {
		return driver.ErrDeviceLost
	}
	err := d.device.InitOnHost(texture, uint32(spec.Levels), spec.Layers)
	for offset, level := range spec.LevelsIn(uint64(len(content))) {
		if err == nil {
			err = d.device.CopyOnHost(texture, level, content[offset:])
		}
	}
	return d.fail("copying to a texture on the host", err)
}
