package drivertest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
)

const (
	patience = time.Minute
	// special memory needs a device feature or Transient usage.
	special = driver.LazilyAllocated | driver.Protected | driver.DeviceCoherent | driver.DeviceUncached
)

// A rig is one subtest's driver, and all that it must end before closing it.
type rig struct {
	*testing.T
	d        driver.Driver
	info     *driver.Info
	executes bool // If not, what is read back means nothing.
	serial   uint64
	objects  []driver.Object
	memories []driver.Memory
}

func newRig(t *testing.T, d driver.Driver, executes bool) *rig {
	r := &rig{T: t, d: d, info: d.Info(), executes: executes}
	t.Cleanup(func() {
		r.clear()
		if err := d.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
	return r
}

// clear waits for the device, then ends every object and all memory.
func (r *rig) clear() {
	if r.serial > 0 {
		if err := r.d.Wait(r.serial, patience); err != nil {
			r.Errorf("Wait(%d): %v", r.serial, err)
			return
		}
	}
	r.d.Destroy(r.objects)
	for _, m := range r.memories {
		r.d.Free(m)
	}
	r.objects, r.memories = nil, nil
}

func (r *rig) must(err error, what string) {
	r.Helper()
	if err != nil {
		r.Fatalf("%s: %v", what, err)
	}
}

func (r *rig) needs(s driver.Spec) driver.Needs {
	r.Helper()
	n, err := r.d.Needs(s)
	r.must(err, "Needs of "+describe(s))
	return n
}

// supports reports whether the device can make an optional resource.
func (r *rig) supports(s driver.Spec) bool {
	r.Helper()
	_, err := r.d.Needs(s)
	if errors.Is(err, errors.ErrUnsupported) {
		return false
	}
	r.must(err, "Needs of "+describe(s))
	return true
}

// types lists the ordinary memory types in mask that have all of flags.
func (r *rig) types(mask uint32, flags driver.MemoryFlags) []int {
	var all []int
	for i, t := range r.info.Types {
		if mask>>i&1 != 0 && t.Flags&flags == flags && t.Flags&special == 0 {
			all = append(all, i)
		}
	}
	return all
}

// deviceType picks from mask, device-local memory first.
func (r *rig) deviceType(mask uint32) int {
	r.Helper()
	all := append(r.types(mask, driver.DeviceLocal), r.types(mask, 0)...)
	if len(all) == 0 {
		r.Fatalf("no ordinary memory type is among %#b", mask)
	}
	return all[0]
}

func (r *rig) allocate(req driver.Request) driver.Memory {
	r.Helper()
	m, err := r.d.Allocate(req)
	r.must(err, fmt.Sprintf("Allocate(%+v)", req))
	r.keep(m, req)
	return m
}

func (r *rig) keep(m driver.Memory, req driver.Request) {
	r.Helper()
	r.memories = append(r.memories, m)
	if req.Map && uint64(len(m.Mapped)) != req.Size {
		r.Fatalf("%+v mapped %d bytes", req, len(m.Mapped))
	}
}

func (r *rig) create(s driver.Spec, in driver.Memory, offset uint64) driver.Object {
	r.Helper()
	o, err := r.d.Create(s, in, offset, r.needs(s).Size)
	r.must(err, "Create of "+describe(s))
	return r.adopt(s, o)
}

func (r *rig) dedicated(s driver.Spec, req driver.Request) (driver.Object, driver.Memory) {
	r.Helper()
	o, m, err := r.d.CreateDedicated(s, req)
	r.must(err, "CreateDedicated of "+describe(s))
	r.adopt(s, o)
	r.keep(m, req)
	return o, m
}

func (r *rig) adopt(s driver.Spec, o driver.Object) driver.Object {
	r.Helper()
	r.objects = append(r.objects, o)
	if o.Handle == 0 || o.Texture != (s.Shape != driver.Buffer) {
		r.Errorf("%s became %+v", describe(s), o)
	}
	return o
}

// place makes a resource in device memory of its own, away from the block's start where it may.
func (r *rig) place(s driver.Spec) driver.Object {
	r.Helper()
	n := r.needs(s)
	req := driver.Request{Type: r.deviceType(n.Types), Size: n.Size}
	if n.RequiresDedicated {
		o, _ := r.dedicated(s, req)
		return o
	}
	req.Size += n.Align
	return r.create(s, r.allocate(req), n.Align)
}

func (r *rig) submit(ops ...driver.Op) uint64 {
	r.Helper()
	serial, err := r.d.Submit(ops)
	r.must(err, "Submit")
	want := r.serial + 1
	r.serial = serial
	if serial != want {
		r.Fatalf("Submit returned serial %d, want %d", serial, want)
	}
	return serial
}

func (r *rig) run(ops ...driver.Op) {
	r.Helper()
	r.must(r.d.Wait(r.submit(ops...), patience), "Wait")
}

func (r *rig) equal(what string, got, want []byte) {
	r.Helper()
	if len(got) != len(want) {
		r.Fatalf("%s: got %d bytes, want %d", what, len(got), len(want))
	}
	if !r.executes {
		return
	}
	for i := range want {
		if got[i] != want[i] {
			end := min(i+8, len(want))
			r.Errorf("%s: from byte %d of %d, got % x, want % x", what, i, len(want), got[i:end], want[i:end])
			return
		}
	}
}

func roundUp(n, to uint64) uint64 { return (n + to - 1) / to * to }
