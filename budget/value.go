package budget

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// field is a key that a table may have, and what reads its value.
type field struct {
	key  string
	read func(*node) error
}

// fields reads a table, in the order of the file.
func (n *node) fields(known ...field) error {
	keys := make([]string, len(known))
	for i, f := range known {
		keys[i] = f.key
	}
	if n.kind != unstable.Table {
		return n.errorf("%s must be a table: write [%[1]s], and %s = ... below it", n.path, keys[0])
	}
	for _, c := range n.children {
		i := slices.Index(keys, c.key)
		if i < 0 {
			return n.unknown(c, keys)
		}
		if err := known[i].read(c); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) unknown(c *node, keys []string) error {
	switch {
	case n.path == "" && (c.key == "limit" || c.key == "at_limit"):
		return c.errorf("key %q belongs under [vram] or [ram]", c.key)
	case n.path == "":
		return c.errorf("unknown key %q; %s", c.key, text.Suggest(c.key, keys))
	case c.key != "formats" && isTopKey(c.key), c.key == "formats" && !slices.Contains(keys, "format"):
		return n.misplaced(c)
	}
	return c.errorf("unknown key %q under [%s]; %s", c.key, n.path, text.Suggest(c.key, keys))
}

func (n *node) misplaced(c *node) error {
	return c.errorf("key %q is under [%s]; move it above the first table", c.key, n.path)
}

// none reports whether the value takes back what an extended profile has set.
func (n *node) none() bool { return n.kind == unstable.String && strings.EqualFold(n.value, "none") }

func textInto(dst *string) func(*node) error {
	return func(n *node) error {
		if n.kind != unstable.String {
			return n.errorf("%s must be text in quotes", n.path)
		}
		*dst = n.value
		return nil
	}
}

func sizeInto(dst *uint64) func(*node) error {
	return func(n *node) (err error) {
		if n.none() {
			*dst = 0
			return nil
		}
		if n.kind != unstable.String && n.kind != unstable.Integer && n.kind != unstable.Float {
			return n.errorf(`%s must be a size, such as "512 MiB"`, n.path)
		}
		if *dst, err = bytesize.Parse(n.value); err != nil {
			return n.errorf("%s: %w", n.path, err)
		}
		return nil
	}
}

func countInto(dst *int) func(*node) error {
	return func(n *node) error {
		v, err := strconv.ParseInt(strings.ReplaceAll(n.value, "_", ""), 10, 32)
		if err != nil || v < 1 {
			return n.errorf("%s must be a whole number from 1, with no separator or unit", n.path)
		}
		*dst = int(v)
		return nil
	}
}

func flagInto(dst *bool) func(*node) error {
	return func(n *node) error {
		i, err := n.word("value", []string{"false", "true"})
		*dst = i == 1
		return err
	}
}

func actionInto(dst *Action) func(*node) error {
	return func(n *node) error {
		i, err := n.word("action", actions)
		*dst = Action(i)
		return err
	}
}

// word returns the index of the value among words.
func (n *node) word(what string, words []string) (int, error) {
	i := slices.Index(words, strings.ToLower(n.value))
	if i < 0 {
		return 0, n.errorf("%s: unknown %s %q; %s", n.path, what, n.value, text.Suggest(n.value, words))
	}
	return i, nil
}
