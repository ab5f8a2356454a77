package engine_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/pixel"
)

const (
	KiB = 1 << 10
	MiB = 1 << 20
)

// rig is a Manager whose driver is watched. At clean-up it checks that the
// ledger adds up, that the driver was never asked for more than the budget, and
// that Close leaves nothing on the device. No call of the driver may be under the lock.
type rig struct {
	*resmgr.Manager
	engine.Inside
	t      *testing.T
	spy    *drivertest.Spy
	report bytes.Buffer
	seeds  uint64
	limit  uint64 // the highest that vram has had
}

func limited(vram uint64) resmgr.Options {
	return resmgr.Options{Profile: budget.Profile{Name: "test", VRAM: budget.Budget{Limit: vram}}}
}

func newRig(t *testing.T, dev *device.Device, opts resmgr.Options) *rig {
	t.Helper()
	r := &rig{t: t}
	dev, r.spy = testdev.Spy(dev)
	opts.Report = &r.report
	var err error
	if r.Manager, err = resmgr.New(dev, opts); err != nil {
		t.Fatal(err)
	}
	r.Inside = inside(r.Manager)
	watchLock(r.Manager, r.spy)
	t.Cleanup(func() {
		r.spy.Fail(nil)
		if err := r.Validate(); err != nil {
			t.Error(err)
		}
		if err := r.Close(); err != nil && !errors.Is(err, resmgr.ErrLeaked) {
			t.Error(err)
		}
		vram, _ := r.Budgets()
		c := r.spy.Counts()
		if c.LiveBlocks != 0 || c.LiveObjects != 0 || vram.Used != 0 {
			t.Errorf("after Close: %+v, %+v", c, vram)
		}
		if opts.Profile.VRAM.AtLimit != budget.Warn && c.PeakDeviceBytes > max(vram.Limit, r.limit) {
			t.Errorf("the driver held %d bytes, above the budget's %d", c.PeakDeviceBytes, vram.Limit)
		}
	})
	return r
}

// watchLock has every call of the driver show that the Manager's lock is not held.
func watchLock(m *resmgr.Manager, spy *drivertest.Spy) {
	spy.Watch(func(call string) { mustBeUnlocked(m, call) })
}

func mustBeUnlocked(m *resmgr.Manager, call string) {
	if !inside(m).LockIsFree() {
		panic(call + " was called under the lock")
	}
}

// inside relies on the Engine being a Manager's first field.
func inside(m *resmgr.Manager) engine.Inside {
	return engine.InsideOf((*engine.Engine)(unsafe.Pointer(m)))
}

// MemoryFlags returns the properties of a resource's memory. A Texture and a Buffer are a handle and nothing else.
func (r *rig) MemoryFlags(res resmgr.Resource) device.MemoryFlags {
	return device.MemoryFlags(r.FlagsOf(*(*registry.Handle)(reflect.ValueOf(boxed(res)).UnsafePointer())))
}

func boxed(res resmgr.Resource) any {
	box := reflect.New(reflect.TypeOf(res))
	box.Elem().Set(reflect.ValueOf(res))
	return box.Interface()
}

// CopyOnGPU stands for a pass of the program's own: it copies between native buffers, behind the Manager's back.
func (r *rig) CopyOnGPU(src, dst resmgr.NativeBuffer, srcOffset, dstOffset, size uint64) error {
	_, err := r.Driver().Submit([]driver.Op{{Kind: driver.OpCopy, Src: objectOf(src), Dst: objectOf(dst), SrcOffset: srcOffset, DstOffset: dstOffset, Size: size}})
	return err
}

func objectOf(n resmgr.NativeBuffer) driver.Object {
	return driver.Object{Handle: n.Buffer | uint64(n.Name), Offset: n.Offset, View: n.Address}
}

func simRig(t *testing.T, opts resmgr.Options) *rig {
	t.Helper()
	return newRig(t, testdev.Sim(t, sim.Options{Latency: 4}), opts)
}

// eachDevice is what onEach runs on. A test that is not parallel may change it for a while.
var eachDevice = testdev.Each

// onEach runs a test on every kind of device.
func onEach(t *testing.T, opts resmgr.Options, test func(*testing.T, *rig)) {
	eachDevice(t, func(t *testing.T, dev *device.Device) { test(t, newRig(t, dev, opts)) })
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) buffer(name string, data []byte) resmgr.Buffer {
	r.t.Helper()
	b, err := r.NewBuffer(resmgr.BufferDesc{Name: name, Size: uint64(len(data)), Usage: resmgr.Vertex}, data)
	r.ok(err)
	return b
}

func (r *rig) texture(desc resmgr.TextureDesc, pixels []byte) resmgr.Texture {
	r.t.Helper()
	tex, err := r.NewTexture(desc, pixels)
	r.ok(err)
	return tex
}

func (r *rig) use(res resmgr.Resource) (err error) {
	switch res := res.(type) {
	case resmgr.Texture:
		_, err = r.UseTexture(res)
	case resmgr.Buffer:
		_, err = r.UseBuffer(res)
	}
	return err
}

// frame runs one frame that uses the resources.
func (r *rig) frame(used ...resmgr.Resource) {
	r.t.Helper()
	r.ok(r.BeginFrame())
	for _, res := range used {
		r.ok(r.use(res))
	}
	r.ok(r.EndFrame())
}

// allocatesNothing runs a frame many times. Recounting allocates, so the count means nothing under the tag invariants.
func (r *rig) allocatesNothing(frame func()) {
	r.t.Helper()
	if n := testing.AllocsPerRun(50, frame); n != 0 && !engine.CheckInvariants {
		r.t.Errorf("a frame makes %v Go allocations", n)
	}
}

// content reads all of a resource back.
func (r *rig) content(res resmgr.Resource) (all []byte, err error) {
	if b, ok := res.(resmgr.Buffer); ok {
		return r.ReadBuffer(b)
	}
	desc, err := r.DescribeTexture(res.(resmgr.Texture))
	for level := 0; level < desc.Levels && err == nil; level++ {
		var got []byte
		got, err = r.ReadTexture(res.(resmgr.Texture), level)
		all = append(all, got...)
	}
	return all, err
}

func (r *rig) holds(res resmgr.Resource, want []byte) {
	r.t.Helper()
	got, err := r.content(res)
	r.ok(err)
	if !bytes.Equal(got, want) {
		r.t.Fatalf("%v reads back as %d other bytes than the %d expected", res, len(got), len(want))
	}
}

func square(name string, side int) resmgr.TextureDesc {
	return resmgr.TextureDesc{Name: name, Format: pixel.RGBA8, Width: side, Height: side}
}

func noise(seed uint64, size int) []byte {
	b, rng := make([]byte, 0, size+8), rand.NewPCG(seed, 7)
	for len(b) < size {
		b = binary.LittleEndian.AppendUint64(b, rng.Uint64())
	}
	return b[:size]
}

func wantError(t *testing.T, err, target error, words ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got %v, want %v", err, target)
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("%q does not say %q", err, w)
		}
	}
}
