//go:build cgo

package vulkan

import (
	"errors"
	"math"
	"math/bits"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// maxCachedTextures bounds the cache of needs, which starts afresh when it is full.
const maxCachedTextures = 4096

func (d *Driver) image(s *driver.Spec) vk.Resource {
	r := vk.Resource{
		Format: uint32(s.Format), Type: vk.Image2D, Usage: s.VulkanUsage, Flags: s.VulkanFlags,
		Width: s.Width, Height: s.Height, Depth: s.Depth,
		Levels: uint32(s.Levels), Layers: s.Layers, Samples: uint32(max(s.Samples, 1)),
	}
	r.Concurrent = s.Usage&driver.Concurrent != 0
	switch s.Shape {
	case driver.Volume:
		r.Type = vk.Image3D
	case driver.Cube, driver.CubeArray:
		r.Flags |= vk.CubeCompatible
	}
	for wanted := usesOf(s); wanted != 0; wanted &= wanted - 1 {
		r.Usage |= uses[bits.TrailingZeros(wanted)].usage
	}
	if d.hostCopies != nil && d.hostCopies.Fills(*s) {
		r.Usage |= vk.ImageHostCopy
	}
	if s.ViewFormats[0] != 0 || formats.Planar(s.Format) || s.VulkanFlags&driver.BlocksAsTexels != 0 {
		r.Flags |= driver.MutableFormat
	}
	// With a list, a driver can keep the compression that it would give up for views of any format.
	if s.ViewFormats[0] != 0 && d.listsFormats() {
		r.Formats[0] = r.Format
		for i, f := range s.ViewFormats {
			r.Formats[i+1] = uint32(f)
		}
	}
	if s.Usage&(driver.Sampled|driver.Storage|driver.RenderTarget) != 0 {
		whole := s.WholeView()
		r.View = d.view(s, &whole, r.Usage)
	}
	return r
}

// use is one thing that a texture may be for, and what that takes of the image and its format.
type use struct {
	usage, features uint32
	name            string
}

const (
	useSampled = iota
	useStorage
	useColorTarget
	useDepthTarget
	useTransient
	useInput
	useCopies
	useMips
)

var uses = [...]use{
	useSampled:     {vk.ImageSampled, vk.FormatSampled, "sampled usage"},
	useStorage:     {vk.ImageStorage, vk.FormatStorage, "storage usage"},
	useColorTarget: {vk.ImageColorTarget, vk.FormatColorTarget, "render target usage"},
	useDepthTarget: {vk.ImageDepthTarget, vk.FormatDepthTarget, "render target usage"},
	useTransient:   {vk.ImageTransient, 0, "transient usage"},
	useInput:       {vk.ImageInput, 0, "input attachment usage"},
	useCopies:      {vk.ImageTransfer, vk.FormatTransfer, "copies"},
	useMips:        {0, vk.FormatLinearBlit, "generating mips, which takes a linear filter"},
}

// usesOf returns a bit for each of uses that a texture has.
func usesOf(s *driver.Spec) (set uint) {
	add := func(use int, wanted bool) {
		if wanted {
			set |= 1 << use
		}
	}
	target, transient := s.Usage&driver.RenderTarget != 0, s.Usage&driver.Transient != 0
	add(useSampled, s.Usage&driver.Sampled != 0)
	add(useStorage, s.Usage&driver.Storage != 0)
	add(useColorTarget, target && !s.DepthOrStencil())
	add(useDepthTarget, target && s.DepthOrStencil())
	add(useTransient, transient)
	add(useInput, s.Usage&driver.InputAttachment != 0)
	add(useCopies, s.Samples <= 1 && !transient)
	add(useMips, s.Mips)
	return set
}

func aspects(f pixel.Format) uint32 {
	switch {
	case f.HasStencil() && f.HasDepth():
		return vk.AspectDepth | vk.AspectStencil
	case f.HasStencil():
		return vk.AspectStencil
	case f.HasDepth():
		return vk.AspectDepth
	}
	return vk.AspectColor
}

// aspectOf returns the aspect of one plane, or those of all.
func aspectOf(f pixel.Format, p driver.Plane) uint32 {
	switch {
	case formats.Planar(f) && p == driver.FirstPlane:
		return vk.AspectPlane0
	case formats.Planar(f) && p == driver.SecondPlane:
		return vk.AspectPlane1
	}
	return aspects(p.Of(f))
}

// allLayers returns the count of layers by which a barrier covers a texture. With
// the feature maintenance9, a count of 1 is one slice of a volume that has views of those.
func allLayers(s *driver.Spec) uint32 {
	if s.Shape == driver.Volume {
		return vk.RemainingLayers
	}
	return s.Layers
}

func restingLayout(s *driver.Spec) uint32 {
	switch {
	case s.Usage&driver.Storage != 0:
		return vk.LayoutGeneral
	case s.Usage&driver.Sampled != 0:
		return vk.LayoutShaderRead
	case s.Usage&driver.RenderTarget == 0:
		return vk.LayoutGeneral
	case s.DepthOrStencil():
		return vk.LayoutDepthTarget
	}
	return vk.LayoutColorTarget
}

func (d *Driver) textureNeeds(s *driver.Spec) (driver.Needs, error) {
	d.texturesMu.RLock()
	needs, ok := d.textures[*s]
	d.texturesMu.RUnlock()
	if ok {
		return needs, nil
	}

	r := d.image(s)
	if err := d.checkFeatures(s, &r); err != nil {
		return needs, err
	}
	if err := d.checkLimits(s, &r); err != nil {
		return needs, err
	}
	if d.hostCopies != nil {
		if err := d.hostCopies.settle(s); err != nil {
			return needs, err
		}
		r = d.image(s)
	}
	needs, err := d.ask(&r)
	if err != nil {
		return driver.Needs{}, err
	}
	// RADV's sum of a depth and a stencil plane wraps at 4 GiB. No format takes less than half of its content.
	if content := s.Size * uint64(r.Samples); needs.Size < content/2 {
		return driver.Needs{}, d.tooLarge(content, min(d.info.Limits.MaxAllocationSize, math.MaxUint32))
	}
	if most := d.info.Limits.MaxAllocationSize; needs.Size > most {
		return driver.Needs{}, d.tooLarge(needs.Size, most)
	}

	d.texturesMu.Lock()
	defer d.texturesMu.Unlock()
	if len(d.textures) >= maxCachedTextures {
		clear(d.textures)
	}
	d.textures[*s] = needs
	return needs, nil
}

func (d *Driver) checkFeatures(s *driver.Spec, r *vk.Resource) error {
	name, enabled := d.info.Name, d.config.Handles.Features
	if !s.Format.Valid() {
		return unsupported("%v is not a known format", s.Format)
	}
	has := d.config.GPU.FormatFeatures(r.Format)
	if has == 0 {
		return unsupported("%s does not have the format %v", name, s.Format)
	}
	// A GPU may have some formats of a family without its feature, which stands for all of them.
	if f := vk.Compression(r.Format); f != nil && f.In(d.config.GPU.Features) && !f.In(enabled) {
		return unsupported("the format %v needs the feature %s, which is off on %s", s.Format, f.Name, name)
	}
	for _, f := range s.ViewFormats {
		if f == 0 {
			break
		}
		more := d.config.GPU.FormatFeatures(uint32(f))
		if more == 0 {
			return unsupported("%s does not have the view format %v", name, f)
		}
		if s.VulkanFlags&driver.ExtendedUsage != 0 {
			has |= more
		}
	}
	for i, u := range uses {
		if usesOf(s)>>i&1 != 0 && has&u.features != u.features {
			return unsupported("on %s the format %v does not allow %s", name, s.Format, u.name)
		}
	}
	switch multisampled := r.Samples > 1; {
	case s.Usage&driver.Addressed != 0:
		return unsupported("a texture cannot have a device address")
	case s.Usage&driver.Transient != 0 && (!s.Usage.IsTransient() || s.Mips):
		return unsupported("a transient texture is an attachment and nothing else")
	case !s.PlanesFit():
		return unsupported("a texture of %v is one sampled image with even sides", s.Format)
	case s.Shape == driver.Volume && s.Format == pixel.S8:
		return unsupported("a volume cannot have the format %v", s.Format)
	case s.VulkanFlags&driver.SliceAsFlat != 0 && !d.config.Handles.enabled(viewsOfSlices):
		return unsupported("the flag 2D_VIEW_COMPATIBLE needs the extension %s, which is off on %s", viewsOfSlices, name)
	case r.Usage == 0:
		return unsupported("a multisampled texture cannot be copied, so it needs a usage")
	case s.Mips && (s.Format.HasDepth() || s.Format.Integer() || multisampled):
		return unsupported("mips cannot be generated for the format %v with %d samples, as it cannot be filtered", s.Format, r.Samples)
	case s.Shape == driver.CubeArray && !enabled.ImageCubeArray:
		return unsupported("cube arrays need the feature imageCubeArray, which is off on %s", name)
	case multisampled && s.Usage&driver.Storage != 0 && !enabled.ShaderStorageImageMultisample:
		return unsupported("storage usage with %d samples needs the feature shaderStorageImageMultisample, which is off on %s", r.Samples, name)
	case multisampled && s.Layers > 1 && !enabled.MultisampleArrayImage:
		return unsupported("layers with %d samples need the feature multisampleArrayImage, which is off on %s", r.Samples, name)
	}
	return nil
}

func (d *Driver) checkLimits(s *driver.Spec, r *vk.Resource) error {
	name, gpu := d.info.Name, d.config.GPU
	most, err := gpu.ImageLimits(r)
	if errors.Is(err, vk.ErrFormat) {
		return unsupported("%s does not have the format %v in this shape and usage (usage %#x, flags %#x)", name, s.Format, r.Usage, r.Flags)
	} else if err != nil {
		return d.fail("asking for a format's limits", err)
	}
	if s.Usage&driver.RenderTarget != 0 {
		most.Width, most.Height = min(most.Width, gpu.MaxTargetWidth), min(most.Height, gpu.MaxTargetHeight)
	}
	for _, l := range [...]struct {
		what      string
		got, most uint32
	}{
		{"width", r.Width, most.Width},
		{"height", r.Height, most.Height},
		{"depth", r.Depth, most.Depth},
		{"count of layers", r.Layers, most.Layers},
		{"count of levels", r.Levels, most.Levels},
	} {
		if l.got > l.most {
			return unsupported("a %s of %d is over the limit of %s for such a %v texture, %d", l.what, l.got, name, s.Format, l.most)
		}
	}
	if r.Samples&(r.Samples-1) != 0 || most.Samples&r.Samples == 0 {
		var counts []uint32
		for n := uint32(1); n <= 64; n <<= 1 {
			if most.Samples&n != 0 {
				counts = append(counts, n)
			}
		}
		return unsupported("on %s such a %v texture can have %v samples, not %d", name, s.Format, counts, r.Samples)
	}
	if r.Flags&vk.SparseResident != vk.SparseResident {
		most.Size = min(most.Size, d.info.Limits.MaxAllocationSize)
	}
	if s.Size > most.Size {
		return d.tooLarge(s.Size, most.Size)
	}
	return nil
}

func (d *Driver) tooLarge(size, most uint64) error {
	return unsupported("a texture of %d bytes is over the size limit of %s, %d bytes", size, d.info.Name, most)
}
