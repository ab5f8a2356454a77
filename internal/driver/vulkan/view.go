//go:build cgo

package vulkan

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

const viewsOfSlices = "VK_EXT_image_2d_view_of_3d"

var viewTypes = [...]uint32{
	driver.Flat: vk.View2D, driver.Array: vk.View2DArray, driver.Volume: vk.View3D,
	driver.Cube: vk.ViewCube, driver.CubeArray: vk.ViewCubeArray,
}

// listsFormats reports whether an image can be told the formats of its views.
func (d *Driver) listsFormats() bool {
	h := &d.config.Handles
	return min(d.config.GPU.Version, h.APIVersion) >= vk.Version12 || h.enabled(vk.ImageFormatList)
}

// view describes a view of an image that has a usage. It has no aspect if its format allows none of that usage.
func (d *Driver) view(s *driver.Spec, v *driver.View, usage uint32) vk.View {
	out := vk.View{
		Type: viewTypes[v.Shape], Format: uint32(v.Format), Aspect: aspectOf(s.Format, v.Plane),
		Level: v.Level, Levels: v.Levels, Layer: v.Layer, Layers: v.Layers, Swizzle: v.Swizzle,
	}
	if v.Format == s.Format && s.VulkanFlags&driver.ExtendedUsage == 0 {
		return out
	}
	// A view is refused any usage that its format lacks, as an sRGB one lacks storage.
	has := d.config.GPU.FormatFeatures(out.Format)
	for _, u := range uses {
		if has&u.features == u.features || u.usage == vk.ImageTransfer {
			out.Usage |= u.usage & usage
		}
	}
	if out.Usage&(vk.ImageColorTarget|vk.ImageDepthTarget) == 0 {
		out.Usage &^= vk.ImageInput | vk.ImageTransient
	}
	if out.Usage&^vk.ImageTransfer == 0 {
		return vk.View{}
	}
	return out
}

// View makes a further view of a texture.
func (d *Driver) View(texture driver.Object, spec driver.Spec, v driver.View) (driver.Object, error) {
	view := d.view(&spec, &v, d.image(&spec).Usage)
	switch {
	case d.lost.Load():
		return driver.Object{}, driver.ErrDeviceLost
	case view.Aspect == 0:
		return driver.Object{}, unsupported("on %s the format %v allows none of the texture's usages", d.info.Name, v.Format)
	case v.Shape == driver.CubeArray && !d.config.Handles.Features.ImageCubeArray:
		return driver.Object{}, unsupported("cube arrays need the feature imageCubeArray, which is off on %s", d.info.Name)
	}
	handle, err := d.device.CreateView(texture.Handle, &view)
	if err != nil {
		return driver.Object{}, d.fail("creating a view", err)
	}
	texture.View, texture.IsView, texture.Sparse = handle, true, false
	return texture, nil
}
