package budget

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/pixel"
)

// entries visits the members of [categories] or [reserved] under their names,
// whether they are written [reserved.NAME] or [[reserved]] with a name key.
func (n *node) entries(visit func(*node) error) error {
	if n.kind != unstable.Table && n.kind != unstable.Array {
		return n.errorf(`%s must be a table: write [%[1]s], and NAME = "256 MiB" below it`, n.path)
	}
	seen := map[string]bool{}
	for _, e := range n.children {
		if name := e.child("name"); n.kind == unstable.Array && name != nil && name.kind == unstable.String {
			e.key = strings.ToLower(name.value)
			e.path += "." + e.key
			e.children = slices.DeleteFunc(e.children, func(c *node) bool { return c == name })
		}
		scalar := e.kind != unstable.Table
		switch {
		case e.key == "":
			return e.errorf(`an entry of %s has no name; add name = "..."`, n.path)
		case seen[e.key]:
			return e.errorf("%s is set twice", e.path)
		case scalar && isTopKey(e.key):
			return n.misplaced(e)
		case scalar && slices.Contains([]string{"limit", "at_limit", "size", "in", "width", "height", "format"}, e.key):
			return e.errorf("key %q needs a name above it: write [%s.NAME]", e.key, n.path)
		}
		seen[e.key] = true
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

// put stores an entry at i, where an inherited one of its name stands, or else at the end. Unless keep, it removes it.
func put[T any](list []T, i int, entry T, keep bool) []T {
	if i < 0 {
		i, list = len(list), append(list, entry)
	}
	if list[i] = entry; keep {
		return list
	}
	return slices.Delete(list, i, i+1)
}

func (p *Profile) readCategories(n *node) error {
	return n.entries(func(e *node) (err error) {
		c := Category{Name: e.key}
		i := slices.IndexFunc(p.Categories, func(c Category) bool { return c.Name == e.key })
		if i >= 0 {
			c = p.Categories[i]
		}
		switch {
		case e.kind != unstable.Table:
			err = c.readLimit(e)
		default:
			err = e.fields(field{"limit", c.readLimit}, field{"at_limit", actionInto(&c.AtLimit)})
			if err == nil && i < 0 && e.child("limit") == nil {
				err = e.errorf(`%s sets no limit; add limit = "256 MiB" or limit = "25%%"`, e.path)
			}
		}
		p.Categories = put(p.Categories, i, c, c.Limit != 0 || c.Percent != 0)
		return err
	})
}

func (c *Category) readLimit(n *node) (err error) {
	c.Limit, c.Percent = 0, 0
	if n.kind == unstable.Integer && len(n.value) <= 3 || n.kind == unstable.Float {
		return n.errorf(`%s: %s is ambiguous; write a percentage, as "25%%", or a size with its unit, as "256 MiB"`, n.path, n.value)
	}
	if !strings.HasSuffix(n.value, "%") {
		return sizeInto(&c.Limit)(n)
	}
	if c.Percent, err = bytesize.ParsePercent(n.value); err != nil {
		return n.errorf("%s: %w", n.path, err)
	}
	return nil
}

func (p *Profile) readReserved(n *node) error {
	return n.entries(func(e *node) error {
		r := Reservation{Name: e.key}
		i := slices.IndexFunc(p.Reserved, func(r Reservation) bool { return r.Name == e.key })
		if i >= 0 {
			r = p.Reserved[i]
		}
		err := r.read(e)
		p.Reserved = put(p.Reserved, i, r, r.Bytes != 0)
		return err
	})
}

// target is a reservation that is given by its shape.
type target struct {
	format                                        pixel.Format
	width, height, layers, levels, samples, count int
}

func (r *Reservation) read(n *node) error {
	if n.kind != unstable.Table {
		return sizeInto(&r.Bytes)(n)
	}
	var t target
	err := n.fields(
		field{"size", sizeInto(&r.Bytes)}, field{"in", r.readPlace}, field{"in_program", flagInto(&r.InProgram)},
		field{"width", countInto(&t.width)}, field{"height", countInto(&t.height)}, field{"format", formatInto(&t.format)},
		field{"layers", countInto(&t.layers)}, field{"levels", countInto(&t.levels)},
		field{"samples", countInto(&t.samples)}, field{"count", countInto(&t.count)},
	)
	sized := n.child("size") != nil
	switch {
	case err != nil:
		return err
	case t == target{} && (sized || r.Bytes != 0):
		return nil
	case sized:
		return n.errorf("%s has both a size and a render target's shape; keep one", n.path)
	case t.width == 0 || t.height == 0 || t.format == 0:
		return n.errorf("%s needs a size, or else a width, a height and a format", n.path)
	}
	if n.child("in_program") == nil {
		r.InProgram = true
	}
	one, err := t.format.TextureSize(t.width, t.height, 1, cmp.Or(t.layers, 1), cmp.Or(t.levels, 1))
	over, all := bits.Mul64(one, uint64(cmp.Or(t.samples, 1))*uint64(cmp.Or(t.count, 1)))
	if over != 0 {
		err = pixel.ErrOverflow
	}
	if err != nil {
		return n.errorf("%s: %w", n.path, err)
	}
	r.Bytes = all
	return nil
}

func (r *Reservation) readPlace(n *node) error {
	i, err := n.word("budget", []string{"vram", "ram"})
	r.RAM = i == 1
	return err
}
