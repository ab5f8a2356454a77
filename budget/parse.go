package budget

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/internal/text"
)

// schema is the newest version of the file format that this package reads.
const schema = 1

// ParseProfile reads a profile from TOML. An error names the line and the key.
func ParseProfile(data []byte) (Profile, error) { return parse("profile", data) }

// setting is one key of a file, or one table's heading.
type setting struct {
	key   []string // from the top of the file, in lower case
	line  int
	kind  unstable.Kind
	value string
}

func parse(file string, data []byte) (Profile, error) {
	// Windows editors add a byte-order mark, and PowerShell writes UTF-16.
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return Profile{}, fmt.Errorf("%s: not text: %w", file, err)
	}
	// Only the full decoder checks all of TOML's rules; only the parser tells lines.
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			file = fmt.Sprintf("%s:%d", file, line)
		}
		return Profile{}, fmt.Errorf(`%s: not valid TOML: %s (a setting looks like: limit = "512 MiB")`, file, strings.TrimPrefix(err.Error(), "toml: "))
	}
	all := settings(data)
	// The schema is judged first, since a newer one explains any unknown key.
	if i := slices.IndexFunc(all, func(s setting) bool { return s.name() == "schema" }); i > 0 {
		all[0], all[i] = all[i], all[0]
	}
	var p Profile
	seen := map[string]bool{}
	for _, s := range all {
		err := p.set(s)
		if err == nil && seen[s.name()] {
			err = fmt.Errorf("%s is set twice", s.name())
		}
		if err != nil {
			return Profile{}, fmt.Errorf("%s:%d: %w", file, s.line, err)
		}
		seen[s.name()] = true
	}
	if !seen["vram.limit"] && !seen["ram.limit"] && !seen["vram.at_limit"] && !seen["layout"] {
		return Profile{}, fmt.Errorf(`%s: sets no budget; add a [vram] table with, say, limit = "2 GiB"`, file)
	}
	return p, nil
}

// settings flattens valid TOML, so that tables, inline tables and dotted keys read alike.
func settings(data []byte) []setting {
	var (
		parser unstable.Parser
		all    []setting
		table  []string
		add    func(prefix []string, n *unstable.Node)
	)
	add = func(prefix []string, n *unstable.Node) {
		s := setting{key: slices.Clone(prefix), kind: n.Kind}
		for it := n.Key(); it.Next(); {
			s.key = append(s.key, strings.ToLower(string(it.Node().Data)))
			s.line = 1 + bytes.Count(data[:it.Node().Raw.Offset], []byte("\n"))
		}
		if n.Kind != unstable.KeyValue {
			table, all = s.key, append(all, s)
			return
		}
		s.kind, s.value = n.Value().Kind, string(n.Value().Data)
		all = append(all, s)
		if s.kind == unstable.InlineTable {
			for it := n.Value().Children(); it.Next(); {
				add(s.key, it.Node())
			}
		}
	}
	for parser.Reset(data); parser.NextExpression(); {
		n := parser.Expression()
		if n.Kind != unstable.KeyValue {
			table = nil
		}
		add(table, n)
	}
	return all
}

func (s setting) name() string { return strings.Join(s.key, ".") }

var (
	topKeys    = []string{"schema", "name", "description", "source", "layout", "vram", "ram"}
	budgetKeys = []string{"limit", "at_limit"}
	actions    = []string{Evict: "evict", Fail: "fail", Warn: "warn"}
)

func (p *Profile) set(s setting) error {
	switch s.key[0] {
	case "vram":
		return p.VRAM.set(s)
	case "ram":
		return p.RAM.set(s)
	case "name":
		return s.text(1, &p.Name)
	case "description":
		return s.text(1, &p.Description)
	case "source":
		return s.text(1, &p.Source)
	case "layout":
		return s.text(1, &p.Layout)
	case "schema":
		return checkSchema(s)
	case "limit", "at_limit":
		return fmt.Errorf("key %q belongs under [vram] or [ram]", s.key[0])
	}
	return fmt.Errorf("unknown key %q; %s", s.key[0], text.Suggest(s.key[0], topKeys))
}

func checkSchema(s setting) error {
	var n int64
	if _, err := fmt.Sscan(s.value, &n); err != nil || s.kind != unstable.Integer || len(s.key) > 1 || n < 1 {
		return fmt.Errorf("schema must be a whole number from 1, as in schema = %d", schema)
	}
	if n > schema {
		return fmt.Errorf("the profile has schema %d, and this resmgr reads up to %d: use a newer resmgr", n, schema)
	}
	return nil
}

func (b *Budget) set(s setting) error {
	if len(s.key) == 1 {
		if s.kind != unstable.Table && s.kind != unstable.InlineTable {
			return fmt.Errorf(`%s must be a table: write [%[1]s], and limit = "2 GiB" below it`, s.key[0])
		}
		return nil
	}
	switch key := s.key[1]; {
	case key == "limit":
		if len(s.key) > 2 || !slices.Contains([]unstable.Kind{unstable.String, unstable.Integer, unstable.Float}, s.kind) {
			return fmt.Errorf(`%s.limit must be a size, such as "512 MiB"`, s.key[0])
		}
		var err error
		if b.Limit, err = bytesize.Parse(s.value); err != nil {
			return fmt.Errorf("%s: %w", s.name(), err)
		}
	case key == "at_limit":
		var word string
		if err := s.text(2, &word); err != nil {
			return err
		}
		i := slices.Index(actions, strings.ToLower(word))
		if i < 0 {
			return fmt.Errorf("%s: unknown action %q; %s", s.name(), word, text.Suggest(word, actions))
		}
		b.AtLimit = Action(i)
	case slices.Contains(topKeys, key):
		return fmt.Errorf("key %q is under [%s]; move it above the first table", key, s.key[0])
	default:
		return fmt.Errorf("unknown key %q under [%s]; %s", key, s.key[0], text.Suggest(key, budgetKeys))
	}
	return nil
}

// text stores the value of a key that has depth parts and must be a string.
func (s setting) text(depth int, dst *string) error {
	if s.kind != unstable.String || len(s.key) != depth {
		return fmt.Errorf("%s must be text in quotes", strings.Join(s.key[:depth], "."))
	}
	*dst = strings.TrimSpace(s.value)
	return nil
}

// String returns the word that stands for a in a profile's file.
func (a Action) String() string {
	if int(a) < len(actions) {
		return actions[a]
	}
	return fmt.Sprintf("Action(%d)", uint8(a))
}
