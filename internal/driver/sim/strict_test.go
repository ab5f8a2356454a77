package sim

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	"github.com/resmgr/resmgr/pixel"
)

func aliased(s driver.Spec) driver.Spec { return with(s, func(s *driver.Spec) { s.Aliased = true }) }

func newTarget(usage driver.Usage) driver.Spec {
	return with(flat(pixel.RGBA8, 8, 8, 1), func(s *driver.Spec) { s.Usage = driver.RenderTarget | usage })
}

func (f fixture) try(s driver.Spec, in driver.Memory, offset uint64) error {
	_, err := f.Create(s, in, offset, f.size(s))
	return err
}

func (f fixture) trySubmit(ops ...driver.Op) error {
	_, err := f.Submit(ops)
	return err
}

func TestOnlyAliasesOverlap(t *testing.T) {
	for _, pair := range [][2]driver.Spec{{aliased(buffer(256)), buffer(256)}, {buffer(256), aliased(buffer(256))}} {
		refused(t, "", `overlaps a buffer of 256 bytes ("first")`, func(f fixture) error {
			m := f.block(vram, 1024)
			f.Label(f.at(pair[0], m, 0), "first")
			return f.try(pair[1], m, 128)
		})
	}
	f := open(t, Options{})
	m := f.block(vram, 1024)
	a, _ := f.at(aliased(buffer(256)), m, 0), f.at(aliased(buffer(256)), m, 0)
	f.Destroy([]driver.Object{a})
	f.Free(m)
	wantRefusal(t, "Close", f.Close(), "still holds")
}

func TestRefusedWrites(t *testing.T) {
	refused(t, "", "is aliased", func(f fixture) error {
		dst, _ := f.alone(aliased(buffer(16)), vram)
		src, _ := f.alone(buffer(16), vram)
		return f.trySubmit(copyOp(dst, src, 16))
	})
	refused(t, "", "is aliased", func(f fixture) error {
		o, _ := f.alone(aliased(newTarget(0)), vram)
		return f.trySubmit(initOp(o, aliased(newTarget(0))))
	})
	refused(t, "", "cannot be copied", func(f fixture) error {
		s := newTarget(driver.Transient)
		o, _ := f.alone(s, vram)
		src, _ := f.alone(buffer(s.Size), vram)
		return f.trySubmit(initOp(o, s), upload(o, src, s))
	})
}

func TestRefusedTextureCopies(t *testing.T) {
	s := flat(pixel.RGBA8, 8, 8, 3)
	for want, change := range map[string]func(*driver.Op){
		"was made as": func(op *driver.Op) { op.DstTop = 0 },
		"no level 3":  func(op *driver.Op) { op.SrcTop = 3 },
		"onto itself": func(op *driver.Op) { op.Dst, op.DstTop = op.Src, 0 },
		"before its":  func(*driver.Op) {},
	} {
		refused(t, "", want, func(f fixture) error {
			src, _ := f.alone(s, vram)
			dst, _ := f.alone(s.From(1), vram)
			return f.trySubmit(initOp(src, s), with(driver.Op{Kind: driver.OpCopyTexture, Src: src, Dst: dst, DstTop: 1, Spec: s}, change))
		})
	}
}

func TestRefusedMemory(t *testing.T) {
	refused(t, "mali-g52", "cannot be in memory type", func(f fixture) error { return f.try(newTarget(0), f.block(maliLazy, 1<<16), 0) })
	refused(t, "nvidia-tegra-x1", "non-coherent atom", func(f fixture) error {
		const tegraCached = 2 // Its buffers are aligned to less than an atom.
		m := f.block(tegraCached, 1024)
		f.at(buffer(16), m, 0)
		return f.try(buffer(16), m, 16)
	})
	refused(t, "", "nothing else", func(f fixture) error {
		_, err := f.Needs(newTarget(driver.Transient | driver.Sampled))
		return err
	})
	for _, priority := range []float32{-0.1, 1.1, float32(math.NaN())} {
		refused(t, "", "not from 0 to 1", func(f fixture) error {
			_, err := f.Allocate(driver.Request{Size: 1, Priority: priority})
			return err
		})
	}
	refused(t, "", "dedicated to another", func(f fixture) error {
		m, err := f.Allocate(driver.Request{Size: 16, For: driver.Object{Handle: 7}})
		f.ok(err)
		return f.try(buffer(16), m, 0)
	})
}

func TestAnApplicationsMemoryHoldsNoObject(t *testing.T) {
	f := open(t, Options{})
	m, err := f.Allocate(driver.Request{Size: 16, For: driver.Object{Handle: 7, Texture: true}})
	f.ok(err)
	f.Free(m)
	f.ok(f.Close())
}

func TestRequiredDedicatedMemory(t *testing.T) {
	f := open(t, Options{RequireDedicated: 1024})
	m := f.block(vram, 4096)
	f.at(buffer(1008), m, 0)
	wantRefusal(t, "Create", f.try(buffer(1024), m, 2048), "requires dedicated")
	_, _, err := f.CreateDedicated(buffer(1024), driver.Request{Size: 1024})
	f.ok(err)
}

func TestNoAddresses(t *testing.T) {
	_, err := open(t, Options{NoAddresses: true}).Needs(driver.Spec{Size: 1, Usage: driver.Addressed})
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "bufferDeviceAddress") {
		t.Errorf("got %v", err)
	}
}

func TestBudgetsThroughASpy(t *testing.T) {
	f := open(t, Options{})
	spy, heaps := drivertest.NewSpy(f.Driver), make([]driver.HeapBudget, len(f.info.Heaps))
	if spy.Budgets(heaps) {
		t.Errorf("a layout has the budgets %+v", heaps)
	}
	spy.SetBudgets([]driver.HeapBudget{{Budget: 1000, Usage: 30}})
	m, err := spy.Allocate(driver.Request{Size: 400})
	f.ok(err)
	for _, usage := range []uint64{430, 30} {
		if !spy.Budgets(heaps) || heaps[0] != (driver.HeapBudget{Budget: 1000, Usage: usage}) || heaps[1] != (driver.HeapBudget{}) {
			t.Errorf("got %+v, want a usage of %d", heaps, usage)
		}
		if usage > 30 {
			spy.Free(m)
		}
	}
	if n := testing.AllocsPerRun(10, func() { spy.Budgets(heaps); f.Budgets(heaps) }); n != 0 {
		t.Errorf("Budgets makes %v allocations", n)
	}
}
