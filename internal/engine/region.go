package engine

import "github.com/resmgr/resmgr/internal/driver"

// Region is a resmgr.Region.
type Region struct {
	Level                int
	X, Y, Z              int
	Width, Height, Depth int
	Layer, Layers        int
	Plane                int
}

// resolve checks a region against a texture, and fills in its defaults.
func (r Region) resolve(spec *driver.Spec) (driver.Region, error) {
	if !spec.Readable() {
		return driver.Region{}, errNotCopyable
	}
	if r.Level < 0 || r.Level >= int(spec.Levels) {
		return driver.Region{}, invalid("Level", "%d is not between 0 and %d", r.Level, spec.Levels-1)
	}
	if err := checkPlane(spec, r.Plane); err != nil {
		return driver.Region{}, err
	}
	level := spec.Plane(r.Level, r.Plane)
	blockWidth, blockHeight, _ := spec.Format.Plane(r.Plane).Block()
	axes := [...]struct {
		name                      string
		start, length, end, block int
	}{
		{"X and Width", r.X, r.Width, int(level.Width), blockWidth},
		{"Y and Height", r.Y, r.Height, int(level.Height), blockHeight},
		{"Z and Depth", r.Z, r.Depth, int(level.Depth), 1},
		{"Layer and Layers", r.Layer, r.Layers, int(level.Layers), 1},
	}
	for i := range axes {
		a := &axes[i]
		if a.start < 0 || a.start >= a.end || a.length < 0 || a.length > a.end-a.start {
			return driver.Region{}, invalid(a.name, "%d and %d reach outside the %d of level %d", a.start, a.length, a.end, r.Level)
		}
		if a.length == 0 {
			a.length = a.end - a.start
		}
		if a.start%a.block != 0 || a.length%a.block != 0 && a.start+a.length != a.end {
			return driver.Region{}, invalid(a.name, "%d and %d are not whole blocks of %v, which are %d×%d", a.start, a.length, spec.Format, blockWidth, blockHeight)
		}
	}
	return driver.Region{
		Level: uint32(r.Level), X: uint32(r.X), Y: uint32(r.Y), Z: uint32(r.Z), Layer: uint32(r.Layer), Plane: level.Plane,
		Width: uint32(axes[0].length), Height: uint32(axes[1].length), Depth: uint32(axes[2].length), Layers: uint32(axes[3].length),
	}, nil
}

func checkPlane(spec *driver.Spec, plane int) error {
	if spec.Format.Plane(plane) == 0 {
		return invalid("Plane", "%v has no plane %d", spec.Format, plane)
	}
	return nil
}

// checkRange is resolve for a range of a buffer.
func checkRange(spec *driver.Spec, offset uint64, length int) error {
	if offset > spec.Size || uint64(length) > spec.Size-offset {
		return invalid("range", "%d bytes at offset %d reach outside the buffer's %d", length, offset, spec.Size)
	}
	return nil
}

// rows is the layout of a caller's bytes. A pitch of 0 is tight.
type rows struct{ count, size, pitch uint64 }

func (r rows) check(length, pitch int) error {
	have := uint64(length)
	switch {
	case pitch == 0 && have != r.count*r.size:
		return invalid("pixels", "they are %d bytes long, but the region is %d rows of %d bytes", have, r.count, r.size)
	case pitch == 0:
		return nil
	case pitch < 0 || r.pitch < r.size:
		return invalid("rowPitch", "%d is less than a row's %d bytes", pitch, r.size)
	case have < r.size || (have-r.size)/r.pitch < r.count-1:
		return invalid("pixels", "%d bytes are too few for %d rows of %d at a pitch of %d", have, r.count, r.size, pitch)
	}
	return nil
}

func (r rows) tight() bool { return r.pitch == 0 || r.pitch == r.size }

func (r rows) pack(dst, src []byte) {
	if r.tight() {
		copy(dst, src)
		return
	}
	for i := range r.count {
		copy(dst[i*r.size:][:r.size], src[i*r.pitch:])
	}
}
