// Package check tells whether scenes and images fit a profile.
//
// Load finds the files and reads their headers, which give the shapes of what
// they would become. It reads content only to tell whether resources of one
// size are duplicates, or to verify. Judge applies a profile's rules, and makes
// resources of those shapes, without content: so a verdict is the allocator's
// own, and costs no decoding.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/report"
)

// Options says how to load.
type Options struct {
	// Profiles are those that the levels will be judged by. There is at least one.
	Profiles []budget.Profile
	// Each makes a level of every path. Otherwise they are one level together.
	Each bool
	// With names the assets that are part of every level.
	With []string
	// Root is the folder that scenes' URIs must stay in. If it is empty, that is
	// the folder in which a scene was sought, or else the scene's own.
	Root string
	// Verify loads everything, reads it back from the device, and compares it with the files.
	Verify bool
	// Progress is called as the work goes on, by one goroutine at a time.
	Progress func(stage string, done, total int)
}

// Result is what was found. Its counts are of files, each once for the whole run.
type Result struct {
	Levels   []*Level
	Counted  int             // assets, under any profile
	Skipped  int             // not assets, and not used by a scene
	Ignored  int             // by the rules of every profile
	Unread   []report.Unread // assets that could be neither read nor sized
	Warnings []string
	Failed   []error // one for each path that could not be read
	Verified Verified
}

// Level is a set of assets that are in memory together.
type Level struct {
	Name string

	views     []*view // one for each profile
	transfers report.Transfers
}

// Load reads the files and folders at paths, and uses the device only to verify.
// A bad file goes into the Result; an error means that the device itself has failed.
func Load(dev *device.Device, paths []string, opt Options) (*Result, error) {
	c := &checker{dev: dev, opt: opt, known: map[string]*asset{}, contents: map[contentKey]*content{}, empty: map[string]error{}}
	for _, p := range opt.Profiles {
		c.rules = append(c.rules, newRules(p))
	}
	levels := [][]string{paths}
	if opt.Each {
		levels = slices.Collect(slices.Chunk(distinct(slices.Clone(paths)), 1))
	}
	for _, paths := range levels {
		if err := c.level(paths); err != nil {
			return nil, err
		}
	}
	if len(c.Levels) == 0 {
		// Every path was passed over, and a check of nothing must not pass.
		for _, path := range distinct(slices.Clone(paths)) {
			c.Failed = append(c.Failed, c.known[identity(path)].err)
		}
		return &c.Result, nil
	}
	c.tally()
	return &c.Result, nil
}

// manage opens a Manager whose limits only warn, so that what does not fit is
// measured too.
func manage(dev *device.Device, p budget.Profile) (*resmgr.Manager, error) {
	// Content that is written in place would take this machine's RAM even on the simulator.
	return open(dev, memory.WarnOnly(p), dev.Info().API == "sim")
}

// open opens a Manager that charges what the program itself would make.
func open(dev *device.Device, p budget.Profile, alwaysStage bool) (*resmgr.Manager, error) {
	p.Reserved = slices.Clone(p.Reserved)
	for i := range p.Reserved {
		p.Reserved[i].InProgram = false
	}
	(*driver.Device)(dev).SetAlone()
	return resmgr.New(dev, resmgr.Options{Profile: p, Report: io.Discard, AlwaysStage: alwaysStage})
}

type checker struct {
	Result
	dev   *device.Device
	opt   Options
	rules []*rules

	assets   []*asset          // in the order of finding
	known    map[string]*asset // the same, by identity
	contents map[contentKey]*content
	empty    map[string]error // the named paths that led to no asset
	folders  bool             // one has been searched
}

// asset is a file, and what it has turned out to be. Levels share it.
type asset struct {
	file
	inspected bool
	parts     []part
	uses      []string // the identities of a scene's other files
	warnings  []string
	// foreign is set for an asset that the loader declines. Unless its header gave its size, err is set too.
	foreign *foreignKind

	standing standing // the highest that it has had in any view
	tried    []string // the sets of rules under which it has been verified
	verified []string // the names of its parts that were read back, and equal
}

// scene reports whether the asset may use other files.
func (a *asset) scene() bool { return len(a.parts) != 1 || a.parts[0].Name != a.parts[0].File }

// other reports whether the file is no asset at all.
func (a *asset) other() bool { return a.foreign == nil && errors.Is(a.err, loader.ErrNotAsset) }

func (a *asset) unread() report.Unread {
	return report.Unread{Path: a.path, Kind: a.foreign.name}
}

func (c *checker) level(paths []string) (err error) {
	named := slices.Concat(paths, c.opt.With)
	for i, path := range named {
		named[i] = filepath.ToSlash(path)
	}
	found := find(named)
	assets := make([]*asset, len(found.files))
	for i, f := range found.files {
		if assets[i] = c.known[f.id]; assets[i] == nil {
			assets[i] = &asset{file: f}
			assets[i].scope = cmp.Or(c.opt.Root, f.scope)
			if errors.Is(f.err, loader.ErrNotAsset) {
				assets[i].foreign = foreignKindOf(f.path, nil) // such as a broken link
			}
			c.known[f.id], c.assets = assets[i], append(c.assets, assets[i])
		}
		c.folders = c.folders || f.root != ""
	}
	c.inspect(assets)

	l := new(Level)
	if c.opt.Each {
		// A shell's * also gives files such as a README, which are no level.
		if a := c.known[identity(paths[0])]; a != nil && a.other() {
			a.standing = max(a.standing, skipped)
			return nil
		}
		l.Name = paths[0]
	}
	var counted []*asset
	for _, r := range c.rules {
		counted = append(counted, newView(r, assets).assets...)
	}
	counted = distinct(counted)
	c.compare(counted)
	if c.opt.Verify {
		if l.transfers, err = c.verifyAll(counted); err != nil {
			return err
		}
	}
	// Reading content may have shown more files to be bad.
	barren := c.barren(named, found, assets)
	for _, r := range c.rules {
		v := newView(r, assets)
		v.mark()
		v.failed = append(v.failed, barren...)
		l.views = append(l.views, v)
	}
	c.Levels = append(c.Levels, l)
	return nil
}

// distinct keeps the first of equal elements, in place.
func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(a T) bool {
		again := seen[a]
		seen[a] = true
		return again
	})
}

func (c *checker) ignored(a *asset) bool {
	return !slices.ContainsFunc(c.rules, func(r *rules) bool { return !r.of(a.path).Ignore })
}

// inspect reads the headers of the files that are new, and that some profile counts.
func (c *checker) inspect(assets []*asset) {
	todo := slices.DeleteFunc(slices.Clone(assets), func(a *asset) bool { return a.inspected || a.err != nil || c.ignored(a) })
	outlines := make([]*loader.Outline, len(todo))
	c.parallel("Reading headers", len(todo), func(int) uint64 { return 0 }, func(i int) {
		a := todo[i]
		outlines[i], a.err = loader.Inspect(a.path, loader.Options{Root: a.scope})
		if errors.Is(a.err, errors.ErrUnsupported) && foreignKindOf(a.path, nil) != nil {
			a.err = fmt.Errorf("%w: %w", loader.ErrNotAsset, a.err) // a variant that the loader lacks is no damaged file
		}
		if errors.Is(a.err, loader.ErrNotAsset) {
			a.foreign, outlines[i] = inspectForeign(a.path)
			switch {
			case outlines[i] != nil:
				a.err = nil
			case a.foreign != nil:
				a.err = fmt.Errorf("%w (resmgr cannot size this %s file)", a.err, a.foreign.name)
			}
		}
	})
	for i, a := range todo {
		if a.inspected = true; a.err != nil {
			continue
		}
		o := outlines[i]
		a.warnings = o.Warnings
		for _, path := range o.Files[1:] {
			a.uses = append(a.uses, identity(path))
		}
		a.parts = c.partsOf(a, o.Parts)
	}
}

// barren returns an error for each named folder that holds no asset and, if the
// level has none at all, for each named file: a check of nothing must not pass.
func (c *checker) barren(named []string, found *finder, assets []*asset) (errs []error) {
	fruitful, ruledOut := found.covered, map[string]bool{}
	for i, a := range assets {
		switch from := cmp.Or(found.files[i].root, found.files[i].path); {
		case c.ignored(a):
			ruledOut[from] = true
		case !errors.Is(a.err, loader.ErrNotAsset):
			fruitful[from] = true
		}
	}
	// Among several, a file that is no asset is what a shell's * gives, and one that is ignored was meant to be.
	own := named[:len(named)-len(c.opt.With)]
	lenient := slices.ContainsFunc(own, func(path string) bool { return fruitful[path] || fruitful[clean(path)] })
	for _, path := range slices.Compact(slices.Sorted(slices.Values(named))) {
		a, byRule := c.known[identity(path)], ruledOut[path] || ruledOut[clean(path)]
		var err error
		switch {
		case fruitful[path] || fruitful[clean(path)] || lenient && (a != nil || byRule):
			continue
		case byRule:
			err = fmt.Errorf("%s: no asset is left once the profile's rules have ignored files", path)
		case a != nil:
			err = a.err
		default:
			err = fmt.Errorf("%s: the folder holds no scene or image that resmgr reads", path)
		}
		if errs = append(errs, err); c.empty[path] == nil {
			c.empty[path], c.Failed = err, append(c.Failed, err)
		}
		if a != nil {
			a.standing = max(a.standing, used) // so that it is told of once
		}
	}
	return errs
}

func (c *checker) tally() {
	for _, a := range c.assets {
		switch {
		case a.standing == ignored:
			c.Ignored++
		case a.standing == skipped:
			if c.Skipped++; a.root == "" {
				c.Warnings = append(c.Warnings, fmt.Sprintf("skipped %v", a.err))
			}
		case a.standing == unread:
			c.Unread = append(c.Unread, a.unread())
		case a.standing == used:
		case a.err != nil:
			c.Failed = append(c.Failed, a.err)
		default:
			c.Counted++
			c.Warnings = append(c.Warnings, a.warnings...)
			for _, r := range c.rules {
				if !r.of(a.path).Ignore {
					c.Warnings = append(c.Warnings, r.warnings(a)...)
				}
			}
		}
	}
	if len(c.Unread) > 0 {
		var paths []string
		for _, u := range c.Unread {
			paths = append(paths, u.Path)
		}
		c.Warnings = append(c.Warnings, fmt.Sprintf("the sum leaves out %s that resmgr cannot read: %s", text.Count(len(paths), "asset"), text.Names(paths, 3)))
	}
	for _, r := range c.rules {
		if idle := r.idle(); c.folders && len(idle) > 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("profile %q: no file matches the rule for %s", r.profile.Name, text.Names(idle, 3)))
		}
	}
}
