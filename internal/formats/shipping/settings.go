// Package shipping decides what a file becomes under a profile's rules on a
// target. The loader makes what it says, and `resmgr check` counts the same.
//
// Match sums the rules that apply to a Source into its Settings, and Source.Plan
// turns those into a format and a shape. Neither reads a file or calls a device.
package shipping

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/base/glob"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Settings is the sum of the rules that apply to one resource. See budget.Rule.
type Settings struct {
	Category string
	// BasisFormat is the last Format of a rule with slots.
	Format, BasisFormat                         pixel.Format
	MaxSize, Channels                           int
	NoMips, Linear, Convert, Decompress, Ignore bool
	// KeepFormats is the loader's option of that name.
	KeepFormats bool
}

// Add lays a rule over the settings.
func (s *Settings) Add(r budget.Rule) {
	if r.Channels != 0 {
		s.Channels, s.Format, s.BasisFormat = r.Channels, 0, 0
	}
	if len(r.Slots) > 0 {
		s.BasisFormat = cmp.Or(r.Format, s.BasisFormat)
	}
	s.Category, s.Format, s.MaxSize = cmp.Or(r.Category, s.Category), cmp.Or(r.Format, s.Format), cmp.Or(r.MaxSize, s.MaxSize)
	s.NoMips, s.Linear, s.Convert = s.NoMips || r.NoMips, s.Linear || r.Linear, s.Convert || r.Convert
	s.Decompress, s.Ignore = s.Decompress || r.Decompress, s.Ignore || r.Ignore
}

// Subject is what rules know a file or a resource by.
type Subject struct {
	// Paths are its file's and, for a scene's image, the scene's.
	Paths []string
	// Name is the resource's, which only a glob with a # is held against.
	Name string
	// Slots are those in which materials use it, as formats.SlotKey gives them.
	Slots []string
}

// Relative takes the working directory off a path, since the folders above a project must not match.
func Relative(workDir, path string) string {
	// What follows a # is no path, so filepath.Rel must not see it.
	dir := strings.TrimSuffix(filepath.ToSlash(workDir), "/") + "/"
	if workDir != "" && filepath.IsAbs(path) && len(path) >= len(dir) {
		// On Windows, programs differ in letter case even for the drive.
		if start := filepath.ToSlash(path[:len(dir)]); start == dir || runtime.GOOS == "windows" && strings.EqualFold(start, dir) {
			return filepath.ToSlash(path[len(dir):])
		}
	}
	return path
}

// Match sums the rules that apply to a subject. Unless matched is nil, it marks them there.
func Match(rules []budget.Rule, workDir string, s Subject, matched []bool) (sum Settings) {
	for i, r := range rules {
		if s.inSlots(r.Slots) && s.matches(r.Match, workDir) {
			sum.Add(r)
			if matched != nil {
				matched[i] = true
			}
		}
	}
	return sum
}

// inSlots needs every use to be listed: a format that suits one may drop the channels of another.
func (s Subject) inSlots(listed []string) bool {
	unlisted := func(slot string) bool {
		return !slices.ContainsFunc(listed, func(name string) bool { return formats.SlotKey(name) == slot })
	}
	return len(listed) == 0 || len(s.Slots) > 0 && !slices.ContainsFunc(s.Slots, unlisted)
}

func (s Subject) matches(globs []string, workDir string) bool {
	if len(globs) == 0 || slices.ContainsFunc(s.Paths, func(path string) bool { return glob.Match(globs, Relative(workDir, path)) }) {
		return true
	}
	named := slices.DeleteFunc(slices.Clone(globs), func(g string) bool { return !strings.Contains(g, "#") })
	return s.Name != "" && glob.Match(named, Relative(workDir, s.Name))
}
