package drivertest_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
)

func openSpy(t *testing.T) *drivertest.Spy {
	d, err := simdriver.Open(simdriver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return drivertest.NewSpy(d)
}

func TestSpyConforms(t *testing.T) {
	drivertest.Run(t, func(t *testing.T) driver.Driver {
		spy := openSpy(t)
		t.Cleanup(func() {
			if c := spy.Counts(); c.LiveBlocks != 0 || c.LiveObjects != 0 || c.DeviceBytes != 0 || c.HostBytes != 0 {
				t.Errorf("at the end: %+v", c)
			}
		})
		return spy
	})
}

func TestSpyCounts(t *testing.T) {
	spy, spec := openSpy(t), driver.Spec{Size: 64}
	gone, err1 := spy.Allocate(driver.Request{Size: 1000})
	host, err2 := spy.Allocate(driver.Request{Type: 1, Size: 300})
	a, err3 := spy.Create(spec, host, 0, 64)
	b, _, err4 := spy.CreateDedicated(spec, driver.Request{Size: 64})
	op := driver.Op{Kind: driver.OpCopy, Src: a, Dst: b, Size: 64}
	_, err5 := spy.Submit([]driver.Op{op, op, op})
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		t.Fatal(err)
	}
	spy.Free(gone)
	spy.Destroy([]driver.Object{a})
	if _, err := spy.Allocate(driver.Request{}); err == nil {
		t.Error("the driver's error was lost")
	}
	want := drivertest.Counts{
		Allocations: 3, LiveBlocks: 2, LiveObjects: 1, Submits: 1, Ops: 3, Calls: 8,
		DeviceBytes: 64, PeakDeviceBytes: 1064, HostBytes: 300,
	}
	if got := spy.Counts(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSpyFails(t *testing.T) {
	spy := openSpy(t)
	_, _ = spy.Completed()
	spy.Fail(func(call string, n int) error { return fmt.Errorf("%d %s", n, call) })
	var got []string
	note := func(err error) { got = append(got, fmt.Sprint(err)) }
	_, err := spy.Needs(driver.Spec{})
	note(err)
	_, err = spy.Allocate(driver.Request{})
	note(err)
	_, err = spy.Create(driver.Spec{}, driver.Memory{}, 0, 0)
	note(err)
	_, _, err = spy.CreateDedicated(driver.Spec{}, driver.Request{})
	note(err)
	note(spy.Flush(driver.Memory{}, 0, 0))
	note(spy.Invalidate(driver.Memory{}, 0, 0))
	_, err = spy.Submit(nil)
	note(err)
	_, err = spy.Completed()
	note(err)
	note(spy.Wait(5, 0))
	want := []string{"1 Needs", "2 Allocate", "3 Create", "4 CreateDedicated", "5 Flush", "6 Invalidate", "7 Submit", "8 Completed", "9 Wait"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	spy.Fail(nil)
	if serial, err := spy.Submit(nil); serial != 1 || err != nil {
		t.Errorf("with no hook: %d, %v", serial, err)
	}
	if err := spy.Close(); err != nil {
		t.Errorf("a failed call reached the driver: %v", err)
	}
}
