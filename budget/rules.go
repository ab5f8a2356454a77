package budget

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/resmgr/resmgr/internal/base/glob"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Rule says how some files are imported. `resmgr check` counts, and the loader
// makes, what the rules say. Where several give a file one setting, the last holds.
type Rule struct {
	// Match lists globs, in which ** stands for any number of folders. One matches
	// the end of a path, or of a folder on it, whatever the letter case and the kind of slash.
	// One with a # also matches the end of a resource's name, such as "room.gltf#wall.png".
	Match []string
	// Slots, if set, limits the rule to textures that materials use in no other
	// slots. A name is glTF's, such as "normalTexture", or a short one, such as "base_color".
	Slots []string

	// Category, if set, is that of the files' resources.
	Category string
	// Format, if set, is what source images such as PNG ship in, and in a rule with
	// Slots also Basis. Whether that is its sRGB form or its linear one follows the image's use.
	Format pixel.Format
	// Channels, if 1 or 2, keeps only so many, as data. It takes back an earlier rule's Format.
	Channels int
	// MaxSize, if set, halves a texture until no side is longer. A texture file drops its top levels.
	MaxSize int
	// NoMips keeps only the largest level that is left.
	NoMips bool
	// Linear reads the values as data, not as sRGB colour, whatever the slot or the file says.
	Linear bool
	// Convert lets Format and MaxSize apply to any texture file, by decoding it and encoding it again.
	Convert bool
	// Decompress decodes a block format that the target lacks to an uncompressed one.
	Decompress bool

	// Ignore leaves the files out of `resmgr check`. The loader loads what it is asked for.
	Ignore bool
}

func (r Rule) validate() error {
	for _, pattern := range r.Match {
		if !glob.Valid(pattern) {
			return fmt.Errorf("%q is not a glob: it is empty, or a [ or { is not closed", pattern)
		}
	}
	for _, slot := range r.Slots {
		// Any extension may add slots, so a name in glTF's own form is taken on trust.
		known := slices.ContainsFunc(formats.Slots, func(s string) bool { return formats.SlotKey(s) == formats.SlotKey(slot) })
		if !known && !strings.HasSuffix(slot, "Texture") {
			return fmt.Errorf("unknown slot %q; %s", slot, text.Suggest(slot, formats.Slots))
		}
	}
	sets := r.Category != "" || r.Format != 0 || r.Channels != 0 || r.MaxSize != 0 || r.NoMips || r.Linear || r.Convert || r.Decompress
	switch f := r.Format; {
	case len(r.Match) == 0 && len(r.Slots) == 0:
		return errors.New(`a rule matches nothing; add match = "ui/**"`)
	case r.Ignore == sets:
		return fmt.Errorf("the rule for %q needs a category, a format or another setting, or else only ignore = true", slices.Concat(r.Match, r.Slots)[0])
	case r.Ignore && len(r.Slots) > 0:
		return errors.New("a rule ignores whole files, so it cannot have slots")
	case isBudget(r.Category):
		return fmt.Errorf("a category cannot be named %q, which is a budget's name", r.Category)
	case f != 0 && (!f.Valid() || f.HasDepth() || formats.Special(f)):
		return fmt.Errorf("an image cannot ship as %v", f)
	case r.Channels < 0 || r.Channels > 2:
		return fmt.Errorf("channels is %d, but must be 1 or 2", r.Channels)
	case r.Channels != 0 && f != 0:
		return fmt.Errorf("a rule has both channels and the format %v, which has its own; leave one out", f)
	case r.MaxSize < 0:
		return fmt.Errorf("max_size is %d, but must be a number of texels from 1", r.MaxSize)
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
			field{"match", listInto(&r.Match)}, field{"slots", listInto(&r.Slots)}, field{"category", textInto(&r.Category)},
			field{"format", formatInto(&r.Format)}, field{"channels", countInto(&r.Channels)}, field{"max_size", countInto(&r.MaxSize)},
			field{"no_mips", switchInto(&r.NoMips)}, field{"linear", switchInto(&r.Linear)}, field{"convert", switchInto(&r.Convert)},
			field{"decompress", switchInto(&r.Decompress)}, field{"ignore", flagInto(&r.Ignore)},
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

// switchInto refuses false, which would seem to take back an earlier rule's true.
func switchInto(dst *bool) func(*node) error {
	return func(n *node) error {
		if err := flagInto(dst)(n); err != nil || *dst {
			return err
		}
		return n.errorf("%s can only be true: leave it out, and narrow the match of any rule that sets it", n.path)
	}
}

// listInto reads a pattern or a name, or a list of them.
func listInto(dst *[]string) func(*node) error {
	return func(n *node) error {
		all := []*node{n}
		if n.kind == unstable.Array {
			all = n.children
		}
		if len(all) == 0 {
			return n.errorf("%s is empty, so the rule matches nothing", n.path)
		}
		*dst = make([]string, len(all))
		for i, e := range all {
			if err := textInto(&(*dst)[i])(e); err != nil {
				return err
			}
			if len(e.value) > maxPatternBytes {
				return e.errorf("%s: a pattern is above the limit of %d bytes", e.path, maxPatternBytes)
			}
		}
		return nil
	}
}
