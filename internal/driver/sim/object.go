package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
)

// The VkImageLayouts in which textures rest.
const (
	layoutGeneral    = 1
	layoutColour     = 2
	layoutDepth      = 3
	layoutShaderRead = 5
)

// An object is a texture or a buffer, and a node in its block's tree.
type object struct {
	native      driver.Object
	spec        driver.Spec
	label       string
	block       *block // nil for a view or a sparse texture
	sparse      *sparse
	offset      uint64
	size        uint64 // of the range that it was given
	needed      uint64 // how much of that the device uses
	started     bool   // its OpInit is submitted
	owner       owner
	lastUse     serials
	left, right *object
}

func (o *object) String() string {
	if o.label == "" {
		return describe(&o.spec)
	}
	return fmt.Sprintf("%s (%q)", describe(&o.spec), o.label)
}

// Label implements driver.Driver. The name shows in refusals.
func (d *Driver) Label(native driver.Object, name string) {
	_ = d.locked("Label", func() error {
		o, err := d.find(native)
		if err != nil {
			return d.refuse("Label", err)
		}
		o.label = name
		return nil
	})
}

// Create implements driver.Driver.
func (d *Driver) Create(s driver.Spec, in driver.Memory, offset, size uint64) (o driver.Object, err error) {
	err = d.locked("Create", func() error {
		b := d.blocks.get(in.Handle)
		n, err := d.checkBind(&s, b, offset, size)
		if err != nil {
			return d.refuse("Create", err)
		}
		o = d.bind(&s, b, offset, size, n.Size)
		return nil
	})
	return o, err
}

// CreateDedicated implements driver.Driver.
func (d *Driver) CreateDedicated(s driver.Spec, req driver.Request) (o driver.Object, m driver.Memory, err error) {
	const call = "CreateDedicated"
	err = d.locked(call, func() error {
		n, err := d.needsIn(&s, req.Type)
		switch {
		case err != nil:
		case req.Size != n.Size:
			err = fmt.Errorf("%s needs exactly %d bytes, not %d", describe(&s), n.Size, req.Size)
		case req.For != driver.Object{}:
			err = errors.New("the memory is dedicated to another resource")
		}
		if err != nil {
			return d.refuse(call, err)
		}
		if m, err = d.allocate(call, req); err != nil {
			return err
		}
		b := d.blocks.get(m.Handle)
		b.dedicated = true
		o = d.bind(&s, b, 0, n.Size, n.Size)
		return nil
	})
	return o, m, err
}

func (d *Driver) needsIn(s *driver.Spec, memoryType int) (driver.Needs, error) {
	n, err := d.needs(s)
	if err == nil && (memoryType < 0 || n.Types>>memoryType&1 == 0) {
		err = fmt.Errorf("%s cannot be in memory type %d, only in %#b", describe(s), memoryType, n.Types)
	}
	return n, err
}

func (d *Driver) checkBind(s *driver.Spec, b *block, offset, size uint64) (driver.Needs, error) {
	if b == nil {
		return driver.Needs{}, errNoBlock
	}
	n, err := d.needsIn(s, b.memoryType)
	switch {
	case err != nil:
		return n, err
	case b.dedicated:
		err = errors.New("the memory is dedicated to another resource")
	case n.RequiresDedicated:
		err = errors.New("it requires dedicated memory")
	case offset%n.Align != 0:
		err = fmt.Errorf("it must be aligned to %d", n.Align)
	case size < n.Size:
		err = fmt.Errorf("it needs %d bytes, not %d", n.Size, size)
	case !within(offset, size, b.size):
		err = fmt.Errorf("%d bytes pass the end of memory of %d", size, b.size)
	default:
		err = d.checkNeighbours(s, b, offset, size, n.Size)
	}
	if err != nil {
		err = fmt.Errorf("%s at %d: %w", describe(s), offset, err)
	}
	return n, err
}

// checkNeighbours need look no further in the tree than the nearest two, since all that is bound has passed it.
func (d *Driver) checkNeighbours(s *driver.Spec, b *block, offset, size, needed uint64) error {
	near, aliased := neighbours(b.bound, offset), b.aliased
	if s.Aliased {
		aliased = nil
	}
	page, atom := d.info.Limits.Granularity, d.info.Limits.Atom
	flushed := b.host != nil && d.info.Types[b.memoryType].Flags&driver.HostCoherent == 0
	share := func(o *object, unit uint64) bool {
		return o.offset/unit <= (offset+needed-1)/unit && offset/unit <= (o.offset+o.needed-1)/unit
	}
	for _, others := range [...][]*object{near[:], aliased} {
		for _, o := range others {
			switch {
			case o == nil:
			case o.offset < offset+size && offset < o.offset+o.size:
				return fmt.Errorf("it overlaps %s at %d", o, o.offset)
			case o.native.Texture != (s.Shape != driver.Buffer) && share(o, page):
				return fmt.Errorf("it shares a granularity page of %d bytes with %s at %d", page, o, o.offset)
			case flushed && share(o, atom):
				return fmt.Errorf("it shares a non-coherent atom of %d bytes with %s at %d", atom, o, o.offset)
			}
		}
	}
	return nil
}

func (d *Driver) bind(s *driver.Spec, b *block, offset, size, needed uint64) driver.Object {
	handle, o := d.objects.add()
	*o = object{native: driver.Object{Handle: handle}, spec: *s, block: b, offset: offset, size: size, needed: needed}
	if s.Shape != driver.Buffer {
		o.native.Texture, o.native.Layout = true, restingLayout(s)
		if s.Usage != 0 {
			o.native.View = ^handle
		}
	}
	if s.Usage&driver.Addressed != 0 {
		o.native.View = b.address + offset
	}
	if s.Aliased {
		b.aliased = append(b.aliased, o)
	} else {
		b.bound = insert(b.bound, o)
	}
	return o.native
}

// View implements driver.Driver. A view is an object with no memory.
func (d *Driver) View(texture driver.Object, s driver.Spec, v driver.View) (view driver.Object, err error) {
	if d.formats[v.Format] == 0 {
		return view, unsupported("%s does not have the view format %v", d.info.Name, v.Format)
	}
	err = d.locked("View", func() error {
		o, err := d.find(texture)
		layers := s.Layers
		if s.Shape == driver.Volume && v.Shape != driver.Volume {
			layers = s.Level(int(v.Level)).Depth
		}
		switch {
		case err != nil:
		case s != o.spec:
			err = fmt.Errorf("the Spec is %+v, but the texture was made as %+v", s, o.spec)
		case v.Levels == 0 || v.Level+v.Levels > uint32(s.Levels) || v.Layers == 0 || v.Layer+v.Layers > layers:
			err = fmt.Errorf("%+v is not a part of %s", v, o)
		}
		if err != nil {
			return d.refuse("View", err)
		}
		handle, made := d.objects.add()
		view = driver.Object{Handle: texture.Handle, View: handle, Layout: texture.Layout, Texture: true, IsView: true}
		*made = object{native: view, spec: s, label: "a view"}
		return nil
	})
	return view, err
}

// keyOf returns an object's handle in the table.
func keyOf(native driver.Object) uint64 {
	if native.IsView {
		return native.View
	}
	return native.Handle
}

func restingLayout(s *driver.Spec) uint32 {
	switch {
	case s.Usage == 0 || s.Usage&driver.Storage != 0:
		return layoutGeneral
	case s.Usage&driver.Sampled != 0:
		return layoutShaderRead
	case s.DepthOrStencil():
		return layoutDepth
	}
	return layoutColour
}

func (d *Driver) find(native driver.Object) (*object, error) {
	o := d.objects.get(keyOf(native))
	if o == nil {
		return nil, fmt.Errorf("object %#x is destroyed, or was never this device's", native.Handle)
	}
	if o.native != native {
		return nil, fmt.Errorf("object %+v was made as %+v", native, o.native)
	}
	return o, nil
}

// Destroy implements driver.Driver. An object in use goes all the same, so
// that its operations then spoil whatever is given its range.
func (d *Driver) Destroy(objects []driver.Object) {
	_ = d.locked("Destroy", func() error {
		for _, native := range objects {
			o, err := d.find(native)
			if err != nil {
				_ = d.refuse("Destroy", err)
				continue
			}
			if submit := d.unfinished(&o.lastUse); submit != "" {
				_ = d.refuse("Destroy", fmt.Errorf("%s is in use by %s, which is not complete", o, submit))
			}
			if b := o.block; b != nil && o.spec.Aliased {
				b.aliased = slices.DeleteFunc(b.aliased, func(other *object) bool { return other == o })
			} else if b != nil {
				b.bound = remove(b.bound, o)
			} else if o.sparse != nil {
				d.unbindAll(o.sparse)
			}
			d.objects.remove(keyOf(native))
		}
		return nil
	})
}
