// Package margin says how far a verdict can be trusted.
package margin

import (
	"slices"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/report"
)

// openGLError covers the most by which a driver's count exceeded the estimates that stand for
// sizes on OpenGL. docs/check.md has the measurement.
const openGLError = 1.0

// Of returns what a device's sizes rest on, and which of the budgets that they leave too little room in.
// A budget's Peak is the most that it could not do without.
func Of(dev *device.Device, budgets []report.Budget, reserved []report.Reservation) *report.Sizes {
	s := basis((*driver.Device)(dev).Driver())
	s.WithinMargin = []string{}
	// Only the GPU's resources are modelled. Reservations, staging and the rest of ram are exact.
	var modelled uint64
	if i := slices.IndexFunc(budgets, func(b report.Budget) bool { return b.Name == "vram" && !b.Category }); i >= 0 {
		modelled = budgets[i].Peak
	}
	for _, r := range reserved {
		if r.Budget == "vram" {
			modelled -= min(r.Bytes, modelled)
		}
	}
	for _, b := range budgets {
		doubtful := modelled
		if b.Category {
			doubtful = b.Peak
		} else if b.Name == "ram" {
			continue
		}
		if b.Limit != 0 && b.Peak <= b.Limit && float64(b.Limit-b.Peak) < s.Margin*float64(doubtful) {
			s.WithinMargin = append(s.WithinMargin, b.Name)
		}
	}
	return s
}

func basis(d driver.Driver) *report.Sizes {
	var b simdriver.Basis
	if sim, ok := d.(*simdriver.Driver); ok {
		b = sim.Basis()
	} else if info := d.Info(); info.API == "vulkan" {
		return &report.Sizes{Basis: report.FromDriver, Driver: info.Name + ", Vulkan " + info.Version}
	} else if info.API == driver.OpenGL {
		b.Error = openGLError
	}
	if b.Driver == "" {
		return &report.Sizes{Basis: report.Unverified, Margin: b.Margin()}
	}
	return &report.Sizes{Basis: report.Measured, Driver: b.Driver, Margin: b.Margin()}
}
