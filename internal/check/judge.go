package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/text"
	"github.com/resmgr/resmgr/report"
)

// Judge returns the level's report under a profile, with advice if it does not fit.
func (l *Level) Judge(dev *device.Device, p budget.Profile) (*report.Snapshot, error) {
	a := &adviser{dev: dev, profile: p, items: l.items}
	s, err := a.measure(l.items)
	if err != nil {
		return nil, err
	}
	if !s.Fits {
		if s.Advice, err = a.advise(s); err != nil {
			return nil, err
		}
	}
	// Only the load knows what takes content to tell.
	s.Resources, s.Duplicates, s.Transfers = slices.Clone(l.snapshot.Resources), slices.Clone(l.snapshot.Duplicates), l.snapshot.Transfers
	dropStacks(s)
	return s, nil
}

// dropStacks leaves a snapshot one empty stack: this package's own lines mean nothing to a user.
func dropStacks(s *report.Snapshot) {
	s.Stacks = [][]report.Frame{nil}
	for i := range s.Resources {
		s.Resources[i].Stack = 0
	}
	for i := range s.Duplicates {
		s.Duplicates[i].Stack = nil
	}
	for i := range s.Findings {
		s.Findings[i].Stack = nil
	}
}

// measure makes the items under the profile, and returns the state at rest.
func (a *adviser) measure(items []item) (s *report.Snapshot, err error) {
	m, err := manage(a.dev, a.profile)
	if err != nil {
		return nil, err
	}
	var made []resmgr.Resource
	defer func() {
		for _, h := range made {
			err = errors.Join(err, m.Release(h))
		}
		err = errors.Join(err, m.Close())
	}()
	for i := range items {
		if items[i].gone {
			continue
		}
		h, err := items[i].create(m)
		if err != nil {
			return nil, err
		}
		made = append(made, h)
	}
	if err := m.WaitIdle(); err != nil {
		return nil, err
	}
	return m.Snapshot(), nil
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
	for _, c := range p.Categories {
		if near, ok := text.Nearest(c.Name, []string{"textures", "geometry"}); ok && near != c.Name {
			all = append(all, fmt.Sprintf("profile %q: no file is in category %q; did you mean %q?", p.Name, c.Name, near))
		}
	}
	return all
}
