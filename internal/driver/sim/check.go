package sim

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
)

// check turns an operation into a step, or says why it is forbidden.
func (d *Driver) check(op *driver.Op) (s step, err error) {
	s.Op = *op
	switch op.Kind {
	case driver.OpInit:
		s.dst, err = d.texture(op.Kind, op.Dst, op.Spec)
	case driver.OpMips:
		if s.dst, err = d.texture(op.Kind, op.Dst, op.Spec); err == nil && !op.Spec.Mips {
			err = fmt.Errorf("%s was made without Spec.Mips", describe(&op.Spec))
		}
	case driver.OpCopy:
		if s.src, err = d.buffer(op.Src, op.SrcOffset, op.Size); err == nil {
			s.dst, err = d.buffer(op.Dst, op.DstOffset, op.Size)
		}
		if err == nil && op.Src == op.Dst && max(op.SrcOffset, op.DstOffset)-min(op.SrcOffset, op.DstOffset) < op.Size {
			err = fmt.Errorf("a copy of %d bytes from %d to %d overlaps itself", op.Size, op.SrcOffset, op.DstOffset)
		}
	case driver.OpUpload:
		s.dst, s.src, err = d.transfer(op, op.Dst, op.Src, op.SrcOffset)
	case driver.OpDownload:
		s.src, s.dst, err = d.transfer(op, op.Src, op.Dst, op.DstOffset)
	case driver.OpCopyTexture:
		s.src, s.dst, err = d.twins(op)
	case driver.OpRelease, driver.OpAcquire:
		if op.Dst.Texture {
			s.dst, err = d.texture(op.Kind, op.Dst, op.Spec)
		} else {
			s.dst, err = d.buffer(op.Dst, 0, op.Spec.Size)
		}
	default:
		err = fmt.Errorf("kind %d is unknown", op.Kind)
	}
	if err == nil && s.dst.object.spec.Aliased {
		err = fmt.Errorf("%s is aliased, so only the application may write it or set its layout", s.dst.object)
	}
	return s, err
}

func (d *Driver) twins(op *driver.Op) (src, dst place, err error) {
	switch top := max(op.SrcTop, op.DstTop); {
	case top >= op.Spec.Levels:
		return src, dst, fmt.Errorf("%s has no level %d", describe(&op.Spec), top)
	case op.Src == op.Dst:
		return src, dst, errors.New("a texture is copied onto itself")
	}
	if src, err = d.texture(op.Kind, op.Src, op.Spec.From(int(op.SrcTop))); err == nil {
		dst, err = d.texture(op.Kind, op.Dst, op.Spec.From(int(op.DstTop)))
	}
	return src, dst, err
}

func (d *Driver) buffer(native driver.Object, offset, size uint64) (place, error) {
	o, err := d.find(native)
	switch {
	case err != nil:
		return place{}, err
	case native.Texture:
		return place{}, fmt.Errorf("%s is not a buffer", o)
	case size == 0 || !within(offset, size, o.spec.Size):
		return place{}, fmt.Errorf("%d bytes at %d is not a range in %s", size, offset, o)
	}
	return place{o, o.block, o.offset}, nil
}

func (d *Driver) texture(kind driver.OpKind, native driver.Object, spec driver.Spec) (place, error) {
	o, err := d.find(native)
	switch {
	case err != nil:
		return place{}, err
	case !native.Texture:
		return place{}, fmt.Errorf("%s is not a texture", o)
	case spec != o.spec:
		return place{}, fmt.Errorf("the Spec is %+v, but the texture was made as %+v", spec, o.spec)
	case kind == driver.OpInit && o.started:
		return place{}, fmt.Errorf("%s has had its OpInit", o)
	case kind != driver.OpInit && !o.started && !spec.Aliased:
		return place{}, fmt.Errorf("%s is used before its OpInit", o)
	case kind == driver.OpDownload && o.spec.Readable():
	case kind != driver.OpInit && !o.spec.Copyable():
		return place{}, fmt.Errorf("%s cannot be copied: it is multisampled or transient, or has stencil", o)
	}
	return place{o, o.block, o.offset}, nil
}

func (d *Driver) transfer(op *driver.Op, texture, buffer driver.Object, offset uint64) (t, b place, err error) {
	if t, err = d.texture(op.Kind, texture, op.Spec); err != nil {
		return t, b, err
	}
	if err = checkRegion(&op.Spec, op.Region); err != nil {
		return t, b, fmt.Errorf("region %+v of %s: %w", op.Region, describe(&op.Spec), err)
	}
	if _, _, block := op.Region.Plane.Of(op.Spec.Format).Block(); offset%4 != 0 || offset%uint64(block) != 0 {
		return t, b, fmt.Errorf("buffer offset %d is not a multiple of 4 and of the block size, %d", offset, block)
	}
	b, err = d.buffer(buffer, offset, op.Region.Size(op.Spec.Format))
	return t, b, err
}

// planeOf returns all of the plane that a region lies in.
func planeOf(s *driver.Spec, g driver.Region) driver.Region {
	return s.Plane(int(g.Level), int(g.Plane/driver.SecondPlane))
}

func checkRegion(s *driver.Spec, g driver.Region) error {
	if g.Level >= uint32(s.Levels) {
		return fmt.Errorf("the last level is %d", s.Levels-1)
	}
	whole := planeOf(s, g)
	if g.Plane != whole.Plane {
		return errors.New("it cannot be copied so: a region names a plane if, and only if, the format has two")
	}
	bw, bh, _ := g.Plane.Of(s.Format).Block()
	for _, a := range [...]struct{ start, length, limit, block uint32 }{
		{g.X, g.Width, whole.Width, uint32(bw)},
		{g.Y, g.Height, whole.Height, uint32(bh)},
		{g.Z, g.Depth, whole.Depth, 1},
		{g.Layer, g.Layers, whole.Layers, 1},
	} {
		switch {
		case a.length == 0:
			return errors.New("it is empty")
		case !within(uint64(a.start), uint64(a.length), uint64(a.limit)):
			return errors.New("it passes the level's edge")
		case a.start%a.block != 0 || a.length%a.block != 0 && a.start+a.length != a.limit:
			return fmt.Errorf("it is not whole blocks of %d×%d", bw, bh)
		}
	}
	return nil
}
