package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/margin"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/report"
)

// Judge returns the level's report under the profile of that index in Options.Profiles,
// with advice if it does not fit.
func (l *Level) Judge(dev *device.Device, profile int) (*report.Snapshot, error) {
	v, onDevice := *l.views[profile], *l.views[profile].rules
	if knowsFormats(dev, v.profile) {
		onDevice.device = (*driver.Device)(dev).Driver()
	}
	v.rules = &onDevice
	inv := v.inventory()
	s, err := (&adviser{dev, &v, inv}).judge()
	if err != nil {
		return nil, err
	}
	inv.annotate(s)
	s.Transfers, s.Sizes = l.transfers, margin.Of(dev, s.Budgets, s.Reserved)
	for _, err := range v.failed {
		s.Failed = append(s.Failed, err.Error())
	}
	s.Unread = v.unread
	dropStacks(s)
	return s, nil
}

// Incomplete reports whether a report leaves out files that failed or were not read. Its Fits then speaks only of the rest.
func Incomplete(s *report.Snapshot) bool { return len(s.Failed)+len(s.Unread) > 0 }

func (a *adviser) judge() (*report.Snapshot, error) {
	s, err := a.atRest(a.items)
	if err == nil && s.Fits {
		err = a.noteLoading(a.items, s, true)
	}
	if err == nil && !s.Fits {
		s.Advice, err = a.advise(s)
	}
	return s, err
}

// dropStacks leaves a snapshot one empty stack: this package's own lines mean nothing to a user.
func dropStacks(s *report.Snapshot) {
	s.Stacks = [][]report.Frame{nil}
	for i := range s.Resources {
		s.Resources[i].Stack = 0
	}
	for i := range s.Duplicates {
		s.Duplicates[i].Stack = []report.Frame{}
	}
	for i := range s.Findings {
		s.Findings[i].Stack = []report.Frame{}
	}
}

// measure returns the items' state at rest. It fits only if they also load in the best order.
func (a *adviser) measure(items []item) (*report.Snapshot, error) {
	s, err := a.atRest(items)
	if err == nil && s.Fits {
		err = a.noteLoading(items, s, false)
	}
	return s, err
}

// atRest makes the items under the profile, without content.
func (a *adviser) atRest(items []item) (s *report.Snapshot, err error) {
	m, err := manage(a.dev, a.profile)
	if err != nil {
		return nil, err
	}
	var made []resmgr.Resource
	var lacking []report.Finding
	defer func() {
		for _, h := range made {
			err = errors.Join(err, m.Release(h))
		}
		err = errors.Join(err, m.Close())
	}()
	for i := range items {
		h, why, err := items[i].createOrTrack(m)
		if it := &items[i]; why != nil && a.deviceDecides(it) {
			lacking = append(lacking, report.Finding{Kind: report.Unsupported, Names: []string{it.Name}, Count: 1, Bytes: it.size(), Detail: why.Error()})
		}
		if err != nil {
			return nil, err
		}
		made = append(made, h)
	}
	if err := m.WaitIdle(); err != nil {
		return nil, err
	}
	s = m.Snapshot()
	s.Findings, s.Fits = append(s.Findings, lacking...), s.Fits && len(lacking) == 0
	return s, nil
}

// deviceDecides reports whether the device's refusal of a texture is a finding.
// It is not where the profile has its own say: the target may have formats that
// this machine lacks, and what the profile rules out is a finding already.
func (a *adviser) deviceDecides(it *item) bool {
	if a.overProfileLimit(it) || !a.allows(it.Format) {
		return false
	}
	return knowsFormats(a.dev, a.profile)
}

// knowsFormats reports whether the device's formats stand for the target's.
func knowsFormats(dev *device.Device, p budget.Profile) bool {
	return p.Formats == nil || dev.Info().API == "sim"
}

// Caveats returns the reasons for which a verdict under the profile may be too kind.
func Caveats(p budget.Profile) []string {
	var all []string
	// What the system keeps was never the game's, so it does not stand for the game's CPU side.
	forCPU := func(r budget.Reservation) bool { return r.RAM && r.Name != "system" }
	if p.Unified != 0 && !slices.ContainsFunc(p.Reserved, forCPU) {
		all = append(all, fmt.Sprintf("profile %q has unified memory and reserves nothing for the game's CPU side, so the headroom is too large;\n"+
			`extend it with, say, reserved.engine = {size = "512 MiB", in = "ram"}`, p.Name))
	}
	used := []string{"textures", "geometry"}
	for _, r := range p.Rules {
		if r.Category != "" {
			used = append(used, r.Category)
		}
	}
	for _, c := range p.Categories {
		if near, ok := text.Nearest(c.Name, used); ok && !slices.Contains(used, c.Name) {
			all = append(all, fmt.Sprintf("profile %q: no file is in category %q; did you mean %q?", p.Name, c.Name, near))
		}
	}
	return all
}
