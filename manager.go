package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/host"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/report"
)

// Manager owns the resources of one device. It comes from New: on a nil or zero
// Manager, only Close can be called.
type Manager struct {
	engine     engine.Engine
	frameScope *handles.Scope
	onPressure func(Pressure)

	// What Changed returns.
	changedTextures []Texture
	changedBuffers  []Buffer
}

// New starts managing a device, which must stay open until Close. Render thread.
func New(dev *device.Device, opts Options) (*Manager, error) {
	resolved, err := opts.resolve(dev != nil && (*driver.Device)(dev).Alone())
	if err != nil {
		return nil, err
	}
	core, err := memory.Open((*driver.Device)(dev), opts.Profile, opts.BlockSize, opts.Report)
	if err != nil {
		return nil, err
	}
	m := &Manager{frameScope: handles.NewScope(""), onPressure: opts.OnPressure}
	if err := m.engine.Start(core, resolved); err != nil {
		return nil, err
	}
	return m, nil
}

// Close waits for the GPU, writes its findings to Options.Report, and frees
// everything, leaks included. The findings are leaks, duplicates (even if
// released since), and overspent budgets; with none it writes nothing. The
// error matches ErrLeaked if a handle was never released. A second Close does
// nothing. If the GPU does not finish in time, the error matches device.ErrTimeout,
// and the device's Close frees what the GPU may still use. The same holds while a create
// is stuck in its Source. One that streaming is stuck in is left behind, and can do no harm. Render thread.
func (m *Manager) Close() error {
	if m == nil || m.engine.Core() == nil {
		return nil
	}
	return errors.Join(m.frameScope.End(), m.engine.Close())
}

// Allocator gives memory for objects that the program creates itself, from the
// same blocks and budgets, and into the same reports. It closes with the Manager.
// On OpenGL its calls give errors.ErrUnsupported.
func (m *Manager) Allocator() *device.Allocator {
	return (*device.Allocator)(memory.NewFront(m.engine.Core(), false))
}

// HostOwner returns what ties an allocator of package host to this Manager, as
// its Options.Owner. Its memory then counts against the ram budget, snapshots list
// it, and EndFrame turns it if it is a host.Frame. If it is never closed, or is
// closed with live allocations, Close reports it as a leak, but leaves its memory
// alone: another goroutine may still use it.
func (m *Manager) HostOwner() *host.Owner {
	return (*host.Owner)(m.engine.Hosts())
}

// SetProfile changes the budgets. If use is above the new limits, the next frames
// evict until it is not, as far as they can. RESMGR_PROFILE outranks it, as it
// does Options.Profile. The size of staging stays.
func (m *Manager) SetProfile(p budget.Profile) error {
	return m.engine.SetProfile(p)
}

// Snapshot describes the budgets, heaps, resources and duplicates of this
// moment. It takes time in proportion to the number of resources; see Budgets for
// a cheap query. After Close it returns the state at exit, with the leaks.
func (m *Manager) Snapshot() *report.Snapshot {
	return m.engine.Core().Snapshot()
}

// Budgets returns the limit and use of vram and ram. It is cheap enough for every frame.
func (m *Manager) Budgets() (vram, ram report.Budget) {
	return m.engine.Core().Budgets()
}
