// Package check loads scenes and images, and tells whether they fit a profile.
//
// Load decodes each file once, and keeps only the shapes of what it became.
// Judge makes resources of those shapes, without content, under a profile: so
// a verdict is the allocator's own, at rest, and costs no decoding.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/report"
)

// Options says how to load.
type Options struct {
	// Each makes a level of every path. Otherwise they are one level together.
	Each bool
	// With names the assets that are part of every level.
	With []string
	// Root is the folder that scenes' URIs must stay in. If it is empty, that is
	// the folder in which a scene was sought, or else the scene's own.
	Root string
	// Verify reads everything back from the device, and compares it with the files.
	Verify bool
}

// Result is what was loaded.
type Result struct {
	Levels   []*Level
	Loaded   int // files
	Skipped  int // files in folders that are not assets, and that no scene uses
	Warnings []string
	Failed   []error // one for each path that could not be loaded
	Verified Verified
}

// Level is a set of assets that are in memory together.
type Level struct {
	Name       string
	Incomplete bool // some of its files could not be loaded

	snapshot *report.Snapshot // with all of it loaded, under no profile
	items    []item           // in the order of loading
}

// Load loads the files and folders at paths. A file that cannot be loaded goes
// into the Result; an error means that the device itself has failed.
func Load(dev *device.Device, paths []string, opt Options) (*Result, error) {
	m, err := manage(dev, budget.Profile{})
	if err != nil {
		return nil, err
	}
	c := &checker{m: m, opt: opt}
	if err := errors.Join(c.levels(paths), m.Close()); err != nil {
		return nil, err
	}
	return &c.Result, nil
}

// manage opens a Manager whose limits only warn, so that what does not fit is
// measured too, and that charges what the program itself would make.
func manage(dev *device.Device, p budget.Profile) (*resmgr.Manager, error) {
	p.VRAM.AtLimit, p.RAM.AtLimit = budget.Warn, budget.Warn
	p.Categories, p.Reserved = slices.Clone(p.Categories), slices.Clone(p.Reserved)
	for i := range p.Categories {
		p.Categories[i].AtLimit = budget.Warn
	}
	for i := range p.Reserved {
		p.Reserved[i].InProgram = false
	}
	// Content that is written in place would take this machine's RAM even on the simulator.
	return resmgr.New(dev, resmgr.Options{Profile: p, Report: io.Discard, AlwaysStage: dev.Info().API == "sim"})
}

type checker struct {
	Result
	m   *resmgr.Manager
	opt Options
}

// batch is the assets of some paths, while they are loaded.
type batch struct {
	assets []*loader.Asset
	used   map[string]bool // every file that they have read, by identity
	failed bool
}

func (b *batch) release() (err error) {
	for _, a := range b.assets {
		err = errors.Join(err, a.Release())
	}
	return err
}

func (c *checker) levels(paths []string) (err error) {
	common := &batch{used: map[string]bool{}}
	if !c.opt.Each {
		return c.level("", slices.Concat(paths, c.opt.With), common)
	}
	defer func() { err = errors.Join(err, common.release()) }()
	if err := c.load(common, c.opt.With, nil); err != nil {
		return err
	}
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		if err := c.level(path, []string{path}, common); err != nil {
			return err
		}
	}
	return c.verify(common)
}

func (c *checker) level(name string, paths []string, common *batch) (err error) {
	own := &batch{used: map[string]bool{}}
	defer func() { err = errors.Join(err, own.release()) }()
	if err := c.load(own, paths, common.used); err != nil {
		return err
	}
	if err := c.m.WaitIdle(); err != nil {
		return err
	}
	l := &Level{Name: name, Incomplete: own.failed || common.failed, snapshot: c.m.Snapshot()}
	// A common image that the level's scene uses counts as the scene uses it, as it would in one sum.
	counted := slices.DeleteFunc(slices.Clone(common.assets), func(a *loader.Asset) bool {
		return len(a.Files) == 1 && len(a.Buffers) == 0 && own.used[identity(a.Files[0])]
	})
	if l.items, err = inventory(l.snapshot, slices.Concat(counted, own.assets)); err != nil {
		return err
	}
	c.Levels = append(c.Levels, l)
	if err := c.verify(own); err != nil {
		return err
	}
	if c.opt.Verify {
		l.snapshot.Transfers = c.m.Snapshot().Transfers
	}
	return nil
}

// verify is for when everything is in place: only then would one upload have damaged another.
func (c *checker) verify(b *batch) error {
	if !c.opt.Verify {
		return nil
	}
	for _, a := range b.assets {
		if err := c.Verified.asset(c.m, a); err != nil {
			return err
		}
	}
	return nil
}

// load fills b, and passes over the files that are loaded already.
func (c *checker) load(b *batch, paths []string, loaded map[string]bool) error {
	found := find(paths)
	known := func(path string) bool { id := identity(path); return b.used[id] || loaded[id] }
	for _, f := range found.files {
		if known(f.path) {
			continue
		}
		a, err := loader.Load(c.m, f.path, loader.Options{Root: cmp.Or(c.opt.Root, f.root), Created: c.m.Flush})
		if err != nil {
			found.failed = append(found.failed, err)
		} else {
			c.Loaded++
			b.assets = append(b.assets, a)
			c.Warnings = append(c.Warnings, a.Warnings...)
			for _, file := range a.Files {
				b.used[identity(file)] = true
			}
		}
		if err := c.m.Flush(); err != nil {
			return fmt.Errorf("uploading %s: %w", f.path, err)
		}
	}
	c.Skipped += len(slices.DeleteFunc(found.skipped, known))
	c.Failed, b.failed = append(c.Failed, found.failed...), len(found.failed) > 0
	return nil
}
