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
