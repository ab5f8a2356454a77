package drivertest

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// testMemoryTypes passes bytes through every type that Needs offers.
func testMemoryTypes(r *rig) {
	for _, s := range []driver.Spec{buffer(5003, driver.Vertex), flat(pixel.RGBA8, 9, 7, 1)} {
		n := r.needs(s)
		for _, t := range r.types(n.Types, 0) {
			req := driver.Request{Type: t, Size: n.Size}
			if n.RequiresDedicated {
				o, _ := r.dedicated(s, req)
				r.roundTrip(o, s)
			} else {
				r.roundTrip(r.create(s, r.allocate(req), 0), s)
			}
		}
	}
	want := noise(5003)
	for _, t := range r.hostTypes(buffer(5003, 0)) {
		src, dst := r.stageIn(t, want), r.stageIn(t, filler(5003))
		r.run(copyOp(dst.Object, 0, src.Object, 0, 5003))
		r.equal(fmt.Sprintf("mapped type %d", t), dst.read(), want)
	}
}

// testSharedBlock packs resources as tightly as their needs allow.
func testSharedBlock(r *rig) {
	var specs []driver.Spec
	var offsets []uint64
	end, mask, texture := uint64(0), ^uint32(0), false
	for _, s := range []driver.Spec{
		buffer(1, driver.Vertex), buffer(333, driver.Uniform), flat(pixel.RGBA8, 33, 17, 0), flat(pixel.R8, 5, 3, 1),
		buffer(70001, driver.Storage), Texture(driver.Cube, pixel.RGBA8, 16, 16, 6, 0), buffer(6, driver.Index),
	} {
		n := r.needs(s)
		if n.RequiresDedicated || len(r.types(mask&n.Types, 0)) == 0 {
			continue
		}
		if is := s.Shape != driver.Buffer; is != texture {
			end, texture = roundUp(end, r.info.Limits.Granularity), is
		}
		at := roundUp(end, n.Align)
		specs, offsets, end, mask = append(specs, s), append(offsets, at), at+n.Size, mask&n.Types
	}
	if len(specs) < 2 {
		r.Fatal("no two resources can share a block")
	}
	block := r.allocate(driver.Request{Type: r.deviceType(mask), Size: end})
	var checks []func()
	for i, s := range specs {
		ops, check := r.fill(r.create(s, block, offsets[i]), s)
		r.submit(ops...)
		checks = append(checks, check)
	}
	for _, check := range checks {
		check()
	}
}

// testRecycledRange gives one range to a series of resources, beside a neighbour that must not change.
func testRecycledRange(r *rig) {
	const gap = 1 << 20
	keeper := buffer(1000, driver.Vertex)
	kept := r.needs(keeper)
	for _, s := range []driver.Spec{buffer(4099, driver.Index), flat(pixel.RGBA8, 31, 31, 0)} {
		n := r.needs(s)
		if n.RequiresDedicated || len(r.types(n.Types&kept.Types, 0)) == 0 {
			continue
		}
		block := r.allocate(driver.Request{Type: r.deviceType(n.Types & kept.Types), Size: gap + kept.Size})
		ops, check := r.fill(r.create(keeper, block, gap), keeper)
		r.run(ops...)
		for range 3 {
			o, err := r.d.Create(s, block, 0, n.Size)
			r.must(err, "Create in a used range")
			r.roundTrip(o, s)
			r.d.Destroy([]driver.Object{o})
		}
		check()
	}
	r.d.Destroy(nil)
}

func testDedicated(r *rig) {
	for _, s := range []driver.Spec{
		buffer(100003, driver.Storage), flat(pixel.RGBA8, 100, 60, 0),
		used(flat(pixel.RGBA16F, 64, 64, 1), driver.RenderTarget|driver.Sampled),
	} {
		n := r.needs(s)
		o, _ := r.dedicated(s, driver.Request{Type: r.deviceType(n.Types), Size: n.Size})
		r.roundTrip(o, s)
	}
	s := buffer(777, driver.Uniform)
	for _, t := range r.hostTypes(s) {
		o, m := r.dedicated(s, driver.Request{Type: t, Size: r.needs(s).Size, Map: true})
		want := noise(s.Size)
		(&stage{r: r, memory: m, coherent: r.coherent(t)}).write(want)
		r.equal("a mapped dedicated buffer", r.readBuffer(o, s.Size), want)
	}
}

// testPartialFlush uses buffers inside a mapped block, and only their own atoms.
func testPartialFlush(r *rig) {
	s := buffer(1000, 0)
	n := r.needs(s)
	step := roundUp(n.Size, max(n.Align, r.info.Limits.Atom))
	for _, t := range r.hostTypes(s) {
		m := r.allocate(driver.Request{Type: t, Size: 2*step + n.Size, Map: true})
		src, dst := r.create(s, m, step), r.create(s, m, 2*step)
		want := noise(s.Size)
		copy(m.Mapped[step:], want)
		if !r.coherent(t) {
			r.must(r.d.Flush(m, step, step), "Flush of whole atoms")
		}
		r.run(copyOp(dst, 0, src, 0, s.Size))
		if !r.coherent(t) {
			r.must(r.d.Invalidate(m, 2*step, n.Size), "Invalidate to the memory's end")
		}
		r.equal(fmt.Sprintf("inside a block of type %d", t), m.Mapped[2*step:][:s.Size], want)
	}
}

func testBufferUsages(r *rig) {
	all := driver.Vertex | driver.Index | driver.Uniform | driver.Indirect | driver.Texel | driver.Storage
	for _, u := range []driver.Usage{0, driver.Vertex, driver.Index, driver.Uniform, driver.Indirect, driver.Texel, driver.Storage, all} {
		r.roundTrip(r.place(buffer(257, u)), buffer(257, u))
	}
	for _, size := range []uint64{1, 3, 4096, 1<<20 + 1} {
		r.roundTrip(r.place(buffer(size, driver.Vertex)), buffer(size, driver.Vertex))
	}
}

func testBufferRanges(r *rig) {
	const size = 70000
	o, want, patch := r.place(buffer(size, driver.Vertex)), noise(size), noise(size)
	r.submit(copyOp(o, 0, r.stage(want).Object, 0, size))
	src := r.stage(patch)
	for _, c := range [][3]uint64{{0, 5, 1}, {size - 1, 0, 1}, {13, 7, 301}, {4090, 3, 65000}} {
		r.submit(copyOp(o, c[0], src.Object, c[1], c[2]))
		copy(want[c[0]:], patch[c[1]:][:c[2]])
		r.equal(fmt.Sprintf("after a copy of %v", c), r.readBuffer(o, size), want)
	}
	r.submit(copyOp(o, 50001, o, 3, 9000))
	copy(want[50001:], want[3:9003])
	r.equal("after a copy inside one buffer", r.readBuffer(o, size), want)
}
