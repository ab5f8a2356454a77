package sim

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/sim/tiling"
	"github.com/resmgr/resmgr/pixel"
)

const (
	addressAlign = 64 << 10 // of the device address of a block

	bufferUsages  = driver.Vertex | driver.Index | driver.Uniform | driver.Indirect | driver.Texel | driver.Storage | driver.Addressed | driver.RayTracing | driver.Concurrent
	textureUsages = driver.Storage | driver.Sampled | driver.RenderTarget | driver.Transient | driver.InputAttachment | driver.Concurrent
)

// typeMasks returns the types that buffers and textures take, and those for Transient textures alone.
// A device with system memory that cannot be mapped has it for textures, which then take no other there.
func typeMasks(types []memoryType) (buffers, textures, transient uint32) {
	apart := slices.ContainsFunc(types, func(t memoryType) bool { return t.Flags == 0 })
	for i, t := range types {
		if t.Flags&protected != 0 {
			continue
		}
		if t.Flags&lazy != 0 {
			transient |= 1 << i
			continue
		}
		buffers |= 1 << i
		if !apart || t.Flags&(local|visible) != visible {
			textures |= 1 << i
		}
	}
	return buffers, textures, transient
}

// Needs implements driver.Driver.
func (d *Driver) Needs(s driver.Spec) (driver.Needs, error) {
	n, err := d.needs(&s)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return n, d.locked("Needs", func() error { return d.refuse("Needs", err) })
	}
	return n, err
}

func (d *Driver) needs(s *driver.Spec) (driver.Needs, error) {
	var n driver.Needs
	var err error
	if s.Shape == driver.Buffer {
		n, err = d.bufferNeeds(s)
	} else {
		n, err = d.textureNeeds(s)
	}
	if most := d.info.Limits.MaxAllocationSize; err == nil && n.Size > most {
		err = unsupported("it needs more than the device's largest allocation, %d bytes", most)
	}
	if err != nil {
		return driver.Needs{}, fmt.Errorf("%s: %w", describe(s), err)
	}
	if d.requireDedicated != 0 && n.Size >= d.requireDedicated {
		n.RequiresDedicated, n.PrefersDedicated = true, true
	}
	return n, nil
}

func (d *Driver) bufferNeeds(s *driver.Spec) (driver.Needs, error) {
	switch {
	case s.Size == 0:
		return driver.Needs{}, errors.New("it is empty")
	case s.Usage&^bufferUsages != 0:
		return driver.Needs{}, fmt.Errorf("usage %#x is not for buffers", s.Usage&^bufferUsages)
	case s.Usage&driver.Addressed != 0 && d.noAddresses:
		return driver.Needs{}, unsupported("a device address needs the feature bufferDeviceAddress, which is off")
	}
	size := d.family.Buffer(min(s.Size, maxSize+1), s.Usage)
	align := max(size.Align, s.Usage.Align())
	if s.Usage&driver.Uniform != 0 {
		align = max(align, d.info.Limits.UniformAlign)
	}
	if s.Usage&(driver.Storage|driver.Texel) != 0 {
		align = max(align, d.info.Limits.StorageAlign)
	}
	return driver.Needs{Size: roundUp(size.Bytes, align), Align: align, Types: d.bufferTypes}, nil
}

func (d *Driver) textureNeeds(s *driver.Spec) (driver.Needs, error) {
	if !s.Format.Valid() {
		return driver.Needs{}, errors.New("its format is unknown")
	}
	if err := d.supported(s); err != nil {
		return driver.Needs{}, err
	}
	if err := wellFormed(s); err != nil {
		return driver.Needs{}, err
	}
	size := d.sizeOf(s)
	types := d.textureTypes
	if s.Usage&driver.Transient != 0 {
		types |= d.lazyTypes
	}
	return driver.Needs{Size: size.Bytes, Align: size.Align, Types: types, PrefersDedicated: size.PrefersDedicated}, nil
}

// sizeOf lays out the formats that no family has rules for as colours of the same size, plane after plane.
func (d *Driver) sizeOf(s *driver.Spec) tiling.Size {
	like := *s
	switch s.Format {
	case pixel.S8:
		like.Format = pixel.R8UI
	case pixel.R64UI, pixel.R64I:
		like.Format = pixel.RG32UI
	case pixel.NV12, pixel.P010:
		like.Format = s.Format.Plane(0)
		luma := d.family.Texture(like)
		like.Format, like.Width, like.Height = s.Format.Plane(1), s.Width/2, s.Height/2
		chroma := d.family.Texture(like)
		return tiling.Size{Bytes: roundUp(luma.Bytes, chroma.Align) + chroma.Bytes, Align: max(luma.Align, chroma.Align)}
	}
	return d.family.Texture(like)
}

// wellFormed refuses what no device could make.
func wellFormed(s *driver.Spec) error {
	content, err := s.Format.TextureSize(int(s.Width), int(s.Height), int(s.Depth), int(s.Layers), int(s.Levels))
	cube := s.Shape == driver.Cube || s.Shape == driver.CubeArray
	switch {
	case err != nil:
		return err
	case s.Shape > driver.Volume:
		return fmt.Errorf("shape %d is unknown", s.Shape)
	case s.Usage&^textureUsages != 0:
		return fmt.Errorf("usage %#x is not for textures", s.Usage&^textureUsages)
	case s.Usage&driver.Transient != 0 && (!s.Usage.IsTransient() || s.Mips):
		return errors.New("a transient texture is a render target and nothing else")
	case s.Shape != driver.Volume && s.Depth != 1:
		return errors.New("only a volume has depth")
	case (s.Shape == driver.Flat || s.Shape == driver.Volume) && s.Layers != 1,
		s.Shape == driver.Cube && s.Layers != 6, cube && s.Layers%6 != 0:
		return fmt.Errorf("its shape cannot have %d layers", s.Layers)
	case cube && s.Width != s.Height:
		return errors.New("a cube's faces are square")
	case bits.OnesCount8(s.Samples) != 1:
		return fmt.Errorf("%d samples is not a power of two", s.Samples)
	case s.Samples > 1 && (s.Levels > 1 || cube || s.Shape == driver.Volume):
		return errors.New("a multisampled texture is flat or an array, with one level")
	case s.Copyable() && s.Size != content:
		return fmt.Errorf("its Size is %d, but its content has %d bytes", s.Size, content)
	}
	return nil
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errors.ErrUnsupported, fmt.Sprintf(format, args...))
}

func describe(s *driver.Spec) string {
	if s.Shape == driver.Buffer {
		return fmt.Sprintf("a buffer of %d bytes", s.Size)
	}
	return fmt.Sprintf("a %d×%d×%d texture of %v", s.Width, s.Height, s.Depth, s.Format)
}

func roundUp(n, to uint64) uint64 { return (n + to - 1) / to * to }

// within reports whether size bytes at offset lie inside limit, whatever their sum.
func within(offset, size, limit uint64) bool { return offset <= limit && size <= limit-offset }
