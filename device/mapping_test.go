package device_test

import (
	"bytes"
	"errors"
	"testing"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
)

const wholeSize = ^uint64(0) // VK_WHOLE_SIZE

func TestMapOnDemand(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		a, drv := openWith(t, dev, device.AllocatorOptions{Unmapped: true}), (*driver.Device)(dev).Driver().(driver.Mapper)
		two := many(a, 2, sized(100), access(device.Upload))
		// The device complains of a block that is mapped twice.
		wantUnmapped := func() {
			block := driver.Memory{Handle: two[0].Memory}
			must(drv.Map(block, two[0].BlockSize))
			drv.Unmap(block)
		}
		wantUnmapped()
		wantError(t, a.Flush(two[0], 0, 1), resmgr.ErrInvalid, "not mapped")
		copy(must(a.Map(two[0])), "first")
		second := must(a.Map(two[1]))
		ok(t, errors.Join(a.Flush(two[0], 0, wholeSize), a.Unmap(two[0])))
		copy(second, "second")
		ok(t, a.Unmap(two[1]))
		wantUnmapped()
		wantError(t, a.Unmap(two[1]), resmgr.ErrInvalid, "no Map")
		if got := must(a.Map(two[0])); two[0].Mapped != nil || len(got) != 100 || string(got[:5]) != "first" {
			t.Errorf("read %q", got)
		}
		must(a.Map(two[1]))
		ok(t, errors.Join(a.Free(two[0]), a.Unmap(two[1])))
		wantUnmapped()
	})
	a := onLayout(t, "")
	_, err := a.Map(must(a.Alloc(sized(1), device.AllocOptions{})))
	wantError(t, err, resmgr.ErrInvalid, "HostVisible")
}

func TestFlushToTheEndReachesTheDevice(t *testing.T) {
	tested := false
	for _, layout := range sim.Layouts() {
		a := openWith(t, testdev.Sim(t, sim.Options{Layout: layout}), device.AllocatorOptions{})
		all := many(a, 3, sized(1000), access(device.Readback))
		if all[0].Flags&device.HostCoherent != 0 {
			continue
		}
		tested = true
		for _, al := range all {
			al.Mapped[999] = 7
		}
		ok(t, errors.Join(a.Flush(all[0], 500, wholeSize), a.Flush(all[1], 500, wholeSize)))
		for _, al := range all {
			ok(t, a.Invalidate(al, 500, wholeSize))
		}
		if all[0].Mapped[999] != 7 || all[1].Mapped[999] != 7 || all[2].Mapped[999] != 0 {
			t.Errorf("%s: the device does not have just what was flushed", layout)
		}
		wantError(t, a.Flush(all[0], 1001, wholeSize), resmgr.ErrInvalid, "outside")
	}
	if !tested {
		t.Error("every layout is coherent")
	}
}

func TestPoisonAndMargins(t *testing.T) {
	onBoth(t, func(t *testing.T, dev *device.Device) {
		a, opts := openWith(t, dev, device.AllocatorOptions{Margin: 16, Poison: true}), access(device.Upload)
		opts.Name = "overrun"
		all := many(a, 3, sized(256), opts)
		if all[1].Offset != 512 || !bytes.Equal(all[1].Mapped, bytes.Repeat([]byte{0xdc}, 256)) {
			t.Errorf("%x at offset %d", all[1].Mapped, all[1].Offset)
		}
		clear(all[0].Mapped)
		ok(t, errors.Join(a.CheckMargins(), a.Free(all[0])))
		if !bytes.Equal(all[0].Mapped, bytes.Repeat([]byte{0xef}, 256)) {
			t.Errorf("freed memory has %x", all[0].Mapped)
		}
		unsafe.Slice(&all[1].Mapped[0], 272)[271] = 0
		wantError(t, a.CheckMargins(), device.ErrCorrupted, `"overrun"`)
		wantError(t, a.Free(all[1]), device.ErrCorrupted, "offset 271")
		own := sized(100)
		own.RequiresDedicated = true
		if al := must(a.Alloc(own, opts)); al.BlockSize != 100 || al.Mapped[99] != 0xdc || total(a).Allocations != 2 {
			t.Errorf("%+v among %+v", al, total(a))
		}
		ok(t, errors.Join(a.Free(must(a.Alloc(sized(9), device.AllocOptions{}))), a.CheckMargins()))
	})
}
