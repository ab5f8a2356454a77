// Package testdev opens devices for tests. Each is closed when its test ends,
// and fails the test if it has any complaint.
package testdev

import (
	"testing"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
)

// Sim opens a simulated device.
func Sim(tb testing.TB, o sim.Options) *device.Device {
	tb.Helper()
	dev, err := sim.Open(o)
	if err != nil {
		tb.Fatal(err)
	}
	closeAtEnd(tb, dev)
	return dev
}

func closeAtEnd(tb testing.TB, dev *device.Device) {
	tb.Cleanup(func() {
		if err := dev.Close(); err != nil {
			tb.Errorf("closing the device: %v", err)
		}
	})
}

// Spy returns a second device over the driver of dev, whose calls are counted
// and can be failed. Closing it leaves dev open.
func Spy(dev *device.Device) (*device.Device, *drivertest.Spy) {
	spy := drivertest.NewSpy(borrow((*driver.Device)(dev).Driver()))
	return (*device.Device)(driver.NewDevice(spy)), spy
}

// borrowed is a driver that its owner closes.
type borrowed struct{ driver.Driver }

func (borrowed) Close() error { return nil }

// Export keeps that of the driver in sight.
func (b borrowed) Export(m driver.Memory, t driver.HandleType) (uintptr, error) {
	return b.Driver.(driver.Exporter).Export(m, t)
}

// CreateSparse keeps that of the driver in sight.
func (b borrowed) CreateSparse(s driver.Spec) (driver.Object, driver.SparseNeeds, error) {
	return b.Driver.(driver.Sparser).CreateSparse(s)
}

// Bind does the same.
func (b borrowed) Bind(binds []driver.Bind) error { return b.Driver.(driver.Sparser).Bind(binds) }

// borrowedSpanner keeps the Span of the driver in sight.
type borrowedSpanner struct {
	borrowed
	driver.Spanner
}

func borrow(d driver.Driver) driver.Driver {
	if s, ok := d.(driver.Spanner); ok {
		return borrowedSpanner{borrowed{d}, s}
	}
	return borrowed{d}
}
