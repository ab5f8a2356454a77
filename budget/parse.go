package budget

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"
)

// schema is the newest version of the file format that this package reads.
const schema = 1

// ParseProfile reads a profile from TOML. An error names the line and the key.
// Paths in it are relative to the working directory.
func ParseProfile(data []byte) (Profile, error) { return origin{name: "profile", dir: "."}.parse(data) }

func (o origin) parse(data []byte) (Profile, error) {
	p, err := o.read(data)
	if at, ok := errors.AsType[lineError](err); ok {
		return Profile{}, fmt.Errorf("%s:%d: %w", o.name, at.line, at.error)
	}
	if err != nil {
		return Profile{}, fmt.Errorf("%s: %w", o.name, err)
	}
	return p, nil
}

func (o origin) read(data []byte) (p Profile, err error) {
	root, err := readTree(data)
	if err != nil {
		return p, err
	}
	// The schema is judged first, since a newer one explains any unknown key.
	if n := root.child("schema"); n != nil {
		if err := checkSchema(n); err != nil {
			return p, err
		}
	}
	if n := root.child("extends"); n != nil {
		if p, err = o.extend(n); err != nil {
			return p, err
		}
	}
	if err := root.fields(p.fields()...); err != nil {
		return p, err
	}
	if root.child("layout") != nil {
		p.Layout = o.layout(p.Layout)
	}
	if !slices.ContainsFunc(root.children, setsSomething) {
		return p, errors.New(`sets no budget; add a [vram] table with, say, limit = "2 GiB"`)
	}
	if err := p.checkCounts(); err != nil {
		return p, err
	}
	return p, p.Validate()
}

func setsSomething(n *node) bool {
	return !slices.Contains([]string{"schema", "name", "description", "source"}, n.key) && (n.kind != unstable.Table || len(n.children) > 0)
}

// fields lists the keys at the top of a file.
func (p *Profile) fields() []field {
	readEarlier := func(*node) error { return nil }
	return []field{
		{"schema", readEarlier},
		{"name", textInto(&p.Name)},
		{"extends", readEarlier},
		{"description", textInto(&p.Description)},
		{"source", textInto(&p.Source)},
		{"layout", textInto(&p.Layout)},
		{"vram", p.VRAM.read},
		{"ram", p.RAM.read},
		{"unified", p.readUnified},
		{"follow_driver", flagInto(&p.FollowDriver)},
		{"categories", p.readCategories},
		{"reserved", p.readReserved},
		{"max_texture_size", p.readMaxTextureSize},
		{"formats", p.readFormats},
		{"upload_per_frame", sizeInto(&p.UploadPerFrame)},
		{"rules", p.readRules},
	}
}

func isTopKey(key string) bool {
	return slices.ContainsFunc(new(Profile).fields(), func(f field) bool { return f.key == key })
}

func checkSchema(n *node) error {
	v, err := strconv.Atoi(n.value)
	if err != nil || n.kind != unstable.Integer || v < 1 {
		return n.errorf("schema must be a whole number from 1, as in schema = %d", schema)
	}
	if v > schema {
		return n.errorf("the profile has schema %d, and this resmgr reads up to %d: use a newer resmgr", v, schema)
	}
	return nil
}

func (b *Budget) read(n *node) error {
	return n.fields(field{"limit", sizeInto(&b.Limit)}, field{"at_limit", actionInto(&b.AtLimit)})
}

func (p *Profile) readUnified(n *node) error {
	if n.kind != unstable.Table {
		return sizeInto(&p.Unified)(n)
	}
	if c := n.child("at_limit"); c != nil {
		return c.errorf("unified memory acts as vram does; move at_limit under [vram]")
	}
	return n.fields(field{"limit", sizeInto(&p.Unified)})
}

func (p *Profile) readMaxTextureSize(n *node) error {
	if n.none() {
		p.MaxTextureSize = 0
		return nil
	}
	return countInto(&p.MaxTextureSize)(n)
}
