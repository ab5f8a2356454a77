package drivertest

import (
	"errors"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

func testInfo(r *rig) {
	in := r.info
	if in.Name == "" || in.Version == "" || !slices.Contains([]string{"vulkan", "opengl", "sim"}, in.API) {
		r.Errorf("name %q, version %q, API %q", in.Name, in.Version, in.API)
	}
	if !slices.ContainsFunc(in.Heaps, func(h driver.Heap) bool { return h.DeviceLocal }) {
		r.Errorf("no heap is device-local: %+v", in.Heaps)
	}
	if slices.ContainsFunc(in.Heaps, func(h driver.Heap) bool { return h.Size == 0 }) {
		r.Errorf("a heap is empty: %+v", in.Heaps)
	}
	if len(in.Types) == 0 || len(in.Types) > 32 {
		r.Errorf("%d memory types", len(in.Types))
	}
	for i, t := range in.Types {
		if t.Heap < 0 || t.Heap >= len(in.Heaps) {
			r.Errorf("type %d names heap %d of %d", i, t.Heap, len(in.Heaps))
		}
	}
	l := in.Limits
	for _, n := range []uint64{l.Granularity, l.Atom, l.UniformAlign, l.StorageAlign} {
		if bits.OnesCount64(n) != 1 {
			r.Errorf("an alignment of %d is not a power of two: %+v", n, l)
		}
	}
	if l.MaxAllocations == 0 || l.MaxAllocationSize == 0 {
		r.Errorf("a limit is zero: %+v", l)
	}
	before := *in
	before.Heaps, before.Types = slices.Clone(in.Heaps), slices.Clone(in.Types)
	r.roundTrip(r.place(buffer(64, driver.Vertex)), buffer(64, driver.Vertex))
	if !reflect.DeepEqual(*r.d.Info(), before) {
		r.Errorf("Info changed from %+v to %+v", before, *r.d.Info())
	}
}

func testNeeds(r *rig) {
	for _, s := range append(shapes(), buffer(1, 0), buffer(1001, driver.Vertex), buffer(3<<20, driver.Index)) {
		n := r.needs(s)
		if n.Size < s.Size || bits.OnesCount64(n.Align) != 1 || n.Types == 0 || uint64(n.Types)>>len(r.info.Types) != 0 {
			r.Errorf("%s, with %d bytes of content, needs %+v", describe(s), s.Size, n)
		}
		if again := r.needs(s); again != n {
			r.Errorf("%s needs %+v, and then %+v", describe(s), n, again)
		}
	}
	for usage, align := range map[driver.Usage]uint64{driver.Uniform: r.info.Limits.UniformAlign, driver.Storage: r.info.Limits.StorageAlign} {
		if n := r.needs(buffer(20, usage)); n.Align%align != 0 {
			r.Errorf("usage %#x has alignment %d, and the device's limit is %d", usage, n.Align, align)
		}
	}
}

func testUnsupported(r *rig) {
	for _, c := range []struct {
		spec  driver.Spec
		names string
	}{
		{flat(pixel.RGBA8, 1<<20, 1, 1), "1048576"},
		{Texture(driver.Array, pixel.RGBA8, 1, 1, 1<<20, 1), "1048576"},
		{Texture(driver.Volume, pixel.RGBA8, 1, 1, 1<<20, 1), "1048576"},
		{used(flat(pixel.BC7, 16, 16, 1), driver.RenderTarget), pixel.BC7.String()},
		{used(flat(pixel.BC1, 16, 16, 1), driver.Storage), pixel.BC1.String()},
		{filtered(flat(pixel.BC3, 16, 16, 0)), pixel.BC3.String()},
		{filtered(flat(pixel.RGBA8UI, 16, 16, 0)), pixel.RGBA8UI.String()},
		{multisampled(flat(pixel.RGBA8, 16, 16, 1), 64), "64"},
	} {
		_, err := r.d.Needs(c.spec)
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), c.names) {
			r.Errorf("%s: got %v, want errors.ErrUnsupported naming %s", describe(c.spec), err, c.names)
		}
	}
	s := flat(pixel.RGBA8, 4, 4, 1)
	r.roundTrip(r.place(s), s)
}
