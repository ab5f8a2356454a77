// Package opendevice opens the device that a command line names.
package opendevice

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/base/text"
)

var kinds = []string{"auto", "vulkan", "opengl", "sim"}

// Names lists what Open takes, but for layouts that are files.
func Names() []string {
	names := slices.Clone(kinds)
	for _, layout := range sim.Layouts() {
		names = append(names, "sim:"+layout)
	}
	return names
}

// Options holds what applies to each kind of device.
type Options struct {
	// Sim is for the simulator; a layout in the device's name outranks its Layout.
	Sim sim.Options
	// Validate turns on the driver's validation. The simulator has none to turn
	// on, and is refused, so that a clean run always means something.
	Validate bool
}

// Device is an open device, and what its driver has had to say.
type Device struct {
	*device.Device
	// Fallback is why "auto" gave the simulator, or nil.
	Fallback error

	mu       sync.Mutex // a driver may call back on any thread
	messages []string
}

// Open takes auto, vulkan, vulkan:GPU, opengl, sim or sim:LAYOUT. Auto is Vulkan
// if there is a driver, else sim. Use and close the device on the calling goroutine.
func Open(name string, opt Options) (*Device, error) {
	kind, which, hasWhich := strings.Cut(name, ":")
	kind = strings.ToLower(kind)
	switch {
	case !slices.Contains(kinds, kind):
		return nil, fmt.Errorf("unknown device %q; %s", name, text.Suggest(kind, kinds))
	case hasWhich && (kind == "auto" || kind == "opengl" || which == ""):
		return nil, fmt.Errorf("device %q: write vulkan:GPU, sim:LAYOUT or sim:FILE.json; `resmgr devices` lists the names", name)
	case kind == "sim" && opt.Validate:
		return nil, errors.New("validation needs a real driver: add --device vulkan or --device opengl")
	case kind == "sim" && hasWhich:
		opt.Sim.Layout = which
	}

	d := new(Device)
	var err error
	if kind == "opengl" {
		if d.Device, err = openGL(opt.Validate, d.record); err != nil {
			return nil, err
		}
		return d, nil
	}
	if kind != "sim" {
		d.Device, err = vulkan.Open(vulkan.Options{GPU: which, Validate: opt.Validate, OnMessage: d.record})
		if err == nil {
			return d, nil
		}
		if kind == "vulkan" || opt.Validate || !errors.Is(err, vulkan.ErrNoDriver) {
			return nil, err
		}
		d.Fallback = err
	}
	if d.Device, err = sim.Open(opt.Sim); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Device) record(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.messages = append(d.messages, message)
}

// Messages returns what validation has found. Objects left on the device are
// found only by Close, so call that first.
func (d *Device) Messages() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.messages)
}
