//go:build cgo

package gl

import (
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
)

const (
	// minAlign suits any vertex, index or texel.
	minAlign = 16
	// maxSize is the most that a GLsizei can count.
	maxSize = math.MaxInt32
)

// Needs implements driver.Driver.
func (d *Driver) Needs(s driver.Spec) (driver.Needs, error) {
	var n driver.Needs
	if s.Usage&driver.RayTracing != 0 {
		return n, d.unsupported("ray tracing on OpenGL")
	}
	if s.Usage&driver.Addressed != 0 {
		return n, d.unsupported("device addresses on OpenGL: they take Vulkan's feature bufferDeviceAddress")
	}
	if s.Shape == driver.Buffer {
		n = d.bufferNeeds(&s)
	} else {
		if err := d.checkTexture(&s); err != nil {
			return n, err
		}
		n = driver.Needs{Size: estimate(&s), Align: 1, Types: 1 << deviceType, RequiresDedicated: true, Estimated: true}
	}
	if n.Size > maxSize {
		return driver.Needs{}, d.unsupported("%s in one resource: its limit on OpenGL is 2 GiB", bytesize.Format(n.Size))
	}
	return n, nil
}

// A buffer of OpenGL has no usage of its own, so any will do.
func (d *Driver) bufferNeeds(s *driver.Spec) driver.Needs {
	n := driver.Needs{Size: s.Size, Align: minAlign, Types: 1<<deviceType | 1<<mappedType}
	if s.Usage == 0 && !d.can.bufferStorage {
		n.Types |= 1 << clientType
	}
	if s.Usage&driver.Uniform != 0 {
		n.Align = max(n.Align, d.info.Limits.UniformAlign)
	}
	if s.Usage&driver.Storage != 0 {
		n.Align = max(n.Align, d.info.Limits.StorageAlign)
	}
	if s.Usage&driver.Texel != 0 {
		n.Align = max(n.Align, d.most.texelAlign)
		// glTexBuffer takes a whole buffer.
		n.RequiresDedicated = !d.can.texelRanges
	}
	return n
}

// estimate is the size of the content for each sample, with three channels padded to four as GPUs store them.
// checkTexture has bounded the sides, so nothing overflows.
func estimate(s *driver.Spec) uint64 {
	size := s.Size * uint64(max(s.Samples, 1))
	if _, _, bytes := s.Format.Block(); bytes%3 == 0 {
		return size / 3 * 4
	}
	return size
}

func (d *Driver) checkTexture(s *driver.Spec) error {
	f := d.formats[s.Format]
	if f == nil {
		return d.unsupported("the format %v", s.Format)
	}
	for _, as := range s.ViewFormats {
		if as == 0 {
			break
		}
		if err := d.checkViewFormat(s, as); err != nil {
			return err
		}
	}
	side, samples := d.most.flat, d.most.colour
	switch s.Shape {
	case driver.Cube, driver.CubeArray:
		side = d.most.cube
	case driver.Volume:
		side = d.most.volume
	}
	if s.DepthOrStencil() {
		samples = d.most.depth
	} else if s.Format.Integer() {
		samples = d.most.integer
	}
	storage := s.Usage&driver.Storage != 0
	if storage {
		samples = min(samples, d.most.storageMultisample)
	}
	switch {
	case max(s.Width, s.Height, s.Depth) > side:
		return d.unsupported("%d×%d×%d texels: its limit is %d a side", s.Width, s.Height, s.Depth, side)
	case s.Layers > d.most.layers:
		return d.unsupported("%d layers: its limit is %d", s.Layers, d.most.layers)
	case s.Shape == driver.CubeArray && !d.can.cubeArrays:
		return d.unsupported("cube arrays, which take OpenGL 4.0 or ARB_texture_cube_map_array")
	case s.Shape == driver.Volume && (s.DepthOrStencil() || f.Format.Compressed() && f.Can&formats.CanVolume == 0):
		return d.unsupported("%v in a volume", s.Format)
	case storage && !d.can.images:
		return d.unsupported("%v for storage usage, which takes OpenGL 4.2 or ARB_shader_image_load_store", s.Format)
	case storage && f.Can&formats.CanStore == 0:
		return d.unsupported("%v for storage usage", s.Format)
	case (s.Usage&driver.RenderTarget != 0 || s.Samples > 1) && f.Can&formats.CanTarget == 0:
		return d.unsupported("%v for render target usage", s.Format)
	case s.Mips && (f.Format.Compressed() || s.Format.Integer() || s.Format.HasDepth()):
		return d.unsupported("%v for generating mips, which takes a linear filter", s.Format)
	case uint32(s.Samples) > max(samples, 1):
		return d.unsupported("%d samples of %v: its limit is %d", s.Samples, s.Format, max(samples, 1))
	}
	return nil
}

type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }
func (unsupportedError) Unwrap() error   { return errors.ErrUnsupported }

func (d *Driver) unsupported(what string, args ...any) error {
	return unsupportedError(d.info.Name + " does not support " + fmt.Sprintf(what, args...))
}
