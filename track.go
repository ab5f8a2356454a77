package resmgr

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// Tracked is a handle on an object that the program made and owns, such as a GL
// name or a swapchain. It counts in the vram budget and in reports until it is
// released, and the Manager never touches the object.
type Tracked struct{ tracked registry.Handle }

func (Tracked) resource() {}

// TrackTexture counts a texture of the program's own, at an estimate of its
// size. For a swapchain, give its images as Layers. Like a create it can fail
// with ErrOverBudget, so call it before making the object. If Evictable resources
// must make room it is Pending, and is counted from the next BeginFrame or Flush.
func (m *Manager) TrackTexture(desc TextureDesc) (Tracked, error) {
	var spec driver.Spec
	if err := desc.resolve(&spec); err != nil {
		return Tracked{}, memory.About(report.Texture, desc.Name, err)
	}
	return m.track(registry.Label{Name: desc.Name, Category: desc.Category}, spec)
}

// TrackBuffer is TrackTexture for a buffer, or for anything else whose size is known.
func (m *Manager) TrackBuffer(desc BufferDesc) (Tracked, error) {
	var spec driver.Spec
	if err := desc.resolve(&spec); err != nil {
		return Tracked{}, memory.About(report.Buffer, desc.Name, err)
	}
	return m.track(registry.Label{Name: desc.Name, Category: desc.Category}, spec)
}

func (m *Manager) track(label registry.Label, spec driver.Spec) (Tracked, error) {
	c := engine.Creation{Label: label, Spec: spec, Traits: engine.Traits{Tracked: true}}
	stack.Capture(&c.At)
	h, err := m.engine.Create(&c, nil, nil)
	if err != nil {
		return Tracked{}, memory.About(registry.KindOf(&spec), label.Name, err)
	}
	return Tracked{h}, nil
}
