package budget

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/resmgr/resmgr/internal/base/glob"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Rule tells `resmgr check` how some files ship. Where several rules give a
// file a category or a format, the last one holds.
type Rule struct {
	// Match lists globs, in which ** stands for any number of folders. One matches
	// the end of a path, or of a folder on it, whatever the letter case and the kind of slash.
	Match []string
	// Category, if set, is that of the files' resources.
	Category string
	// Format, if set, is what source images such as PNG ship in. Whether that is
	// its sRGB form or its linear one follows the image's use.
	Format pixel.Format
	// Ignore leaves the files out.
	Ignore bool
}

func (r Rule) validate() error {
	for _, pattern := range r.Match {
		if !glob.Valid(pattern) {
			return fmt.Errorf("%q is not a glob: it is empty, or a [ or { is not closed", pattern)
		}
	}
	switch f := r.Format; {
	case len(r.Match) == 0:
		return errors.New(`a rule matches nothing; add match = "ui/**"`)
	case r.Ignore == (r.Category != "" || f != 0):
		return fmt.Errorf("the rule for %q needs a category, a format or both, or else ignore = true", r.Match[0])
	case isBudget(r.Category):
		return fmt.Errorf("a category cannot be named %q, which is a budget's name", r.Category)
	case f != 0 && (!f.Valid() || f.HasDepth() || formats.Special(f)):
		return fmt.Errorf("an image cannot ship as %v", f)
	}
	return nil
}

func (p Profile) validateRules() error {
	for _, r := range p.Rules {
		if err := r.validate(); err != nil {
			return err
		}
	}
	return nil
}

// readRules puts a file's rules after those that it extends.
func (p *Profile) readRules(n *node) error {
	if n.none() {
		p.Rules = nil
		return nil
	}
	if n.kind != unstable.Array {
		return n.errorf(`rules must be a list: write [[rules]] above each, and match = "ui/**" below that`)
	}
	for _, e := range n.children {
		var r Rule
		if err := e.fields(
			field{"match", r.readMatch}, field{"category", textInto(&r.Category)},
			field{"format", formatInto(&r.Format)}, field{"ignore", flagInto(&r.Ignore)},
		); err != nil {
			return err
		}
		r.Category = strings.ToLower(r.Category)
		if err := r.validate(); err != nil {
			return e.errorf("%w", err)
		}
		p.Rules = append(p.Rules, r)
	}
	return nil
}

func (r *Rule) readMatch(n *node) error {
	globs := []*node{n}
	if n.kind == unstable.Array {
		globs = n.children
	}
	r.Match = make([]string, len(globs))
	for i, g := range globs {
		if err := textInto(&r.Match[i])(g); err != nil {
			return err
		}
		if len(r.Match[i]) > maxPatternBytes {
			return g.errorf("%s: a pattern is above the limit of %d bytes", g.path, maxPatternBytes)
		}
	}
	return nil
}
