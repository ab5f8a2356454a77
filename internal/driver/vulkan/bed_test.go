//go:build cgo

package vulkan

import (
	"testing"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
)

func TestConformanceOnOtherDrivers(t *testing.T) {
	testenv.Heavy(t)
	realdriver.EachSoftware(t, TestConformance)
}

func TestConformanceOnChips(t *testing.T) {
	testenv.Heavy(t)
	realdriver.Each(t, func(t *testing.T, _ string) {
		drivertest.RunWithoutContent(t, func(t *testing.T) driver.Driver { return openValidated(t) })
	})
}

func TestTheAllocationUnitIsWhatTheKernelGivesForOneByte(t *testing.T) {
	testenv.Heavy(t)
	realdriver.Each(t, func(t *testing.T, chip string) {
		d := openValidated(t)
		defer d.Close()
		before, _ := realdriver.KernelBytes(t)
		memory, err := d.Allocate(driver.Request{Size: 1})
		check(t, err)
		defer d.Free(memory)
		want := d.Info().AllocationUnit
		if chip == "tgl" {
			want += smallPage // of compression data, which ANV adds and leaves out of its own count
		}
		if held, _ := realdriver.KernelBytes(t); held-before != want {
			t.Errorf("the kernel gave %d bytes, want %d", held-before, want)
		}
	})
}
