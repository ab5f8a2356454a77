// Package check loads scenes and images together, and tells whether they fit a profile.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/report"
)

// Options says what to check against.
type Options struct {
	Profile budget.Profile
	// Root is the folder that scenes' URIs must stay in. If it is empty, that is
	// the folder in which a scene was sought, or else the scene's own.
	Root string
	// Verify reads everything back from the device, and compares it with the files.
	Verify bool
}

// Result is the outcome of a check.
type Result struct {
	// Snapshot is the state with everything loaded.
	Snapshot *report.Snapshot
	Loaded   int // files
	Skipped  int // files in folders that are not assets, and that no scene uses
	Warnings []string
	Failed   []error // one for each path that could not be loaded
	Verified Verified
}

// Run sums the files and folders at paths. A file that cannot be loaded goes
// into the Result; an error means that the device itself has failed.
func Run(dev *device.Device, paths []string, opt Options) (*Result, error) {
	// Limits only warn, so that what does not fit is measured too.
	opt.Profile.VRAM.AtLimit, opt.Profile.RAM.AtLimit = budget.Warn, budget.Warn
	// Content that is written in place would take this machine's RAM even on the simulator.
	m, err := resmgr.New(dev, resmgr.Options{Profile: opt.Profile, Report: io.Discard, AlwaysStage: dev.Info().API == "sim"})
	if err != nil {
		return nil, err
	}
	c := &checker{m: m, opt: opt}
	err = c.measure(find(paths))
	for _, a := range c.assets {
		err = errors.Join(err, a.Release())
	}
	if err = errors.Join(err, m.Close()); err != nil {
		return nil, err
	}
	return &c.Result, nil
}

type checker struct {
	Result
	m      *resmgr.Manager
	opt    Options
	assets []*loader.Asset
}

func (c *checker) measure(found *finder) error {
	if err := c.load(found); err != nil {
		return err
	}
	if err := c.m.WaitIdle(); err != nil {
		return err
	}
	// Reading back takes memory of its own, which must not sway the verdict.
	c.Snapshot = c.m.Snapshot()
	if !c.opt.Verify {
		return nil
	}
	// Only now, with everything in place, would one upload have damaged another.
	for _, a := range c.assets {
		if err := c.Verified.asset(c.m, a); err != nil {
			return err
		}
	}
	c.Snapshot.Transfers = c.m.Snapshot().Transfers
	return nil
}

func (c *checker) load(found *finder) error {
	c.Failed = found.failed
	used := map[string]bool{}
	for _, f := range found.files {
		if used[identity(f.path)] {
			continue
		}
		a, err := loader.Load(c.m, f.path, loader.Options{Root: cmp.Or(c.opt.Root, f.root), Created: c.m.Flush})
		if err != nil {
			c.Failed = append(c.Failed, err)
		} else {
			c.Loaded++
			c.assets = append(c.assets, a)
			c.Warnings = append(c.Warnings, a.Warnings...)
			for _, file := range a.Files {
				used[identity(file)] = true
			}
		}
		if err := c.m.Flush(); err != nil {
			return fmt.Errorf("uploading %s: %w", f.path, err)
		}
	}
	for _, path := range found.skipped {
		if !used[identity(path)] {
			c.Skipped++
		}
	}
	return nil
}
