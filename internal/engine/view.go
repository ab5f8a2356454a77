package engine

import (
	"cmp"
	"strings"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// View is a resmgr.View.
type View struct {
	Level, Levels int
	Layer, Layers int
	Cube, Array   bool
	Format        pixel.Format
	Plane         int
	Swizzle       string
}

// views has the further views of each native texture, by its serial. A view is a backing
// with no place, and is retired or destroyed with the backing that it shows.
type views map[uint64]map[driver.View]backing

// take removes and returns the views of a native object.
func (v views) take(serial uint64) map[driver.View]backing {
	if len(v) == 0 {
		return nil
	}
	taken := v[serial]
	delete(v, serial)
	return taken
}

// ViewOf turns the native texture that Use or Peek gave for a handle into a view of it, which it makes if there is
// none like it. It reports false if the handle has had another object since. It is a recording call.
func (e *Engine) ViewOf(h registry.Handle, view View, n *Native) (current bool, err error) {
	if err := e.enterRecording("UseView"); err != nil {
		return false, err
	}
	defer e.leaveRender()
	holder, err := e.working(h)
	if err != nil {
		return false, err
	}
	name, spec := holder.Name, e.natives.held.specs[n.Serial]
	if spec == nil {
		if e.resources[holder.Resource].serial != n.Serial {
			return false, nil
		}
		spec = &e.registry.Resource(holder.Resource).Spec
	}
	v, err := view.resolve(spec, int(n.Level))
	made, known := e.views[n.Serial][v]
	if err == nil && !known {
		made, err = e.makeView(n, spec.From(int(n.Level)), v, name)
	}
	if err != nil {
		return false, memory.About(report.Texture, name, err)
	}
	level := n.Level + uint16(v.Level)
	*n = e.nativeOf(&made)
	n.Level = level
	return true, nil
}

// makeView makes a view of a native texture, and keeps it. It may unlock.
func (e *Engine) makeView(of *Native, spec driver.Spec, v driver.View, name string) (view backing, err error) {
	if e.views == nil {
		e.views = views{}
	}
	if e.views[of.Serial] == nil {
		e.views[of.Serial] = map[driver.View]backing{}
	}
	e.mu.Unlock()
	view.object, err = e.drv.View(driver.Object{Handle: of.Handle, View: of.View, Layout: of.Layout, Texture: true}, spec, v)
	if err == nil && e.info.Labels && name != "" {
		e.drv.Label(view.object, name)
	}
	e.mu.Lock()
	if err != nil {
		return view, e.core.Note(err)
	}
	e.natives.serialOf(&view)
	if kept := e.views[of.Serial]; kept != nil {
		kept[v] = view
	} else {
		e.retire(view) // as the texture was, meanwhile
	}
	return view, nil
}

// resolve checks a view against a texture, and fits it to the object that has the levels from top on.
func (w *View) resolve(spec *driver.Spec, top int) (driver.View, error) {
	v := spec.WholeView()
	levels, err := span("Level and Levels", w.Level, w.Levels, int(spec.Levels))
	if err != nil {
		return v, err
	}
	first := max(w.Level, top)
	v.Level, v.Levels = uint32(first-top), uint32(max(w.Level+levels-first, 1))
	if err := cmp.Or(w.chooseLayers(spec, &v), w.chooseFormat(spec, &v), w.chooseChannels(&v)); err != nil {
		return v, err
	}
	slices, blocks := spec.Shape == driver.Volume && v.Shape != driver.Volume, spec.Format.Compressed() && !v.Format.Compressed()
	switch {
	case slices && levels > 1:
		return v, invalid("Levels", "a view of a volume's slices has one level, not %d", levels)
	case blocks && (levels > 1 || v.Layers > 1):
		return v, invalid("Format", "a view of blocks as texels has one level and one layer")
	case slices:
		// A smaller level that stands in has fewer slices.
		shrink, depth := first-w.Level, spec.Level(first).Depth
		v.Layer = min(v.Layer>>shrink, depth-1)
		v.Layers = min(max(v.Layers>>shrink, 1), depth-v.Layer)
	}
	return v, nil
}

// span checks a range of some things, and returns its length. A length of 0 reaches to their end.
func span(name string, start, length, end int) (int, error) {
	if start < 0 || start >= end || length < 0 || length > end-start {
		return 0, invalid(name, "%d and %d reach outside the %d that there are", start, length, end)
	}
	return cmp.Or(length, end-start), nil
}

func (w *View) chooseLayers(spec *driver.Spec, v *driver.View) error {
	if w.Layer == 0 && w.Layers == 0 && !w.Cube && !w.Array {
		return nil
	}
	volume := spec.Shape == driver.Volume
	layers, err := span("Layer and Layers", w.Layer, w.Layers, int(spec.Layers*spec.Level(w.Level).Depth))
	v.Layer, v.Layers = uint32(w.Layer), uint32(layers)
	switch {
	case err != nil:
		return err
	case w.Cube && (spec.Faces() != 6 || layers%6 != 0):
		return invalid("Cube", "it takes a texture that was made with Cube, and six layers for each cube, not %d", layers)
	case w.Cube && (w.Array || layers > 6):
		v.Shape = driver.CubeArray
	case w.Cube:
		v.Shape = driver.Cube
	case w.Array || layers > 1:
		v.Shape = driver.Array
	default:
		v.Shape = driver.Flat
	}
	if volume && spec.VulkanFlags&driver.SlicesAsLayers == 0 && (spec.VulkanFlags&driver.SliceAsFlat == 0 || v.Shape != driver.Flat) {
		return invalid("Layer", "a view of a volume's slices needs VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT in the texture's VulkanFlags")
	}
	return nil
}

func (w *View) chooseFormat(spec *driver.Spec, v *driver.View) error {
	if err := checkPlane(spec, w.Plane); err != nil {
		return err
	}
	if w.Plane > 0 {
		v.Plane = driver.SecondPlane
	}
	if formats.Planar(spec.Format) {
		v.Format = spec.Format.Plane(w.Plane)
	}
	if w.Format != 0 && w.Format != v.Format && !spec.Allows(w.Format) {
		return invalid("Format", "%v is not %v, nor among the texture's ViewFormats", w.Format, v.Format)
	}
	v.Format = cmp.Or(w.Format, v.Format)
	return nil
}

func (w *View) chooseChannels(v *driver.View) error {
	if w.Swizzle == "" {
		return nil
	}
	if len(w.Swizzle) != len(v.Swizzle) || strings.Trim(w.Swizzle, driver.Channels) != "" {
		return invalid("Swizzle", "%q is not four of r, g, b, a, 0 and 1", w.Swizzle)
	}
	for i := range v.Swizzle {
		if c := w.Swizzle[i]; c != "rgba"[i] {
			v.Swizzle[i] = uint8(1 + strings.IndexByte(driver.Channels, c))
		}
	}
	return nil
}
