package main

// #include "private.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	page "github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
)

// An owner is an Allocator, alone or a Manager's.
type owner struct {
	*handleSpace
	allocator *device.Allocator
	manager   *manager // or nil
	family    family
}

type manager struct {
	*resmgr.Manager
	owner
	driver  driver.Driver
	loaders family // which must end before the Manager

	// The render thread alone uses these.
	changedTextures, changedBuffers handleList
}

func profileOf(given *C.char) (p budget.Profile, err error) {
	refreshEnvironment()
	switch text := C.GoString(given); {
	case strings.Contains(text, "\n"):
		p, err = budget.ParseProfile([]byte(text))
	case text != "":
		p, err = budget.LoadProfile(text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w %w", resmgr.ErrInvalid, err)
	}
	return p, err
}

type textWriter func(string)

func (w textWriter) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

func reportWriter(f C.resmgr_text_fn, user unsafe.Pointer) io.Writer {
	if f == nil {
		return nil
	}
	return textWriter(textSink(f, user))
}

func sharingOf(given *C.resmgr_sharing) (*resmgr.Sharing, error) {
	s, err := optional(given)
	if given == nil || err != nil {
		return nil, err
	}
	return &resmgr.Sharing{
		Socket: C.GoString(s.socket), Name: C.GoString(s.name), GPU: C.GoString(s.gpu), Priority: int(s.priority), Minimum: uint64(s.minimum),
	}, nil
}

func optionsOf(given *C.resmgr_options) (resmgr.Options, error) {
	o, err := optional(given)
	if err != nil {
		return resmgr.Options{}, err
	}
	profile, badProfile := profileOf(o.profile)
	sharing, badSharing := sharingOf(o.sharing)
	options := resmgr.Options{
		Profile: profile, Sharing: sharing, FramesInFlight: int(o.frames_in_flight), Timeout: time.Duration(o.timeout_ms) * time.Millisecond,
		Bindless: o.flags&C.RESMGR_MANAGER_BINDLESS != 0, AlwaysStage: o.flags&C.RESMGR_MANAGER_ALWAYS_STAGE != 0,
		TraceReleases: o.flags&C.RESMGR_MANAGER_TRACE_RELEASES != 0,
		BlockSize:     uint64(o.block_size), StagingSize: uint64(o.staging_size), MoveBytesPerFrame: uint64(o.move_bytes_per_frame),
		FeedbackSize: uint64(o.feedback_size), AtlasSize: uint64(o.atlas_size),
		SpillDir: C.GoString(o.spill_folder), ReportFile: C.GoString(o.report_file), TraceFile: C.GoString(o.trace_file),
		Report: reportWriter(o.on_report, o.user),
	}
	if o.on_pressure != nil {
		options.OnPressure = func(p resmgr.Pressure) {
			C.rm_on_pressure(&o, &C.resmgr_pressure{
				struct_size: C.sizeof_resmgr_pressure, limit: C.uint64_t(p.VRAM.Limit), used: C.uint64_t(p.VRAM.Used),
				evicted: C.uint64_t(p.Evicted), degraded: C.uint64_t(p.Degraded), excess: C.uint64_t(p.Excess),
			})
		}
	}
	const known = C.RESMGR_MANAGER_BINDLESS | C.RESMGR_MANAGER_ALWAYS_STAGE | C.RESMGR_MANAGER_TRACE_RELEASES
	return options, cmp.Or(badProfile, badSharing, checkFlags("flags", o.flags, known))
}

//export rmgo_new_manager
func rmgo_new_manager(id handle, given *C.resmgr_options, out *handle) result {
	return giving(nil, id, out, func(g *gpu) (handle, error) {
		options, err := optionsOf(given)
		if err != nil {
			return 0, err
		}
		if options.TraceReleases {
			C.rm_trace_releases()
		}
		m := &manager{driver: (*driver.Device)(g.Device).Driver()}
		if m.Manager, err = resmgr.New(g.Device, options); err != nil {
			return 0, err
		}
		m.handleSpace, m.allocator, m.manager = newHandleSpace(), m.Allocator(), m
		return handle(register(m)), nil
	})
}

// onRenderThread makes render-thread calls that can do nothing, to learn whether such calls are refused here and now.
func (m *manager) onRenderThread() error {
	err := m.WaitResident(resmgr.Texture{})
	if codeOf(err) != C.RESMGR_ERROR_INVALID && m.driver.Info().RenderThreadOnly {
		err = m.driver.Wait(0, 0)
	}
	if code := codeOf(err); code == C.RESMGR_ERROR_NO_CONTEXT || code == C.RESMGR_ERROR_INVALID {
		return fmt.Errorf("the manager stays open: %w", err)
	}
	return nil
}

//export rmgo_close
func rmgo_close(id handle) result {
	return guard(nil, func() error {
		if m, err := lookup[manager](uint64(id)); err == nil {
			if err := m.onRenderThread(); err != nil {
				return err
			}
		}
		o, err := unregister[owner](uint64(id))
		if err != nil {
			return err
		}
		defer o.family.end()
		m := o.manager
		if m == nil {
			return o.allocator.Close()
		}
		m.loaders.end()
		m.changedTextures.free()
		m.changedBuffers.free()
		return m.Close()
	})
}

//export rmgo_set_profile
func rmgo_set_profile(id handle, given *C.char) result {
	return on(nil, id, func(m *manager) error {
		p, err := profileOf(given)
		if err != nil {
			return err
		}
		return m.SetProfile(p)
	})
}

// borrowed returns the program's text without a copy, so it must not be kept.
func borrowed(s *C.char) string {
	length := 0
	for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), length)) != 0 {
		length++
	}
	return unsafe.String((*byte)(unsafe.Pointer(s)), length)
}

func (o *owner) budget(name string) (report.Budget, error) {
	switch vram, ram := o.allocator.Budgets(); name {
	case "vram":
		return vram, nil
	case "ram":
		return ram, nil
	}
	for _, b := range o.allocator.Snapshot().Budgets {
		if strings.EqualFold(b.Name, name) {
			return b, nil
		}
	}
	return report.Budget{}, notFound("the profile has no budget %q", name)
}

//export rmgo_get_budget
func rmgo_get_budget(id handle, name *C.char, out *C.resmgr_budget) result {
	return filling(nil, id, out, func(o *owner) (C.resmgr_budget, error) {
		b, err := o.budget(borrowed(name))
		return C.resmgr_budget{limit: C.uint64_t(b.Limit), used: C.uint64_t(b.Used), peak: C.uint64_t(b.Peak)}, err
	})
}

//export rmgo_write_report
func rmgo_write_report(id handle, format C.uint32_t, write C.resmgr_text_fn, user unsafe.Pointer) result {
	return on(nil, id, func(o *owner) (err error) {
		var all strings.Builder
		switch {
		case write == nil:
			return invalid("write", "the pointer is NULL")
		case format == C.RESMGR_REPORT_TEXT:
			err = o.allocator.Snapshot().WriteText(&all)
		case format == C.RESMGR_REPORT_JSON:
			err = o.allocator.Snapshot().WriteJSON(&all)
		case format == C.RESMGR_REPORT_HTML:
			err = page.Write(&all, o.allocator.Snapshot())
		default:
			return invalid("format", "%d is none of RESMGR_REPORT_", format)
		}
		if err == nil {
			textSink(write, user)(all.String())
		}
		return err
	})
}

//export rmgo_save_report
func rmgo_save_report(id handle, path *C.char) result {
	return on(nil, id, func(o *owner) error {
		if borrowed(path) == "" {
			return invalid("path", "it is empty")
		}
		return reportfile.Save(C.GoString(path), o.allocator.Snapshot())
	})
}

//export rmgo_get_lease
func rmgo_get_lease(id handle, out *C.resmgr_lease) result {
	return filling(nil, id, out, func(m *manager) (C.resmgr_lease, error) {
		l := m.Lease()
		return C.resmgr_lease{bytes: C.uint64_t(l.Bytes), joined: flag[C.uint32_t](l.Joined, 1), minimum_unmet: flag[C.uint32_t](l.MinimumUnmet, 1)}, nil
	})
}

//export rmgo_set_sharing_priority
func rmgo_set_sharing_priority(id handle, priority C.uint32_t) result {
	return on(nil, id, func(m *manager) error { return m.SetSharingPriority(int(priority)) })
}
