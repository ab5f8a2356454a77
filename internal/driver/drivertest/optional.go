package drivertest

import (
	"errors"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

func testTransient(r *rig) {
	var lazy uint32
	for i, t := range r.info.Types {
		if t.Flags&driver.LazilyAllocated != 0 {
			lazy |= 1 << i
		}
	}
	if n := r.needs(buffer(64, driver.Vertex)); n.Types&lazy != 0 {
		r.Errorf("a buffer may be in lazily allocated memory: %+v", n)
	}
	colour := flat(pixel.RGBA8, 65, 33, 1)
	for _, s := range []driver.Spec{colour, multisampled(colour, 4), flat(pixel.D16, 65, 33, 1)} {
		if n := r.needs(used(s, driver.RenderTarget)); n.Types&lazy != 0 {
			r.Errorf("a lasting target may be in lazily allocated memory: %+v", n)
		}
		s = used(s, driver.RenderTarget|driver.Transient)
		r.run(initOp(r.place(s), s))
		n := r.needs(s)
		if lazy != 0 && n.Types&lazy == 0 {
			r.Errorf("%s cannot be in lazily allocated memory: %+v", describe(s), n)
		}
		for i := range r.info.Types {
			if (n.Types&lazy)>>i&1 != 0 {
				o, _ := r.dedicated(s, driver.Request{Type: i, Size: n.Size})
				r.run(initOp(o, s))
			}
		}
	}
}

// testAliased writes through the mapping, as the driver itself never writes an aliased resource.
func testAliased(r *rig) {
	s := buffer(4096, driver.Vertex)
	s.Aliased = true
	n, memoryType := r.needs(s), r.hostTypes(s)[0]
	step := roundUp(256, n.Align)
	m := r.allocate(driver.Request{Type: memoryType, Size: n.Size + step, Map: true})
	a, b, c := r.create(s, m, 0), r.create(s, m, 0), r.create(s, m, step)
	data := noise(s.Size + step)
	(&stage{r: r, memory: m, coherent: r.coherent(memoryType)}).write(data)
	r.equal("the first", r.readBuffer(a, s.Size), data[:s.Size])
	r.equal("its alias", r.readBuffer(b, s.Size), data[:s.Size])
	r.equal("its partial alias", r.readBuffer(c, s.Size), data[step:])

	target := used(flat(pixel.RGBA8, 64, 64, 1), driver.RenderTarget|driver.Sampled)
	target.Aliased = true
	t := r.needs(target)
	if t.RequiresDedicated {
		r.place(target)
		return
	}
	m = r.allocate(driver.Request{Type: r.deviceType(t.Types & n.Types), Size: max(t.Size, n.Size)})
	if first := r.create(target, m, 0); first == r.create(target, m, 0) {
		r.Error("two aliased textures are one object")
	}
	r.create(s, m, 0)
}

func testAddressed(r *rig) {
	s := buffer(1000, driver.Storage|driver.Addressed)
	n, err := r.d.Needs(s)
	if err != nil {
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "bufferDeviceAddress") {
			r.Errorf("got %v, want errors.ErrUnsupported naming the feature", err)
		}
		return
	}
	step, memoryType := roundUp(n.Size, n.Align), r.deviceType(n.Types)
	m := r.allocate(driver.Request{Type: memoryType, Size: 3 * step})
	a, b := r.create(s, m, 0), r.create(s, m, step)
	own, _ := r.dedicated(s, driver.Request{Type: memoryType, Size: n.Size})
	addresses := []uint64{0, a.View, b.View, own.View}
	slices.Sort(addresses)
	for i := range addresses[1:] {
		if addresses[i+1]-addresses[i] < s.Size {
			r.Errorf("buffers of %d bytes have the addresses %#x", s.Size, addresses[1:])
		}
	}
	if plain := r.create(buffer(16, driver.Storage), m, 2*step); plain.View != 0 {
		r.Errorf("a plain buffer is %+v", plain)
	}
	r.roundTrip(b, s)
	r.roundTrip(own, s)
}

func testPriority(r *rig) {
	b, t := buffer(256, driver.Vertex), flat(pixel.RGBA8, 8, 8, 1)
	for _, priority := range []float32{0.01, 1} {
		request := func(s driver.Spec) driver.Request {
			n := r.needs(s)
			return driver.Request{Type: r.deviceType(n.Types), Size: n.Size, Priority: priority}
		}
		r.roundTrip(r.create(b, r.allocate(request(b)), 0), b)
		o, _ := r.dedicated(t, request(t))
		r.roundTrip(o, t)
	}
}

// testLabels shows that no name does harm. That names arrive is for each driver's own tests.
func testLabels(r *rig) {
	if !r.info.Labels {
		r.Skip("the device has no labels")
	}
	for _, s := range []driver.Spec{buffer(64, driver.Vertex), flat(pixel.RGBA8, 4, 4, 1), used(flat(pixel.RGBA8, 4, 4, 1), 0)} {
		o := r.place(s)
		for _, name := range []string{"sky", "", strings.Repeat("é", 3000), "bad \xff", "a\x00b", "%s%n"} {
			r.d.Label(o, name)
		}
		r.roundTrip(o, s)
	}
}

func testBudgets(r *rig) {
	heaps := make([]driver.HeapBudget, len(r.info.Heaps))
	known := r.d.Budgets(heaps)
	if known != slices.ContainsFunc(heaps, func(h driver.HeapBudget) bool { return h.Budget != 0 }) {
		r.Errorf("Budgets reports %v, with %+v", known, heaps)
	}
}
